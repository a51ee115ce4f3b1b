"""Tagging texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from varkit.api.models import kind_of
from varkit.api.sources import Source, as_corpus, in_batches, report, report_lemmatised
from varkit.api.tagger_model import TaggerModel, TaggerSource, load_tagger
from varkit.corpus.document import Document
from varkit.corpus.tagged import Tagged
from varkit.editing.decisions import read_log
from varkit.errors import InputError, UsageError, some
from varkit.formats.input_file import UNTAGGED
from varkit.formats.reading import Corpus
from varkit.progress import Tally, notes, tracked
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
    options |= {"modern": modern, "semantic": semantic, "date": date, "decisions": decisions}
    tagging = Tagging(model, tokenised=tokenised, separate=separate, **options)
    results = tagging(as_corpus(texts, metadata=bool(semantic), columns=UNTAGGED), tally := Tally())
    report(tally)
    return results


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
        **wishes: Any,
    ) -> None:
        self.tokenised, self.separate = tokenised, separate
        self.log = None if decisions is None else read_log(decisions)
        self.apply: Callable[..., list[Tagged]]
        if modern is None:
            _refuse_without_pipeline(model, {"threshold": threshold, **wishes, "semantic": semantic, "date": date})
            loaded = load_tagger(cast(TaggerSource, model))
            self.apply, self.seen = partial(_tagged, model=loaded), set(loaded.seen or ())
        else:
            from varkit.api.historical_tagger import HistoricalTagger
            from varkit.api.historical_tagging import default_year, tag_documents

            year = default_year(date, has_lexicons=bool(semantic))
            tagger = HistoricalTagger.with_options(cast("ModelSource", model), modern, semantic, threshold, **wishes)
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
        from varkit.api.decision_logs import decided_tags

        again = partial(self.apply, tokenised=False, separate=False)
        return decided_tags(results, self.log, again, tally, tokenised=self.tokenised)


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


def _tagged(documents: Sequence[Document], model: TaggerModel, *, tokenised: bool, separate: bool) -> list[Tagged]:
    batches = tracked(list(in_batches(documents, BATCH_CHARACTERS)), "Tagging")
    return [result for batch in batches for result in model.apply(batch, tokenised=tokenised, separate=separate)]


def is_strange(forms: list[str], seen: set[str]) -> bool:
    words = [folded(form) for form in forms if form.isalpha()]
    return len(words) >= MIN_SAMPLE and sum(word not in seen for word in words) > STRANGE_SHARE * len(words)
