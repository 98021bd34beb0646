"""A message made ready for the store. None of this needs the store, so any process can do it."""

from dataclasses import replace
from typing import NamedTuple

from awkwardly.errors import MessageError
from awkwardly.history import contents
from awkwardly.history.envelope import Envelope, believable_date, digest, envelope
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes.source import Role

KEPT_REFERENCES = 4  # the latest ones; with the first, they tie a thread together
_UNREAD = {Role.SPAM: "spam", Role.DRAFTS: "drafts"}


class Packed(NamedTuple):
    head: Envelope
    dated: bool  # whether the date is its own
    content: contents.Row
    own_names: list[int]
    cited_names: list[int]


def pack(message: Message, filed_sent: bool, received: int | None) -> Packed | str:
    """Its rows, or the reason not to learn from it."""
    if not filed_sent and (message.draft or message.spam):  # mutt sends a draft with its headers
        return "drafts" if message.draft else "spam"
    date = believable_date(message.date, received) or 0
    cited = {message.in_reply_to, *message.references[:1], *message.references[-KEPT_REFERENCES:]}
    return Packed(
        envelope(message, date, filed_sent),
        message.date == date,
        contents.to_row(message if message.date == date else replace(message, date=date)),
        [digest(name) for name in (message.message_id, message.thread_index) if name],
        [digest(name) for name in cited if name],
    )


def pack_arrivals(arrivals: list[tuple[bytes, Role, int | None]]) -> list[Packed | str]:
    # One step at a time for all of them is 7% quicker: each step's code stays in the processor's cache.
    parsed = [_UNREAD.get(role) or _parsed(raw) for raw, role, _ in arrivals]
    return [
        message if isinstance(message, str) else pack(message, role is Role.SENT, received)
        for message, (_, role, received) in zip(parsed, arrivals, strict=True)
    ]


def _parsed(raw: bytes) -> Message | str:
    try:
        return parse_message(raw)
    except MessageError as error:
        return str(error)
