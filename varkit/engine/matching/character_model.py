"""The character model, a joint n-gram model of old and modern spelling, which can spell words that it has never seen.

Each letter of an old form becomes a piece of none to five modern letters. A letter with its piece is a unit, like a
graphone in grapheme-to-phoneme conversion. n-gram models of units, read in both directions, score a pair of
spellings, and a beam search over the forward one proposes spellings.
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
from varkit.storage.records import stored_as

ORDER = 6
MAX_NGRAMS = 200_000
MAX_PIECE = 5
MAX_CHOICES = 24
MAX_CHOICE_COST = 69  # in tenths of a nat: a probability of 1 in 1,000
# The beam's width, and its pruning margin in nats. The first of each pair is for all hypotheses, and the second for
# those that are still the start of a listed word, which may fall further behind.
BEAMS, MARGINS = np.array([12, 4]), np.array([7, 9.5], np.float32)
PROPOSALS, FINAL_MARGINS = np.array([7, 3]), np.array([5.5, 9], np.float32)
_COST_LEVELS = MAX_CHOICE_COST + 1
SEPARATORS = " -_"
PIECE_BITS = 8 * MAX_PIECE
_FIRST_UNIT = 2  # after the n-gram model's own two symbols
_UNSEEN_UNIT_COST = 3.0


@stored_as(choice_costs="hints")
@dataclass(frozen=True)
class CharacterModel:
    """`units` are sorted, and packed a letter to a byte. `choices` (letters, MAX_CHOICES) are the units that each
    letter is tried as. `choice_costs` (2, letters, letters, MAX_CHOICES) are their costs in tenths of a nat, given the
    letter before (first) or after (second). The backward model reads `broad_units`, in which letters that mostly
    become the same, such as è and ė, count as one."""

    costs: EditCosts
    units: Array
    choices: Array
    choice_costs: Array
    broad_units: Array
    forwards: NGrams
    backwards: NGrams

    @classmethod
    def fit(cls, costs: EditCosts, packed: Array) -> "CharacterModel":
        """From the rows of `aligned_units`, or some of them."""
        letters = np.arange(len(costs.substitution))
        units = np.union1d(packed[packed >= 0], (letters << PIECE_BITS) | letters)  # any letter may stay
        sequences = np.where(packed >= 0, np.searchsorted(units, packed) + _FIRST_UNIT, END)
        choices, choice_costs = _choices(units, sequences, len(letters))
        sources, pieces = np.divmod(units, 1 << PIECE_BITS)
        classes = distinct(pieces[choices[:, 0] - _FIRST_UNIT])[1]
        broad = distinct(classes[sources] << PIECE_BITS | pieces)[1]
        broad = np.concatenate([np.arange(_FIRST_UNIT), broad + _FIRST_UNIT, [len(units) + _FIRST_UNIT]])
        forwards, backwards = (
            NGrams.fit(rows, ORDER, MAX_NGRAMS) for rows in (sequences, broad[reversed_rows(sequences)])
        )
        return cls(costs, units, choices, choice_costs, broad, forwards, backwards)

    def score(self, forms: Array, candidates: Array) -> tuple[Array, Array, Array]:
        """For pairs of rows of code points: the learned edit distance, and the costs forwards and backwards."""
        distances, packed = _align_units(self.costs, forms, candidates)
        places = np.searchsorted(self.units, packed).clip(max=len(self.units) - 1)
        unseen = (self.units[places] != packed) & (packed >= 0)
        sequences = np.where(packed >= 0, np.where(unseen, len(self.units), places) + _FIRST_UNIT, END)
        backwards, extra = self.broad_units[reversed_rows(sequences)], unseen.sum(axis=1) * _UNSEEN_UNIT_COST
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
        """Beam search, for all the forms at once. A form's `strictness` divides its pruning margins.

        Returns the likeliest spellings, in the index and outside it, after the number of the form that each is for;
        and for each form whether the very likeliest is in the index.
        """
        letters = _after_blank(code_points(forms))  # the first place is for inserting
        extensions, sizes = self._extensions(self.costs.numbers(letters)), np.count_nonzero(letters, axis=1)
        count, ends, finished = len(forms), set(sizes.tolist()), []
        strictness = np.full(count, strictness, np.float32)
        beam = _Beam(
            rows=np.arange(count),
            costs=np.zeros(count, np.float32),
            nodes=np.full(count, ROOT),
            states=self.forwards.begin(count),
            units=np.zeros(letters.shape, np.int32),
        )
        for place in range(letters.shape[1] - 1):
            beam = self._step(beam, place, extensions, index, beams, strictness)
            if place in ends:
                done = sizes.take(beam.rows) == place
                finished.append(beam.only(done))
                beam = beam.only(~done)
        beam = _Beam(*map(np.concatenate, zip(*finished, strict=True)))
        costs = beam.costs + self.forwards.advance(beam.states, np.full(len(beam.rows), END))[0]
        behind, listed = above_least(beam.rows, costs, count), index.ending_at(beam.nodes) != UNLISTED
        order = by_cost(beam.rows, behind)
        behind *= strictness.take(beam.rows)
        kept = order[_prune(beam.rows[order], behind[order], listed[order], PROPOSALS, FINAL_MARGINS)]
        rows, pieces = beam.rows[kept], self._pieces.take(beam.units[kept], axis=0)
        spellings = words_of(np.where(pieces == OTHER, letters[rows][..., None], pieces).reshape(len(kept), -1))
        return rows, spellings, listed[kept[starts_of(rows)]]

    def _step(
        self, beam: "_Beam", place: int, extensions: "_Extensions", index: WordIndex, widths: Array, strictness: Array
    ) -> "_Beam":
        """The beam after one more letter."""
        count, strictness = len(strictness), strictness.take(beam.rows)
        margins = MARGINS.take(beam.nodes != NOWHERE) / strictness
        # Extend each hypothesis by the units that it can afford, and score those.
        slack = margins - above_least(beam.rows, beam.costs, count)
        parents, units, lookahead = extensions.within(slack, place, beam.rows)
        unit_costs, states = self.forwards.advance(beam.states.take(parents), units)
        rows, costs = beam.rows.take(parents), beam.costs.take(parents) + unit_costs
        # Prune by the margin, so that only the rest need a step in the trie; and then by the beam's width.
        behind = above_least(rows, costs + lookahead, count)
        close = (behind < margins.take(parents)).nonzero()[0]
        close = close.take(by_cost(rows.take(close), behind.take(close)))
        parents, rows = parents.take(close), rows.take(close)
        nodes = self._follow(index, beam.nodes.take(parents), units.take(close))
        kept = _prune(rows, behind.take(close) * strictness.take(parents), nodes != NOWHERE, widths, MARGINS)
        close, history = close.take(kept), beam.units.take(parents.take(kept), axis=0)
        history[:, place] = units.take(close)
        return _Beam(rows.take(kept), costs.take(close), nodes.take(kept), states.take(close), history)

    def _extensions(self, letters: Array) -> "_Extensions":
        """For the forms' `letters` (forms, places). Each distinct trigram is looked up once."""
        shape, by_place = (len(self.choices),) * 3, letters.T
        neighbours = np.roll(by_place, 1, axis=0), by_place, np.roll(by_place, -1, axis=0)
        trigrams, trigram_at = distinct(np.ravel_multi_index(neighbours, shape).ravel())
        previous, letter, following = np.unravel_index(trigrams, shape)
        given_previous = self.choice_costs[0, letter, previous]
        given_following = self.choice_costs[1, letter, following]
        costs = np.minimum(given_previous, given_following)
        owners, ranks = (costs < MAX_CHOICE_COST).nonzero()
        costs = costs[owners, ranks].astype(np.int64)
        counts = np.bincount(owners * _COST_LEVELS + costs + 1, minlength=len(trigrams) * _COST_LEVELS)
        order = by_cost(owners, costs)
        owners, ranks = owners.take(order), ranks.take(order)
        lookahead = (given_following[owners, ranks] - given_previous[owners, ranks].astype(np.float32) / 2) / 20
        units = self.choices[letter[owners], ranks]
        return _Extensions(trigram_at.reshape(by_place.shape), counts.cumsum(), units, lookahead)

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


