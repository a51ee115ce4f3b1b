"""A trie of symbol sequences in which a whole array of nodes takes a step at once."""

import numpy as np

from varkit.arrays import Array, spans

ROOT, NOWHERE = 0, -1
SYMBOL_BITS = 21  # enough for any code point
_SYMBOL, _SHARED = (1 << SYMBOL_BITS) - 1, 1 << SYMBOL_BITS
_CHILD_SHIFT = SYMBOL_BITS + 1
_STRIDE = np.int64(0x9E3779B1)


def edge_keys(parents: Array, symbols: Array) -> Array:
    keys = parents.astype(np.int64, copy=False) << SYMBOL_BITS
    keys |= symbols
    return keys


def _slots(nodes: Array, symbols: Array, size: int) -> Array:
    """In a table whose size is a power of two above the number of nodes, the slot and the symbol give the node away.
    So an entry need only say which symbol it is for."""
    slots = symbols.astype(np.int64, copy=False) * _STRIDE
    slots += nodes
    slots &= size - 1
    return slots


class Trie:
    """Nodes are numbered level by level, and within a level by parent and symbol.

    An edge lies in a hash table as its child's number plus one, a flag, and its symbol. The flag says that other edges
    wanted the same slot; those few are in a sorted list.
    """

    def __init__(self, symbols: Array, child_counts: Array) -> None:
        """`symbols` lead to the nodes from 1 on; `child_counts` include the root's."""
        self.symbols = np.append([0], symbols)
        self.child_counts = child_counts.astype(np.int64, copy=False)
        self.first_child = np.cumsum(self.child_counts) - self.child_counts + 1
        self.parents = np.append([NOWHERE], np.repeat(np.arange(len(child_counts)), child_counts))
        self._table = np.zeros(1 << (3 * len(self)).bit_length(), np.int64)
        parents, symbols = self.parents[1:], self.symbols[1:]
        slots = _slots(parents, symbols, len(self._table))
        entries = np.arange(2, len(self) + 1) << _CHILD_SHIFT | symbols
        self._table[slots[::-1]] = entries[::-1]  # the edges near the root are the busiest, so they keep their slots
        displaced = np.flatnonzero(self._table.take(slots) != entries)
        self._table[slots[displaced]] |= _SHARED
        self._displaced_keys = np.append(edge_keys(parents[displaced], symbols[displaced]), [np.iinfo(np.int64).max])
        self._displaced = np.append(displaced + 1, [NOWHERE])

    def __len__(self) -> int:
        return len(self.child_counts)

    def step(self, nodes: Array, symbols: Array) -> Array:
        """Each node's child, or NOWHERE, from which no step leads on."""
        found = self._table.take(_slots(nodes, symbols, len(self._table)))
        found ^= symbols
        others = ((found & (_SHARED | _SYMBOL)) > _SHARED).nonzero()[0]
        is_own = (found & _SYMBOL) == 0
        found >>= _CHILD_SHIFT
        found *= is_own
        found -= 1
        if len(others):
            keys = edge_keys(nodes.take(others), symbols.take(others))
            at = self._displaced_keys.searchsorted(keys)
            found[others] = np.where(self._displaced_keys.take(at) == keys, self._displaced.take(at), NOWHERE)
        return found

    def children(self, nodes: Array) -> tuple[Array, Array]:
        """All the children, after the position in `nodes` of their parent."""
        return spans(self.first_child.take(nodes), self.child_counts.take(nodes))
