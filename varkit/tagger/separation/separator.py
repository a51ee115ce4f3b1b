"""Word separation (Van Halteren): joining what a scribe wrote apart, and splitting what he wrote together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from varkit.arrays import Array, cheapest, distinct, lengths, numbered, picked
from varkit.cache import BatchCache
from varkit.corpus.split import Split
from varkit.corpus.tokens import MAX_WORD_LENGTH
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.counts import HashedCounts
from varkit.learn.ranker import Ranker
from varkit.learn.softmax import logistic
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.combination import COLUMN
from varkit.tagger.model import TrainedTagger
from varkit.tagger.separation.boundaries import SegmentHashes, SplitCandidates, boundary_features
from varkit.tagger.separation.pieces import Pieces, words_of, written_pieces

DOUBT = 0.1  # a place is doubtful if neither answer is less likely than this
CONTEXT = 2
MAX_CUTS = 2  # rounds of splitting
# The combiner's features that the reviser sees.
_REVISING = "network", "coverage", "form count", "unseen lemma", "tag between tags", "tag after tags", "tag before tags"

Gap = tuple[str, str, int]  # two segments, and whether a space stands between them
Cut = tuple[int, float]  # the likeliest place in a token, and its probability
RECURRENCE_REACH = 2000  # pieces to either side


@dataclass(frozen=True)
class Separator:
    """`joiner` classifies spaces, `splitter` ranks the places in a token, and `reviser` rescores the doubtful ones.

    A user has decided whether the `spaces` between two tokens are joined, and where the `cuts` are, if not at 0.
    """

    key_rules: KeyRules
    counts: HashedCounts
    joiner: Ranker
    splitter: Ranker
    reviser: Ranker | None
    spaces: dict[str, bool] = field(default_factory=dict)
    cuts: dict[str, int] = field(default_factory=dict)

    def first_estimate(self, texts: Sequence[Split]) -> Pieces:
        pieces = written_pieces(texts)
        if not pieces.are_open.any():
            return pieces
        fenced = np.roll(np.concatenate([text.fenced() for text in texts]), -1)
        pieces = pieces._replace(probabilities=1 - self._joins(pieces) * ~fenced)
        for round_number in range(MAX_CUTS):
            pieces = self._split(pieces, is_first=not round_number)
        return pieces

    @cached_property
    def _caches(self) -> tuple[BatchCache[Gap, float], BatchCache[str, Cut]]:
        return BatchCache(), BatchCache()

    def _joins(self, pieces: Pieces) -> Array:
        written, gaps, places = pieces.gaps()
        asked = list(zip(picked(written, gaps[:, 0]), picked(written, gaps[:, 1]), gaps[:, 2].tolist(), strict=True))
        probabilities = np.array(self._caches[0].get(asked, self._join_probabilities), np.float32)
        return np.append(probabilities[places] * (np.diff(pieces.texts) == 0) * pieces.are_open[1:], np.float32(0))

    def _join_probabilities(self, gaps: list[Gap]) -> list[float]:
        left, right, spaced = zip(*gaps, strict=True)
        written, numbers = numbered(left + right)
        segments, (lefts, rights) = SegmentHashes(written, self.key_rules), numbers.reshape(2, -1)
        features = boundary_features(self.counts, segments, lefts, rights, np.array(spaced))
        probabilities = logistic(self.joiner.exact_scores(features)).tolist()
        if self.spaces:
            return [self.spaces.get(f"{a} {b}", own) for a, b, own in zip(left, right, probabilities, strict=True)]
        return probabilities

    def _likeliest_cuts(self, tokens: list[str]) -> list[Cut]:
        found, short = [(0, 0.0)] * len(tokens), np.flatnonzero(lengths(tokens) <= MAX_WORD_LENGTH)
        cuts = SplitCandidates(picked(tokens, short), self.key_rules, self.counts)
        if len(cuts.rows):
            features = boundary_features(self.counts, cuts.segments, cuts.left, cuts.right)
            shares = self.splitter.probabilities(features, cuts.rows)
            best = cheapest(cuts.rows, -200 * shares, 1)
            columns = short[cuts.rows[best]], cuts.places[best], shares[best]
            for number, place, probability in zip(*(column.tolist() for column in columns), strict=True):
                found[number] = place, probability
        decided = map(self.cuts.get, tokens)
        return [own if place is None else (place, place > 0) for own, place in zip(found, decided, strict=True)]

    def _split(self, pieces: Pieces, *, is_first: bool) -> Pieces:
        """After the first round, only what was split off is looked at again."""
        cut_off = ~pieces.written & (pieces.probabilities >= 0.5)
        tried = np.flatnonzero(pieces.are_open if is_first else cut_off | np.roll(cut_off, 1))
        written, numbers = numbered(picked(pieces.segments, tried))
        found = np.array(self._caches[1].get(written, self._likeliest_cuts), np.float32).reshape(-1, 2)
        places, probabilities = found[:, 0].astype(np.int64), found[:, 1]
        likely = probabilities[numbers] >= DOUBT
        cut, numbers, sizes = tried[likely], numbers[likely], np.ones(len(cut_off), np.int64)
        sizes[cut] = 2
        origins, firsts = np.repeat(np.arange(len(sizes)), sizes), cut + np.arange(len(cut))
        made = Pieces(picked(pieces.segments, origins), *(column[origins] for column in pieces[1:]))
        for first, place in zip(firsts.tolist(), places[numbers].tolist(), strict=True):
            made.segments[first : first + 2] = made.segments[first][:place], made.segments[first][place:]
        made.probabilities[firsts], made.written[firsts], made.spaced[firsts] = probabilities[numbers], False, False
        return made

    def revise(self, pieces: Pieces, tagger: TrainedTagger) -> Pieces:
        """After a round of tagging, in which each doubtful place is read both ways."""
        places = doubtful_places(pieces)
        if self.reviser is None or not len(places):
            return pieces
        probabilities = pieces.probabilities.copy()
        probabilities[places] = logistic(self.reviser.exact_scores(revision_features(pieces, places, tagger)))
        return pieces._replace(probabilities=probabilities)


def doubtful_places(pieces: Pieces) -> Array:
    return np.flatnonzero(np.abs(pieces.probabilities - 0.5) < 0.5 - DOUBT)


def revision_features(pieces: Pieces, places: Array, tagger: TrainedTagger) -> Array:
    """(places, features): the first estimate; how well the two sides are tagged apart and as one; how they recur."""
    ends = pieces.ends()
    words, firsts = words_of(pieces, ends)
    owners, texts = np.cumsum(ends) - ends, pieces.texts[firsts]
    left, right, bounds = owners[places], owners[places + 1], np.append(firsts, [len(ends)])
    starts = np.maximum(left - CONTEXT, np.searchsorted(texts, texts[left]))
    stops = np.minimum(right + 1 + CONTEXT, np.searchsorted(texts, texts[left], side="right"))
    versions = []
    for place, one, other, start, stop in zip(*(a.tolist() for a in (places, left, right, starts, stops)), strict=True):
        a = "".join(pieces.segments[bounds[one] : place + 1])
        b = "".join(pieces.segments[place + 1 : bounds[other + 1]])
        versions += [[*words[start:one], *middle, *words[other + 1 : stop]] for middle in ([a, b], [a + b])]
    sizes = lengths(versions)
    middles = (np.cumsum(sizes) - sizes).reshape(-1, 2).T + (left - starts)
    asked = np.stack([middles[0] - 1, middles[0], middles[0] + 1, middles[0] + 2, *(middles[1] + [[-1], [0], [1]])], 1)
    tagged = tagger.best_reading_features(versions, asked.clip(0, sizes.sum() - 1).ravel()).reshape(*asked.shape, -1)
    own = tagged[:, [1, 2, 5]][..., [COLUMN[name] for name in _REVISING]].reshape(len(places), -1)
    network = tagged[..., COLUMN["network"]]
    # A word at the edge of its text has no neighbour there.
    sides = np.column_stack([left > starts, right + 1 < stops]) * (network[:, [0, 3]] - network[:, [4, 6]])
    probabilities = pieces.probabilities[places]
    basics = [np.log(probabilities / (1 - probabilities)), pieces.written[places], sides.sum(axis=1)]
    recurring = recurrences(pieces, places, tagger.proposer.lexicon.key_rules)
    return np.column_stack([*basics, own, recurring]).astype(np.float32)


def recurrences(pieces: Pieces, places: Array, key_rules: KeyRules) -> Array:
    """(places, 4): log counts of the two pieces elsewhere as one, as two, and each without the other. A scribe mostly
    writes the same word elsewhere in his text too."""
    joined = map(str.__add__, picked(pieces.segments, places), picked(pieces.segments, places + 1))
    written, numbers = numbered([*pieces.segments, *joined])
    keys = numbered(key_rules.keys(list(map(folded, written))))[1][numbers]
    own, wholes = np.split(keys, [len(pieces.segments)])
    following = np.append(np.where(np.diff(pieces.texts) == 0, own[1:] + 1, 0), [0])
    pairs = distinct(own * (len(written) + 1) + following)[1]
    texts = pieces.texts[places]
    starts = np.maximum(places - RECURRENCE_REACH, np.searchsorted(pieces.texts, texts))
    ends = np.minimum(places + RECURRENCE_REACH + 1, np.searchsorted(pieces.texts, texts, side="right"))

    def nearby(kinds: Array, sought: Array) -> Array:
        ordered = np.sort(kinds * len(kinds) + np.arange(len(kinds)))
        first, last = (np.searchsorted(ordered, sought * len(kinds) + bound) for bound in (starts, ends))
        return last - first

    apart = nearby(pairs, pairs[places])
    whole, left, right = nearby(own, np.stack([wholes, own[places], own[places + 1]]))
    return np.log1p(np.column_stack([whole, apart - 1, left - apart, (right - apart).clip(min=0)]))
