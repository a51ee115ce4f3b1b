"""Matching an old form to modern words: ranked candidates, each with its confidence and its reasons."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from varkit.engine.arrays import Array, batches_by_length, cheapest, picked, starts_of
from varkit.engine.candidates import METHODS, SIGNS, Candidates, Methods
from varkit.engine.letter_forms import LetterForms
from varkit.engine.ranker import Ranker
from varkit.progress import tracked

MAX_LETTERS = 40  # longer forms are not searched for
BATCH = 1200
DECISION_RATE = 0.02
_CONTROL = re.compile(r"[\x00-\x1f]")  # the arrays use these as marks

Ranked = list[tuple[str, float]]


@dataclass(frozen=True, slots=True)
class Match:
    """`shares` divide the case for this word, against the form's other candidates, among the methods."""

    word: str
    confidence: float
    shares: dict[str, float]

    def to_dict(self) -> dict[str, object]:
        shares = {method: round(share, 4) for method, share in self.shares.items()}
        return {"word": self.word, "confidence": round(self.confidence, 4), "shares": shares}


@dataclass
class Matcher:
    """It takes folded forms. `decisions` are a user's own readings, which outrank the methods."""

    methods: Methods
    ranker: Ranker
    decisions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _letter_forms(self) -> LetterForms:
        return LetterForms(self.methods)

    def rank(self, forms: Sequence[str], most: int) -> list[Ranked]:
        """The likeliest words for each form. A known form is judged by its known readings and the letter rules."""
        readings = list(map(self._readings, forms))
        found: dict[str, Ranked] = {}
        for batch, candidates, chances in self._judged(readings, search_all=False):
            found |= best_of(batch, candidates, chances, most)[0]
        return [
            [(self.decisions[form], 1.0)] if form in self.decisions else _merged(ways, found)[:most]
            for form, ways in zip(forms, readings, strict=True)
        ]

    def match(self, forms: Sequence[str], most: int) -> list[list[Match]]:
        """Like `rank`, with the reasons, and with every method searching for every form."""
        readings = list(map(self._readings, forms))
        found: dict[str, Ranked] = {}
        reasons: dict[tuple[str, str], list[float]] = {}
        for batch, candidates, chances in self._judged(readings, search_all=True):
            ranked, best = best_of(batch, candidates, chances, most)
            found |= ranked
            pairs = zip(picked(batch, candidates.rows[best]), picked(candidates.words, best), strict=True)
            reasons.update(zip(pairs, self._shares(candidates, best).tolist(), strict=True))
        matches = []
        for form, ways in zip(forms, readings, strict=True):
            decided = self.decisions.get(form)
            own = [Match(decided, 1.0, dict.fromkeys(METHODS, 0.0) | {METHODS[0]: 1.0})] if decided else []
            for word, chance in _merged(ways, found):
                if word != decided:
                    shares = next(reasons[way, word] for way in ways if (way, word) in reasons)
                    own.append(Match(word, 0.0 if decided else chance, dict(zip(METHODS, shares, strict=True))))
            matches.append(own[:most])
        return matches

    def decide(self, form: str, word: str) -> None:
        """Remember the reading, and shift the weights towards the methods that were for it."""
        self.ranker = self.reweighed({form: word}, search_all=True)
        self.decisions[form] = word

    def reweighed(self, answers: Mapping[str, str], *, search_all: bool = False) -> Ranker:
        """The ranker after these answers, one at a time."""
        readings, ranker = list(map(self._readings, answers)), self.ranker
        wanted = {way: word for ways, word in zip(readings, answers.values(), strict=True) for way in ways}
        for batch, candidates, _ in self._judged(readings, search_all=search_all):
            for form, (start, end) in zip(batch, pairwise([*starts_of(candidates.rows), None]), strict=True):
                right = np.array([candidate == wanted[form] for candidate in candidates.words[start:end]])
                if right.any():
                    ranker = ranker.corrected(candidates.evidence[start:end], right, DECISION_RATE)
        return ranker

    def _readings(self, form: str) -> dict[str, float]:
        return self._letter_forms.readings(form) if is_matchable(form) else {}

    def _judged(
        self, readings: Sequence[dict[str, float]], *, search_all: bool
    ) -> Iterator[tuple[list[str], Candidates, Array]]:
        forms = sorted({way for ways in readings for way in ways})  # neighbours walk the same paths, which is quicker
        for numbers in tracked(list(batches_by_length(forms, BATCH)), "Matching"):
            batch = picked(forms, numbers)
            candidates = self.methods.gather(batch, search_all=search_all)
            yield batch, candidates, chances_of(candidates, self.ranker)

    def _shares(self, candidates: Candidates, chosen: Array) -> Array:
        """A method's part is what the score would lose if its evidence were the average over the form's candidates."""
        starts, evidence = starts_of(candidates.rows), candidates.evidence[chosen]
        sizes = np.diff(starts, append=len(candidates.rows)).astype(np.float32)
        average = (np.add.reduceat(candidates.evidence, starts) / sizes[:, None])[candidates.rows[chosen]]
        owned = np.array([[sign.method == method for sign in SIGNS] for method in METHODS])
        without = np.column_stack([self.ranker.scores(np.where(signs, average, evidence)) for signs in owned])
        parts = np.maximum(self.ranker.scores(evidence)[:, None] - without - 1e-4, 0)
        return parts / np.maximum(parts.sum(axis=1, keepdims=True), 1e-9)


def is_matchable(form: str) -> bool:
    return 0 < len(form) <= MAX_LETTERS and not _CONTROL.search(form)


def chances_of(candidates: Candidates, ranker: Ranker) -> Array:
    """However a form was read in training, any modern word may turn up in its modern spelling."""
    chances = ranker.probabilities(candidates.evidence, candidates.rows)
    chances *= 1 - candidates.modern[candidates.rows]
    chances[starts_of(candidates.rows)] += candidates.modern
    return chances


def best_of(forms: Sequence[str], candidates: Candidates, chances: Array, most: int) -> tuple[dict[str, Ranked], Array]:
    """Each form's likeliest candidates, and their places."""
    best = cheapest(candidates.rows, -8 * np.log(chances + 1e-12), most)
    ranked = list(zip(picked(candidates.words, best), chances[best].tolist(), strict=True))
    bounds = pairwise([*starts_of(candidates.rows[best]).tolist(), len(best)])
    return {form: ranked[start:end] for form, (start, end) in zip(forms, bounds, strict=True)}, best


def _merged(ways: dict[str, float], found: dict[str, Ranked]) -> Ranked:
    if list(ways.values()) == [1]:
        return found[next(iter(ways))]
    chances: dict[str, float] = {}
    for way, weight in ways.items():
        for word, chance in found[way]:
            chances[word] = chances.get(word, 0) + weight * chance
    return sorted(chances.items(), key=lambda item: -item[1])
