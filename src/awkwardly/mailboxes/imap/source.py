"""An IMAP account as a source: read-only, newest first, and resumable at any point."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from imapclient.exceptions import IMAPClientError

from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES, TOO_LARGE, Copy, arrival
from awkwardly.mailboxes.imap.bodies import download
from awkwardly.mailboxes.imap.connection import DROPPED, Connection
from awkwardly.mailboxes.imap.folders import Folder, list_folders
from awkwardly.mailboxes.imap.idle import idle
from awkwardly.mailboxes.imap.secrets import forget_password
from awkwardly.mailboxes.imap.survey import Position, Survey, Wanted, key_of, survey
from awkwardly.mailboxes.imap.writing import ImapWriter
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import (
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
            with self.connection.explained():
                yield from self._changes(seen)
        finally:
            if not self.stays_connected:
                self.connection.close()

    def check(self) -> None:
        """The address was checked when it was parsed, and all else needs the server."""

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
        with self.connection.explained():
            folders = list_folders(self.connection)
        # One connection hears of one folder. On Gmail, All Mail has the sent mail.
        sent = [folder.name for folder in folders if folder.role is Role.SENT or folder.labelled][:1]
        return [partial(idle, self.connection.twin(), name) for name in ("INBOX", *sent)]

    def forget_secret(self) -> None:
        forget_password(self.connection.server)

    def _changes(self, seen: Seen) -> Iterator[Change]:
        connection = self.connection
        cursors = dict(seen.cursors())
        allowance = _Allowance(connection.server.provider.daily_bytes, cursors.pop(_DOWNLOADS, ""))
        folders = [
            each for each in connection.retrying(partial(list_folders, connection)) if each.role not in UNREAD
        ]
        surveys = []
        for folder in self._due(folders):
            was = Position.of(cursors.get(folder.name, ""))
            try:
                found = connection.retrying(partial(survey, connection, folder, was, seen, self.since))
            except DROPPED:
                raise
            except IMAPClientError:
                yield Skipped(folder.name, "a folder that the server would not open")
                continue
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
            if each.wanted:
                yield Skipped(
                    each.folder.name, "mail beyond the provider's daily limit: learn again tomorrow"
                )
            else:
                yield Cursor(each.folder.name, json.dumps(each.reached))

    def _due(self, folders: list[Folder]) -> list[Folder]:
        """While an account is followed, new mail must not wait for a question about each of many folders."""
        if self.stays_connected and len(folders) > _FEW_FOLDERS and self._quiet_for() < QUIET_SECONDS:
            return [each for each in folders if each.labelled or each.role in (Role.INBOX, Role.SENT)]
        self._looked_everywhere = time.time()
        return folders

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
            yield from allowance.spend(sum(map(len, raws.values())))

    def _download(self, found: Survey, sizes: Mapping[int, int]) -> dict[int, bytes]:
        """A batch that fails is halved until the message to blame is alone. Some servers hang up over one."""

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
            # Its own date counts too: an account that has moved got all its old mail on the day of the move.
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
    """The bytes downloaded in the last 24 hours, by the hour, where a provider has a limit."""

    def __init__(self, limit: int, cursor: str) -> None:
        self._limit = limit
        self._by_hour: dict[str, int] = json.loads(cursor or "{}")

    def _today(self) -> dict[str, int]:
        return {hour: count for hour, count in self._by_hour.items() if int(hour) >= time.time() // 3600 - 24}

    def has(self, share: float) -> bool:
        return not self._limit or sum(self._today().values()) < self._limit * share

    def spend(self, count: int) -> Iterator[Cursor]:
        if self._limit:
            hour = str(int(time.time() // 3600))
            self._by_hour = self._today() | {hour: self._by_hour.get(hour, 0) + count}
            yield Cursor(_DOWNLOADS, json.dumps(self._by_hour))
