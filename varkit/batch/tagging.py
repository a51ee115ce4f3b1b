"""Tagging with the models loaded, for one run of texts after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from varkit.corpus.document import Document
from varkit.corpus.tagged import Tagged
from varkit.errors import InputError, UsageError, some
from varkit.formats.arguments import in_batches, report_lemmatised
from varkit.formats.reading import Corpus
from varkit.models.catalogue import kind_of
from varkit.models.tagger import SAMPLE, TaggerModel, TaggerSource, is_strange, load_tagger
from varkit.progress import Tally, notes, tracked
from varkit.review.decisions import read_log
from varkit.storage.files import PathLike

if TYPE_CHECKING:  # a tagger of varkit's own needs none of the normaliser
    from varkit.historical.tagger import PipelineSource
    from varkit.models.normaliser import ModelSource
    from varkit.models.semantic_lexicons import Lexicons

BATCH_CHARACTERS = 1_000_000


class Tagging:
    """`tag` with its models loaded, for one run of texts after another."""

    def __init__(
        self,
        model: "TaggerSource | ModelSource",
        *,
        tokenised: bool = False,
        separate: bool = True,
        modern: "PipelineSource | None" = None,
        threshold: float | None = None,
        semantic: "Lexicons" = (),
        date: str | int | None = None,
        decisions: PathLike | None = None,
        **options: Any,
    ) -> None:
        self.tokenised, self.separate = tokenised, separate
        self.log = None if decisions is None else read_log(decisions)
        self.apply: Callable[..., list[Tagged]]
        if modern is None:
            _refuse_without_pipeline(model, {"threshold": threshold, **options, "semantic": semantic, "date": date})
            loaded = load_tagger(cast(TaggerSource, model))
            self.apply, self.seen = partial(_tag_in_batches, model=loaded), set(loaded.seen or ())
        else:
            from varkit.historical.tagger import HistoricalTagger, default_year, tag_documents

            year = default_year(date, has_lexicons=bool(semantic))
            tagger = HistoricalTagger.with_options(cast("ModelSource", model), modern, semantic, threshold, **options)
            self.apply, self.seen = partial(tag_documents, tagger=tagger, year=year), set()

    def __call__(self, corpus: Sequence[Document], tally: Tally) -> list[Tagged]:
        results = self.apply(corpus, tokenised=self.tokenised, separate=self.separate)
        if self.seen and (strange := [one.id for one in results if is_strange(one.forms[:SAMPLE], self.seen)]):
            notes.warning(
                f"The model knows few of the forms in {some(strange)}. If that is another language or period than the "
                "model's, its tags, lemmas and probabilities are not to be trusted."
            )
        tally.counts.update(documents=len(results), words=sum(len(result.forms) for result in results))
        if self.log is None:
            return results
        from varkit.review.decision_logs import replay_on_tags

        again = partial(self.apply, tokenised=False, separate=False)
        return replay_on_tags(results, self.log, again, tally, tokenised=self.tokenised)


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
    documents = lemmatised(corpus, Tagging(tagger), tally := Tally())
    report_lemmatised(tally, len(corpus))
    return replace(corpus, documents=documents)


def lemmatised(corpus: Sequence[Document], tagging: Tagging, tally: Tally) -> list[Document]:
    raw = [document for document in corpus if not document.has_lemmas]
    tally.counts["lemmatised"] += len(raw)
    tagged = iter(tagging(raw, Tally()))
    return [document if document.has_lemmas else next(tagged).document() for document in corpus]


def _tag_in_batches(
    documents: Sequence[Document], model: TaggerModel, *, tokenised: bool, separate: bool
) -> list[Tagged]:
    batches = tracked(list(in_batches(documents, BATCH_CHARACTERS)), "Tagging")
    return [result for batch in batches for result in model.apply(batch, tokenised=tokenised, separate=separate)]
