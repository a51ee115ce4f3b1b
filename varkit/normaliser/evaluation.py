"""Scoring normalised words against gold ones. As in Bollmann (2019), case and punctuation do not count, but in BLEU."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from varkit.errors import InputError, UsageError, brief_repr

THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
COMMONEST_ERRORS = 20


class TokenOutcome(NamedTuple):
    """One token at threshold 0. `seen` is None for a normaliser that cannot tell."""

    form: str
    gold: str
    found: str
    confidence: float
    seen: bool | None


class Score(NamedTuple):
    """`unchanged` is what the text scores as it stands."""

    name: str
    value: float
    unchanged: float
    words: int


class AtThreshold(NamedTuple):
    """Precision is over the changes made, and recall over those needed; None where there are none."""

    threshold: float
    accuracy: float
    precision: float | None
    recall: float | None


class Mistake(NamedTuple):
    form: str
    gold: str
    found: str
    times: int


@dataclass(frozen=True)
class NormaliserEvaluation:
    scores: list[Score]
    thresholds: list[AtThreshold]
    mistakes: list[Mistake]
    __repr__ = brief_repr

    def value(self, name: str) -> float:
        for score in self.scores:
            if score.name == name:
                return score.value
        raise UsageError(f"The scores are {', '.join(score.name for score in self.scores)}; got {name!r}.")


def evaluate(
    outcomes: Iterable[TokenOutcome], lines: Sequence[tuple[list[str], list[str], list[str]]]
) -> NormaliserEvaluation:
    """`lines` have the old, the gold and the normalised tokens of each line, for BLEU."""
    words = [
        (TokenOutcome(_plain(one.form), _plain(one.gold), _plain(one.found), *one[3:]), count)
        for one, count in Counter(outcomes).items()
        if _is_word(one.form) and _is_word(one.gold)
    ]
    if not words:
        raise InputError("No word has a gold form. Give a token to a line, with a tab and its modern form after it.")
    counts = np.array([count for _, count in words])
    right, needed, made, seen, unseen = np.array(
        [(w.found == w.gold, w.form != w.gold, w.found != w.form, w.seen is True, w.seen is False) for w, _ in words]
    ).T
    edits = np.array([(Levenshtein.distance(w.found, w.gold), Levenshtein.distance(w.form, w.gold)) for w, _ in words])
    confidence, everywhere = np.array([word.confidence for word, _ in words]), counts > 0

    def share(hits: np.ndarray, among: np.ndarray) -> float | None:
        return float(np.average(hits[among], weights=counts[among])) if among.any() else None

    parts = {"accuracy": everywhere, "accuracy on seen forms": seen, "accuracy on unseen forms": unseen}
    scores = [
        Score(name, share(right, among) or 0, share(~needed, among) or 0, int(counts[among].sum()))
        for name, among in parts.items()
        if among.any()
    ]
    found_rate, unchanged_rate = (counts @ edits / (counts @ [len(word.gold) for word, _ in words])).tolist()
    scores.append(Score("character error rate", found_rate, unchanged_rate, int(counts.sum())))
    olds, golds, founds = zip(*lines, strict=True)
    scores.append(Score("BLEU", bleu(golds, founds), bleu(golds, olds), sum(map(len, golds))))
    thresholds = []
    for threshold in THRESHOLDS:
        taken = made & (confidence >= threshold)
        hits = np.where(taken, right, ~needed)
        thresholds.append(AtThreshold(threshold, share(hits, everywhere) or 0, share(hits, taken), share(hits, needed)))
    mistakes: Counter[tuple[str, str, str]] = Counter()
    for word, count in words:
        if word.found != word.gold:
            mistakes[word.form, word.gold, word.found] += count
    return NormaliserEvaluation(scores, thresholds, [Mistake(*m, n) for m, n in mistakes.most_common(COMMONEST_ERRORS)])


def bleu(golds: Sequence[Sequence[str]], founds: Sequence[Sequence[str]]) -> float:
    """Of a whole corpus, with one reference and n-grams up to four (Papineni et al. 2002)."""
    shared, total = [0] * 4, [0] * 4
    for gold, found in zip(golds, founds, strict=True):
        for n in range(4):
            grams = [Counter(zip(*(side[k:] for k in range(n + 1)), strict=False)) for side in (gold, found)]
            shared[n] += (grams[0] & grams[1]).total()
            total[n] += grams[1].total()
    if not all(shared):
        return 0.0
    too_short = min(0.0, 1 - sum(map(len, golds)) / total[0])
    return math.exp(too_short + sum(math.log(hits / of) for hits, of in zip(shared, total, strict=True)) / 4)


def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip()).lower()


def _is_word(token: str) -> bool:
    return token.isalpha() or any(unicodedata.category(letter)[0] != "P" for letter in token.strip())
