"""A writer's habits, as choices: on so many occasions, so many were written this way.

Counting against the occasions is what keeps the subject out. A new subject changes how often a word is needed, and a
new hand changes how it is spelt.
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from varkit.arrays import Floats, Indices, distinct, lengths, letters_of, numbered, picked
from varkit.breaks.text import LongText
from varkit.corpus.stream import count_matrix
from varkit.engine.variants.grouping import candidate_pairs, pair_odds
from varkit.engine.variants.letters import is_vowel
from varkit.engine.variants.rules import NOTHING
from varkit.learn.matrices import one_hot
from varkit.learn.softmax import logistic

MOST_PAIRED_FORMS = 5000
PARTNERS = 2
LEAST_ODDS = -1.0
LEAST_FORMS = 2
EDGE = "#"
CLASSES = EDGE, "C", "V"
FREQUENT_WORDS = 200


@dataclass(frozen=True)
class Choices:
    """Choices of one kind. `trust` is the chance that each is a choice at all, and not two different words."""

    kind: str
    names: list[str]
    written: sparse.csr_array  # word types by choices
    occasions: sparse.csr_array  # word types by kinds of occasion
    occasion: Indices  # of each choice
    trust: Floats


def word_choices(text: LongText) -> Choices:
    """How often each frequent word is used, however it is spelt. Every word is an occasion."""
    plain, key = text.plain_forms, numbered(picked(text.keys, text.plain_forms))[1]
    frequent = np.argsort(-np.bincount(key, np.bincount(text.ids)[plain]), kind="stable")[:FREQUENT_WORDS]
    written = count_matrix(plain, key, (len(text.forms), key.max() + 1))[:, frequent]
    names = [text.forms[form] for form in plain[np.unique(key, return_index=True)[1][frequent]]]
    first = np.zeros(len(names), np.intp)
    return Choices("word", names, written, one_hot(np.zeros(len(text.forms), np.intp), 1), first, first + 1.0)


def variant_choices(text: LongText) -> Choices:
    """*daer* for *dar*: each form against the commoner forms that are likeliest to be the same word."""
    pairs = candidate_pairs(text.forms, text.plain_forms[:MOST_PAIRED_FORMS].tolist())
    odds = pair_odds(text.stream, pairs) if len(pairs) else np.zeros(0)
    order = np.lexsort((-odds, pairs[:, 1]))
    rank = np.arange(len(order)) - np.searchsorted(pairs[order, 1], pairs[order, 1])
    kept = order[(rank < PARTNERS) & (odds[order] > LEAST_ODDS)]
    pairs, each, shape = pairs[kept], np.arange(len(kept)), (len(text.forms), len(kept))
    return Choices(
        "variant",
        [f"{text.forms[rare]} for {text.forms[common]}" for common, rare in pairs.tolist()],
        count_matrix(pairs[:, 1], each, shape),
        count_matrix(pairs.ravel(), each.repeat(2), shape),
        each,
        logistic(odds[kept]),
    )


def spelling_choices(text: LongText) -> Choices:
    """*gh* for *g*: how each letter of a word's key is written. This reaches words that occur only once."""
    forms, keys = picked(text.forms, text.plain_forms), picked(text.keys, text.plain_forms)
    alphabet, letters = _letters(keys)
    classes = np.array([0, *(1 + is_vowel(letter) for letter in alphabet[1:])])[letters]
    places = np.flatnonzero(letters)
    shape = len(CLASSES), len(alphabet), len(CLASSES)
    occasions = np.ravel_multi_index((classes[places - 1], letters[places], classes[places + 1]), shape)
    shares, written = numbered(list(chain.from_iterable(map(_shares, forms, keys))))

    def name(occasion: int, share: int) -> str:
        before, letter, after = np.unravel_index(occasion, shape)
        return f"{shares[share] or NOTHING} for {alphabet[letter]} / {CLASSES[before]}_{CLASSES[after]}"

    return _tabulated("spelling", text, lengths(keys), occasions, written, name)


def letter_choices(text: LongText) -> Choices:
    """*z* after *s*: what follows each letter. This sees what no key foresees, such as abbreviation signs."""
    forms = [unicodedata.normalize("NFD", form) for form in picked(text.forms, text.plain_forms)]
    alphabet, letters = _letters(forms)

    def name(first: int, second: int) -> str:
        return f"{_visible(alphabet[second])} after {_visible(alphabet[first])}"

    return _tabulated("letters", text, lengths(forms) + 1, letters[:-1], letters[1:], name)


def _letters(words: list[str]) -> tuple[list[str], Indices]:
    """The alphabet, and the words' letters in a row as its numbers. The edges of words are number 0."""
    codes, letters = distinct(letters_of(["", *words]).astype(np.int64))
    return [EDGE, *map(chr, codes[1:].tolist())], letters


def _visible(letter: str) -> str:
    return f"◌{letter}" if unicodedata.combining(letter) else letter


def _shares(form: str, key: str) -> Sequence[str]:
    """What the form has for each letter of its key: gh-e-l-ij-c for *gelik*."""
    if form == key or not key:
        return key
    shares = [""] * len(key)
    for edit, start, end, key_start, key_end in Levenshtein.opcodes(form, key).as_list():
        if edit == "delete":
            shares[max(key_start - 1, 0)] += form[start:end]
        elif edit != "insert":
            for place, letter in zip(range(key_start, key_end), form[start:end], strict=True):
                shares[place] += letter
    return shares


def _tabulated(
    kind: str, text: LongText, sizes: Indices, occasions: Indices, ways: Indices, name: Callable[[int, int], str]
) -> Choices:
    """Each plain form in turn has so many occasions, and a way in which it writes each."""
    width = ways.max() + 1
    events, event = distinct(occasions * width + ways)
    written = count_matrix(np.repeat(text.plain_forms, sizes), event, (len(text.forms), len(events)))
    occasion = distinct(events // width)[1]
    forms = written.sum(axis=0)
    # The usual way of writing is what the others leave over, so it would count the same change twice.
    order = np.lexsort((-forms, occasion))
    kept = order[1:][(np.diff(occasion[order]) == 0) & (forms[order[1:]] >= LEAST_FORMS)]
    met = written @ one_hot(occasion, occasion.max() + 1)
    names = [name(*divmod(one, width)) for one in events[kept].tolist()]
    return Choices(kind, names, written[:, kept], met, occasion[kept], np.ones(len(kept)))
