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
from varkit.learn.ranker import Ranker
from varkit.progress import tracked
from varkit.tagger.folds import in_folds
from varkit.tagger.model import TrainedTagger
from varkit.tagger.separation.boundaries import Cuts, Runs, counted, evidence
from varkit.tagger.separation.pieces import Pieces, unspaced_ends, written_pieces
from varkit.tagger.separation.separator import DOUBT, Separator, doubtful, second_evidence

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


class _Stretch:
    def __init__(self, spacing: Sequence[str], key_rules: KeyRules) -> None:
        self.key_rules = key_rules
        self.words = ["".join(word.split()) for word in spacing if word]
        self.text = Split.of_raw("".join(spacing))
        self.pieces, self.gold = written_pieces([self.text]), unspaced_ends(self.words)
        self.ends = unspaced_ends(self.pieces.runs)
        self.is_joined = ~np.isin(self.ends, self.gold)[:-1]
        inner = self.gold[~np.isin(self.gold, self.ends) & (self.gold < self.ends[-1])]
        self.split_tokens = np.searchsorted(self.ends, inner)
        self.split_places = inner - np.append([0], self.ends)[self.split_tokens]

    @cached_property
    def counts(self) -> HashedCounts:
        runs = self.pieces.runs
        joined = [pair for pair, is_joined in zip(pairwise(runs), self.is_joined, strict=True) if is_joined]
        cuts = zip(self.split_tokens.tolist(), self.split_places.tolist(), strict=True)
        return counted(self.words, joined, [(runs[n][:place], runs[n][place:]) for n, place in cuts], self.key_rules)

    def joins(self, counts: HashedCounts, share: float) -> tuple[Array, ...]:
        """Examples: evidence, rows, right answers and importance."""
        written, gaps, places = self.pieces.gaps()
        kept, right, importance = _sample(np.bincount(places, self.is_joined), np.bincount(places), share)
        signs = evidence(counts, Runs(written, self.key_rules), *gaps[kept].T)
        return signs, np.arange(len(kept)), right, importance

    def splits(self, counts: HashedCounts, share: float) -> tuple[Array, ...]:
        written, numbers = numbered(self.pieces.runs)
        tokens, split = np.bincount(numbers), numbers[self.split_tokens]
        kept, _, importance = _sample(np.bincount(split, None, len(written)), tokens, share)
        cuts = Cuts.inside([written[number] for number in kept], self.key_rules, counts)
        made = np.sort(split << 16 | self.split_places)
        wanted = kept[cuts.rows] << 16 | cuts.places
        times = np.searchsorted(made, wanted, side="right") - np.searchsorted(made, wanted)
        right = times / np.maximum(tokens[kept], np.bincount(cuts.rows, times, len(kept)))[cuts.rows]
        having, rows = distinct(cuts.rows)
        return evidence(counts, cuts.runs, cuts.left, cuts.right), rows, right, importance[having]

    def are_right(self, pieces: Pieces) -> Array:
        return np.isin(unspaced_ends(pieces.runs), self.gold)


def _sample(changed: Array, tokens: Array, share: float) -> tuple[Array, Array, Array]:
    """All that the editor changed, and a share of the rest, which then weigh more."""
    probabilities = np.where(changed > 0, 1, np.minimum(1, share * tokens))
    kept = np.flatnonzero(np.random.default_rng(0).random(len(tokens)) < probabilities)
    return kept, (changed / tokens)[kept], (tokens**0.7 / probabilities)[kept]


def _fitted(examples: Sequence[tuple[Array, ...]]) -> Ranker:
    signs, rows, right, importance = zip(*examples, strict=True)
    offsets = np.cumsum([0, *map(len, importance)])
    numbers = np.concatenate([own + offset for own, offset in zip(rows, offsets, strict=False)])
    ranker = Ranker.starting_from(np.zeros(signs[0].shape[1]), -4, HIDDEN)
    if not len(numbers):
        return ranker
    return ranker.fitted(np.vstack(signs), numbers, np.concatenate(right), np.concatenate(importance), STEPS)


def train_separator(spacing: Sequence[str], key_rules: KeyRules, trial: TrainedTagger | None) -> Separator | None:
    """`spacing` is that of all the tagger's words, and `trial` has not seen their last fold."""
    folds = [[word for stretch in fold for word in stretch] for fold in in_folds(spacing)]
    stretches = [_Stretch(fold, key_rules) for fold in folds if any(fold)]
    if (
        sum((own.is_joined & own.pieces.spaced[:-1]).sum() + len(own.split_tokens) for own in stretches)
        < MIN_DIFFERENCES
    ):
        return None
    total = stretches[0].counts.plus(*(own.counts for own in stretches[1:]))
    share, joins, splits = ORDINARY_EXAMPLES / sum(len(own.words) for own in stretches), [], []
    for stretch in tracked(stretches, "Learning word separation"):
        others = total.plus(stretch.counts.times(-1))
        joins.append(stretch.joins(others, share))
        splits.append(stretch.splits(others, share))
    separator = Separator(key_rules, others, _fitted(joins), _fitted(splits), None)
    pieces, reviser = separator.first_estimate([stretch.text]), None
    if trial and len(places := doubtful(pieces)) >= MIN_DOUBTFUL:
        signs = second_evidence(pieces, places, trial)
        reviser = Ranker.starting_from(np.eye(signs.shape[1])[0], 0, 4)
        reviser = reviser.fitted(signs, np.arange(len(places)), stretch.are_right(pieces)[places], np.ones(len(places)))
    return replace(separator, counts=total, reviser=reviser)


def adapted_separator(separator: Separator, spacing: Sequence[str], weight: int) -> Separator:
    """What the user does the same way throughout is decided, unless the separator is sure of it by itself."""
    if not any(spacing):
        return separator
    stretch = _Stretch(spacing, separator.key_rules)
    separator = replace(separator, counts=separator.counts.plus(stretch.counts.times(weight)))
    pieces, runs = separator.first_estimate([stretch.text]), stretch.pieces.runs
    tokens = pieces.tokens()
    unsure = np.abs(pieces.probabilities - stretch.are_right(pieces)) > DOUBT
    missed = ~np.isin(stretch.gold, unspaced_ends(pieces.runs))
    gaps = {" ".join(runs[n : n + 2]) for n in tokens[unsure & pieces.written].tolist()}
    cut = {
        runs[n] for n in [*tokens[unsure & ~pieces.written], *np.searchsorted(stretch.ends[:-1], stretch.gold[missed])]
    }
    firsts = dict(zip(stretch.split_tokens[::-1].tolist(), stretch.split_places[::-1].tolist(), strict=True))
    spaces = zip(map(" ".join, pairwise(runs)), stretch.is_joined.tolist(), strict=True)
    cuts = ((run, firsts.get(number, 0)) for number, run in enumerate(runs))
    return replace(separator, spaces=_agreed(separator.spaces, spaces, gaps), cuts=_agreed(separator.cuts, cuts, cut))


def _agreed(old: dict[str, Item], choices: Iterable[tuple[str, Item]], wanted: set[str]) -> dict[str, Item]:
    made = defaultdict(set)
    for key, choice in choices:
        if key in wanted or key in old:
            made[key].add(choice)
    return {k: v for k, v in old.items() if k not in made} | {k: own.pop() for k, own in made.items() if len(own) == 1}
