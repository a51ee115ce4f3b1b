"""Scoring a classifier, and cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from varkit.classify.classifier import Classifier
from varkit.classify.evaluation.results import Evaluation
from varkit.classify.evaluation.scoring import Evaluator
from varkit.classify.targets import Targets
from varkit.classify.training import LabelledCorpus
from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.errors import InputError, some
from varkit.formats.arguments import report_read
from varkit.learn.folds import stratified_group_folds
from varkit.progress import tracked

LENGTHS = (25, 50, 100, 200, 400, 800)


def without_ending(document: Document, words: int) -> Document:
    """The text without its last words, counted at spaces, and without as large a share of its annotation."""
    kept = document.text.rsplit(maxsplit=words)
    text = kept[0] if len(kept) > words else ""
    annotated = round(len(document.words) * len(text) / max(len(document.text), 1))
    return replace(document, text=text, words=document.words[:annotated])


class TrialOptions(NamedTuple):
    """How test texts are shown and scored: see `evaluate_classifier`."""

    cut: int
    words: int | None
    min_documents: int
    by_length: bool

    def texts(self, stream: WordStream) -> WordStream:
        tests = WordStream.of([without_ending(d, self.cut) for d in stream.documents]) if self.cut else stream
        return tests.openings(self.words) if self.words else tests

    def evaluator(self, tests: WordStream, targets: Targets, trained: Classifier | None = None) -> Evaluator:
        lengths = [length for length in LENGTHS if self.by_length and length < np.median(tests.lengths)]
        return Evaluator(targets, self.min_documents, trained, lengths)

    def describe(self, classifier: Classifier, protocol: str) -> str:
        method, features, _ = classifier.settings()
        cut = f" Test texts lack their last {self.cut} words." if self.cut else ""
        opening = f" Only their first {self.words} words are read." if self.words else ""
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
    evaluator = trial.evaluator(tests, targets, classifier)
    evaluator.record(classifier, tests, np.arange(len(tests)))
    protocol = f"A trained model on {len(tests):,} texts that it had not seen"
    return evaluator.evaluation(trial.describe(classifier, protocol))


def cross_validate(
    classifier: Classifier, corpus: LabelledCorpus, trial: TrialOptions, folds: int, seed: int
) -> Evaluation:
    """Stratified group k-fold. Everything, from variant lists to thresholds, is fitted inside the fold."""
    stream, targets, groups = corpus
    tests = trial.texts(stream)
    keys = groups or stream.fingerprints()
    if len(set(keys)) < 2:
        raise InputError("All the documents are in one group, so none can be held out. Choose another --group-by.")
    fold = stratified_group_folds(keys, min(folds, len(set(keys))), targets.strata(), seed)
    # Where the groups are the labels themselves, calibration could not hold out a group and keep its label.
    groups_are_labels = any(
        len({pair for pair in zip(keys, values, strict=True) if pair[1]}) == len(set(filter(None, values)))
        for values in targets.labels.values()
    )
    together = stream.fingerprints() if groups_are_labels else keys
    evaluator = trial.evaluator(tests, targets)
    for number in tracked(range(fold.max() + 1), "Folds"):
        train, test = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        try:
            inner = [together[row] for row in train.tolist()]
            classifier.fit_targets(stream.select(train), targets.select(train), inner, explainable=False)
        except InputError as error:
            raise InputError(f"With fold {number + 1} held out, too little is left. {error}") from None
        evaluator.record(classifier, tests, test)
    grouped = f" and {len(set(keys)):,} groups" if groups else ""
    protocol = f"Cross-validation on {len(stream):,} texts in {fold.max() + 1} folds{grouped}"
    return evaluator.evaluation(trial.describe(classifier, protocol))
