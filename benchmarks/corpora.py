"""Where the benchmarks and the tests find their corpora. docs/results.md says what these are."""

import os
from dataclasses import replace
from pathlib import Path

import varkit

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
