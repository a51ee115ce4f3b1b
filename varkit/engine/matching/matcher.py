"""Matching an old form to modern words: ranked candidates, each with its confidence and its reasons."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np

from varkit.arrays import Array, Item, batches_by_length, cheapest, picked, starts_of
from varkit.engine.matching.candidates import FEATURES, METHODS, STARTING_WEIGHTS, Candidates, CandidateSearch
from varkit.engine.matching.letter_forms import LetterForms
from varkit.learn.ranker import Ranker
from varkit.progress import tracked
from varkit.storage.records import stored_as

MAX_LETTERS = 40  # longer forms are not searched for
BATCH = 1200
DECISION_RATE = 0.02
_CONTROL = re.compile(r"[\x00-\x1f]")  # the arrays use these as marks
# (methods + 1, features): which features each ablation hides. The last hides none.
_ABLATIONS = np.array([np.isin(FEATURES, list(STARTING_WEIGHTS.get(method, ()))) for method in (*METHODS, "none")])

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


@stored_as(search="methods")
@dataclass
class TrainedMatcher:
    """Ranks the candidates of folded forms. `decisions` are a user's own readings, which outrank the methods."""

    search: CandidateSearch
    ranker: Ranker
    decisions: dict[str, str] = field(default_factory=dict)

    def with_phonetic_key(self, key: str | None) -> "TrainedMatcher":
        """With the same weights and decisions."""
        if key is None or key == self.search.vocabulary.phonetic.key:
            return self
        if key not in self._searches:
            self._searches[key] = replace(self.search, vocabulary=self.search.vocabulary.with_phonetic_key(key))
        return replace(self, search=self._searches[key])

    @cached_property
    def _searches(self) -> dict[str, CandidateSearch]:
        """A cache, by phonetic key."""
        return {}

    @cached_property
    def _letter_forms(self) -> LetterForms:
        return LetterForms(self.search)

    def rank(self, forms: Sequence[str], most: int) -> list[Ranked]:
        """The likeliest words for each form. A known form gets only its known readings and the letter rules."""
        readings = self._plain_spellings(forms)
        wanted = {spelling for spellings in readings for spelling in spellings}
        found = self.search.undisputed(list(wanted))
        for batch, candidates, probabilities in self._scored_batches(wanted - found.keys(), search_all=False):
            found |= best_of(batch, candidates, probabilities, most)
        return [
            [(self.decisions[form], 1.0)] if form in self.decisions else _mixture(spellings, found)[:most]
            for form, spellings in zip(forms, readings, strict=True)
        ]

    def match(self, forms: Sequence[str], most: int) -> list[list[Match]]:
        """Like `rank`, with the reasons, and with every method searching for every form."""
        readings = self._plain_spellings(forms)
        found: dict[str, list[Match]] = {}
        wanted = {spelling for spellings in readings for spelling in spellings}
        for batch, candidates, probabilities in self._scored_batches(wanted, search_all=True):
            best = _likeliest(candidates, probabilities, most)
            reasons = map(dict, map(zip, repeat(METHODS), zip(*self._shares(candidates, best).tolist(), strict=True)))
            matches = list(map(Match, picked(candidates.words, best), probabilities[best].tolist(), reasons))
            found |= _by_form(batch, candidates.rows[best], matches)
        return [
            self._decided_first(form, _mixture_of_matches(spellings, found))[:most]
            for form, spellings in zip(forms, readings, strict=True)
        ]

    def _decided_first(self, form: str, matches: list[Match]) -> list[Match]:
        if not (decided := self.decisions.get(form)):
            return matches
        others = [replace(one, confidence=0.0) for one in matches if one.word != decided]
        return [Match(decided, 1.0, dict.fromkeys(METHODS, 0.0) | {METHODS[0]: 1.0}), *others]

    def decide(self, form: str, word: str) -> None:
        """Keep the reading, and shift the weights towards the methods that were for it."""
        self.ranker = self.reweighed({form: word}, search_all=True)
        self.decisions[form] = word

    def reweighed(self, answers: Mapping[str, str], *, search_all: bool = False) -> Ranker:
        """The ranker after an online update for each of these answers."""
        readings, ranker = self._plain_spellings(list(answers)), self.ranker
        wanted = {
            spelling: word for spellings, word in zip(readings, answers.values(), strict=True) for spelling in spellings
        }
        for batch, candidates, _ in self._scored_batches(wanted, search_all=search_all):
            for form, (start, end) in zip(batch, pairwise([*starts_of(candidates.rows), None]), strict=True):
                right = np.array([candidate == wanted[form] for candidate in candidates.words[start:end]])
                if right.any():
                    ranker = ranker.corrected(candidates.features[start:end], right, DECISION_RATE)
        return ranker

    def _plain_spellings(self, forms: Sequence[str]) -> list[dict[str, float]]:
        readings = self._letter_forms.readings
        return [readings(form) if is_matchable(form) else {} for form in forms]

    def _scored_batches(
        self, wanted: Iterable[str], *, search_all: bool
    ) -> Iterator[tuple[list[str], Candidates, Array]]:
        forms = sorted(wanted)  # neighbours walk the same paths, which is quicker
        for numbers in tracked(list(batches_by_length(forms, BATCH)), "Matching"):
            batch = picked(forms, numbers)
            candidates = self.search.gather(batch, search_all=search_all)
            yield batch, candidates, probabilities_of(candidates, self.ranker)

    def _shares(self, candidates: Candidates, chosen: Array) -> Array:
        """(methods, chosen), by ablation: what the score loses if a method's features are the mean over the form's
        candidates."""
        starts, features = starts_of(candidates.rows), candidates.features[chosen]
        sizes = np.bincount(candidates.rows).astype(np.float32)
        average = (np.add.reduceat(candidates.features, starts) / sizes[:, None])[candidates.rows[chosen]]
        ablated = np.where(_ABLATIONS[:, None], average, features).reshape(-1, len(FEATURES))
        scores = self.ranker.exact_scores(ablated).reshape(len(_ABLATIONS), -1)
        parts = np.maximum(scores[-1] - scores[:-1] - 1e-4, 0)
        return parts / np.maximum(sum(parts), 1e-9)


