"""Weighted edit distance with learned costs, and the one aligner of letters: Wagner-Fischer, for a batch of pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from varkit.arrays import Array, batches_by_length, code_points, lengths, picked

UNIT = 1000  # costs are whole thousandths, so that a path can be retraced exactly
MAX_LETTERS = 254
OTHER = 1  # stands for every letter outside the alphabet; 0 is padding
BATCH = 2000


@dataclass(frozen=True)
class EditCosts:
    """`substitution` is (letters, letters). `insertion` and `deletion` are (2, letters), where the second row is for a
    letter that doubles the one before it."""

    alphabet: str
    substitution: Array
    insertion: Array
    deletion: Array

    @classmethod
    def plain(cls, words: Sequence[str]) -> "EditCosts":
        """Levenshtein's costs, over the commonest letters of these words."""
        alphabet = "".join(sorted(letter for letter, _ in Counter("".join(words)).most_common(MAX_LETTERS)))
        size = len(alphabet) + 2
        substitution = np.where(np.eye(size, dtype=bool), 0, UNIT).astype(np.int32)
        return cls(alphabet, substitution, np.full((2, size), UNIT, np.int32), np.full((2, size), UNIT, np.int32))

    @classmethod
    def fit(cls, sources: Sequence[str], targets: Sequence[str], rounds: int = 3) -> "EditCosts":
        """Hard EM: align, count and align again. An edit costs about 1 if never made, and less the likelier it is."""
        costs = cls.plain([*sources, *targets])
        for _ in range(rounds):
            replaced, inserted, deleted, met = costs.count(sources, targets)
            probabilities = (
                (replaced + 0.01 + np.eye(len(replaced)) / 2) / (met.sum(axis=0)[:, None] + 1),
                (inserted + 0.01) / (np.array([np.full(met.shape[1], met.sum() / 4), met[0] + inserted[1]]) + 1),
                (deleted + 0.01) / (met + 1),
            )
            tables = [
                (np.clip(-np.log(probability) / 10, 0, 1) * UNIT).astype(np.int32) for probability in probabilities
            ]
            costs = cls(costs.alphabet, *tables)
        return costs

    def count(self, sources: Sequence[str], targets: Sequence[str]) -> tuple[Array, Array, Array, Array]:
        """How often each replacement, insertion and deletion is made, and each letter of the sources is met."""
        tables = (self.substitution, self.insertion, self.deletion, self.deletion)
        replaced, inserted, deleted, met = (np.zeros(table.shape) for table in tables)
        for batch in batches_by_length(sources, BATCH):
            source, target = code_points(picked(sources, batch)), code_points(picked(targets, batch))
            _, partners = self.align(source, target)
            old, new = self.numbers(source), self.numbers(target)
            rows, places = np.nonzero(partners >= 0)
            np.add.at(replaced, (old[rows, places], new[rows, partners[rows, places]]), 1)
            added, dropped = target > 0, (source > 0) & (partners < 0)
            added[rows, partners[rows, places]] = False
            np.add.at(inserted, (_doubles(target)[added], new[added]), 1)
            np.add.at(deleted, (_doubles(source)[dropped], old[dropped]), 1)
            np.add.at(met, (_doubles(source)[source > 0], old[source > 0]), 1)
        return replaced, inserted, deleted, met

    @cached_property
    def _numbers(self) -> Array:
        letters = code_points([self.alphabet])[0]
        table = np.full(letters.max() + 2, OTHER, np.int64)
        table[letters] = np.arange(len(letters)) + 2
        table[0] = 0
        return table

    def numbers(self, letters: Array) -> Array:
        """For each code point, its row in the tables."""
        return self._numbers.take(letters, mode="clip")

    def distances(self, sources: Sequence[str], targets: Sequence[str]) -> Array:
        return self.align(code_points(sources), code_points(targets))[0]

    def align(self, source: Array, target: Array) -> tuple[Array, Array]:
        """Each pair's distance, and for each source letter the place of its target letter, or -1 if it is deleted."""
        count, width = target.shape
        left, right = np.count_nonzero(source, axis=1), np.count_nonzero(target, axis=1)
        old, new = self.numbers(source.T), self.numbers(target.T)
        deleting = self.deletion.take(_doubles(source).T * self.deletion.shape[1] + old)
        inserting = self.insertion.take(_doubles(target).T * self.insertion.shape[1] + new)
        # With the cost of inserting the target so far taken off each column, an insertion is a running minimum.
        table = np.zeros((source.shape[1], width, count), np.int32)
        back = np.zeros(table.shape, np.uint8)
        # Pairs mostly come by length, so that those before `first` are finished.
        firsts = np.maximum.accumulate(left).searchsorted(np.arange(1, left.max(initial=0) + 1))
        for i, first in enumerate(firsts.tolist(), 1):
            above, row, moves = table[i - 1, :, first:], table[i, :, first:], back[i, :, first:]
            np.add(above, deleting[i - 1, first:], out=row)
            replacing = self.substitution.take(new[:-1, first:] + old[i - 1, first:] * len(self.substitution))
            replacing += above[:-1] - inserting[:-1, first:]
            moves[0], moves[1:] = _DELETE, (replacing < row[1:]).view(np.uint8) + _DELETE
            np.minimum(row[1:], replacing, out=row[1:])
            for before, cell in pairwise(row):
                np.minimum(cell, before, out=cell)
            np.maximum(moves[1:], (row[:-1] == row[1:]).view(np.uint8) * _INSERT, out=moves[1:])
        rows = np.arange(count)
        cells = (left * width + right) * count + rows
        distances = (table.take(cells) + (inserting * (new > 0)).sum(axis=0)) / UNIT
        partners, strides = np.full(source.shape, -1), np.array([0, width, width + 1, 1]) * count
        replaced = [cells[:0]]
        while len(cells):
            moves = back.take(cells)
            cells = cells - strides.take(moves)
            replaced.append(cells.compress(moves == _REPLACE))
            cells = cells.compress(moves)
        cells, rows = np.divmod(np.concatenate(replaced), max(count, 1))
        partners[rows, cells // width] = cells % width
        return distances, partners

    def pieces(self, sources: Sequence[str], targets: Sequence[str]) -> list[list[str]]:
        """Each target cut into what stands before the source's first letter, and what each letter became."""
        cut: list[list[str]] = [[] for _ in sources]
        for batch in batches_by_length(sources, BATCH):
            words, others = picked(sources, batch), picked(targets, batch)
            starts = piece_starts(self.align(code_points(words), code_points(others))[1], lengths(others))
            for number, word, other, at in zip(batch.tolist(), words, others, starts.tolist(), strict=True):
                cut[number] = [other[at[n] : at[n + 1]] for n in range(len(word) + 1)]
        return cut


_DELETE, _REPLACE, _INSERT = 1, 2, 3  # after 0, for the start of the source


def piece_starts(partners: Array, target_lengths: Array) -> Array:
    """Where in the target each piece starts. An inserted letter goes with the last letter that has a partner."""
    starts = np.where(partners >= 0, partners, target_lengths[:, None])
    return np.column_stack([np.zeros(len(starts), np.int64), np.minimum.accumulate(starts[:, ::-1], axis=1)[:, ::-1]])


def _doubles(letters: Array) -> Array:
    repeated = np.zeros(letters.shape, np.int64)
    repeated[:, 1:] = letters[:, 1:] == letters[:, :-1]
    return repeated
