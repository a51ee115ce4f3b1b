"""What a review project reports."""

from dataclasses import dataclass

from varkit.review.groups import WordGroup
from varkit.review.models import ModelChoice
from varkit.review.view import ReviewedWord


@dataclass(frozen=True)
class ProjectState:
    """`revision` is another after every change. `undo` and `redo` are the labels of the steps that they would take.
    `own_models` are the kinds of the models that were trained in the project, by name."""

    name: str
    revision: str
    models: ModelChoice
    own_models: dict[str, str]
    threshold: float
    steps: int
    undo: str | None
    redo: str | None
    misfits: int


@dataclass(frozen=True)
class DocumentSummary:
    """`doubtful` words are open and under 80% sure, and `errors` is how many open words are expected to be wrong."""

    name: str
    file: str
    format: str
    metadata: dict[str, str]
    is_tokenised: bool
    tokens: int
    words: int
    decided: int
    doubtful: int
    errors: float


@dataclass(frozen=True)
class WordPage:
    """Some of `total` words."""

    total: int
    words: list[ReviewedWord]
    revision: str


@dataclass(frozen=True)
class GroupPage:
    """Some of `total` groups."""

    total: int
    groups: list[WordGroup]
    revision: str


@dataclass(frozen=True)
class NormChoice:
    """`shares` are the matching methods' shares in its score."""

    norm: str
    confidence: float
    shares: dict[str, float]


@dataclass(frozen=True)
class TagChoice:
    tag: str
    lemma: str
    confidence: float


@dataclass(frozen=True)
class WordChoices:
    """The best first. `note` says why there are none, if a model is missing."""

    word: ReviewedWord
    norms: list[NormChoice]
    tags: list[TagChoice]
    note: str = ""


@dataclass(frozen=True)
class Preview:
    """`words` are the first of `total`, and `corrected` has each one's new values."""

    total: int
    words: list[ReviewedWord]
    corrected: list[dict[str, str]]
    revision: str


@dataclass(frozen=True)
class ThresholdCurve:
    """At each threshold from 0 to 1 in hundredths: the open words that are changed, and the expected wrong ones."""

    threshold: float
    changed: list[int]
    wrong: list[float]


@dataclass(frozen=True)
class LoggedStep:
    id: int
    label: str
    time: str
    decisions: int
