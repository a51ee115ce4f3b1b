"""The tagger's accuracy and time of training, beside the peers': python -m benchmarks.tagging_peers"""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import varkit
from benchmarks import other_taggers
from benchmarks.speed import timed
from benchmarks.tagging import part

SET = "letters-as-loot"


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


def main(folder):
    train, gold = sentences(part(SET, "train")), sentences(part(SET, "dev"))
    seconds, model = timed(lambda: varkit.train_tagger(part(SET, "train")))
    print(f"varkit trains in {seconds:.0f} s")
    accuracy(through(model), gold)
    for name, peer in other_taggers.PEERS.items():
        theirs, _ = timed(partial(peer.train, train, folder / name, other_taggers.PASSES))
        print(f"{name} trains in {theirs:.0f} s, {theirs / seconds:.1f} times as long")
        accuracy(peer.load(folder / name), gold)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
