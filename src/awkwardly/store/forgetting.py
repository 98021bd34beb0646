"""Erasing a sender, a source or everything, and recognising erased mail, whole or quoted, from digests alone."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message, Quote
from awkwardly.mail.subjects import split_subject
from awkwardly.store import accounts, contents, derived, timeline
from awkwardly.store.envelope import digest, envelope, letters

TELLING = 16  # A clause needs this many letters to be recognised. Anybody might write a shorter one.
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
# A clause is found again after re-wrapping. Whole lines are marked too, since a heading can run into a clause.
_CLAUSE = re.compile(r"(?:[^.,:;?!\n]++|\n(?![> ]{0,20}\n))++[.,:;?!]*")
_LINE = re.compile(r"[^\n]+")
_FORMER_SUBJECT = re.compile(r"[(\[]was:?(.*)", re.IGNORECASE)


def forget_sender(sql: sqlite3.Connection, address: str) -> int:
    """Erase their messages from every account, and say how many there were."""
    sender = canonical(address)
    sql.execute(
        "INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (digest(person_mark(sender)), digest(sender))
    )
    # By their origins, further copies are known even if a later parser finds another sender in them.
    sql.execute(
        "INSERT OR IGNORE INTO forgotten SELECT origin, ? FROM messages WHERE sender = ? AND origin IS NOT NULL",
        (digest(sender), sender),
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
    """Let a forgotten source's mail return, because the owner has named it again."""
    sql.execute("DELETE FROM forgotten WHERE cause = ?", (digest(location),))


def forget_everything(sql: sqlite3.Connection) -> int:
    derived.clear(sql)
    count = sql.execute("DELETE FROM messages").rowcount
    for table in ("copies", "sources", "forgotten", "watch_state", "accounts"):
        sql.execute(f"DELETE FROM {table}")
    return count


def _erase(sql: sqlite3.Connection, rows: list[int], cause: int) -> int:
    for row in rows:
        marks = [(digest(mark), cause) for mark in marks_of(contents.load(sql, row))]
        sql.executemany("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", marks)
        sql.execute("DELETE FROM messages WHERE id = ?", (row,))
        sql.execute("UPDATE messages SET parent = NULL, link = NULL WHERE parent = ?", (row,))
    forgotten = Forgotten(sql)
    for (row,) in sql.execute("SELECT id FROM messages").fetchall():
        message = contents.load(sql, row)
        if (scrubbed := forgotten.scrub(message)) != message:
            head = timeline.head_of(sql, row)
            # Whether it answers or forwards, and what, is no trace of the forgotten mail, so that stays.
            fresh = envelope(scrubbed, head.date, head.sent)
            kept = {name: getattr(head, name) for name in ("prefix", "asks", "answers", "branch")}
            contents.rewrite(sql, row, fresh._replace(**kept), contents.to_row(scrubbed))
    derived.clear(sql)
    for account in accounts.every(sql):
        accounts.mark_changed(sql, account.id, accounts.BEGINNING)
        derived.mark_rewritten(sql, account.id)
    return len(rows)


def person_mark(address: str) -> str:
    return f"person {canonical(address)}"


def marks_of(message: Message) -> Iterator[str]:
    """What to remember of a message that is erased."""
    yield _identity(message)
    if message.message_id:
        yield f"id {message.message_id}"
    prefix, subject = split_subject(message.subject)
    if subject and not prefix:  # the subject of a reply is somebody else's
        yield f"subject {subject}"
    if opening := letters(message.text):
        yield f"text {opening}"
    yield from filter(None, map(_clause_mark, _pieces(message.text)))


