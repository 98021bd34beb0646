"""What has changed in one folder since its cursor, found without downloading mail."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from imapclient.exceptions import IMAPClientError

from awkwardly.mailboxes.copies import is_known, seconds
from awkwardly.mailboxes.imap.client import Row, uid_set
from awkwardly.mailboxes.imap.connection import DROPPED, Connection
from awkwardly.mailboxes.imap.folders import Folder, filing_of
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Arrived, Change, Filing, Gone, Refiled, Role, Seen, Skipped

_RETRY_SECONDS = 3600
_PAGE = 20_000  # messages listed by one command
_FIRST_SEARCH = 200  # the newest messages, among which most deletions are


class Position(NamedTuple):
    """A folder's cursor. Every message below `next_uid` has been dealt with, but for those in `failed`."""

    validity: int = -1
    since: int | None = None
    next_uid: int = 1
    messages: int = 0
    modseq: int = 0  # RFC 7162; 0 where the server has none
    failed: tuple[int, ...] = ()
    failed_at: int = 0
    # If not 0, some mail was put off. It is fetched once less than this share of the daily limit is used.
    put_off: float = 0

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
    reached: Position  # the cursor to store once all of `wanted` has been downloaded
    changes: list[Change] = field(default_factory=list)
    wanted: list[Wanted] = field(default_factory=list)


def key_of(validity: int, uid: int) -> str:
    """A UID means something only with its folder's UIDVALIDITY."""
    return f"{validity}:{uid}"


def uid_of(key: str, validity: int) -> int | None:
    """None for a key from before the folder was renumbered: its UID may now be another message's."""
    was, _, uid = key.partition(":")
    return int(uid) if was == str(validity) else None


def survey(
    connection: Connection, folder: Folder, was: Position, seen: Seen, since: int | None
) -> Survey | None:
    """The folder's changes since `was` and the messages to download, or None if nothing has changed."""
    client = connection.client
    retry = was.failed if time.time() - was.failed_at > _RETRY_SECONDS else ()
    condstore = client.has_capability("CONDSTORE")
    asked = ["UIDVALIDITY", "UIDNEXT", "MESSAGES", *["HIGHESTMODSEQ"] * condstore]
    # STATUS can be out of date for the open folder (RFC 3501, 6.3.10).
    if was.validity >= 0 and was.since == since and not retry and not connection.is_in(folder.name):
        status = client.folder_status(folder.name, asked)
        # Without a modseq, only listing every message shows changed flags. That is done for the inbox alone.
        if _position(status, since)[:5] == was[:5] and (was.modseq or folder.role is not Role.INBOX):
            return None
    state = connection.select(folder.name)
    now = _position(state, since)
    if not condstore:  # Yahoo gives a HIGHESTMODSEQ all the same, and then refuses CHANGEDSINCE
        now = now._replace(modseq=0)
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
    changed = _changed_since(connection, was, now, filed_by)
    old = changed
    if old is None:
        old = _listing(connection, 1, was.next_uid, now.messages if was.messages else 0, filed_by)
    missing = {uid for key in known if (uid := uid_of(key, now.validity))} - new.keys() - old.keys()
    if changed is not None:  # only changes were listed, so most of the missing ones are still there
        unheard = {uid for uid in missing if uid < was.next_uid}
        missing -= unheard - _expunged(connection, unheard, was.messages + len(new) - now.messages)
    limit = connection.server.provider.folder_limit
    if changed is None and limit and now.messages == limit:
        # New mail has pushed the oldest out of sight, which is no deletion.
        oldest_shown = min([*old, *new], default=0)
        missing = {uid for uid in missing if uid > oldest_shown}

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
    gone = (key for key in known if (uid := uid_of(key, now.validity)) is None or uid in missing)
    result.changes += [Gone(folder.name, key) for key in gone]

    if limit and now.messages == limit and not was.messages:
        reason = f"older mail, since the provider shows only {limit:,} messages a folder"
        result.changes.append(Skipped(folder.name, reason))
    result.wanted.sort()
    result.reached = now._replace(
        next_uid=now.next_uid or max([was.next_uid - 1, *new]) + 1,
        failed=() if retry else tuple(was.failed),
        failed_at=was.failed_at,
        put_off=was.put_off,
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


def _changed_since(connection: Connection, was: Position, now: Position, items: str) -> dict[int, Row] | None:
    """The old messages whose flags have changed (RFC 7162). None where the server cannot tell."""
    if not (0 < was.modseq <= now.modseq and was.messages and now.messages):
        return None
    try:
        return _listing(connection, 1, was.next_uid, 0, items, f"(CHANGEDSINCE {was.modseq})")
    except DROPPED:
        raise
    except IMAPClientError:
        return None


def _expunged(connection: Connection, uids: Iterable[int], count: int) -> set[int]:
    """Which of these messages are gone. The folder has lost `count`, so the search stops after finding so many."""
    rest, step = sorted(uids), _FIRST_SEARCH
    gone: set[int] = set()
    while rest and (len(gone) < count or count < 0):  # a count below zero is wrong, so all are checked
        rest, newest = rest[:-step], rest[-step:]
        gone |= set(newest).difference(connection.client.matching(among=f"{newest[0]}:{newest[-1]}"))
        step = min(10 * step, _PAGE)
    return gone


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
