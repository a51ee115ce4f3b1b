"""The normaliser's speed through each interface, beside the peers: python -m benchmarks.normalising_speed"""

import compileall
import random
import tempfile
from pathlib import Path

import varkit
from benchmarks import corpora, spell_checkers
from benchmarks.speed import command, timed

MODEL = "early-modern-english"
PAGE = Path(__file__).parents[1] / "examples" / "letter.txt"


def rate(job, count, work, repeats=3):
    speed = count / timed(work, repeats)[0]
    print(f"{job}: {speed:,.0f} a second", flush=True)
    return speed


def unseen_forms(model, count=4000):
    """Made up from known variants by one more old habit each, since the held-out texts have too few."""
    known, chance = model.trained.matcher.methods.known.forms.numbers, random.Random(0)
    habits = [("i", "y"), ("e", "ee"), ("s", "ss"), ("c", "k"), ("o", "ou"), ("l", "ll")]
    made = sorted({form.replace(*chance.choice(habits), 1) for form in known if form.isalpha()} - known.keys())
    return chance.sample(made, count)


def main():
    compileall.compile_dir(Path(varkit.__file__).parent, quiet=1)
    held_out = "\n".join(corpora.pairs(f"english-{name}.dev").text for name in ("tempest", "pulter"))
    size = len(held_out.split())
    book = "\n".join([held_out] * 10)
    # First, since a child's peak memory starts from its parent's.
    command("A page, cold", "normalise", PAGE, "-m", MODEL, repeats=5)
    command("match, cold", "match", "disdainefull", "-m", MODEL, repeats=3)
    command("expand, cold", "expand", "government", "-m", MODEL, repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            Path(folder, "book.txt").write_text("\n".join([book] * copies), "utf-8")
            command(f"{10 * copies * size:,} words, cold", "normalise", Path(folder, "book.txt"), "-m", MODEL)

    model = varkit.load_normaliser(MODEL)
    forms = unseen_forms(model)
    rate("Unseen forms", len(forms), lambda: model.trained.matcher.rank(forms, 5))
    ours = rate("match, in a batch", len(forms), lambda: varkit.match(forms, model))
    rate("match, a word to a call", 50, lambda: [varkit.match(form, model) for form in forms[:50]])
    words = spell_checkers.word_counts(model)
    for name, make in (spell_checkers.PEERS | {"rapidfuzz scan": spell_checkers.rapidfuzz_scan}).items():
        seconds, peer = timed(lambda make=make: make(words))
        theirs = rate(f"{name}, ready in {seconds:.1f} s", 200, lambda peer=peer: peer(forms[:200]))
        print(f"  match is {ours / theirs:.2f} times as fast")

    model = varkit.load_normaliser(MODEL)
    model.normalise(PAGE.read_text("utf-8"))
    rate("Running text, with every form new to the process", size, lambda: model.normalise(held_out).text, 1)
    ours = rate("Running text, warm", 10 * size, lambda: model.normalise(book).text)
    checker = spell_checkers.symspellpy(words)
    rate("symspellpy on running text, each form once", size, lambda: checker(set(held_out.lower().split())))
    import spacy

    nlp = spacy.blank("en")
    component = nlp.add_pipe("varkit_normaliser", config={"model": MODEL})
    lines = book.split("\n")
    for name, step in (("pages", 50), ("lines", 1)):
        texts = ["\n".join(lines[start : start + step]) for start in range(0, len(lines), step)]
        docs, documents = list(map(nlp.make_doc, texts)), [varkit.Document("", text) for text in texts]
        ours = rate(f"API, by {name}", 10 * size, lambda d=documents: [r.text for r in varkit.normalise(d, model)])
        theirs = rate(f"spaCy component, by {name}", 10 * size, lambda docs=docs: list(component.pipe(docs)))
        print(f"  the component has {theirs / ours:.2f} of the API's speed")


if __name__ == "__main__":
    main()
