"""What has changed in one folder since its cursor, found without downloading mail."""

import json
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from awkwardly.mailboxes.copies import is_known, seconds
from awkwardly.mailboxes.imap.client import Row, uid_set
from awkwardly.mailboxes.imap.connection import Connection
from awkwardly.mailboxes.imap.folders import Folder, filing_of
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Arrived, Change, Filing, Gone, Refiled, Role, Seen, Skipped

_RETRY_SECONDS = 3600
_PAGE = 20_000  # messages listed by one command


class Position(NamedTuple):
    """A folder's cursor. Every message below `next_uid` has been dealt with, but for those in `failed`."""

    validity: int = -1
    since: int | None = None
    next_uid: int = 1
    messages: int = 0
    modseq: int = 0  # RFC 7162; 0 where the server has none
    failed: tuple[int, ...] = ()
    failed_at: int = 0

    @classmethod
    def of(cls, cursor: str) -> "Position":
        return cls(*json.loads(cursor or "[]"))


class Wanted(NamedTuple):
    received: int
    uid: int
    size: int
    filing: Filing


@dataclass(slots=True)
class Survey:
    folder: Folder
    reached: Position  # once all that is wanted has been given
    changes: list[Change] = field(default_factory=list)
    wanted: list[Wanted] = field(default_factory=list)


def key_of(validity: int, uid: int) -> str:
    """A UID means something only with its folder's UIDVALIDITY."""
    return f"{validity}:{uid}"


def survey(
    connection: Connection, folder: Folder, was: Position, seen: Seen, since: int | None
) -> Survey | None:
    """None where nothing has changed."""
    client = connection.client
    retry = was.failed if time.time() - was.failed_at > _RETRY_SECONDS else ()
    asked = ["UIDVALIDITY", "UIDNEXT", "MESSAGES", *["HIGHESTMODSEQ"] * client.has_capability("CONDSTORE")]
    # STATUS can be out of date for the open folder (RFC 3501, 6.3.10).
    if was.validity >= 0 and was.since == since and not retry and not connection.is_in(folder.name):
        status = client.folder_status(folder.name, asked)
        # Without a modseq a change of flags shows nowhere. That is worth a listing for the inbox only.
        if _position(status, since)[:5] == was[:5] and (was.modseq or folder.role is not Role.INBOX):
            return None
    state = connection.select(folder.name)
    now = _position(state, since)
    if now[:5] == was[:5] and was.modseq and not retry:
        return None

    result = Survey(folder, now)
    known = seen.copies(folder.name)
    if was.validity not in (now.validity, Position().validity) and known:
        result.changes.append(Gone(folder.name))
        known = {}
    if was[:2] != now[:2]:
        was = Position()
    filed_by = "FLAGS X-GM-LABELS" if folder.labelled else "FLAGS"
    details = f"{filed_by} INTERNALDATE RFC822.SIZE"

    new = _listing(connection, was.next_uid, now.next_uid, now.messages, details)
    # A count that adds up shows that nothing was expunged, so only changed flags need be asked for.
    brief = bool(was.modseq and now.modseq >= was.modseq and was.messages + len(new) == now.messages)
    changed = f"(CHANGEDSINCE {was.modseq})" if brief else None
    old = (
        _listing(connection, 1, was.next_uid, 0 if brief else now.messages, filed_by, changed)
        if was.messages and now.messages
        else {}
    )

    again = set(retry)
    for uid, row in old.items():
        key, filing = key_of(now.validity, uid), _filing(folder, row)
        if key in known and not is_known(known[key], filing):
            again.add(uid)
        elif known.get(key, filing) != filing:
            result.changes.append(Refiled(folder.name, key, filing))
    if again and now.messages:
        new |= {uid: row for uid, row in client.rows(uid_set(again), details).items() if uid in again}
    for uid, row in new.items():
        key, filing = key_of(now.validity, uid), _filing(folder, row)
        received = _received(row)
        if is_known(known.get(key), filing):
            if known[key] != filing:
                result.changes.append(Refiled(folder.name, key, filing))
        elif since is not None and 0 < received < since:
            continue
        elif filing.role in UNREAD:
            result.changes.append(Arrived(folder.name, key, filing, b""))
        else:
            result.wanted.append(Wanted(received, uid, int(row.get(b"RFC822.SIZE") or 0), filing))
    if not brief:
        there = {key_of(now.validity, uid) for uid in (*old, *new)}
        result.changes += [Gone(folder.name, key) for key in known if key not in there]

    limit = connection.server.provider.folder_limit
    if limit and now.messages == limit and not was.messages:
        reason = f"older mail, since the provider shows only {limit:,} messages a folder"
        result.changes.append(Skipped(folder.name, reason))
    result.wanted.sort()
    result.reached = now._replace(
        next_uid=now.next_uid or max([was.next_uid - 1, *new]) + 1,
        failed=() if retry else tuple(was.failed),
        failed_at=was.failed_at,
    )
    return result


def _position(state: dict[bytes, Any], since: int | None) -> Position:
    return Position(
        state.get(b"UIDVALIDITY", 0),
        since,
        state.get(b"UIDNEXT", 0),
        state.get(b"EXISTS", state.get(b"MESSAGES", 0)),
        state.get(b"HIGHESTMODSEQ", 0),
    )


def _listing(
    connection: Connection, first: int, end: int, messages: int, items: str, changed: str | None = None
) -> dict[int, Row]:
    """The messages from UID `first` to just before `end`, which is 0 where the server gave no UIDNEXT."""
    if not (messages or changed) or 0 < end <= first:
        return {}
    ranges = [f"{first}:*"]
    if end:
        step = (end - first) // (messages // _PAGE + 1) + 1
        ranges = [f"{low}:{min(low + step, end) - 1}" for low in range(first, end, step)]
    wanted = items.split()[-1].encode()
    # "n:*" gives the last message even if its UID is below n, and a server may add news of others.
    return {
        uid: row
        for each in ranges
        for uid, row in connection.client.rows(each, items, changed).items()
        if first <= uid < (end or 2**32) and wanted in row
    }


def _filing(folder: Folder, row: Row) -> Filing:
    return filing_of(folder, row.get(b"FLAGS", b""), row.get(b"X-GM-LABELS", b""))


def _received(row: Row) -> int:
    return seconds(row.get(b"INTERNALDATE", b"").replace(b"-", b" ", 2)) or 0
