"""The table of shifts: how a classifier does on text that is unlike what it learned from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from varkit.arrays import Array, Floats, Indices, Mask
from varkit.classify import shifts
from varkit.classify.classifier import TEXTS_AT_ONCE, Classifier
from varkit.classify.dater import DatePrediction
from varkit.classify.evaluation.results import Measure
from varkit.classify.inference import Inference
from varkit.classify.masking import MASKS
from varkit.classify.question import Question
from varkit.classify.targets import Targets
from varkit.classify.verifier import LabelPrediction
from varkit.corpus.stream import WordStream

CONFIDENT = 0.8
FRAGMENTS = (100, 50)
AS_GIVEN, EARLIER, LATER = "as given", "earlier than the corpus", "later than the corpus"


def unseen(label: str) -> str:
    return f"of an unseen {label}"


class ShiftTable:
    """Collects, for each shift and measure, a value for every text. A refused text is not right, and claims nothing."""

    def __init__(self, targets: Targets, question: Question) -> None:
        self.targets, self.question = targets, question
        self.values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def record_shifts(self, classifier: Classifier, tests: WordStream, rows: Indices) -> None:
        """The texts as they are, and under every shift that can be made of them."""
        for batch in np.array_split(rows, len(rows) // TEXTS_AT_ONCE + 1):
            for shift, texts, question in self._shifted(classifier, tests.select(batch)):
                self._add(shift, classifier, classifier.infer(texts, question), batch)

    def record(self, shift: str, classifier: Classifier, tests: WordStream, rows: Indices) -> None:
        for batch in np.array_split(rows, len(rows) // TEXTS_AT_ONCE + 1) if len(rows) else ():
            self._add(shift, classifier, classifier.infer(tests.select(batch), self.question), batch)

    def measures(self) -> dict[str, list[Measure]]:
        return {
            shift: [Measure(name, float(np.mean(values)), len(values)) for name, values in found.items() if values]
            for shift, found in self.values.items()
        }

    def _shifted(self, classifier: Classifier, texts: WordStream) -> Iterator[tuple[str, WordStream, Question]]:
        yield AS_GIVEN, texts, self.question
        if classifier.masker_ and not classifier.masks():
            yield "without names or numerals", texts, replace(self.question, mask=MASKS)
        yield f"misread in {shifts.MISREAD_LETTERS:.0%} of its letters", shifts.misread(texts), self.question
        yield "from another editor", shifts.reedited(texts), self.question
        for words in FRAGMENTS:
            yield f"cut to {words} words", texts.openings(words), self.question

    def _add(self, shift: str, classifier: Classifier, found: Inference, rows: Indices) -> None:
        answered, measures = np.array(found.answered), []
        for name in (name for name in found.labels if name in self.targets.labels):
            truth = np.array([self.targets.labels[name][row] or "" for row in rows])
            measured = _label_measures(found.labels[name], classifier.verifiers_[name].classes_, truth, answered)
            measures += [(f"{name}: {measure}", values) for measure, values in measured]
        if found.date and self.targets.years:
            years = np.array([self.targets.years[row] for row in rows], float)
            measures += [(f"date: {name}", values) for name, values in _date_measures(found.date, years, answered)]
        for name, values in measures:
            self.values[shift][name] += values.tolist()


def _label_measures(
    found: LabelPrediction, classes: Array, truth: Array, answered: Mask
) -> Iterator[tuple[str, Array]]:
    best, labelled, known = found.probabilities.argmax(axis=1), truth != "", np.isin(truth, classes)
    right, accepted = answered & (classes[best] == truth), found.accepted[np.arange(len(best)), best]
    claimed = (accepted & (found.accepted.sum(axis=1) == 1)) | (found.probabilities.max(axis=1) >= CONFIDENT)
    yield "verdict", answered[labelled]
    yield "right", right[known]
    yield "accepted", (right & accepted)[known]
    yield "none of these", (answered & ~found.accepted.any(axis=1))[labelled]
    yield "wrongly claimed", (answered & ~right & claimed)[labelled]


def _date_measures(found: DatePrediction, years: Floats, answered: Mask) -> Iterator[tuple[str, Array]]:
    dated, has_year, (first, last) = ~np.isnan(years), answered & ~found.is_beyond, found.intervals.T
    yield "verdict", answered[dated]
    yield "year given", has_year[dated]
    yield "error in years", np.abs(found.years - years)[dated & has_year]
    yield "closed", np.isfinite(last - first)[dated & answered]
    yield "holds", ((first <= years) & (years <= last))[dated & answered]
