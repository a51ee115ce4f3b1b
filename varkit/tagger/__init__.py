"""Word separation, tags and lemmas."""
