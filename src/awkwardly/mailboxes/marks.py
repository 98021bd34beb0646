"""The headers in which mail programs note how a message is filed."""

import csv
import re

from awkwardly.mail.headers import header_text
from awkwardly.mailboxes.copies import Copy, digest, head_of
from awkwardly.mailboxes.roles import role_of_labels
from awkwardly.mailboxes.source import Filing, Flags, Role

_MARK = re.compile(
    rb"\n(status|x-(?:status|mozilla-(?:status2?|keys)|gmail-labels|keywords|uid|imapbase)):"
    rb"(.*(?:\n[ \t].*)*+)",
    re.IGNORECASE,
)
_TAKEOUT = (b"x-gm-", b"x-gmail-labels")  # Takeout's headers come before any other
_HEX = re.compile(rb"[0-9a-fA-F]{1,8}")

# Thunderbird's nsMsgMessageFlags; X-Mozilla-Status2 holds the upper half.
_REPLIED, _MARKED, _EXPUNGED, _FORWARDED, _IMAP_DELETED = 0x2, 0x4, 0x8, 0x1000, 0x200000


def marked_copy(raw: bytes, role: Role, received: int | None = None) -> Copy:
    """A copy with the role and flags that its status headers give. Its key ignores those headers, as they change."""
    head = head_of(raw)
    pieces = _MARK.split(b"\n" + head)
    key = digest(*pieces[::3], memoryview(raw)[len(head) :])
    # Mail programs put their own marks first or replace the sender's, so the first of each counts.
    marks = dict(zip(map(bytes.lower, reversed(pieces[1::3])), reversed(pieces[2::3]), strict=True))
    if not head[:16].lower().startswith(_TAKEOUT):  # else a sender could label their own mail as sent
        marks.pop(b"x-gmail-labels", None)
    return Copy(key, _filing(marks, role) if marks else Filing(role), raw, received)


def _filing(marks: dict[bytes, bytes], role: Role) -> Filing:
    mozilla = _bits(marks.get(b"x-mozilla-status", b"")) | _bits(marks.get(b"x-mozilla-status2", b""))
    letters = marks.get(b"x-status", b"")
    if b"x-gmail-labels" in marks:
        labels = _labels(marks[b"x-gmail-labels"])
        role = role_of_labels(labels) if role in (Role.OTHER, Role.ARCHIVE) else role
        mozilla |= _MARKED * ("Starred" in labels)
    mozilla |= _EXPUNGED * (b"D" in letters) | _REPLIED * (b"A" in letters) | _MARKED * (b"F" in letters)
    mozilla |= _FORWARDED * (b"$Forwarded" in marks.get(b"x-keywords", b""))
    return mozilla_filing(mozilla, role)


def mozilla_filing(bits: int, role: Role) -> Filing:
    """The filing of a copy that has these flags of Thunderbird's, in a folder with this role."""
    if role not in (Role.SPAM, Role.DRAFTS) and bits & (_EXPUNGED | _IMAP_DELETED):
        role = Role.TRASH
    answered, forwarded, starred = (bool(bits & bit) for bit in (_REPLIED, _FORWARDED, _MARKED))
    return Filing(role, Flags.of(answered=answered, forwarded=forwarded, starred=starred))


def _bits(value: bytes) -> int:
    digits = _HEX.search(value)
    return int(digits[0], 16) if digits else 0


def _labels(value: bytes) -> list[str]:
    """Takeout encodes the list as a whole, and quotes a label that has a comma."""
    return next(csv.reader([header_text(value[:8192].decode(errors="replace"))], skipinitialspace=True))
