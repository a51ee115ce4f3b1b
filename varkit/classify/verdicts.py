"""What a classifier says about one text."""

import math
from collections.abc import Iterable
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
class Doubt:
    """`kind` is misread, words, phrases, disputed, years, lenient or overridden; `text` explains it to a reader."""

    kind: str
    text: str


@dataclass(frozen=True)
class Unread:
    """What the model did not read of a text: the kinds of word that were masked, and so many words at its end."""

    mask: list[str] = field(default_factory=list)
    cut: int = 0

    def __str__(self) -> str:
        return ", ".join([*self.mask, *[f"the last {self.cut:,} words"] * bool(self.cut)])


@dataclass(frozen=True)
class SpellingLabel:
    """What spelling alone makes of the probability that is not `elsewhere`. `overall` goes to the verdict's `best`."""

    best: str
    probability: float
    overall: float
    agrees: bool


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
    spelling: SpellingLabel | None = None

    def probabilities_text(self) -> str:
        pairs = [(ranked.label, ranked.probability) for ranked in self.ranking[:SHOWN_LABELS]]
        pairs += [] if self.elsewhere is None else [("one not in the model", self.elsewhere)]
        pairs.sort(key=lambda pair: -pair[1])
        shown = [f"{text} {percent(p)}" for n, (text, p) in enumerate(pairs) if n < 2 or p >= 0.005]
        return ", ".join(shown + ["if it is one of these at all"] * (self.elsewhere is None))

    def spelling_text(self, unread: Unread) -> str | None:
        if not (alone := self.spelling) or self.probability is None:
            return None
        other = f", {self.best} {percent(alone.overall)}" * (alone.best != self.best)
        added = f"with {'names and ' * ('names' not in unread.mask)}wording, {self.best} {percent(self.probability)}"
        return f"alone, {alone.best} {percent(alone.probability)}{other}; {added}"


Interval = tuple[int | None, int | None]


@dataclass(frozen=True)
class SpellingDate:
    """What spelling alone concludes."""

    year: int | None
    interval: Interval

    def __str__(self) -> str:
        return date_text(self.year, self.interval)


@dataclass(frozen=True)
class DateVerdict:
    """An end of the `interval` is None where the text may lie beyond the `corpus_years`, and the `year` if it probably
    does. `before` and `after` are the probabilities of that."""

    year: int | None = None
    interval: Interval | None = None
    level: float = 0.9
    evidence: list[Evidence] = field(default_factory=list)
    corpus_years: tuple[int, int] | None = None
    before: float | None = None
    after: float | None = None
    prior: str | None = None
    spelling: SpellingDate | None = None

    def __str__(self) -> str:
        return date_text(self.year, self.interval, f" ({self.level:.0%})") if self.interval else "no date"

    def corpus_text(self) -> str:
        prior = (
            "each of those years equally likely beforehand"
            if self.prior == "uniform"
            else "years with more texts favoured"
        )
        return f"texts of {' to '.join(map(str, self.corpus_years or ()))}; {prior}"


def interval_of(ends: Iterable[float]) -> Interval:
    first, last = (None if math.isinf(end) else int(end) for end in ends)
    return first, last


def span_text(interval: Interval) -> str:
    first, last = interval
    if first is None:
        return "of any year" if last is None else f"before about {last}"
    return f"after about {first}" if last is None else f"between {first} and {last}"


def date_text(year: int | None, interval: Interval, level: str = "") -> str:
    if interval == (None, None):
        return "cannot be dated" + ("; probably outside the corpus's years" if year is None else f"; at a guess {year}")
    span = span_text(interval) + level
    if year is None:
        return span
    if None in interval:
        return f"{span}, at a guess {year}"
    return f"{year}, {span}"


@dataclass(frozen=True)
class Verdict:
    """`labels` has a verdict for each field that the model learned, such as `place`.

    A `reason` says why the text is out of domain. It then has no answers, unless the refusal was `overridden`.
    """

    id: str
    words: int
    reason: str | None
    labels: dict[str, LabelVerdict]
    date: DateVerdict | None
    lemmas: dict[str, str] | None = None  # of the telling spellings, if a tagger was asked
    doubts: list[Doubt] = field(default_factory=list)
    overridden: bool = False
    unread: Unread = field(default_factory=Unread)

    def __repr__(self) -> str:
        answers = [f"{name} {a.best} ({percent(a.probability or 0)})" for name, a in self.labels.items()]
        answers += [f"date {self.date.year or self.date}"] if self.date else []
        return f"<Verdict {self.id!r}: {', '.join(answers) if self.is_answered else 'out of domain'}>"

    @property
    def in_domain(self) -> bool:
        return self.reason is None

    @property
    def is_answered(self) -> bool:
        return self.in_domain or self.overridden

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
        head: dict[str, Any] = {"id": self.id, "in_domain": self.in_domain, "reason": self.reason, "words": self.words}
        head |= {"overridden": self.overridden, "doubts": list(map(asdict, self.doubts)), "unread": asdict(self.unread)}
        return head | {name: asdict(label) for name, label in self.labels.items()} | date | lemmas


def percent(probability: float) -> str:
    """Never 0% or 100%: no corpus is large enough to say that."""
    return "<1%" if probability < 0.005 else ">99%" if probability >= 0.995 else f"{probability:.0%}"
