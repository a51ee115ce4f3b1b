"""What an evaluation reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, SupportsFloat

import numpy as np

from varkit.arrays import Floats, Indices, Mask
from varkit.errors import require_choice
from varkit.learn.matrices import one_hot
from varkit.learn.measures import error_rates

SHIFT_KEY = (
    "Right and accepted are shares of the texts whose label the model has; accepted means right too. Wrongly claimed: "
    "the likeliest label is wrong, and is the only one accepted or has 80% or more. Closed and holds are shares of the "
    "intervals given, and the error is over the years given. A refused text is not right, and claims nothing."
)


@dataclass(frozen=True)
class Measure:
    """`baseline` always answers the commonest label or the median year of the training texts."""

    name: str
    value: float
    documents: int
    baseline: float | None = None


@dataclass(frozen=True)
class ClassResult:
    name: str
    documents: int
    far: float
    frr: float
    frf: float


class LabelAnswer(NamedTuple):
    """On a held-out text whose `given` label the model knew. A refused text has no `best`."""

    id: str
    given: str
    given_probability: float
    best: str | None
    probability: float


class DateAnswer(NamedTuple):
    """`quantile` is the share of the model's curve that lies before the given year. An open end is None."""

    id: str
    given: int
    year: int
    first: int | None
    last: int | None
    quantile: float

    @property
    def holds(self) -> bool:
        return (self.first is None or self.first <= self.given) and (self.last is None or self.given <= self.last)


class Acceptance(NamedTuple):
    """Of the texts of each row's label or year, the share that each column's verifier accepts."""

    rows: list[str]
    texts: list[int]
    columns: list[str]
    shares: list[list[float]]

    @classmethod
    def of(cls, truth: Indices, columns: Sequence[str], accepted: Mask) -> "Acceptance":
        rows, row, texts = np.unique(truth, return_inverse=True, return_counts=True)
        shares = one_hot(row, len(rows)).T @ accepted.astype(float) / texts[:, None]
        return cls(list(map(str, rows)), texts.tolist(), list(columns), shares.tolist())


@dataclass(frozen=True)
class Evaluation:
    """Measures by section (`place`, `date`, `decades`...), and the rates and answers that they are made from.

    `by_length` has the same on the first so many words of the texts. `shifts` has a few measures for each way in
    which a text may be unlike the corpus.
    """

    measures: dict[str, list[Measure]] = field(default_factory=dict)
    classes: dict[str, list[ClassResult]] = field(default_factory=dict)
    acceptance: dict[str, Acceptance] = field(default_factory=dict)
    labels: dict[str, list[LabelAnswer]] = field(default_factory=dict)
    dates: list[DateAnswer] = field(default_factory=list)
    by_length: dict[int, "Evaluation"] = field(default_factory=dict)
    method: str = ""  # in words
    shifts: dict[str, list[Measure]] = field(default_factory=dict)

    def __repr__(self) -> str:
        firsts = (f"{section} {found[0].name} {found[0].value:.3g}" for section, found in self.measures.items())
        return f"<Evaluation: {', '.join(list(firsts)[:3])}>"

    def doubted_labels(self, name: str) -> list[LabelAnswer]:
        """The texts that the model would give another label, the least likely given label first."""
        doubted = (answer for answer in self.labels[name] if answer.best not in (None, answer.given))
        return sorted(doubted, key=lambda answer: answer.given_probability)

    def doubted_dates(self) -> list[DateAnswer]:
        """The texts whose given year is outside the interval, the farthest in the curve's tails first."""
        doubted = (answer for answer in self.dates if not answer.holds)
        return sorted(
            doubted,
            key=lambda answer: min(answer.quantile, 1 - answer.quantile),
        )

    def shift_tables(self) -> list[tuple[list[str], list[list[str]]]]:
        """The `shifts` for reading: a header and a row for each, in one table for each label and one for the date."""
        tables = []
        for target in [*self.labels, *["date"] * bool(self.dates)]:
            found = {
                shift: {m.name.removeprefix(f"{target}: "): m for m in measures if m.name.startswith(f"{target}: ")}
                for shift, measures in self.shifts.items()
            }
            names = list({name: None for measures in found.values() for name in measures})
            rows = [
                [shift, f"{measures[names[0]].documents:,}", *(_cell(measures.get(name)) for name in names)]
                for shift, measures in found.items()
                if measures
            ]
            tables += [([f"{target}, if the text is", "texts", *names], rows)] if rows else []
        return tables

    def value(self, section: str, name: str) -> float:
        """A shift serves as a section too."""
        require_choice("section", section, sections := self.measures | self.shifts)
        values = {measure.name: measure.value for measure in sections[section]}
        require_choice("name", name, values)
        return values[name]

    def add_mean(self, section: str, name: str, values: Floats | Mask, baseline: Floats | Mask | None = None) -> None:
        if len(values):
            self.add(section, name, np.mean(values), len(values), None if baseline is None else np.mean(baseline))

    def add(self, section: str, name: str, value: SupportsFloat, texts: int, baseline: SupportsFloat | None) -> None:
        trivial = None if baseline is None else float(baseline)
        self.measures.setdefault(section, []).append(Measure(name, float(value), int(texts), trivial))

    def add_verifiers(self, section: str, names: Sequence[str], accepted: Mask, belongs: Mask, trivial: Mask) -> None:
        rates, baselines = error_rates(accepted, belongs), error_rates(trivial, belongs)
        rows = zip(names, belongs.sum(axis=0).tolist(), *(rate.tolist() for rate in rates), strict=True)
        self.classes[section] = [ClassResult(*row) for row in rows]
        for name, rate, baseline in zip(("FAR", "FRR", "FRF"), rates, baselines, strict=True):
            self.add(section, name, rate.mean(), len(belongs), baseline.mean())


def _cell(measure: Measure | None) -> str:
    return "" if measure is None else format(measure.value, ".1f" if measure.name.endswith("years") else ".0%")
