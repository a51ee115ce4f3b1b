"""Tagging texts, and training and evaluating taggers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from varkit.batch.tagging import Tagging
from varkit.corpus.tagged import Tagged
from varkit.errors import UsageError, require_range
from varkit.formats.arguments import Source, as_corpus, paths_among, report
from varkit.formats.input_file import UNTAGGED
from varkit.models.base import provenance
from varkit.models.tagger import TaggerModel, TaggerSource, load_tagger
from varkit.models.tagger_evaluation import cross_validate_tagger, score_tagger
from varkit.models.tagger_training import adapted_tagger, annotated_documents, check_method, trained_tagger
from varkit.progress import Tally
from varkit.storage.files import PathLike, check_output
from varkit.tagger.evaluation import TaggerEvaluation

if TYPE_CHECKING:  # a tagger of varkit's own needs none of the normaliser
    from varkit.historical.tagger import PipelineSource
    from varkit.models.normaliser import ModelSource
    from varkit.models.semantic_lexicons import Lexicons
    from varkit.normaliser.options import Rules, Variants, Words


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


def train_tagger(
    corpus: Source,
    output: PathLike | None = None,
    *,
    method: str | None = None,
    size: str | None = None,
    base: TaggerSource | None = None,
    description: str = "",
    credit: str = "",
    licence: str = "",
    force: bool = False,
) -> TaggerModel:
    """Learn tags and lemmas, and word separation if the corpus shows the scribes' own; or adapt a `base` model.

    `method` is default, neural or combined, and `size`, for the last two, laptop or paper.
    """
    if base is not None and (method or size):
        raise UsageError("An adapted model keeps the method of its base. Leave out --method and --size, or --base.")
    check_method(method, size)
    read, start = as_corpus(corpus, metadata=False, training=True), None if base is None else load_tagger(base)
    if output is not None:
        check_output(Path(output), [*read.files, *paths_among(base)], force=force)
    documents = annotated_documents(read)
    model = adapted_tagger(start, documents) if start else trained_tagger(documents, method, size)
    model.manifest.update(provenance(description, credit, licence, start))
    if output is not None:
        model.save(output, force=force)
    return model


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
    loaded = None if model is None else load_tagger(model)
    documents = annotated_documents(as_corpus(gold, metadata=False, training=True))
    return score_tagger(loaded, documents) if loaded else cross_validate_tagger(documents, method, size, folds)
