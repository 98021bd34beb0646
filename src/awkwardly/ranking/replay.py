"""Replaying a history in arrival order, predicting each message before learning from it."""

from collections.abc import Sequence

import numpy as np

from awkwardly.ranking.features import Floats
from awkwardly.ranking.personal import REFIT_SHARE, WINDOW, Lesson, Personal, Spreads, fit_personal
from awkwardly.ranking.starter import Starter


def personal_layers(
    starter: Starter,
    lessons: Sequence[Lesson],
    sent_dates: Sequence[int],
    start: int = 0,
    refit_share: float = REFIT_SHARE,
    spreads: Spreads = Spreads(),  # noqa: B008
) -> list[tuple[slice, Personal]]:
    """Cuts the lessons from `start` on into runs, each with the personal layer as it stood before the run."""
    runs = []
    while start < len(lessons):
        past = lessons[max(start - WINDOW, 0) : start]
        end = start + max(int(refit_share * len(past)), 10)
        runs.append(
            (slice(start, end), fit_personal(starter, past, sent_dates, lessons[start].fate.date, spreads))
        )
        start = end
    return runs


def personal_shifts(starter: Starter, personal: Personal, lessons: Sequence[Lesson]) -> Floats:
    """[lessons, 2]: what the personal layer adds to the log-odds of a reply and of a forward."""
    features, priors = (
        np.stack([each.seen.features for each in lessons]),
        np.stack([each.prior for each in lessons]),
    )
    terms = np.stack([personal.term_shift(each.seen.terms) for each in lessons])
    return personal.feature_shift(starter, features, priors) + terms
