"""Training, applying and evaluating classifiers for place, date and other labels."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from varkit.api.models import find_model
from varkit.api.sources import Source, as_corpus, paths_among, report, report_namesakes, report_read
from varkit.api.tagger_model import TaggerSource
from varkit.api.tagging import Tagging, lemmatised, with_lemmas
from varkit.api.variation import RuleSource, rule_list
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import fold
from varkit.errors import InputError, UsageError, require_range, some
from varkit.progress import Tally, notes
from varkit.storage.files import PathLike, check_output
from varkit.storage.model_file import damage_reported, misfit_reported, read_model, write_model
from varkit.verify import methods
from varkit.verify.classifier import Classifier
from varkit.verify.domain import MIN_WORDS
from varkit.verify.estimator import from_state, to_state
from varkit.verify.evaluation import Trial, cross_validate, score
from varkit.verify.explanation import Explanation, explained
from varkit.verify.results import Evaluation
from varkit.verify.tallies import MIN_DOCUMENTS
from varkit.verify.targets import Targets
from varkit.verify.verdicts import Verdict

KIND = "classifier"
MAX_EXPLAINED = 500


@dataclass(frozen=True)
class ClassifierModel:
    """A trained classifier with its manifest."""

    classifier: Classifier
    manifest: dict[str, Any]

    def classify(self, texts: Source) -> list[Verdict]:
        return classify(texts, self)

    @misfit_reported
    def verdicts(self, documents: Sequence[Document]) -> list[Verdict]:
        return self.classifier.predict(documents)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        _require_saveable(self.classifier.settings().method)
        check_output(Path(path), force=force)
        write_model(Path(path), self.manifest, to_state(self.classifier))


def load_classifier(model: PathLike | ClassifierModel | bytes) -> ClassifierModel:
    """From a model file or its content, or by the name of a packaged model."""
    if isinstance(model, ClassifierModel):
        return model
    path = model if isinstance(model, bytes) else find_model(model)
    manifest, state = read_model(path, KIND)
    with damage_reported(path):
        classifier = from_state(state)
        classifier.check()
    return ClassifierModel(classifier, manifest)


def classify(texts: Source, model: PathLike | ClassifierModel, *, tagger: TaggerSource | None = None) -> list[Verdict]:
    """A `tagger` says which word each telling spelling is, and gives a model of lemmas or tags what it reads."""
    verdicts = Classifying(model, tagger=tagger)(as_corpus(texts, metadata=False), tally := Tally())
    report(tally)
    return verdicts


class Classifying:
    """`classify` with its models loaded, for one run of texts after another."""

    def __init__(self, model: PathLike | ClassifierModel, *, tagger: TaggerSource | None = None) -> None:
        self.model = load_classifier(model)
        self.tagging = None if tagger is None else Tagging(tagger)

    def __call__(self, corpus: Sequence[Document], tally: Tally) -> list[Verdict]:
        documents = lemmatised(corpus, self.tagging, tally) if self.tagging else corpus
        verdicts = self.model.verdicts(documents)
        tally.counts.update(documents=len(verdicts), words=sum(verdict.words for verdict in verdicts))
        tally.names["ids"] += [verdict.id for verdict in verdicts]
        return list(map(_glossed, verdicts, documents)) if self.tagging else verdicts


def explain(texts: Source, model: PathLike | ClassifierModel, *, tagger: TaggerSource | None = None) -> Explanation:
    """The verdicts of `classify`, with all the evidence that a report shows."""
    loaded, read = load_classifier(model), as_corpus(texts, metadata=False)
    if len(read) > MAX_EXPLAINED:
        raise InputError(f"A report holds {MAX_EXPLAINED} texts at most, and these are {len(read):,}. Choose fewer.")
    found = explained(loaded.classifier, with_lemmas(read, tagger), loaded.manifest)
    report_read(len(read), sum(verdict.words for verdict in found.verdicts))
    if tagger is None:
        return found
    return replace(found, cases=[replace(case, verdict=_glossed(case.verdict, case.document)) for case in found.cases])


def _glossed(verdict: Verdict, document: Document) -> Verdict:
    telling = {item.spelling for evidence in verdict.evidence.values() for item in evidence}
    pairs = Counter((form, word.lemma) for word in document.words if (form := fold(word.form)) in telling)
    return replace(verdict, lemmas=dict(pair for pair, _ in reversed(pairs.most_common())))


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
    group_by: str | None = None,
    tagger: TaggerSource | None = None,
    description: str = "",
    credit: str = "",
    licence: str = "",
    force: bool = False,
) -> ClassifierModel:
    """Learn place and date, or the fields in `labels`, and write the model to `output` if that is given.

    Texts with the same value of `group_by` are held out together when probabilities are calibrated.
    """
    classifier = _unfitted(labels, features, method, rules, name_tags, reject_unseen)
    read = as_corpus(corpus)
    if output is not None:
        _require_saveable(classifier.settings().method)
        check_output(
            Path(output),
            [*read.files, *paths_among(rules, tagger)],
            force=force,
        )
    stream, targets = _prepared(with_lemmas(read, tagger), classifier.labels)
    classifier.fit(stream, targets, together=groups_of(read, group_by, classifier.labels))
    settings = classifier.settings()
    manifest = {
        "kind": KIND,
        "description": description,
        "settings": {"method": settings.method, "features": settings.features},
        "training": classifier.summary_,
        "quality": classifier.quality(),
        "credit": credit,
        "licence": licence,
    }
    model = ClassifierModel(classifier, manifest)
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
    folds: int | None = None,
    group_by: str | None = None,
    cut: int = 0,
    words: int | None = None,
    by_length: bool = False,
    min_documents: int = MIN_DOCUMENTS,
    seed: int = 0,
    tagger: TaggerSource | None = None,
) -> Evaluation:
    """Score a model on labelled texts, or without one cross-validate: ten folds, unless `folds` says otherwise.

    `cut` takes that many words off the end of each test text, where a charter states its date and place, and `words`
    keeps only its first so many. `by_length` also scores ever shorter openings of the texts.
    """
    require_range("folds", folds, 2)
    require_range("words", words, MIN_WORDS)
    require_range("cut", cut, 0)
    require_range("seed", seed, 0)
    trial = Trial(cut, words, min_documents, by_length)
    if model is None:
        classifier = _unfitted(labels, features, method, rules, name_tags, reject_unseen)
        read = with_lemmas(as_corpus(gold), tagger)
        stream, targets = _prepared(read, classifier.labels)
        groups = groups_of(read, group_by, classifier.labels)
        return cross_validate(classifier, stream, targets, trial, folds=folds or 10, groups=groups, seed=seed)
    if any((labels, features, method, rules, name_tags, folds, group_by, reject_unseen is not None)):
        raise UsageError(
            "A model's labels, features and method are fixed, and it needs no folds. Leave out those, or -m."
        )
    classifier, read = load_classifier(model).classifier, with_lemmas(as_corpus(gold), tagger)
    stream = WordStream.of(read)
    report_read(len(stream), len(stream.ids))
    if seen := classifier.trained_on(stream):
        raise InputError(
            f"The model was trained on {len(seen):,} of these texts ({some(seen)}), so its score would "
            "mean nothing. Leave those out, or cross-validate by leaving out -m."
        )
    known = {name: verifier.classes_.tolist() for name, verifier in classifier.verifiers_.items()}
    return score(classifier, stream, Targets.for_testing(read, known, dated=classifier.dater_ is not None), trial)


def _unfitted(
    labels: str | Sequence[str],
    features: str | Sequence[str] | None,
    method: str | None,
    rules: RuleSource | None,
    name_tags: Sequence[str],
    reject_unseen: float | None,
) -> Classifier:
    fields = [labels] if isinstance(labels, str) else list(labels)
    settings = methods.settings(fields, method, features)
    return Classifier(fields, settings.features, settings.method, rule_list(rules), name_tags, reject_unseen)


def _prepared(documents: Sequence[Document], labels: Sequence[str]) -> tuple[WordStream, Targets]:
    stream = WordStream.of(documents)
    report_read(len(stream), len(stream.ids))
    targets = Targets.of(documents, labels)
    targets.report(documents)
    report_namesakes(document.id for document in documents)
    return stream, targets


def groups_of(documents: Sequence[Document], field: str | None, labels: Sequence[str]) -> list[Hashable] | None:
    """A document without the field is a group of its own."""
    if field is None and set(map(field_name, labels)) & methods.AUTHORS and any(d.label("work") for d in documents):
        # Samples of one work share its subject and its copyist, and would vouch for each other.
        notes.info("Texts of one work are held out together. For each text on its own, give --group-by id.")
        field = "work"
    if field is None:
        return None
    values = unify([document.label(field) for document in documents])
    if not any(values):
        raise InputError(f"No document has a {field} to group by. Add that column to the metadata.")
    return [value or number for number, value in enumerate(values)]


def _require_saveable(method: str) -> None:
    if method not in methods.SAVED_METHODS:
        raise UsageError(
            f"The method {method} is for comparison in `varkit evaluate`, and cannot be saved. "
            f"Train with {', '.join(methods.SAVED_METHODS)}."
        )
