"""Classifying and explaining texts, with a tagger if there is one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from varkit.batch.tagging import Tagging, lemmatised, with_lemmas
from varkit.classify.explanation import Explanation, explain_texts
from varkit.classify.question import Question
from varkit.classify.verdicts import Verdict
from varkit.corpus.document import Document
from varkit.corpus.tokens import fold
from varkit.formats.arguments import report_read
from varkit.formats.reading import Corpus
from varkit.models.classifier import ClassifierModel, load_classifier
from varkit.models.tagger import TaggerSource
from varkit.progress import Tally
from varkit.storage.files import PathLike


class Classifying:
    """`classify` with its models loaded, for one run of texts after another."""

    def __init__(
        self,
        model: PathLike | ClassifierModel,
        *,
        tagger: TaggerSource | None = None,
        mask: str | Sequence[str] = (),
        cut: int = 0,
        prior: str | None = None,
        anyway: bool = False,
    ) -> None:
        self.model, self.question = load_classifier(model), Question(mask, cut, prior, anyway)
        self.tagging = None if tagger is None else Tagging(tagger)

    def __call__(self, corpus: Sequence[Document], tally: Tally) -> list[Verdict]:
        documents = lemmatised(corpus, self.tagging, tally) if self.tagging else corpus
        verdicts = self.model.verdicts(documents, self.question)
        tally.counts.update(documents=len(verdicts), words=sum(verdict.words for verdict in verdicts))
        tally.names["ids"] += [verdict.id for verdict in verdicts]
        return list(map(_with_glosses, verdicts, documents)) if self.tagging else verdicts


def explain_corpus(
    corpus: Corpus, model: ClassifierModel, tagger: TaggerSource | None, question: Question
) -> Explanation:
    found = explain_texts(model.classifier, with_lemmas(corpus, tagger), model.manifest, question)
    report_read(len(corpus), sum(verdict.words for verdict in found.verdicts))
    if tagger is None:
        return found
    return replace(found, cases=[replace(c, verdict=_with_glosses(c.verdict, c.document)) for c in found.cases])


def _with_glosses(verdict: Verdict, document: Document) -> Verdict:
    """With the commonest lemma of each spelling in its evidence."""
    telling = {item.spelling for evidence in verdict.evidence.values() for item in evidence}
    pairs = Counter((form, word.lemma) for word in document.words if (form := fold(word.form)) in telling)
    return replace(verdict, lemmas=dict(pair for pair, _ in reversed(pairs.most_common())))
