"""What all readers share: a copy of a message, and its comparison with what the store has seen."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from awkwardly.mail import limits
from awkwardly.mail.dates import date_of
from awkwardly.mail.headers import message_ids, parse_date, read_headers
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Arrived, Change, Filing, Gone, Outdated, Refiled, Skipped

MAX_MESSAGE_BYTES = limits.MESSAGE_BYTES
TOO_LARGE = f"larger than {MAX_MESSAGE_BYTES >> 20} MB"
NOT_MAIL = "not mail"
NOT_A_MESSAGE = "a contact, an appointment or a task"

_BLANK_LINE = re.compile(rb"\n\r?\n")


class Copy(NamedTuple):
    key: str
    filing: Filing
    raw: bytes
    received: int | None = None


def digest(*parts: bytes | memoryview) -> str:
    state = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        state.update(part)
    return state.hexdigest()[:20]


def nameless(key: str) -> str:
    """The stored key of a one-message file. It is a digest, since the file's name may hold a subject or an address."""
    return digest(key.encode())


def head_of(raw: bytes) -> bytes:
    """The header block, with the line end of its last line."""
    blank = _BLANK_LINE.search(raw)
    return raw[: blank.start() + 1] if blank else raw


def message_id_of(raw: bytes) -> str:
    return (*message_ids(read_headers(raw[: limits.HEADER_BYTES])[0].get("message-id", "")), "")[0]


def seconds(date: bytes) -> int | None:
    """A mail or mbox date in seconds since 1970. One with no zone is taken as UTC."""
    parsed = parse_date(date.decode("latin-1"))
    return (
        parsed[0] if parsed and 0 < parsed[0] < 2**38 else None
    )  # its minutes can have any number of digits


def is_known(was: Filing | None, now: Filing) -> bool:
    """Whether this copy need not be read again. Spam and drafts are not stored, so one that is refiled is read."""
    if was is None or isinstance(was, Outdated):
        return False
    return was.role not in UNREAD or now.role in UNREAD


def arrival(folder: str, copy: Copy, since: int | None) -> Iterator[Arrived]:
    """The copy as a change, unless it is from before `since`."""
    if since is not None:
        head = head_of(copy.raw)[: limits.HEADER_BYTES]
        date = (date_of(head, read_headers(head)[0]) or (copy.received,))[0]
        if date is not None and date < since:
            return
    yield Arrived(folder, *copy)


def compare(
    folder: str, found: Iterable[Copy | Change], known: Mapping[str, Filing], since: int | None
) -> Iterator[Change]:
    """The changes that turn the `known` copies of a folder into those `found`."""
    missing = set(known)
    for copy in found:
        if not isinstance(copy, Copy):
            yield copy
            continue
        missing.discard(copy.key)
        was = known.get(copy.key)
        if not is_known(was, copy.filing):
            yield from arrival(folder, copy, since)
        elif was != copy.filing:
            yield Refiled(folder, copy.key, copy.filing)
    yield from (Gone(folder, key) for key in sorted(missing))


def unreadable(where: str, error: OSError) -> Skipped:
    return Skipped(where, f"cannot be read ({(error.strerror or str(error)).lower()})")
