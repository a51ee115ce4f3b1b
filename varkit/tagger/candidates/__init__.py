"""The lemmas and tags that a form may have, ranked without its context."""
