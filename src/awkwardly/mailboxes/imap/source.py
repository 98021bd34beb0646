"""An IMAP account as a source: read-only, newest first, and resumable at any point."""

import json
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from imapclient.exceptions import IMAPClientError

from awkwardly.mail.text import one_line
from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES, TOO_LARGE, Copy, arrival, message_id_of
from awkwardly.mailboxes.imap.bodies import download
from awkwardly.mailboxes.imap.client import uid_set
from awkwardly.mailboxes.imap.connection import DROPPED, Connection
from awkwardly.mailboxes.imap.folders import Folder, list_folders
from awkwardly.mailboxes.imap.idle import idle
from awkwardly.mailboxes.imap.secrets import forget_secrets
from awkwardly.mailboxes.imap.standing import LONGEST_PAUSE, PausedError
from awkwardly.mailboxes.imap.survey import Position, Survey, Wanted, key_of, survey
from awkwardly.mailboxes.imap.writing import ImapWriter
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import (
    Arrived,
    CaughtUp,
    Change,
    Cursor,
    Gone,
    Listener,
    OfflineError,
    Role,
    Seen,
    Skipped,
    Writer,
)

RECENT_SECONDS = 90 * 86400
QUIET_SECONDS = 60
_FEW_FOLDERS = 8
BATCH_MESSAGES = 500
_MOST_FAILURES = 60  # in a row: then the server is throttling, and asking on could lock the account
_BATCH_BYTES = 24 << 20
_SHARE_FOR_OLDER_MAIL = 0.8  # of a day's allowance; the rest is left for the mail that is yet to come
_FEW_BYTES = 64 << 10  # Fewer bytes are recorded later, so that a check that finds no mail writes nothing.
_BEYOND_LIMIT = "mail beyond the provider's daily limit: learn again tomorrow"
_LATEST_JUNK = 200
_MOST_WAITS = 3  # in a row, with no mail between them
_DOWNLOADS = "*"  # the cursor that counts a day's bytes; LIST's wildcard, so that no folder has this name


