"""Adapting a normaliser to a user's corrected words.

The user's pairs outrank the model's. Where the corrections show a suffix rule, such as *-ed* for the model's *-'d*,
the model's own pairs are rewritten to match. The tables are then learned again, and the ranker is updated online.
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
from varkit.engine.matching.candidates import CandidateSearch
from varkit.engine.matching.character_model import learn_alignments
from varkit.engine.matching.matcher import TrainedMatcher
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule
from varkit.normaliser.decisions import WordDecisions
from varkit.normaliser.examples import TrainingWords
from varkit.normaliser.model import TrainedNormaliser
from varkit.normaliser.options import NormaliserOptions

MIN_WORDS, MIN_AGREEMENT = 2, 0.7  # for a suffix rule
MAX_ENDING = 3
MIN_SHARE, MIN_COUNT = 0.01, 50  # for each of two readings that the model already chooses between by context
BASE_WEIGHT = 3  # in corrected words: what the model's shares of a form's readings are worth
MAX_REPEATS = 4  # of the user's pairs, for the character model


def adapt(
    base: TrainedNormaliser,
    examples: TrainingWords,
    variants: Counter[Pair],
    words: Collection[str],
    rules: Sequence[Rule],
) -> tuple[TrainedNormaliser, dict[str, str]]:
    """The adapted normaliser, and the suffix rules that it took on. `words` and `rules` are added to the model's."""
    search = base.matcher.search
    vocabulary = search.vocabulary.with_listed(words)
    listed = vocabulary.index.numbers
    missed, names = _wrong_forms(base, examples)
    corrections = Counter({pair: count for pair, count in examples.pairs().items() if pair[0] not in names}) + variants
    corrected, missed = _by_form(corrections), missed | {form for form, _ in variants}
    read = zip(corrected, base.read_forms(list(corrected)), strict=True)
    answers = {form: reading.ranked[0][0] if reading.ranked else form for form, reading in read}
    suffix_rules = _suffix_rules([(answers[form], norm) for form, norm in corrections], listed)
    known: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (form, norm), count in search.known.pairs(search.vocabulary.index.words).items():
        known[form][_apply_suffix_rules(norm, suffix_rules, listed)] += count
    in_use = {norm for readings in known.values() for norm, count in readings.items() if count > 1}
    decisions = {form: word for form, word in base.matcher.decisions.items() if form not in missed}
    for form, readings in corrected.items():
        (word, count), *others = readings.items()
        # That one known word was once read as another, *least* as *last*, says little about the next time.
        is_isolated = count == 1 and word != form and {form, word.replace("'", "")} <= in_use
        if form in missed and not (others or is_isolated or _goes_by_context(form, known[form], word)):
            decisions[form] = word
        base_weight = BASE_WEIGHT if form in missed and not is_isolated else math.inf
        known[form] = _interpolate(known[form], readings, base_weight)
    pairs = {(form, norm): count for form, readings in known.items() for norm, count in readings.items()}
    taught = sorted(pairs) + sorted(corrections) * min(MAX_REPEATS, len(pairs) // (len(corrections) + 1) - 1)
    norms = {norm for _, norm in taught}
    vocabulary = vocabulary.including(norms).limited_to(norms)
    adapted = CandidateSearch.fit(pairs, vocabulary, [*rules, *search.rules], *learn_alignments(taught))
    unseen = [form for form in corrected if form not in search.known.forms.numbers]
    new = {form: max(corrected[form], key=corrected[form].__getitem__) for form in unseen}
    matcher = TrainedMatcher(adapted, base.matcher.reweighed(new), decisions)
    conventions = replace(base.conventions, kept_names=sorted({*base.conventions.kept_names} - missed | names))
    return replace(base, matcher=matcher, conventions=conventions, generator=None), suffix_rules


def _wrong_forms(base: TrainedNormaliser, examples: TrainingWords) -> tuple[set[str], set[str]]:
    """The forms that the model gets wrong somewhere, and those of them that are only ever names left unchanged."""
    passage = examples.passage
    decided = WordDecisions(passage, base.read(passage), base.conventions, NormaliserOptions(), {})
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


def _interpolate(before: Mapping[str, float], corrected: Mapping[str, float], most: float) -> dict[str, float]:
    total, own = sum(before.values()), sum(corrected.values())
    weight = min(most, total)
    mixed = {
        norm: corrected.get(norm, 0) + weight * before.get(norm, 0) / (total or 1) for norm in [*before, *corrected]
    }
    return {norm: count * (total + own) / (weight + own) for norm, count in mixed.items()}


def _suffix_rules(answered: Sequence[Pair], listed: Container[str]) -> dict[str, str]:
    """Endings that the user changes in the model's answers, in most of the words where that makes a word."""
    changes = Counter(
        (answer[shared:], norm[shared:])
        for answer, norm in set(answered)
        if answer != norm
        and norm in listed
        and 2 <= (shared := Prefix.similarity(answer, norm)) >= max(len(answer), len(norm)) - MAX_ENDING
    )
    suffix_rules: dict[str, str] = {}
    for (ending, new), count in sorted(changes.items(), key=lambda item: (-item[1], item[0])):
        if count >= MIN_WORDS and ending:
            declined = sum(
                answer == norm != _apply_suffix_rules(answer, {ending: new}, listed) for answer, norm in set(answered)
            )
            if count >= MIN_AGREEMENT * (count + declined):
                suffix_rules.setdefault(ending, new)
    return suffix_rules


def _apply_suffix_rules(word: str, suffix_rules: Mapping[str, str], listed: Container[str]) -> str:
    changed = (word.removesuffix(ending) + new for ending, new in suffix_rules.items() if word[2:].endswith(ending))
    return next((one for one in changed if one in listed), word)
