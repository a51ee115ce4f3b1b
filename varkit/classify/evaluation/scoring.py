"""Collecting answers over folds, and measuring them against the truth."""

from functools import partial

import numpy as np

from varkit.arrays import Indices, Mask
from varkit.classify.classifier import TEXTS_AT_ONCE, Classifier
from varkit.classify.dater import CORPUS, DatePrediction, Dater
from varkit.classify.evaluation.results import Acceptance, DateAnswer, Evaluation, LabelAnswer
from varkit.classify.methods.thesis import Scorer
from varkit.classify.question import Question
from varkit.classify.targets import Targets
from varkit.classify.verdicts import interval_of
from varkit.classify.verifier import LabelPrediction, Verifier
from varkit.corpus import geography
from varkit.corpus.dates import Period, period
from varkit.corpus.stream import WordStream
from varkit.learn.calibration import calibration_error
from varkit.learn.measures import mean_equal_error_rate

MIN_DOCUMENTS = 10
WINDOW_TEXTS = 100
LEAST_TEXTS = 10  # on either side of a period's bounds


class Evaluator:
    """Collects the answers of one or more classifiers, each for its own rows of a corpus.

    A refused text counts against the classifier: no label is right or accepted, and its year is the baseline's.
    A text that is said to lie beyond the corpus's years is scored by the likeliest year within them.
    """

    def __init__(
        self, targets: Targets, min_documents: int, trained: Classifier | None, lengths: list[int], question: Question
    ) -> None:
        self.question = question
        self.shortened = {length: Evaluator(targets, min_documents, trained, [], question) for length in lengths}
        self.ids: dict[int, str] = {}
        self.refused: list[bool] = []
        self.labels = {name: _LabelEvaluator(targets, name, min_documents, trained) for name in targets.labels}
        self.date = _DateEvaluator(targets.years) if targets.years else None

    def record(self, classifier: Classifier, stream: WordStream, rows: Indices) -> None:
        for length, shortened in self.shortened.items():
            openings = stream.cached(("openings", length), partial(stream.openings, length))
            shortened.record(classifier, openings, rows)
        for batch in np.array_split(rows, len(rows) // TEXTS_AT_ONCE + 1):
            found = classifier.infer(stream.select(batch), self.question)
            self.ids |= {row: stream.documents[row].id for row in batch.tolist()}
            judged = np.array(found.answered)
            self.refused += (~judged).tolist()
            for name, evaluator in self.labels.items():
                evaluator.record(classifier.verifiers_[name], found.labels[name], batch, judged)
            if self.date and classifier.dater_ and found.date:
                self.date.record(classifier.dater_, found.date, batch, judged)

    def evaluation(self, method: str = "") -> Evaluation:
        by_length = {length: evaluator.evaluation() for length, evaluator in self.shortened.items()}
        result = Evaluation(by_length=by_length, method=method)
        result.add_mean("texts", "refused", np.array(self.refused))
        for name, evaluator in self.labels.items():
            evaluator.report(result, name, self.ids)
        if self.date:
            self.date.report(result, self.ids)
        return result


class _LabelEvaluator:
    def __init__(self, targets: Targets, name: str, min_documents: int, trained: Classifier | None) -> None:
        truth, positions = targets.labels[name], targets.positions if name == "place" else None
        self.truth = np.array([label or "" for label in truth], object)
        self.positions = None if positions is None else geography.to_vectors(positions)
        if trained:
            names, sizes = trained.verifiers_[name].classes_, trained.verifiers_[name].sizes_
        else:
            names, sizes = np.unique(self.truth[self.truth != ""], return_counts=True)
        scored = names[sizes >= min_documents] if (sizes >= min_documents).sum() > 1 else names
        self.scored = np.array(sorted(set(scored.tolist()) & set(self.truth)), object)
        count = len(truth)
        self.best, self.commonest = np.full(count, None), np.full(count, None)
        self.confidence, self.commonest_share = np.zeros(count), np.zeros(count)
        self.given_probability = np.zeros(count)
        self.seen, self.any_accepted = np.zeros(count, bool), np.zeros(count, bool)
        self.accepted = np.zeros((count, len(self.scored)), bool)
        self.scores = np.full((count, len(self.scored)), -1e9)
        self.kilometres = np.full((count, 3), np.nan)  # error, radius, the baseline's error

    def record(self, verifier: Verifier, found: LabelPrediction, rows: Indices, judged: Mask) -> None:
        names = verifier.classes_.astype(object)
        self.seen[rows] = np.isin(self.truth[rows].astype(str), verifier.classes_)
        self.commonest[rows] = names[verifier.sizes_.argmax()]
        self.commonest_share[rows] = verifier.sizes_.max() / verifier.sizes_.sum()
        rows = rows[judged]
        self.best[rows] = names[found.probabilities[judged].argmax(axis=1)]
        self.confidence[rows] = found.probabilities[judged].max(axis=1)
        self.given_probability[rows] = (found.probabilities[judged] * (self.truth[rows, None] == names)).sum(axis=1)
        self.any_accepted[rows] = found.accepted[judged].any(axis=1)
        _, ours, theirs = np.intersect1d(self.scored, names, return_indices=True)
        self.accepted[np.ix_(rows, ours)] = found.accepted[np.ix_(judged, theirs)]
        self.scores[np.ix_(rows, ours)] = found.log_ratios[np.ix_(judged, theirs)]
        if self.positions is not None and found.positions is not None and verifier.sites_ is not None:
            estimates, middle = found.positions[judged], geography.centre(verifier.sizes_, verifier.sites_.vectors_)
            error = geography.kilometres(self.positions[rows], geography.to_vectors(estimates[:, :2]))
            baseline = geography.kilometres(self.positions[rows], middle)
            self.kilometres[rows] = np.column_stack([error, estimates[:, 2], baseline])

    def report(self, result: Evaluation, section: str, ids: dict[int, str]) -> None:
        columns = (self.truth, self.given_probability, self.best, self.confidence)
        rows = np.flatnonzero(self.seen).tolist()
        result.labels[section] = list(map(LabelAnswer, [ids[n] for n in rows], *(c[rows].tolist() for c in columns)))
        labelled, belongs = self.truth != "", self.truth[:, None] == self.scored
        right, trivial = self.best == self.truth, self.commonest == self.truth
        scored = belongs.any(axis=1) & self.seen
        result.add_mean(section, "accuracy", right[scored], trivial[scored])
        if scored.any():
            used = belongs[scored].any(axis=0)
            belongs, accepted, scores = (table[scored][:, used] for table in (belongs, self.accepted, self.scores))
            names, commonest = self.scored[used].tolist(), self.commonest[scored, None] == self.scored[used]
            result.add_verifiers(section, names, accepted, belongs, commonest)
            result.acceptance[section] = Acceptance.of(self.truth[scored], names, accepted)
            result.add(section, "equal error rate", mean_equal_error_rate(scores, belongs), len(belongs), 0.5)
        if (scored != labelled).any() and scored.any():
            result.add_mean(section, "accuracy, all labels", right[labelled], trivial[labelled])
        if (answered := labelled & (self.confidence > 0)).any() and scored.any():
            error = calibration_error(self.confidence[answered], right[answered])
            baseline = calibration_error(self.commonest_share[answered], trivial[answered])
            result.add(section, "calibration error", error, answered.sum(), baseline)
        unseen = labelled & ~self.seen
        result.add_mean(section, "unseen label: none accepted", ~self.any_accepted[unseen])
        for prefix, among in (("", labelled & self.seen), ("unseen label: ", unseen)):
            distance, radius, from_middle = self.kilometres[among & ~np.isnan(self.kilometres[:, 0])].T
            result.add_mean(section, f"{prefix}error in km", distance, from_middle)
            result.add_mean(section, f"{prefix}radius in km", radius)
            result.add_mean(section, f"{prefix}radius coverage", distance <= radius)


class _DateEvaluator:
    def __init__(self, truth: list[int | None]) -> None:
        self.dated = np.array([year is not None for year in truth])
        self.truth = np.array([year or 0 for year in truth])
        self.kinds: dict[str, list[Period]] = date_classes(self.truth[self.dated])
        self.accepted = {kind: np.zeros((len(truth), len(classes)), bool) for kind, classes in self.kinds.items()}
        self.estimates = np.zeros((len(truth), 3))  # year, first, last
        self.has_year = np.zeros(len(truth), bool)
        self.trivial = np.zeros((len(truth), 3), int)
        self.quantiles = np.full(len(truth), np.nan)

    def record(self, dater: Dater, found: DatePrediction, rows: Indices, judged: Mask) -> None:
        so_far = dater.prior_.cumsum()
        self.trivial[rows] = dater.grid_[np.searchsorted(so_far, [0.5, 0.05, 0.95])]
        self.estimates[rows, 0] = self.trivial[rows, 0]
        self.estimates[rows[judged]] = np.column_stack([found.years, found.intervals])[judged]
        before = (np.sign(self.truth[rows, None] - dater.grid_) + 1) / 2
        self.quantiles[rows[judged]] = (found.outside[:, 0] + (found.curves * before).sum(axis=1))[judged]
        self.has_year[rows] = judged & ~found.is_beyond
        for kind, classes in self.kinds.items():
            if isinstance(dater.scorer_, Scorer):
                accepted = _within(found.years, classes)
            else:  # the text makes the period likelier than it was
                inside = _within(dater.grid_, classes)
                prior = (
                    dater.prior_ if found.prior == CORPUS else _within(dater.grid_, [Period("", *dater.years)])[:, 0]
                )
                least = np.maximum(prior / prior.sum() @ inside, 0.01)
                accepted = found.curves @ inside > least * found.curves.sum(axis=1, keepdims=True)
            self.accepted[kind][rows] = accepted & judged[:, None]

    def report(self, result: Evaluation, ids: dict[int, str]) -> None:
        rows = np.flatnonzero(self.dated & ~np.isnan(self.quantiles)).tolist()
        for row in rows:
            given, year, interval = (
                int(self.truth[row]),
                int(self.estimates[row, 0]),
                interval_of(self.estimates[row, 1:]),
            )
            result.dates.append(DateAnswer(ids[row], given, year, *interval, float(self.quantiles[row])))
        truth, (year, first, last) = self.truth[self.dated], self.estimates[self.dated].T
        usual, early, late = self.trivial[self.dated].T
        errors, trivial_errors = np.abs(year - truth), np.abs(usual - truth)
        result.add_mean("date", "mean error in years", errors, trivial_errors)
        result.add("date", "median error in years", np.median(errors), len(truth), np.median(trivial_errors))
        covered = (first <= truth) & (truth <= last)
        result.add_mean("date", "interval coverage", covered, (early <= truth) & (truth <= late))
        closed = np.isfinite(last - first)
        result.add_mean("date", "interval width in years", (last - first + 1)[closed & (last > 0)], late - early + 1)
        result.add_mean("date", "interval closed", closed[last > 0])
        result.add_mean("date", "year given", self.has_year[self.dated])
        for kind, classes in self.kinds.items():
            names, accepted = [period.name for period in classes], self.accepted[kind][self.dated]
            result.acceptance[kind] = Acceptance.of(truth, names, accepted)
            result.add_verifiers(kind, names, accepted, _within(truth, classes), _within(usual, classes))


def _within(years: Indices, classes: list[Period]) -> Mask:
    first, last = np.array([(period.first, period.last) for period in classes]).T
    return (first <= years[:, None]) & (years[:, None] <= last)


def sliding_windows(years: Indices, size: int = WINDOW_TEXTS) -> list[Period]:
    """From each attested year, as many whole years as it takes to hold `size` texts."""
    ordered = np.sort(years)
    starts = np.unique(ordered, return_index=True)[1]
    spans = [(int(ordered[start]), int(ordered[start + size - 1])) for start in starts if start + size <= len(ordered)]
    return [Period(f"{first}-{last}", first, last) for first, last in spans]


def date_classes(years: Indices) -> dict[str, list[Period]]:
    """The periods of Van Uytvanck (2007, 4.4.1), by kind, that have enough texts inside and outside to be scored."""
    attested = np.unique(years).tolist()
    kinds = {
        "centuries": sorted({period(year, 100) for year in attested}, key=lambda c: c.first),
        "decades": sorted({period(year, 10) for year in attested}, key=lambda c: c.first),
        "windows": sliding_windows(years),
        "halves": [Period(f"up to {year}", 0, year) for year in attested],
    }

    def can_be_scored(candidate: Period) -> bool:
        inside = int(_within(years, [candidate]).sum())
        return min(inside, len(years) - inside) >= LEAST_TEXTS

    return {kind: kept for kind, classes in kinds.items() if (kept := list(filter(can_be_scored, classes)))}
