"""Where the benchmarks and the tests find their corpora. docs/results.md says what these are."""

import os
from dataclasses import replace
from pathlib import Path

import varkit
from varkit.corpus.tokens import is_word

DATA = Path(os.environ.get("VARKIT_DATA", Path(__file__).parents[2] / "shared" / "data"))
DATING_CLAUSE = 40


def read(*names):
    return list(varkit.read_corpus([DATA / name for name in names]))


def ren():
    """Only the scribe's own words: the tags, which just some towns have, would give the place away."""
    return [replace(d, words=()) for d in read("charters/ren-tagged.conllu", "charters/ren-untagged.conllu")]


def flanders():
    return read("charters/flanders")


def norway(part="train"):
    return read(f"charters/norway.{part}.jsonl")


def letters():
    return read("writers/english-letters.jsonl")


# The files, the language of the modern word list, and the best test accuracy in Bollmann (2018, 2019).
NORMALISING = {
    "Anselm": ("german-anselm", "de", "89.78"),
    "RIDGES": ("german-ridges", "de", "88.45"),
    "Hungarian": ("hungarian-hgds", None, "92.07"),
    "Icelandic": ("icelandic-icepahc", None, "87.46"),
    "Bohorič": ("slovene-goo300k-bohoric", "sl", "93.52"),
    "Gaj": ("slovene-goo300k-gaj", "sl", "96.10"),
    "Spanish": ("spanish-ps", "es", "95.25"),
}


def pairs(name):
    return varkit.read_corpus(DATA / "normalise" / f"{name}.tsv", columns=("form", "norm"))[0]


def word_list(language):
    return [DATA / "lexicons" / f"modern-{language}.txt"] if language else []


def divided(document, count):
    """The first `count` words, and the rest."""
    cut = [number for number, word in enumerate(document.words) if is_word(word.form)][count]
    start, _ = list(document.word_spans())[cut]
    return (
        replace(document, text=document.text[:start], words=document.words[:cut]),
        replace(document, text=document.text[start:], words=document.words[cut:]),
    )
