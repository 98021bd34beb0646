"""The owner's past answers: for learning their wording, and for finding what they said to a like message."""

import re
import sqlite3
from collections.abc import Iterator
from functools import partial

from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Message
from awkwardly.mail.subjects import split_subject
from awkwardly.mail.unspaced import UNSPACED, in_pairs
from awkwardly.store import contents

INDEXED_ANSWERS, INDEXED_CHARACTERS = 5000, 600
SEARCHED_WORDS = 6
_WORD = re.compile(r"[^\W\d_]{4,}")
_LOOKED_BACK = 2000  # messages
_MOST_BEFORE, _CHARACTERS_BEFORE = 30, 1500  # messages of a thread, and characters of each


def index(sql: sqlite3.Connection, account: int, since: int) -> None:
    """Make the messages that were answered from this date on searchable, up to INDEXED_ANSWERS of the latest."""
    found = sql.execute(
        "SELECT message, substr(text, 1, ?) FROM contents WHERE message IN"
        " (SELECT parent FROM messages WHERE account = ? AND date >= ? AND sent AND link = 'reply'"
        " ORDER BY date DESC LIMIT ?) AND NOT EXISTS (SELECT 1 FROM answered WHERE rowid = message)",
        (INDEXED_CHARACTERS, account, since, INDEXED_ANSWERS),
    ).fetchall()
    sql.executemany(
        "INSERT INTO answered (rowid, words) VALUES (?, ?)", [(row, in_pairs(text)) for row, text in found]
    )


def latest_words(sql: sqlite3.Connection, account: int, sender: str) -> str:
    """The start of the sender's latest message of some length, if it is among the account's recent mail."""
    found = (
        sender
        and sql.execute(
            "SELECT substr(text, 1, ?)"
            " FROM (SELECT id, sender FROM messages WHERE account = ? ORDER BY date DESC LIMIT ?)"
            " CROSS JOIN contents ON message = id WHERE sender = ? AND length(CAST(text AS BLOB)) > 50 LIMIT 1",
            (INDEXED_CHARACTERS, account, _LOOKED_BACK, sender),
        ).fetchone()
    )
    return str(found[0]) if found else ""


def newest_row(sql: sqlite3.Connection) -> int:
    return int(sql.execute("SELECT ifnull(max(id), 0) FROM messages").fetchone()[0])


def answered_after(sql: sqlite3.Connection, account: int, row: int, limit: int) -> list[int]:
    """The answered messages that were stored later than this row, or whose answer was."""
    reply = "SELECT parent FROM messages WHERE +account = :account AND sent AND link = 'reply'"
    rows = sql.execute(
        f"{reply} AND id > :row UNION {reply} AND parent > :row LIMIT :limit",
        {"account": account, "row": row, "limit": limit},
    )
    return [parent for (parent,) in rows]


def like(sql: sqlite3.Connection, account: int, message: Message, limit: int) -> Iterator[Exchange]:
    """Answered messages that share words with this one, closest first, each with the owner's first answer."""
    # Long words are the rare ones, and rare words keep the search short.
    text = message.text[:INDEXED_CHARACTERS].lower()
    words = sorted(set(_WORD.findall(UNSPACED.sub(" ", text))), key=lambda each: (-len(each), each))
    pairs = in_pairs(" ".join(UNSPACED.findall(text))).split()
    words = words[:SEARCHED_WORDS] + pairs[:: len(pairs) // (4 * SEARCHED_WORDS) + 1]
    if message.list_address:  # There, the subject names the problem.
        words += _WORD.findall(split_subject(message.subject)[1])[:SEARCHED_WORDS]
    if not words:
        return
    rows = sql.execute(
        """
        SELECT hit,
            (SELECT id FROM messages WHERE parent = hit AND sent AND link = 'reply' AND NOT erased ORDER BY date, key)
            AS answer
        FROM (
            SELECT id AS hit, date, rank FROM answered CROSS JOIN messages ON id = answered.rowid
            WHERE answered MATCH ? AND account = ? AND NOT sent ORDER BY rank LIMIT ?
        ) WHERE answer IS NOT NULL
        ORDER BY rank, date DESC LIMIT ?
        """,
        (" OR ".join(f'"{word}"' for word in words), account, 5 * limit, limit),
    ).fetchall()
    for question, answer in rows:
        yield _exchange(sql, question, answer)


def to_person(sql: sqlite3.Connection, account: int, address: str, limit: int) -> Iterator[Exchange]:
    """The latest exchanges in which the owner answered this address."""
    rows = sql.execute(
        "SELECT parent, id FROM messages AS reply WHERE account = :account AND sent AND link = 'reply'"
        " AND machine = '' AND NOT erased AND instr(' ' || recipients || ' ', ' ' || :address || ' ')"
        " AND (SELECT NOT (sent OR erased) FROM messages WHERE id = reply.parent)"
        " ORDER BY date DESC, key DESC LIMIT :limit",
        {"account": account, "address": address, "limit": limit},
    ).fetchall()
    for question, answer in rows:
        yield _exchange(sql, question, answer)


def with_figures(sql: sqlite3.Connection, account: int, limit: int) -> Iterator[Exchange]:
    """The latest exchanges whose reply has a digit or a link near its start. Neither has its quotes."""
    rows = sql.execute(
        "SELECT parent, id FROM (SELECT id, parent FROM messages AS reply WHERE account = :account AND sent"
        " AND link = 'reply' AND machine = '' AND NOT erased"
        " AND (SELECT NOT (sent OR erased) FROM messages WHERE id = reply.parent)"
        " ORDER BY date DESC, key DESC LIMIT :limit)"
        " CROSS JOIN contents ON message = id WHERE substr(text, 1, :length) GLOB '*[0-9/]*'",
        {"account": account, "limit": limit, "length": INDEXED_CHARACTERS},
    ).fetchall()
    for question, answer in rows:
        yield _exchange(sql, question, answer, whole=False)


def _exchange(sql: sqlite3.Connection, question: int, answer: int, *, whole: bool = True) -> Exchange:
    received, reply = (contents.from_row(contents.fetch(sql, row, whole=whole)) for row in (question, answer))
    return Exchange(received, reply, partial(_said_before, sql, question))


def _said_before(sql: sqlite3.Connection, row: int) -> str:
    """The subjects and own words of the messages that lead up to this one."""
    rows = sql.execute(
        "WITH RECURSIVE before (id) AS (SELECT parent FROM messages WHERE id = ?"
        " UNION SELECT parent FROM messages JOIN before USING (id) LIMIT ?)"
        " SELECT subject, substr(text, 1, ?) FROM before CROSS JOIN contents ON message = id",
        (row, _MOST_BEFORE, _CHARACTERS_BEFORE),
    )
    return "\n".join(text for row in rows for text in row)


def latest(sql: sqlite3.Connection, account: int, limit: int) -> list[contents.Row]:
    """The owner's replies, newest first, also those whose parent is gone. They come without quoted history."""
    rows = sql.execute(
        "SELECT id FROM messages WHERE account = ? AND sent AND machine = '' AND (prefix = 'reply' OR link = 'reply')"
        " AND NOT erased ORDER BY date DESC, key DESC LIMIT ?",
        (account, limit),
    ).fetchall()
    return [contents.fetch(sql, row, whole=False) for (row,) in rows]
