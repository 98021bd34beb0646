"""Reading one source into an account, in steps that each survive a crash."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from awkwardly.errors import ForgottenError, MailboxError
from awkwardly.mailboxes.copies import nameless
from awkwardly.mailboxes.source import (
    Arrived,
    CaughtUp,
    Cursor,
    Filing,
    Gone,
    Refiled,
    Skipped,
    Source,
)
from awkwardly.records import Learned
from awkwardly.store import accounts, forgetting, sources
from awkwardly.store.database import Database
from awkwardly.store.intake import Intake, note_skipped
from awkwardly.sync.pending import Parcel, Pending

STEP_SECONDS = 0.7
STEP_BYTES = 50_000_000


class Sync:
    """Changes wait in memory, so the store is locked only while they are written, never while a server is slow.

    A source is remembered with its first change: one that cannot be opened leaves no trace. Once it is `known`,
    it is never remembered anew, since that would undo a `forget` by another process.
    """

    def __init__(
        self,
        database: Database,
        account: str,
        source: Source,
        options: dict[str, Any],
        report: Learned,
        known: bool = False,
    ):
        self._database, self._account, self._source, self._options = database, account, source, options
        self._report, self._known = report, known
        self._pending = Pending()
        self._waiting_folders: set[str] = set()

    def run(self, progress: Callable[[Learned], None]) -> Iterator[None]:
        """Store what is new, pausing when the recent mail is in and older mail follows."""
        due = time.monotonic() + STEP_SECONDS
        with self._database.reading() as sql:
            self._check_known(sql)
        try:
            for change in self._source.changes(self):
                if isinstance(change, CaughtUp):
                    self._flush()
                    yield
                elif isinstance(change, Skipped):
                    note_skipped(self._report, *change)
                else:
                    self._waiting_folders.add(change.folder)
                    self._pending.add(change)
                if time.monotonic() > due or self._pending.size > STEP_BYTES:
                    self._flush(everything=False)
                    progress(self._report)
                    due = time.monotonic() + STEP_SECONDS
        except ForgottenError:
            raise
        except MailboxError:
            self._flush()
            raise
        self._flush()
        self._keep_options()

    def _keep_options(self) -> None:
        """A new way to sign in has just worked, so it is stored even if no mail was new."""
        with self._database.reading() as sql:
            stored = {(each.account, each.location): each.options for each in sources.known_sources(sql)}
        if stored.get((self._account, self._source.location), self._options) != self._options:
            with self._database.writing() as sql:
                self._check_known(sql)
                account = accounts.get(sql, self._account)
                sources.remember(sql, account.id, self._source.location, self._options, self._source.owner)

    def cursors(self) -> Mapping[str, str]:
        self._flush()
        with self._database.reading() as sql:
            return sources.cursors(sql, self._account, self._source.location)

    def copies(self, folder: str) -> Mapping[str, Filing]:
        if folder in self._waiting_folders:
            self._flush()
        with self._database.reading() as sql:
            return sources.copies(sql, self._account, self._source.location, folder)

    def _flush(self, *, everything: bool = True) -> None:
        if not self._pending:
            return
        location = self._source.location
        with self._database.writing() as sql:
            self._check_known(sql)
            if not self._known:
                forgetting.recall_source(sql, location)
            account = accounts.create(sql, self._account)
            source = sources.remember(sql, account.id, location, self._options, self._source.owner)
            folders = {name: sources.folder_id(sql, source, name) for name in sorted(self._waiting_folders)}
            intake = Intake(sql, account, self._report)
            for change in self._pending.take(everything=everything):
                folder = folders[(change.arrived if isinstance(change, Parcel) else change).folder]
                match change:
                    case Parcel(arrived, packed):
                        intake.arrive(folder, _stored_key(arrived), packed, arrived.filing, _place(arrived))
                    case Refiled(_, _, filing):
                        intake.absorb(sources.refile_copy(sql, folder, _stored_key(change), filing), filing)
                    case Gone(_, key):
                        sources.mark_gone(sql, folder, key and _stored_key(change))
                    case Cursor(_, position):
                        sources.set_cursor(sql, folder, position)
            accounts.touch(sql, account.id)
        self._known = True
        if not self._pending:
            self._waiting_folders.clear()

    def _check_known(self, sql: sqlite3.Connection) -> None:
        location = self._source.location
        was_known, self._known = (
            self._known,
            any(each.location == location for each in sources.known_sources(sql)),
        )
        if was_known and not self._known:
            raise ForgottenError(f"{location} has been forgotten, so it is no longer read")


def _stored_key(change: Arrived | Refiled | Gone) -> str:
    key = change.key or ""
    return nameless(key) if change.folder.endswith("/") and "/" in key else key


def _place(change: Arrived) -> str:
    if change.folder.endswith("/"):  # loose files, whose keys begin with their names
        return change.folder + change.key.partition("/")[0]
    return f"{change.folder} ({change.key})"
