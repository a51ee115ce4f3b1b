"""Cross-validation."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.errors import InputError
from varkit.progress import tracked
from varkit.verify.classifier import Classifier
from varkit.verify.results import Evaluation
from varkit.verify.tallies import MIN_DOCUMENTS, Tally
from varkit.verify.targets import Targets
from varkit.verify.training import deal


def without_ending(document: Document, words: int) -> Document:
    """The text without its last words, counted at spaces, and without annotation."""
    kept = document.text.rsplit(maxsplit=words)
    return replace(document, text=kept[0] if len(kept) > words else "", words=()) if words else document


def cross_validate(
    classifier: Classifier,
    stream: WordStream,
    targets: Targets,
    *,
    folds: int = 10,
    groups: Sequence[Hashable] | None = None,
    cut: int = 0,
    min_documents: int = MIN_DOCUMENTS,
    seed: int = 0,
) -> Evaluation:
    """Everything, from variant lists to thresholds, is fitted inside the fold."""
    tests = WordStream.of([without_ending(document, cut) for document in stream.documents]) if cut else stream
    keys = groups or stream.fingerprints()
    if len(set(keys)) < 2:
        raise InputError("All the documents are in one group, so none can be held out. Choose another --group-by.")
    fold = deal(keys, min(folds, len(set(keys))), targets.strata(), seed)
    # Where the groups are the labels themselves, calibration could not hold out a group and keep its label.
    groups_are_labels = any(
        len({pair for pair in zip(keys, values, strict=True) if pair[1]}) == len(set(filter(None, values)))
        for values in targets.labels.values()
    )
    together = stream.fingerprints() if groups_are_labels else keys
    tally = Tally(targets, min_documents)
    for number in tracked(range(fold.max() + 1), "Folds"):
        train, test = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        try:
            classifier.fit(
                stream.select(train), targets.select(train), together=[together[row] for row in train.tolist()]
            )
        except InputError as error:
            raise InputError(f"With fold {number + 1} held out, too little is left. {error}") from None
        tally.record(classifier, tests, test)
    return tally.evaluation()
