"""A classifier as the API hands it out: from a file or a model's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from varkit.classify.classifier import Classifier
from varkit.classify.methods import catalogue as methods
from varkit.classify.verdicts import Verdict
from varkit.corpus.document import Document
from varkit.corpus.texts import Texts
from varkit.engine.variants.letters import FORMAT_3_VOWELS
from varkit.errors import UsageError
from varkit.formats.arguments import Source, as_corpus, report_namesakes, report_read
from varkit.models.base import Model, piped
from varkit.models.catalogue import find_model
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
            "settings": {"method": method, "features": features},
            "training": classifier.summary_,
            "quality": {name: part.quality_ for name, part in parts.items()},
            "credit": credit,
            "licence": licence,
        }
        return cls(classifier, manifest)

    def classify(self, texts: Source) -> list[Verdict]:
        """Of files or documents. For strings there is `pipe`."""
        verdicts = self.verdicts(as_corpus(texts, metadata=False))
        report_read(len(verdicts), sum(verdict.words for verdict in verdicts))
        report_namesakes(verdict.id for verdict in verdicts)
        return verdicts

    def pipe(self, texts: Texts) -> Iterator[Verdict]:
        """A verdict for each text, in order."""
        return piped(texts, self.verdicts)

    @misfit_reported
    def verdicts(self, documents: Sequence[Document]) -> list[Verdict]:
        return self.classifier.verdicts(documents)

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
            for part in (state["domain_"], *state["features_"]["sets_"]):
                part["vowels_"] = FORMAT_3_VOWELS
        classifier = from_tree(Classifier, state)
        classifier.check()
    return ClassifierModel(classifier, manifest)


def require_saveable(method: str) -> None:
    if method not in methods.SAVED_METHODS:
        raise UsageError(
            f"The method {method} is for comparison in `varkit evaluate`, and cannot be saved. "
            f"Train with {', '.join(methods.SAVED_METHODS)}."
        )
