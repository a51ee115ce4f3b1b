"""Separating names, numerals and foreign words from the words whose spelling is studied."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from varkit.arrays import Array, Mask, group_numbers, picked
from varkit.corpus.tokens import fold
from varkit.engine.variants.keys import spelling_keys
from varkit.formats.tables.rows import read_table
from varkit.storage.files import DATA

if TYPE_CHECKING:  # it brings SciPy, which tagging does without
    from varkit.corpus.stream import WordStream

_ROMAN = re.compile(r"\.?(?=.)m{0,3}\.?(?:cm|cd|d?c{0,5})\.?(?:xc|xl|l?x{0,4})\.?(?:[ij]x|i[vu]|[vu]?[ij]{0,4})\.?")
_MIXED_ROMAN = re.compile(
    r"[.mdcl]*(?:[ivj]*x[xv]|x[ivj]{2}|x[ivj]*$|iii|ii[jc]|ccc)[.mdclxvij]*(?:[sd]?t?e[mnr]?e?|o)?"
)
# Roman numerals that are far more often words.
_WORDS = frozenset(["di", "dij", "mi", "mij", "du", "mu", "li", "lij", "u", "ui", "uij", "vi", "i", "j", "dui", "lui"])
_ENDING = "(?:(?:e?n?d|e?st)?[aeiou][mn]?e?)?"
SHORTEST_PART = 6  # shorter keys turn up inside ordinary words
NAME_CAPITALS = 0.5


def tag_classifier(name_tags: Sequence[str] = ()) -> Callable[[str], str]:
    """A function from a tag to `name`, `numeral`, `foreign` or `word`. `name_tags` replaces the known ones."""
    name_tags = [name_tags] if isinstance(name_tags, str) else name_tags
    rows = read_table(DATA / "lexicons" / "tag-classes.tsv", [{"tag", "class"}])
    known = [(tag, row.cells["class"]) for row in rows for tag in row.cells["tag"].split()]
    patterns = [(tag, "name") for tag in name_tags] + [(t, c) for t, c in known if c != "name" or not name_tags]

    @cache
    def word_class(tag: str) -> str:
        parts = [tag, *re.split(r"[+|]", tag)]
        return next((name for pattern, name in patterns if any(fnmatchcase(p, pattern) for p in parts)), "word")

    return word_class


@cache
def _number_words() -> re.Pattern[str]:
    rows = read_table(DATA / "lexicons" / "numerals.tsv", [{"kind", "forms"}])
    words: set[str] = set()
    parts: set[str] = set()
    for row in rows:
        for key in spelling_keys(row.cells["forms"].split()):
            is_part = row.cells["kind"] == "part" and len(key) >= SHORTEST_PART
            (parts if is_part else words).add(re.escape(key))
    return re.compile(f"^(?:{'|'.join(sorted(words))}){_ENDING}$|{'|'.join(sorted(parts))}")


def is_figure(form: str) -> bool:
    """Whether it has digits, or is a Roman numeral."""
    return any(map(str.isdigit, form)) or bool(
        (_ROMAN.fullmatch(form) and form not in _WORDS) or _MIXED_ROMAN.fullmatch(form)
    )


def are_numerals(forms: Sequence[str]) -> list[bool]:
    """By their look alone: digits, Roman numerals, and the number words of lexicons/numerals.tsv."""
    return [
        is_figure(form) or bool(_number_words().search(key))
        for form, key in zip(forms, spelling_keys(forms), strict=True)
    ]


def word_classes(stream: "WordStream", wanted: Mask) -> Array:
    """`numeral`, `name` or `word` for each wanted type, else "". A name is mostly capitalised, in all its spellings."""
    numbers = np.flatnonzero(wanted)
    forms = picked(stream.types, numbers)
    key = group_numbers(spelling_keys(forms))
    capitals, tokens = (
        np.bincount(key, np.bincount(stream.ids, weights, len(stream.types))[numbers])[key]
        for weights in (stream.capitalised, None)
    )
    written_in_capitals = stream.capitalised.sum() > len(stream.ids) / 2
    names = (capitals > NAME_CAPITALS * tokens) & (not written_in_capitals)
    classes = np.full(len(stream.types), "", object)
    classes[numbers] = np.where(are_numerals(forms), "numeral", np.where(names, "name", "word"))
    return classes


def excluded_by_tags(stream: "WordStream", name_tags: Sequence[str]) -> Mask:
    """The types that are mostly tagged as names, numerals or foreign words."""
    word_class = tag_classifier(name_tags)
    balance: dict[str, int] = {}
    for document in stream.documents:
        for word in document.words:
            if word.tag:
                plain = word_class(word.tag) == "word" and word_class(word.universal_tag) != "name"
                form = fold(word.form)
                balance[form] = balance.get(form, 0) + (1 if plain else -1)
    return np.array([balance.get(form, 0) < 0 for form in stream.types], bool)
