"""A tree of symbol sequences in which a whole array of nodes takes a step at once."""

import numpy as np

from varkit.engine.arrays import SPREAD, Array, spans

ROOT, NOWHERE = 0, -1
SYMBOL_BITS = 21  # enough for any code point
_NODE_BITS = 26
_SHARED, _FOUND = np.uint64(1 << _NODE_BITS), np.uint64(2 << _NODE_BITS)


def edge_keys(parents: Array, symbols: Array) -> Array:
    keys = parents.astype(np.int64, copy=False) << SYMBOL_BITS
    keys |= symbols
    return keys


class Trie:
    """Nodes are numbered level by level, and within a level by parent and symbol.

    An edge lies in a hash table as its child's number, a flag, and a fingerprint of its key. The flag says that other
    edges wanted the same slot; those few are in a sorted list.
    """

    def __init__(self, symbols: Array, child_counts: Array) -> None:
        """`symbols` lead to the nodes from 1 on; `child_counts` include the root's."""
        self.symbols = np.append([0], symbols)
        self.child_counts = child_counts.astype(np.int64, copy=False)
        self.first_child = np.cumsum(self.child_counts) - self.child_counts + 1
        self.parents = np.append(NOWHERE, np.repeat(np.arange(len(child_counts)), child_counts))
        self._bits = (3 * len(child_counts)).bit_length()
        keys = edge_keys(self.parents[1:], symbols)
        places, fingerprints = self._hashed(keys)
        entries = fingerprints | np.arange(1, len(child_counts), dtype=np.uint64)
        self._table = np.zeros(1 << self._bits, np.uint64)
        self._table[places] = entries
        displaced = np.flatnonzero(self._table.take(places) != entries)
        self._table[places[displaced]] |= _SHARED
        self._displaced_keys = np.append(keys[displaced], np.iinfo(np.int64).max)
        self._displaced = np.append(displaced + 1, NOWHERE)

    def __len__(self) -> int:
        return len(self.child_counts)

    def step(self, nodes: Array, symbols: Array) -> Array:
        """Each node's child, or NOWHERE, from which no step leads on."""
        keys = edge_keys(nodes, symbols)
        places, fingerprints = self._hashed(keys)
        entries = self._table.take(places)
        entries ^= fingerprints
        missed = entries >= _FOUND
        found = (entries & (_SHARED - np.uint64(1))).view(np.int64)
        found |= -missed.view(np.int8)
        others = np.flatnonzero(missed & ((entries & _SHARED) > 0))
        keys = keys.take(others)
        at = np.searchsorted(self._displaced_keys, keys)
        found[others] = np.where(self._displaced_keys.take(at) == keys, self._displaced.take(at), NOWHERE)
        return found

    def children(self, nodes: Array) -> tuple[Array, Array]:
        """All the children, after the position in `nodes` of their parent."""
        return spans(self.first_child[nodes], self.child_counts[nodes])

    def _hashed(self, keys: Array) -> tuple[Array, Array]:
        """Slots and fingerprints. A fingerprint is never 0, which is an empty slot."""
        spread = keys.view(np.uint64) * SPREAD
        places = (spread >> np.uint64(64 - self._bits)).view(np.int64)
        spread <<= np.uint64(_NODE_BITS - 10)
        spread &= ~(_FOUND - np.uint64(1))
        spread |= _FOUND
        return places, spread
