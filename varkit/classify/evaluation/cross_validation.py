"""Scoring a classifier, and cross-validation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from varkit.arrays import Indices, group_numbers
from varkit.classify.classifier import TEXTS_AT_ONCE, Classifier
from varkit.classify.evaluation import shift_table
from varkit.classify.evaluation.results import Evaluation
from varkit.classify.evaluation.scoring import Evaluator
from varkit.classify.grouping import Grouping, grouping
from varkit.classify.question import Question
from varkit.classify.shifts import without_endings
from varkit.classify.targets import Targets
from varkit.classify.training import LabelledCorpus
from varkit.classify.trend import END_YEARS, hidden_end
from varkit.corpus.document import Document
from varkit.corpus.groups import year_of
from varkit.corpus.stream import WordStream
from varkit.errors import InputError, some
from varkit.formats.arguments import report_read
from varkit.learn.folds import stratified_group_folds
from varkit.progress import tracked

LENGTHS = (25, 50, 100, 200, 400, 800)
LABEL_PARTS = 5
MOST_TEXTS_FOR_ALL_PARTS = 1500


class TrialOptions(NamedTuple):
    """How test texts are shown and scored: see `evaluate_classifier`."""

    cut: int
    words: int | None
    min_documents: int
    by_length: bool
    question: Question
    shifts: bool

    def texts(self, stream: WordStream) -> WordStream:
        tests = without_endings(stream, self.cut)
        return tests.openings(self.words) if self.words else tests

    def evaluator(self, tests: WordStream, targets: Targets, trained: Classifier | None = None) -> Evaluator:
        lengths = [length for length in LENGTHS if self.by_length and length < np.median(tests.lengths)]
        return Evaluator(targets, self.min_documents, trained, lengths, self.question)

    def describe(self, classifier: Classifier, protocol: str) -> str:
        method, features, _ = classifier.settings()
        cut = f" Test texts lack their last {self.cut} words." if self.cut else ""
        opening = f" Only their first {self.words} words are read." if self.words else ""
        opening += f" The years have the {self.question.prior} prior." if self.question.prior else ""
        return f"{protocol}, with the method {method} on the features {', '.join(features)}.{cut}{opening}"


def score(classifier: Classifier, documents: Sequence[Document], trial: TrialOptions) -> Evaluation:
    """Of a trained classifier, which must not have seen the documents."""
    stream = WordStream.of(documents)
    report_read(len(stream), len(stream.ids))
    if seen := classifier.trained_on(stream):
        raise InputError(
            f"The model was trained on {len(seen):,} of these texts ({some(seen)}), so its score would "
            "mean nothing. Leave those out, or cross-validate by leaving out -m."
        )
    known = {name: verifier.classes_.tolist() for name, verifier in classifier.verifiers_.items()}
    targets, tests = Targets.for_testing(documents, known, dated=classifier.dater_ is not None), trial.texts(stream)
    targets.report(documents)
    evaluator = trial.evaluator(tests, targets, classifier)
    evaluator.record(classifier, tests, np.arange(len(tests)))
    protocol = f"A trained model on {len(tests):,} texts that it had not seen"
    result = evaluator.evaluation(trial.describe(classifier, protocol))
    if classifier.dater_:
        _add_vague_dates(result, classifier, tests, trial.question)
    if trial.shifts:
        table = shift_table.ShiftTable(targets, trial.question)
        table.record_shifts(classifier, tests, np.arange(len(tests)))
        for shift, rows in _beyond_the_model(classifier, targets):
            table.record(shift, classifier, tests, rows)
        result.shifts.update(table.measures())
    return result


def _add_vague_dates(result: Evaluation, classifier: Classifier, tests: WordStream, question: Question) -> None:
    """A text that is dated only to a half-century has no error, but an interval can still miss it."""
    vague = [(row, date) for row, d in enumerate(tests.documents) if (date := d.date) and year_of(d) is None]
    meets = []
    for start in range(0, len(vague), TEXTS_AT_ONCE):
        rows, dates = zip(*vague[start : start + TEXTS_AT_ONCE], strict=True)
        found = classifier.infer(tests.select(np.array(rows)), question)
        answers = zip(found.date.intervals.tolist() if found.date else (), dates, found.answered, strict=True)
        meets += [first <= date.last and date.first <= last for (first, last), date, answered in answers if answered]
    result.add_mean("date", "vague date: interval meets it", np.array(meets))


def _beyond_the_model(classifier: Classifier, targets: Targets) -> Iterator[tuple[str, Indices]]:
    for name, values in targets.labels.items():
        known = {None, *classifier.verifiers_[name].classes_.tolist()}
        yield shift_table.unseen(name), np.flatnonzero([value not in known for value in values])
    if classifier.dater_ and targets.years:
        years, (first, last) = np.array(targets.years, float), classifier.dater_.years
        yield shift_table.EARLIER, np.flatnonzero(years < first - END_YEARS)
        yield shift_table.LATER, np.flatnonzero(years > last + END_YEARS)


def cross_validate(
    classifier: Classifier, corpus: LabelledCorpus, trial: TrialOptions, folds: int, seed: int
) -> Evaluation:
    """Stratified group k-fold. Everything, from variant lists to thresholds, is fitted inside the fold."""
    stream, targets, groups = corpus
    tests, keys = trial.texts(stream), groups.numbers.tolist()
    if len(set(keys)) < 2:
        raise InputError("All the documents are in one group, so none can be held out. Choose another --group-by.")
    fold = stratified_group_folds(keys, min(folds, len(set(keys))), targets.strata(), seed)
    # Where the groups are the labels themselves, calibration could not hold out a group and keep its label.
    groups_are_labels = any(
        len({pair for pair in zip(keys, values, strict=True) if pair[1]}) == len(set(filter(None, values)))
        for values in targets.labels.values()
    )
    inner = grouping(stream, targets.labels) if groups_are_labels else groups

    def fit(rows: Indices, wanted: Targets) -> None:
        together = Grouping(group_numbers(inner.numbers[rows].tolist()), inner.field)
        classifier.fit_targets(stream.select(rows), wanted.select(rows), together, explainable=False)

    evaluator, table = trial.evaluator(tests, targets), shift_table.ShiftTable(targets, trial.question)
    for number in tracked(range(fold.max() + 1), "Folds"):
        try:
            fit(np.flatnonzero(fold != number), targets)
        except InputError as error:
            advice = "More --folds leave more, and --label scores one field alone."
            raise InputError(f"With fold {number + 1} held out, too little is left. {error} {advice}") from None
        evaluator.record(classifier, tests, np.flatnonzero(fold == number))
        if trial.shifts:
            table.record_shifts(classifier, tests, np.flatnonzero(fold == number))
    for shift, wanted, train, test in tracked(list(_hidden_parts(targets)) if trial.shifts else [], "Shifts"):
        with suppress(InputError):  # too little is left
            fit(train, wanted)
            table.record(shift, classifier, tests, test)
    grouped = f", with {len(set(keys)):,} groups by {groups.field}" if groups.field not in (None, "id") else ""
    protocol = f"Cross-validation on {len(stream):,} texts in {fold.max() + 1} folds{grouped}"
    return replace(evaluator.evaluation(trial.describe(classifier, protocol)), shifts=table.measures())


def _hidden_parts(targets: Targets) -> Iterator[tuple[str, Targets, Indices, Indices]]:
    """Whole labels, and the ends of the time range: each shift with what to learn, from which rows, and for which."""
    for name, values in targets.labels.items():
        labels = group_numbers([None, *values])[1:] - 1
        sizes = np.bincount(labels[labels >= 0])
        part = np.where(labels >= 0, np.argsort(np.argsort(sizes, kind="stable"))[labels] % LABEL_PARTS, -1)
        parts = min(len(sizes), LABEL_PARTS if len(values) <= MOST_TEXTS_FOR_ALL_PARTS else 1) * (len(sizes) > 2)
        for number in range(parts):
            rows = np.flatnonzero(part != number), np.flatnonzero(part == number)
            yield shift_table.unseen(name), Targets({name: values}, None, targets.positions), *rows
    if targets.years:
        years, dated = np.array([year or 0 for year in targets.years]), np.array([n is not None for n in targets.years])
        for side, shift in enumerate((shift_table.EARLIER, shift_table.LATER)):
            if masks := hidden_end(years, dated, side):
                yield shift, Targets({}, targets.years, None), np.flatnonzero(masks[1]), np.flatnonzero(masks[0])