class _Extensions(NamedTuple):
    """The `units` that may extend a hypothesis, by trigram of old letters and then by cost, each with a `lookahead`:
    the cost that the next letter is expected to add.

    `trigrams` (places, forms) numbers the trigram around each letter. `offsets` (trigrams, _COST_LEVELS), flattened,
    says where a trigram's units of each cost start.
    """

    trigrams: Array
    offsets: Array
    units: Array
    lookahead: Array

    def within(self, slack: Array, place: int, rows: Array) -> tuple[Array, Array, Array]:
        """The units that cost no more than about each hypothesis's `slack`, one at least, after its number."""
        budgets = np.minimum(np.maximum(9 * slack + 5, 0), MAX_CHOICE_COST).astype(np.int64)
        first = self.trigrams[place].take(rows) * _COST_LEVELS
        starts, ends = self.offsets.take(first), self.offsets.take(first + budgets)
        parents, tried = spans(starts, np.maximum(ends - starts, 1))
        return parents, self.units.take(tried), self.lookahead.take(tried)


class _Beam(NamedTuple):
    """For each hypothesis its form, its cost, its node in the index's trie, its state in the n-gram model, and in
    `units` (hypotheses, places) its history."""

    rows: Array
    costs: Array
    nodes: Array
    states: Array
    units: Array

    def only(self, kept: Array) -> "_Beam":
        return _Beam(*(part.compress(kept, axis=0) for part in self))


