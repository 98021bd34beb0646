"""When to suggest nothing, and the reason to give."""

import re

from awkwardly.encoder.reading import Reading
from awkwardly.mail.message import Machine, Message
from awkwardly.traits import is_automated, is_for_others

NOTHING_FITS = "no short reply fits this message"
OWN_WORDS = "it is a sensitive matter that needs your own words"
WARNED = "it may be a scam; ask the sender by a way that you already know"

_PATCH = re.compile(r"\A[^\n]{0,80}\[[^]\n]{0,40}\bPATCH\b|\n(?:Signed-off-by: |diff --git )")
_BY_HEADER = {
    Machine.BULK: "it is a newsletter or a notification",
    Machine.NO_REPLY: "it comes from an address that takes no replies",
    Machine.AUTO_REPLY: "it is an automatic reply",
    Machine.BOUNCE: "it is a delivery report",
    Machine.CALENDAR: "it is a calendar's response",
}


def reason_for_silence(
    message: Message, reading: Reading, own: bool, worded: bool = True, bystander: bool = False
) -> str | None:
    """`worded` says that there are replies in the message's language."""
    if own:
        return "you wrote it"
    if message.machine:
        return _BY_HEADER[message.machine]
    if message.spam:
        return "it is marked as spam"
    if not any(map(str.isalnum, reading.text)):
        return "it has no words to answer"
    if not worded:
        return "there are no replies in its language"
    if is_automated(message, reading):
        return "it reads like automated mail"
    if bystander and _PATCH.search(f"{message.subject}\n{message.text}"):
        return "it is a patch, which needs a review in your own words"
    if is_for_others(reading):
        return "it asks something of someone else"
    return None
