"""Adapting a normaliser to a user's corrected words.

The user's pairs outrank the model's. Where the corrections show a habit, such as writing *-ed* for the model's *-'d*,
the model's own pairs are rewritten to match. The tables are then learned again, and the weights stay.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace

from rapidfuzz.distance import Prefix

from varkit.engine.candidates import Methods
from varkit.engine.edits import EditCosts
from varkit.engine.known_variants import Pair
from varkit.engine.matching import Matcher
from varkit.engine.rules import Rule
from varkit.engine.speller import aligned_units
from varkit.normaliser.model import TrainedNormaliser

MIN_WORDS, MIN_AGREEMENT = 3, 0.7  # for a habit
MAX_ENDING = 3
MIN_SHARE, MIN_COUNT = 0.01, 3  # for a reading that the model already chooses by context
BASE_WEIGHT = 3  # in corrected words: what the model's shares of a form's readings are worth
MAX_REPEATS = 4  # of the user's pairs, for the character model


def adapt(
    base: TrainedNormaliser, corrections: Mapping[Pair, float], words: Collection[str], rules: Sequence[Rule]
) -> tuple[TrainedNormaliser, dict[str, str]]:
    """The adapted normaliser, and the habits that it took on. `words` and `rules` are added to the model's."""
    methods = base.matcher.methods
    vocabulary = methods.vocabulary.listing(words)
    listed = vocabulary.index.numbers
    corrected = _by_form(corrections)
    read = zip(corrected, base.read_forms(list(corrected)), strict=True)
    answers = {form: reading.ranked[0][0] if reading.ranked else form for form, reading in read}
    habits = _habits([(answers[form], norm) for form, norm in corrections], listed)
    known: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (form, norm), count in methods.known.pairs(methods.vocabulary.index.words).items():
        known[form][_by_habit(norm, habits, listed)] += count
    decisions = {form: word for form, word in base.matcher.decisions.items() if form not in corrected}
    for form, readings in corrected.items():
        before, (first, *others) = known[form], readings
        if (
            not others
            and first != answers[form]
            and before.get(first, 0) < max(MIN_COUNT, MIN_SHARE * sum(before.values()))
        ):
            decisions[form] = first
        known[form] = _blended(before, readings)
    pairs = {(form, norm): count for form, readings in known.items() for norm, count in readings.items()}
    taught = sorted(pairs) + sorted(corrections) * min(MAX_REPEATS, len(pairs) // len(corrections) - 1)
    forms, norms = [form for form, _ in taught], [norm for _, norm in taught]
    costs = EditCosts.fit(forms, norms)
    vocabulary = vocabulary.including(norms).limited_to(set(norms))
    adapted = Methods.fit(pairs, vocabulary, [*rules, *methods.rules], costs, aligned_units(costs, forms, norms))
    return replace(base, matcher=Matcher(adapted, base.matcher.ranker, decisions), generator=None), habits


def _by_form(pairs: Mapping[Pair, float]) -> dict[str, dict[str, float]]:
    readings: dict[str, dict[str, float]] = defaultdict(dict)
    for (form, norm), count in pairs.items():
        readings[form][norm] = count
    return readings


def _blended(before: Mapping[str, float], corrected: Mapping[str, float]) -> dict[str, float]:
    total, own = sum(before.values()), sum(corrected.values())
    weight = min(BASE_WEIGHT, total)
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
