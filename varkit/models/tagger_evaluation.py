"""Scoring a tagger, or cross-validating one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Document, Word
from varkit.corpus.split import Split
from varkit.errors import InputError
from varkit.learn.folds import contiguous_folds
from varkit.models.tagger import TaggerModel
from varkit.models.tagger_training import trained_tagger
from varkit.progress import notes, quietly, tracked
from varkit.tagger.batch import TaggedBatch
from varkit.tagger.candidates.lemmas import SOURCES
from varkit.tagger.evaluation import TaggerEvaluation, TagScorer
from varkit.tagger.model import TrainedTagger
from varkit.tagger.separation.pieces import written_pieces
from varkit.tagger.separation.training import spacing_of

FOLDS = 5
# Each row may use one more of SOURCES. The first three are Adelheid's.
LEXICON_ROWS = ("known forms only", "expanded lexicon", "with adaptation", "with new lemmas")
SUSPECT_WORDS = 500


def score_tagger(model: TaggerModel, documents: Sequence[Document]) -> TaggerEvaluation:
    _score(model, documents, scorer := TagScorer())
    result = scorer.evaluation()
    if [score.name for score in result.scores[1:]] == ["seen forms"] and result.scores[0].words >= SUSPECT_WORDS:
        notes.warning("The model has seen every form. If it was trained on this text, these scores mean nothing.")
    return result


def cross_validate_tagger(
    documents: Sequence[Document], method: str | None, size: str | None, folds: int | None
) -> TaggerEvaluation:
    parts, scorer = _parts(documents, folds or FOLDS), TagScorer()
    for held_out in tracked(parts, "Cross-validating"):
        with quietly():
            rest = [document for part in parts if part is not held_out for document in part]
            _score(trained_tagger(rest, method, size), held_out, scorer)
    return scorer.evaluation()


def _score(model: TaggerModel, documents: Sequence[Document], scorer: TagScorer) -> None:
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
        stages = {"as written": written_pieces(splits), "first estimate": first, "re-estimate": model.revise(first)}
        for name, pieces in stages.items():
            batch = TaggedBatch(sources, splits, pieces)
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
    return [
        [
            _cut(document, max(part.start - first, 0), part.stop - first)
            for document, last in zip(documents, ends.tolist(), strict=True)
            if (first := last - len(document.words)) < part.stop and last > part.start
        ]
        for part in contiguous_folds(int(ends[-1]), folds)
    ]


def _cut(document: Document, start: int, end: int) -> Document:
    words = document.words[start:end]
    text = "".join(spacing_of(document)[start:end]) or " ".join([word.form for word in words])
    return replace(document, text=text, words=words)
