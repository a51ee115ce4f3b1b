"""The character model, which can spell words that it has never seen.

Each letter of an old form becomes a piece of none to five modern letters. A letter with its piece is a unit, and
n-gram models of units, read in both directions, say how likely a whole pair of spellings is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import (
    Array,
    above_least,
    among_first,
    batches_by_length,
    by_cost,
    cheapest,
    code_points,
    distinct,
    picked,
    reversed_rows,
    spans,
    starts_of,
    words_of,
)
from varkit.engine.alignment.letters import BATCH, OTHER, EditCosts, piece_starts
from varkit.engine.matching.ngrams import END, NGrams
from varkit.engine.matching.trie import NOWHERE, ROOT
from varkit.engine.matching.word_index import UNLISTED, WordIndex

ORDER = 6
MAX_NGRAMS = 200_000
MAX_PIECE = 5
MAX_CHOICES = 24
MAX_HINT = 69  # a chance of 1 in 1,000
# Each is for all paths, and for those that are still the start of a listed word, which may fall further behind.
BEAMS, MARGINS = np.array([12, 4]), np.array([7, 9.5], np.float32)
PROPOSALS, FINAL_MARGINS = np.array([7, 3]), np.array([5.5, 9], np.float32)
SEPARATORS = " -_"
_LEVELS = MAX_HINT + 1
PIECE_BITS = 8 * MAX_PIECE
_FIRST_UNIT = 2  # after the n-gram model's own two symbols
_STRANGE_UNIT_COST = 3.0


@dataclass(frozen=True)
class CharacterModel:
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
    def fit(cls, costs: EditCosts, packed: Array) -> "CharacterModel":
        """From the rows of `aligned_units`, or some of them."""
        letters = np.arange(len(costs.substitution))
        units = np.union1d(packed[packed >= 0], (letters << PIECE_BITS) | letters)  # any letter may stay
        sequences = np.where(packed >= 0, np.searchsorted(units, packed) + _FIRST_UNIT, END)
        choices, hints = _choices(units, sequences, len(letters))
        sources, pieces = np.divmod(units, 1 << PIECE_BITS)
        classes = distinct(pieces[choices[:, 0] - _FIRST_UNIT])[1]
        broad = distinct(classes[sources] << PIECE_BITS | pieces)[1]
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
    def _piece_sizes(self) -> Array:
        return np.count_nonzero(self._pieces, axis=1)

    @cached_property
    def _separates(self) -> Array:
        return np.isin(self._pieces, [ord(mark) for mark in SEPARATORS])

    def spell(
        self, forms: Sequence[str], index: WordIndex, beams: Array = BEAMS, strictness: Array | float = 1.0
    ) -> tuple[Array, list[str], Array]:
        """The likeliest spellings, in the index and outside it, after the number of the form that each is for; and for
        each form whether the very likeliest is in the index. A form's `strictness` divides its margins."""
        letters = _after_blank(code_points(forms))  # the first place is for inserting
        options, sizes = self._options(self.costs.numbers(letters)), np.count_nonzero(letters, axis=1)
        count, ends, finished = len(forms), set(sizes.tolist()), []
        rows, totals = np.arange(count), np.zeros(count, np.float32)
        scales = (totals + strictness).astype(np.float32)
        beam = _Paths(rows, totals, rows * ROOT, self.forwards.begin(count), np.zeros(letters.shape, np.int32))
        for place in range(letters.shape[1] - 1):
            scale = scales.take(beam.rows)
            margins = MARGINS.take(beam.nodes != NOWHERE) / scale
            slack = margins - above_least(beam.rows, beam.totals, count)
            owners, units, hints = options.within(slack, place, beam.rows)
            costs, states = self.forwards.advance(beam.states.take(owners), units)
            rows, totals = beam.rows.take(owners), beam.totals.take(owners) + costs
            behind = above_least(rows, totals + hints, count)
            close = (behind < margins.take(owners)).nonzero()[0]
            close = close.take(by_cost(rows.take(close), behind.take(close)))
            owners, rows = owners.take(close), rows.take(close)
            nodes = self._follow(index, beam.nodes.take(owners), units.take(close))
            kept = _surviving(rows, behind.take(close) * scale.take(owners), nodes != NOWHERE, beams, MARGINS)
            close, so_far = close.take(kept), beam.units.take(owners.take(kept), axis=0)
            so_far[:, place] = units.take(close)
            beam = _Paths(rows.take(kept), totals.take(close), nodes.take(kept), states.take(close), so_far)
            if place in ends:
                done = sizes.take(beam.rows) == place
                finished.append(beam.only(done))
                beam = beam.only(~done)
        beam = _Paths(*map(np.concatenate, zip(*finished, strict=True)))
        totals = beam.totals + self.forwards.advance(beam.states, np.full(len(beam.rows), END))[0]
        behind, listed = above_least(beam.rows, totals, count), index.ending_at(beam.nodes) != UNLISTED
        order = by_cost(beam.rows, behind)
        behind *= scales.take(beam.rows)
        kept = order[_surviving(beam.rows[order], behind[order], listed[order], PROPOSALS, FINAL_MARGINS)]
        rows, pieces = beam.rows[kept], self._pieces.take(beam.units[kept], axis=0)
        spellings = words_of(np.where(pieces == OTHER, letters[rows][..., None], pieces).reshape(len(kept), -1))
        return rows, spellings, listed[kept[starts_of(rows)]]

    def _options(self, written: Array) -> "_Options":
        triples, sites = distinct((np.roll(written.T, 1, 0) << 16 | written.T << 8 | np.roll(written.T, -1, 0)).ravel())
        letter = triples >> 8 & 255
        before, after = self.hints[0, letter, triples >> 16], self.hints[1, letter, triples & 255]
        costs = np.minimum(before, after)
        owners, ranks = (costs < MAX_HINT).nonzero()
        ordered = np.sort((owners << 8 | costs[owners, ranks]) << 8 | ranks)
        owners, ranks = ordered >> 16, ordered & 255
        hints = (after[owners, ranks].astype(np.float32) - before[owners, ranks].astype(np.float32) / 2) / 20
        bounds = np.bincount(owners * _LEVELS + (ordered >> 8 & 255) + 1, minlength=len(triples) * _LEVELS).cumsum()
        return _Options(sites.reshape(written.T.shape) * _LEVELS, bounds, self.choices[letter[owners], ranks], hints)

    def _follow(self, index: WordIndex, nodes: Array, units: Array) -> Array:
        """Like the index's own `follow`, but after a whole word and a separator another word may start."""
        sizes = self._piece_sizes.take(units)
        moving = ((nodes != NOWHERE) & (sizes > 0)).nonzero()[0]
        for place in range(MAX_PIECE):
            if not len(moving):
                break
            before, written = nodes.take(moving), units.take(moving)
            reached = index.trie.step(before, self._pieces[:, place].take(written))
            if len(again := self._separates[:, place].take(written).nonzero()[0]):
                reached[again[index.ending_at(before[again]) != UNLISTED]] = ROOT
            nodes[moving] = reached
            moving = moving.compress(sizes.take(moving) > place + 1)
        return nodes


