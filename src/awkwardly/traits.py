"""Whether a message is automated, is sensitive, or asks for something. Nothing else sets a threshold on these."""

from awkwardly.encoder.excerpt import has_cue
from awkwardly.encoder.reading import ASKS, Reading
from awkwardly.mail.message import Message

AUTOMATED = 0.2
SENSITIVE = 0.3  # a breezy reply to a death costs far more than a missing one
GRIEF = 0.5
SURELY_ASKS = 0.9
_HINT, _SUSPECT, _LIKELY = 0.01, 0.06, 0.5
_LOOKED_AT = 1500  # characters in which a question mark counts


def is_automated(message: Message, reading: Reading) -> bool:
    """Mail that asks something must look more clearly automated, since ignoring a person is the worse mistake."""
    return bool(message.machine) or reading.machine >= (_LIKELY if reading.asks > _LIKELY else AUTOMATED)


def is_sensitive(reading: Reading) -> bool:
    if reading.sensitive < _LIKELY and reading.grief >= GRIEF and not is_grief(reading):
        return False  # "My battery died" has the word for a loss, but nothing to be sorry for.
    suspect = reading.sensitive >= _SUSPECT and has_cue(reading.text, "sensitive")
    return suspect or reading.sensitive >= SENSITIVE


def is_grief(reading: Reading) -> bool:
    """Whether sympathy is the right answer to a sensitive message."""
    return reading.grief >= GRIEF and reading.sensible["sympathy"] >= 0.6


def is_no_joke(reading: Reading) -> bool:
    """Whether a message may be sensitive. That is too little to withhold replies, but enough not to laugh."""
    return (
        reading.sensitive >= _HINT
        or reading.sensible["sympathy"] >= 0.3
        or has_cue(reading.text, "sensitive")
    )


def chance_of_asking(reading: Reading) -> float:
    """A text without words asks nothing. The encoder knows no emoji, and would only guess."""
    return reading.asks if any(each.isalnum() or each == "?" for each in reading.text) else 0.0


def asks(message: Message, reading: Reading) -> bool:
    """Whether a person asks the reader for an answer or an action."""
    return chance_of_asking(reading) > ASKS and not is_automated(message, reading)


def may_ask(message: Message, reading: Reading) -> bool:
    """A weaker test than `asks`, for when a wrong yes costs only a search."""
    return reading.asks >= _LIKELY or "?" in message.text[:_LOOKED_AT]


def awaits_answer(reading: Reading, *, is_plain_reply: bool) -> bool:
    """Whether the owner's own message waits for an answer. A reply without a question mark seldom does."""
    return chance_of_asking(reading) > (SURELY_ASKS if is_plain_reply else ASKS)
