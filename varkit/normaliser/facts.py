"""What is known around a word whose reading is in doubt, as hashed pairs of a reading and a circumstance."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, mixed, picked
from varkit.corpus.passage import SENTENCE, Passage
from varkit.normaliser.bigrams import BEYOND, ENDING, GRADES, GRADES_PER_NAT, VIEWS, WORD, Bigrams, both, views_of
from varkit.normaliser.readings import CHOICES, Readings

BITS = 22
RIVAL = 0.002  # a reading less likely than this is left as it is
SETTLED = 0.994  # and so is a word that is this sure to stay
TRUST_IN_BIGRAMS = 0.5
OFFSETS = (-7, -6, -5, -4, -3, -2, -1, 1, 2, 3)


class Rivals(NamedTuple):
    """A row for each rival reading: its word, its choice, its score so far, and the slots of its weights.
    `rest` is each word's score for everything else."""

    rows: Array
    columns: Array
    scores: Array
    slots: Array
    rest: Array


class Facts:
    """A word's neighbours count as their own likeliest readings."""

    def __init__(
        self, passage: Passage, readings: Readings, seen: Array, age: Array, standing: Array, hands: Array | None
    ) -> None:
        """`seen` says whether a word's form is known, `age` grades the spelling near it, and `standing` says for each
        of the choices whether it is unlisted, a common word or a name. An older model knows no `hands`."""
        self.passage, self.readings, self.hands = passage, readings, hands
        self.seen, self.age = seen.astype(np.uint8), age.astype(np.uint8)
        self.standing = standing.astype(np.uint64)
        rivals = sum((column > RIVAL).view(np.int8) for column in readings.probabilities.T)
        self.doubtful = np.flatnonzero((readings.probabilities[:, 0] < SETTLED) & (rivals > 1))
        self.best = readings.best()
        self.folds = np.zeros(len(passage), np.int64)
        needed = np.zeros(len(readings.choices), bool)
        rows, columns = np.nonzero(readings.probabilities[self.doubtful] > RIVAL)
        needed[readings.kinds[self.doubtful[rows]] * CHOICES + columns] = needed[self.best] = needed[::CHOICES] = True
        self.views = np.full((4, len(needed) + 1), BEYOND)
        self.views[:, np.flatnonzero(needed)] = views_of(picked(readings.choices, np.flatnonzero(needed)))

    def about(self, places: Array, bigrams: Bigrams) -> Rivals:
        probabilities = self.readings.probabilities[places]
        rows, columns = np.nonzero(probabilities > RIVAL)
        own = self.readings.kinds[places][rows] * CHOICES
        near = {offset: self.passage.beside(self.best, places, offset) for offset in OFFSETS}
        seen = self.seen[places][rows].astype(np.uint64)
        kind = self.standing[own + columns] * np.uint64(4) + seen * np.uint64(2) + (columns == 0)
        slots: list[Array] = []
        template = 0
        for subject, circumstances in self._combinations(places, own, own + columns, kind, near):
            salts = np.arange(template, template := template + len(circumstances), dtype=np.uint64)
            slots.append(mixed(np.column_stack(circumstances) * SPREAD + salts).take(rows, axis=0) ^ subject[:, None])
        # Words a little further off count wherever they stand: far before, just before, or after.
        sides = np.searchsorted([-3, 0], OFFSETS, side="right").astype(np.uint64)
        bag = np.column_stack([self.views[WORD].take(near[offset]) for offset in OFFSETS])
        slots.append(mixed(bag + sides).take(rows, axis=0) ^ self.views[WORD, own + columns, None])
        three = [self.views[: ENDING + 1].take(at, axis=1) for at in (near[-1][rows], own + columns, near[1][rows])]
        slots.append(_graded(bigrams.attractions(three, self.folds[places[rows]]), seen[:, None]))
        rest = np.log(np.maximum(1 - np.bincount(rows, probabilities[rows, columns]), 1e-4))
        return Rivals(rows, columns, np.log(probabilities[rows, columns]), _slots(np.hstack(slots)), rest)

    def _combinations(
        self, places: Array, own: Array, choice: Array, kind: Array, near: dict[int, Array]
    ) -> list[tuple[Array, list[Array]]]:
        passage, (words, endings, last_letters, long_endings) = self.passage, self.views
        word, end = ({offset: self.views[view].take(at) for offset, at in near.items()} for view in (WORD, ENDING))
        form = {
            offset: words.take(np.where(near[offset] < 0, -1, near[offset] // CHOICES * CHOICES)) for offset in (-1, 1)
        }
        before = passage.gaps[places].astype(np.uint64)
        after = passage.beside(passage.gaps, places, 1, SENTENCE).astype(np.uint64)
        capital = passage.capitalised[places] * (before + np.uint64(1))
        next_capital = passage.beside(passage.capitalised, places, 1, False).astype(np.uint64)
        always, age = np.zeros(len(places), np.uint64), self.age[places].astype(np.uint64)
        neighbours = [word[-1], word[1], word[-2], word[2], end[-1], end[1], end[-2], end[2], form[-1], form[1]]
        pairs = [both(word[-1], word[1]), both(word[-2], word[-1]), both(word[1], word[2])]
        breaks = [both(word[1], after), both(word[-1], before), both(before, after)]
        combinations = [
            (both(words[own], words[choice]), [always, word[-1], word[1], capital, before, after, age]),
            (words[choice], [*neighbours, *pairs, *breaks, capital, next_capital]),
            (endings[choice], [word[-1], word[1], word[-2], end[-1], end[1], both(word[-1], end[1]), after]),
            (last_letters[choice], [word[-1], word[1], end[-1], end[1], next_capital]),
            (long_endings[choice], [always, word[-1], end[1]]),
            (both(last_letters[own], endings[choice]), [always, word[-1], age]),
            (mixed(kind), [capital, passage.capitalised[places].astype(np.uint64), age, both(capital, next_capital)]),
        ]
        if self.hands is not None:
            hand = [self.hands[places].astype(np.uint64)]
            combinations += [(both(words[own], words[choice]), hand), (both(endings[own], endings[choice]), hand)]
        return combinations


def starting_weights() -> Array:
    """That two whole words attract or shun each other counts from the start, since few doubtful words show it."""
    weights, grades = np.zeros(1 << BITS, np.float32), np.arange(GRADES, dtype=np.uint64)[:, None]
    for seen in np.arange(2, dtype=np.uint64):
        slots = _slots(_graded(grades, seen))[:, :: len(VIEWS)]
        weights[slots] = TRUST_IN_BIGRAMS * (grades.astype(float) - GRADES / 2) / GRADES_PER_NAT
    return weights


def _graded(grades: Array, seen: Array | np.uint64) -> Array:
    """A column for each view, before the word and then after it."""
    return mixed(
        (grades * np.uint64(2 * len(VIEWS)) + np.arange(2 * len(VIEWS), dtype=np.uint64)) * np.uint64(2) + seen
    )


def _slots(keys: Array) -> Array:
    keys *= SPREAD
    keys >>= np.uint64(64 - BITS)
    return keys.view(np.int64)


def standing_of(choices: list[str], listed: Container[str], names: Container[str]) -> Array:
    standing, given = np.zeros(len(choices), np.int64), lengths(choices).nonzero()[0]
    standing[given] = [(word in listed) + (word in names) for word in filter(None, choices)]
    return standing
