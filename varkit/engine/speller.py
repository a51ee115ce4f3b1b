"""The character model, which can spell words that it has never seen.

Each letter of an old form becomes a piece of none to five modern letters. A letter with its piece is a unit, and
n-gram models of units, read in both directions, say how likely a whole pair of spellings is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.engine.arrays import (
    Array,
    batches_by_length,
    cheapest,
    code_points,
    distinct,
    picked,
    reversed_rows,
    spans,
    starts_of,
    words_of,
)
from varkit.engine.edits import BATCH, OTHER, EditCosts, piece_starts
from varkit.engine.ngrams import END, NGrams
from varkit.engine.trie import NOWHERE, ROOT
from varkit.engine.word_index import UNLISTED, WordIndex

ORDER = 6
MAX_NGRAMS = 200_000
MAX_PIECE = 5
MAX_CHOICES = 24
MAX_HINT = 69  # a chance of 1 in 1,000
# Each is for all paths, and for those that are still the start of a listed word, which may fall further behind.
BEAMS, MARGINS = np.array([12, 4]), np.array([7, 9.5], np.float32)
PROPOSALS, FINAL_MARGINS = np.array([7, 3]), np.array([5.5, 9], np.float32)
SEPARATORS = " -_"
_PIECE_BITS = 8 * MAX_PIECE
_FIRST_UNIT = 2  # after the n-gram model's own two symbols
_STRANGE_UNIT_COST = 3.0


@dataclass(frozen=True)
class Speller:
    """`units` are sorted, and packed a letter to a byte. `choices` are the units that each letter is tried as, and
    `hints` their cost in tenths, given the letter before (first) or after (second). The backward model reads
    `broad_units`, in which letters that mostly become the same, such as è and ė, count as one."""

    costs: EditCosts
    units: Array
    choices: Array
    hints: Array
    broad_units: Array
    forwards: NGrams
    backwards: NGrams

    @classmethod
    def fit(cls, costs: EditCosts, packed: Array) -> "Speller":
        """From the rows of `aligned_units`, or some of them."""
        letters = np.arange(len(costs.substitution))
        units = np.union1d(packed[packed >= 0], (letters << _PIECE_BITS) | letters)  # any letter may stay
        sequences = np.where(packed >= 0, np.searchsorted(units, packed) + _FIRST_UNIT, END)
        choices, hints = _choices(units, sequences, len(letters))
        sources, pieces = np.divmod(units, 1 << _PIECE_BITS)
        classes = distinct(pieces[choices[:, 0] - _FIRST_UNIT])[1]
        broad = distinct(classes[sources] << _PIECE_BITS | pieces)[1]
        broad = np.concatenate([np.arange(_FIRST_UNIT), broad + _FIRST_UNIT, [len(units) + _FIRST_UNIT]])
        forwards, backwards = (
            NGrams.fit(rows, ORDER, MAX_NGRAMS) for rows in (sequences, broad[reversed_rows(sequences)])
        )
        return cls(costs, units, choices, hints, broad, forwards, backwards)

    def judge(self, forms: Array, candidates: Array) -> tuple[Array, Array, Array]:
        """For pairs of rows of code points: the learned edit distance, and the costs forwards and backwards."""
        distances, packed = _units(self.costs, forms, candidates)
        places = np.searchsorted(self.units, packed).clip(max=len(self.units) - 1)
        strange = (self.units[places] != packed) & (packed >= 0)
        sequences = np.where(packed >= 0, np.where(strange, len(self.units), places) + _FIRST_UNIT, END)
        backwards, extra = self.broad_units[reversed_rows(sequences)], strange.sum(axis=1) * _STRANGE_UNIT_COST
        return distances, self.forwards.cost(sequences) + extra, self.backwards.cost(backwards) + extra

    @cached_property
    def _pieces(self) -> Array:
        """The code points that each unit writes."""
        letters = np.append([0, OTHER], code_points([self.costs.alphabet])[0])
        pieces = letters[(self.units[:, None] >> 8 * np.arange(MAX_PIECE)) & 255]
        return np.vstack([np.zeros((_FIRST_UNIT, MAX_PIECE), np.int64), pieces]).astype(np.int32, order="F")

    @cached_property
    def _separates(self) -> Array:
        return np.isin(self._pieces, [ord(mark) for mark in SEPARATORS])

    def spell(self, forms: Sequence[str], index: WordIndex, beams: Array = BEAMS) -> tuple[Array, list[str], Array]:
        """The likeliest spellings, in the index and outside it, after the number of the form that each is for; and for
        each form whether the very likeliest is in the index."""
        letters = np.pad(code_points(forms), ((0, 0), (1, 0)))  # the first place is for inserting
        written, sizes = self.costs.numbers(letters), np.count_nonzero(letters, axis=1)
        rows, totals, finished = np.arange(len(forms)), np.zeros(len(forms), np.float32), []
        beam = _Paths(rows, totals, rows * ROOT, self.forwards.begin(len(forms)), np.zeros(written.shape, np.int32))
        for place in range(written.shape[1] - 1):
            owners, units, hints = self._options(written, place, beam)
            costs, states = self.forwards.advance(beam.states.take(owners), units)
            rows, totals = beam.rows.take(owners), beam.totals.take(owners) + costs
            nodes = self._follow(index, beam.nodes.take(owners), units)
            kept = _surviving(rows, totals + hints, nodes != NOWHERE, beams, MARGINS)
            so_far = beam.units.take(owners.take(kept), axis=0)
            beam = _Paths(rows.take(kept), totals.take(kept), nodes.take(kept), states.take(kept), so_far)
            beam.units[:, place] = units.take(kept)
            if (done := sizes.take(beam.rows) == place).any():
                finished.append(beam.only(done))
                beam = beam.only(~done)
        beam = _Paths(*map(np.concatenate, zip(*finished, strict=True)))
        totals = beam.totals + self.forwards.advance(beam.states, np.full(len(beam.rows), END))[0]
        listed = index.ending_at(beam.nodes) != UNLISTED
        kept = _surviving(beam.rows, totals, listed, PROPOSALS, FINAL_MARGINS)
        rows, pieces = beam.rows[kept], self._pieces.take(beam.units[kept], axis=0)
        spellings = words_of(np.where(pieces == OTHER, letters[rows][..., None], pieces).reshape(len(kept), -1))
        return rows, spellings, listed[kept[starts_of(rows)]]

    def _options(self, written: Array, place: int, beam: "_Paths") -> tuple[Array, Array, Array]:
        """The units that each path is not too far behind to try, and what the next letter says about them."""
        letter = written[:, place]
        before, after = self.hints[0, letter, written[:, place - 1]], self.hints[1, letter, written[:, place + 1]]
        costs = np.minimum(before, after).astype(np.int64)
        forms, ranks = np.nonzero(costs < MAX_HINT)
        ordered = np.sort((forms << 8 | costs[forms, ranks]) << 8 | ranks)
        forms, ranks = ordered >> 16, ordered & 255
        slack = MARGINS.take(beam.nodes != NOWHERE) - _behind(beam.rows, beam.totals)
        starts = np.searchsorted(forms, np.arange(len(written))).take(beam.rows)
        ends = np.searchsorted(ordered, (beam.rows << 8 | (9 * slack + 5).clip(0).astype(np.int64)) << 8)
        owners, tried = spans(starts, np.maximum(ends - starts, 1))
        hints = (after[forms, ranks].astype(np.float32) - before[forms, ranks].astype(np.float32) / 2) / 20
        return owners, self.choices[letter[forms], ranks].take(tried), hints.take(tried)

    def _follow(self, index: WordIndex, nodes: Array, units: Array) -> Array:
        """Like the index's own `follow`, but after a whole word and a separator another word may start."""
        moving = np.flatnonzero(nodes != NOWHERE)
        for letters, separates in zip(self._pieces.T, self._separates.T, strict=True):
            moving = moving.take(np.flatnonzero(letters.take(units.take(moving)) > 0))
            if not len(moving):
                break
            before, written = nodes.take(moving), units.take(moving)
            nodes[moving] = index.trie.step(before, letters.take(written))
            again = np.flatnonzero(separates.take(written))
            nodes[moving[again[index.ending_at(before[again]) != UNLISTED]]] = ROOT
        return nodes


