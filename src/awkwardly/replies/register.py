"""How formally a message is written, so that the reply can match it."""

from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.message import Message
from awkwardly.replies.echo import DETAILS
from awkwardly.replies.reply_set import Register

_ENDS = 300  # characters at each end, where the greeting, the request and the sign-off stand
_FIRST_EMOJI = "\u2600"


def register_of(message: Message) -> Register:
    text = (
        message.text if len(message.text) <= 2 * _ENDS else f"{message.text[:_ENDS]} {message.text[-_ENDS:]}"
    )
    lists, words = word_lists(DETAILS), terms(text)
    marks = (text.islower(), "!!" in text, ":)" in text, max(text, default="") >= _FIRST_EMOJI)
    casual = len(words & lists["casual"]) + sum(marks)
    formal = len(words & lists["formal"]) + text.startswith("Dear ") - ("!" in text)
    if casual > max(formal, 0):
        return "casual"
    return "formal" if formal - casual >= 2 else "neutral"