def is_matchable(form: str) -> bool:
    return 0 < len(form) <= MAX_LETTERS and (form.isalpha() or not _CONTROL.search(form))


def probabilities_of(candidates: Candidates, ranker: Ranker) -> Array:
    """However a form was read in training, any modern word may turn up in its modern spelling."""
    probabilities = ranker.probabilities(candidates.features, candidates.rows)
    probabilities *= 1 - candidates.modern_prior[candidates.rows]
    probabilities[starts_of(candidates.rows)] += candidates.modern_prior
    return probabilities


def best_of(forms: Sequence[str], candidates: Candidates, probabilities: Array, most: int) -> dict[str, Ranked]:
    """Each form's likeliest candidates."""
    best = _likeliest(candidates, probabilities, most)
    ranked = list(zip(picked(candidates.words, best), probabilities[best].tolist(), strict=True))
    return _by_form(forms, candidates.rows[best], ranked)


def _likeliest(candidates: Candidates, probabilities: Array, most: int) -> Array:
    return cheapest(candidates.rows, -8 * np.log(probabilities + 1e-12), most)


def _by_form(forms: Sequence[str], rows: Array, items: list[Item]) -> dict[str, list[Item]]:
    bounds = pairwise([*starts_of(rows).tolist(), len(rows)])
    return {form: items[start:end] for form, (start, end) in zip(forms, bounds, strict=True)}


def _mixture_of_matches(spellings: dict[str, float], found: dict[str, list[Match]]) -> list[Match]:
    if list(spellings.values()) == [1]:
        return found[next(iter(spellings))]
    ranked = {spelling: [(one.word, one.confidence) for one in found[spelling]] for spelling in spellings}
    reasons = {one.word: one.shares for spelling in reversed(spellings) for one in found[spelling]}
    return [Match(word, probability, reasons[word]) for word, probability in _mixture(spellings, ranked)]


def _mixture(spellings: dict[str, float], found: dict[str, Ranked]) -> Ranked:
    if list(spellings.values()) == [1]:
        return found[next(iter(spellings))]
    probabilities: dict[str, float] = {}
    for spelling, weight in spellings.items():
        for word, probability in found[spelling]:
            probabilities[word] = probabilities.get(word, 0) + weight * probability
    return sorted(probabilities.items(), key=lambda item: -item[1])