class _Options(NamedTuple):
    """The `units` to try for a letter between two others, the likeliest first, and what the next letter says about
    them. Those at a place in a form start at `bounds[sites[place, form]]`, and those that cost n or more, n further."""

    sites: Array
    bounds: Array
    units: Array
    hints: Array

    def within(self, slack: Array, place: int, rows: Array) -> tuple[Array, Array, Array]:
        """The units that each path is not too far behind to try, after the path's number."""
        sites = self.sites[place].take(rows)
        starts = self.bounds.take(sites)
        ends = self.bounds.take(sites + np.minimum(np.maximum(9 * slack + 5, 0), MAX_HINT).astype(np.int64))
        owners, tried = spans(starts, np.maximum(ends - starts, 1))
        return owners, self.units.take(tried), self.hints.take(tried)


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
    sources, pieces = np.divmod(units, 1 << PIECE_BITS)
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
        probabilities = (beside[..., :-1] + 5 * overall) / (beside.sum(axis=2, keepdims=True) + 5)
        hints.append(np.minimum(-10 * np.log(probabilities + 1e-20), 255).astype(np.uint8))
    return choices, np.array(hints)


def _units(costs: EditCosts, source: Array, target: Array) -> tuple[Array, Array]:
    distances, partners = costs.align(source, target)
    starts = piece_starts(partners, np.count_nonzero(target, axis=1))
    sizes = np.zeros_like(starts)
    np.minimum(starts[:, 1:] - starts[:, :-1], MAX_PIECE, out=sizes[:, :-1])
    written = np.append(costs.numbers(target).astype(np.uint8), np.zeros(8, np.uint8))
    runs = np.ndarray(target.size, "<i8", written, strides=1)  # the eight letters from each place on, as one number
    pieces = runs.take(starts + np.arange(len(target))[:, None] * target.shape[1]) & ((1 << 8 * sizes) - 1)
    packed = (_after_blank(costs.numbers(source)) << PIECE_BITS) | pieces
    packed[:, 1:][source == 0] = -1
    return distances, packed


def _after_blank(rows: Array) -> Array:
    return np.concatenate([np.zeros((len(rows), 1), rows.dtype), rows], axis=1)


def _surviving(rows: Array, behind: Array, listed: Array, widths: Array, margins: Array) -> Array:
    """Each form's best paths, and its best listed ones. They come by form, the best first."""
    kept = among_first(rows, widths[0]) & (behind < margins[0])
    others = (listed & (behind < margins[1])).nonzero()[0]
    kept[others.compress(among_first(rows.take(others), widths[1]))] = True
    return kept.nonzero()[0]