class _Paths(NamedTuple):
    """For each path its form, its cost, its node in the index, its state in the n-gram model, and its units so far."""

    rows: Array
    totals: Array
    nodes: Array
    states: Array
    units: Array

    def only(self, kept: Array) -> "_Paths":
        return _Paths(*(part.compress(kept, axis=0) for part in self))


def aligned_units(costs: EditCosts, forms: Sequence[str], norms: Sequence[str]) -> Array:
    """A row of packed units for each pair, padded with -1."""
    packed = np.full((len(forms), max(map(len, forms)) + 2), -1)
    for batch in batches_by_length(forms, BATCH):
        _, rows = _units(costs, code_points(picked(forms, batch)), code_points(picked(norms, batch)))
        packed[batch, : rows.shape[1]] = rows
    return packed


def _choices(units: Array, sequences: Array, size: int) -> tuple[Array, Array]:
    """The commonest units of each of `size` letters, and their costs beside each other letter."""
    sources, pieces = np.divmod(units, 1 << _PIECE_BITS)
    met = sequences[sequences != END] - _FIRST_UNIT
    counts = np.bincount(met, minlength=len(units)) + (sources == pieces) / 2
    chosen = cheapest(sources, -np.log(counts), MAX_CHOICES)
    ranks = np.full(len(units), MAX_CHOICES)
    ranks[chosen] = np.arange(len(chosen)) - np.searchsorted(sources[chosen], sources[chosen])
    choices, overall = np.zeros((size, MAX_CHOICES), np.int64), np.zeros((size, 1, MAX_CHOICES))
    choices[sources[chosen], ranks[chosen]] = chosen + _FIRST_UNIT
    overall[sources[chosen], 0, ranks[chosen]] = counts[chosen] / np.bincount(sources, counts)[sources[chosen]]
    written, hints = sources[met], []  # every word begins with letter 0, which also ends the one before
    for shift in (1, -1):
        beside = np.zeros((size, size, MAX_CHOICES + 1))
        np.add.at(beside, (written, np.roll(written, shift) * ((written > 0) | (shift < 0)), ranks[met]), 1)
        chances = (beside[..., :-1] + 5 * overall) / (beside.sum(axis=2, keepdims=True) + 5)
        hints.append(np.minimum(-10 * np.log(chances + 1e-20), 255).astype(np.uint8))
    return choices, np.array(hints)


