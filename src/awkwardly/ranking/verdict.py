"""From what was observed to a verdict."""

from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from awkwardly import traits
from awkwardly.encoder.reading import USUALLY_ANSWERED, USUALLY_FORWARDED, Reading
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Address, Message
from awkwardly.ranking.features import NAMES, Floats, Observation, addressed
from awkwardly.ranking.personal import Personal
from awkwardly.ranking.reasons import SET_ASIDE, Facts, explain
from awkwardly.ranking.starter import Cues, Starter
from awkwardly.records import Verdict
from awkwardly.research.layers import sigmoid
from awkwardly.store.envelope import name_in

# Thresholds on `reply`, chosen on held-out training mailboxes.
IGNORED_BELOW = 0.17  # a request this unlikely to be answered is of a kind that the owner ignores
HIGH, HIGH_OVER_USUAL, HIGHEST = 0.25, 2.0, 0.6
KNOWN_OWNER, KNOWN_SENDER = 150, 12  # messages after which habits weigh in full
ENOUGH_DISMISSALS, DISMISSAL_LOG_ODDS = 2, -0.6  # counted for each sender, since the owner last answered them
ANSWERABLE = 2  # After this many answers, an automated address counts as read by people, as a help desk's is.
_ROWS = np.vstack([np.zeros(len(NAMES), bool), SET_ASIDE])
_TEXT_ROW = 1
_NO_CUES = Cues(
    needs=0.3, machine=0.1, sensitive=0.01, answered=USUALLY_ANSWERED, forwarded=USUALLY_FORWARDED
)


class Priors(NamedTuple):
    """The starter's log-odds, which are the same for every owner. Each row after the first leaves out one reason."""

    checksum: int  # of the observation
    rows: list[list[float]]


def priors_of(starter: Starter, seen: Observation, known: Priors | None = None) -> Priors:
    """The trees take most of a verdict's time, so `known` is given back if it is for the same observation."""
    checksum = crc32(seen.terms.data, crc32(seen.features.data))
    if known and known.checksum == checksum:
        return known
    wording = _text_set_aside(starter.wording([seen.terms]), 0)
    return Priors(checksum, starter.prior(_features(starter, seen), wording).tolist())


def judge(
    starter: Starter,
    personal: Personal,
    seen: Observation,
    message: Message,
    reading: Reading,
    owner: tuple[Address, ...],
    priors: Priors | None = None,
) -> Verdict:
    cues, sender = Cues.of(reading), message.sender
    prior = np.array((priors or priors_of(starter, seen)).rows, np.float32)
    by_terms = _text_set_aside(personal.term_shift(seen.terms), 0)
    by_cues = starter.cue_shift(prior, _text_set_aside(cues, _NO_CUES))
    scores = prior + personal.shift(starter, _features(starter, seen), prior, by_terms, by_cues)
    dismissals = personal.dismissals.get(canonical(sender.email), 0)
    scores[:, 0] += DISMISSAL_LOG_ODDS * min(dismissals, ENOUGH_DISMISSALS)
    reply, forward = sigmoid(scores[0]).tolist()

    value = dict(zip(NAMES, seen.features.tolist(), strict=True))
    who = (first_name(sender) or "this sender") if any(sender) else ""
    greeted = name_in(message.text, sent=False) in addressed(message, owner)[1].first_names
    facts = Facts(value, who, traits.asks(message, reading), traits.is_automated(message, reading), greeted)
    needs_reply = dismissals < ENOUGH_DISMISSALS and is_needed(reply, facts, personal)
    reasons = explain(scores[0, 0] - scores[1:, 0], facts, needs_reply)
    if not needs_reply and dismissals:
        reasons = [f"you dismissed {who}'s mail", *reasons[:2]]
    if not reasons:
        reasons = ["you usually answer mail like this" if needs_reply else "you rarely answer mail like this"]
    return Verdict(reply, forward, needs_reply, tuple(reasons), reading.asks, reading.promises)


def judge_own_mail(reading: Reading) -> Verdict:
    return Verdict(0.0, 0.0, False, ("you wrote this",), reading.asks, reading.promises)


def is_needed(reply: float, facts: Facts, personal: Personal) -> bool:
    """A request needs an answer unless the owner ignores such mail. Other mail does if an answer is likely.

    With no history, only requests do.
    """
    if facts.value["machine"] and facts.value["sender.answered"] < ANSWERABLE:
        return False
    known = min(max(personal.lessons / KNOWN_OWNER, facts.value["sender.heard"] / KNOWN_SENDER), 1)
    if facts.asks:
        return reply >= IGNORED_BELOW * known
    high = min(max(HIGH, HIGH_OVER_USUAL * personal.reply_rate), HIGHEST)
    return reply >= 1 - (1 - high) * known


def _features(starter: Starter, seen: Observation) -> Floats:
    return np.where(_ROWS, starter.weights["typical"], seen.features)


def _text_set_aside(row: ArrayLike, without_text: ArrayLike) -> Floats:
    rows = np.repeat(np.array(row, np.float32, ndmin=2), len(_ROWS), axis=0)
    rows[_TEXT_ROW] = without_text
    return rows
