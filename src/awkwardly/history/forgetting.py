"""Erasing a sender, a source or everything, and keeping it from coming back.

Only digests are kept of what was erased: enough to know it again, and nothing that can be read.
"""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from awkwardly.history import accounts, contents, derived
from awkwardly.history.envelope import digest, envelope, letters
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address, Message
from awkwardly.mail.subjects import split_subject

LINE_START = 24  # letters by which a line is known again inside a quote
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")


@dataclass(frozen=True, slots=True)
class Forgotten:
    """Asks the store about each mark, since a forgotten source can leave millions."""

    sql: sqlite3.Connection | None  # None: nothing was ever forgotten

    @classmethod
    def load(cls, sql: sqlite3.Connection) -> "Forgotten":
        return cls(sql if sql.execute("SELECT 1 FROM forgotten").fetchone() else None)

    def wrote(self, message: Message) -> bool:
        return self.sql is not None and self._is_person(message.sender)

    def scrub(self, message: Message) -> Message:
        """The message without forgotten people, and without any quotes if they may hold forgotten text."""
        if self.sql is None:
            return message
        people: dict[str, Any] = {
            header: tuple(each for each in getattr(message, header) if not self._is_person(each))
            for header in ("to", "cc", "bcc", "reply_to")
        }
        addressed = any(kept != getattr(message, header) for header, kept in people.items())
        if not (addressed or self._quotes(message)):
            return message
        borrowed = self._holds(f"subject {split_subject(message.subject)[1]}")
        text = "\n".join(
            line for line in message.text.split("\n") if not self._holds(f"whole {letters(line)}")
        )
        subject = "" if borrowed else message.subject
        return replace(message, **people, subject=subject, text=text, body=text, quote=None)

    def _quotes(self, message: Message) -> bool:
        quote = message.quote
        return (
            (
                quote is not None
                and (self._is_person(quote.sender) or self._holds(f"text {letters(quote.text)}"))
            )
            or any(self._holds(f"id {name}") for name in (message.in_reply_to, *message.references))
            or any(self._holds(f"line {letters(line, LINE_START)}") for line in message.body.split("\n"))
            or any(self._is_person(Address(found.lower())) for found in _ADDRESS.findall(message.body))
        )

    def _is_person(self, address: Address) -> bool:
        return self._holds(f"person {canonical(address.email)}")

    def _holds(self, mark: str) -> bool:
        assert self.sql is not None
        return (
            self.sql.execute("SELECT 1 FROM forgotten WHERE mark = ?", (digest(mark),)).fetchone() is not None
        )


def forget_sender(sql: sqlite3.Connection, address: str) -> int:
    """Erase their messages from every account, and say how many there were."""
    sender = canonical(address)
    sql.execute("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (digest(f"person {sender}"), digest(sender)))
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
        marks = [(digest(mark), cause) for mark in _marks(contents.load(sql, row))]
        sql.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", marks)
        sql.execute("DELETE FROM messages WHERE id = ?", (row,))
        sql.execute("UPDATE messages SET parent = NULL, link = NULL WHERE parent = ?", (row,))
    forgotten = Forgotten(sql)
    for row, date, sent in sql.execute("SELECT id, date, sent FROM messages").fetchall():
        message = contents.load(sql, row)
        if (scrubbed := forgotten.scrub(message)) is not message:
            contents.save(sql, row, scrubbed)
            sql.execute(
                "UPDATE messages SET recipients = :recipients, copied = :copied, topic = :topic, stem = :stem,"
                " named = :named, opening = :opening, quoting = NULL WHERE id = :row",
                envelope(scrubbed, date, sent)._asdict() | {"row": row},
            )
    derived.clear(sql)
    for account in accounts.every(sql):
        accounts.mark_changed(sql, account.id, accounts.BEGINNING)
    return len(rows)


def _marks(message: Message) -> Iterator[str]:
    if message.message_id:
        yield f"id {message.message_id}"
    if subject := split_subject(message.subject)[1]:
        yield f"subject {subject}"
    if opening := letters(message.text):
        yield f"text {opening}"
    for line in message.text.split("\n"):
        if len(whole := letters(line)) >= LINE_START:
            yield f"line {whole[:LINE_START]}"
            yield f"whole {whole}"
