"""The owner's past answers: for learning their wording, and for finding what they said to a like message."""

import re
import sqlite3
from collections.abc import Iterator

from awkwardly.mail.message import Message
from awkwardly.store import contents

INDEXED_ANSWERS, INDEXED_CHARACTERS = 5000, 600
SEARCHED_WORDS = 6
_WORD = re.compile(r"[^\W\d_]{4,}")


def index(sql: sqlite3.Connection, account: int, since: int) -> list[int]:
    """Make the messages that were answered from this date on searchable, or the latest of them. Gives the new ones."""
    found = sql.execute(
        "SELECT message, substr(text, 1, ?) FROM contents WHERE message IN"
        " (SELECT parent FROM messages WHERE account = ? AND date >= ? AND sent AND link = 'reply'"
        " ORDER BY date DESC LIMIT ?) AND NOT EXISTS (SELECT 1 FROM answered WHERE rowid = message)",
        (INDEXED_CHARACTERS, account, since, INDEXED_ANSWERS),
    ).fetchall()
    sql.executemany("INSERT INTO answered (rowid, words) VALUES (?, ?)", found)
    return [row for row, _ in found]


def like(
    sql: sqlite3.Connection, account: int, message: Message, limit: int
) -> Iterator[tuple[Message, Message]]:
    """Answered messages that share words with this one, closest first, each with the owner's first answer."""
    # Long words are the rare ones, and rare words keep the search short.
    words = sorted(
        set(_WORD.findall(message.text[:INDEXED_CHARACTERS].lower())), key=lambda each: (-len(each), each)
    )
    if not words:
        return
    rows = sql.execute(
        """
        SELECT hit,
            (SELECT id FROM messages WHERE parent = hit AND sent AND link = 'reply' ORDER BY date, key) AS answer
        FROM (SELECT rowid AS hit, rank FROM answered WHERE answered MATCH ? ORDER BY rank LIMIT ?)
        CROSS JOIN messages ON id = hit WHERE account = ? AND NOT sent AND answer IS NOT NULL
        ORDER BY rank, date DESC LIMIT ?
        """,
        (" OR ".join(f'"{word}"' for word in words[:SEARCHED_WORDS]), 5 * limit, account, limit),
    ).fetchall()
    for question, answer in rows:
        yield contents.load(sql, question), contents.load(sql, answer)


def latest(sql: sqlite3.Connection, account: int, limit: int) -> list[contents.Row]:
    """The owner's replies, newest first, also those whose parent is gone. They come without quoted history."""
    rows = sql.execute(
        "SELECT id FROM messages WHERE account = ? AND sent AND machine = '' AND (prefix = 'reply' OR link = 'reply')"
        " ORDER BY date DESC, key DESC LIMIT ?",
        (account, limit),
    ).fetchall()
    return [contents.fetch(sql, row, whole=False) for (row,) in rows]
