"""Training a normaliser. The ranker and the context learn from words that the tables of evidence never saw."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from varkit.arrays import Array, batches_by_length, picked
from varkit.corpus.passage import Passage
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.candidates import STARTING_WEIGHTS, Candidates, CandidateSearch
from varkit.engine.matching.character_model import aligned_units
from varkit.engine.matching.matcher import BATCH, Matcher, Ranked, best_of, probabilities_of
from varkit.engine.matching.rule_pairs import made_by_rules
from varkit.engine.matching.vocabulary import Vocabulary
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule
from varkit.errors import InputError
from varkit.learn.folds import blocked_folds
from varkit.learn.ranker import Ranker
from varkit.normaliser.age import Age, grades
from varkit.normaliser.context import Context
from varkit.normaliser.conventions import parts_of_joined
from varkit.normaliser.examples import Examples
from varkit.normaliser.facts import Facts, standing_of
from varkit.normaliser.habits import Habits
from varkit.normaliser.hands import hands_of, typical_hands
from varkit.normaliser.model import TrainedNormaliser, described, telling
from varkit.normaliser.readings import CHOICES, Readings, laid_out
from varkit.progress import tracked, working

FOLDS = 5
BLOCKS, MIN_BLOCK = 1000, 200  # runs of words are held out together, so that a text's names are new
MAX_UNSEEN = 6000  # forms that are searched for in one fold


@dataclass(frozen=True)
class Resources:
    """What training may use beside the examples. `variants` are pairs without a context."""

    vocabulary: Vocabulary
    letter_rules: Sequence[Rule]
    variants: Mapping[Pair, float] = field(default_factory=dict)
    foreign: Sequence[str] = ()
    names: Collection[str] = ()


@dataclass
class _Fold:
    """The forms of the held-out words, judged by the rest."""

    held_out: Array
    methods: CandidateSearch
    batches: list[tuple[list[str], Candidates]]


def train(examples: Examples, resources: Resources) -> tuple[TrainedNormaliser, dict[str, float]]:
    """The normaliser, and how its matcher did on the held-out words."""
    words = int(examples.usable.sum())
    if words < FOLDS:
        raise InputError(f"Training needs at least {FOLDS} words. For so few, use --variants or --base.")
    with working("Aligning letters"):
        pairs = examples.pairs()
        known = pairs + Counter(resources.variants) + parts_of_joined(pairs)
        imagined = made_by_rules(resources.vocabulary, resources.letter_rules)
        taught = sorted({*known, *imagined})
        forms, norms = [form for form, _ in taught], [norm for _, norm in taught]
        vocabulary = resources.vocabulary.including({norm for _, norm in known})
        costs = EditCosts.fit(forms, norms)
        units = aligned_units(costs, forms, norms)

    def methods_from(own: Counter[Pair]) -> CandidateSearch:
        listed = vocabulary if own is known else vocabulary.limited_to({norm for _, norm in own})
        rows = [pair in own or pair not in known for pair in taught]
        return CandidateSearch.fit(own, listed, resources.letter_rules, costs, units[rows])

    # Folds take turns by usable words, so that none is empty.
    block = max(1, words // BLOCKS, min(MIN_BLOCK, words // (5 * FOLDS)))
    turns = blocked_folds(examples.usable, FOLDS, block)
    folds = [
        _tried(examples, turns == number, methods_from(examples.pairs(turns != number)))
        for number in tracked(range(FOLDS), "Trying held-out words")
    ]
    with working("Weighing the evidence"):
        ranker = _ranker(examples, folds)
    with working("Learning from context"):
        context, habits, rate, quality = _context(examples, folds, ranker, sorted(resources.names))
        matcher = Matcher(methods_from(known), ranker)
    return TrainedNormaliser(matcher, context, Age(rate, list(resources.foreign)), habits=habits), quality


def _tried(examples: Examples, held_out: Array, methods: CandidateSearch) -> _Fold:
    forms = sorted({form for form, _ in examples.pairs(held_out)})
    unseen = [form for form in forms if form not in methods.known.forms.numbers]
    skipped = set(picked(unseen, np.random.default_rng(0).permutation(len(unseen))[MAX_UNSEEN:]))
    forms = [form for form in forms if form not in skipped]
    batches = [picked(forms, numbers) for numbers in batches_by_length(forms, BATCH)]
    return _Fold(held_out, methods, [(batch, methods.gather(batch)) for batch in batches])


def _ranker(examples: Examples, folds: Sequence[_Fold]) -> Ranker:
    parts = []
    for fold in folds:
        pairs, totals = examples.pairs(fold.held_out), Counter[str]()
        for (form, _), count in pairs.items():
            totals[form] += count
        for forms, candidates in fold.batches:
            tokens = np.array([totals[form] for form in forms])
            right = [pairs.get(pair, 0) for pair in zip(picked(forms, candidates.rows), candidates.words, strict=True)]
            parts.append((candidates.evidence, np.bincount(candidates.rows), right / tokens[candidates.rows], tokens))
    evidence, sizes, shares, tokens = map(np.concatenate, zip(*parts, strict=True))
    start = Ranker.starting_from(STARTING_WEIGHTS)
    return start.fitted(
        np.ascontiguousarray(evidence), np.repeat(np.arange(len(sizes)), sizes), shares, np.sqrt(tokens)
    )


def _context(
    examples: Examples, folds: Sequence[_Fold], ranker: Ranker, names: list[str]
) -> tuple[Context, Habits, float, dict[str, float]]:
    centres = typical_hands(examples.passage)
    hands = hands_of(examples.passage, centres)
    facts, old, tried = _held_out_facts(examples.passage, folds, ranker, set(names), hands)
    numbers = {norm: number for number, norm in enumerate(examples.folded_norms)}
    answers = np.array([numbers[norm] for norm in examples.folded_norms])[examples.answers]
    offered = np.array([numbers.get(choice, -1) if choice else -1 for choice in facts.readings.choices])
    hits = offered.reshape(-1, CHOICES)[facts.readings.kinds] == answers[:, None]
    right, usable = np.where(hits.any(axis=1), hits.argmax(axis=1), -1), examples.usable & tried
    correct, seen = facts.readings.probabilities.argmax(axis=1) == right, facts.seen > 0
    parts = {"seen_accuracy": usable & seen, "unseen_accuracy": usable & ~seen}
    quality = {name: round(float(correct[among].mean()), 4) for name, among in parts.items() if among.any()}
    habits = Habits.fit(centres, folds[0].methods.speller.costs, facts.readings, hands, usable & ~seen, right)
    return Context.fit(examples, facts, right, usable, names), habits, float(old.mean()), quality


def _held_out_facts(
    passage: Passage, folds: Sequence[_Fold], ranker: Ranker, names: set[str], hands: Array
) -> tuple[Facts, Array, Array]:
    """The passage as its folds read it, which words are evidently old, and which were tried at all."""
    kinds, turns = np.zeros((2, len(passage)), np.int64)
    choices: list[str] = []
    parts = []
    for number, fold in enumerate(folds):
        ranked: dict[str, Ranked] = {}
        for batch, candidates in fold.batches:
            ranked |= best_of(batch, candidates, probabilities_of(candidates, ranker), CHOICES)
        types, places = np.unique(passage.ids[fold.held_out], return_inverse=True)
        kinds[fold.held_out], turns[fold.held_out] = places + len(choices) // CHOICES, number
        forms = picked(passage.folded, types)
        read = described(fold.methods, forms, [ranked.get(form, []) for form in forms])
        own, probabilities = laid_out(forms, [reading.ranked for reading in read])
        flags = np.array([(reading.seen, reading.evidently_old, bool(reading.ranked)) for reading in read])
        parts.append((probabilities, flags, standing_of(own, fold.methods.vocabulary.index.numbers, names)))
        choices += own
    probabilities, flags, standing = map(np.concatenate, zip(*parts, strict=True))
    seen, old, tried = flags[kinds].T
    old = telling(passage, old)
    readings = Readings(choices, kinds, probabilities[kinds], np.ones(len(passage)))
    facts = Facts(passage, readings, seen, grades(passage, old), standing, hands)
    facts.folds = turns
    return facts, old, tried
