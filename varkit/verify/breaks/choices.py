"""A writer's habits, as choices: on so many occasions, so many were written this way.

Counting against the occasions is what keeps the subject out. A new subject changes how often a word is needed, and a
new hand changes how it is spelt.
"""

import unicodedata
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from varkit.corpus.stream import Indices, count_matrix, numbered
from varkit.engine.arrays import lengths
from varkit.engine.grouping import candidate_pairs, pair_odds
from varkit.engine.letters import is_vowel
from varkit.engine.ranker import logistic
from varkit.engine.rules import NOTHING
from varkit.verify.breaks.text import LongText
from varkit.verify.estimator import Floats
from varkit.verify.matrices import membership

MOST_PAIRED_FORMS = 5000
PARTNERS = 2
LEAST_ODDS = -1.0
LEAST_FORMS = 2
EDGE = "#"
FREQUENT_WORDS = 200

Occasion = TypeVar("Occasion", bound=Hashable)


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
    plain, key = text.plain_forms, numbered(text.keys[form] for form in text.plain_forms)
    frequent = np.argsort(-np.bincount(key, np.bincount(text.ids)[plain]), kind="stable")[:FREQUENT_WORDS]
    written = count_matrix(plain, key, (len(text.forms), key.max() + 1))[:, frequent]
    names = [text.forms[form] for form in plain[np.unique(key, return_index=True)[1][frequent]]]
    first = np.zeros(len(names), np.intp)
    return Choices("word", names, written, membership(np.zeros(len(text.forms), np.intp), 1), first, first + 1.0)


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
    classes = {letter: "V" if is_vowel(letter) else "C" for letter in set("".join(text.keys))} | {EDGE: EDGE}

    def made(number: int) -> list[tuple[tuple[str, str, str], str]]:
        key = text.keys[number]
        around = [EDGE, *map(classes.__getitem__, key), EDGE]
        return list(zip(zip(around, key, around[2:], strict=False), _shares(text.forms[number], key), strict=True))

    def name(occasion: tuple[str, str, str], written: str) -> str:
        return f"{written or NOTHING} for {occasion[1]} / {occasion[0]}_{occasion[2]}"

    return _tabulated("spelling", text, made, name)


def letter_choices(text: LongText) -> Choices:
    """*z* after *s*: what follows each letter. This sees what no key foresees, such as abbreviation signs."""

    def made(number: int) -> list[tuple[str, str]]:
        return list(pairwise(unicodedata.normalize("NFD", f"{EDGE}{text.forms[number]}{EDGE}")))

    def name(first: str, second: str) -> str:
        return f"{_visible(second)} after {_visible(first)}"

    return _tabulated("letters", text, made, name)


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
    kind: str,
    text: LongText,
    made: Callable[[int], Sequence[tuple[Occasion, str]]],
    name: Callable[[Occasion, str], str],
) -> Choices:
    """From the (occasion, what was written) that each form makes."""
    by_form = list(map(made, text.plain_forms.tolist()))
    events = list(chain.from_iterable(by_form))
    distinct = list(dict.fromkeys(events))
    owners = np.repeat(text.plain_forms, lengths(by_form))
    written = count_matrix(owners, numbered(events), (len(text.forms), len(distinct)))
    occasion = numbered(occasion for occasion, _ in distinct)
    forms = written.sum(axis=0)
    # The usual way of writing is what the others leave over, so it would count the same change twice.
    order = np.lexsort((-forms, occasion))
    kept = order[1:][(np.diff(occasion[order]) == 0) & (forms[order[1:]] >= LEAST_FORMS)]
    occasions = written @ membership(occasion, occasion.max(initial=0) + 1)
    names = [name(*distinct[number]) for number in kept.tolist()]
    return Choices(kind, names, written[:, kept], occasions, occasion[kept], np.ones(len(kept)))
