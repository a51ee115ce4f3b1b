"""Count tables under hashed keys, looked up a whole batch at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, cheapest, distinct, spans, starts_of
from varkit.learn.hashing import KEY_BITS

SMALL_QUERY = 8  # for so many times fewer keys than a table has, building its buckets does not pay


@dataclass(frozen=True)
class HashIndex:
    """Sorted, distinct results of `joint_hash`. They are so evenly spread that their first bits serve as a bucket."""

    keys: Array

    @cached_property
    def _buckets(self) -> tuple[int, Array, Array]:
        bits = len(self.keys).bit_length() + 1
        sizes = np.bincount(self.keys >> (KEY_BITS - bits), minlength=1 << bits)
        return KEY_BITS - bits, (np.cumsum(sizes) - sizes).astype(np.int32), np.append(self.keys, [1 << KEY_BITS])

    def find(self, keys: Array) -> Array:
        """The place of each key, or -1."""
        if SMALL_QUERY * len(keys) < len(self.keys) and "_buckets" not in vars(self):
            places = np.searchsorted(self.keys, keys)
            return np.where(self.keys.take(places, mode="clip") == keys, places, -1)
        shift, starts, own = self._buckets
        places = starts.take(keys >> shift)
        met = own.take(places)
        behind = np.flatnonzero(met < keys)
        while len(behind):
            places[behind] += 1
            met[behind] = further = own.take(places.take(behind))
            behind = behind.compress(further < keys.take(behind))
        return np.where(met == keys, places, -1)


@dataclass(frozen=True)
class HashedCounts(HashIndex):
    counts: Array

    @classmethod
    def of(cls, keys: Array, weights: Array | None = None) -> "HashedCounts":
        kept, places = distinct(keys)
        return cls(kept, np.bincount(places, weights, len(kept)).astype(np.int32))

    def times(self, factor: int) -> "HashedCounts":
        return HashedCounts(self.keys, factor * self.counts)

    def plus(self, *others: "HashedCounts") -> "HashedCounts":
        every = self, *others
        keys = np.concatenate([own.keys for own in every])
        return HashedCounts.of(keys, np.concatenate([own.counts for own in every]))

    @cached_property
    def _log_counts(self) -> Array:
        return np.log1p(np.append(self.counts, [0]), dtype=np.float32)

    def log_counts(self, keys: Array) -> Array:
        """The logarithm of one more than each count."""
        return self._log_counts.take(self.find(keys))


@dataclass(frozen=True)
class ConditionalCounts(HashIndex):
    """A conditional frequency distribution, cut to each condition's commonest outcomes, commonest first.

    `sizes` and `totals` are (conditions,), and `outcomes` and `counts` hold `sizes` entries for each in turn.
    """

    sizes: Array
    totals: Array
    outcomes: Array
    counts: Array

    @classmethod
    def of(
        cls, conditions: Array, outcomes: Array, weights: Array | None = None, most: int = 1000
    ) -> "ConditionalCounts":
        keys, rows = distinct(conditions)
        width = int(outcomes.max(initial=0)) + 1
        pairs, places = distinct(rows * width + outcomes)
        counts = np.bincount(places, weights, len(pairs)).round().astype(np.int32)
        rows, outcomes = np.divmod(pairs, width)
        kept = cheapest(rows, -8 * np.log1p(counts), most)
        totals = np.bincount(rows, counts).astype(np.int32)
        return cls(keys, np.bincount(rows[kept]), totals, outcomes[kept].astype(np.int32), counts[kept])

    @cached_property
    def _spans(self) -> tuple[Array, Array, Array]:
        sizes = np.append(self.sizes, [0])
        return np.cumsum(sizes) - sizes, sizes, np.append(self.totals, [0]).astype(np.float32)

    def look_up(self, conditions: Array) -> tuple[Array, Array, Array, Array]:
        """For each outcome the number of its condition, itself and its count; and each condition's total."""
        (starts, sizes, totals), found = self._spans, self.find(conditions)
        rows, places = spans(starts.take(found), sizes.take(found))
        return rows, self.outcomes.take(places), self.counts.take(places).astype(np.float32), totals.take(found)


def grouped_max(values: Array, rows: Array) -> Array:
    """For each value the greatest in its run of rows."""
    starts = starts_of(rows)
    return np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(rows)), axis=0)


def grouped_top_k(rows: Array, probabilities: Array, most: int, min_odds: float) -> Array:
    """The places of the `most` likely in each run of rows, best first, but none below `min_odds` times the best."""
    kept = np.flatnonzero(probabilities >= min_odds * grouped_max(probabilities, rows))
    return kept.take(cheapest(rows.take(kept), -8 * np.log(probabilities.take(kept) + 1e-12), most))
