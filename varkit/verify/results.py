"""What an evaluation reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from varkit.errors import require_choice
from varkit.verify.estimator import Floats, Mask
from varkit.verify.measures import error_rates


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


@dataclass(frozen=True)
class Evaluation:
    """Measures by section (`place`, `date`, `decades`...), and the verifiers' rates that they are means of."""

    measures: dict[str, list[Measure]] = field(default_factory=dict)
    classes: dict[str, list[ClassResult]] = field(default_factory=dict)

    def value(self, section: str, name: str) -> float:
        require_choice("section", section, self.measures)
        values = {measure.name: measure.value for measure in self.measures[section]}
        require_choice("name", name, values)
        return values[name]

    def add(self, section: str, name: str, values: Floats | Mask, baseline: Floats | Mask | None = None) -> None:
        if len(values):
            trivial = None if baseline is None else float(np.mean(baseline))
            self.measures.setdefault(section, []).append(Measure(name, float(np.mean(values)), len(values), trivial))

    def add_verifiers(self, section: str, names: Sequence[str], accepted: Mask, belongs: Mask, trivial: Mask) -> None:
        rates, baselines = error_rates(accepted, belongs), error_rates(trivial, belongs)
        rows = zip(names, belongs.sum(axis=0).tolist(), *(rate.tolist() for rate in rates), strict=True)
        self.classes[section] = [ClassResult(*row) for row in rows]
        for name, rate, baseline in zip(("FAR", "FRR", "FRF"), rates, baselines, strict=True):
            self.measures.setdefault(section, []).append(
                Measure(name, float(rate.mean()), len(belongs), float(baseline.mean()))
            )
