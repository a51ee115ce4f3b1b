"""Setting a classifier and its corpus up for training or cross-validation."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from varkit.classify.classifier import Classifier
from varkit.classify.methods import catalogue as methods
from varkit.classify.targets import Targets, target_fields
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream
from varkit.engine.variants.tables import RuleSource, rule_list
from varkit.errors import InputError
from varkit.formats.arguments import report_namesakes, report_read
from varkit.progress import notes


class LabelledCorpus(NamedTuple):
    stream: WordStream
    targets: Targets
    groups: list[Hashable] | None

    @classmethod
    def of(cls, documents: Sequence[Document], labels: Sequence[str], group_by: str | None) -> "LabelledCorpus":
        """Also reports what was read, and what is left out."""
        stream = WordStream.of(documents)
        report_read(len(stream), len(stream.ids))
        targets = Targets.of(documents, labels)
        targets.report(documents)
        report_namesakes(document.id for document in documents)
        return cls(stream, targets, groups_of(documents, group_by, labels))


def new_classifier(
    labels: str | Sequence[str],
    features: str | Sequence[str] | None,
    method: str | None,
    rules: RuleSource | None,
    name_tags: Sequence[str],
    reject_unseen: float | None,
) -> Classifier:
    """With its defaults filled in and its rule table read, as a model file must hold them."""
    fields = [labels] if isinstance(labels, str) else list(labels)
    settings = methods.settings(target_fields(fields), method, features)
    return Classifier(fields, settings.features, settings.method, rule_list(rules), name_tags, reject_unseen)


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
