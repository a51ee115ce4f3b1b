"""What the rest of a text says about a doubtful boundary: a scribe mostly writes the same word elsewhere too."""

import numpy as np

from varkit.arrays import Array, distinct, numbered, picked
from varkit.engine.matching.key_index import KeyRules
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.separation.pieces import Pieces

REACH = 2000  # pieces to either side


def recurrences(pieces: Pieces, places: Array, key_rules: KeyRules) -> Array:
    """(places, 4): log counts of the two pieces elsewhere as one, as two, and each without the other."""
    joined = map(str.__add__, picked(pieces.segments, places), picked(pieces.segments, places + 1))
    written, numbers = numbered([*pieces.segments, *joined])
    keys = numbered(key_rules.keys(list(map(folded, written))))[1][numbers]
    own, wholes = np.split(keys, [len(pieces.segments)])
    following = np.append(np.where(np.diff(pieces.texts) == 0, own[1:] + 1, 0), [0])
    pairs = distinct(own * (len(written) + 1) + following)[1]
    texts = pieces.texts[places]
    starts = np.maximum(places - REACH, np.searchsorted(pieces.texts, texts))
    ends = np.minimum(places + REACH + 1, np.searchsorted(pieces.texts, texts, side="right"))

    def nearby(kinds: Array, sought: Array) -> Array:
        ordered = np.sort(kinds * len(kinds) + np.arange(len(kinds)))
        first, last = (np.searchsorted(ordered, sought * len(kinds) + bound) for bound in (starts, ends))
        return last - first

    apart = nearby(pairs, pairs[places])
    whole, left, right = nearby(own, np.stack([wholes, own[places], own[places + 1]]))
    return np.log1p(np.column_stack([whole, apart - 1, left - apart, (right - apart).clip(min=0)]))
