"""Setting a classifier and its corpus up for training or cross-validation."""

from collections.abc import Sequence
from typing import NamedTuple

from varkit.classify.classifier import Classifier
from varkit.classify.grouping import Grouping, grouping
from varkit.classify.methods import catalogue as methods
from varkit.classify.targets import Targets, target_fields
from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.engine.variants.tables import RuleSource, rule_list
from varkit.engine.variants.transcription import Transcription
from varkit.formats.arguments import report_namesakes, report_read
from varkit.progress import notes


class LabelledCorpus(NamedTuple):
    stream: WordStream
    targets: Targets
    groups: Grouping

    @classmethod
    def of(cls, documents: Sequence[Document], labels: Sequence[str], group_by: str | None) -> "LabelledCorpus":
        """Also reports what was read, and what is left out."""
        stream = WordStream.of(documents)
        report_read(len(stream), len(stream.ids))
        targets = Targets.of(documents, labels)
        targets.report(documents)
        report_namesakes(document.id for document in documents)
        groups = grouping(stream, targets.labels, group_by)
        if described := groups.describe():
            notes.info(described + " For each text on its own, give --group-by id." * (group_by is None))
        return cls(stream, targets, groups)


def new_classifier(
    labels: str | Sequence[str],
    features: str | Sequence[str] | None,
    method: str | None,
    rules: RuleSource | None,
    name_tags: Sequence[str],
    reject_unseen: float | None,
    transcription: RuleSource | None,
    mask: str | Sequence[str] | None,
) -> Classifier:
    """With its defaults filled in and its tables read, as a model file must hold them."""
    fields = [labels] if isinstance(labels, str) else list(labels)
    settings = methods.settings(target_fields(fields), method, features)
    tables = rule_list(rules), Transcription.read(transcription).rules
    classifier = Classifier(
        fields, settings.features, settings.method, tables[0], name_tags, reject_unseen, tables[1], mask
    )
    return classifier.set_params(mask=classifier.masks())
