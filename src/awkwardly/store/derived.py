"""Data that can be made again from the mail: training examples, personal models and stored verdicts."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from awkwardly.store.accounts import BEGINNING
from awkwardly.store.timeline import DISMISSED, FATE, Fate

_OF_ACCOUNT = "(SELECT account FROM messages WHERE id = message) = ?"


class Example(NamedTuple):
    """A received message as triage saw it on arrival, and what became of it."""

    fate: Fate
    features: bytes
    terms: bytes
    prior: bytes


class Judgement(NamedTuple):
    """Plain JSON values. The cues and priors outlive the rest, which spares the encoder and the trees."""

    cues: Any = None
    priors: Any = None
    verdict: Any = None
    suggestions: Any = None


def clear(sql: sqlite3.Connection) -> None:
    for table in ("counters", "checkpoints", "examples", "judgements", "models", "answered"):
        sql.execute(f"DELETE FROM {table}")
    sql.execute("INSERT INTO answered (answered) VALUES ('rebuild')")  # else its index keeps deleted words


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


def judgement(sql: sqlite3.Connection, row: int) -> Judgement:
    found = sql.execute(
        "SELECT cues, verdict, suggestions FROM judgements WHERE message = ?", (row,)
    ).fetchone()
    if found is None:
        return Judgement()
    (cues, priors), verdict, suggestions = (part and json.loads(part) for part in found)
    return Judgement(cues, priors, verdict, suggestions)


def save_judgement(sql: sqlite3.Connection, row: int, judged: Judgement) -> None:
    lasting = (judged.cues, judged.priors)  # they share the column `cues`
    parts = [part and json.dumps(part) for part in (lasting, judged.verdict, judged.suggestions)]
    sql.execute(
        "INSERT OR REPLACE INTO judgements SELECT id, ?, ?, ? FROM messages WHERE id = ?", (*parts, row)
    )


def expire_verdicts(sql: sqlite3.Connection, account: int, since: int = BEGINNING) -> None:
    sql.execute(
        "UPDATE judgements SET verdict = NULL WHERE verdict IS NOT NULL"
        " AND EXISTS (SELECT 1 FROM messages WHERE id = message AND account = ? AND date >= ?)",
        (account, since),
    )


def suggested(sql: sqlite3.Connection, account: int) -> dict[int, Any]:
    """The stored suggestions by message, newest first."""
    rows = sql.execute(
        "SELECT message, suggestions FROM judgements CROSS JOIN messages ON id = message"
        " WHERE suggestions IS NOT NULL AND account = ? ORDER BY date DESC",
        (account,),
    )
    return {row: json.loads(suggestions) for row, suggestions in rows}


def expire_suggestions(sql: sqlite3.Connection, rows: Iterable[int]) -> None:
    sql.executemany("UPDATE judgements SET suggestions = NULL WHERE message = ?", [(row,) for row in rows])


def clear_account(sql: sqlite3.Connection, account: int) -> None:
    for table in ("examples", "judgements"):
        sql.execute(f"DELETE FROM {table} WHERE {_OF_ACCOUNT}", (account,))
    for table in ("checkpoints", "models"):
        sql.execute(f"DELETE FROM {table} WHERE account = ?", (account,))
