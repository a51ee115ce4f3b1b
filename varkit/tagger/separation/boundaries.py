"""The evidence for and against a word boundary between two runs of letters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked, spans
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import AffixHashes, hashes, joint_hash
from varkit.tagger.candidates.lexicon import folded

# What the corpus shows: a word, and two runs of letters as neighbouring words, inside a word, as one word that was
# written apart, and as two that were written together.
WORD, NEIGHBOURS, INSIDE, JOINED, SPLIT = range(5)
WINDOWS = ((1, 1), (2, 2), (3, 0), (0, 3), (3, 2))  # letters to the left and the right
LEFT, RIGHT, BOTH, LETTERS = range(4)
OFTEN, STEM = 6, 6


class Runs:
    """Distinct runs of letters, each as it is spelled, as its key and as its skeleton."""

    def __init__(self, written: Sequence[str], key_rules: KeyRules) -> None:
        self.written = written
        forms = [folded(run) for run in written]
        keys = key_rules.keys(forms)
        skeletons = [skeleton.lstrip("a") for skeleton in key_rules.skeletons(keys)]
        self.views = [[form.rstrip("-") or form for form in forms], keys, skeletons]
        self.hashes = [hashes(view) for view in self.views]
        letters = AffixHashes(keys)
        self.stems = _stems(letters)
        self.ends = [hashes([key[len(key) - size :] if size else "" for key in keys]) for size in range(4)]
        self.starts = [letters.first(size) for size in range(4)]

    @cached_property
    def looks(self) -> Array:
        """Length, a capital, no letters, and a final hyphen."""
        rows = [(min(len(run), 10) / 4, run[0].isupper(), not run[0].isalnum(), run[-1] == "-") for run in self.written]
        return np.array(rows, np.float32).reshape(-1, 4)

    def words(self, runs: Array) -> list[Array]:
        return [joint_hash(WORD, view, own[runs]) for view, own in enumerate([*self.hashes, *self.stems])]

    def wholes(self, left: Array, right: Array) -> list[Array]:
        """Like `words`, for each two runs together. A key has no doubled letters."""
        spelled, *keyed = (zip(picked(view, left), picked(view, right), strict=True) for view in self.views)
        made = [[a + b for a, b in spelled], *([a + b.removeprefix(a[-1:]) for a, b in pairs] for pairs in keyed)]
        return [
            joint_hash(WORD, view, own) for view, own in enumerate([*map(hashes, made), *_stems(AffixHashes(made[1]))])
        ]

    def pairs(self, event: int, left: Array, right: Array, read: Callable[[Array], Array] = np.asarray) -> list[Array]:
        """The keys, or what `read` makes of them. One that is about a single run is read once for that run."""
        spelled, keys, bare = self.hashes
        sides = (LEFT, left), (RIGHT, right)
        found = [read(joint_hash(event, side, keys)).take(runs) for side, runs in sides]
        if event != INSIDE:
            found += [read(joint_hash(event, BOTH, own[left], own[right])) for own in (keys, bare)]
        if event in (JOINED, SPLIT):
            return found + [read(joint_hash(event, side, 0, spelled)).take(runs) for side, runs in sides]
        windows = (joint_hash(event, LETTERS, a, b, self.ends[a][left], self.starts[b][right]) for a, b in WINDOWS)
        return found + list(map(read, windows))


def _stems(keys: AffixHashes) -> list[Array]:
    """The beginning and the end of each, by which other inflections and compounds of a word speak for it."""
    return [keys.first(STEM), keys.last(STEM)]


@dataclass(frozen=True)
class Cuts:
    """Each place inside some words: the word's number, the letters before it, and the two runs that it leaves."""

    rows: Array
    places: Array
    runs: Runs
    left: Array
    right: Array

    @classmethod
    def inside(cls, words: Sequence[str], key_rules: KeyRules, counts: HashedCounts | None = None) -> "Cuts":
        """Never before a mark that belongs to a letter. With `counts`, only where the spelling gives some ground."""
        rows, places = spans(np.ones(len(words), np.int64), lengths(words) - 1)
        if counts is not None and len(rows):
            kept = _have_ground([word.lower()[: len(word)] for word in words], rows, places, counts)
            rows, places = rows[kept], places[kept]
        cuts = list(zip(picked(words, rows), places.tolist(), strict=True))
        kept = np.array([word[n].isalnum() and word[n - 1] not in "([-" and "\n" not in word for word, n in cuts], bool)
        cuts = picked(cuts, np.flatnonzero(kept))
        runs, numbers = numbered([word[:place] for word, place in cuts] + [word[place:] for word, place in cuts])
        return cls(rows[kept], places[kept], Runs(runs, key_rules), *numbers.reshape(2, -1))


def _have_ground(words: Sequence[str], rows: Array, places: Array, counts: HashedCounts) -> Array:
    """Both sides are words, or one has often been split off."""
    letters = AffixHashes(words)
    starts, sizes = letters.starts[rows], letters.sizes[rows]
    sides = letters.parts(starts, places), letters.parts(starts + places, sizes - places)
    known = np.minimum(*(counts.logs(joint_hash(WORD, 0, side)) for side in sides))
    split = np.maximum(*(counts.logs(joint_hash(SPLIT, where, 0, side)) for where, side in enumerate(sides)))
    return (known > 0) | (split > np.log1p(OFTEN - 0.5))


def counted(
    words: Sequence[str], joined: Sequence[tuple[str, str]], split: Sequence[tuple[str, str]], key_rules: KeyRules
) -> HashedCounts:
    """From a stretch of a corpus: its words, and the runs that were written apart or together against them."""
    written, numbers = numbered([*words, *(run for pair in (*joined, *split) for run in pair)])
    runs, own = Runs(written, key_rules), numbers[: len(words)]
    apart, together = (part.reshape(-1, 2).T for part in np.split(numbers[len(words) :], [2 * len(joined)]))
    cuts = Cuts.inside(picked(written, distinct(own)[0]), key_rules)
    keys = [
        *runs.words(own),
        *runs.pairs(NEIGHBOURS, own[:-1], own[1:]),
        *cuts.runs.pairs(INSIDE, cuts.left, cuts.right),
        *runs.pairs(JOINED, *apart),
        *runs.pairs(SPLIT, *together),
    ]
    return HashedCounts.of(np.concatenate(keys))


def evidence(counts: HashedCounts, runs: Runs, left: Array, right: Array, spaced: Array | float = 0.0) -> Array:
    alone = [counts.logs(keys) for keys in runs.words(np.arange(len(runs.written)))]
    logs = [
        *(own[side] for side in (left, right) for own in alone),
        *map(counts.logs, runs.wholes(left, right)),
        *(own for event in (NEIGHBOURS, INSIDE, JOINED, SPLIT) for own in runs.pairs(event, left, right, counts.logs)),
    ]
    signs = np.sqrt(np.array(logs, np.float32)) / 1.5
    return np.vstack([signs, runs.looks[left].T, runs.looks[right].T, np.broadcast_to(spaced, len(left))], dtype="f4").T