class ImapSource:
    def __init__(self, connection: Connection, since: int | None = None) -> None:
        self.connection, self.since = connection, since
        self.stays_connected = False
        self._failures = 0
        self._looked_everywhere = time.time() - QUIET_SECONDS

    @property
    def location(self) -> str:
        return self.connection.server.url

    @property
    def owner(self) -> str:
        user = self.connection.server.user
        return user.lower() if "@" in user else ""

    def changes(self, seen: Seen) -> Iterator[Change]:
        if self._quiet_for() > 5 * QUIET_SECONDS:
            self.connection.drop()  # the computer has slept, and a dead line would take a minute to time out
        try:
            yield from self._patiently(seen)
        finally:
            if not self.stays_connected:
                self.connection.close()

    def check(self) -> None:
        """The address was checked when it was parsed, and all else needs the server."""

    def junk_ids(self) -> set[str]:
        connection, found = self.connection, set[str]()
        try:
            with connection.explained():
                for folder in connection.retrying(partial(list_folders, connection)):
                    if folder.role is Role.SPAM and connection.select(folder.name).get(b"EXISTS"):
                        latest = uid_set(connection.client.matching("ALL")[-_LATEST_JUNK:] or [1])
                        rows = connection.client.rows(latest, "BODY.PEEK[HEADER]").values()
                        found |= {message_id_of(row.get(b"BODY[HEADER]", b"")) for row in rows}
        finally:
            if not self.stays_connected:
                connection.close()
        return found

    def is_writable(self) -> bool:
        return True

    @contextmanager
    def writer(self) -> Iterator[Writer]:
        self.stays_connected = True
        try:
            yield ImapWriter(self.connection)
        finally:
            self.stays_connected = False
            self.connection.close()

    def listeners(self) -> list[Listener]:
        """One for the inbox and one for sent mail, since an IDLE connection watches only one folder."""
        return [partial(idle, self.connection.twin(), role) for role in (Role.INBOX, Role.SENT)]

    def forget_secret(self) -> None:
        forget_secrets(self.connection.server)

    def _patiently(self, seen: Seen) -> Iterator[Change]:
        """If the server asks for a pause, `learn` at a terminal waits and goes on. Other callers get the error."""
        may_wait = self.connection.login.prompt is not None and not self.stays_connected
        waits = 0
        while True:
            try:
                with self.connection.explained():
                    for change in self._changes(seen):
                        waits = 0 if isinstance(change, Arrived) else waits
                        yield change
                return
            except PausedError as pause:
                waits += 1
                if not (may_wait and pause.asked and pause.seconds <= LONGEST_PAUSE and waits <= _MOST_WAITS):
                    raise
                logging.getLogger(__name__).warning("%s.", pause)
                time.sleep(pause.seconds)

    def _changes(self, seen: Seen) -> Iterator[Change]:
        connection = self.connection
        cursors = dict(seen.cursors())
        allowance = _Allowance(connection, cursors.pop(_DOWNLOADS, ""))
        if not allowance.has(1.0):
            yield Skipped(self.location, _BEYOND_LIMIT)
            return
        folders = [
            each for each in connection.retrying(partial(list_folders, connection)) if each.role not in UNREAD
        ]
        surveys: list[Survey] = []
        for folder in self._due(folders, surveys):
            was = Position.of(cursors.get(folder.name, ""))
            if was.put_off and allowance.has(was.put_off):
                was = Position(was.validity)
            elif was.put_off:
                yield Skipped(folder.name, _BEYOND_LIMIT)
            try:
                found = connection.retrying(partial(survey, connection, folder, was, seen, self.since))
            except DROPPED:
                raise
            except IMAPClientError as error:
                cause = one_line(str(error))[:100]
                yield Skipped(folder.name, f"a folder that the server would not open ({cause})")
                continue
            yield from allowance.settle(_FEW_BYTES)
            if found:
                surveys.append(found)
                yield from found.changes
                if found.reached.validity != was.validity:  # so that a resumed run keeps what it has
                    yield Cursor(folder.name, json.dumps(Position(found.reached.validity)))
        for name in sorted(cursors.keys() - {folder.name for folder in folders}):
            if cursors[name]:
                yield from (Gone(name), Cursor(name, ""))

        recent = time.time() - RECENT_SECONDS
        has_recent = any(each.wanted and each.wanted[-1].received >= recent for each in surveys)
        yield from self._arrivals(surveys, recent, allowance, 1.0)
        if has_recent and any(each.wanted for each in surveys):
            yield CaughtUp()
        yield from self._arrivals(surveys, float("-inf"), allowance, _SHARE_FOR_OLDER_MAIL)
        for each in surveys:
            reached = each.reached
            if each.wanted:
                # The cursor moves on all the same, or each look would list the whole folder again.
                is_recent = each.wanted[-1].received >= recent
                reached = reached._replace(put_off=1.0 if is_recent else _SHARE_FOR_OLDER_MAIL)
                if not each.reached.put_off:
                    yield Skipped(each.folder.name, _BEYOND_LIMIT)
            yield Cursor(each.folder.name, json.dumps(reached))

    def _due(self, folders: list[Folder], surveys: list[Survey]) -> Iterator[Folder]:
        """The folders to check now. With many folders, `watch` checks all but inbox and sent at most once a minute.

        If the `surveys` of those show that mail has left, the rest follow at once: moved mail would pass for deleted.
        """
        if self.stays_connected and len(folders) > _FEW_FOLDERS and self._quiet_for() < QUIET_SECONDS:
            busy = [each for each in folders if each.labelled or each.role in (Role.INBOX, Role.SENT)]
            yield from busy
            if not any(isinstance(change, Gone) for each in surveys for change in each.changes):
                return
            folders = [each for each in folders if each not in busy]
        self._looked_everywhere = time.time()
        yield from folders

    def _quiet_for(self) -> float:
        return abs(time.time() - self._looked_everywhere)

    def _arrivals(
        self, surveys: list[Survey], oldest: float, allowance: "_Allowance", share: float
    ) -> Iterator[Change]:
        """Batch after batch, each from the folder that has the newest message still wanted."""
        while allowance.has(share):
            waiting = [each for each in surveys if each.wanted and each.wanted[-1].received >= oldest]
            if not waiting:
                return
            found = max(waiting, key=lambda each: each.wanted[-1].received)
            batch = _take_batch(found.wanted, oldest)
            raws = self._download(found, {each.uid: each.size for each in batch})
            for each in batch:
                yield from self._outcome(found, each, raws.get(each.uid))
            yield from allowance.settle()

    def _download(self, found: Survey, sizes: Mapping[int, int]) -> dict[int, bytes]:
        """Download a batch. If it fails, each half is tried, since one bad message can make a server hang up."""

        def attempt() -> dict[int, bytes]:
            self.connection.stay_in(found.folder.name, found.reached.validity)
            raws = download(self.connection.client, sizes)
            self._failures = 0
            return raws

        try:
            return attempt() if len(sizes) > 1 else self.connection.retrying(attempt)
        except DROPPED:
            self.connection.reconnect()
        except IMAPClientError:
            self.connection.stay_in(found.folder.name, found.reached.validity)
        self._failures += 1
        if self._failures > _MOST_FAILURES:
            self._failures = 0
            raise OfflineError(f"{self.location} gives no mail just now: run again later, and it resumes")
        pairs = list(sizes.items())
        halves = (pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]) if len(pairs) > 1 else ()
        return {uid: raw for half in halves for uid, raw in self._download(found, dict(half)).items()}

    def _outcome(self, found: Survey, wanted: Wanted, raw: bytes | None) -> Iterator[Change]:
        name, reached = found.folder.name, found.reached
        if raw:
            # `arrival` checks the Date header too: after an account has moved, all old mail bears the move's date.
            copy = Copy(key_of(reached.validity, wanted.uid), wanted.filing, raw, wanted.received or None)
            yield from arrival(name, copy, self.since)
        elif wanted.size > MAX_MESSAGE_BYTES:
            yield Skipped(f"{name}, UID {wanted.uid}", TOO_LARGE)
        else:
            found.reached = reached._replace(failed=(*reached.failed, wanted.uid), failed_at=int(time.time()))
            yield Skipped(f"{name}, UID {wanted.uid}", "a message that the server would not give")


