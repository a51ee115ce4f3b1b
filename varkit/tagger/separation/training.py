"""Learning word separation from a corpus that has both the scribe's spaces and the editor's words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from varkit.arrays import Array, Item, distinct, numbered
from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.counts import HashedCounts
from varkit.learn.ranker import Ranker, RankingExamples
from varkit.progress import tracked
from varkit.tagger.folds import in_folds
from varkit.tagger.model import TrainedTagger
from varkit.tagger.separation.boundaries import SegmentHashes, SplitCandidates, boundary_features, count_events
from varkit.tagger.separation.pieces import Pieces, unspaced_ends, written_pieces
from varkit.tagger.separation.separator import DOUBT, Separator, doubtful_places, revision_features
from varkit.tagger.training import CORRECTION_WEIGHT

MIN_DIFFERENCES, MIN_DOUBTFUL = 10, 50
ORDINARY_EXAMPLES = 40_000  # of the places where the scribe is right, which are most
HIDDEN, STEPS = 64, 7000


def spacing_of(document: Document, *, always: bool = False) -> list[str]:
    """Each word as it is written, after its space if it has one. All are empty if the text is just its words,
    unless they are `always` wanted."""
    if not always and document.text.split() == " ".join([word.form for word in document.words]).split():
        return [""] * len(document.words)
    written, last = [], 0
    for span in document.word_spans():
        written.append(" " * (span[0] != last or not last) + document.text[slice(*span)] if span else "")
        last = span[1] if span else last
    return written


class _SpacedText:
    """A text as the scribe spaced it, with the editor's word boundaries as the gold standard."""

    def __init__(self, spacing: Sequence[str], key_rules: KeyRules) -> None:
        self.key_rules = key_rules
        self.words = ["".join(word.split()) for word in spacing if word]
        self.split = Split.of_raw("".join(spacing))
        self.pieces, self.gold = written_pieces([self.split]), unspaced_ends(self.words)
        self.ends = unspaced_ends(self.pieces.segments)
        self.is_joined = ~np.isin(self.ends, self.gold)[:-1]
        inner = self.gold[~np.isin(self.gold, self.ends) & (self.gold < self.ends[-1])]
        self.split_tokens = np.searchsorted(self.ends, inner)
        self.split_places = inner - np.append([0], self.ends)[self.split_tokens]

    @cached_property
    def counts(self) -> HashedCounts:
        segments = self.pieces.segments
        joined = [pair for pair, is_joined in zip(pairwise(segments), self.is_joined, strict=True) if is_joined]
        cuts = zip(self.split_tokens.tolist(), self.split_places.tolist(), strict=True)
        split = [(segments[n][:place], segments[n][place:]) for n, place in cuts]
        return count_events(self.words, joined, split, self.key_rules)

    def joins(self, counts: HashedCounts, share: float) -> RankingExamples:
        written, gaps, places = self.pieces.gaps()
        kept, right, importance = _sample(np.bincount(places, self.is_joined), np.bincount(places), share)
        features = boundary_features(counts, SegmentHashes(written, self.key_rules), *gaps[kept].T)
        return features, np.arange(len(kept)), right, importance

    def splits(self, counts: HashedCounts, share: float) -> RankingExamples:
        written, numbers = numbered(self.pieces.segments)
        tokens, split = np.bincount(numbers), numbers[self.split_tokens]
        kept, _, importance = _sample(np.bincount(split, None, len(written)), tokens, share)
        cuts = SplitCandidates([written[number] for number in kept], self.key_rules, counts)
        made = np.sort(split << 16 | self.split_places)
        wanted = kept[cuts.rows] << 16 | cuts.places
        times = np.searchsorted(made, wanted, side="right") - np.searchsorted(made, wanted)
        right = times / np.maximum(tokens[kept], np.bincount(cuts.rows, times, len(kept)))[cuts.rows]
        having, rows = distinct(cuts.rows)
        return boundary_features(counts, cuts.segments, cuts.left, cuts.right), rows, right, importance[having]

    def are_right(self, pieces: Pieces) -> Array:
        return np.isin(unspaced_ends(pieces.segments), self.gold)


