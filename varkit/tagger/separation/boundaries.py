"""The features of a word boundary between two segments: runs of letters, which may be words or parts of words."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked, spans
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import AffixHashes, hashes, joint_hash
from varkit.tagger.candidates.lexicon import folded

# What the corpus shows: a word, and two segments as neighbouring words, inside a word, as one word that was
# written apart, and as two that were written together.
WORD, NEIGHBOURS, INSIDE, JOINED, SPLIT = range(5)
WINDOWS = ((1, 1), (2, 2), (3, 0), (0, 3), (3, 2))  # letters to the left and the right
LEFT, RIGHT, BOTH, LETTERS = range(4)
OFTEN, STEM = 6, 6


class SegmentHashes:
    """Distinct segments in three views, each of them hashed: as spelled, as key and as skeleton."""

    def __init__(self, written: Sequence[str], key_rules: KeyRules) -> None:
        self.written = written
        forms = [folded(segment) for segment in written]
        keys = key_rules.keys(forms)
        skeletons = [skeleton.lstrip("a") for skeleton in key_rules.skeletons(keys)]
        self.views = [[form.rstrip("-") or form for form in forms], keys, skeletons]
        self.hashes = [hashes(view) for view in self.views]
        letters = AffixHashes(keys)
        self.stems = _stems(letters)
        self.ends = [hashes([key[len(key) - size :] if size else "" for key in keys]) for size in range(4)]
        self.starts = [letters.first(size) for size in range(4)]

    @cached_property
    def shapes(self) -> Array:
        """(segments, 4): length, a capital, no letters, and a final hyphen."""
        rows = [
            (min(len(segment), 10) / 4, segment[0].isupper(), not segment[0].isalnum(), segment[-1] == "-")
            for segment in self.written
        ]
        return np.array(rows, np.float32).reshape(-1, 4)

    def words(self, segments: Array) -> list[Array]:
        return [joint_hash(WORD, view, own[segments]) for view, own in enumerate([*self.hashes, *self.stems])]

    def wholes(self, left: Array, right: Array) -> list[Array]:
        """Like `words`, for each two segments together. A key has no doubled letters."""
        spelled, *keyed = (zip(picked(view, left), picked(view, right), strict=True) for view in self.views)
        made = [[a + b for a, b in spelled], *([a + b.removeprefix(a[-1:]) for a, b in pairs] for pairs in keyed)]
        return [
            joint_hash(WORD, view, own) for view, own in enumerate([*map(hashes, made), *_stems(AffixHashes(made[1]))])
        ]

    def pairs(self, event: int, left: Array, right: Array, read: Callable[[Array], Array] = np.asarray) -> list[Array]:
        """The keys, or what `read` makes of them. One that is about a single segment is read once for it."""
        spelled, keys, bare = self.hashes
        sides = (LEFT, left), (RIGHT, right)
        found = [read(joint_hash(event, side, keys)).take(segments) for side, segments in sides]
        if event != INSIDE:
            found += [read(joint_hash(event, BOTH, own[left], own[right])) for own in (keys, bare)]
        if event in (JOINED, SPLIT):
            return found + [read(joint_hash(event, side, 0, spelled)).take(segments) for side, segments in sides]
        windows = (joint_hash(event, LETTERS, a, b, self.ends[a][left], self.starts[b][right]) for a, b in WINDOWS)
        return found + list(map(read, windows))


def _stems(keys: AffixHashes) -> list[Array]:
    """The beginning and the end of each, by which other inflections and compounds of a word speak for it."""
    return [keys.first(STEM), keys.last(STEM)]


class SplitCandidates:
    """The places in some words. `rows` (splits,) number the words, and `places` count the letters before each.
    `left` and `right` (splits,) are numbers among the `segments`."""

    def __init__(self, words: Sequence[str], key_rules: KeyRules, counts: HashedCounts | None = None) -> None:
        """Never before a mark that belongs to a letter. With `counts`, only the plausible ones."""
        rows, places = spans(np.ones(len(words), np.int64), lengths(words) - 1)
        if counts is not None and len(rows):
            kept = _are_plausible([word.lower()[: len(word)] for word in words], rows, places, counts)
            rows, places = rows[kept], places[kept]
        cuts = list(zip(picked(words, rows), places.tolist(), strict=True))
        kept = np.array([word[n].isalnum() and word[n - 1] not in "([-" and "\n" not in word for word, n in cuts], bool)
        cuts = picked(cuts, np.flatnonzero(kept))
        segments, numbers = numbered([word[:place] for word, place in cuts] + [word[place:] for word, place in cuts])
        self.rows, self.places, self.segments = rows[kept], places[kept], SegmentHashes(segments, key_rules)
        self.left, self.right = numbers.reshape(2, -1)


def _are_plausible(words: Sequence[str], rows: Array, places: Array, counts: HashedCounts) -> Array:
    """Both sides are words, or one has often been split off."""
    letters = AffixHashes(words)
    starts, sizes = letters.starts[rows], letters.sizes[rows]
    sides = letters.parts(starts, places), letters.parts(starts + places, sizes - places)
    known = np.minimum(*(counts.log_counts(joint_hash(WORD, 0, side)) for side in sides))
    split = np.maximum(*(counts.log_counts(joint_hash(SPLIT, where, 0, side)) for where, side in enumerate(sides)))
    return (known > 0) | (split > np.log1p(OFTEN - 0.5))


def count_events(
    words: Sequence[str], joined: Sequence[tuple[str, str]], split: Sequence[tuple[str, str]], key_rules: KeyRules
) -> HashedCounts:
    """From a part of a corpus: its words, and the segments that were written apart or together against them."""
    written, numbers = numbered([*words, *(segment for pair in (*joined, *split) for segment in pair)])
    segments, own = SegmentHashes(written, key_rules), numbers[: len(words)]
    apart, together = (part.reshape(-1, 2).T for part in np.split(numbers[len(words) :], [2 * len(joined)]))
    cuts = SplitCandidates(picked(written, distinct(own)[0]), key_rules)
    keys = [
        *segments.words(own),
        *segments.pairs(NEIGHBOURS, own[:-1], own[1:]),
        *cuts.segments.pairs(INSIDE, cuts.left, cuts.right),
        *segments.pairs(JOINED, *apart),
        *segments.pairs(SPLIT, *together),
    ]
    return HashedCounts.of(np.concatenate(keys))


def boundary_features(
    counts: HashedCounts, segments: SegmentHashes, left: Array, right: Array, spaced: Array | float = 0.0
) -> Array:
    """(boundaries, features): log counts of both sides, the whole and each event, and the sides' `shapes`."""
    alone = [counts.log_counts(keys) for keys in segments.words(np.arange(len(segments.written)))]
    log_counts = [
        *(own[side] for side in (left, right) for own in alone),
        *map(counts.log_counts, segments.wholes(left, right)),
        *(
            own
            for event in (NEIGHBOURS, INSIDE, JOINED, SPLIT)
            for own in segments.pairs(event, left, right, counts.log_counts)
        ),
    ]
    scaled = np.sqrt(np.array(log_counts, np.float32)) / 1.5
    return np.vstack(
        [scaled, segments.shapes[left].T, segments.shapes[right].T, np.broadcast_to(spaced, len(left))], dtype="f4"
    ).T
