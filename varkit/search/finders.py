"""Which way of finding a word suits a corpus and a model."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from varkit.arrays import picked
from varkit.corpus.document import Word
from varkit.errors import InputError
from varkit.models.catalogue import find_model, plug_in
from varkit.progress import notes, tracked
from varkit.search.by_lemmas import ByLemmas
from varkit.search.by_model import ByModel
from varkit.search.by_spelling import BySpelling
from varkit.search.finds import Finder
from varkit.search.text import Text
from varkit.storage.model_file import read_manifest

if TYPE_CHECKING:
    from varkit.models.normaliser import ModelSource
    from varkit.models.tagger import TaggerSource
SearchModel: TypeAlias = "TaggerSource | ModelSource"
KINDS = ("tagger", "normaliser")
SMALL_CORPUS = 150_000  # words, in which there is time to be thorough


def finder_for(text: Text, model: "SearchModel | None", *, thorough: bool = False) -> Finder:
    """Each kind of model is imported only if it is the one given."""
    lemmatised = sum(document.has_lemmas for document in text.documents)
    if model is None:
        if lemmatised:
            notes.info(f"Using the corpus's own lemmas, which {lemmatised:,} of its documents have.")
        return ByLemmas(text) if lemmatised else BySpelling(text)
    if lemmatised:
        notes.info("The model reads the written text. To use the corpus's own lemmas instead, leave out -m.")
    thorough = thorough or len(text) <= SMALL_CORPUS
    if _kind(model) == "tagger":
        return _by_tagger(text, model, thorough)
    return _by_normaliser(text, model, thorough)


def _kind(model: object) -> str:
    if isinstance(model, str | os.PathLike):
        offered = (kind for kind in KINDS if isinstance(model, str) and plug_in(f"varkit.{kind}s", model))
        kind = next(offered, None) or read_manifest(find_model(model)).get("kind")
    else:
        by_protocol = "tagger" if hasattr(model, "analyse") else "normaliser" if hasattr(model, "read") else None
        kind = getattr(model, "manifest", {}).get("kind", by_protocol) or type(model).__name__
    if kind not in KINDS:
        raise InputError(f"A search takes a tagger or a normaliser; got a {kind}. See `varkit models list`.")
    return str(kind)


def _by_tagger(text: Text, source: Any, thorough: bool) -> Finder:
    from varkit.models.tagger import SAMPLE, is_strange, load_tagger
    from varkit.search.tagger_reader import TaggerReader
    from varkit.tagger.model import TrainedTagger

    model = load_tagger(source)
    if isinstance(model.tagger, TrainedTagger):
        if is_strange(picked(text.forms, text.ids[:: len(text) // SAMPLE + 1]), set(model.seen or ())):
            notes.warning("The model knows few of these forms. If it is for another language or period, leave out -m.")
        return ByModel(text, TaggerReader(model, model.tagger), thorough)
    notes.info("This kind of tagger has no lexicon to narrow the search, so it reads the whole corpus.")
    tagged = list(model.pipe(replace(document, words=()) for document in tracked(text.documents, "Tagging")))
    words = (tuple(Word(w.form, w.tag, w.lemma, alternatives=w.alternatives) for w in one.words) for one in tagged)
    return ByLemmas(Text([replace(one.source, words=own) for one, own in zip(tagged, words, strict=True)]))


def _by_normaliser(text: Text, source: Any, thorough: bool) -> Finder:
    from varkit.models.normaliser import load_normaliser
    from varkit.search.normaliser_reader import NormaliserReader

    return ByModel(text, NormaliserReader(load_normaliser(source)), thorough)
