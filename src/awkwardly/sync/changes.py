"""Reading one source into an account, in steps that each survive a crash."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.source import (
    Arrived,
    CaughtUp,
    Cursor,
    Filing,
    Flags,
    Gone,
    Refiled,
    Role,
    Skipped,
    Source,
)
from awkwardly.records import Learned
from awkwardly.store import accounts, forgetting
from awkwardly.store.database import Database
from awkwardly.store.intake import Intake, note_skipped
from awkwardly.sync.pending import Backlog, Parcel

STEP_SECONDS = 0.7
STEP_BYTES = 50_000_000
_FILINGS = {(role.value, flags): Filing(role, Flags(flags)) for role in Role for flags in range(4)}
_OF_SOURCE = (
    "JOIN sources ON sources.id = source JOIN accounts ON accounts.id = account"
    " WHERE accounts.name = ? AND location = ?"
)


class Sync:
    """Changes wait in memory, so the store is locked only while they are written, never while a server is slow.

    A source is remembered with its first change: one that cannot be opened leaves no trace.
    """

    def __init__(
        self, database: Database, account: str, source: Source, options: dict[str, Any], report: Learned
    ):
        self._database, self._account, self._source, self._options = database, account, source, options
        self._report = report
        self._backlog = Backlog()
        self._waiting_folders: set[str] = set()

    def run(self, progress: Callable[[Learned], None]) -> Iterator[None]:
        """Store what is new, pausing when the recent mail is in and older mail follows."""
        due = time.monotonic() + STEP_SECONDS
        try:
            for change in self._source.changes(self):
                if isinstance(change, CaughtUp):
                    self._flush()
                    yield
                elif isinstance(change, Skipped):
                    note_skipped(self._report, *change)
                else:
                    self._waiting_folders.add(change.folder)
                    self._backlog.add(change)
                if time.monotonic() > due or self._backlog.size > STEP_BYTES:
                    self._flush(everything=False)
                    progress(self._report)
                    due = time.monotonic() + STEP_SECONDS
        except MailboxError:
            self._flush()
            raise
        self._flush()

    def cursors(self) -> Mapping[str, str]:
        self._flush()
        with self._database.reading() as sql:
            query = f"SELECT folders.name, position FROM folders {_OF_SOURCE} AND position IS NOT NULL"
            return dict(sql.execute(query, (self._account, self._source.location)))

    def copies(self, folder: str) -> Mapping[str, Filing]:
        if folder in self._waiting_folders:
            self._flush()
        with self._database.reading() as sql:
            rows = sql.execute(
                "SELECT key, role, flags FROM copies WHERE key IS NOT NULL"
                f" AND folder = (SELECT folders.id FROM folders {_OF_SOURCE} AND folders.name = ?)",
                (self._account, self._source.location, folder),
            )
            return {key: _FILINGS[role, flags] for key, role, flags in rows}

    def _flush(self, *, everything: bool = True) -> None:
        if not self._backlog:
            return
        location = self._source.location
        with self._database.writing() as sql:
            account = accounts.create(sql, self._account)
            if all(known.location != location for known in accounts.sources(sql)):
                forgetting.recall_source(sql, location)
            source = accounts.remember_source(sql, account.id, location, self._options, self._source.owner)
            folders = {
                name: sql.execute(
                    "INSERT INTO folders (source, name) VALUES (?, ?)"
                    " ON CONFLICT DO UPDATE SET name = name RETURNING id",
                    (source, name),
                ).fetchone()[0]
                for name in sorted(self._waiting_folders)
            }
            intake = Intake(sql, account, self._report)
            for change in self._backlog.take(everything=everything):
                folder = folders[(change.arrived if isinstance(change, Parcel) else change).folder]
                match change:
                    case Parcel(arrived, packed):
                        row = intake.store(packed, arrived.filing, _place(arrived))
                        intake.file(folder, arrived.key, row, arrived.filing)
                    case Refiled(_, key, filing):
                        for (row,) in sql.execute(
                            "UPDATE copies SET role = ?, flags = ? WHERE folder = ? AND key = ? RETURNING message",
                            (filing.role.value, int(filing.flags), folder, key),
                        ).fetchall():
                            intake.absorb(row, filing)
                    case Gone(_, None):
                        sql.execute("UPDATE copies SET key = NULL WHERE folder = ?", (folder,))
                    case Gone(_, key):
                        sql.execute(
                            "UPDATE copies SET key = NULL WHERE folder = ? AND key = ?", (folder, key)
                        )
                    case Cursor(_, position):
                        sql.execute("UPDATE folders SET position = ? WHERE id = ?", (position, folder))
            accounts.touch(sql, account.id)
        if not self._backlog:
            self._waiting_folders.clear()


def _place(change: Arrived) -> str:
    if change.folder.endswith("/"):  # loose files, whose keys begin with their names
        return change.folder + change.key.partition("/")[0]
    return f"{change.folder} ({change.key})"
