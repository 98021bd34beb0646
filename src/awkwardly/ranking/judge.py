"""From what was observed to a verdict."""

import numpy as np

from awkwardly.encoder.reading import ASKS
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Address
from awkwardly.models.layers import sigmoid
from awkwardly.ranking.features import NAMES, Observation
from awkwardly.ranking.personal import Personal
from awkwardly.ranking.reasons import SET_ASIDE, Facts, explain
from awkwardly.ranking.starter import Cues, Starter
from awkwardly.records import Verdict
from awkwardly.replies.silence import MACHINE

OWN_MAIL = Verdict(0.0, 0.0, False, ("you wrote this",))
# Thresholds on `reply`, chosen on held-out training mailboxes.
IGNORED_BELOW = 0.17  # a request this unlikely to be answered is of a kind that the owner ignores
HIGH, HIGH_OVER_USUAL, HIGHEST = 0.25, 2.0, 0.6
KNOWN_OWNER, KNOWN_SENDER = 150, 12  # messages after which habits weigh in full
ENOUGH_DISMISSALS, DISMISSAL_LOG_ODDS = 2, -0.6  # of one sender, since the owner last answered them
ANSWERABLE = 2  # answers that show a robot's address, such as a help desk's, to be read by people
_ROWS = np.vstack([np.zeros(len(NAMES), bool), SET_ASIDE])
_TEXT_ROW = 1
_NO_CUES = Cues(asks=0.3, machine=0.1, sensitive=0.01, answered=0.08, forwarded=0.05)


def judge(starter: Starter, personal: Personal, seen: Observation, cues: Cues, sender: Address) -> Verdict:
    """One run of the models gives the chances, and in further rows what they would be without each reason."""
    features = np.where(_ROWS, starter.weights["typical"], seen.features)
    wording, cue_rows, term_shift = (
        np.repeat(np.array(row, np.float32, ndmin=2), len(_ROWS), axis=0)
        for row in (starter.wording([seen.terms]), cues, personal.term_shift(seen.terms))
    )
    wording[_TEXT_ROW], cue_rows[_TEXT_ROW], term_shift[_TEXT_ROW] = 0, _NO_CUES, 0
    prior = starter.prior(features, wording)
    scores = prior + personal.shift(starter, features, prior, term_shift, starter.cue_shift(prior, cue_rows))
    dismissals = personal.dismissals.get(canonical(sender.email), 0)
    scores[:, 0] += DISMISSAL_LOG_ODDS * min(dismissals, ENOUGH_DISMISSALS)
    reply, forward = sigmoid(scores[0]).tolist()

    value = dict(zip(NAMES, seen.features.tolist(), strict=True))
    machine = bool(value["machine"]) or cues.machine >= MACHINE
    who = (first_name(sender) or "this sender") if any(sender) else ""
    facts = Facts(value, who, cues.asks > ASKS and not machine, machine)
    needs_reply = dismissals < ENOUGH_DISMISSALS and is_needed(reply, facts, personal)
    reasons = explain(scores[0, 0] - scores[1:, 0], facts, needs_reply)
    if not needs_reply and dismissals:
        reasons = [f"you dismissed {who}'s mail", *reasons[:2]]
    if not reasons:
        reasons = ["you usually answer mail like this" if needs_reply else "you rarely answer mail like this"]
    return Verdict(reply, forward, needs_reply, tuple(reasons))


def is_needed(reply: float, facts: Facts, personal: Personal) -> bool:
    """It asks and its like is not ignored, or an answer is likely for this owner. With no history, asking decides."""
    if facts.value["machine"] and facts.value["sender.answered"] < ANSWERABLE:
        return False
    known = min(max(personal.lessons / KNOWN_OWNER, facts.value["sender.heard"] / KNOWN_SENDER), 1)
    if facts.asks:
        return reply >= IGNORED_BELOW * known
    high = min(max(HIGH, HIGH_OVER_USUAL * personal.reply_rate), HIGHEST)
    return reply >= 1 - (1 - high) * known
