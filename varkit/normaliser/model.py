"""varkit's own normaliser: the engine's matcher for each form, then the context of each word."""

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
from varkit.engine.matching.letter_forms import FAMILIAR_SHARE
from varkit.engine.matching.matcher import MAX_LETTERS, Matcher, Ranked
from varkit.engine.matching.word_index import UNLISTED
from varkit.normaliser.age import Age, grades
from varkit.normaliser.context import Context
from varkit.normaliser.conventions import Conventions
from varkit.normaliser.facts import Facts, standing_of
from varkit.normaliser.habits import Habits
from varkit.normaliser.hands import hands_of
from varkit.normaliser.readings import CHOICES, Readings, laid_out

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
    familiar: bool


@dataclass
class TrainedNormaliser:
    matcher: Matcher
    context: Context
    age: Age
    conventions: Conventions = field(default_factory=Conventions)
    generator: Generator | None = None
    habits: Habits | None = None

    @cached_property
    def _cache(self) -> BatchCache[str, FormReading]:
        return BatchCache(CAPACITY)  # the matcher makes its own batches, by length

    def check(self) -> None:
        """Raises if the parts of a loaded model do not fit together."""
        methods = self.matcher.methods
        known, words = methods.known, len(methods.vocabulary.index.words)
        sizes = (
            (len(methods.vocabulary.commonness), methods.vocabulary.sounds.buckets.shape[1], words),
            (len(known.sizes), len(known.forms.words)),
            (known.sizes.sum(), len(known.norms), len(known.counts)),
            (len(self.matcher.ranker.weights), len(FEATURES)),
        )
        if any(len(set(same)) > 1 for same in sizes) or known.norms.max(initial=-1) >= words:
            raise ValueError("its tables differ in size")

    def decide(self, form: str, word: str) -> None:
        self.matcher.decide(form, word)
        self._cache.clear()

    def reweighed(self, answers: Mapping[str, str]) -> "TrainedNormaliser":
        """A copy that trusts the methods which were for these answers a little more."""
        new = copy(self)
        new.matcher = copy(self.matcher)
        new.matcher.ranker = self.matcher.reweighed(answers, search_all=True)
        vars(new).pop("_cache", None)
        return new

    def read(self, passage: Passage) -> Readings:
        forms = self.read_forms(passage.folded)
        choices, probabilities = laid_out(passage.folded, [form.ranked for form in forms])
        seen = np.array([form.seen for form in forms], bool)[passage.ids]
        old = telling(passage, np.array([form.evidently_old for form in forms], bool)[passage.ids])
        listed, names = self.matcher.methods.vocabulary.index.numbers, self.context.name_set
        readings = Readings(
            choices, passage.ids, probabilities.take(passage.ids, axis=0), self.age.oldness(passage, old), listed, names
        )
        standing, hands = standing_of(choices, listed, names), None
        if self.habits:
            hands = hands_of(passage, self.habits.hands)
            self.habits.revise(readings, hands, ~seen)
        self.context.revise(Facts(passage, readings, seen, grades(passage, old), standing, hands))
        # A known old spelling is one in any company, and so is a word that the user has decided.
        trust = np.where(old & seen, 1, readings.oldness) * self.age.nativeness(passage, [f.familiar for f in forms])
        # A speaker's name is mostly cut short, so that Gon. is no old spelling of gone; but Iohn. is John.
        speakers = passage.speakers()
        read_as = picked(choices, passage.ids[speakers] * CHOICES + readings.probabilities[speakers].argmax(axis=1))
        trust[speakers] *= [1 if word in names or word in self.conventions.capital_sets[1] else 0 for word in read_as]
        decided = passage.marked(self.matcher.decisions.__contains__)
        # A handful of pairs cannot show how well the model does on forms that it has not seen.
        known = len(self.matcher.methods.known.sizes)
        readings.probabilities[np.flatnonzero(~seen & ~decided)] *= known / (known + FEW_FORMS)
        readings.doubt(np.where(decided, 1, trust))
        return readings

    def read_forms(self, forms: Sequence[str]) -> list[FormReading]:
        return self._cache.get(forms, self._read_anew)

    def _read_anew(self, forms: list[str]) -> Iterator[FormReading]:
        parts = list(map(self._parts, forms))
        cores = [core for _, core, _ in parts]
        readings = described(self.matcher.methods, cores, self.matcher.rank(cores, CHOICES))
        for form, (before, core, after), reading in zip(forms, parts, readings, strict=True):
            if core == form:
                yield reading
            else:
                whole = (
                    [(before + word + after, probability) for word, probability in reading.ranked]
                    if core
                    else [(form, 1.0)]
                )
                yield reading._replace(ranked=whole)

    def _parts(self, form: str) -> tuple[str, str, str]:
        """The part to be matched, between any punctuation that is to stay. Unknown numbers have no such part."""
        if form.isalpha() or form in self.matcher.methods.known.forms.numbers or form in self.matcher.decisions:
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
        known, words = self.matcher.methods.known, self.matcher.methods.vocabulary.index.words
        marked = [n for n, form in enumerate(known.forms.words) if not (form[0].isalpha() and form[-1].isalpha())]
        lost: Counter[tuple[str, str]] = Counter()
        for entry in known.entries(np.array(marked, np.int64))[1].tolist():
            form, norm = known.forms.words[known.owners[entry]], words[known.norms[entry]]
            lost[form[0], ""] += -3 if norm[0] == form[0] else 1
            lost["", form[-1]] += -3 if norm[-1] == form[-1] else 1
        return {marks for marks, count in lost.items() if count > max(2, FAMILIAR_SHARE * len(known.sizes) / 2)}


def described(methods: CandidateSearch, forms: Sequence[str], rankings: Sequence[Ranked]) -> list[FormReading]:
    listed = methods.vocabulary.index.numbers
    old = [
        bool(ranked)
        and ranked[0][1] > SURE
        and form not in listed
        and ranked[0][0] in listed
        and bool(_PLAIN_WORD.fullmatch(form))
        for form, ranked in zip(forms, rankings, strict=True)
    ]
    seen = map(methods.known.forms.numbers.__contains__, forms)
    return list(map(FormReading, rankings, seen, old, familiar(methods, forms).tolist()))


def familiar(methods: CandidateSearch, forms: Sequence[str]) -> Array:
    """Whether each is common in the pairs or in the word list."""
    common, words = methods.known.totals[methods.known.forms.find(forms)] >= OFTEN, methods.vocabulary.index.find(forms)
    common[words != UNLISTED] |= methods.vocabulary.commonness[words[words != UNLISTED]] >= COMMON
    return common


def telling(passage: Passage, evidently_old: Array) -> Array:
    """Without words that may be names or abbreviations: *Paule* proves nothing in the middle of a sentence."""
    clipped = [word.isupper() or (len(word) < 3 and word.istitle()) for word in passage.written]
    return evidently_old & ~(passage.capitalised & (passage.gaps < LINE)) & ~np.array(clipped, bool)[passage.ids]
