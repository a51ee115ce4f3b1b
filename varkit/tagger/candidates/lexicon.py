"""The full-form lexicon: a training corpus's forms with their tags, lemmas and counts, and their other spellings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, spans, starts_of
from varkit.corpus.tokens import fold
from varkit.engine.generation.generator import Generator
from varkit.engine.matching.key_index import KeyIndex, KeyRules
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.word_index import UNLISTED, WordIndex
from varkit.engine.variants.lists import VariantList
from varkit.learn.counts import ConditionalCounts
from varkit.learn.hashing import hashes, joint_hash
from varkit.progress import tracked

_CONTROL = dict.fromkeys(range(32))
MIN_PROBABILITY = 0.1
MAX_ORIGINS = 4
PER_CENT = 100


class LexiconEntry(NamedTuple):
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


class FormLemmaPairs(NamedTuple):
    """Arrays (pairs,) by form. `whole` counts the tokens that are not part of a longer word, and `of_entries`
    (entries,) gives each entry's pair."""

    forms: Array
    lemmas: Array
    counts: Array
    whole: Array
    of_entries: Array


@dataclass(frozen=True)
class Lexicon(KeyIndex):
    """`entries` is (entries, 5), sorted: form, lemma, tag, whether it is a part, and count. `lemmas` are folded,
    and `written` has each row's lemma as the corpus writes it, where that differs."""

    forms: WordIndex
    lemmas: WordIndex
    tags: list[str]
    entries: Array
    written: dict[str, str]

    @classmethod
    def of(cls, counts: Mapping[LexiconEntry, int], key_rules: KeyRules, tags: Iterable[str] = ()) -> "Lexicon":
        """`tags` keep their numbers."""
        entries = sorted(counts)
        lower = {lemma: folded_lemma(lemma) for lemma in {entry.lemma for entry in entries}}
        forms, lemmas = WordIndex(sorted({entry.form for entry in entries})), WordIndex(sorted({*lower.values()}))
        numbers = {tag: n for n, tag in enumerate(dict.fromkeys([*tags, *sorted({entry.tag for entry in entries})]))}
        columns = forms.find([e.form for e in entries]), lemmas.find([lower[e.lemma] for e in entries])
        table = np.column_stack([*columns, [(numbers[e.tag], e.is_part, counts[e]) for e in entries]])
        written = {str(row): e.lemma for row, e in enumerate(entries) if e.lemma != lower[e.lemma]}
        return cls(key_rules, *cls.postings(forms.words, key_rules), forms, lemmas, list(numbers), table, written)

    def counts(self) -> Counter[LexiconEntry]:
        counts: Counter[LexiconEntry] = Counter()
        for row, (form, lemma, tag, is_part, count) in enumerate(self.entries.tolist()):
            written = self.written.get(str(row), self.lemmas.words[lemma])
            counts[LexiconEntry(self.forms.words[form], written, self.tags[tag], bool(is_part))] = count
        return counts

    @cached_property
    def pairs(self) -> FormLemmaPairs:
        forms, lemmas, _, is_part, counts = self.entries.T
        pairs, places = distinct(forms * len(self.lemmas.words) + lemmas)
        totals, whole = (np.bincount(places, each).astype(np.float32) for each in (counts, counts * (1 - is_part)))
        return FormLemmaPairs(*np.divmod(pairs, len(self.lemmas.words)), totals, whole, places)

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


class ExpandedLexicon:
    """Adelheid's: the spellings that the corpus's general rules of variation make of its forms. It is made once for a
    corpus. Each spelling keeps its origin, so a part of the lexicon can take its own."""

    def __init__(self, counts: Mapping[LexiconEntry, int]) -> None:
        words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for entry, count in counts.items():
            if not entry.is_part and is_matchable(entry.form):
                words[entry.lemma, entry.tag][entry.form] += count
        generator = Generator.fit([VariantList(*word, forms) for word, forms in words.items()])
        forms = sorted({form for own in words.values() for form in own})
        self.costs, self.spellings, self.origins, self.probabilities = generator.costs, [], [], []
        for form in tracked(forms, "Expanding the lexicon"):
            for spelling, probability in generator.by_rules(form, MIN_PROBABILITY).items():
                if spelling != form:
                    self.spellings.append(spelling)
                    self.origins.append(form)
                    self.probabilities.append(probability)

    def within(self, lexicon: Lexicon) -> ConditionalCounts:
        """For each spelling, the lexicon's forms that it comes from, and how likely that is, in per cent."""
        origins = lexicon.forms.find(self.origins)
        kept = origins >= 0
        weights = np.array(self.probabilities)[kept] * PER_CENT
        return ConditionalCounts.of(joint_hash(hashes(self.spellings))[kept], origins[kept], weights, MAX_ORIGINS)
