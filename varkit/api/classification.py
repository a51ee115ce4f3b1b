"""Training, applying and evaluating classifiers for place, date and other labels."""

from collections.abc import Sequence
from pathlib import Path

from varkit.batch.classifying import Classifying, explain_corpus
from varkit.batch.tagging import with_lemmas
from varkit.classify.evaluation.cross_validation import TrialOptions, cross_validate, score
from varkit.classify.evaluation.results import Evaluation
from varkit.classify.evaluation.scoring import MIN_DOCUMENTS
from varkit.classify.explanation import Explanation
from varkit.classify.question import Question
from varkit.classify.shifts import MIN_WORDS
from varkit.classify.training import LabelledCorpus, new_classifier
from varkit.classify.verdicts import Verdict
from varkit.engine.variants.tables import RuleSource
from varkit.errors import InputError, UsageError, require_range
from varkit.formats.arguments import Source, as_corpus, paths_among, report
from varkit.models.classifier import ClassifierModel, load_classifier, require_saveable
from varkit.models.tagger import TaggerSource
from varkit.progress import Tally
from varkit.storage.files import PathLike, check_output

MAX_EXPLAINED = 500


def classify(
    texts: Source,
    model: PathLike | ClassifierModel,
    *,
    tagger: TaggerSource | None = None,
    mask: str | Sequence[str] = (),
    cut: int = 0,
    prior: str | None = None,
    anyway: bool = False,
) -> list[Verdict]:
    """A `tagger` says which word each telling spelling is, and gives a model of lemmas or tags what it reads.

    `mask` leaves out `names` or `numerals`, and `cut` so many closing words. `prior` is `uniform`, for all years
    alike, or `corpus`, for the years of the training texts. `anyway` overrides a refusal, and the verdict says so.
    """
    classifying = Classifying(model, tagger=tagger, mask=mask, cut=cut, prior=prior, anyway=anyway)
    verdicts = classifying(as_corpus(texts, metadata=False), tally := Tally())
    report(tally)
    return verdicts


def explain(
    texts: Source,
    model: PathLike | ClassifierModel,
    *,
    tagger: TaggerSource | None = None,
    mask: str | Sequence[str] = (),
    cut: int = 0,
    prior: str | None = None,
    anyway: bool = False,
) -> Explanation:
    """The verdicts of `classify`, with all the evidence that a report shows."""
    loaded, read = load_classifier(model), as_corpus(texts, metadata=False)
    if len(read) > MAX_EXPLAINED:
        raise InputError(f"A report holds {MAX_EXPLAINED} texts at most, and these are {len(read):,}. Choose fewer.")
    return explain_corpus(read, loaded, tagger, Question(mask, cut, prior, anyway))


def train_classifier(
    corpus: Source,
    output: PathLike | None = None,
    *,
    labels: str | Sequence[str] = (),
    features: str | Sequence[str] | None = None,
    method: str | None = None,
    rules: RuleSource | None = None,
    name_tags: Sequence[str] = (),
    reject_unseen: float | None = None,
    transcription: RuleSource | None = None,
    mask: str | Sequence[str] | None = None,
    group_by: str | None = None,
    tagger: TaggerSource | None = None,
    description: str = "",
    credit: str = "",
    licence: str = "",
    force: bool = False,
) -> ClassifierModel:
    """Learn place and date, or the fields in `labels`, and write the model to `output` if that is given.

    Texts with the same value of `group_by` are held out together when probabilities are calibrated: by default
    those of one writer or archive, and near-copies. `transcription` is the table of letters that editors treat
    differently, or `none`. `mask` names what the model never reads: `names`, `numerals` or `none`.
    """
    classifier = new_classifier(labels, features, method, rules, name_tags, reject_unseen, transcription, mask)
    read = as_corpus(corpus)
    if output is not None:
        require_saveable(classifier.settings().method)
        check_output(Path(output), [*read.files, *paths_among(rules, transcription, tagger)], force=force)
    classifier.fit_targets(*LabelledCorpus.of(with_lemmas(read, tagger), classifier.labels, group_by))
    model = ClassifierModel.of(classifier, description, credit, licence)
    if output is not None:
        model.save(output, force=force)
    return model


def evaluate_classifier(
    gold: Source,
    model: PathLike | ClassifierModel | None = None,
    *,
    labels: str | Sequence[str] = (),
    features: str | Sequence[str] | None = None,
    method: str | None = None,
    rules: RuleSource | None = None,
    name_tags: Sequence[str] = (),
    reject_unseen: float | None = None,
    transcription: RuleSource | None = None,
    mask: str | Sequence[str] | None = None,
    folds: int | None = None,
    group_by: str | None = None,
    cut: int = 0,
    words: int | None = None,
    prior: str | None = None,
    shifts: bool = True,
    by_length: bool = False,
    min_documents: int = MIN_DOCUMENTS,
    seed: int = 0,
    tagger: TaggerSource | None = None,
) -> Evaluation:
    """Score a model on labelled texts, or without one cross-validate: ten folds, unless `folds` says otherwise.

    `cut` takes that many words off the end of each test text, where a charter states its date and place, and `words`
    keeps only its first so many. `by_length` also scores ever shorter openings of the texts. `shifts` also scores text
    that is misread, cut short, edited otherwise, of an unseen label or from beyond the corpus's years.
    """
    require_range("folds", folds, 2)
    require_range("words", words, MIN_WORDS)
    require_range("cut", cut, 0)
    require_range("seed", seed, 0)
    trial = TrialOptions(cut, words, min_documents, by_length, Question(mask or (), prior=prior), shifts)
    if model is None:
        classifier = new_classifier(labels, features, method, rules, name_tags, reject_unseen, transcription, mask)
        corpus = LabelledCorpus.of(with_lemmas(as_corpus(gold), tagger), classifier.labels, group_by)
        return cross_validate(classifier, corpus, trial, folds or 10, seed)
    if any((labels, features, method, rules, name_tags, transcription, folds, group_by, reject_unseen is not None)):
        raise UsageError(
            "A model's labels, features and method are fixed, and it needs no folds. Leave out those, or -m."
        )
    return score(load_classifier(model).classifier, with_lemmas(as_corpus(gold), tagger), trial)