def learn_alignments(pairs: Sequence[tuple[str, str]]) -> tuple[EditCosts, Array]:
    """Edit costs that are fitted to the pairs, and the pairs' units under them."""
    forms, norms = [form for form, _ in pairs], [norm for _, norm in pairs]
    costs = EditCosts.fit(forms, norms)
    return costs, aligned_units(costs, forms, norms)


def aligned_units(costs: EditCosts, forms: Sequence[str], norms: Sequence[str]) -> Array:
    """Packed units (pairs, places), padded with -1."""
    packed = np.full((len(forms), max(map(len, forms)) + 2), -1)
    for batch in batches_by_length(forms, BATCH):
        _, rows = _align_units(costs, code_points(picked(forms, batch)), code_points(picked(norms, batch)))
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
    written, choice_costs = sources[met], []  # every word begins with letter 0, which also ends the one before
    for shift in (1, -1):
        beside = np.zeros((size, size, MAX_CHOICES + 1))
        np.add.at(beside, (written, np.roll(written, shift) * ((written > 0) | (shift < 0)), ranks[met]), 1)
        probabilities = (beside[..., :-1] + 5 * overall) / (beside.sum(axis=2, keepdims=True) + 5)
        choice_costs.append(np.minimum(-10 * np.log(probabilities + 1e-20), 255).astype(np.uint8))
    return choices, np.array(choice_costs)


def _align_units(costs: EditCosts, source: Array, target: Array) -> tuple[Array, Array]:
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


def _prune(rows: Array, behind: Array, listed: Array, widths: Array, margins: Array) -> Array:
    """Each form's best hypotheses, and its best listed ones. They come by form, the best first."""
    kept = among_first(rows, widths[0]) & (behind < margins[0])
    others = (listed & (behind < margins[1])).nonzero()[0]
    kept[others.compress(among_first(rows.take(others), widths[1]))] = True
    return kept.nonzero()[0]