def _take_batch(wanted: list[Wanted], oldest: float) -> list[Wanted]:
    batch: list[Wanted] = []
    size = 0
    while wanted and wanted[-1].received >= oldest and len(batch) < BATCH_MESSAGES and size < _BATCH_BYTES:
        batch.append(wanted.pop())
        size += batch[-1].size
    return batch


class _Allowance:
    """The bytes received in the last 24 hours, by the hour, where a provider has a limit. Listings count too."""

    def __init__(self, connection: Connection, cursor: str) -> None:
        self._connection, self._limit = connection, connection.server.provider.daily_bytes
        self._by_hour: dict[str, int] = json.loads(cursor or "{}")

    def _today(self) -> dict[str, int]:
        return {hour: count for hour, count in self._by_hour.items() if int(hour) >= time.time() // 3600 - 24}

    def has(self, share: float) -> bool:
        return not self._limit or sum(self._today().values()) < self._limit * share

    def settle(self, at_least: int = 0) -> Iterator[Cursor]:
        """Count what the connection has received since the last time."""
        if self._limit and self._connection.received >= at_least:
            count, self._connection.received = self._connection.received, 0
            hour = str(int(time.time() // 3600))
            self._by_hour = self._today() | {hour: self._by_hour.get(hour, 0) + count}
            yield Cursor(_DOWNLOADS, json.dumps(self._by_hour))
