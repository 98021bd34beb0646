"""Reasons in plain words. Each names a group of inputs, and is given only if those inputs moved the model."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from awkwardly.ranking.features import NAMES

MOST_REASONS = 3
LEAST_EFFECT = 0.08  # in log-odds


class Facts(NamedTuple):
    value: Mapping[str, float]  # the features, by name
    who: str  # the sender's first name, "this sender", or nothing where there is none
    asks: bool
    machine: bool
    greeted: bool  # by the owner's very first name; the feature `greets_me` also takes names that begin alike


class Reason(NamedTuple):
    inputs: tuple[str, ...]  # patterns of feature names
    raises: Callable[[Facts], str | None]  # the words for a raised chance, or None if they would be untrue
    lowers: Callable[[Facts], str | None]


def sender_record(facts: Facts) -> str:
    answered = int(facts.value["sender.answered"])
    heard = max(int(facts.value["sender.heard"]), answered)
    if heard == 1:
        return f"you {'answered' if answered else 'did not answer'} {facts.who}'s last message"
    if answered == heard:
        return f"you answered {'both' if heard == 2 else f'all {heard}'} of {facts.who}'s messages"
    tenths = round(10 * answered / heard)
    if heard >= 10 and 0 < tenths < 10:
        return f"you answer {tenths} in 10 of {facts.who}'s messages"
    return f"you answered {answered or 'none'} of {facts.who}'s {heard} messages"


def _habit_raises(facts: Facts) -> str | None:
    value = facts.value
    return (
        sender_record(facts)
        if value["sender.answered"] and value["sender.rate"] > 0.9 * value["all.rate"]
        else None
    )


def _habit_lowers(facts: Facts) -> str | None:
    value = facts.value
    return (
        sender_record(facts)
        if value["sender.heard"] > 1 and value["sender.rate"] < value["all.rate"]
        else None
    )


def _contact_raises(facts: Facts) -> str | None:
    if facts.value["to_person.recently"] >= 3:
        return f"you write to {facts.who} often"
    return f"you have written to {facts.who} before" if facts.value["to_person.written"] else None


def _contact_lowers(facts: Facts) -> str | None:
    stranger = facts.value["to_anyone.written"] and not facts.value["to_person.written"]
    return f"you have never written to {facts.who}" if stranger else None


def _address_raises(facts: Facts) -> str | None:
    value = facts.value
    if not value["to_me"]:
        return None
    return "sent to you alone" if value["to_count"] + value["copied_count"] == 1 else "addressed to you"


def _address_lowers(facts: Facts) -> str | None:
    value = facts.value
    if not value["to_me"]:
        return "you are only copied" if value["copied_to_me"] else "not addressed to you"
    readers = int(value["to_count"] + value["copied_count"])
    return f"sent to {readers} people" if readers > 2 else None


def _thread_raises(facts: Facts) -> str | None:
    if facts.value["parent.mine"]:
        return "answers your message"
    return (
        "you have written in this thread"
        if facts.value["to_topic.written"] and facts.value["is_reply"]
        else None
    )


def _text_raises(facts: Facts) -> str | None:
    if not facts.asks:
        return None
    return "asks you a question" if facts.value["questions"] else "expects an answer"


def _text_lowers(facts: Facts) -> str | None:
    if facts.machine:
        return "automated mail" if facts.value["machine"] else "reads like automated mail"
    return None if facts.asks else "asks nothing of you"


TEXT = Reason(("questions", "*_question", "question_to_you", "you"), _text_raises, _text_lowers)
HABIT = Reason(("sender.*", "sender_manner.*", "domain.*"), _habit_raises, _habit_lowers)
CONTACT = Reason(("to_person.*", "to_company.*"), _contact_raises, _contact_lowers)
REASONS = (
    TEXT,  # first: the words and the encoder's cues are set aside with it
    HABIT,
    CONTACT,
    Reason(
        ("to_me", "copied_*", "my_place", "to_count", "audience.*", "manner.*", "fellows.*"),
        _address_raises,
        _address_lowers,
    ),
    Reason(
        ("parent.*", "to_topic.*", "thread*", "quotes_me", "quote_names_me"), _thread_raises, lambda _: None
    ),
    Reason(
        ("greet*", "names_me"),
        lambda facts: "greets you by name" if facts.greeted else None,
        lambda _: None,
    ),
    Reason(
        ("series.*",),
        lambda facts: "you answer mail with such subjects" if facts.value["series.answered"] > 2 else None,
        lambda facts: "you rarely answer such subjects" if facts.value["series.heard"] > 4 else None,
    ),
)
# Row k marks the features that are set to typical values to see what reason k added.
SET_ASIDE: NDArray[np.bool_] = np.array(
    [[any(fnmatch(name, pattern) for pattern in reason.inputs) for name in NAMES] for reason in REASONS]
)


def explain(effects: NDArray[np.float32], facts: Facts, needs_reply: bool) -> list[str]:
    """First whether the text asks for something, and then the strongest reasons that agree with the verdict."""
    side = 1 if needs_reply else -1
    moved = [
        REASONS[place]
        for place in np.argsort(-side * effects, kind="stable")
        if side * effects[place] >= LEAST_EFFECT
    ]
    said = {
        reason: words
        for reason in (TEXT, *(moved if facts.who else ()))  # a bare text has no sender and no readers
        if (words := (reason.raises if needs_reply else reason.lowers)(facts))
    }
    if HABIT in said:
        said.pop(CONTACT, None)  # Both would say that the owner writes to this sender.
    return list(said.values())[:MOST_REASONS]
