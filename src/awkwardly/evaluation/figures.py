"""From verdicts and outcomes to figures."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from awkwardly.evaluation.caught import chased, past_due
from awkwardly.evaluation.past import Case, Past
from awkwardly.evaluation.records import (
    Caught,
    Confusion,
    Curves,
    Details,
    Evaluation,
    Matching,
    Miss,
    Point,
    Ranking,
    Stage,
)
from awkwardly.inbox.rows import moment
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.text import one_line
from awkwardly.ranking.features import NAMES
from awkwardly.records import Verdict
from awkwardly.research import metrics
from awkwardly.research.metrics import Points
from awkwardly.store.envelope import short_id

Truth = NDArray[np.bool_]

OURS, SENDER_RATE, QUESTION_MARK = "Awkwardly", "How often you answer the sender", "Question marks first"
LEAST_JUDGED = 50
LEAST_OF_EACH = 10  # answered and unanswered messages, below which an AUC is noise
ANSWERS_A_STAGE, MOST_STAGES = 20, 8
CURVE_POINTS = 200
MISSES = 5
PREVIEW_CHARACTERS = 160
_SENDER_RATE = NAMES.index("sender.rate")


def too_thin(past: Past) -> str | None:
    """Why this history cannot show how well the predictions do, if it cannot."""
    if not past.received:
        return "no received mail is known yet; run `awkwardly learn PATH` first"
    if not past.sent_dates:
        return "no sent mail is known, so there is no telling what you answered; learn your Sent folder too"
    judged, answered = len(past.scored), sum(case.answered for case in past.scored)
    if judged >= LEAST_JUDGED and min(answered, judged - answered) >= LEAST_OF_EACH:
        return None
    return (
        f"a fair test needs {LEAST_JUDGED} messages in the later half of your mail, at least {LEAST_OF_EACH} answered"
        f" and {LEAST_OF_EACH} not, and that half has {judged:,}, of which you answered {answered:,};"
        " learn more mail, received and sent"
    )


def figures(past: Past, replayed: Sequence[Verdict], suggestions: Matching | None) -> Evaluation:
    later = slice(past.later, None)
    cases, verdicts = past.scored, replayed[later]
    outcomes = np.array([case.answered for case in past.cases])
    orders = {
        OURS: np.array([verdict.reply for verdict in replayed]),
        SENDER_RATE: np.array(
            [past.arrivals[case.place][1].features[_SENDER_RATE] for case in past.cases], float
        ),
        QUESTION_MARK: np.array([case.head.asks for case in past.cases], float),
    }
    answered, chances = outcomes[later], orders[OURS][later]
    flagged = np.array([verdict.needs_reply for verdict in verdicts])
    forwarded = np.array([case.fate.action == "forward" for case in cases])
    ours, *baselines = (_ranking(name, answered, scores[later]) for name, scores in orders.items())
    (passed, false_alarms), (missed, caught) = metrics.confusion(answered, flagged, 2).tolist()
    judged = list(zip(cases, verdicts, strict=True))
    by_chance = sorted(judged, key=lambda pair: pair[1].reply)
    slipped, late = chased(past, judged), past_due(judged)
    listed = [pair for pair in slipped if pair[1].needs_reply]
    return Evaluation(
        account=past.account,
        judged=len(cases),
        answered=caught + missed,
        first=moment(cases[0].fate.date),
        last=moment(cases[-1].fate.date),
        reply_auc=ours.auc,
        reply_auc_range=auc_range(answered, chances),
        forward_auc=_auc_if_enough(forwarded, np.array([verdict.forward for verdict in verdicts])),
        average_precision=ours.average_precision,
        top_quarter=ours.top_quarter,
        flag_precision=caught / (caught + false_alarms) if flagged.any() else None,
        flag_recall=caught / (caught + missed),
        calibration_error=metrics.calibration_error(answered, chances),
        baselines=tuple(baselines),
        confusion=Confusion(caught, false_alarms, missed, passed),
        calibration=tuple(metrics.calibration(answered, chances)),
        growth=_growth(past, outcomes, orders[OURS], orders[SENDER_RATE]),
        suggestions=suggestions,
        caught=Caught(len(slipped), len(listed), len(late)),
        details=Details(
            curves=tuple(_curves(name, answered, scores[later]) for name, scores in orders.items()),
            overlooked=_misses(by_chance, answered=True),
            overrated=_misses(by_chance[::-1], answered=False),
            caught=_shown(list({pair[0].place: pair for pair in listed[::-1] + late[::-1]}.values())),
        ),
    )


def top_quarter(truth: Truth, scores: Points) -> float:
    """Messages that tie at the cut share the places that are left."""
    size = len(scores) // 4
    cut = np.sort(scores)[-size]
    above, tied = scores > cut, scores == cut
    return float((truth[above].sum() + truth[tied].mean() * (size - above.sum())) / truth.sum())


def auc_range(truth: Truth, scores: Points) -> tuple[float, float]:
    """The middle 95% of the AUCs of bootstrap samples, each with as many answered messages as there are."""
    chance = np.random.default_rng(0)
    groups = (np.flatnonzero(truth), np.flatnonzero(~truth))
    samples = (np.concatenate([chance.choice(group, len(group)) for group in groups]) for _ in range(400))
    low, high = np.percentile([metrics.auc(truth[each], scores[each]) or 0 for each in samples], [2.5, 97.5])
    return float(low), float(high)


def _auc_if_enough(truth: Truth, scores: Points) -> float | None:
    return metrics.auc(truth, scores) if min(truth.sum(), (~truth).sum()) >= LEAST_OF_EACH else None


def _ranking(name: str, truth: Truth, scores: Points) -> Ranking:
    return Ranking(
        name,
        metrics.auc(truth, scores) or 0,
        metrics.average_precision(truth, scores) or 0,
        top_quarter(truth, scores),
    )


def _curves(name: str, truth: Truth, scores: Points) -> Curves:
    precision, recall, _ = metrics.precision_recall_points(truth, scores)
    return Curves(name, _thinned(*metrics.roc_points(truth, scores)), _thinned(recall, precision))


def _thinned(xs: Points, ys: Points) -> tuple[Point, ...]:
    """Evenly along the curve's length, so that a steep part keeps its shape."""
    length = np.r_[0, np.hypot(np.diff(xs), np.diff(ys)).cumsum()]
    kept = np.unique(np.searchsorted(length, np.linspace(0, length[-1], CURVE_POINTS)))
    return tuple(zip(xs[kept].tolist(), ys[kept].tolist(), strict=True))


