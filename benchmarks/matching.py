"""`match` beside all the spell checkers, on the same word list: python -m benchmarks.matching"""

import random

import varkit
from benchmarks import spell_checkers
from benchmarks.speed import timed


def rate(job, count, work):
    speed = count / timed(work, 3)[0]
    print(f"{job}: {speed:,.0f} a second", flush=True)
    return speed


def unseen_forms(model, count=4000):
    """Made up from known variants by one more change each, since the held-out texts have too few."""
    known, rng = model.trained.known.forms.numbers, random.Random(0)
    changes = [("i", "y"), ("e", "ee"), ("s", "ss"), ("c", "k"), ("o", "ou"), ("l", "ll")]
    made = sorted({form.replace(*rng.choice(changes), 1) for form in known if form.isalpha()} - known.keys())
    return rng.sample(made, count)


def main():
    model = varkit.load_normaliser("early-modern-english")
    forms = unseen_forms(model)
    rate("Unseen forms", len(forms), lambda: model.trained.matcher.rank(forms, 5))
    ours = rate("match, in a batch", len(forms), lambda: varkit.match(forms, model))
    rate("match, a word to a call", 50, lambda: [varkit.match(form, model) for form in forms[:50]])
    words = spell_checkers.word_counts(model)
    for name, make in (spell_checkers.PEERS | {"rapidfuzz scan": spell_checkers.rapidfuzz_scan}).items():
        seconds, peer = timed(lambda make=make: make(words))
        theirs = rate(f"{name}, ready in {seconds:.1f} s", 200, lambda peer=peer: peer(forms[:200]))
        print(f"  match is {ours / theirs:.2f} times as fast")


if __name__ == "__main__":
    main()
