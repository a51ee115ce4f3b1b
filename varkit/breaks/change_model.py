"""The probability of a change at a split, by logistic regression on contrasts; and the likelihood of its position."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.breaks.approximate import ApproximateContrasts
from varkit.breaks.contrast import Statistic, contrasts, sliding_contrasts
from varkit.breaks.text import LongText
from varkit.engine import choices

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # tools/fit_breaks.py writes it
# A position's log-likelihood for each unit of contrast. It is tempered below a half, since the kinds share their words.
TEMPERING = {"variant": 0.28, "spelling": 0.28, "letters": 0.16, "word": 0.25}
PRIMING_WORDS = 20
MAX_COUNT = 10
LETTER_OVERDISPERSION = 0.03
WORD_OVERDISPERSION = 2e-4


@dataclass(eq=False)
class ChangeModel:
    ids: Indices  # of the word types, and -1 for a word that is not counted
    statistics: list[Statistic]
    weights: dict[str, float]
    _cache: dict[tuple[int, ...], Floats] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, text: LongText, *, wording: bool = False) -> "ChangeModel":
        """For a change of hand, or with `wording` for a change of author."""
        words, weights = text.plain_forms, json.loads(WEIGHTS_FILE.read_bytes())
        ids = np.where(_primed(group_numbers(text.keys)[text.ids]), -1, text.ids)
        if wording:
            frequent = choices.frequent_words(text.stream, words, text.keys)
            return cls(ids, [Statistic("word", frequent, overdispersion=WORD_OVERDISPERSION)], weights["wording"])
        statistics = [Statistic("variant", *choices.form_pairs(text.stream, words), replacing=True)]
        for kind, letters in (
            ("spelling", choices.key_letters(text.forms, words, text.keys)),
            ("letters", choices.letter_bigrams(text.forms, words)),
        ):
            statistics.append(Statistic(kind, letters, max_count=MAX_COUNT, overdispersion=LETTER_OVERDISPERSION))
        return cls(ids, statistics, weights["spelling"])

    def __len__(self) -> int:
        return len(self.ids)

    def features(self, splits: Indices, *, approximate: bool = False) -> dict[str, Floats]:
        """Each (splits,): the contrast across the position, that within the two segments, and their length.

        The contrast within shows what a change of subject and a writer's own whims come to in this text.
        """
        start, position, end = splits.T
        halves = [np.column_stack([a, (a + b) // 2, b]) for a, b in ((start, position), (position, end))]
        contrasts_of = self._approximate if approximate else self._contrasts
        across, before, after = np.split(contrasts_of(np.concatenate([splits, *halves])), 3)
        log_length = np.log(2 * (position - start) * (end - position) / (end - start) / 1000)  # of the harmonic mean
        return {
            f"{statistic.kind} contrast {where}": column
            for where, values in (("across", across), ("within", (before + after) / 2))
            for statistic, column in zip(self.statistics, np.sqrt(values).T, strict=True)
        } | {
            "log length": log_length,
            "inverse length": np.exp(-log_length),  # it fades on long segments, of which the training splices have few
            "log segments": np.log(len(self) / 1000) - log_length,  # a penalty for multiple comparisons
            "bias": np.ones(len(splits)),
        }

    def log_odds(self, splits: Indices, *, approximate: bool = False) -> Floats:
        """`approximate` odds serve only to rank splits of one width."""
        features = self.features(splits, approximate=approximate)
        return np.column_stack(list(features.values())) @ np.array([self.weights[name] for name in features])

    def log_likelihood(self, start: int, end: int) -> Callable[[Indices], Floats]:
        """Of positions in order, given that there is one change from `start` to `end`."""
        contrasts_at = sliding_contrasts(self.ids[start:end], self.statistics)
        return lambda positions: contrasts_at(positions - start) @ [TEMPERING[one.kind] for one in self.statistics]

    def _contrasts(self, splits: Indices) -> Floats:
        """Cached, since a search comes back to the same splits."""
        wanted = list(map(tuple, splits.tolist()))
        if new := sorted(set(wanted) - self._cache.keys()):
            self._cache.update(zip(new, contrasts(self.ids, self.statistics, np.array(new)), strict=True))
        return np.array([self._cache[split] for split in wanted]).reshape(len(splits), len(self.statistics))

    @cached_property
    def _approximate(self) -> ApproximateContrasts:
        return ApproximateContrasts(self.ids, self.statistics)


def _primed(words: Indices) -> Mask:
    """A word that was written a moment ago is spelt the same by priming, which is no independent choice."""
    primed = np.zeros(len(words), bool)
    for distance in range(1, PRIMING_WORDS + 1):
        primed[distance:] |= words[distance:] == words[:-distance]
    return primed
