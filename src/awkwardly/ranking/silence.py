"""When the lack of an answer means "no"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from awkwardly.history.timeline import DAY

PATIENCE = 3 * DAY  # nine answers in ten come sooner
WEEK = 7 * DAY
LEAST_SENT = 2


def settled(dates: Sequence[int], sent_dates: Sequence[int], now: int) -> NDArray[np.bool_]:
    """Which received messages are some days old, and from a week whose sent mail survives."""
    arrived, sent = np.asarray(dates, np.int64), np.asarray(sent_dates, np.int64)
    sent_around = np.searchsorted(sent, np.minimum(arrived + WEEK // 2, now), "right") - np.searchsorted(
        sent, arrived - WEEK // 2
    )
    sent_after = np.searchsorted(sent, np.minimum(arrived + WEEK, now), "right") - np.searchsorted(
        sent, arrived
    )
    return (arrived <= now - PATIENCE) & (sent_after > 0) & (sent_around + sent_after >= LEAST_SENT)