def _growth(past: Past, answered: Truth, chances: Points, rates: Points) -> tuple[Stage, ...]:
    """The whole replay, in stretches that hold equally many answered messages."""
    count = min(max(answered.sum() // ANSWERS_A_STAGE, 1), MOST_STAGES)
    starts = [part[0] for part in np.array_split(np.flatnonzero(answered), count)]
    stages = []
    for start, end in pairwise([0, *starts[1:], len(answered)]):
        ours, theirs = (_auc_if_enough(answered[start:end], each[start:end]) for each in (chances, rates))
        if ours is not None and theirs is not None:
            stages.append(
                Stage(past.skipped + past.cases[(start + end) // 2].place, int(end - start), ours, theirs)
            )
    return tuple(stages)


def _misses(ranked: Sequence[tuple[Case, Verdict]], answered: bool) -> tuple[Miss, ...]:
    return _shown([pair for pair in ranked if pair[0].answered == answered != pair[1].needs_reply])


def _shown(judged: Sequence[tuple[Case, Verdict]]) -> tuple[Miss, ...]:
    return tuple(
        Miss(
            id=short_id(case.head.key),
            sender=one_line(case.message.sender.name or case.message.sender.email),
            subject=one_line(case.message.subject),
            date=moment(case.fate.date),
            preview=_preview(case.message.text),
            reply=verdict.reply,
            reasons=verdict.reasons,
        )
        for case, verdict in judged[:MISSES]
    )


def _preview(text: str) -> str:
    core = one_line(split_courtesies(text)[1])
    return core if len(core) <= PREVIEW_CHARACTERS else f"{core[:PREVIEW_CHARACTERS]}…"
