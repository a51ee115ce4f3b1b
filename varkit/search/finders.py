"""Which way of finding a word suits a corpus and a model."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from varkit.arrays import picked
from varkit.corpus.document import Word
from varkit.engine.variants.transcription import Transcription
from varkit.errors import InputError
from varkit.models.catalogue import kind_of, plug_in
from varkit.progress import notes, tracked
from varkit.search.by_lemmas import LemmaFinder
from varkit.search.by_model import ModelFinder
from varkit.search.by_spelling import SpellingFinder
from varkit.search.by_transcription import TranscriptionFinder
from varkit.search.finds import Finder
from varkit.search.index import SearchIndex

if TYPE_CHECKING:
    from varkit.engine.variants.tables import RuleSource
    from varkit.models.normaliser import ModelSource
    from varkit.models.tagger import TaggerSource
SearchModel: TypeAlias = "TaggerSource | ModelSource"
SMALL_CORPUS = 150_000  # words, in which there is time to be thorough


def finder_for(
    index: SearchIndex,
    model: "SearchModel | None",
    *,
    thorough: bool = False,
    transcription: "RuleSource | None" = None,
) -> Finder:
    table = Transcription.read(transcription)
    finder = _finder(index, model, thorough)
    return TranscriptionFinder(index, finder, table) if table.rules else finder


def _finder(index: SearchIndex, model: "SearchModel | None", thorough: bool) -> Finder:
    """Each kind of model is imported only if it is the one given."""
    lemmatised = sum(document.has_lemmas for document in index.documents)
    if model is None:
        if lemmatised:
            notes.info(f"Using the corpus's own lemmas, which {lemmatised:,} of its documents have.")
        return LemmaFinder(index) if lemmatised else SpellingFinder(index)
    if lemmatised:
        notes.info("The model reads the written text. To use the corpus's own lemmas instead, leave out -m.")
    thorough = thorough or len(index) <= SMALL_CORPUS
    if _model_kind(model) == "tagger":
        return _by_tagger(index, model, thorough)
    from varkit.models.normaliser import load_normaliser
    from varkit.search.normaliser_reader import NormaliserReader

    return ModelFinder(index, NormaliserReader(load_normaliser(cast("ModelSource", model))), thorough)


def _model_kind(model: object) -> str:
    if isinstance(model, str | os.PathLike):  # of an unknown name, loading it will tell
        kind = kind_of(name := os.fspath(model)) or ("tagger" if plug_in("tagger", name) else "normaliser")
    else:
        by_protocol = "tagger" if hasattr(model, "analyse") else "normaliser" if hasattr(model, "read") else None
        kind = getattr(model, "manifest", {}).get("kind", by_protocol) or type(model).__name__
    if kind not in ("tagger", "normaliser"):
        raise InputError(f"A search takes a tagger or a normaliser; got a {kind}. See `varkit models list`.")
    return str(kind)


def _by_tagger(index: SearchIndex, source: Any, thorough: bool) -> Finder:
    from varkit.models.tagger import SAMPLE, is_strange, load_tagger
    from varkit.search.tagger_reader import TaggerReader
    from varkit.tagger.model import TrainedTagger

    model = load_tagger(source)
    if isinstance(model.tagger, TrainedTagger):
        if is_strange(picked(index.forms, index.ids[:: len(index) // SAMPLE + 1]), set(model.seen or ())):
            notes.warning("The model knows few of these forms. If it is for another language or period, leave out -m.")
        return ModelFinder(index, TaggerReader(model, model.tagger), thorough)
    notes.info("This kind of tagger has no lexicon to narrow the search, so it reads the whole corpus.")
    tagged = list(model.pipe(replace(document, words=()) for document in tracked(index.documents, "Tagging")))
    words = (tuple(Word(w.form, w.tag, w.lemma, alternatives=w.alternatives) for w in one.words) for one in tagged)
    return LemmaFinder(SearchIndex([replace(one.source, words=own) for one, own in zip(tagged, words, strict=True)]))