@dataclass(frozen=True, slots=True)
class Forgotten:
    """The marks of erased mail. Each is looked up in the store, since a forgotten source can leave millions."""

    sql: sqlite3.Connection | None  # None: nothing was ever forgotten

    @classmethod
    def load(cls, sql: sqlite3.Connection) -> "Forgotten":
        return cls(sql if sql.execute("SELECT 1 FROM forgotten").fetchone() else None)

    def __bool__(self) -> bool:
        return self.sql is not None

    def includes(self, address: str) -> bool:
        return self._holds(person_mark(address))

    def bars(self, sender: str, origin: int | None) -> bool:
        """Whether a message that arrives is from a forgotten person, and so must not be stored."""
        return self.includes(sender) or self._holds_digest(origin)

    def scrub(self, message: Message) -> Message:
        """The message without forgotten people, and without what it took from forgotten mail."""
        if self._holds(_identity(message)):  # This is the erased message itself, returning from a new source.
            return message
        people: dict[str, Any] = {
            header: tuple(each for each in getattr(message, header) if not self.includes(each.email))
            for header in ("to", "cc", "bcc", "reply_to", "followup_to")
        }
        addressed = any(kept != getattr(message, header) for header, kept in people.items())
        message = replace(message, **people)
        prefix, subject = split_subject(message.subject)
        former = _FORMER_SUBJECT.search(message.subject)
        if former and self._holds(f"subject {split_subject(former[1].strip(' )]'))[1]}"):
            message = replace(message, subject=message.subject[: former.start()].strip())
        borrowed = bool(prefix) and self._holds(f"subject {subject}")
        quotes_it = message.quote is not None and self._is_quoted(message.quote)
        follows = (
            quotes_it
            or any(self._holds(f"id {name}") for name in (message.in_reply_to, *message.references))
            or any(map(self.includes, _addresses_in(message.body)))
        )
        if not (follows or (borrowed and addressed) or self._repeats_forgotten(message)):
            return message
        # Only a message that follows forgotten mail loses words of its own. In others, an equal sentence is chance.
        text = self._without_forgotten(message.text)
        quote = message.quote
        if quote is not None:  # An empty quote is kept, so that the message is not linked to another parent.
            quote = (
                Quote("", quote.forwarded)
                if quotes_it
                else replace(quote, text=self._without_forgotten(quote.text))
            )
        if quote is not None and self._holds(f"subject {split_subject(quote.subject)[1]}"):
            quote = replace(quote, subject="")
        return replace(
            message,
            subject=message.subject.partition(":")[0] + ":" if borrowed else message.subject,
            text=text,
            body=text,
            quote=quote,
            attachments=() if prefix == "forward" or (quote and quote.forwarded) else message.attachments,
        )

    def _is_quoted(self, quote: Quote) -> bool:
        return self.includes(quote.sender.email) or self._holds(f"text {letters(quote.text)}")

    def _repeats_forgotten(self, message: Message) -> bool:
        """Whether a forgotten clause stands in it, but not among its own words."""
        if message.body == message.text:
            return False
        own = _pieces(message.text)
        held = set(filter(self._holds, set(map(_clause_mark, _pieces(message.body) - own))))
        return bool(held) and not held.issubset(map(_clause_mark, own))

    def _without_forgotten(self, text: str) -> str:
        for pattern in (_LINE, _CLAUSE):
            text = pattern.sub(lambda piece: "" if self._holds(_clause_mark(piece[0])) else piece[0], text)
        return text.strip()

    def _holds(self, mark: str) -> bool:
        return bool(mark) and self._holds_digest(digest(mark))

    def _holds_digest(self, mark: int | None) -> bool:
        return bool(
            self.sql and self.sql.execute("SELECT 1 FROM forgotten WHERE mark = ?", (mark,)).fetchone()
        )


def _identity(message: Message) -> str:
    return f"message {message.message_id} {message.sender.email} {message.subject} {letters(message.text)}"


def _addresses_in(text: str) -> set[str]:
    return {found for word in text.split() if "@" in word for found in _ADDRESS.findall(word)}


def _pieces(text: str) -> set[str]:
    return {*_CLAUSE.findall(text), *text.split("\n")}


def _clause_mark(piece: str) -> str:
    said = letters(piece)
    return f"clause {said}" if len(said) >= TELLING else ""
