"""Classifying with the models loaded, for one run of texts after another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from varkit.batch.tagging import Tagging, lemmatised
from varkit.classify.verdicts import Verdict
from varkit.corpus.document import Document
from varkit.corpus.tokens import fold
from varkit.models.classifier import ClassifierModel, load_classifier
from varkit.models.tagger import TaggerSource
from varkit.progress import Tally
from varkit.storage.files import PathLike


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


def _glossed(verdict: Verdict, document: Document) -> Verdict:
    telling = {item.spelling for evidence in verdict.evidence.values() for item in evidence}
    pairs = Counter((form, word.lemma) for word in document.words if (form := fold(word.form)) in telling)
    return replace(verdict, lemmas=dict(pair for pair, _ in reversed(pairs.most_common())))
