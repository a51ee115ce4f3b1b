"""The network's input features for a form: its letters, and the tags and lemmas that it is likely to have."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, lengths, spans
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.hashing import AffixHashes, hashes, joint_hash
from varkit.tagger.candidates.proposer import Proposals

LETTERS, KEY_LETTERS, FORM, TAG, LEMMA, COUNT, COVERAGE = range(7)
CASES = 4
MIN_SHARE = 0.02
LEMMA_WEIGHT = 0.7  # in a reading, beside its tag


class FeatureBags(NamedTuple):
    """A sparse matrix of hashed features, as three arrays (entries,) sorted by row."""

    rows: Array
    keys: Array
    weights: Array

    @classmethod
    def of(cls, parts: Sequence[tuple[Array, Array, Array | float]]) -> "FeatureBags":
        rows, keys = (np.concatenate([part[n] for part in parts]) for n in range(2))
        weights = np.concatenate([np.broadcast_to(weight, len(own)) for own, _, weight in parts], dtype=np.float32)
        order = np.argsort(rows, kind="stable")
        return cls(rows[order], keys[order], weights[order])


def cases(written: Sequence[str]) -> Array:
    """0 for lower case, 1 for a capital, 2 for all capitals and 3 for a capital within."""
    return np.array(
        [0 if w == w.lower() else 1 if w[1:] == w[1:].lower() else 2 if w.isupper() else 3 for w in written], np.int64
    )


def tag_bags(tags: Sequence[str]) -> FeatureBags:
    """A tag is itself and its parts, so that rare tags learn from common ones. A numeric tag's parts are its digits."""
    parts = [_tag_parts(tag) for tag in tags]
    sizes = lengths(parts)
    return FeatureBags(
        np.repeat(np.arange(len(tags)), sizes),
        joint_hash(TAG, hashes([part for own in parts for part in own])),
        np.repeat(sizes**-0.5, sizes).astype(np.float32),
    )


def _tag_parts(tag: str) -> list[str]:
    pieces = [piece for piece in re.split(r"[^\w=-]+", tag) if piece]
    digits = [f"{len(piece) - n}:{digit}" for piece in pieces if piece.isdigit() for n, digit in enumerate(piece)]
    return list(dict.fromkeys([f"={tag}", f"+{tag.count('+')}", *pieces, *digits]))


def lemma_keys(lemmas: Sequence[str]) -> Array:
    return joint_hash(LEMMA, hashes(lemmas))


def form_bags(forms: Sequence[str], proposals: Proposals, tags: FeatureBags, key_rules: KeyRules) -> FeatureBags:
    everyone, shares = np.arange(len(forms)), np.exp(proposals.priors)
    known = np.flatnonzero(proposals.counts > 1)
    rows, own_tags, tag_shares = _marginals(proposals.rows, proposals.tags, shares)
    sizes = np.bincount(tags.rows)
    owners, parts = spans((np.cumsum(sizes) - sizes)[own_tags], sizes[own_tags])
    lemma_rows, lemmas, lemma_shares = _marginals(proposals.rows, proposals.lemmas, shares)
    return FeatureBags.of(
        [
            *_letter_features(forms, key_rules.keys(forms)),
            (known, joint_hash(FORM, hashes(forms))[known], 0.7),
            (rows[owners], tags.keys[parts], tag_shares[owners] * tags.weights[parts]),
            (lemma_rows, lemma_keys(proposals.words)[lemmas], lemma_shares * proposals.coverage[lemma_rows]),
            (everyone, joint_hash(COUNT, np.log2(proposals.counts + 1).clip(max=5).astype(int)), 0.5),
            (everyone, joint_hash(COVERAGE, (4 * proposals.coverage**2).astype(int)), 0.5),
        ]
    )


def _marginals(rows: Array, values: Array, shares: Array) -> tuple[Array, Array, Array]:
    """The row, value and summed share of each distinct pair, unless that is negligible."""
    pairs, places = distinct(rows << 24 | values)
    sums = np.bincount(places, shares)
    kept = sums >= MIN_SHARE
    return *np.divmod(pairs[kept], 1 << 24), sums[kept]


def _letter_features(forms: Sequence[str], keys: Sequence[str]) -> list[tuple[Array, Array, Array | float]]:
    """The first and last letters of each form, and the trigrams of its key."""
    everyone = np.arange(len(forms))
    written, keyed = AffixHashes(forms), AffixHashes(keys)
    ends = [*map(written.last, (1, 2, 3, 4)), *map(keyed.first, (1, 2, 3))]
    letters, sizes = np.append([0], keyed.points), keyed.sizes
    rows, places = spans(keyed.starts + 1, sizes)
    trigrams = joint_hash(KEY_LETTERS, letters[places - 1], letters[places], letters[places + 1])
    return [
        *((everyone, joint_hash(LETTERS, n, own), 0.35) for n, own in enumerate(ends)),
        (rows, trigrams, 0.6 / np.sqrt(sizes)[rows]),
    ]
