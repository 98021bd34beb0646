"""Apple Mail's .emlx: a byte count, the message, and a property list of how it is filed."""

import re

from awkwardly.mailboxes.copies import Copy
from awkwardly.mailboxes.kinds import without_preamble
from awkwardly.mailboxes.marks import marked_copy
from awkwardly.mailboxes.source import Filing, Flags, Role

_NUMBER = re.compile(rb"<key>(flags|date-received)</key>\s*+<(?:integer|real)>(\d{1,18})")
_DELETED, _ANSWERED, _FLAGGED, _DRAFT, _FORWARDED = 1 << 1, 1 << 2, 1 << 4, 1 << 6, 1 << 8


def read_emlx(content: bytes, role: Role) -> Copy:
    # The count is wrong in many files, so the message ends where the property list starts.
    rest = without_preamble(content).partition(b"\n")[2]
    raw, _, plist = rest.rpartition(b"<?xml")
    if b"<plist" not in plist[:300] or not raw:
        raw, plist = rest, b""
    numbers = {name: int(value) for name, value in _NUMBER.findall(plist)}
    bits = numbers.get(b"flags", 0)
    if role is not Role.SPAM and bits & (_DRAFT | _DELETED):
        role = Role.DRAFTS if bits & _DRAFT else Role.TRASH
    flags = Flags.of(
        answered=bool(bits & _ANSWERED), forwarded=bool(bits & _FORWARDED), starred=bool(bits & _FLAGGED)
    )
    return marked_copy(raw, role, numbers.get(b"date-received"))._replace(filing=Filing(role, flags))
