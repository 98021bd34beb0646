"""The few facts about a message that linking and counting need, so that neither has to read its text."""

import re
import time
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from awkwardly.mail.addresses import canonical
from awkwardly.mail.endings import ending_of
from awkwardly.mail.message import Message
from awkwardly.mail.subjects import split_subject

OPENING_LENGTH = 120
CLOCK_SLACK = 2 * 86400  # a Date further ahead than this is wrong
_LETTERS = re.compile(r"\w+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_WORD = re.compile(r"[^\W\d_]+")
_GREETED = re.compile(
    r"\W*(?:(?:hi|hey|hello|dear|thanks|good \w+|mrs?|ms|dr)\b[ ,.]*){0,2}([^\W\d_]+) *(?:[,:;!\n-]|$)", re.I
)
# A Thread-Index is 22 bytes for the thread and 5 more for each reply ([MS-OXOMSG] 2.2.1.3), here in hexadecimal.
_INDEX_ROOT, _INDEX_STEP = 44, 10
_HEAD_END = re.compile(rb"\n\r?\n")
_NAMING_HEADER = re.compile(rb"\n((?:message-id|date|from|to|subject):.*(?:\n[ \t].*)*)")
_HEAD_BYTES = 200_000


class Envelope(NamedTuple):
    key: int  # equal for copies of one message, whatever their Message-ID; a stored message keeps its first
    date: int
    sent: bool
    sender: str
    recipients: str  # To, joined by spaces
    copied: str  # Cc
    topic: int  # of the subject without its prefixes; 0 for none
    prefix: str  # "reply", "forward" or nothing
    stem: str  # the subject's first words, which a series of reports shares
    named: str  # the name that it greets or, in sent mail, is signed with
    asks: bool
    machine: str
    opening: str  # the first letters of its own words
    quoting: str | None  # the first letters of what it quotes
    answers: int | None  # the Message-ID that it answers
    branch: int | None  # the Thread-Index that it answers
    ending: int | None  # of its last paragraph, if that may be a footer or a signature


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def origin_of(raw: bytes) -> int | None:
    """A digest of the raw headers that name a message. Stores hold these, so this function must never change."""
    end = _HEAD_END.search(raw, 0, _HEAD_BYTES)
    head = b"\n" + raw[: end.start() if end else _HEAD_BYTES].lower()
    headers = sorted(b"".join(header.split()) for header in _NAMING_HEADER.findall(head))
    if not any(header.startswith((b"date", b"message-id")) for header in headers):
        return None  # Sender and subject alone are shared by many messages.
    return digest(b"\n".join(headers).decode("latin-1"))


def letters(text: str, length: int = OPENING_LENGTH) -> str:
    """The start of a text in a form that survives quoting and re-wrapping."""
    # Dropping the ASCII marks is ten times as fast as the pattern, and mostly enough.
    rough = text[: 3 * length].encode(errors="ignore").translate(None, _ASCII_MARKS).decode()
    start = rough[:length]
    return (start if start.isascii() else "".join(_LETTERS.findall(rough))[:length]).lower()


def short_id(key: int) -> str:
    """What users type to name a message. It is the same in every store."""
    return key.to_bytes(8, signed=True).hex()[:10]


def envelope(message: Message, date: int, sent: bool) -> Envelope:
    prefix, subject = split_subject(message.subject)
    sender = canonical(message.sender.email)
    opening = letters(message.text)
    recipients = " ".join([canonical(address.email) for address in message.to if address.email])
    answers = message.in_reply_to or (message.references[-1] if message.references else "")
    index = message.thread_index
    # Some clients forward under the old subject, "Re:" and all; a true reply names its parent.
    passed_on = message.quote is not None and message.quote.forwarded and not (prefix and answers)
    return Envelope(
        key=_key(message, prefix, subject, recipients),
        date=date,
        sent=sent,
        sender=sender,
        recipients=recipients,
        copied=" ".join([canonical(address.email) for address in message.cc if address.email]),
        topic=digest(subject) if subject else 0,
        prefix="forward" if passed_on else prefix,
        stem=" ".join(_WORD.findall(subject[:60])[:2]),
        named=name_in(message.text, sent),
        asks="?" in message.text or "?" in subject,
        machine=message.machine.value,
        opening=opening,
        quoting=letters(message.quote.text) if message.quote else None,
        answers=digest(answers) if answers else None,
        branch=digest(index[:-_INDEX_STEP]) if len(index) > _INDEX_ROOT else None,
        ending=ending_mark(message),
    )


def _key(message: Message, prefix: str, subject: str, recipients: str) -> int:
    """All of the body counts, since mail from a form or a template differs only far down."""
    sender = canonical((message.form or message.sender).email)
    visitor = message.reply_to[0].email if message.reply_to else ""
    said = message.body.replace("\xa0", "").encode(errors="ignore").translate(None, _ASCII_MARKS).decode()
    return digest(
        "\n".join(
            [sender, str(message.date), prefix, subject, recipients, visitor, *message.attachments, said]
        )
    )


def ending_mark(message: Message) -> int | None:
    return digest(ending) if (ending := ending_of(message)) else None


def arriving(message: Message) -> Envelope:
    """The envelope of a received message that is judged without being stored."""
    return _latest_envelope(message, believable_date(message.date) or int(time.time()), False)


_latest_envelope = lru_cache(maxsize=1)(envelope)  # A verdict and its replies ask for it several times.


def believable_date(*dates: int | None) -> int | None:
    horizon = time.time() + CLOCK_SLACK
    return next((date for date in dates if date is not None and 0 < date < horizon), None)


def name_in(text: str, sent: bool) -> str:
    """The name under a sent message, or the one that a received message greets."""
    if sent:
        words = _WORD.findall(text[-40:].rpartition("\n")[2])
        return words[0].lower() if 0 < len(words) <= 2 else ""
    greeting = _GREETED.match(text[:60])
    return greeting[1].lower() if greeting else ""
