"""What is compared to tell hands apart, and how that becomes the odds of a change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.breaks.choices import letter_choices, spelling_choices, variant_choices, word_choices
from varkit.breaks.contrast import Measure, contrasts, sliding_contrasts
from varkit.breaks.rough import RoughContrasts
from varkit.breaks.text import LongText

# Log-odds of a change from `Habits.signs`. These are what benchmarks/fit_breaks.py prints.
WEIGHTS = (1.05, 0.51, 0.35, -0.53, 0.0, -0.09, -7.0, -1.73, -0.5, -9.46)
# Log-likelihood of a place from each measure's evidence. It is below a half, since they count the same words.
SHARPNESS = (0.28, 0.28, 0.16)
ECHO = 20
REPEATS = 10
DRIFT = 0.03
# The same for the rates of frequent words.
WORDING_WEIGHTS = (0.63, 0.0, -3.5, -1.14, -0.5, -5.76)
WORDING_SHARPNESS = (0.25,)
WORDING_DRIFT = 2e-4


@dataclass(eq=False)
class Habits:
    ids: Indices  # of the word types, and -1 for a word that is not counted
    measures: list[Measure]
    weights: tuple[float, ...] = WEIGHTS
    sharpness: tuple[float, ...] = SHARPNESS
    _known: dict[tuple[int, ...], Floats] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, text: LongText, *, wording: bool = False) -> "Habits":
        """Those of a hand, or with `wording` those of an author."""
        counted = np.where(_echoes(group_numbers(text.keys)[text.ids]), -1, text.ids)
        if wording:
            return cls(counted, [Measure(word_choices(text), drift=WORDING_DRIFT)], WORDING_WEIGHTS, WORDING_SHARPNESS)
        measures = [
            Measure(variant_choices(text), replacing=True),
            Measure(spelling_choices(text), REPEATS, DRIFT),
            Measure(letter_choices(text), REPEATS, DRIFT),
        ]
        return cls(counted, measures)

    def __len__(self) -> int:
        return len(self.ids)

    def signs(self, cuts: Indices, *, rough: bool = False) -> Floats:
        """For each (start, place, end): the contrast across the place, that within its two sides, and their length.

        The contrast within shows what a change of subject and a writer's own whims come to in this text.
        """
        start, place, end = cuts.T
        halved = [np.column_stack([a, (a + b) // 2, b]) for a, b in ((start, place), (place, end))]
        contrasts_of = self._rough if rough else self._contrasts
        across, before, after = np.split(contrasts_of(np.concatenate([cuts, *halved])), 3)
        size = np.log(2 * (place - start) * (end - place) / (end - start) / 1000)
        rivals = np.log(len(self) / 1000) - size  # a short stretch of a long text has many chances to look odd
        within = np.sqrt((before + after) / 2)
        shortness = np.exp(-size)  # it fades on long stretches, of which the splices have few to learn from
        return np.column_stack([np.sqrt(across), within, size, shortness, rivals, np.ones(len(cuts))])

    def log_odds(self, cuts: Indices, *, rough: bool = False) -> Floats:
        """`rough` odds serve only to rank cuts of one width."""
        return self.signs(cuts, rough=rough) @ np.array(self.weights)

    def log_likelihood(self, start: int, end: int) -> Callable[[Indices], Floats]:
        """Of places in order, given that there is one change from `start` to `end`."""
        contrasts_at = sliding_contrasts(self.ids[start:end], self.measures)
        return lambda places: contrasts_at(places - start) @ self.sharpness

    def _contrasts(self, cuts: Indices) -> Floats:
        """Remembered, since a search comes back to the same cuts."""
        wanted = list(map(tuple, cuts.tolist()))
        if new := sorted(set(wanted) - self._known.keys()):
            self._known.update(zip(new, contrasts(self.ids, self.measures, np.array(new)), strict=True))
        return np.array([self._known[cut] for cut in wanted]).reshape(len(cuts), len(self.measures))

    @cached_property
    def _rough(self) -> RoughContrasts:
        return RoughContrasts(self.ids, self.measures)


def _echoes(words: Indices) -> Mask:
    """A word that was written a moment ago is spelt the same out of momentum, which is no new choice."""
    echoes = np.zeros(len(words), bool)
    for distance in range(1, ECHO + 1):
        echoes[distance:] |= words[distance:] == words[:-distance]
    return echoes
