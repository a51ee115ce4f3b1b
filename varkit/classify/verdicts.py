"""What a classifier says about one text."""

from dataclasses import asdict, dataclass, field
from typing import Any

SHOWN_LABELS = 5


@dataclass(slots=True)
class Evidence:
    """A spelling in the text. `weight` is how much it raised the answer's score, on which 1 is a perfect match."""

    spelling: str
    count: int
    weight: float


@dataclass(slots=True)
class Ranked:
    label: str
    probability: float
    accepted: bool


@dataclass(frozen=True)
class EstimatedPosition:
    lat: float
    lon: float
    radius_km: int
    level: float

    def __str__(self) -> str:
        return f"{abs(self.lat):.2f}°{'NS'[self.lat < 0]} {abs(self.lon):.2f}°{'EW'[self.lon < 0]}"


@dataclass(frozen=True)
class LabelVerdict:
    """An empty `accepted` means "none of these". `elsewhere` is the probability of a label that the model never saw."""

    best: str | None = None
    probability: float | None = None
    accepted: list[str] = field(default_factory=list)
    ranking: list[Ranked] = field(default_factory=list)
    elsewhere: float | None = None
    position: EstimatedPosition | None = None
    evidence: list[Evidence] = field(default_factory=list)

    def probabilities_text(self) -> str:
        pairs = [(ranked.label, ranked.probability) for ranked in self.ranking[:SHOWN_LABELS]]
        pairs += [] if self.elsewhere is None else [("one not in the model", self.elsewhere)]
        pairs.sort(key=lambda pair: -pair[1])
        shown = [f"{text} {percent(p)}" for n, (text, p) in enumerate(pairs) if n < 2 or p >= 0.005]
        return ", ".join(shown + ["if it is one of these at all"] * (self.elsewhere is None))


@dataclass(frozen=True)
class DateVerdict:
    year: int | None = None
    interval: tuple[int, int] | None = None
    level: float = 0.9
    evidence: list[Evidence] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    """`labels` has a verdict for each field that the model learned, such as `place`."""

    id: str
    words: int
    reason: str | None
    labels: dict[str, LabelVerdict]
    date: DateVerdict | None
    lemmas: dict[str, str] | None = None  # of the telling spellings, if a tagger was asked

    def __repr__(self) -> str:
        answers = [f"{name} {a.best} ({percent(a.probability or 0)})" for name, a in self.labels.items()]
        answers += [f"date {self.date.year}"] if self.date else []
        return f"<Verdict {self.id!r}: {', '.join(answers) if self.in_domain else 'out of domain'}>"

    @property
    def in_domain(self) -> bool:
        return self.reason is None

    @property
    def place(self) -> LabelVerdict | None:
        return self.labels.get("place")

    @property
    def evidence(self) -> dict[str, list[Evidence]]:
        """For each label, and for the date."""
        dated = {"date": self.date.evidence} if self.date else {}
        return {name: answer.evidence for name, answer in self.labels.items()} | dated

    def to_dict(self) -> dict[str, Any]:
        """As `varkit classify --format jsonl` writes it."""
        date = {"date": asdict(self.date)} if self.date else {}
        lemmas = {} if self.lemmas is None else {"lemmas": self.lemmas}
        head = {"id": self.id, "in_domain": self.in_domain, "reason": self.reason, "words": self.words}
        return head | {name: asdict(label) for name, label in self.labels.items()} | date | lemmas


def percent(probability: float) -> str:
    """Never 0% or 100%: no corpus is large enough to say that."""
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"
