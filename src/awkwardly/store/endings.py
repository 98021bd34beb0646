"""Taking a list's footer or a sender's standing last words out of own text, once they have been seen often enough.

Only earlier mail counts, as everywhere. So the first few messages keep their ending, and remain the evidence.
"""

import sqlite3
import time

from awkwardly.mail.endings import without_ending
from awkwardly.mail.message import Message
from awkwardly.store import contents, timeline
from awkwardly.store.envelope import ending_mark, envelope

SUBJECTS = 3  # an ending under so many different subjects says nothing about any of them
MOST_PARAGRAPHS = 5


def trim_stored(sql: sqlite3.Connection, account: int, since: int) -> int | None:
    """Trim the messages that share an ending with mail from this date on. Gives the earliest date that changed."""
    changed = []
    marks = [
        mark
        for (mark,) in sql.execute(
            "SELECT ending FROM messages WHERE +account = :account AND ending IN"
            " (SELECT ending FROM messages WHERE account = :account AND date >= :since)"
            " GROUP BY ending HAVING count(*) > :subjects",
            {"account": account, "since": since, "subjects": SUBJECTS},
        )
    ]
    for _ in range(MOST_PARAGRAPHS):
        uncovered = set()
        for row in [row for mark in marks for row in _repeats(sql, account, mark)]:
            old, message = timeline.head_of(sql, row), without_ending(contents.load(sql, row))
            new = envelope(message, old.date, old.sent)
            head = old._replace(named=new.named, asks=new.asks, opening=new.opening, ending=new.ending)
            contents.rewrite(sql, row, head, contents.to_row(message))
            sql.execute("DELETE FROM results WHERE message = ?", (row,))
            changed.append(old.date)
            uncovered.add(new.ending)
        marks = list(uncovered - {None})
    return min(changed, default=None)


def trimmed(sql: sqlite3.Connection, account: int, message: Message) -> Message:
    """A message that is not stored, as it would be if it were."""
    for _ in range(MOST_PARAGRAPHS):
        if (mark := ending_mark(message)) is None:
            break
        subjects = sql.execute(
            "SELECT DISTINCT topic FROM messages WHERE ending = ? AND +account = ? AND +date < ? LIMIT ?",
            (mark, account, message.date or time.time(), SUBJECTS),
        ).fetchall()
        if len(subjects) < SUBJECTS:
            break
        message = without_ending(message)
    return message


def _repeats(sql: sqlite3.Connection, account: int, mark: int) -> list[int]:
    """The messages that have this ending after it has come under enough subjects."""
    rows = sql.execute(
        "SELECT id, topic FROM messages WHERE ending = ? AND +account = ? ORDER BY +date, key",
        (mark, account),
    ).fetchall()
    subjects: set[int] = set()
    for at, (_, topic) in enumerate(rows):
        if len(subjects) == SUBJECTS:
            return [row for row, _ in rows[at:]]
        subjects.add(topic)
    return []
