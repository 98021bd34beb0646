"""Figures that say how good predictions are. Classes count from 0; `truth` for a curve is yes or no."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Scores:
    """Precision, recall and F1 are means over the classes, weighted by their size."""

    accuracy: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True)
class CalibrationBin:
    predicted: float  # the mean chance given
    observed: float  # the share that came true
    count: int


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int) -> NDArray[np.intp]:
    """Counts, with a row for each true class and a column for each predicted one."""
    cells = np.asarray(truth, np.intp) * classes + np.asarray(predicted, np.intp)
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def weighted_scores(matrix: ArrayLike) -> Scores:
    """The scores of a confusion matrix."""
    counts = np.asarray(matrix)
    right, true, predicted = counts.diagonal(), counts.sum(1), counts.sum(0)
    shares = true / max(true.sum(), 1)
    recall = float(shares @ (right / true.clip(1)))
    precision = float(shares @ (right / predicted.clip(1)))
    return Scores(recall, precision, recall, float(shares @ (2 * right / (true + predicted).clip(1))))


def _counts_above(truth: ArrayLike, scores: ArrayLike) -> tuple[Points, Points, Points]:
    """The yeses and the noes at or above each distinct score, and those scores, highest first."""
    levels, level = np.unique(-np.asarray(scores, np.float64), return_inverse=True)
    yes = np.bincount(level, np.asarray(truth, bool), len(levels)).cumsum(dtype=np.float64)
    return yes, np.bincount(level, minlength=len(levels)).cumsum() - yes, -levels


def roc_points(truth: ArrayLike, scores: ArrayLike) -> tuple[Points, Points]:
    """False and true positive rates, from (0, 0)."""
    yes, no, _ = _counts_above(truth, scores)
    return np.r_[0, no / no.max(initial=1)], np.r_[0, yes / yes.max(initial=1)]


def auc(truth: ArrayLike, scores: ArrayLike) -> float | None:
    """The area under the ROC curve, which does not exist unless both answers occur."""
    false, true = roc_points(truth, scores)
    return float(np.trapezoid(true, false)) if false[-1] and true[-1] else None


def precision_recall_points(truth: ArrayLike, scores: ArrayLike) -> tuple[Points, Points, Points]:
    """Precision, recall and threshold, from the highest threshold down."""
    yes, no, thresholds = _counts_above(truth, scores)
    return yes / (yes + no), yes / yes.max(initial=1), thresholds


def average_precision(truth: ArrayLike, scores: ArrayLike) -> float | None:
    precision, recall, _ = precision_recall_points(truth, scores)
    return float(precision @ np.diff(recall, prepend=0)) if recall.any() else None


def calibration(truth: ArrayLike, chances: ArrayLike, bins: int = 10) -> list[CalibrationBin]:
    """Bins of equal width, without the empty ones."""
    given, happened = np.asarray(chances, np.float64), np.asarray(truth, bool)
    place = (given * bins).astype(np.intp).clip(0, bins - 1)
    members = (place == number for number in np.unique(place))
    return [CalibrationBin(float(given[m].mean()), float(happened[m].mean()), int(m.sum())) for m in members]


def calibration_error(truth: ArrayLike, chances: ArrayLike, bins: int = 10) -> float:
    """The expected calibration error (Naeini et al. 2015)."""
    parts = calibration(truth, chances, bins)
    return sum(abs(p.predicted - p.observed) * p.count for p in parts) / max(sum(p.count for p in parts), 1)


def log_loss(truth: ArrayLike, chances: ArrayLike) -> float:
    """Cross entropy, from a row of chances for each example."""
    given = np.take_along_axis(np.asarray(chances, np.float64), np.asarray(truth, np.intp)[:, None], 1)
    return float(-np.log(given.clip(1e-7)).mean())
