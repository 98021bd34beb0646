"""The personal layer: log-odds of the owner's own, added to the starter's, as in Gmail's Priority Inbox."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from awkwardly.ranking.features import NAMES, TERM_SPACE, Floats, Observation, TermMatrix, Terms
from awkwardly.ranking.habits import TYPICAL_RATE, is_backlog
from awkwardly.ranking.logistic import fit_logistic, likeliest_spread
from awkwardly.ranking.starter import Starter
from awkwardly.store.timeline import DAY, Fate

WINDOW = 3000  # the latest received messages that it learns from
REFIT_SHARE = 0.03  # it is fitted again once this share of them is new
DISMISSAL_WEIGHT = 2.0
PRIOR_CENTRE = -2.5
_DENSE = len(NAMES) + 2
MEMORY = 365 * DAY  # a lesson's weight fades by 1/e in this time
# The priors' spreads for four kinds of weight: the intercept, the slope on the starter, a feature's, and a term's.
SPREADS = (0.25, 0.15, 0.04, 0.8)

PATIENCE = 3 * DAY  # nine answers in ten come sooner
WEEK = 7 * DAY
LEAST_SENT = 2


class Lesson(NamedTuple):
    fate: Fate
    seen: Observation
    prior: Floats


@dataclass(frozen=True)
class Personal:
    terms: Terms = field(default_factory=lambda: np.zeros(0, np.uint32))  # those that have a weight, sorted
    weights: Floats = field(default_factory=lambda: np.zeros((2, _DENSE), np.float32))  # reply, forward
    lessons: int = 0
    reply_rate: float = TYPICAL_RATE
    likeness: float = 1.0  # from 0 to 1: how little the owner's replies depart from the starter
    dismissals: dict[str, int] = field(default_factory=dict)  # by sender, since the owner last answered them

    def shift(self, starter: Starter, features: Floats, prior: Floats, terms: Floats, cues: Floats) -> Floats:
        """What to add to the prior, given the shifts by this layer's terms and by the encoder's cues.

        The cues are missing from the lessons, so they count only as far as the starter fits this owner.
        """
        standardised = starter.standardised(features)
        own = [_dense(standardised, prior[:, k]) @ self.weights[k, :_DENSE] for k in (0, 1)]
        return np.stack(own, axis=1) + terms + cues * np.float32(self.likeness)

    def term_weights(self, terms: Terms) -> Floats:
        if not len(self.terms):
            return np.zeros((2, len(terms)), np.float32)
        places = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        weights: Floats = self.weights[:, _DENSE + places] * (self.terms[places] == terms)
        return weights

    def term_shift(self, terms: Terms) -> Floats:
        shift: Floats = self.term_weights(terms).sum(axis=1) / np.float32(len(terms) ** 0.5)
        return shift

    def to_bytes(self) -> bytes:
        facts = json.dumps([self.lessons, self.reply_rate, self.likeness, self.dismissals]).encode()
        return save({"terms": self.terms, "weights": self.weights, "facts": np.frombuffer(facts, np.uint8)})

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Personal":
        arrays = load(stored)
        return cls(arrays["terms"], arrays["weights"], *json.loads(arrays["facts"].tobytes()))


def fit_personal(
    starter: Starter,
    lessons: Sequence[Lesson],
    sent_dates: Sequence[int],
    now: int,
) -> Personal:
    """Learn from these messages, oldest first, knowing only what had become of them by `now`."""
    clear = settled([lesson.fate.date for lesson in lessons], sent_dates, now)
    answered = np.flatnonzero(np.array([lesson.fate.replied_at for lesson in lessons], float) <= now)
    if len(answered) and is_backlog(len(lessons) - answered[-1] - 1, len(answered), len(lessons)):
        clear[answered[-1] + 1 :] = False
    usable = [lesson for lesson, known in zip(lessons, clear, strict=True) if known or lesson.fate.dismissed]
    if not usable:
        return Personal()
    fates = [lesson.fate for lesson in usable]
    acted = np.array([(fate.replied_at, fate.forwarded_at) for fate in fates], float) <= now
    dismissed = np.array([fate.dismissed for fate in fates]) & ~acted[:, 0]
    ages = np.maximum(now - np.array([fate.date for fate in fates]), 0)
    fading = np.exp((ages.min() - ages) / MEMORY)
    weights = np.where(dismissed, DISMISSAL_WEIGHT, fading).astype(np.float32)

    matrix = TermMatrix([lesson.seen.terms for lesson in usable])
    present = np.zeros(TERM_SPACE, bool)
    present[matrix.columns] = True
    terms = np.flatnonzero(present).astype(np.uint32)
    matrix.columns = (np.cumsum(present) - 1)[matrix.columns]
    standardised = starter.standardised(np.stack([lesson.seen.features for lesson in usable]))
    priors = np.stack([lesson.prior for lesson in usable])
    fitted, factors = [], []
    for prior, labels in zip(priors.T, acted.T.astype(np.float32), strict=True):
        dense = _dense(standardised, prior)
        spread = np.repeat(np.array(SPREADS, np.float32), (1, 1, len(NAMES), len(terms)))
        # The less an owner is like those that the starter learned from, the further their weights may go.
        factors.append(likeliest_spread(dense, prior, labels, weights, spread[:_DENSE], free=2))
        spread[2:_DENSE] *= factors[-1]
        fitted.append(fit_logistic(dense, matrix, prior, labels, weights, spread))
    dismissals: Counter[str] = Counter()
    for fate, replied, unwanted in zip(fates, acted[:, 0], dismissed, strict=True):
        dismissals[fate.sender] = 0 if replied else dismissals[fate.sender] + int(unwanted)
    rate = (fading @ acted[:, 0] + 20 * TYPICAL_RATE) / (fading.sum() + 20)
    return Personal(
        terms,
        np.stack(fitted),
        len(usable),
        float(rate),
        min(1 / factors[0], 1.0),
        {sender: count for sender, count in dismissals.items() if sender and count},
    )


def _dense(standardised: Floats, prior: Floats) -> Floats:
    return np.column_stack([np.ones_like(prior), prior - np.float32(PRIOR_CENTRE), standardised])


def settled(dates: Sequence[int], sent_dates: Sequence[int], now: int) -> NDArray[np.bool_]:
    """Where a missing answer means "no": the message is some days old, and that week's sent mail survives."""
    arrived, sent = np.asarray(dates, np.int64), np.asarray(sent_dates, np.int64)
    sent_around = np.searchsorted(sent, np.minimum(arrived + WEEK // 2, now), "right") - np.searchsorted(
        sent, arrived - WEEK // 2
    )
    sent_after = np.searchsorted(sent, np.minimum(arrived + WEEK, now), "right") - np.searchsorted(
        sent, arrived
    )
    return (arrived <= now - PATIENCE) & (sent_after > 0) & (sent_around + sent_after >= LEAST_SENT)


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
