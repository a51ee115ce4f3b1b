"""Normalising texts; training and evaluating normalisers; aligning parallel text."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from varkit.batch.normalising import Normalising
from varkit.engine.matching.phonetic import PHONETIC_KEYS
from varkit.errors import UsageError, require_choice, require_range
from varkit.formats.arguments import Source, as_corpus, paths_among, report
from varkit.formats.input_file import UNTAGGED
from varkit.models.base import provenance
from varkit.models.normaliser import ModelSource, NormaliserModel, load_normaliser
from varkit.models.normaliser_evaluation import cross_validate, gold_lines, score_model
from varkit.models.normaliser_training import Lexicon, read_pairs, trained_normaliser
from varkit.normaliser.conventions import CAPITALS
from varkit.normaliser.evaluation import NormaliserEvaluation
from varkit.normaliser.options import DEFAULT_THRESHOLD, Rules, Variants, Words, read_options
from varkit.normaliser.parallel_text import ALIGNERS, Alignment, Parallel, parallel_lines
from varkit.normaliser.results import Normalised
from varkit.progress import Tally
from varkit.storage.files import PathLike, check_output

if TYPE_CHECKING:
    from varkit.historical.tagger import PipelineSource


def normalise(
    texts: Source,
    model: ModelSource,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    keep: Words = (),
    variants: Variants | None = None,
    rules: Rules = (),
    tokenised: bool = False,
    modernise: bool = False,
    capitals: str | None = None,
    modern: "PipelineSource | None" = None,
    decisions: PathLike | None = None,
) -> list[Normalised]:
    """Modern spelling, where the best reading is at least as likely as `threshold`.

    `keep` outranks `variants`, then `rules`, then the model. Each is a file, or a list or mapping of its content.
    `modern` is a spaCy pipeline, whose tags the contextual rules then test. `decisions` is a log from a review,
    which outranks all else.
    """
    options: dict[str, Any] = {"threshold": threshold, "keep": keep, "variants": variants, "rules": rules}
    options |= {"modernise": modernise, "capitals": capitals}
    normalising = Normalising(model, tokenised=tokenised, modern=modern, decisions=decisions, **options)
    results = normalising(as_corpus(texts, metadata=False, columns=UNTAGGED), tally := Tally())
    report(tally)
    return results


def train_normaliser(
    pairs: Source | Parallel,
    output: PathLike | None = None,
    *,
    lexicon: Lexicon = (),
    parallel: bool = False,
    base: ModelSource | None = None,
    variants: PathLike | None = None,
    rules: Rules = (),
    archaic: PathLike | None = None,
    foreign: PathLike | None = None,
    capitals: str | None = None,
    phonetic: str | None = None,
    description: str = "",
    credit: str = "",
    licence: str = "",
    force: bool = False,
    encoding: str = "utf-8",
) -> NormaliserModel:
    """Learn from word pairs, from parallel text, or from old text and a `lexicon` alone; or adapt a `base` model.

    `lexicon` is one or more files of modern words, or a mapping from words to their counts. `phonetic` names the
    phonetic key: vard-soundex (the default, or else the base's), soundex, metaphone, nysiis or match-rating.
    """
    if capitals is not None:
        require_choice("capitals", capitals, CAPITALS)
    if phonetic is not None:
        require_choice("phonetic", phonetic, PHONETIC_KEYS)
    given: tuple[Any, ...] = pairs, rules, lexicon
    pairs, rules, lexicon = (list(one) if isinstance(one, Iterator) else one for one in given)  # each is read twice
    if output is not None:
        check_output(Path(output), paths_among(pairs, lexicon, base, variants, rules, archaic, foreign), force=force)
    documents = read_pairs(pairs, parallel=parallel, encoding=encoding)
    if output is not None:
        check_output(Path(output), documents.files, force=force)
    start = load_normaliser(base) if base is not None else None
    model = trained_normaliser(documents, start, lexicon, variants, rules, archaic, foreign, capitals, phonetic)
    model.manifest.update(provenance(description, credit, licence, start))
    if output is not None:
        model.save(output, force=force)
    return model


def evaluate_normaliser(
    gold: Source | Parallel,
    model: ModelSource | None = None,
    *,
    parallel: bool = False,
    lexicon: Lexicon = (),
    folds: int | None = None,
    phonetic: str | None = None,
    keep: Words = (),
    variants: Variants | None = None,
    rules: Rules = (),
    encoding: str = "utf-8",
) -> NormaliserEvaluation:
    """Score a model at threshold 0, or without one cross-validate on five stretches, unless `folds` says otherwise."""
    if model is not None and (folds or lexicon or phonetic):
        raise UsageError("A model has its word list and its phonetic key, and needs no folds. Leave out those, or -m.")
    require_range("folds", folds, 2)
    if phonetic is not None:
        require_choice("phonetic", phonetic, PHONETIC_KEYS)
    options, lines = read_options(0, keep, variants, rules), gold_lines(gold, parallel, encoding)
    if model is None:
        return cross_validate(lines, options, lexicon, folds or 5, phonetic)
    return score_model(lines, load_normaliser(model), options)


def align(parallel: Parallel, *, method: str = "default", encoding: str = "utf-8") -> Alignment:
    """From files, or from pairs of an old and a modern line."""
    require_choice("method", method, ALIGNERS)
    return ALIGNERS[method](parallel_lines(parallel, encoding))


normalize, train_normalizer, evaluate_normalizer = normalise, train_normaliser, evaluate_normaliser
