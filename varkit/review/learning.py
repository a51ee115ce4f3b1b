"""What a review project gives its models: a word's context, and the corrected text to learn from."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import fold
from varkit.errors import InputError, UsageError, VarkitError, require_choice
from varkit.models.base import provenance
from varkit.models.normaliser import NormaliserModel
from varkit.models.tagger import TaggerModel
from varkit.normaliser.capitals import with_capitals
from varkit.review.models import ProjectModels
from varkit.review.results import NormChoice, TagChoice, WordChoices
from varkit.review.state import ReviewState
from varkit.review.token_table import Column
from varkit.review.view import OWN, ReviewedWord, TokenView

KINDS = ("normaliser", "tagger")
WINDOW = 25  # tokens on either side, for a word's alternatives
MARGIN = 5  # and for the context of a correction


def context_window(state: ReviewState, word: ReviewedWord) -> tuple[Document, int]:
    """The tokens around the word, and its place among them."""
    table, first = state.tables[word.document], max(word.index - WINDOW, 0)
    rows = table.rows[first : word.index + WINDOW + 1]
    words = tuple(Word(state.strings[form]) for form in rows[:, Column.FORM].tolist())
    return Document("window", table.text[rows[0, Column.START] : rows[-1, Column.END]], words=words), word.index - first


def ranked_choices(
    models: Callable[[], ProjectModels], word: ReviewedWord, window: tuple[Document, int]
) -> WordChoices:
    try:
        matches, readings = models().alternatives(*window)
    except VarkitError as error:
        return WordChoices(word, [], [], str(error))
    norms = [
        NormChoice(
            word.norm if one.word == fold(word.norm) else with_capitals(one.word, word.form, ()),
            round(one.confidence, 3),
            {method: round(share, 3) for method, share in one.shares.items()},
        )
        for one in matches
    ]
    if word.norm_status == "learned":
        shares = next((one.shares for one in norms if one.norm == word.norm), {})
        rest = [replace(one, confidence=round(one.confidence * (1 - word.norm_confidence), 3)) for one in norms]
        norms = [NormChoice(word.norm, word.norm_confidence, shares), *(one for one in rest if one.norm != word.norm)]
    if len(readings) == 1 and word.tag_status == "model" and readings[0][:2] == (word.tag, word.lemma):
        readings = [readings[0]._replace(probability=word.tag_confidence)]  # that had the whole text to go by
    return WordChoices(word, norms, [TagChoice(*reading) for reading in readings])


def corrected_texts(view: TokenView, kind: str) -> list[Document]:
    """The settled words, with a few words around each. For a normaliser those others are context only."""
    require_choice("kind", kind, KINDS)
    is_settled = (view.norm_status if kind == "normaliser" else view.tag_status) >= OWN
    if not is_settled.any():
        what = "normal form" if kind == "normaliser" else "tag or lemma"
        raise InputError(f"No {what} has been decided yet, so a {kind} has nothing to learn. Correct or accept some.")
    places = np.flatnonzero(np.convolve(is_settled, np.ones(2 * MARGIN + 1), "full")[MARGIN:-MARGIN] > 0)
    runs = np.split(places, np.flatnonzero((np.diff(places) > 1) | (np.diff(view.owners[places]) != 0)) + 1)
    return [_document(view.words(run), is_settled[run].tolist()) for run in runs if is_settled[run].any()]


def _document(words: list[ReviewedWord], settled: Iterable[bool]) -> Document:
    text = "".join([words[0].form, *(word.gap + word.form for word in words[1:])])
    own = (Word(w.form, w.tag, w.lemma, norm=w.norm * is_settled) for w, is_settled in zip(words, settled, strict=True))
    return Document(words[0].document, text, words=tuple(own))


def train_model(models: ProjectModels, kind: str, texts: list[Document], project: str) -> NormaliserModel | TaggerModel:
    """The project's own model of that kind is adapted, if it has one."""
    from varkit.models.normaliser_training import trained_normaliser
    from varkit.models.tagger_training import adapted_tagger, annotated_documents, trained_tagger

    base = models.normaliser if kind == "normaliser" else models.tagger
    if base is not None and base.is_plug_in:
        raise UsageError("A plug-in cannot be adapted. Choose one of varkit's models, or none.")
    model: NormaliserModel | TaggerModel
    if kind == "normaliser":
        model = trained_normaliser(texts, models.normaliser)
    elif models.tagger:
        model = adapted_tagger(models.tagger, annotated_documents(texts))
    else:
        model = trained_tagger(annotated_documents(texts), None, None)
    model.manifest.update(provenance(f"Trained on the corrections in {project}", "", "", base))
    return model