def _sample(changed: Array, tokens: Array, share: float) -> tuple[Array, Array, Array]:
    """Negative downsampling: all that the editor changed, and a share of the rest, which then weigh more."""
    probabilities = np.where(changed > 0, 1, np.minimum(1, share * tokens))
    kept = np.flatnonzero(np.random.default_rng(0).random(len(tokens)) < probabilities)
    return kept, (changed / tokens)[kept], (tokens**0.7 / probabilities)[kept]


def _fit_ranker(examples: Sequence[RankingExamples]) -> Ranker:
    return Ranker.starting_from(np.zeros(examples[0][0].shape[1]), -4, HIDDEN).fitted_to_batches(examples, STEPS)


def train_separator(spacing: Sequence[str], key_rules: KeyRules, trial: TrainedTagger | None) -> Separator | None:
    """`spacing` is that of all the tagger's words, and `trial` has not seen their last fold."""
    folds = [[word for text in fold for word in text] for fold in in_folds(spacing)]
    texts = [_SpacedText(fold, key_rules) for fold in folds if any(fold)]
    differences = sum((own.is_joined & own.pieces.spaced[:-1]).sum() + len(own.split_tokens) for own in texts)
    if differences < MIN_DIFFERENCES:
        return None
    total = texts[0].counts.plus(*(own.counts for own in texts[1:]))
    share, joins, splits = ORDINARY_EXAMPLES / sum(len(own.words) for own in texts), [], []
    for text in tracked(texts, "Learning word separation"):
        others = total.plus(text.counts.times(-1))
        joins.append(text.joins(others, share))
        splits.append(text.splits(others, share))
    separator = Separator(key_rules, others, _fit_ranker(joins), _fit_ranker(splits), None)
    pieces, reviser = separator.first_estimate([text.split]), None
    if trial and len(places := doubtful_places(pieces)) >= MIN_DOUBTFUL:
        features = revision_features(pieces, places, trial)
        reviser = Ranker.starting_from(np.eye(features.shape[1])[0], 0, 4)
        reviser = reviser.fitted(features, np.arange(len(places)), text.are_right(pieces)[places], np.ones(len(places)))
    return replace(separator, counts=total, reviser=reviser)


def adapt_separator(separator: Separator, spacing: Sequence[str]) -> Separator:
    """What the user does the same way throughout is decided, unless the separator is sure of it by itself."""
    if not any(spacing):
        return separator
    text = _SpacedText(spacing, separator.key_rules)
    separator = replace(separator, counts=separator.counts.plus(text.counts.times(CORRECTION_WEIGHT)))
    pieces, segments = separator.first_estimate([text.split]), text.pieces.segments
    tokens = pieces.tokens()
    unsure = np.abs(pieces.probabilities - text.are_right(pieces)) > DOUBT
    missed = ~np.isin(text.gold, unspaced_ends(pieces.segments))
    gaps = {" ".join(segments[n : n + 2]) for n in tokens[unsure & pieces.written].tolist()}
    miscut = [*tokens[unsure & ~pieces.written], *np.searchsorted(text.ends[:-1], text.gold[missed])]
    cut = {segments[n] for n in miscut}
    firsts = dict(zip(text.split_tokens[::-1].tolist(), text.split_places[::-1].tolist(), strict=True))
    spaces = zip(map(" ".join, pairwise(segments)), text.is_joined.tolist(), strict=True)
    cuts = ((segment, firsts.get(number, 0)) for number, segment in enumerate(segments))
    separator = replace(separator, spaces=_unanimous(separator.spaces, spaces, gaps))
    return replace(separator, cuts=_unanimous(separator.cuts, cuts, cut))


def _unanimous(old: dict[str, Item], choices: Iterable[tuple[str, Item]], wanted: set[str]) -> dict[str, Item]:
    made = defaultdict(set)
    for key, choice in choices:
        if key in wanted or key in old:
            made[key].add(choice)
    return {k: v for k, v in old.items() if k not in made} | {k: own.pop() for k, own in made.items() if len(own) == 1}
