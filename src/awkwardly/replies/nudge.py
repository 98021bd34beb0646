"""A follow-up to the owner's request, or to a promise. It names what and when, and is firmer the second time."""

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import day_of
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion, Suggestions
from awkwardly.replies.english.slots import register_of
from awkwardly.replies.letters import Manner, joined

_LONGEST_QUOTE = 240  # characters; the draft quotes the whole message anyway


def nudge(
    message: Message, manner: Manner, sentence: str = "", chasers: int = 0, promised: bool = False
) -> Suggestions:
    """The `sentence` of `message` is the owner's ask or, if `promised`, its writer's promise.

    The owner has followed it up `chasers` times already.
    """
    if manner.language == ENGLISH:
        manner = Manner(ENGLISH, register_of(message))
    quoted = " ".join(sentence.split()) if len(sentence) <= _LONGEST_QUOTE else ""
    if promised and quoted and (reminder := manner.phrase("promised")):
        wording = joined(reminder, manner.phrase("second_nudge" if chasers else "any_news"))
    else:
        wording = manner.phrase(
            "second_" * bool(chasers) + "nudge" + "_with_ask" * bool(quoted and not promised)
        )
    if not wording:
        return Suggestions(silent_because="there is no nudge in its language", language=manner.language)
    text = wording.format(ask=quoted, promise=quoted, date=manner.phrase("date").format(when=day_of(message)))
    return Suggestions((Suggestion(text, "other", "nudge"),), language=manner.language)
