"""Candidate generation: the methods that propose modern words for an old form, and each candidate's features."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from varkit.arrays import Array, cheapest, code_points, lengths, picked, starts_of
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import CharacterModel
from varkit.engine.matching.known_variants import KnownVariants
from varkit.engine.matching.phonetic import PhoneticSearch
from varkit.engine.matching.trie import ROOT
from varkit.engine.matching.vocabulary import COMMONEST, CharacterLanguageModels, ModernVocabulary
from varkit.engine.matching.word_index import UNLISTED
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule
from varkit.learn.ranker import Ranker
from varkit.storage.records import stored_as

WELL_KNOWN = 2  # a form seen this often is not searched for
UNDISPUTED = 3  # and one seen this often, always as the same word, is not ranked either
# The character model's beam may be narrower where a word list guides it, and more so for a form that is in the list.
STRICTNESS = np.array([1.5, 2.5])
MIN_FREQUENT_FORMS = 500  # a model with fewer prunes nothing
MODERN_SHARE = 0.005  # of a word's tokens, in texts that are otherwise like the training texts
MAX_KNOWN = 8
MAX_NEAR = 3
_PARTS = re.compile("[ _'-]+")
_IS_MARK = np.array([bool(_PARTS.match(chr(code))) for code in range(128)])


# For each method its features, with the weights that the ranker starts from. The last group describes the form.
# A stored ranker has its weights in this order.
STARTING_WEIGHTS: dict[str, dict[str, float]] = {
    "known variants": {
        "seen": 3,
        "times seen": 1,
        "share of the form's readings": 4,
        "votes of similar forms": 0.5,
        "share of those votes": 0.5,
    },
    "letter rules": {
        "made by rules": 1,
        "rules used": 0,
    },
    "phonetic keys": {
        "same phonetic code": 0.3,
        "same spelling key": 1,
        "same skeleton": 0.5,
    },
    "edit distance": {
        "unchanged": 1,
        "edits": -0.5,
        "letters gained": 0,
    },
    "learned edits": {
        "learned cost": 0,
        "learned cost over the least": -1,
    },
    "character model": {
        "forwards, over the least": -1.5,
        "backwards, over the least": -1.5,
        "both ways, for each letter": 0,
    },
    "word list": {
        "in the word list": 1.5,
        "commonness": 1,
        "in the pairs": 1,
        "times in the pairs": 0.5,
        "spellings in the pairs": 0,
        "has parts": 0,
        "all parts listed": 1,
        "letters after a listed word": 0,
        "n-gram cost by the word list, over the least": -0.3,
        "n-gram cost by the pairs, over the least": -0.3,
        "n-gram cost backwards, over the least": 0,
        "vowels, over the least": 0,
        "n-gram cost by the pairs, for each letter": 0,
    },
    "": {
        "times the form was seen": 0,
        "length": 0,
        "form in the word list": 0,
        "form's commonness": 0,
        "form's times as a modern word": 0,
        "best listed candidate's cost": 0,
    },
}
FEATURES = [feature for weights in STARTING_WEIGHTS.values() for feature in weights]
METHODS = tuple(filter(None, STARTING_WEIGHTS))


def untrained_ranker() -> Ranker:
    return Ranker.starting_from(np.array([weight for own in STARTING_WEIGHTS.values() for weight in own.values()]))


class Candidates(NamedTuple):
    """`rows` (candidates,) are their forms, each of which has itself first, and `features` is (candidates, features).
    `modern_prior` (forms,) is the probability of a modern word in a spelling that the training texts did not use."""

    rows: Array
    words: list[str]
    features: Array
    modern_prior: Array


class _PairCounts:
    """A sparse matrix (forms, listed words) of summed amounts."""

    def __init__(self, rows: Array, words: Array, amounts: Array) -> None:
        self.keys, places = np.unique((rows << 32) | words, return_inverse=True)
        self.amounts = np.bincount(places, amounts, len(self.keys))

    def best(self, most: int, rarity: Array | None = None) -> tuple[Array, Array]:
        """For each form, the words with the largest amount, or else the least rare."""
        rows, words = self.keys >> 32, self.keys & 0xFFFFFFFF
        kept = cheapest(rows, -np.log(self.amounts) if rarity is None else rarity[words], most)
        return rows[kept], words[kept]

    def of(self, rows: Array, words: Array) -> Array:
        keys = (rows << 32) | words
        places = np.searchsorted(self.keys, keys)
        present = (np.append(self.keys, [-1])[places] == keys) & (words != UNLISTED)
        return np.append(self.amounts, [0])[places] * present


@stored_as(character_model="speller", language_models="shapes")
@dataclass(frozen=True)
class CandidateSearch:
    vocabulary: ModernVocabulary
    known: KnownVariants
    rules: list[Rule]
    character_model: CharacterModel
    language_models: CharacterLanguageModels

    @classmethod
    def fit(
        cls,
        pairs: Mapping[Pair, float],
        vocabulary: ModernVocabulary,
        rules: Sequence[Rule],
        costs: EditCosts,
        units: Array,
    ) -> "CandidateSearch":
        """`vocabulary` must hold the pairs' modern words, and `units` are the alignments to learn spelling from."""
        language_models = CharacterLanguageModels.fit(sorted({norm for _, norm in pairs}), vocabulary.phonetic.vowels)
        known = KnownVariants.of(pairs, vocabulary.index)
        return cls(vocabulary, known, list(rules), CharacterModel.fit(costs, units), language_models)

    @cached_property
    def _usage(self) -> tuple[Array, Array, Array]:
        """Each word's commonness, count and number of spellings, and then zeros for any that is unlisted."""
        size, known = len(self.vocabulary.commonness) + 1, self.known
        commonness = np.append(self.vocabulary.commonness, [0]) / COMMONEST
        return commonness, np.bincount(known.norms, known.counts, size), np.bincount(known.norms, minlength=size)

    @cached_property
    def _rarity(self) -> Array:
        commonness, counts, _ = self._usage
        return -8 * commonness - np.log1p(counts)

    @cached_property
    def _phonetic_search(self) -> PhoneticSearch:
        return PhoneticSearch(self.vocabulary.phonetic, self.vocabulary.index, self._rarity)

    @cached_property
    def _may_prune(self) -> bool:
        return bool(np.count_nonzero(self.known.totals > UNDISPUTED) >= MIN_FREQUENT_FORMS)

    @cached_property
    def _strictness(self) -> Array:
        """For a form outside the word list, and for one in it."""
        has_list = np.count_nonzero(self.vocabulary.commonness) > len(self.known.sizes)
        return STRICTNESS if has_list and self._may_prune else np.ones(2)

    @cached_property
    def _singleton_rate(self) -> float:
        """How many of the forms that seem to have one reading turn out to have one token with another."""
        known = self.known
        totals = known.totals[known.owners]
        often = totals > UNDISPUTED
        all_but_one, every = ((often & (np.abs(totals - known.counts - n) < 0.5)).sum() for n in (1, 0))
        return float((all_but_one + 1) / (all_but_one + every + 2))

    def _modern_prior(self, forms: Sequence[str], totals: Array) -> Array:
        as_modern = MODERN_SHARE * self._usage[1][self.vocabulary.index.find(forms)]
        return (totals > 0) * as_modern / (as_modern + np.maximum(totals, 1))

    def undisputed(self, forms: Sequence[str]) -> dict[str, list[tuple[str, float]]]:
        """The readings of those forms that were seen several times, and always as one word. They need no features: the
        probability of another reading is estimated from the singletons, as in Good-Turing smoothing."""
        known = self.known
        numbers = known.forms.find(forms)
        sure = np.flatnonzero((known.totals[numbers] >= UNDISPUTED) & self._may_prune)
        sure = sure[known.sizes[numbers[sure]] == 1]
        forms, totals = picked(forms, sure), known.totals[numbers[sure]]
        words = picked(self.vocabulary.index.words, known.norms[known.entries(numbers[sure])[1]])
        modern = self._modern_prior(forms, totals)
        probabilities = (1 - modern) * (1 - self._singleton_rate / (totals + 1))
        return {
            form: [(word, probability + own)]
            if word == form
            else sorted([(word, probability), (form, own)], key=lambda one: -one[1])
            for form, word, probability, own in zip(forms, words, probabilities.tolist(), modern.tolist(), strict=True)
        }

    def gather(self, forms: Sequence[str], *, search_all: bool = False, wide: bool = False) -> Candidates:
        """For forms of about one length, since they are padded to the longest. A `wide` beam ignores STRICTNESS."""
        index, known = self.vocabulary.index, self.known
        numbers = known.forms.find(forms)
        rows, entries = known.entries(numbers)
        best = cheapest(rows, -np.log(known.counts[entries]), MAX_KNOWN)
        seen = _PairCounts(rows[best], known.norms[entries[best]], known.counts[entries[best]])
        rare = np.flatnonzero(search_all | (known.totals[numbers] < WELL_KNOWN))
        sought = picked(forms, rare)
        buckets = self.vocabulary.phonetic.buckets_of(forms)
        rows, words, used = index.rewritten(forms, self.rules, self.vocabulary.phonetic.vowels)
        ruled = _PairCounts(rows[used > 0], words[used > 0], used[used > 0])
        votes = self._votes(sought, rare)
        listed = [seen.best(MAX_KNOWN), votes.best(MAX_NEAR), ruled.best(MAX_NEAR, self._rarity)]
        proposals = [(np.arange(len(forms)), list(forms))]
        if sought:
            is_listed = (self._usage[0][index.find(sought)] > 0) & (not search_all)
            strictness = 1.0 if wide else self._strictness.take(is_listed)
            rows, spellings, settled = self.character_model.spell(sought, index, strictness=strictness)
            proposals.append((rare[rows], spellings))
            # The wider searches seldom add anything when the character model's own favourite is a listed word.
            unsettled = rare[search_all | ~settled]
            rows, words, _ = index.near(picked(forms, unsettled))
            listed.append(_PairCounts(unsettled[rows], words, np.ones(len(rows))).best(MAX_NEAR, self._rarity))
            rows, words = self._phonetic_search.nearest(picked(forms, unsettled), buckets[:, unsettled])
            listed.append((unsettled[rows], words))
        proposals += [(rows, picked(index.words, words)) for rows, words in listed]
        found: list[dict[str, None]] = [{} for _ in forms]
        for rows, spellings in proposals:
            for row, spelling in zip(rows.tolist(), spellings, strict=True):
                if not found[row] or spelling.strip() == spelling != "":
                    found[row][spelling] = None
        rows, candidates = np.repeat(np.arange(len(forms)), lengths(found)), [word for one in found for word in one]
        columns = self._features(forms, rows, candidates, [seen, votes, ruled], buckets)
        features = np.array([columns[name] for name in FEATURES], np.float32).T
        return Candidates(rows, candidates, features, self._modern_prior(forms, known.totals[numbers]))

    def _votes(self, forms: Sequence[str], numbers: Array) -> _PairCounts:
        """What the known forms that are one edit away were read as."""
        rows, similar, edits = self.known.forms.near(forms)
        rows, similar = rows[edits > 0], similar[edits > 0]
        owners, entries = self.known.entries(similar)
        shares = self.known.counts[entries] / self.known.totals[similar[owners]]
        return _PairCounts(numbers[rows[owners]], self.known.norms[entries], shares)

    def _features(
        self, forms: Sequence[str], rows: Array, candidates: list[str], counted: list[_PairCounts], buckets: Array
    ) -> dict[str, Array]:
        """`counted` are the times that each pair was seen, its votes, and the rules that made it."""
        index, (commonness, counts, spellings) = self.vocabulary.index, self._usage
        words, own = index.find(candidates), index.find(forms)[rows]
        source, target = code_points(forms)[rows], code_points(candidates)
        size, new_size, starts = lengths(forms)[rows], lengths(candidates), starts_of(rows)
        total = self.known.totals[self.known.forms.find(forms)][rows]
        times, voted, rules_used = (pairs.of(rows, words) for pairs in counted)
        same_keys = (self.vocabulary.phonetic.buckets[:, words] == buckets[:, rows]) & (words != UNLISTED)
        edits = cpdist(picked(forms, rows), candidates, scorer=Levenshtein.distance)
        distance, forwards, backwards = self.character_model.score(source, target)
        cost, cost_backwards, harmony = self.language_models.costs(target)
        has_parts = _IS_MARK.take(target, mode="clip").any(axis=1)
        parts_listed = np.zeros(len(rows))
        parts_listed[has_parts] = [
            all(part in index.numbers for part in _PARTS.split(word) if part)
            for word in picked(candidates, np.flatnonzero(has_parts))
        ]
        unlisted, stems = np.flatnonzero(words == UNLISTED), new_size.copy()
        stems[unlisted] = index.follow(np.full(len(unlisted), ROOT), target[unlisted])[1]

        def over_least(costs: Array) -> Array:
            return np.minimum(costs - np.minimum.reduceat(costs, starts)[rows], 30) / 5

        listed_cost = np.where(words == UNLISTED, 4, over_least(forwards + backwards) / 2).clip(max=4)
        return {
            "seen": times > 0,
            "times seen": np.log1p(times) / 2,
            "share of the form's readings": times / np.maximum(total, 1),
            "votes of similar forms": np.log1p(voted),
            "share of those votes": voted / (np.add.reduceat(voted, starts)[rows] + 0.5),
            "made by rules": rules_used > 0,
            "rules used": rules_used / 2,
            "same phonetic code": same_keys[0],
            "same spelling key": same_keys[1],
            "same skeleton": same_keys[2],
            "unchanged": edits == 0,
            "edits": np.minimum(edits, 8) / 2,
            "letters gained": np.clip(new_size - size, -4, 4) / 2,
            "learned cost": np.minimum(distance, 4),
            "learned cost over the least": over_least(10 * distance),
            "forwards, over the least": over_least(forwards),
            "backwards, over the least": over_least(backwards),
            "both ways, for each letter": (forwards + backwards) / (size + 1) / 2 - 2,
            "in the word list": commonness[words] > 0,
            "commonness": 2 * commonness[words],
            "in the pairs": counts[words] > 0,
            "times in the pairs": np.log1p(counts[words]) / 3,
            "spellings in the pairs": np.log1p(spellings[words]) / 2,
            "has parts": has_parts,
            "all parts listed": parts_listed,
            "letters after a listed word": np.minimum(new_size - stems, 9) / 4,
            "n-gram cost by the word list, over the least": over_least(self.vocabulary.language_model.cost(target)),
            "n-gram cost by the pairs, over the least": over_least(cost),
            "n-gram cost backwards, over the least": over_least(cost_backwards),
            "vowels, over the least": over_least(harmony),
            "n-gram cost by the pairs, for each letter": cost / (new_size + 1) - 2,
            "times the form was seen": np.log1p(total) / 2,
            "length": np.minimum(size, 20) / 5 - 1.5,
            "form in the word list": commonness[own] > 0,
            "form's commonness": 2 * commonness[own],
            "form's times as a modern word": np.log1p(counts[own]) / 3,
            "best listed candidate's cost": np.minimum.reduceat(listed_cost, starts)[rows] / 2,
        }
