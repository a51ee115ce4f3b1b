"""Separating names, numerals and foreign words from the words whose spelling is studied."""

import re
from collections.abc import Callable, Collection, Sequence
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
_WORDS = frozenset(
    [
        "di",
        "dij",
        "dii",
        "mi",
        "mij",
        "mii",
        "du",
        "mu",
        "li",
        "lij",
        "lii",
        "u",
        "ui",
        "uij",
        "vi",
        "i",
        "j",
        "dui",
        "lui",
    ]
)
_ENDING = "(?:(?:e?n?d|e?st)?[aeiou][mn]?e?)?"
SHORTEST_PART = 6  # shorter keys turn up inside ordinary words
NAME_CAPITALS = 0.5
NEARLY = 0.9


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
def _numeral_rows() -> list[tuple[str, str, list[str]]]:
    """The language, the kind and the spelling keys of each row."""
    rows = (row.cells for row in read_table(DATA / "lexicons" / "numerals.tsv", [{"kind", "forms"}]))
    return [(row.get("language", ""), row["kind"], spelling_keys(row["forms"].split())) for row in rows]


def best_languages(keys: Collection[str]) -> tuple[str, ...]:
    """The languages with nearly the largest share of their number words among these spelling keys."""
    shares = {name: np.mean([key in keys for key in words]) for name, kind, words in _numeral_rows() if kind == "word"}
    return tuple(name for name, share in shares.items() if share >= NEARLY * max(shares.values()))


@cache
def number_words(languages: tuple[str, ...] | None = None) -> str:
    """A pattern that finds the words of lexicons/numerals.tsv in a spelling key. The short ones are ordinary words in
    other languages (*then*, *very*), so they can be limited to some `languages`."""
    words: set[str] = set()
    parts: set[str] = set()
    for language, kind, keys in _numeral_rows():
        parts.update(re.escape(key) for key in keys if kind == "part" and len(key) >= SHORTEST_PART)
        if languages is None or language in languages:
            words.update({*map(re.escape, keys)} - parts)
    return f"^(?:{'|'.join(sorted(words))}){_ENDING}$|{'|'.join(sorted(parts))}"


def is_figure(form: str) -> bool:
    """Whether it has digits, or is a Roman numeral."""
    return any(map(str.isdigit, form)) or bool(
        (_ROMAN.fullmatch(form) and form not in _WORDS) or _MIXED_ROMAN.fullmatch(form)
    )


def are_numerals(forms: Sequence[str]) -> list[bool]:
    """By their look alone: digits, Roman numerals, and the number words of lexicons/numerals.tsv."""
    search = re.compile(number_words()).search
    return [is_figure(form) or bool(search(key)) for form, key in zip(forms, spelling_keys(forms), strict=True)]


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


def excluded_by_tags(
    stream: "WordStream", name_tags: Sequence[str], classes: Sequence[str] = ("name", "numeral", "foreign")
) -> Mask:
    """The types that are mostly tagged as one of these classes."""
    word_class = tag_classifier(name_tags)
    balance: dict[str, int] = {}
    for document in stream.documents:
        for word in document.words:
            if word.tag:
                plain = word_class(word.tag) not in classes and word_class(word.universal_tag) != "name"
                form = stream.aliases.get(form := fold(word.form), form)
                balance[form] = balance.get(form, 0) + (1 if plain else -1)
    return np.array([balance.get(form, 0) < 0 for form in stream.types], bool)
