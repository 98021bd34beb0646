"""When to suggest nothing, and the reason to give."""

from awkwardly.encoder.excerpt import has_cue
from awkwardly.encoder.language import ENGLISH, language_of
from awkwardly.encoder.reading import Reading
from awkwardly.mail.message import Machine, Message

MACHINE = 0.2  # unless it asks something, since ignoring a person is the worse mistake
SENSITIVE = 0.3  # a breezy reply to a death costs far more than a missing one
_HINT, _SUSPECT, _SURE = 0.01, 0.06, 0.5
GRIEF = 0.5
NOTHING_FITS = "no short reply fits this message"

_BY_HEADER = {
    Machine.BULK: "it is a newsletter or a notification",
    Machine.NO_REPLY: "it comes from an address that takes no replies",
    Machine.AUTO_REPLY: "it is an automatic reply",
    Machine.BOUNCE: "it is a delivery report",
    Machine.CALENDAR: "it is a calendar's response",
}


def is_sensitive(reading: Reading) -> bool:
    if reading.sensitive < _SURE and reading.grief >= GRIEF and not is_grief(reading):
        return False  # "my battery died": the word of a loss, and nothing to be sorry for
    suspect = reading.sensitive >= _SUSPECT and has_cue(reading.text, "sensitive")
    return suspect or reading.sensitive >= SENSITIVE


def is_grief(reading: Reading) -> bool:
    """Whether sympathy is the answer to a sensitive message."""
    return reading.grief >= GRIEF and reading.sensible["sympathy"] >= 0.6


def is_no_joke(reading: Reading) -> bool:
    """Too little to be silent, but enough not to laugh."""
    return (
        reading.sensitive >= _HINT
        or reading.sensible["sympathy"] >= 0.3
        or has_cue(reading.text, "sensitive")
    )


def reason_for_silence(message: Message, reading: Reading, own: bool) -> str | None:
    if own:
        return "you wrote it"
    if message.machine:
        return _BY_HEADER[message.machine]
    if message.spam:
        return "it is marked as spam"
    if not any(map(str.isalnum, reading.text)):
        return "it has no words to answer"
    if language_of(reading.text) != ENGLISH:
        return "it is not in English"
    if reading.machine >= (_SURE if reading.asks > _SURE else MACHINE):
        return "it reads like automated mail"
    if is_sensitive(reading) and not is_grief(reading):
        return "it is a sensitive matter that needs your own words"
    return None
