"""The index: adding mail to it, and finding the best matches. format-2.sql explains its tables."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from awkwardly.mail.message import Address, Message
from awkwardly.store import contents
from awkwardly.store.search.folding import fold
from awkwardly.store.search.query import HAS_ATTACHMENT, Query

STEP = 1000  # messages indexed in one transaction
MOST_IN_MEMORY = 100_000  # messages, which take about 100 MB
RANKED = (
    1000  # Only this many of the newest matches are ranked, which bounds the time that a common word takes.
)
PER_SECOND = 16  # entry numbers; more messages than that in one second take those of the next
_WEIGHTS = "8, 4, 1, 4, 2, 0.3"  # of the columns: subject, sender, recipients, files, text, rest
_MISSING = """
    SELECT message FROM search_entries WHERE outdated AND message IS NOT NULL
    UNION ALL SELECT id FROM messages WHERE id > (SELECT ifnull(max(message), 0) FROM search_entries)
"""


def is_complete(sql: sqlite3.Connection) -> bool:
    return sql.execute(_MISSING).fetchone() is None


def extend(sql: sqlite3.Connection) -> int:
    """Index up to STEP messages that are new or have changed, and say how many."""
    rows = _missing(sql, f"LIMIT {STEP}")
    sql.executemany("UPDATE search_entries SET message = NULL WHERE message = ?", [row[:1] for row in rows])
    _add(sql, sql, rows)
    return len(rows)


@contextmanager
def in_memory(sql: sqlite3.Connection) -> Iterator[tuple[sqlite3.Connection, bool]]:
    """A second index, of what the store's lacks and its disk cannot take, and whether that is all of it."""
    rows = _missing(sql, f"ORDER BY 1 DESC LIMIT {MOST_IN_MEMORY}")
    with closing(sqlite3.connect(":memory:")) as spare:
        for (table,) in sql.execute(
            "SELECT sql FROM sqlite_master WHERE name IN ('search', 'search_entries')"
        ):
            spare.execute(table)
        for start in range(0, len(rows), STEP):
            _add(spare, sql, rows[start : start + STEP])
        yield spare, len(rows) < MOST_IN_MEMORY


def _missing(sql: sqlite3.Connection, which: str) -> list[tuple[int, int | None, int]]:
    return sql.execute(
        f"SELECT id, iif(erased, NULL, account), date FROM messages WHERE id IN ({_MISSING} {which}) ORDER BY date"
    ).fetchall()


def _add(
    index: sqlite3.Connection, store: sqlite3.Connection, rows: list[tuple[int, int | None, int]]
) -> None:
    entry, texts = 0, []
    for row, account, date in rows:
        entry = max(entry + 1, date * PER_SECOND)
        while not index.execute(
            "INSERT OR IGNORE INTO search_entries VALUES (?, ?, ?, 0)", (entry, row, account)
        ).rowcount:
            entry += 1
        texts.append((entry, *map(fold, _columns(contents.load(store, row)))))
    index.executemany(
        "INSERT INTO search (rowid, subject, sender, recipients, files, text, rest)"
        f" VALUES (?1, ?2, ?3, ?4, iif(?5 = '', '', ?5 || ' {HAS_ATTACHMENT}'), ?6, ?7)",
        texts,
    )


def clear(sql: sqlite3.Connection) -> None:
    """Empty it, which is the only way to take out words without knowing them."""
    sql.execute("INSERT INTO search (search) VALUES ('delete-all')")
    sql.execute("DELETE FROM search_entries")


def best(sql: sqlite3.Connection, query: Query, account: int | None, limit: int) -> list[tuple[int, int]]:
    """The row and the account of each match, best first. A query without words lists the newest first."""
    if not query.terms and query.after is None and query.before is None:
        return []
    has_words = any(term.column in ("", "subject") for term in query.terms)
    tables, entry = "search_entries", "entry"
    if query.terms:
        tables, entry = (
            "search(:expression) CROSS JOIN search_entries ON entry = search.rowid",
            "search.rowid",
        )
    rows = sql.execute(
        f"""
        SELECT message, account FROM (
            SELECT message, account, entry, {f"bm25(search, {_WEIGHTS})" if has_words else "0"} AS score FROM {tables}
            WHERE {entry} >= :first AND {entry} < :end AND message IS NOT NULL AND NOT outdated
            AND account = ifnull(:account, account) ORDER BY {entry} DESC LIMIT :ranked
        ) ORDER BY score, entry DESC LIMIT :limit
        """,
        {
            "expression": query.expression,
            "first": 0 if query.after is None else query.after * PER_SECOND,
            "end": 2**62 if query.before is None else query.before * PER_SECOND,
            "account": account,
            "ranked": max(limit, RANKED * has_words),
            "limit": limit,
        },
    )
    return rows.fetchall()


def rest_of(message: Message) -> str:
    """The body without the sender's own words: signature, quotations and forwarded mail."""
    return message.body.replace(message.text, "", 1)


def _columns(message: Message) -> tuple[str, ...]:
    return (
        message.subject,
        _people([message.sender]),
        _people([*message.to, *message.cc]),
        "".join(f"{name} " for name in message.attachments),
        message.text,
        rest_of(message),
    )


def _people(addresses: Iterable[Address]) -> str:
    return " ".join(f"{each.name} {each.email}" for each in addresses)
