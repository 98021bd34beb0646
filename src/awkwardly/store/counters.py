"""Named counters with checkpoints, so that counting resumes from just before any change, however old."""

import sqlite3
from array import array
from collections.abc import Sequence
from typing import TypeAlias

from awkwardly.store.accounts import BEGINNING

Counts: TypeAlias = "array[float]"
Position = tuple[int, int]  # a message's date and key: the order in which mail is counted
START: Position = (BEGINNING, 0)
CACHED = 200_000


class Counters:
    """Counters in memory, all empty at first."""

    def __init__(self) -> None:
        self._cache: dict[str, Counts] = {}
        self._changed: set[str] = set()
        self.position = START
        self.since_checkpoint = 0

    def get(self, name: str, empty: Counts) -> Counts:
        """A counter, to read only."""
        return self._cache.get(name, empty)

    def change(self, name: str, empty: Counts) -> Counts:
        """A counter, to change in place."""
        self._changed.add(name)
        counts = self._cache.get(name) or self.get(name, empty)
        if counts is empty:
            counts = self._cache[name] = empty[:]
        return counts

    def change_each(self, names: Sequence[str], empty: Counts) -> list[Counts]:
        self._changed.update(names)
        cached = self._cache.get
        return [cached(name) or self.change(name, empty) for name in names]


class StoredCounters(Counters):
    """The counters as they stood at the latest checkpoint before a date, and what was counted since."""

    def __init__(self, sql: sqlite3.Connection, account: int, before: int | None) -> None:
        super().__init__()
        self._sql, self._account = sql, account
        found = sql.execute(
            "SELECT id, date, key FROM checkpoints WHERE account = :account AND (:before IS NULL OR date < :before)"
            " ORDER BY id DESC LIMIT 1",
            {"account": account, "before": before},
        ).fetchone()
        self._checkpoint: int = found[0] if found else 0
        self._complete = not found  # whether the cache holds every counter that there is
        self.position = found[1:] if found else START

    def get(self, name: str, empty: Counts) -> Counts:
        counts = self._cache.get(name)
        if counts is not None:
            return counts
        if self._complete:
            return empty
        found = self._sql.execute(
            "SELECT value FROM counters WHERE account = ? AND name = ? AND checkpoint <= ?"
            " ORDER BY checkpoint DESC LIMIT 1",
            (self._account, name, self._checkpoint),
        ).fetchone()
        if found is None:
            return empty
        counts = self._cache[name] = array("d", found[0])
        return counts

    def drop_later_checkpoints(self) -> None:
        dropped = self._sql.execute(
            "DELETE FROM checkpoints WHERE account = ? AND id > ? RETURNING id",
            (self._account, self._checkpoint),
        ).fetchall()
        self._sql.executemany("DELETE FROM counters WHERE checkpoint = ?", dropped)

    def save_checkpoint(self) -> None:
        cursor = self._sql.execute(
            "INSERT INTO checkpoints VALUES (NULL, ?, ?, ?)", (self._account, *self.position)
        )
        assert cursor.lastrowid is not None
        self._checkpoint, self.since_checkpoint = cursor.lastrowid, 0
        self._sql.executemany(
            "INSERT INTO counters VALUES (?, ?, ?, ?)",
            [
                (self._account, name, self._checkpoint, self._cache[name].tobytes())
                for name in sorted(self._changed)
            ],
        )
        self._changed.clear()
        if len(self._cache) > CACHED:
            self._cache.clear()
            self._complete = False
