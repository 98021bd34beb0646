"""Erasing a sender, a source or everything, and keeping it from coming back."""

import sqlite3

from awkwardly.history import accounts, contents, derived
from awkwardly.history.envelope import digest, envelope
from awkwardly.history.forgotten import Forgotten, marks_of, person_mark
from awkwardly.mail.addresses import canonical


def forget_sender(sql: sqlite3.Connection, address: str) -> int:
    """Erase their messages from every account, and say how many there were."""
    sender = canonical(address)
    sql.execute(
        "INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (digest(person_mark(sender)), digest(sender))
    )
    rows = sql.execute("SELECT id FROM messages WHERE sender = ?", (sender,))
    return _erase(sql, [row for (row,) in rows], digest(sender))


def forget_source(sql: sqlite3.Connection, location: str) -> int:
    """Erase the messages that no other source holds."""
    rows = sql.execute(
        "SELECT message FROM copies LEFT JOIN folders ON folders.id = folder LEFT JOIN sources ON sources.id = source"
        " WHERE message IS NOT NULL GROUP BY message HAVING min(location IS ?)",
        (location,),
    ).fetchall()
    sql.execute("DELETE FROM sources WHERE location = ?", (location,))
    return _erase(sql, [row for (row,) in rows], digest(location))


def recall_source(sql: sqlite3.Connection, location: str) -> None:
    """A source that the owner names again is wanted again."""
    sql.execute("DELETE FROM forgotten WHERE cause = ?", (digest(location),))


def forget_everything(sql: sqlite3.Connection) -> int:
    derived.clear(sql)
    count = sql.execute("DELETE FROM messages").rowcount
    for table in ("copies", "sources", "forgotten", "shelf", "accounts"):
        sql.execute(f"DELETE FROM {table}")
    return count


def _erase(sql: sqlite3.Connection, rows: list[int], cause: int) -> int:
    for row in rows:
        marks = [(digest(mark), cause) for mark in marks_of(contents.load(sql, row))]
        sql.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", marks)
        sql.execute("DELETE FROM messages WHERE id = ?", (row,))
        sql.execute("UPDATE messages SET parent = NULL, link = NULL WHERE parent = ?", (row,))
    forgotten = Forgotten(sql)
    for row, date, sent in sql.execute("SELECT id, date, sent FROM messages").fetchall():
        message = contents.load(sql, row)
        if (scrubbed := forgotten.scrub(message)) != message:
            sql.execute("DELETE FROM contents WHERE message = ?", (row,))
            contents.save(sql, row, contents.to_row(scrubbed))
            sql.execute(
                "UPDATE messages SET recipients = :recipients, copied = :copied, topic = :topic, stem = :stem,"
                " named = :named, opening = :opening, quoting = :quoting WHERE id = :row",
                envelope(scrubbed, date, sent)._asdict() | {"row": row},
            )
    derived.clear(sql)
    for account in accounts.every(sql):
        accounts.mark_changed(sql, account.id, accounts.BEGINNING)
    return len(rows)
