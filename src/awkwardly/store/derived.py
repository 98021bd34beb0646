"""Data that can be made again from the mail: the stages' progress, examples, models and results."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from awkwardly.store import accounts
from awkwardly.store.timeline import DISMISSED, DIVERTED, FATE, Fate

TABLES = ("stages", "counters", "checkpoints", "examples", "results", "models", "answered", "contacts")
PARSE = "parse"  # the one stage that runs while mail is stored


class Example(NamedTuple):
    """A received message as triage saw it on arrival, and what became of it."""

    fate: Fate
    features: bytes
    terms: bytes
    prior: bytes


class Progress(NamedTuple):
    """A row of `stages`; format-2.sql explains the fields."""

    version: int = 0
    revision: int = 0
    waiting: int = 0


class Result(NamedTuple):
    basis: int
    state: int
    value: bytes


def clear(sql: sqlite3.Connection) -> None:
    for table in TABLES:
        sql.execute(f"DELETE FROM {table}")


def drop_wordings(sql: sqlite3.Connection, account: int) -> None:
    """Drop what may repeat the owner's sent words, and have their voice learned again."""
    sql.execute("DELETE FROM results WHERE stage IN ('word', 'recall')")
    sql.execute("DELETE FROM models WHERE account = ? AND name = 'voice'", (account,))
    sql.execute("UPDATE stages SET waiting = 1 WHERE account = ? AND name = 'voice'", (account,))


def set_diverted(sql: sqlite3.Connection, account: int, since: int, rows: Iterable[int]) -> None:
    """Of the mail from this date on, these rows alone are not to be counted as their sender's.

    A message whose text is erased can no longer be judged, so it keeps its mark.
    """
    sql.execute(
        "DELETE FROM results WHERE stage = ?"
        " AND message IN (SELECT id FROM messages WHERE account = ? AND date >= ? AND NOT erased)",
        (DIVERTED, account, since),
    )
    sql.executemany("INSERT INTO results VALUES (?, ?, 0, 0, x'')", [(row, DIVERTED) for row in rows])


def save_examples(sql: sqlite3.Connection, rows: Iterable[tuple[int, bytes, bytes, bytes]]) -> None:
    sql.executemany("INSERT OR REPLACE INTO examples VALUES (?, ?, ?, ?)", rows)


def drop_examples_before(sql: sqlite3.Connection, account: int, date: int) -> None:
    sql.execute(
        "DELETE FROM examples WHERE EXISTS"
        f" (SELECT 1 FROM messages WHERE id = examples.message AND account = ? AND date < ? AND NOT {DISMISSED})",
        (account, date),
    )


def examples(sql: sqlite3.Connection, account: int) -> list[Example]:
    rows = sql.execute(
        f"SELECT {FATE}, features, terms, prior"
        " FROM examples CROSS JOIN messages ON id = examples.message WHERE account = ? AND NOT sent"
        " ORDER BY date, key",
        (account,),
    )
    return [Example(Fate(*row[:-3]), *row[-3:]) for row in rows]


def example_of(sql: sqlite3.Connection, row: int) -> tuple[bytes, bytes] | None:
    found = sql.execute("SELECT features, terms FROM examples WHERE message = ?", (row,)).fetchone()
    return (found[0], found[1]) if found else None


def model(sql: sqlite3.Connection, account: int, name: str) -> bytes | None:
    found = sql.execute("SELECT value FROM models WHERE account = ? AND name = ?", (account, name)).fetchone()
    return found[0] if found else None


def save_model(sql: sqlite3.Connection, account: int, name: str, value: bytes) -> None:
    sql.execute("INSERT OR REPLACE INTO models VALUES (?, ?, ?)", (account, name, value))


def progress(sql: sqlite3.Connection, account: int) -> dict[str, Progress]:
    rows = sql.execute("SELECT name, version, revision, waiting FROM stages WHERE account = ?", (account,))
    return {name: Progress(*rest) for name, *rest in rows}


def save_progress(sql: sqlite3.Connection, account: int, stage: str, version: int, waiting: int = 0) -> None:
    sql.execute(
        "INSERT INTO stages (account, name, version, waiting) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET version = excluded.version, waiting = excluded.waiting",
        (account, stage, version, waiting),
    )


def mark_changed(sql: sqlite3.Connection, account: int, stage: str) -> None:
    """Record that a stage's output has changed, which makes stale all results that were made from it."""
    accounts.touch(sql, account)
    sql.execute(
        "INSERT INTO stages (account, name, revision) SELECT id, ?, revision FROM accounts WHERE id = ?"
        " ON CONFLICT DO UPDATE SET revision = excluded.revision",
        (stage, account),
    )


def mark_rewritten(sql: sqlite3.Connection, account: int) -> None:
    """Record that the text of stored messages has changed, through a newer parser or `forget`."""
    mark_changed(sql, account, PARSE)


def result(sql: sqlite3.Connection, row: int, stage: str) -> Result | None:
    found = sql.execute(
        "SELECT basis, state, value FROM results WHERE message = ? AND stage = ?", (row, stage)
    ).fetchone()
    return Result._make(found) if found else None


def current(
    sql: sqlite3.Connection, rows: Iterable[int], stage: str, stamp: tuple[int, int]
) -> Iterable[tuple[int, bytes]]:
    """Those of these rows that have a result with this basis and state, each with its value."""
    return sql.execute(
        "SELECT message, value FROM results WHERE message IN (SELECT value FROM json_each(?))"
        " AND stage = ? AND basis = ? AND state = ?",
        (json.dumps(list(rows)), stage, *stamp),
    )


def lacking(sql: sqlite3.Connection, rows: Iterable[int], stage: str, stamp: tuple[int, int]) -> set[int]:
    """Those of these rows that have no result with this basis and state."""
    found = sql.execute(
        "SELECT asked.value FROM json_each(?) AS asked WHERE NOT EXISTS"
        " (SELECT 1 FROM results WHERE message = asked.value AND stage = ? AND basis = ? AND state = ?)",
        (json.dumps(sorted(rows)), stage, *stamp),
    )
    return {row for (row,) in found}


def save_results(sql: sqlite3.Connection, stage: str, results: Mapping[int, Result]) -> None:
    sql.executemany(
        "INSERT OR REPLACE INTO results SELECT id, ?, ?, ?, ? FROM messages WHERE id = ?",
        [(stage, *each, row) for row, each in results.items()],
    )
