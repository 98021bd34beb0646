"""The SQLite file: opening it, its format version, transactions, and errors in the user's words."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock

from awkwardly.errors import LockedError, StoreError
from awkwardly.mailboxes.copies import nameless
from awkwardly.store import purging

FILE_NAME = "awkwardly.db"
APPLICATION_ID = 0x41776B77  # "Awkw"
# Step n takes a store from format n to n + 1. A released step never changes.
MIGRATIONS = (Path(__file__).with_name("format-1.sql"), Path(__file__).with_name("format-2.sql"))
LOCK_WAIT_SECONDS = 20  # twice as long as `forget` holds it on 100,000 messages
PURGE_PAUSE_SECONDS = 600  # after one that failed; with a full disk, each try would slow a server's answers
OLDEST_SQLITE = (3, 35)  # the first with RETURNING and DROP COLUMN

_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; let that finish or stop it, then try again",
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full; free some space, then try again",
    sqlite3.SQLITE_READONLY: "is read-only; make it writable, or choose another folder with --home",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; make its folder writable, or choose another with --home",
    sqlite3.SQLITE_IOERR: "cannot be written; check that its disk has free space, then try again",
    sqlite3.SQLITE_CORRUPT: "is damaged; restore it from a backup, or move it away and learn again",
    sqlite3.SQLITE_NOTADB: "is not an Awkwardly store; move it away, or choose another folder with --home",
}
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)
_NO_LOCKS = "win32-none" if os.name == "nt" else "unix-none"

_FAULTS = {
    "messages without contents": "SELECT count(*) FROM messages WHERE id NOT IN (SELECT message FROM contents)",
    "messages without a copy": (
        "SELECT count(*) FROM messages WHERE NOT EXISTS (SELECT 1 FROM copies WHERE message = messages.id)"
    ),
    "links that leave their account or point at nothing": (
        "SELECT count(*) FROM messages AS child LEFT JOIN messages AS other ON other.id = child.parent"
        " WHERE child.parent IS NOT NULL AND (other.account IS NOT child.account OR child.link IS NULL)"
    ),
    "counters without a checkpoint": (
        "SELECT count(*) FROM counters WHERE checkpoint NOT IN (SELECT id FROM checkpoints)"
    ),
    "rows that refer to deleted ones": "SELECT count(*) FROM pragma_foreign_key_check",
    "damaged pages or indexes": "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'",
}


class Database:
    """One connection, which threads take in turn. A home without a store reads as empty until it is written."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._on_disk = False
        self._purge_paused_until = 0.0
        self._lock = RLock()

    @property
    def sql(self) -> sqlite3.Connection:
        """The connection, inside `reading` or `writing`."""
        assert self._connection is not None
        return self._connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent view, which no writer blocks."""
        with self._transaction("BEGIN"):
            yield self.sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing."""
        if not self._on_disk:
            with self._explained():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not self.path.exists():  # closing any descriptor of an open store would drop its locks
                    self.path.touch(mode=0o600)
        with self._transaction("BEGIN IMMEDIATE"):
            yield self.sql

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Within this block, a write does not wait for the lock, and its failure is ignored. Use it for caches."""
        with self._lock:
            self._wait_for_locks(0)
            try:
                with suppress(StoreError):
                    yield
            finally:
                self._wait_for_locks(LOCK_WAIT_SECONDS)

    def _wait_for_locks(self, seconds: int) -> None:
        if self._connection is not None:  # There is none after a full or read-only disk has refused a write.
            self._connection.execute(f"PRAGMA busy_timeout = {1000 * seconds}")

    def purge(self) -> None:
        """Rewrite the file and empty its log, so that no deleted text lingers in either."""
        with self._lock, self._explained():
            if not purging.purge(self.sql):
                raise LockedError(
                    f"another program is reading {self.path}, so the file still holds the erased text;"
                    " when that has ended, any awkwardly command removes it"
                )

    def finish_purge(self, now: float = 0) -> None:
        """Carry out a purge that was cut short, or that was put off until `now`, unless the store is in use."""
        with self._lock:
            if self._connection is not None and self._connection.in_transaction:
                return
            with self.reading() as sql:
                if not purging.is_due(sql, now) or time.monotonic() < self._purge_paused_until:
                    return
            with self.impatient():
                try:
                    self.purge()
                except StoreError as error:
                    if not isinstance(error, LockedError):
                        self._purge_paused_until = time.monotonic() + PURGE_PAUSE_SECONDS

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.path.parent.glob(f"{FILE_NAME}*"))

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
            self._connection, self._on_disk = None, False

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self._explained():
            if not self._on_disk:
                self._connect(writing=begin != "BEGIN")
            if self.sql.in_transaction:
                yield
                return
            self.sql.execute(begin)
            with self.sql:
                yield

    def _connect(self, writing: bool) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise StoreError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and Awkwardly needs 3.35 or later; install it"
                " with a newer Python, such as one from python.org or `uv python install`"
            )
        on_disk = self.path.exists()
        if self._connection is not None and (not on_disk or self._connection.in_transaction):
            return
        self.close()
        try:
            self._connection = _opened(str(self.path) if on_disk else ":memory:", self._prepare)
            self._on_disk = on_disk
        except sqlite3.Error as error:
            if writing or _code_of(error) not in _UNWRITABLE:
                raise
            self._connect_without_writing()  # for one transaction, since the disk may have room by the next

    def _connect_without_writing(self) -> None:
        """Even a reader writes a file beside the store, which a full or read-only disk refuses.

        These two ways need no such file (https://sqlite.org/uri.html#uriimmutable, https://sqlite.org/wal.html#noshm).
        They take no locks, but then no other program can have the store open either.
        """

        def prepare(connection: sqlite3.Connection) -> None:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY;")
            if self._format(connection) < len(MIGRATIONS):
                raise StoreError(
                    f"{self.path} must be upgraded, so make its disk writable and free some space"
                )

        log = self.path.with_name(f"{FILE_NAME}-wal")
        way = f"mode=ro&vfs={_NO_LOCKS}" if log.exists() and log.stat().st_size else "immutable=1"
        self._connection = _opened(f"{self.path.absolute().as_uri()}?{way}", prepare, uri=True)

    def _prepare(self, connection: sqlite3.Connection) -> None:
        current = self._format(connection) == len(MIGRATIONS)
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = OFF; PRAGMA cache_size = -100000; PRAGMA journal_size_limit = 8000000;"
            "PRAGMA wal_autocheckpoint = 16000;"  # an import rewrites the same index pages in every step
        )
        if current:
            return
        connection.create_function("nameless", 1, nameless)
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            for step in MIGRATIONS[self._format(connection) :]:  # another process may have been first
                for statement in _statements(step.read_text("utf-8")):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _format(self, connection: sqlite3.Connection) -> int:
        version, application, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise StoreError(f"{self.path} {_TROUBLES[sqlite3.SQLITE_NOTADB]}")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} has format {version}, newer than the {len(MIGRATIONS)} that this version reads;"
                " upgrade Awkwardly"
            )
        return int(version)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            trouble = _TROUBLES.get(_code_of(error))
            if trouble is None:
                raise
            kind = LockedError if trouble == _TROUBLES[sqlite3.SQLITE_BUSY] else StoreError
            raise kind(f"{self.path} {trouble}") from error
        except OSError as error:
            if error.filename is None or not self.path.is_relative_to(error.filename):
                raise
            raise StoreError(
                f"cannot keep data in {self.path.parent}: {error.strerror}; choose another folder with --home"
            ) from error


def _opened(
    name: str, prepare: Callable[[sqlite3.Connection], None], uri: bool = False
) -> sqlite3.Connection:
    connection = sqlite3.connect(
        name, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=uri
    )
    try:
        prepare(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _statements(script: str) -> Iterator[str]:
    """One statement at a time, since `executescript` would commit the transaction around a migration."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def faults(sql: sqlite3.Connection) -> list[str]:
    """What is wrong with the store. Even after a crash, nothing should be."""
    # Until a text index is read, SQLite checks it against a cached outline that another process may have outdated.
    sql.execute("SELECT rowid FROM answered LIMIT 1").fetchall()
    sql.execute("SELECT rowid FROM search('a') LIMIT 1").fetchall()
    return [
        f"{count} {fault}" for fault, query in _FAULTS.items() if (count := sql.execute(query).fetchone()[0])
    ]
