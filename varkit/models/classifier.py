"""A classifier as the API hands it out: from a file or a model's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from varkit.classify.classifier import Classifier
from varkit.classify.methods import catalogue as methods
from varkit.classify.question import Question
from varkit.classify.verdicts import Verdict
from varkit.corpus.document import Document
from varkit.corpus.texts import Texts
from varkit.errors import UsageError
from varkit.formats.arguments import Source, as_corpus, report_namesakes, report_read
from varkit.models.base import Model, piped
from varkit.models.catalogue import find_model
from varkit.models.classifier_migration import migrate_format_3
from varkit.storage.files import PathLike
from varkit.storage.model_file import damage_reported, misfit_reported, read_model
from varkit.storage.records import from_tree, to_tree

KIND = "classifier"


@dataclass(frozen=True, repr=False)
class ClassifierModel(Model):
    """A trained classifier with its manifest."""

    compact = False

    classifier: Classifier
    manifest: dict[str, Any]

    @classmethod
    def of(cls, classifier: Classifier, description: str, credit: str, licence: str) -> "ClassifierModel":
        """Its `quality` is on the texts that were held out for calibration."""
        method, features, _ = classifier.settings()
        parts: dict[str, Any] = {**classifier.verifiers_, **({"date": classifier.dater_} if classifier.dater_ else {})}
        manifest = {
            "kind": KIND,
            "description": description,
            "settings": {"method": method, "features": features, "mask": classifier.masks()},
            "training": classifier.summary_,
            "quality": {name: part.quality_ for name, part in parts.items()},
            "credit": credit,
            "licence": licence,
        }
        return cls(classifier, manifest)

    def classify(self, texts: Source, **options: Any) -> list[Verdict]:
        """Of files or documents. For strings there is `pipe`. Both take `mask`, `cut`, `prior` and `anyway`."""
        verdicts = self.verdicts(as_corpus(texts, metadata=False), Question(**options))
        report_read(len(verdicts), sum(verdict.words for verdict in verdicts))
        report_namesakes(verdict.id for verdict in verdicts)
        return verdicts

    def pipe(self, texts: Texts, **options: Any) -> Iterator[Verdict]:
        """A verdict for each text, in order."""
        return piped(texts, partial(self.verdicts, question=Question(**options)))

    @misfit_reported
    def verdicts(self, documents: Sequence[Document], question: Question) -> list[Verdict]:
        return self.classifier.verdicts(documents, question)

    def _state(self) -> dict[str, Any]:
        require_saveable(self.classifier.settings().method)
        return to_tree(self.classifier)


def load_classifier(model: PathLike | ClassifierModel | bytes) -> ClassifierModel:
    """From a model file or its content, or by the name of a packaged model."""
    if isinstance(model, ClassifierModel):
        return model
    path = model if isinstance(model, bytes) else find_model(model)
    manifest, state = read_model(path, KIND)
    with damage_reported(path):
        if manifest["format_version"] == 3:
            migrate_format_3(state)
        classifier = from_tree(Classifier, state)
        classifier.check()
    return ClassifierModel(classifier, manifest)


def require_saveable(method: str) -> None:
    if method not in methods.SAVED_METHODS:
        raise UsageError(
            f"The method {method} is for comparison in `varkit evaluate`, and cannot be saved. "
            f"Train with {', '.join(methods.SAVED_METHODS)}."
        )
