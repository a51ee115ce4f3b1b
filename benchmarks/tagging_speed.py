"""The tagger's speed through each interface, beside the peers: python -m benchmarks.tagging_speed [--no-peers]"""

import compileall
import sys
import tempfile
from itertools import islice
from pathlib import Path

import varkit
from benchmarks import corpora, other_taggers
from benchmarks.normalising_speed import rate
from benchmarks.speed import command, timed
from benchmarks.tagging import part

SET, PACKAGED = "letters-as-loot", "middle-low-german"
OTHER_TEXTS = ("clvn", "dbnl-excerpts-17", "dictionary-quotations-16", "dictionary-quotations-17")
CHARTER = Path(__file__).parents[1] / "examples" / "charter.txt"


def sentences(path):
    (document,) = varkit.read_corpus(path)
    words = iter(document.words)
    lines = [line for line in path.read_text("utf-8").split("\n\n") if line.strip()]
    return [list(islice(words, sum(bool(row.split("\t")[0].strip()) for row in line.split("\n")))) for line in lines]


def through(model):
    return lambda texts: [
        pair
        for tagged in model.apply([varkit.Document("", " ".join(forms)) for forms in texts], tokenised=True)
        for pair in zip(tagged.tags, tagged.lemmas, strict=True)
    ]


def accuracy(tag, gold):
    found = tag([[word.form.replace(" ", "") for word in words] for words in gold])
    pairs = [pair for pair in zip((word for words in gold for word in words), found, strict=True) if pair[0].lemma]
    tags = sum(word.tag == tag for word, (tag, _) in pairs)
    lemmas = sum(word.lemma.lower() == lemma.lower() for word, (_, lemma) in pairs)
    print(f"  on dev: tag {tags / len(pairs):.2%}, lemma {lemmas / len(pairs):.2%}", flush=True)


def cold(model, texts, folder):
    command("A charter, cold", "tag", CHARTER, "-m", PACKAGED, repeats=5)
    book = "\n".join(map(" ".join, texts))
    for copies in (1, 10):
        Path(folder, "book.txt").write_text("\n".join([book] * copies), "utf-8")
        command(f"{copies * sum(map(len, texts)):,} words, cold", "tag", Path(folder, "book.txt"), "-m", model)


def interfaces(path, texts):
    import spacy

    size, model = sum(map(len, texts)), varkit.load_tagger(path)
    first = rate("API, with every form new to the process", size, lambda: through(model)(texts), 1)
    warm = rate("API, warm", size, lambda: through(model)(texts))
    rate("API, warm, a text of 60 words to a call", 6000, lambda: [through(model)([t]) for t in texts[:100]])
    nlp = spacy.blank("dum")
    component = nlp.add_pipe("varkit_tagger", config={"model": str(path)})
    docs = [spacy.tokens.Doc(nlp.vocab, forms) for forms in texts]
    rate("spaCy component, warm", size, lambda: list(component.pipe(docs)))
    charters, packaged = corpora.read("charters/ren-untagged.conllu"), varkit.load_tagger(PACKAGED)
    raw, words = [varkit.Document(d.id, d.text) for d in charters], sum(len(d.words) for d in charters)
    for name, repeats in (("new", 1), ("warm", 2)):
        rate(f"{PACKAGED} with word separation, {name}", words, lambda: [t.tags for t in packaged.apply(raw)], repeats)
    return first, warm


def main(arguments):
    compileall.compile_dir(Path(varkit.__file__).parent, quiet=1)
    forms = [w.form.replace(" ", "") for name in OTHER_TEXTS for s in sentences(part(name, "train")) for w in s]
    texts = [forms[start : start + 60] for start in range(0, len(forms), 60)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.varkit")
        seconds = timed(lambda: command("Training", "train", "tagger", part(SET, "train"), "-o", path))[0]
        cold(path, texts, folder)
        first, warm = interfaces(path, texts)
        gold = sentences(part(SET, "dev"))
        accuracy(through(varkit.load_tagger(path)), gold)
    for name, make in () if "--no-peers" in arguments else other_taggers.PEERS.items():
        theirs, tag = timed(lambda make=make: make(sentences(part(SET, "train"))))
        speed = rate(f"{name}, trained in {theirs:.0f} s", 24_000, lambda tag=tag: tag(texts[:400]), 2)
        print(f"  varkit trains {theirs / seconds:.1f} times as fast, and tags {first / speed:.1f} times as fast on")
        print(f"  new forms, {warm / speed:.1f} times when warm")
        accuracy(tag, gold)


if __name__ == "__main__":
    main(sys.argv[1:])
