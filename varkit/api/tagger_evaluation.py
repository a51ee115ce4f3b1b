"""Scoring a tagger, or cross-validating one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from varkit.api.sources import Source, as_corpus
from varkit.api.tagger_model import TaggerModel, TaggerSource, load_tagger
from varkit.api.tagger_training import annotated, check_method, trained
from varkit.corpus.document import Document, Word
from varkit.corpus.split import Split
from varkit.errors import InputError, UsageError, require_range
from varkit.progress import notes, quietly, tracked
from varkit.tagger.batch import Batch
from varkit.tagger.evaluation import Scorer, TaggerEvaluation
from varkit.tagger.lemmas import SOURCES
from varkit.tagger.model import TrainedTagger
from varkit.tagger.pieces import written_pieces
from varkit.tagger.separation_training import spacing_of

FOLDS = 5
# Each row may use one more of SOURCES. The first three are Adelheid's.
LEXICON_ROWS = ("known forms only", "expanded lexicon", "with adaptation", "with new lemmas")
SUSPECT_WORDS = 500


def evaluate_tagger(
    gold: Source,
    model: TaggerSource | None = None,
    *,
    method: str | None = None,
    size: str | None = None,
    folds: int | None = None,
) -> TaggerEvaluation:
    """Score a model on gold words, or without one cross-validate on five stretches, unless `folds` says otherwise."""
    if model is not None and (method or size or folds):
        raise UsageError("A model's method is fixed, and it needs no folds. Leave out those, or -m.")
    require_range("folds", folds, 2)
    check_method(method, size)
    loaded, scorer = None if model is None else load_tagger(model), Scorer()
    documents = annotated(as_corpus(gold, metadata=False, training=True))
    if loaded:
        _score(loaded, documents, scorer)
        result = scorer.evaluation()
        if [score.name for score in result.scores[1:]] == ["seen forms"] and result.scores[0].words >= SUSPECT_WORDS:
            notes.warning("The model has seen every form. If it was trained on this text, these scores mean nothing.")
        return result
    parts = _parts(documents, folds or FOLDS)
    for held_out in tracked(parts, "Cross-validating"):
        with quietly():
            rest = [document for part in parts if part is not held_out for document in part]
            _score(trained(rest, method, size), held_out, scorer)
    return scorer.evaluation()


def _score(model: TaggerModel, documents: Sequence[Document], scorer: Scorer) -> None:
    words = [word for document in documents for word in document.words]
    texts = [[word.form for word in document.words] for document in documents]
    scorer.add(words, model.analyse(texts), None if model.seen is None else set(model.seen))
    if isinstance(model.tagger, TrainedTagger):
        for count, name in enumerate(tracked(LEXICON_ROWS, "Trying each source of candidates"), 1):
            scorer.add_lexicon(name, words, model.analyse(texts, sources=SOURCES[:count]))
    if model.separator and (written := [pair for pair in map(_as_written, documents) if pair[1]]):
        sources, gold = [text for text, _ in written], [word for _, own in written for word in own]
        splits = list(map(Split.of_raw, sources))
        first = model.separator.first_estimate(splits)
        stages = {"as written": written_pieces(splits), "first estimate": first, "re-estimate": model.revised(first)}
        for name, pieces in stages.items():
            batch = Batch(sources, splits, pieces)
            scorer.add_separation(name, gold, batch.forms, model.analyse(batch.texts))


def _as_written(document: Document) -> tuple[str, list[Word]]:
    """The scribe's text, and the words that are found in it, in its letters."""
    spacing = spacing_of(document)
    pairs = zip(document.words, spacing, strict=True)
    return "".join(spacing), [word._replace(form=written) for word, written in pairs if written]


def _parts(documents: Sequence[Document], folds: int) -> list[list[Document]]:
    """Equally long stretches of the corpus, for which a document is cut where it must be."""
    ends = np.cumsum([len(document.words) for document in documents])
    if ends[-1] < folds:
        raise InputError(f"The corpus has too few words for {folds} folds. Add text.")
    cuts = np.linspace(0, ends[-1], folds + 1).astype(int).tolist()
    return [
        [
            _cut(document, max(start - first, 0), end - first)
            for document, last in zip(documents, ends.tolist(), strict=True)
            if (first := last - len(document.words)) < end and last > start
        ]
        for start, end in pairwise(cuts)
    ]


def _cut(document: Document, start: int, end: int) -> Document:
    words = document.words[start:end]
    text = "".join(spacing_of(document)[start:end]) or " ".join([word.form for word in words])
    return replace(document, text=text, words=words)
