"""The owner's controls: rows that are done or snoozed, senders who matter or are muted, and rows that were shown."""

import sqlite3
from collections.abc import Iterable
from typing import Literal, NamedTuple

from awkwardly.mailboxes.source import Flags
from awkwardly.records import PutAway, Standing
from awkwardly.store.envelope import digest, short_id

Part = Literal["asks", "promises"]
Kind = Literal["done", "snoozed", "dismissed"]
_ASIDES = (
    "SELECT * FROM put_aside"
    " UNION ALL SELECT message, 'asks', kind, 1 << 62, NULL FROM corrections WHERE kind = 'dismissed'"
)


class Aside(NamedTuple):
    """A row of `put_aside`, or a dismissal; format-2.sql explains the fields."""

    row: int
    part: Part
    kind: Kind
    newest: int
    until: int | None


def put_aside(sql: sqlite3.Connection, row: int, part: Part, kind: Kind, until: int | None = None) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO put_aside SELECT ?, ?, ?, max(id), ? FROM messages", (row, part, kind, until)
    )


def bring_back(sql: sqlite3.Connection, row: int, part: Part, kind: Kind) -> None:
    sql.execute("DELETE FROM put_aside WHERE message = ? AND part = ? AND kind = ?", (row, part, kind))


def asides(sql: sqlite3.Connection, account: int) -> list[Aside]:
    rows = sql.execute(
        f"SELECT message, part, kind, newest, until FROM ({_ASIDES})"
        " CROSS JOIN messages ON id = message WHERE account = ? AND NOT erased ORDER BY date DESC",
        (account,),
    )
    return list(map(Aside._make, rows))


def ended_snoozes(sql: sqlite3.Connection, now: float) -> int:
    count: int = sql.execute("SELECT count(*) FROM put_aside WHERE until <= ?", (now,)).fetchone()[0]
    return count


def put_away(sql: sqlite3.Connection, only: str | None) -> frozenset[PutAway]:
    """In the account of that name, or in all."""
    rows = sql.execute(
        f"SELECT name, key, json_array(part, kind, newest, until) FROM ({_ASIDES})"
        " CROSS JOIN messages ON messages.id = message JOIN accounts ON accounts.id = account"
        " WHERE NOT erased AND name = ifnull(?, name)",
        (only,),
    )
    return frozenset(PutAway(account, short_id(key), how) for account, key, how in rows)


def digest_of_sweeps(sql: sqlite3.Connection) -> int:
    """Of the standings, and of the number of times that mail was erased."""
    erasures = sql.execute("SELECT seq FROM sqlite_sequence WHERE name = 'purges'").fetchone()
    return digest(repr([standings(sql), erasures]))


def set_standing(sql: sqlite3.Connection, standing: Standing, *, undo: bool) -> bool:
    """Whether anything changed."""
    change = (
        "DELETE FROM standings WHERE who = ? AND kind = ?" if undo else "REPLACE INTO standings VALUES (?, ?)"
    )
    return sql.execute(change, (standing.who, standing.kind)).rowcount > 0


def standings(sql: sqlite3.Connection) -> list[Standing]:
    return [Standing(*row) for row in sql.execute("SELECT who, kind FROM standings ORDER BY kind, who")]


def shown(sql: sqlite3.Connection, account: int, list_name: str) -> set[int]:
    rows = sql.execute(
        "SELECT message FROM shown CROSS JOIN messages ON id = message WHERE list = ? AND account = ?",
        (list_name, account),
    )
    return {row for (row,) in rows}


def note_shown(sql: sqlite3.Connection, list_name: str, new: Iterable[int], gone: Iterable[int]) -> None:
    sql.executemany(
        "INSERT OR IGNORE INTO shown SELECT id, ? FROM messages WHERE id = ?",
        [(list_name, row) for row in new],
    )
    sql.executemany("DELETE FROM shown WHERE list = ? AND message = ?", [(list_name, row) for row in gone])


def starred(sql: sqlite3.Connection, account: int, most: int) -> set[int]:
    """The newest messages that have a star or a flag."""
    rows = sql.execute(
        "SELECT message FROM copies INDEXED BY copies_starred CROSS JOIN messages ON id = message"
        f" WHERE copies.flags & {int(Flags.STARRED)} AND copies.key IS NOT NULL AND account = ?"
        " ORDER BY date DESC LIMIT ?",
        (account, most),
    )
    return {row for (row,) in rows}
