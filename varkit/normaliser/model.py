"""varkit's own normaliser: the engine's matcher ranks each form's candidates, and two models rerank them in context."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from varkit.arrays import Array, picked
from varkit.cache import CAPACITY, BatchCache
from varkit.corpus.passage import LINE, Passage
from varkit.corpus.tokens import ILLEGIBLE
from varkit.engine.generation.generator import Generator
from varkit.engine.matching.candidates import FEATURES, CandidateSearch
from varkit.engine.matching.known_variants import KnownVariants
from varkit.engine.matching.letter_forms import FAMILIAR_SHARE
from varkit.engine.matching.matcher import MAX_LETTERS, Ranked, TrainedMatcher
from varkit.engine.matching.phonetic import PHONETIC_KEYS
from varkit.engine.matching.vocabulary import ModernVocabulary
from varkit.engine.matching.word_index import UNLISTED
from varkit.normaliser.context_reranker import ContextFeaturiser, ContextReranker, listing_of
from varkit.normaliser.conventions import Conventions
from varkit.normaliser.old_spelling import OldSpellingDetector, density_bins
from varkit.normaliser.readings import CHOICES, Readings, choice_table
from varkit.normaliser.style_reranker import StyleReranker, styles_of
from varkit.storage.records import stored_as

SURE = 0.85
OFTEN, FEW_FORMS = 4, 10
COMMON = 12  # on the word list's scale: about its first ten thousand words
_EDGES = regex.compile(rf"([^\w{ILLEGIBLE}&⁊\p{{Co}}]*+)(.*?)([^\w{ILLEGIBLE}&⁊\p{{Co}}]*)", regex.DOTALL)
_PLAIN_WORD = regex.compile(r"\w[\w']*\w")  # hyphens and quotation marks vary in modern text too
_NUMBER = regex.compile(r"\p{N}")


class FormReading(NamedTuple):
    """All that does not depend on the context."""

    ranked: Ranked
    seen: bool
    evidently_old: bool
    frequent: bool


@stored_as(context_reranker="context", detector="age", style_reranker="habits")
@dataclass
class TrainedNormaliser:
    """Models of format 3 that stem from a packaged one have no `style_reranker`."""

    matcher: TrainedMatcher
    context_reranker: ContextReranker
    detector: OldSpellingDetector
    style_reranker: StyleReranker | None
    conventions: Conventions = field(default_factory=Conventions)
    generator: Generator | None = None

    @property
    def vocabulary(self) -> ModernVocabulary:
        return self.matcher.search.vocabulary

    @property
    def known(self) -> KnownVariants:
        return self.matcher.search.known

    @cached_property
    def _cache(self) -> BatchCache[str, FormReading]:
        return BatchCache(CAPACITY)  # the matcher makes its own batches, by length

    def check(self) -> None:
        """Raises if the parts of a loaded model do not fit together."""
        known, vocabulary, words = self.known, self.vocabulary, len(self.vocabulary.index.words)
        sizes = (
            (len(vocabulary.commonness), vocabulary.phonetic.buckets.shape[1], words),
            (len(known.sizes), len(known.forms.words)),
            (known.sizes.sum(), len(known.norms), len(known.counts)),
            (len(self.matcher.ranker.weights), len(FEATURES)),
        )
        if any(len(set(same)) > 1 for same in sizes) or known.norms.max(initial=-1) >= words:
            raise ValueError("its tables differ in size")
        if vocabulary.phonetic.key not in PHONETIC_KEYS:
            raise ValueError("its phonetic key is unknown")

    def decide(self, form: str, word: str) -> None:
        self.matcher.decide(form, word)
        self._cache.clear()

    def reweighed(self, answers: Mapping[str, str]) -> "TrainedNormaliser":
        """A copy whose ranker has had an online update for each of these answers."""
        new = copy(self)
        new.matcher = copy(self.matcher)
        new.matcher.ranker = self.matcher.reweighed(answers, search_all=True)
        vars(new).pop("_cache", None)
        return new

    def read(self, passage: Passage) -> Readings:
        forms = self.read_forms(passage.folded)
        choices, probabilities = choice_table(passage.folded, [form.ranked for form in forms])
        seen = np.array([form.seen for form in forms], bool)[passage.ids]
        old = without_names(passage, np.array([form.evidently_old for form in forms], bool)[passage.ids])
        listed, names = self.vocabulary.index.numbers, self.context_reranker.name_set
        old_probability = self.detector.old_probability(passage, old)
        probabilities = probabilities.take(passage.ids, axis=0)
        readings, styles = Readings(choices, passage.ids, probabilities, old_probability, listed, names), None
        if self.style_reranker:
            styles, distances = styles_of(passage, self.style_reranker.centres)
            self.style_reranker.rerank(readings, styles, distances, ~seen)
        listing, density = listing_of(choices, listed, names), density_bins(passage, old)
        self.context_reranker.rerank(ContextFeaturiser(passage, readings, seen, density, listing, styles))
        # A known old spelling is one in any company, and so is a word that the user has decided.
        trust = np.where(old & seen, 1, old_probability)
        trust *= self.detector.foreign_discount(passage, [form.frequent for form in forms])
        # A speaker's name is mostly cut short, so that Gon. is no old spelling of gone; but Iohn. is John.
        speakers = passage.speakers()
        read_as = picked(choices, passage.ids[speakers] * CHOICES + readings.probabilities[speakers].argmax(axis=1))
        trust[speakers] *= [1 if word in names or word in self.conventions.capital_sets[1] else 0 for word in read_as]
        decided = passage.marked(self.matcher.decisions.__contains__)
        # A handful of pairs cannot show how well the model does on forms that it has not seen.
        known = len(self.known.sizes)
        readings.probabilities[np.flatnonzero(~seen & ~decided)] *= known / (known + FEW_FORMS)
        readings.discount(np.where(decided, 1, trust))
        return readings

    def read_forms(self, forms: Sequence[str]) -> list[FormReading]:
        return self._cache.get(forms, self._read_uncached)

    def _read_uncached(self, forms: list[str]) -> Iterator[FormReading]:
        parts = list(map(self._parts, forms))
        cores = [core for _, core, _ in parts]
        readings = form_readings(self.matcher.search, cores, self.matcher.rank(cores, CHOICES))
        for form, (before, core, after), reading in zip(forms, parts, readings, strict=True):
            if core == form:
                yield reading
            else:
                whole = [(before + word + after, probability) for word, probability in reading.ranked]
                yield reading._replace(ranked=whole if core else [(form, 1.0)])

    def _parts(self, form: str) -> tuple[str, str, str]:
        """The part to be matched, between any punctuation that is to stay. Unknown numbers have no such part."""
        if form.isalpha() or form in self.known.forms.numbers or form in self.matcher.decisions:
            return "", form, ""
        if len(form) > MAX_LETTERS or _NUMBER.search(form) or not (found := _EDGES.fullmatch(form)):
            return form, "", ""
        before, core, after = found.groups()
        if core and (before, "") in self._spelling_marks:
            before, core = "", before + core
        if core and ("", after) in self._spelling_marks:
            core, after = core + after, ""
        return before, core, after

    @cached_property
    def _spelling_marks(self) -> set[tuple[str, str]]:
        """Marks before or after a word that most known variants lose: they are spelling, not punctuation."""
        known, words = self.known, self.vocabulary.index.words
        marked = [n for n, form in enumerate(known.forms.words) if not (form[0].isalpha() and form[-1].isalpha())]
        lost: Counter[tuple[str, str]] = Counter()
        for entry in known.entries(np.array(marked, np.int64))[1].tolist():
            form, norm = known.forms.words[known.owners[entry]], words[known.norms[entry]]
            lost[form[0], ""] += -3 if norm[0] == form[0] else 1
            lost["", form[-1]] += -3 if norm[-1] == form[-1] else 1
        return {marks for marks, count in lost.items() if count > max(2, FAMILIAR_SHARE * len(known.sizes) / 2)}


def form_readings(search: CandidateSearch, forms: Sequence[str], rankings: Sequence[Ranked]) -> list[FormReading]:
    listed = search.vocabulary.index.numbers
    old = [
        bool(best and best[0][1] > SURE and form not in listed and best[0][0] in listed and _PLAIN_WORD.fullmatch(form))
        for form, best in zip(forms, rankings, strict=True)
    ]
    seen = map(search.known.forms.numbers.__contains__, forms)
    return list(map(FormReading, rankings, seen, old, is_frequent(search, forms).tolist()))


def is_frequent(search: CandidateSearch, forms: Sequence[str]) -> Array:
    """Whether each is common in the pairs or in the word list."""
    common, words = search.known.totals[search.known.forms.find(forms)] >= OFTEN, search.vocabulary.index.find(forms)
    common[words != UNLISTED] |= search.vocabulary.commonness[words[words != UNLISTED]] >= COMMON
    return common


def without_names(passage: Passage, evidently_old: Array) -> Array:
    """Without words that may be names or abbreviations: *Paule* proves nothing in the middle of a sentence."""
    clipped = [word.isupper() or (len(word) < 3 and word.istitle()) for word in passage.written]
    return evidently_old & ~(passage.capitalised & (passage.gaps < LINE)) & ~np.array(clipped, bool)[passage.ids]
