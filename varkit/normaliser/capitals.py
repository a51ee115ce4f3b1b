"""Giving a modern word the capitals of the word that it replaces."""

import re
from collections.abc import Container

import numpy as np

from varkit.arrays import Array
from varkit.corpus.passage import LINE, SPACE, Passage

_PARTS = re.compile(r"([ -])")
_FIRST_LETTER = re.compile(r"ij|[^\W\d_]")  # Dutch IJ is one letter


def with_capitals(word: str, written: str, capitalised: Container[str]) -> str:
    """`capitalised` words get a capital whatever was written. A curly apostrophe stays curly."""
    if written.isalpha() and word.isalpha() and written.islower():
        return _with_capital(word) if word in capitalised else word
    parts, models = _PARTS.split(word), _PARTS.split(written)
    if is_shouted(written):
        parts = [word.upper()]
    else:
        models = models if len(models) == len(parts) else [written] + [""] * (len(parts) - 1)
        pairs = zip(parts, models, strict=True)
        parts = [_with_capital(part) if _has_capital(model) or part in capitalised else part for part, model in pairs]
    return "".join(parts).replace("'", "’") if "’" in written else "".join(parts)


def needless_capitals(passage: Passage, common: Array) -> Array:
    """On a common word within a sentence, unless it stands by a name (*Michiel de Ruyter*) or opens it (*'t Is*)."""
    places, named, spaced = np.arange(len(passage)), passage.capitalised & ~common, passage.gaps == SPACE

    def at(values: Array, offset: int) -> Array:
        return passage.beside(values, places, offset, False)

    particle = passage.marked(lambda form: len(form) < 4) & spaced
    by_name = (spaced & (at(named, -1) | (at(particle, -1) & at(named, -2)))) | at(named & spaced, 1)
    opening = at(passage.marked(lambda form: len(form) == 2 and form[0] == "'") & (passage.gaps >= LINE), -1)
    return passage.capitalised & common & (passage.gaps < LINE) & ~by_name & ~opening


def is_shouted(written: str) -> bool:
    return written.replace("ſ", "").isupper() and sum(map(str.isalpha, written.replace("VV", "W"))) > 1


def _has_capital(written: str) -> bool:
    return next(filter(str.isalpha, written), "").isupper()


def _with_capital(word: str) -> str:
    return _FIRST_LETTER.sub(lambda found: found[0].upper(), word, count=1)
