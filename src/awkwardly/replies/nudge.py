"""A follow-up to the owner's own request. It names what was asked and when, and is firmer the second time."""

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import day_of
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion, Suggestions
from awkwardly.replies.english.slots import register_of
from awkwardly.replies.letters import Manner

_LONGEST_ASK = 240  # characters; the draft quotes the whole message anyway


def nudge(message: Message, manner: Manner, ask: str = "", chasers: int = 0) -> Suggestions:
    """`ask` is a sentence of the owner's `message`, which they have followed up `chasers` times already."""
    if manner.language == ENGLISH:
        manner = Manner(ENGLISH, register_of(message))
    quoted = " ".join(ask.split()) if len(ask) <= _LONGEST_ASK else ""
    wording = manner.phrase("second_" * bool(chasers) + "nudge" + "_with_ask" * bool(quoted))
    if not wording:
        return Suggestions(silent_because="there is no nudge in its language", language=manner.language)
    text = wording.format(ask=quoted, date=manner.phrase("date").format(when=day_of(message)))
    return Suggestions((Suggestion(text, "other", "nudge"),), language=manner.language)
