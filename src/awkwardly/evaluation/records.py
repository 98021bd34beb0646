"""What an evaluation finds."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from awkwardly.records import as_json
from awkwardly.research.metrics import CalibrationBin

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Ranking:
    """How well one way of ordering the mail puts the answered messages first."""

    name: str
    auc: float
    average_precision: float
    top_quarter: float  # the share of the answered mail that it puts in the first quarter


@dataclass(frozen=True, slots=True)
class Curves:
    name: str
    roc: tuple[Point, ...]  # false and true positive rate
    precision_recall: tuple[Point, ...]  # recall and precision


@dataclass(frozen=True, slots=True)
class Confusion:
    flagged_answered: int
    flagged_unanswered: int
    unflagged_answered: int
    unflagged_unanswered: int


@dataclass(frozen=True, slots=True)
class Stage:
    """A stretch of the replay."""

    history: int  # messages received before its middle
    judged: int
    reply_auc: float
    sender_rate_auc: float


@dataclass(frozen=True, slots=True)
class ActMatch:
    act: str
    replies: int
    matched: int


@dataclass(frozen=True, slots=True)
class Matching:
    """Of the real replies that open with a known act, how many had that act among the suggestions."""

    replies: int
    match: float
    fixed_three: float  # the same for always offering the three acts that the owner had used most
    acts: tuple[ActMatch, ...]


@dataclass(frozen=True, slots=True)
class Caught:
    """Requests that the owner let slip."""

    chased: int  # their senders had to ask again
    chased_listed: int  # of those, the ones that the inbox would have listed on arrival
    past_due: int  # listed, with a day that then passed without an answer


@dataclass(frozen=True, slots=True)
class Miss:
    id: str
    sender: str
    subject: str
    date: datetime
    preview: str
    reply: float
    reasons: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Details:
    """For the report alone. Nothing else in an evaluation holds text from mail."""

    curves: tuple[Curves, ...] = ()
    overlooked: tuple[Miss, ...] = ()  # answered, though not flagged
    overrated: tuple[Miss, ...] = ()  # flagged, though not answered
    caught: tuple[Miss, ...] = ()  # flagged, and then chased or left past its day


@dataclass(frozen=True, slots=True)
class Evaluation:
    """Figures on the later half of the history. Where `too_thin` gives a reason, there are none."""

    account: str
    too_thin: str | None = None
    judged: int = 0
    answered: int = 0
    first: datetime | None = None
    last: datetime | None = None
    reply_auc: float | None = None
    reply_auc_range: tuple[float, float] | None = None  # 95%
    forward_auc: float | None = None
    average_precision: float | None = None
    top_quarter: float | None = None
    flag_precision: float | None = None
    flag_recall: float | None = None
    calibration_error: float | None = None
    baselines: tuple[Ranking, ...] = ()
    confusion: Confusion | None = None
    calibration: tuple[CalibrationBin, ...] = ()
    growth: tuple[Stage, ...] = ()
    suggestions: Matching | None = None
    caught: Caught | None = None
    details: Details = field(default=Details(), repr=False)

    def figures(self) -> dict[str, Any]:
        """The JSON form, which holds no mail and so can be shared."""
        return {name: value for name, value in as_json(self).items() if name != "details"}
