"""The component `varkit_classifier`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spacy.tokens import Doc

from varkit.models.catalogue import find_model
from varkit.models.classifier import ClassifierModel, load_classifier
from varkit.spacy.component import Component, texts_of


class ClassifierComponent(Component):
    def __init__(self, model: str, options: dict[str, Any]) -> None:
        self.name_or_path, self.options = model, options

    @cached_property
    def content(self) -> bytes:
        return find_model(self.name_or_path).read_bytes()

    @cached_property
    def loaded(self) -> ClassifierModel:
        return load_classifier(self.content)

    def annotate(self, docs: Sequence[Doc]) -> None:
        """A text that the model refuses gets no label: all are 0."""
        verifiers = self.loaded.classifier.verifiers_
        verdicts = self.loaded.pipe(texts_of(docs), **self.options)
        for doc, verdict in zip(docs, verdicts, strict=True):
            doc._.varkit_verdict = verdict.to_dict()
            for field, answer in verdict.labels.items():
                probabilities = dict.fromkeys(verifiers[field].classes_.tolist(), 0.0)
                probabilities |= {ranked.label: ranked.probability for ranked in answer.ranking}
                doc.cats |= {
                    f"{field}:" * (len(verifiers) > 1) + label: probability
                    for label, probability in probabilities.items()
                }

    def state(self) -> dict[str, Any]:
        return {"model": self.content}

    def restore(self, state: dict[str, Any]) -> None:
        self.content, self.loaded = state["model"], load_classifier(state["model"])
