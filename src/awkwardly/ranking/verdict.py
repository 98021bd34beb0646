"""From what was observed to a verdict."""

from dataclasses import replace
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
from awkwardly.ranking.reasons import SET_ASIDE, Facts, explain, sender_record
from awkwardly.ranking.starter import Cues, Starter
from awkwardly.records import KeptOut, Verdict
from awkwardly.research.layers import sigmoid
from awkwardly.store.envelope import name_in

# Habit hides a request only after so many messages of its sender or its list, of which next to none was answered.
IGNORED_AFTER, IGNORED_BELOW = 12, 0.04
# Mail that may or may not want an answer needs one from this `reply` on, chosen on held-out training mailboxes.
HIGH, HIGH_OVER_USUAL, HIGHEST = 0.25, 2.0, 0.6
KNOWN_OWNER, KNOWN_SENDER = 150, 12  # messages after which habits weigh in full
MOST_DISMISSALS, DISMISSAL_LOG_ODDS = 2, -0.6  # counted for each sender, since the owner last answered them
ANSWERABLE = 2  # After this many answers, an automated address counts as read by people, as a help desk's is.
_KEPT_OUT = {"cold": "reads like a pitch from a stranger", "fraud": "may be fraud", "muted": "you muted it"}
_ROWS = np.vstack([np.zeros(len(NAMES), bool), SET_ASIDE])
_TEXT_ROW = 1
_SURE, _NO_LESSONS = np.full((len(_ROWS), 2), 100, np.float32), Personal()  # The chance rounds to exactly 1.
_NO_CUES = Cues(
    needs=0.3, machine=0.1, sensitive=0.01, answered=USUALLY_ANSWERED, forwarded=USUALLY_FORWARDED, fits=0.7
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
    cues = Cues.of(reading)
    prior = np.array((priors or priors_of(starter, seen)).rows, np.float32)
    by_terms = _text_set_aside(personal.term_shift(seen.terms), 0)
    by_cues = starter.cue_shift(prior, _text_set_aside(cues, _NO_CUES))
    scores = prior + personal.shift(starter, _features(starter, seen), prior, by_terms, by_cues)
    dismissals = personal.dismissals.get(canonical(message.sender.email), 0)
    scores[:, 0] += DISMISSAL_LOG_ODDS * min(dismissals, MOST_DISMISSALS)
    return _decided(scores, personal, seen, message, reading, owner)


def judge_at_most(
    seen: Observation, message: Message, reading: Reading, owner: tuple[Address, ...]
) -> Verdict:
    """The verdict if the owner were sure to answer. What needs no answer here needs none under any model."""
    return _decided(_SURE, _NO_LESSONS, seen, message, reading, owner)


def _decided(
    scores: Floats,
    personal: Personal,
    seen: Observation,
    message: Message,
    reading: Reading,
    owner: tuple[Address, ...],
) -> Verdict:
    """`scores` are log-odds, in rows like those of `Priors`."""
    reply, forward = sigmoid(scores[0]).tolist()
    sender, value = message.sender, dict(zip(NAMES, seen.features.tolist(), strict=True))
    who = (first_name(sender) or "this sender") if any(sender) else ""
    greeted = name_in(message.text, sent=False) in addressed(message, owner)[1].first_names
    asks = traits.asks(message, reading) and not traits.is_notice(message, reading)
    asks |= bool(value["to_me"]) and traits.chases_reader(message, reading)
    facts = Facts(value, who, asks, traits.is_automated(message, reading), greeted)
    objection = _objection(facts, reading)
    needs_reply = not objection and is_needed(reply, facts, reading, personal)
    reasons = explain(scores[0, 0] - scores[1:, 0], facts, needs_reply)
    if objection and facts.asks:
        reasons = [objection]
    if not reasons:
        reasons = ["you usually answer mail like this" if needs_reply else "you rarely answer mail like this"]
    cold = traits.is_cold(message, reading) and not value["to_person.written"] and not message.machine
    verdict = Verdict(reply, forward, needs_reply, tuple(reasons), reading.asks, reading.promises)
    return _kept_out(verdict, "cold") if cold else verdict


def overruled(
    verdict: Verdict, message: Message, reading: Reading, warnings: tuple[str, ...], standing: str | None
) -> Verdict:
    """The verdict after signs of fraud, and after the owner's word on the sender: "vip" or "muted"."""
    if warnings:
        verdict = replace(verdict, warnings=warnings)
    if standing == "muted":
        return _kept_out(verdict, "muted")
    if warnings:
        return _kept_out(verdict, "fraud")
    if standing == "vip" and traits.may_ask(message, reading) and not traits.is_automated(message, reading):
        reasons = ("from one of your VIPs", *verdict.reasons[: 2 * verdict.needs_reply])
        return replace(verdict, needs_reply=True, reasons=reasons, kept_out=None)
    return verdict


def judge_own_mail(reading: Reading) -> Verdict:
    return Verdict(0.0, 0.0, False, ("you wrote this",), reading.asks, reading.promises)


def is_needed(reply: float, facts: Facts, reading: Reading, personal: Personal) -> bool:
    """A request needs an answer. Mail that may be one does if the owner is likely to answer it."""
    if facts.asks:
        return True
    if facts.value["machine"]:
        return False if facts.value["sender.answered"] < ANSWERABLE else reply >= HIGHEST
    if reading.notice > reading.needs:
        return False
    known = min(max(personal.lessons / KNOWN_OWNER, facts.value["sender.heard"] / KNOWN_SENDER), 1)
    high = min(max(HIGH, HIGH_OVER_USUAL * personal.reply_rate), HIGHEST)
    return reading.needs >= traits.MAY_NEED and reply >= 1 - (1 - high) * known


def _objection(facts: Facts, reading: Reading) -> str | None:
    """Why even a request would need no answer from this owner."""
    value = facts.value
    if value["to_list"] and not (value["to_me"] or value["greets_me"] or value["parent.mine"]):
        if value["is_reply"] and value["greets_other"]:
            return "speaks to somebody else on the list"
        if _is_ignored(value["audience.heard"], value["audience.answered"]):
            return "you rarely answer on this list"
    if _is_ignored(value["sender.heard"], value["sender.answered"]) and not traits.is_urgent(reading):
        return sender_record(facts)
    return None


def _is_ignored(heard: float, answered: float) -> bool:
    return heard >= IGNORED_AFTER and answered < IGNORED_BELOW * heard


def _kept_out(verdict: Verdict, cause: KeptOut) -> Verdict:
    return replace(verdict, needs_reply=False, reasons=(_KEPT_OUT[cause],), kept_out=cause)


def _features(starter: Starter, seen: Observation) -> Floats:
    return np.where(_ROWS, starter.weights["typical"], seen.features)


def _text_set_aside(row: ArrayLike, without_text: ArrayLike) -> Floats:
    rows = np.repeat(np.array(row, np.float32, ndmin=2), len(_ROWS), axis=0)
    rows[_TEXT_ROW] = without_text
    return rows
