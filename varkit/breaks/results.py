"""What a search for breaks finds. Words and lines count from 1, and a break is the first word of the new stretch."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from varkit.arrays import Floats
from varkit.breaks.location import Location
from varkit.breaks.text import LongText
from varkit.errors import brief_repr

SHOWN_FEATURES = 8
TRACED_FEATURES = 6
TRACE_POINTS = 100
MIN_TRACE_WORDS = 100
RUN = 200  # scores go up and down with the subject, so their noise is measured over runs of this many words
MIN_ACCURACY = 0.75
MAX_CONFIDENCE = 0.99  # the benchmarks are too small to vouch for more


@dataclass(frozen=True)
class ChangedFeature:
    """`before` and `after` are (times written, occasions) in the stretches on the two sides."""

    kind: str
    name: str
    before: tuple[int, int]
    after: tuple[int, int]

    @property
    def rates(self) -> tuple[float, float]:
        return self.before[0] / max(self.before[1], 1), self.after[0] / max(self.after[1], 1)


@dataclass(frozen=True)
class Break:
    """`writers` are those before and after it, if passages were known."""

    word: int
    line: int
    interval: tuple[int, int]
    confidence: float
    features: list[ChangedFeature]
    writers: tuple[str, str] | None = None

    @classmethod
    def at(cls, text: LongText, location: Location, probability: float, features: list[ChangedFeature]) -> "Break":
        median, first, last = location
        confidence = round(min(probability, MAX_CONFIDENCE), 2)
        return cls(median + 1, text.line_of(median), (first + 1, last + 1), confidence, features)

    def to_dict(self) -> dict[str, Any]:
        features = [asdict(one) | {"rates": [round(rate, 4) for rate in one.rates]} for one in self.features]
        return {key: value for key, value in asdict(self).items() if value is not None} | {"features": features}


class KnownPassage(NamedTuple):
    """From word `first` to word `last`, both included."""

    writer: str
    first: int
    last: int


class Curve(NamedTuple):
    name: str
    words: list[int]
    values: list[float]


@dataclass(frozen=True)
class BreakReport:
    """`rates` follow the features that change most. With known passages, `scores` take the place of `evidence`."""

    id: str
    words: int
    breaks: list[Break]
    rates: list[Curve] = field(repr=False)
    compute_evidence: Callable[[], Curve] | None = field(default=None, repr=False, compare=False)
    scores: list[Curve] = field(default_factory=list, repr=False)
    known: list[KnownPassage] = field(default_factory=list)
    apart: float = 1.0  # the balanced accuracy on held-out runs of the known passages
    __repr__ = brief_repr

    @cached_property
    def evidence(self) -> Curve | None:
        """Computed when it is first asked for, since only a plot needs it."""
        return self.compute_evidence() if self.compute_evidence else None

    def apart_text(self) -> str:
        doubt = " The passages are hard to tell apart, so do not rely on the breaks." * (self.apart < MIN_ACCURACY)
        return f"Of held-out runs of {RUN} known words, {self.apart:.0%} go to the right writer.{doubt}"


def rate_along(name: str, written: Floats, occasions: Floats) -> Curve:
    """From the counts at each word. A stretch without occasions has no point."""
    parts = np.clip(len(written) // MIN_TRACE_WORDS, 1, TRACE_POINTS)
    edges = np.linspace(0, len(written), parts + 1).astype(np.intp)
    times, of = (np.add.reduceat(counts, edges[:-1]) for counts in (written, occasions))
    return Curve(name, ((edges[:-1] + edges[1:]) // 2 + 1)[of > 0].tolist(), (times[of > 0] / of[of > 0]).tolist())


def interleave(ranked: list[list[Any]]) -> list[Any]:
    """The first few of all the breaks' features: each break's best, then each one's second."""
    by_rank = sorted((rank, number) for number, items in enumerate(ranked) for rank in range(len(items)))
    return list(dict.fromkeys(ranked[number][rank] for rank, number in by_rank))[:TRACED_FEATURES]