def _units(costs: EditCosts, source: Array, target: Array) -> tuple[Array, Array]:
    distances, partners = costs.align(source, target)
    starts = piece_starts(partners, np.count_nonzero(target, axis=1))
    sizes = np.diff(starts, append=starts[:, -1:]).clip(max=MAX_PIECE)
    ahead = np.pad(costs.numbers(target), ((0, 0), (0, MAX_PIECE)))
    runs = sum(ahead[:, n : n + target.shape[1]] << 8 * n for n in range(MAX_PIECE))
    pieces = np.take_along_axis(np.asarray(runs), starts, axis=1) & ((1 << 8 * sizes) - 1)
    letters = np.pad(costs.numbers(source), ((0, 0), (1, 0)))
    packed = (letters << _PIECE_BITS) | pieces
    packed[:, 1:][source == 0] = -1
    return distances, packed


def _behind(rows: Array, costs: Array) -> Array:
    """How far each path is behind its form's best. `rows` come in runs."""
    starts = starts_of(rows)
    return costs - np.repeat(np.minimum.reduceat(costs, starts), np.diff(starts, append=len(rows)))


def _surviving(rows: Array, costs: Array, listed: Array, widths: Array, margins: Array) -> Array:
    """Each form's best paths, and its best listed ones."""
    behind = _behind(rows, costs)
    close = np.flatnonzero(behind < margins.take(listed))
    close = close.take(cheapest(rows.take(close), behind.take(close), len(close)))
    starts, listed = starts_of(rows.take(close)), listed.take(close)
    first, listed_before = np.repeat(starts, np.diff(starts, append=len(close))), np.cumsum(listed) - listed
    overall = np.arange(len(close)) - first < widths[0]
    return close.compress(overall | (listed & (listed_before - listed_before.take(first) < widths[1])))
