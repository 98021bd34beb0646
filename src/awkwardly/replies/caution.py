"""One key takes the first reply, so it must not commit the owner or claim what nobody knows."""

import re
from dataclasses import replace

from awkwardly import traits
from awkwardly.records import Suggestion
from awkwardly.replies.facts import AMOUNT
from awkwardly.replies.letters import joined
from awkwardly.replies.selection import COURTESIES, MOST, Thresholds
from awkwardly.replies.wording import Wording

# These commit money or terms, whatever the message says.
_COMMITTING = frozenset({"will_pay", "will_sign", "approved", "ill_take_it"})
# For two reports of a deed, the phrase of letters.toml that only promises it.
_PROMISE_FOR = {"working_on_it": "will_report", "on_my_way": "will_come"}
# These report a deed, as every intent of the act "done" does.
_DEEDS = frozenset({*_PROMISE_FOR, "works_now", "yes_received", "not_received"})
_FACTS = frozenset({"yes", "no", "dont_know"})  # acts
_PICKING = frozenset({"pick_time", "pick_option"})
_MANY_ASKS = 3


def safe_first(
    replies: list[Suggestion], wording: Wording, limits: Thresholds, trusted: Suggestion | None = None
) -> list[Suggestion]:
    """The same replies with a safe one in front. `trusted` is one that the owner wrote for such messages."""
    if not replies:
        return []
    first, sensible = replies[0], wording.reading.sensible
    is_rash_pick = first.intent in _PICKING and (
        len(wording.reading.asks) >= _MANY_ASKS or any(re.search(AMOUNT, each.text) for each in replies)
    )
    acknowledges = first.act in COURTESIES and not wording.reading.asks  # news of a price needs no answer
    if (traits.is_worth_holding(wording.reading) and not acknowledges) or is_rash_pick:
        safe = first if first.act == "will_check" else wording.holding()
    elif first.intent in _COMMITTING:
        looks = wording.say(wording.reply_set["will_review"]) if first.act == "will_do" else None
        safe = looks or wording.holding()
    elif first == trusted:
        return replies
    elif first.intent in _PROMISE_FOR:
        safe = wording.say(wording.reply_set["will_do"], phrase=_PROMISE_FOR[first.intent])
    elif first.act == "apology" and wording.reading.asks:
        safe = _apology_with_answer(first, wording)
    elif _reports_deed(first, wording):
        acts = sorted(sensible, key=lambda act: -sensible[act])
        fitting = (wording.best(act) for act in acts if sensible[act] >= limits.instead)
        safe = next((each for each in fitting if each and _is_harmless(each, wording)), wording.holding())
    elif first.act in _FACTS and sensible["will_check"] >= limits.instead:
        safe = wording.holding()
    else:
        return replies
    if safe is None:
        return []
    others = [each for each in replies if each.act != safe.act or each.intent in _COMMITTING | _DEEDS]
    if len(others) >= MOST and first.intent not in _PICKING:  # The yes and the no keep their places.
        others.sort(key=lambda each: each != first and wording.polarity(each) == "neither")
    return [safe, *others]


def _apology_with_answer(apology: Suggestion, wording: Wording) -> Suggestion | None:
    """An apology alone passes over the request, and "My mistake" admits what may not be so."""
    sorry = wording.say(wording.reply_set["sorry"]) if apology.intent == "my_mistake" else apology
    looks = wording.say(wording.reply_set["will_look_into"])
    return replace(sorry, text=joined(sorry.text, looks.text)) if sorry and looks else sorry


def _reports_deed(reply: Suggestion, wording: Wording) -> bool:
    return (
        reply.act == "done" or reply.intent in _DEEDS or (reply.act == "looks_good" and wording.has_material)
    )


def _is_harmless(reply: Suggestion, wording: Wording) -> bool:
    claims = _reports_deed(reply, wording) or reply.act in _FACTS or reply.intent in _COMMITTING
    return not claims and wording.polarity(reply) != "no"
