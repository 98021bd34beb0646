"""Rewriting the store's file, since SQLite leaves deleted text in free pages, in its log and in text indexes.

A purge is ordered in the transaction that deletes the text. So if it is cut short, a later command can finish it.
"""

import sqlite3
import time

from awkwardly.store.search import index

QUICK_BYTES = 100_000_000  # A store of this size is rewritten in about a second.
LONGEST_DELAY = 86400


def order(sql: sqlite3.Connection, *, may_wait: bool = False) -> None:
    """With `may_wait`, a large store is left to the next day's `learn`, so it is rewritten once a day at most."""
    (size,) = sql.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    due = int(time.time()) + LONGEST_DELAY if may_wait and size > QUICK_BYTES else 0
    sql.execute("INSERT INTO purges (due) VALUES (?)", (due,))


def is_due(sql: sqlite3.Connection, now: float) -> bool:
    return sql.execute("SELECT 1 FROM purges WHERE due <= ?", (now,)).fetchone() is not None


def purge(sql: sqlite3.Connection) -> bool:
    """Carry out all orders, outside a transaction. False if another program still reads the old pages."""
    sql.execute("BEGIN IMMEDIATE")  # It waits here if another program is already rewriting the file.
    with sql:
        latest, rewritten = sql.execute("SELECT max(id), min(rewritten) FROM purges").fetchone()
        if latest is None:
            return True
        if not rewritten:
            sql.execute("INSERT INTO answered (answered) VALUES ('rebuild')")
            index.clear(sql)
    if not rewritten:
        sql.execute("VACUUM")
        sql.execute("UPDATE purges SET rewritten = 1, due = 0 WHERE id <= ?", (latest,))
    if not _empty_log(sql):
        return False
    sql.execute("DELETE FROM purges WHERE id <= ?", (latest,))
    return True


def _empty_log(sql: sqlite3.Connection) -> bool:
    """SQLite waits for readers and writers, but not for another program that is emptying the log too."""
    deadline = time.monotonic() + sql.execute("PRAGMA busy_timeout").fetchone()[0] / 1000
    while sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)
    return True
