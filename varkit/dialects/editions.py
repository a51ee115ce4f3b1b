"""Which signs of the transcription table tell the editions of places apart, and not their scribes."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from varkit.corpus.stream import WordStream
from varkit.engine.variants.rules import Rule, rewrite
from varkit.engine.variants.transcription import Transcription
from varkit.errors import some
from varkit.learn.matrices import one_hot_labels
from varkit.progress import notes

RARE = 0.1  # of the other places' rate: not 0, since even a reading edition leaves a few
MIN_EXPECTED = 10  # occurrences at that rate, or chance could explain their absence
# An editor who prints u and v by their sound has both letters, but v only before a vowel.
_POSITIONS = "_V", "_C", "_#"


def unshared(table: Transcription, stream: WordStream, places: Sequence[str | None]) -> Transcription:
    """The rows for the signs that some place all but lacks, either before a vowel or elsewhere. A note names them."""
    names, members = one_hot_labels(places)
    by_place, forms = members.T @ stream.counts, [unicodedata.normalize("NFD", form) for form in stream.types]
    rows = _with_each_mark(table.rules, set("".join(forms)))
    found = {sign: _lacking(sign, forms, by_place, table.vowels) for sign in dict.fromkeys(map(_sign, rows))}
    if lacking := {sign: numbers for sign, numbers in found.items() if numbers}:
        notes.info("Some places all but lack these signs, as another editor's texts would, so they are no evidence:")
        for sign, numbers in lacking.items():
            notes.info(f"  {_shown(sign, rows)}: {some([names[number] for number in numbers], 3)}")
        notes.info("  If they are the scribes' own, keep them with --transcription none.")
    return replace(table, rules=[row for row in rows if _sign(row) in lacking])


def _with_each_mark(rules: list[Rule], alphabet: set[str]) -> list[Rule]:
    """A row for each mark in place of the row for M, since places may share ů and not í."""
    marks = Rule("M", "").pattern(alphabet).findall("".join(sorted(alphabet)))
    return [rule._replace(source=own) for rule in rules for own in (marks if rule.source == "M" else [rule.source])]


def _sign(rule: Rule) -> str:
    """The rows for *en̄*, *m̄* and *ē* are all about the stroke, and stand or fall together."""
    return next(filter(unicodedata.combining, rule.source), rule.source)


def _shown(sign: str, rows: list[Rule]) -> str:
    if sign and unicodedata.combining(sign[0]):
        return f"◌{sign}"
    return str(next(row for row in rows if row.source == sign))


def _lacking(sign: str, forms: list[str], by_place: sparse.csr_array, vowels: str) -> list[int]:
    """The numbers of the places. `by_place` is (places, forms)."""
    holders = [number for number, form in enumerate(forms) if sign in form]
    own = [forms[number].replace("ij", "i") for number in holders]  # editors keep ij: to lack it is the scribe's habit
    vowel, consonant, end = (np.not_equal(own, rewrite(own, [Rule(sign, "#", at)], vowels)) for at in _POSITIONS)
    counts = by_place[:, holders] @ np.column_stack([vowel, consonant | end]).astype(float)
    sizes = by_place.sum(axis=1)[:, None]
    expected = (counts.sum(axis=0) - counts) * sizes / np.maximum(sizes.sum() - sizes, 1)
    return np.flatnonzero(((expected >= MIN_EXPECTED) & (counts < RARE * expected)).any(axis=1)).tolist()
