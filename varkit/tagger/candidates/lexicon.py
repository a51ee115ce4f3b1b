"""The forms of a training corpus with their tags and lemmas, and the search for the forms near an unknown one."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from varkit.arrays import Array, cheapest, distinct, lengths, picked, spans, starts_of
from varkit.corpus.tokens import fold
from varkit.engine.matching.word_index import UNLISTED, WordIndex
from varkit.engine.variants.keys import key_rules, keys, skeleton_rules, spelling_keys

MIN_LOOSE_SKELETON = 5  # a shorter skeleton with one change is near half the lexicon
_NO_LETTER = regex.compile(r"[^\p{L}\p{N}\n]+")
_CONTROL = dict.fromkeys(range(32))


class Entry(NamedTuple):
    """`is_part` says that the lemma is that of a longer word."""

    form: str
    lemma: str
    tag: str
    is_part: bool = False


def folded(word: str) -> str:
    """The arrays use control characters as marks, and a form is never empty."""
    return (fold(word) if word.isalpha() else fold(word).translate(_CONTROL) or word[:1].translate(_CONTROL)) or "?"


def folded_lemma(lemma: str) -> str:
    """Punctuation may have none."""
    return lemma and folded(lemma)


def form_keys(forms: Sequence[str]) -> list[str]:
    """Spelling keys, without the dots and hyphens that cling to a word."""
    bare = _NO_LETTER.sub("", "\n".join([*spelling_keys(forms), ""])).split("\n")
    return [key or form for key, form in zip(bare, forms, strict=False)]


def key_checksum() -> int:
    """A model holds keys, and so depends on the editable tables that make them."""
    return zlib.crc32(repr([tuple(rule) for rule in skeleton_rules()]).encode())


def skeletons(of_keys: Sequence[str]) -> list[str]:
    return [made or key for made, key in zip(keys(of_keys, key_rules("skeleton")), of_keys, strict=True)]


@dataclass(frozen=True)
class Grouping:
    """Forms under their keys."""

    index: WordIndex
    sizes: Array
    members: Array

    @classmethod
    def of(cls, keys: Sequence[str]) -> "Grouping":
        index = WordIndex(sorted(set(keys)))
        numbers = index.find(keys)
        return cls(index, np.bincount(numbers), np.argsort(numbers, kind="stable"))

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def under(self, rows: Array, keys: Array) -> tuple[Array, Array]:
        listed = keys != UNLISTED
        owners, places = spans(self._starts[keys[listed]], self.sizes[keys[listed]])
        return rows[listed][owners], self.members[places]

    @cached_property
    def key_numbers(self) -> Array:
        """Of each form."""
        numbers = np.empty(len(self.members), np.int64)
        numbers[self.members] = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return numbers


class Pairs(NamedTuple):
    """The distinct forms with a lemma, by form. `whole` counts the tokens that are not part of a longer word."""

    forms: Array
    lemmas: Array
    counts: Array
    whole: Array
    of_entries: Array


@dataclass(frozen=True)
class Lexicon:
    """`entries` has sorted rows of form, lemma, tag, whether it is a part, and count. `lemmas` are folded, and
    `written` has each row's lemma as the corpus writes it, where that differs."""

    forms: WordIndex
    lemmas: WordIndex
    tags: list[str]
    entries: Array
    written: dict[str, str]
    by_key: Grouping
    by_skeleton: Grouping

    @classmethod
    def of(cls, counts: Mapping[Entry, int], tags: Iterable[str] = ()) -> "Lexicon":
        """`tags` keep their numbers."""
        entries = sorted(counts)
        lower = {lemma: folded_lemma(lemma) for lemma in {entry.lemma for entry in entries}}
        forms, lemmas = WordIndex(sorted({entry.form for entry in entries})), WordIndex(sorted({*lower.values()}))
        numbers = {tag: n for n, tag in enumerate(dict.fromkeys([*tags, *sorted({entry.tag for entry in entries})]))}
        table = np.array(
            [
                (forms.numbers[e.form], lemmas.numbers[lower[e.lemma]], numbers[e.tag], e.is_part, counts[e])
                for e in entries
            ]
        )
        written = {str(row): e.lemma for row, e in enumerate(entries) if e.lemma != lower[e.lemma]}
        own_keys = form_keys(forms.words)
        return cls(forms, lemmas, list(numbers), table, written, *map(Grouping.of, (own_keys, skeletons(own_keys))))

    def counts(self) -> Counter[Entry]:
        return Counter(
            {
                Entry(
                    self.forms.words[form],
                    self.written.get(str(row), self.lemmas.words[lemma]),
                    self.tags[tag],
                    bool(is_part),
                ): count
                for row, (form, lemma, tag, is_part, count) in enumerate(self.entries.tolist())
            }
        )

    @cached_property
    def pairs(self) -> Pairs:
        forms, lemmas, _, is_part, counts = self.entries.T
        pairs, places = distinct(forms * len(self.lemmas.words) + lemmas)
        totals, whole = (np.bincount(places, each).astype(np.float32) for each in (counts, counts * (1 - is_part)))
        return Pairs(*np.divmod(pairs, len(self.lemmas.words)), totals, whole, places)

    @cached_property
    def _pair_spans(self) -> tuple[Array, Array]:
        return starts_of(self.pairs.forms), np.bincount(self.pairs.forms)

    def pairs_of(self, forms: Array) -> tuple[Array, Array]:
        """The numbers of these forms' pairs, after the place of their form."""
        starts, sizes = self._pair_spans
        return spans(starts[forms], np.where(forms == UNLISTED, 0, sizes[forms]))

    @cached_property
    def form_counts(self) -> Array:
        """With a last 0, for UNLISTED."""
        return np.append(np.bincount(self.pairs.forms, self.pairs.counts), [0]).astype(np.float32)

    @cached_property
    def lemma_counts(self) -> Array:
        return np.append(np.bincount(self.pairs.lemmas, self.pairs.counts), [0]).astype(np.float32)

    @cached_property
    def lemma_forms(self) -> Array:
        return np.append(np.bincount(self.pairs.lemmas), [0]).astype(np.float32)

    @cached_property
    def key_counts(self) -> Array:
        return np.append(np.bincount(self.by_key.key_numbers, self.form_counts[:-1]), [0])

    def near(self, keys: Sequence[str], most: int) -> tuple[Array, Array, Array]:
        """For each key the forms with the `most` likest keys: its number, the form's, and a likeness from 0 to 1."""
        bare, everyone = skeletons(keys), np.arange(len(keys))
        long = np.flatnonzero(lengths(bare) >= MIN_LOOSE_SKELETON)
        loose_rows, loose, _ = self.by_skeleton.index.near(picked(bare, long))
        rows, forms = map(
            np.concatenate,
            zip(
                self.by_key.under(*self.by_key.index.near(keys)[:2]),
                self.by_skeleton.under(everyone, self.by_skeleton.index.find(bare)),
                self.by_skeleton.under(long[loose_rows], loose),
                strict=True,
            ),
        )
        rows, others = np.divmod(distinct(rows << 24 | self.by_key.key_numbers[forms])[0], 1 << 24)
        likeness = cpdist(
            picked(keys, rows), picked(self.by_key.index.words, others), scorer=Indel.normalized_similarity
        )
        kept = cheapest(rows, -likeness, most)
        places, forms = self.by_key.under(kept, others[kept])
        return rows[places], forms, likeness[places]
