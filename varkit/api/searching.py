"""A concordance in which one word finds all its spellings."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from varkit.api.models import describe_model, plug_in
from varkit.api.sources import Source, as_corpus, report_read
from varkit.concordance.by_lemmas import ByLemmas
from varkit.concordance.by_model import ByModel
from varkit.concordance.by_spelling import BySpelling
from varkit.concordance.finds import Finder
from varkit.concordance.query import READ_AS, Literally, search_for, words_of_query
from varkit.concordance.results import Concordance
from varkit.concordance.text import Text
from varkit.corpus.document import Word
from varkit.engine.arrays import picked
from varkit.errors import InputError, counted, require_choice, require_range
from varkit.progress import notes, quietly

if TYPE_CHECKING:
    from varkit.api.normaliser_model import ModelSource
    from varkit.api.tagger_model import TaggerSource

SearchModel: TypeAlias = "TaggerSource | ModelSource"
KINDS = ("tagger", "normaliser")
DEFAULT_THRESHOLD = 0.5
WORTH_MENTIONING = 0.1
SMALL_CORPUS = 150_000  # words, in which there is time to be thorough


def search(
    query: str,
    corpus: Source,
    model: "SearchModel | None" = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    read_as: str = "auto",
    context: int = 5,
    thorough: bool = False,
) -> Concordance:
    """Every place where the corpus has the query's word or phrase, in any spelling.

    The query is a lemma, a modern word or a spelling, and `read_as` may say which. `model` is a tagger or a
    normaliser; without one, the corpus's own lemmas are used, or else the spellings alone. A hit is at least as sure
    as `threshold`, and has `context` words on either side. A `thorough` search takes no short cuts in a large corpus.
    """
    require_choice("read_as", read_as, READ_AS)
    require_range("threshold", threshold, 0, 1)
    require_range("context", context, 0)
    words_of_query(query)
    text = Text(list(as_corpus(corpus)))
    report_read(len(text.documents), len(text))
    finder = Literally(text) if read_as == "literal" else finder_for(text, model, thorough=thorough)
    understood, found = search_for(query, text, finder, read_as)
    for account in understood:
        notes.info(account)
    sure = found.chances.round(3) >= threshold
    doubtful = int((found.chances[~sure] >= WORTH_MENTIONING).sum())
    result = Concordance(query, understood, doubtful, text, found.only(sure), context)
    tally = f"{counted(len(result), 'hit')} in {counted(len(result.spellings()), 'spelling')}" if result else "nothing"
    notes.info(f"Found {tally}." + f" --threshold {WORTH_MENTIONING} would add {doubtful:,}." * bool(doubtful))
    return result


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
        kind = next(offered, None) or describe_model(model).get("kind")
    else:
        by_protocol = "tagger" if hasattr(model, "analyse") else "normaliser" if hasattr(model, "read") else None
        kind = getattr(model, "manifest", {}).get("kind", by_protocol) or type(model).__name__
    if kind not in KINDS:
        raise InputError(f"A search takes a tagger or a normaliser; got a {kind}. See `varkit models list`.")
    return str(kind)


def _by_tagger(text: Text, source: Any, thorough: bool) -> Finder:
    from varkit.api.search_tagger import TaggerReader
    from varkit.api.tagger_model import load_tagger
    from varkit.api.tagging import SAMPLE, is_strange, tag
    from varkit.tagger.model import TrainedTagger

    model = load_tagger(source)
    if isinstance(model.tagger, TrainedTagger):
        if is_strange(picked(text.forms, text.ids[:: len(text) // SAMPLE + 1]), set(model.seen or ())):
            notes.warning("The model knows few of these forms. If it is for another language or period, leave out -m.")
        return ByModel(text, TaggerReader(model, model.tagger), thorough)
    notes.info("This kind of tagger has no lexicon to narrow the search, so it reads the whole corpus.")
    with quietly():
        tagged = tag([replace(document, words=()) for document in text.documents], model)
    words = (tuple(Word(w.form, w.tag, w.lemma, alternatives=w.alternatives) for w in one.words) for one in tagged)
    return ByLemmas(Text([replace(one.source, words=own) for one, own in zip(tagged, words, strict=True)]))


def _by_normaliser(text: Text, source: Any, thorough: bool) -> Finder:
    from varkit.api.normaliser_model import load_normaliser
    from varkit.api.search_normaliser import NormaliserReader

    return ByModel(text, NormaliserReader(load_normaliser(source)), thorough)
