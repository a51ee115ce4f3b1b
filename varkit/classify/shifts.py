"""Texts as users bring them: cut short, misread, or printed by another editor. For calibration and evaluation."""

from dataclasses import replace

import numpy as np
import regex

from varkit.arrays import Floats, Indices, lengths, picked
from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.engine.variants.keys import without_accents

MIN_WORDS = 20  # that a text needs for a verdict
DATING_CLAUSE_WORDS = 40
MISREAD_LETTERS = 0.05
# Cumulative shares of the misread letters. The rest get a letter beside them.
_CONFUSED, _REPLACED, _DROPPED = 0.5, 0.7, 0.85
_LOOK_ALIKES = {"n": "u", "u": "n", "v": "n", "m": "n", "c": "te", "t": "c", "e": "oc", "o": "ea", "a": "o", "s": "f"}
_LOOK_ALIKES |= {"f": "s", "h": "b", "b": "hl", "l": "b", "i": "r", "r": "i"}
_REGULARISED = [
    (regex.compile(pattern), letter)
    for pattern, letter in (("v(?![aeiouy])", "u"), ("(?<=[aeiouyrl])u(?=[aeiy])", "v"), ("j(?![aeou])", "i"))
]


def body_lengths(stream: WordStream) -> Indices:
    """Without the dating clause."""
    return stream.lengths - np.minimum(DATING_CLAUSE_WORDS, stream.lengths // 8)


def without_ending(document: Document, words: int) -> Document:
    """The text without its last words, counted at spaces, and without as large a share of its annotation."""
    kept = document.text.rsplit(maxsplit=words)
    text = kept[0] if len(kept) > words else ""
    annotated = round(len(document.words) * len(text) / max(len(document.text), 1))
    return replace(document, text=text, words=document.words[:annotated])


def without_endings(stream: WordStream, words: int) -> WordStream:
    return WordStream.of([without_ending(document, words) for document in stream.documents]) if words else stream


def fragments(stream: WordStream) -> WordStream:
    """A stretch of each text, of any length up to half."""
    random, whole = np.random.default_rng(0), stream.lengths
    least = np.clip(whole, 1, MIN_WORDS)
    sizes = np.minimum(least * np.maximum(whole / 2 / least, 1) ** random.random(len(whole)), whole).astype(np.intp)
    return stream.select(np.arange(len(stream)), random.integers(0, whole - sizes + 1), sizes)


def misread(stream: WordStream, rate: float | Floats = MISREAD_LETTERS, seed: int = 0) -> WordStream:
    """With this share of the letters, of all texts or of each, confused with a look-alike or changed at random."""
    random, sizes = np.random.default_rng(seed), lengths(stream.types)[stream.ids]
    errors = random.binomial(sizes, np.broadcast_to(rate, len(stream))[stream.rows])
    tokens = np.flatnonzero(errors)
    forms = picked(stream.types, stream.ids[tokens])
    letters = "".join(forms)
    owners = np.repeat(np.arange(len(tokens)), errors[tokens]).tolist()
    for number, (place, kind, choice) in zip(owners, random.random((len(owners), 3)).tolist(), strict=True):
        form, at = forms[number], int(place * len(forms[number]))
        others = _LOOK_ALIKES.get(form[at], letters) if kind < _CONFUSED else letters
        new = others[int(choice * len(others))]
        put = new if kind < _REPLACED else "" if kind < _DROPPED else new + form[at]
        forms[number] = form[:at] + put + form[at + 1 :] or form
    return stream.with_tokens(tokens, forms)


def reedited(stream: WordStream) -> WordStream:
    """As in a reading edition: without accents, raised letters or capitals, and with u, v and j by their sound."""
    lines = "\n".join(without_accents(stream.types))
    for pattern, letter in _REGULARISED:
        lines = pattern.sub(letter, lines)
    forms = [new or old for new, old in zip(lines.split("\n"), stream.types, strict=False)]
    return replace(stream.respelled(forms), capitalised=np.zeros_like(stream.capitalised))
