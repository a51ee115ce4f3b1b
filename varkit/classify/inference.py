"""From the numbers of an inference to verdicts, with their evidence and their doubts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Indices
from varkit.classify import sites
from varkit.classify.dater import FOCUS_YEARS, LEVEL, DatePrediction, Dater
from varkit.classify.encoding import Encoded
from varkit.classify.features.vectoriser import Features
from varkit.classify.quality import is_lenient
from varkit.classify.verdicts import (
    DateVerdict,
    Doubt,
    EstimatedPosition,
    Evidence,
    LabelVerdict,
    Ranked,
    SpellingDate,
    SpellingLabel,
    Unread,
    Verdict,
    interval_of,
    percent,
)
from varkit.classify.verifier import LabelPrediction, Verifier
from varkit.corpus.stream import WordStream
from varkit.learn.matrices import in_threads

RANKED = 20
EVIDENCE = 10
NOTABLE = 0.25  # atypicality, from which it has a visible effect


class Inference(NamedTuple):
    """The numbers behind the verdicts on some texts. `read` is what the model read of them, mended and masked.

    `refusals` say why a text is out of domain, if it is, and `answered` whether it gets answers.
    """

    read: WordStream
    unread: Unread
    lengths: Indices
    texts: Encoded
    refusals: list[str | None]
    answered: list[bool]
    labels: dict[str, LabelPrediction]
    date: DatePrediction | None


def verdicts(
    found: Inference, features: Features, verifiers: dict[str, Verifier], dater: Dater | None
) -> Iterator[Verdict]:
    evidence = _evidence(found, features, verifiers, dater)
    for row, (document, refusal) in enumerate(zip(found.read.documents, found.refusals, strict=True)):
        words = int(found.lengths[row])
        if not found.answered[row]:
            date = DateVerdict(corpus_years=dater.years) if dater else None
            yield Verdict(
                document.id, words, refusal, {name: LabelVerdict() for name in verifiers}, date, unread=found.unread
            )
            continue
        labels = {
            name: _label_verdict(v, found.labels[name], row, evidence[name][row]) for name, v in verifiers.items()
        }
        date = _date_verdict(dater, found.date, row, evidence["date"][row]) if dater and found.date else None
        doubts = list(_doubts(found, row, labels, date))
        for name in (name for name, v in verifiers.items() if labels[name].accepted and is_lenient(v.quality_)):
            text = (
                f"this model seldom rules out a {name} that it has never seen, so accepted means no more than possible"
            )
            doubts.append(Doubt("lenient", text))
        yield Verdict(
            document.id,
            words,
            refusal,
            labels,
            date,
            doubts=doubts,
            overridden=refusal is not None,
            unread=found.unread,
        )


def _label_verdict(verifier: Verifier, found: LabelPrediction, row: int, evidence: list[Evidence]) -> LabelVerdict:
    probabilities, accepted = found.probabilities[row], found.accepted[row]
    order = np.argsort(-probabilities, kind="stable")
    shown = order[(np.arange(len(order)) < RANKED) | accepted[order]]
    columns = (verifier.classes_[shown], probabilities[shown].round(4), accepted[shown])
    ranking = list(map(Ranked, *(column.tolist() for column in columns)))
    position = spelling = None
    if found.positions is not None and not np.isnan(found.positions[row, 0]):
        lat, lon, radius = found.positions[row].tolist()
        position = EstimatedPosition(round(lat, 2), round(lon, 2), round(radius), sites.LEVEL)
    if found.by_spelling is not None:
        best = found.by_spelling[row].argmax()
        share, overall = (found.by_spelling[row, [best, order[0]]] * (1 - found.elsewhere[row])).round(4).tolist()
        spelling = SpellingLabel(verifier.classes_[best].item(), share, overall, not found.disputed[row, order[0]])
    elsewhere = round(float(found.elsewhere[row]), 4) if verifier.unseen_prior_ else None
    names = [ranked.label for ranked in ranking if ranked.accepted]
    return LabelVerdict(
        ranking[0].label, ranking[0].probability, names, ranking, elsewhere, position, evidence, spelling
    )


def _date_verdict(dater: Dater, found: DatePrediction, row: int, evidence: list[Evidence]) -> DateVerdict:
    before, after = found.outside[row].round(4).tolist() if dater.trend_ else (None, None)
    is_beyond, spelling = found.is_beyond[row], None
    if found.by_spelling is not None:
        spelling = SpellingDate(
            None if is_beyond else int(found.by_spelling[row, 0]), interval_of(found.by_spelling[row, 1:])
        )
    year, interval = None if is_beyond else int(found.years[row]), interval_of(found.intervals[row])
    return DateVerdict(year, interval, LEVEL, evidence, dater.years, before, after, found.prior, spelling)


def _doubts(found: Inference, row: int, labels: dict[str, LabelVerdict], date: DateVerdict | None) -> Iterator[Doubt]:
    if refusal := found.refusals[row]:
        yield Doubt("overridden", f"a refusal was overridden, so the figures may mean nothing: the text is {refusal}")
    elif novelty := found.texts.novelty:
        if share := novelty.misread[row]:
            yield Doubt(
                "misread", f"{percent(share)} of its words look misread, and were read as the nearest known word"
            )
        if novelty.by_words[row] > NOTABLE:
            yield Doubt("words", "it has many words that the corpus lacks, as with another dialect, age or subject")
        for_labels = max((label.atypicality[row] for label in found.labels.values()), default=0)
        if novelty.by_phrases[row] > NOTABLE or for_labels > max(novelty.by_words[row], NOTABLE):
            yield Doubt("phrases", "it has few of the corpus's phrases, as with another genre")
    for name, label in labels.items():
        if label.spelling and not label.spelling.agrees:
            text = f"spelling speaks against the {name} {label.best}, which rests on what the text says"
            yield Doubt("disputed", text)
    if date and date.interval and date.corpus_years:
        sides = zip(date.interval, ("before", "after"), date.corpus_years, (date.before, date.after), strict=True)
        if beyond := [f"{side} {year} ({percent(share or 0)})" for end, side, year, share in sides if end is None]:
            yield Doubt("years", f"it may be from {' or '.join(beyond)}, where the corpus has no texts")


def _evidence(
    found: Inference, features: Features, verifiers: dict[str, Verifier], dater: Dater | None
) -> dict[str, list[list[Evidence]]]:
    """Feature attribution: the words that did most for the best label, and for the years around the estimate."""
    stream = found.read
    jobs: dict[str, Any] = {
        name: (verifier.scorer_, np.eye(len(verifier.classes_)), found.labels[name].probabilities.argmax(axis=1))
        for name, verifier in verifiers.items()
    }
    if dater and found.date:
        decades, chosen = np.unique(found.date.years // 10 * 10 + 5, return_inverse=True)
        jobs["date"] = dater.scorer_, dater.kernel(FOCUS_YEARS, decades), chosen
    credits = in_threads(lambda job: job[0].credit(found.texts.X, *job[1:]), [*jobs.values()], stream.lengths.sum())
    by_word = zip(jobs, features.credit_words(stream, credits), strict=True)
    return {name: [_top_words(stream, words, row) for row in range(len(stream))] for name, words in by_word}


def _top_words(stream: WordStream, credit: sparse.csr_array, row: int) -> list[Evidence]:
    start, end = credit.indptr[row : row + 2]
    best = start + np.argsort(-credit.data[start:end], kind="stable")[:EVIDENCE]
    found = zip(*(column[best].tolist() for column in (credit.indices, stream.counts.data, credit.data)), strict=True)
    return [Evidence(stream.types[n], int(count), round(weight, 4)) for n, count, weight in found if weight >= 1e-4]
