"""Replaying a history in arrival order, predicting each message before learning from it."""

from collections.abc import Sequence

from awkwardly.ranking.personal import REFIT_SHARE, WINDOW, Lesson, Personal, fit_personal
from awkwardly.ranking.starter import Starter


def personal_layers(
    starter: Starter,
    lessons: Sequence[Lesson],
    sent_dates: Sequence[int],
    start: int = 0,
    refit_share: float = REFIT_SHARE,
) -> list[tuple[slice, Personal]]:
    """Cuts the lessons from `start` on into runs, each with the personal layer as it stood before the run."""
    runs = []
    while start < len(lessons):
        past = lessons[max(start - WINDOW, 0) : start]
        end = start + max(int(refit_share * len(past)), 10)
        runs.append((slice(start, end), fit_personal(starter, past, sent_dates, lessons[start].fate.date)))
        start = end
    return runs
