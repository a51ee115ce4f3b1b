"""Tagging texts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from varkit.api.models import kind_of
from varkit.api.sources import Source, as_corpus, in_batches, report_read
from varkit.api.tagger_model import TaggerModel, TaggerSource, load_tagger
from varkit.corpus.document import Document
from varkit.corpus.tagged import Tagged
from varkit.editing.decisions import read_log
from varkit.errors import InputError, UsageError, some
from varkit.formats.input_file import UNTAGGED
from varkit.formats.reading import Corpus
from varkit.progress import notes, tracked
from varkit.storage.files import PathLike
from varkit.tagger.lexicon import folded

if TYPE_CHECKING:  # a tagger of varkit's own needs none of the normaliser
    from varkit.api.historical_tagger import PipelineSource
    from varkit.api.normaliser_model import ModelSource
    from varkit.api.semantic_lexicons import Lexicons
    from varkit.api.wishes import Rules, Variants, Words

BATCH_CHARACTERS = 1_000_000
STRANGE_SHARE, SAMPLE, MIN_SAMPLE = 0.45, 500, 20  # of a text's first words, unknown to a model of its language


def tag(
    texts: Source,
    model: "TaggerSource | ModelSource",
    *,
    tokenised: bool = False,
    separate: bool = True,
    modern: "PipelineSource | None" = None,
    threshold: float | None = None,
    keep: "Words" = (),
    variants: "Variants | None" = None,
    rules: "Rules" = (),
    semantic: "Lexicons" = (),
    date: str | int | None = None,
    decisions: PathLike | None = None,
) -> list[Tagged]:
    """Words, tags and lemmas. Given tokens are kept; raw text is joined and split if the model has learned how.

    With `modern`, a spaCy pipeline, the model is a normaliser, and the options after it apply: those of `normalise`,
    the `semantic` lexicons, and the `date` of texts that have none, which chooses among the lexicons' periods.
    `decisions` is a log from a review, which outranks the model.
    """
    options: dict[str, Any] = {"threshold": threshold, "keep": keep, "variants": variants, "rules": rules}
    log = None if decisions is None else read_log(decisions)
    if modern is None:
        _refuse_without_pipeline(model, options | {"semantic": semantic, "date": date})
        loaded = load_tagger(cast(TaggerSource, model))
        results = _tagged(as_corpus(texts, metadata=False, columns=UNTAGGED), loaded, tokenised, separate)
        again = partial(loaded.apply, separate=False)
    else:
        from varkit.api.historical_tagger import HistoricalTagger
        from varkit.api.historical_tagging import default_year, tag_documents

        year = default_year(date, has_lexicons=bool(semantic))
        corpus = as_corpus(texts, metadata=bool(semantic), columns=UNTAGGED)
        tagger = HistoricalTagger.with_options(cast("ModelSource", model), modern, semantic, **options)
        results = tag_documents(corpus, tagger, year, tokenised=tokenised, separate=separate)
        again = partial(tag_documents, tagger=tagger, year=year, tokenised=False, separate=False)
    report_read(len(results), sum(len(result.forms) for result in results))
    if log is None:
        return results
    from varkit.api.decision_logs import decided_tags

    return decided_tags(results, log, again, tokenised=tokenised)


def _refuse_without_pipeline(model: object, options: dict[str, Any]) -> None:
    if kind_of(model) == "normaliser" or hasattr(model, "normalise"):
        raise InputError(
            f"{model if kind_of(model) else 'The model'} is a normaliser, not a tagger. Choose a tagger, or add a "
            "spaCy pipeline to tag the normalised words, such as --modern en_core_web_sm."
        )
    if given := [f"--{name}" for name, value in options.items() if value or value == 0]:
        raise UsageError(f"{', '.join(given)} can only be used with --modern and a normaliser.")


def with_lemmas(corpus: Corpus, tagger: TaggerSource | None) -> Corpus:
    """With the documents that have no lemmas tagged. Their text stays as it is written."""
    if tagger is None:
        return corpus
    raw = [document for document in corpus if not document.has_lemmas]
    tagged = iter(_tagged(raw, load_tagger(tagger), tokenised=False, separate=True))
    notes.info(f"Tagged {len(raw):,} of {len(corpus):,} documents. Their lemmas are a model's: expect some wrong ones.")
    return replace(corpus, documents=[d if d.has_lemmas else next(tagged).document() for d in corpus])


def _tagged(documents: Sequence[Document], model: TaggerModel, tokenised: bool, separate: bool) -> list[Tagged]:
    batches = tracked(list(in_batches(documents, BATCH_CHARACTERS)), "Tagging")
    results = [result for batch in batches for result in model.apply(batch, tokenised=tokenised, separate=separate)]
    seen = set(model.seen or ())
    if strange := [result.id for result in results if seen and is_strange(result.forms[:SAMPLE], seen)]:
        notes.warning(
            f"The model knows few of the forms in {some(strange)}. If that is another language or period than the "
            "model's, its tags, lemmas and probabilities are not to be trusted."
        )
    return results


def is_strange(forms: list[str], seen: set[str]) -> bool:
    words = [folded(form) for form in forms if form.isalpha()]
    return len(words) >= MIN_SAMPLE and sum(word not in seen for word in words) > STRANGE_SHARE * len(words)
