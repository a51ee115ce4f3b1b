"""Adapting a normaliser to a user's corrected words.

The user's pairs outrank the model's. Where the corrections show a habit, such as writing *-ed* for the model's *-'d*,
the model's own pairs are rewritten to match. The tables are then learned again, and the weights move a little.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from operator import eq, ne

import numpy as np
from rapidfuzz.distance import Prefix

from varkit.arrays import picked
from varkit.corpus.passage import LINE
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.candidates import CandidateSearch
from varkit.engine.matching.character_model import aligned_units
from varkit.engine.matching.matcher import Matcher
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule
from varkit.normaliser.decisions import Decisions, NormaliserOptions
from varkit.normaliser.examples import Examples
from varkit.normaliser.model import TrainedNormaliser

MIN_WORDS, MIN_AGREEMENT = 2, 0.7  # for a habit
MAX_ENDING = 3
MIN_SHARE, MIN_COUNT = 0.01, 50  # for each of two readings that the model already chooses between by context
BASE_WEIGHT = 3  # in corrected words: what the model's shares of a form's readings are worth
MAX_REPEATS = 4  # of the user's pairs, for the character model


def adapt(
    base: TrainedNormaliser, examples: Examples, variants: Counter[Pair], words: Collection[str], rules: Sequence[Rule]
) -> tuple[TrainedNormaliser, dict[str, str]]:
    """The adapted normaliser, and the habits that it took on. `words` and `rules` are added to the model's."""
    methods = base.matcher.methods
    vocabulary = methods.vocabulary.listing(words)
    listed = vocabulary.index.numbers
    missed, names = _missed(base, examples)
    corrections = Counter({pair: count for pair, count in examples.pairs().items() if pair[0] not in names}) + variants
    corrected, missed = _by_form(corrections), missed | {form for form, _ in variants}
    read = zip(corrected, base.read_forms(list(corrected)), strict=True)
    answers = {form: reading.ranked[0][0] if reading.ranked else form for form, reading in read}
    habits = _habits([(answers[form], norm) for form, norm in corrections], listed)
    known: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (form, norm), count in methods.known.pairs(methods.vocabulary.index.words).items():
        known[form][_by_habit(norm, habits, listed)] += count
    in_use = {norm for readings in known.values() for norm, count in readings.items() if count > 1}
    decisions = {form: word for form, word in base.matcher.decisions.items() if form not in missed}
    for form, readings in corrected.items():
        (word, count), *others = readings.items()
        # That one known word was once read as another, *least* as *last*, says little about the next time.
        by_chance = count == 1 and word != form and {form, word.replace("'", "")} <= in_use
        if form in missed and not (others or by_chance or _goes_by_context(form, known[form], word)):
            decisions[form] = word
        known[form] = _blended(known[form], readings, BASE_WEIGHT if form in missed and not by_chance else math.inf)
    pairs = {(form, norm): count for form, readings in known.items() for norm, count in readings.items()}
    taught = sorted(pairs) + sorted(corrections) * min(MAX_REPEATS, len(pairs) // (len(corrections) + 1) - 1)
    forms, norms = [form for form, _ in taught], [norm for _, norm in taught]
    costs = EditCosts.fit(forms, norms)
    vocabulary = vocabulary.including(norms).limited_to(set(norms))
    adapted = CandidateSearch.fit(
        pairs, vocabulary, [*rules, *methods.rules], costs, aligned_units(costs, forms, norms)
    )
    new = {
        form: max(own, key=own.__getitem__)
        for form, own in corrected.items()
        if form not in methods.known.forms.numbers
    }
    matcher = Matcher(adapted, base.matcher.reweighed(new), decisions)
    conventions = replace(base.conventions, kept_names=sorted({*base.conventions.kept_names} - missed | names))
    return replace(base, matcher=matcher, conventions=conventions, generator=None), habits


def _missed(base: TrainedNormaliser, examples: Examples) -> tuple[set[str], set[str]]:
    """The forms that the model gets wrong somewhere, and those of them that are only ever names left unchanged."""
    passage = examples.passage
    decided = Decisions(passage, base.read(passage), base.conventions, NormaliserOptions(), {})
    golds = picked(examples.folded_norms, examples.answers)
    wrong = np.array(list(map(ne, picked(decided.modern, decided.chosen), golds)), bool) & examples.usable
    staying = np.array(list(map(eq, passage.forms, golds)), bool) & passage.capitalised
    missed, inside, other = (
        set(picked(passage.folded, passage.ids[among])) for among in (wrong, wrong & (passage.gaps < LINE), ~staying)
    )
    return missed, inside - other


def _goes_by_context(form: str, readings: Mapping[str, float], word: str) -> bool:
    often = [norm for norm, count in readings.items() if count >= max(MIN_COUNT, MIN_SHARE * sum(readings.values()))]
    return form.isalpha() and word in often and len(often) > 1


def _by_form(pairs: Mapping[Pair, float]) -> dict[str, dict[str, float]]:
    readings: dict[str, dict[str, float]] = defaultdict(dict)
    for (form, norm), count in pairs.items():
        readings[form][norm] = count
    return readings


def _blended(before: Mapping[str, float], corrected: Mapping[str, float], most: float) -> dict[str, float]:
    total, own = sum(before.values()), sum(corrected.values())
    weight = min(most, total)
    mixed = {
        norm: corrected.get(norm, 0) + weight * before.get(norm, 0) / (total or 1) for norm in [*before, *corrected]
    }
    return {norm: count * (total + own) / (weight + own) for norm, count in mixed.items()}


def _habits(answered: Sequence[Pair], listed: Container[str]) -> dict[str, str]:
    """Endings that the user changes in the model's answers, in most of the words where that makes a word."""
    changes = Counter(
        (answer[shared:], norm[shared:])
        for answer, norm in set(answered)
        if answer != norm
        and norm in listed
        and 2 <= (shared := Prefix.similarity(answer, norm)) >= max(len(answer), len(norm)) - MAX_ENDING
    )
    habits: dict[str, str] = {}
    for (ending, new), count in sorted(changes.items(), key=lambda item: (-item[1], item[0])):
        if count >= MIN_WORDS and ending:
            declined = sum(answer == norm != _by_habit(answer, {ending: new}, listed) for answer, norm in set(answered))
            if count >= MIN_AGREEMENT * (count + declined):
                habits.setdefault(ending, new)
    return habits


def _by_habit(word: str, habits: Mapping[str, str], listed: Container[str]) -> str:
    changed = (word.removesuffix(ending) + new for ending, new in habits.items() if word[2:].endswith(ending))
    return next((one for one in changed if one in listed), word)
