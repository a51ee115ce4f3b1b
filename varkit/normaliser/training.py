"""Training a normaliser by cross-fitting: the ranker and the rerankers learn from words held out of the tables."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, batches_by_length, picked
from varkit.corpus.passage import Passage
from varkit.engine.matching.candidates import Candidates, CandidateSearch, untrained_ranker
from varkit.engine.matching.character_model import learn_alignments
from varkit.engine.matching.matcher import BATCH, Ranked, TrainedMatcher, best_of, probabilities_of
from varkit.engine.matching.vocabulary import ModernVocabulary
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule
from varkit.errors import InputError
from varkit.learn.folds import blocked_folds
from varkit.learn.ranker import STEPS, Ranker
from varkit.normaliser.context_reranker import ContextFeaturiser, ContextReranker, listing_of
from varkit.normaliser.conventions import parts_of_joined
from varkit.normaliser.examples import TrainingWords
from varkit.normaliser.model import TrainedNormaliser, form_readings, without_names
from varkit.normaliser.old_spelling import OldSpellingDetector, density_bins
from varkit.normaliser.readings import CHOICES, Readings, choice_table
from varkit.normaliser.style_reranker import StyleReranker, cluster_styles, styles_of
from varkit.progress import tracked, working

FOLDS = 5
BLOCKS, MIN_BLOCK = 1000, 200  # runs of words are held out together, so that a text's names are new
MAX_UNSEEN = 6000  # forms that are searched for in one fold
GENERAL_STEPS, TYPICAL_QUANTILE = 4 * STEPS, 0.75
WORDS_PER_RULE, COMMON_WORDS = 40, 10_000  # for synthetic pairs


@dataclass(frozen=True)
class Resources:
    """What training may use beside the examples. `variants` are pairs without a context."""

    vocabulary: ModernVocabulary
    letter_rules: Sequence[Rule]
    variants: Mapping[Pair, float] = field(default_factory=dict)
    foreign: Sequence[str] = ()
    names: Collection[str] = ()


class _Fold(NamedTuple):
    """The candidates for the held-out words, from a search that was fitted on the rest."""

    held_out: Array
    search: CandidateSearch
    batches: list[tuple[list[str], Candidates]]


def train(
    examples: TrainingWords, resources: Resources, *, general: bool
) -> tuple[TrainedNormaliser, dict[str, float]]:
    """The normaliser, and how its matcher did on the held-out words.

    A `general` model is for texts unlike its own. Its ranker learns for longer, from a wider beam's candidates. And it
    reranks by style only in stretches like the typical ones of its training text, since elsewhere that does harm.
    """
    words = int(examples.usable.sum())
    if words < FOLDS:
        raise InputError(f"Training needs at least {FOLDS} words. For so few, use --variants or --base.")
    with working("Aligning letters"):
        pairs = examples.pairs()
        known = pairs + Counter(resources.variants) + parts_of_joined(pairs)
        synthetic = _synthetic_pairs(resources.vocabulary, resources.letter_rules)
        taught = sorted({*known, *synthetic})
        vocabulary = resources.vocabulary.including({norm for _, norm in known})
        costs, units = learn_alignments(taught)

    def fit_search(own: Counter[Pair]) -> CandidateSearch:
        listed = vocabulary if own is known else vocabulary.limited_to({norm for _, norm in own})
        rows = [pair in own or pair not in known for pair in taught]
        return CandidateSearch.fit(own, listed, resources.letter_rules, costs, units[rows])

    # Folds take turns by usable words, so that none is empty.
    block = max(1, words // BLOCKS, min(MIN_BLOCK, words // (5 * FOLDS)))
    fold_of = blocked_folds(examples.usable, FOLDS, block)
    folds = [
        _search_fold(examples, fold_of == number, fit_search(examples.pairs(fold_of != number)), general)
        for number in tracked(range(FOLDS), "Trying held-out words")
    ]
    with working("Fitting the ranker"):
        ranker = _fit_ranker(examples, folds, GENERAL_STEPS if general else STEPS)
    with working("Learning from context"):
        passage, names = examples.passage, sorted(resources.names)
        styles, distances = styles_of(passage, centres := cluster_styles(passage))
        featuriser, old, tried = _held_out_features(passage, folds, ranker, set(names), styles)
        right = _right_choices(examples, featuriser.readings)
        usable, seen = examples.usable & tried, featuriser.seen > 0
        correct = featuriser.readings.probabilities.argmax(axis=1) == right
        by_style = StyleReranker.fit(centres, costs, featuriser.readings, styles, usable & ~seen, right)
        if general:
            by_style = replace(by_style, max_distance=float(np.quantile(distances, TYPICAL_QUANTILE)))
        by_context = ContextReranker.fit(examples, featuriser, right, usable, names)
        matcher = TrainedMatcher(fit_search(known), ranker)
    parts = {"seen_accuracy": usable & seen, "unseen_accuracy": usable & ~seen}
    quality = {name: round(float(correct[among].mean()), 4) for name, among in parts.items() if among.any()}
    detector = OldSpellingDetector(float(old.mean()), list(resources.foreign))
    return TrainedNormaliser(matcher, by_context, detector, by_style), quality


def _search_fold(examples: TrainingWords, held_out: Array, search: CandidateSearch, wide: bool) -> _Fold:
    forms = sorted({form for form, _ in examples.pairs(held_out)})
    unseen = [form for form in forms if form not in search.known.forms.numbers]
    skipped = set(picked(unseen, np.random.default_rng(0).permutation(len(unseen))[MAX_UNSEEN:]))
    forms = [form for form in forms if form not in skipped]
    batches = [picked(forms, numbers) for numbers in batches_by_length(forms, BATCH)]
    return _Fold(held_out, search, [(batch, search.gather(batch, wide=wide)) for batch in batches])


def _fit_ranker(examples: TrainingWords, folds: Sequence[_Fold], steps: int) -> Ranker:
    parts = []
    for fold in folds:
        pairs, totals = examples.pairs(fold.held_out), Counter[str]()
        for (form, _), count in pairs.items():
            totals[form] += count
        for forms, candidates in fold.batches:
            tokens = np.array([totals[form] for form in forms])
            right = [pairs.get(pair, 0) for pair in zip(picked(forms, candidates.rows), candidates.words, strict=True)]
            parts.append((candidates.features, np.bincount(candidates.rows), right / tokens[candidates.rows], tokens))
    features, sizes, shares, tokens = map(np.concatenate, zip(*parts, strict=True))
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return untrained_ranker().fitted(np.ascontiguousarray(features), rows, shares, np.sqrt(tokens), steps)


def _right_choices(examples: TrainingWords, readings: Readings) -> Array:
    """For each word the number of its right choice, or -1 if it has none."""
    numbers = {norm: number for number, norm in enumerate(examples.folded_norms)}
    answers = np.array([numbers[norm] for norm in examples.folded_norms])[examples.answers]
    offered = np.array([numbers.get(choice, -1) if choice else -1 for choice in readings.choices])
    hits = offered.reshape(-1, CHOICES)[readings.types] == answers[:, None]
    return np.where(hits.any(axis=1), hits.argmax(axis=1), -1)


def _held_out_features(
    passage: Passage, folds: Sequence[_Fold], ranker: Ranker, names: set[str], styles: Array
) -> tuple[ContextFeaturiser, Array, Array]:
    """The passage as its folds read it, which words are evidently old, and which were tried at all."""
    types, fold_of = np.zeros((2, len(passage)), np.int64)
    choices: list[str] = []
    parts = []
    for number, fold in enumerate(folds):
        ranked: dict[str, Ranked] = {}
        for batch, candidates in fold.batches:
            ranked |= best_of(batch, candidates, probabilities_of(candidates, ranker), CHOICES)
        held_out_types, places = np.unique(passage.ids[fold.held_out], return_inverse=True)
        types[fold.held_out], fold_of[fold.held_out] = places + len(choices) // CHOICES, number
        forms = picked(passage.folded, held_out_types)
        read = form_readings(fold.search, forms, [ranked.get(form, []) for form in forms])
        own, probabilities = choice_table(forms, [reading.ranked for reading in read])
        flags = np.array([(reading.seen, reading.evidently_old, bool(reading.ranked)) for reading in read])
        parts.append((probabilities, flags, listing_of(own, fold.search.vocabulary.index.numbers, names)))
        choices += own
    probabilities, flags, listing = map(np.concatenate, zip(*parts, strict=True))
    seen, old, tried = flags[types].T
    old = without_names(passage, old)
    readings = Readings(choices, types, probabilities[types], np.ones(len(passage)))
    featuriser = ContextFeaturiser(passage, readings, seen, density_bins(passage, old), listing, styles)
    featuriser.folds = fold_of
    return featuriser, old, tried


def _synthetic_pairs(vocabulary: ModernVocabulary, rules: Sequence[Rule]) -> list[Pair]:
    """Data augmentation, to teach the character model the letter rules also where no real pair does: common words,
    each with one rule applied backwards, where that makes no other word."""
    shuffled = np.random.default_rng(0).permutation(len(vocabulary.commonness))
    common = shuffled[np.argsort(-vocabulary.commonness[shuffled].astype(int), kind="stable")][:COMMON_WORDS]
    lines = "\n".join(["", *picked(vocabulary.index.words, common), ""])
    pairs: list[Pair] = []
    for rule in rules:
        if rule.source not in ("V", "C", "M"):
            sites = Rule(rule.target, rule.source, rule.context).pattern(set(lines)).finditer(lines, 1)
            made = (_reverse_rule(lines, *site.span(), rule.source) for site in sites)
            unlisted = (pair for pair in made if all(pair) and pair[0] not in vocabulary.index.numbers)
            pairs += islice(unlisted, WORDS_PER_RULE)
    return pairs


def _reverse_rule(lines: str, start: int, end: int, letters: str) -> Pair:
    first, last = lines.rfind("\n", 0, start) + 1, max(lines.find("\n", end), end)
    return lines[first:start] + letters + lines[end:last], lines[first:last]
