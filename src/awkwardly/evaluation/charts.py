"""Where the lines, dots and ticks of a chart go. report.html draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import floor
from typing import NamedTuple

from awkwardly.evaluation.figures import OURS, SENDER_RATE
from awkwardly.evaluation.records import Evaluation, Point

LEFT, TOP, RIGHT, BOTTOM = 52, 12, 382, 252  # of the plot, in a picture of 400 by 300
LEAST_IN_BIN = 5
_QUARTERS = tuple((step / 4, f"{step / 4:.0%}") for step in range(5))


class Dot(NamedTuple):
    x: float
    y: float
    radius: float = 3.5
    title: str = ""


class Series(NamedTuple):
    name: str
    line: Sequence[Point] = ()
    dots: Sequence[Dot] = ()


@dataclass(frozen=True, slots=True)
class Chart:
    """Values on both axes run from 0 to 1."""

    x_title: str
    y_title: str
    series: Sequence[Series]
    guide: Series | None = None
    x_ticks: Sequence[tuple[float, str]] = _QUARTERS
    y_ticks: Sequence[tuple[float, str]] = _QUARTERS

    def x(self, value: float) -> float:
        return round(LEFT + value * (RIGHT - LEFT), 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - value * (BOTTOM - TOP), 1)

    def points(self, line: Sequence[Point]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in line)


def roc(found: Evaluation) -> Chart:
    series = [Series(each.name, each.roc) for each in found.details.curves]
    return Chart("Unanswered mail passed", "Answered mail found", series, Series("Chance", [(0, 0), (1, 1)]))


def precision_recall(found: Evaluation) -> Chart:
    series = [Series(each.name, _steps(each.precision_recall)) for each in found.details.curves]
    rate = found.answered / found.judged
    return Chart(
        "Answered mail found", "Share that you answered", series, Series("Chance", [(0, rate), (1, rate)])
    )


def calibration(found: Evaluation) -> Chart:
    bins = [each for each in found.calibration if each.count >= LEAST_IN_BIN]
    dots = [
        Dot(
            each.predicted,
            each.observed,
            round(2.5 + 7 * (each.count / found.judged) ** 0.5, 1),
            f"{each.count:,} messages: said {each.predicted:.0%}, you answered {each.observed:.0%}",
        )
        for each in bins
    ]
    series = [Series(OURS, [dot[:2] for dot in dots], dots)]
    return Chart("Chance that it gave", "Share that you answered", series, Series("Exact", [(0, 0), (1, 1)]))


def growth(found: Evaluation) -> Chart | None:
    stages = found.growth
    if len(stages) < 2:
        return None
    aucs = {OURS: [each.reply_auc for each in stages], SENDER_RATE: [each.sender_rate_auc for each in stages]}
    lowest = min(floor(10 * min(map(min, aucs.values()))), 5)  # in tenths
    places = [(number + 0.5) / len(stages) for number in range(len(stages))]
    series = []
    for name, values in aucs.items():
        dots = [
            Dot(x, (10 * value - lowest) / (10 - lowest), title=f"{value:.2f} on {stage.judged:,} messages")
            for x, value, stage in zip(places, values, stages, strict=True)
        ]
        series.append(Series(name, [dot[:2] for dot in dots], dots))
    every = 1 if stages[-1].history < 10_000 or len(stages) <= 4 else 2  # long numbers need room
    return Chart(
        "Messages received until then",
        "AUC",
        series,
        x_ticks=[(x, f"{stage.history:,}") for x, stage in zip(places, stages, strict=True)][::every],
        y_ticks=[((tenth - lowest) / (10 - lowest), f"{tenth / 10:.1f}") for tenth in range(lowest, 11)],
    )


def _steps(curve: Sequence[Point]) -> list[Point]:
    """A straight line between two thresholds would claim a precision that no threshold has."""
    return [
        corner
        for (start, _), (end, y) in pairwise([(0, 0), *curve])
        if end > start
        for corner in ((start, y), (end, y))
    ]
