"""An n-gram model of symbol sequences, with modified Kneser-Ney smoothing (Chen and Goodman 1999)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, distinct
from varkit.engine.matching.trie import NOWHERE, ROOT, SYMBOL_BITS, Trie, edge_keys

END, BEGIN = 0, 1  # no letter has these code points
STEPS_PER_NAT = 10  # a cost is kept in one byte
UNKNOWN_COST = 7
MAX_NGRAMS = 500_000
_COST_BITS = 12
_COST = (1 << _COST_BITS) - 1


@dataclass(frozen=True)
class NGrams:
    """A cost is minus the logarithm of a probability. A state is the node of the longest known history."""

    symbols: Array
    child_counts: Array
    costs: Array
    backoffs: Array

    @classmethod
    def fit(cls, sequences: Array, order: int, most: int = MAX_NGRAMS) -> "NGrams":
        """From rows that are padded with END. Beyond `most` n-grams, the longest of the rare ones are left out."""
        begun = np.column_stack([np.full(len(sequences), BEGIN), sequences])
        within = np.arange(begun.shape[1]) <= np.count_nonzero(begun, axis=1)[:, None]
        keys, suffixes, counts, bounds = _count_ngrams(begun[within].astype(np.int64), order)
        parents, symbols = keys >> SYMBOL_BITS, keys & ((1 << SYMBOL_BITS) - 1)
        kept = _survive_pruning(counts, bounds, most)
        # Continuation counts: one for each symbol that an n-gram follows, unless nothing can stand before it.
        continuations = np.bincount(suffixes[1:], minlength=len(keys))
        adjusted = np.where(continuations > 0, continuations, counts) * (symbols != BEGIN)
        probabilities, backoff_weights = np.full(len(keys), 1 / bounds[1]), np.ones(len(keys))
        for level in map(slice, bounds, bounds[1:]):
            own, history = adjusted[level], parents[level]
            discounted = (own - _discounts(own)[np.minimum(own, 3)]) * kept[level]
            shares = discounted / np.bincount(history, own)[history]
            backoff_weights[history] = 1 - np.bincount(history, shares)[history]
            probabilities[level] = shares + backoff_weights[history] * probabilities[suffixes[level]]
        child_counts = np.bincount(parents[1:][kept[1:]], minlength=len(keys))
        return cls(
            symbols[kept][1:], child_counts[kept], _quantise(probabilities[kept]), _quantise(backoff_weights[kept])
        )

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.symbols, self.child_counts)

    @cached_property
    def _outcomes(self) -> tuple[Array, Array]:
        """For each n-gram the state that it leaves and its cost, with a last entry for a symbol that was never seen;
        and for each state its suffix, without the first symbol, and the cost of backing off. Both are packed moves."""
        trie = self._trie
        suffixes, states = np.zeros(len(trie), np.int64), np.arange(len(trie))
        start, end = 1, 1 + trie.child_counts[ROOT]
        while start < end:
            level = slice(start, end)
            if start > 1:
                suffixes[level] = trie.step(suffixes[trie.parents[level]], trie.symbols[level])
            states[level] = np.where(trie.child_counts[level] > 0, states[level], states[suffixes[level]])
            start, end = end, end + trie.child_counts[level].sum()
        if suffixes.min() < ROOT or (suffixes[1:] >= np.arange(1, len(trie))).any():  # backing off would never end
            raise ValueError("an n-gram lacks its suffix")
        unknown = ROOT << _COST_BITS | UNKNOWN_COST * STEPS_PER_NAT
        return np.append(states << _COST_BITS | self.costs, unknown), suffixes << _COST_BITS | self.backoffs

    @cached_property
    def _beginning(self) -> Array:
        return self._trie.step(np.array([ROOT]), np.array([BEGIN]))

    def begin(self, count: int) -> Array:
        return self._beginning.repeat(count)

    def _moves(self, states: Array, symbols: Array) -> Array:
        """The next state, above the cost in steps. Whole numbers add up alike in any order."""
        outcomes, backoffs = self._outcomes
        nodes, spent = self._trie.step(states, symbols), np.zeros(len(states), np.int64)
        missed = (nodes == NOWHERE).nonzero()[0]
        states, symbols = states.take(missed), symbols.take(missed)
        while len(missed):
            shorter = backoffs.take(states)
            spent[missed] += shorter & _COST
            shorter >>= _COST_BITS
            nodes[missed] = found = self._trie.step(shorter, symbols)
            again = ((found == NOWHERE) & (shorter != ROOT)).nonzero()[0]
            missed, states, symbols = missed.take(again), shorter.take(again), symbols.take(again)
        return spent + outcomes.take(nodes)

    def advance(self, states: Array, symbols: Array) -> tuple[Array, Array]:
        """The cost of each symbol in its state, and the state after it."""
        moves = self._moves(states, symbols)
        return _nats(moves & _COST), moves >> _COST_BITS

    def cost(self, sequences: Array) -> Array:
        """Of each row, up to and with its first END."""
        sizes = np.count_nonzero(sequences, axis=1)
        order = np.argsort(-sizes.astype(np.int16), kind="stable")  # the rows still going are then the first
        going = np.cumsum(np.bincount(sizes)[::-1])[::-1]
        totals, states = np.zeros(len(order), np.int64), self.begin(len(order))
        for column, count in zip(sequences.take(order, axis=0).T, going.tolist(), strict=False):
            moves = self._moves(states[:count], column[:count].astype(np.int64))
            totals[:count] += moves & _COST
            states = moves >> _COST_BITS
        totals[order] = totals.copy()
        return _nats(totals)


def _nats(steps: Array) -> Array:
    return steps.astype(np.float32) / STEPS_PER_NAT


def _count_ngrams(text: Array, order: int) -> tuple[Array, Array, Array, list[int]]:
    """Each n-gram's key, suffix and count, and where each length of n-gram starts."""
    keys, suffixes, counts, bounds = [np.array([0])], [np.array([ROOT])], [np.array([len(text)])], [1]
    ending_here, places = np.zeros(len(text), np.int64), np.arange(len(text))
    for length in range(order):
        if length:
            places = places[text[places] != END] + 1
        found, numbers = distinct(edge_keys(ending_here[places - 1], text[places]))
        suffixes.append(np.empty(len(found), np.int64))
        suffixes[-1][numbers] = ending_here[places]
        keys.append(found)
        counts.append(np.bincount(numbers))
        ending_here[places] = numbers + bounds[-1]
        bounds.append(bounds[-1] + len(found))
    return np.concatenate(keys), np.concatenate(suffixes), np.concatenate(counts), bounds


def _survive_pruning(counts: Array, bounds: list[int], most: int) -> Array:
    """Longer n-grams go first, so the prefix and the suffix of whatever stays stay too."""
    kept = np.ones(len(counts), bool)
    for rare in range(1, 10):
        for start in reversed(bounds[2:-1]):
            if kept.sum() <= most:
                return kept
            kept[start:] &= counts[start:] > rare
    return kept


def _discounts(counts: Array) -> Array:
    """For counts of 0, 1, 2, and 3 or more."""
    having = np.bincount(np.minimum(counts, 5), minlength=6)[1:5] + 1.0
    sizes = np.arange(1, 4)
    estimates = sizes - (sizes + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:3]
    return np.append([0], np.clip(estimates, 0.3, sizes - 0.1))


def _quantise(probabilities: Array) -> Array:
    return np.clip(np.rint(-np.log(probabilities) * STEPS_PER_NAT), 0, 255).astype(np.uint8)
