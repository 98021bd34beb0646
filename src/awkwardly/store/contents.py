"""A Message as a row of `contents`, and back."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from awkwardly.mail.message import Address, Event, Machine, Message, Method, Quote
from awkwardly.store.envelope import Envelope

KEPT_CHARACTERS = 30_000  # of each text: enough to read and to judge


class Row(NamedTuple):
    message_id: str
    subject: str
    details: str
    text: str
    quote: str | None
    body: str | None


_WHOLE = f"SELECT {', '.join(Row._fields)} FROM contents WHERE message = ?"
_BRIEF = _WHOLE.replace("body", "NULL")
_HEAD = [name for name in Envelope._fields if name != "key"]
_OLD, _NEW = f"({', '.join(_HEAD)})", f"(:{', :'.join(_HEAD)})"
# Even equal values would be written into each of the table's many indexes.
_NEW_HEAD = f"UPDATE messages SET {_OLD} = {_NEW} WHERE id = :row AND {_OLD} IS NOT {_NEW}"
_DETAILS = [(each.name, each.default) for each in fields(Message) if each.name not in Row._fields]
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def save(sql: sqlite3.Connection, row: int, content: Row) -> None:
    sql.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?, ?, ?)", (row, *content))


def rewrite(sql: sqlite3.Connection, row: int, head: Envelope, content: Row) -> None:
    """Replace what is stored of a message, apart from its key."""
    sql.execute(_NEW_HEAD, head._asdict() | {"row": row})
    sql.execute("DELETE FROM contents WHERE message = ?", (row,))
    sql.execute("DELETE FROM answered WHERE rowid = ?", (row,))
    save(sql, row, content)


def delete(sql: sqlite3.Connection, row: int) -> None:
    """Take a message out of the store, with all that refers to it."""
    sql.execute(
        "DELETE FROM contacts WHERE (account, date) = (SELECT account, date FROM messages WHERE id = ?)",
        (row,),
    )
    sql.execute("DELETE FROM messages WHERE id = ?", (row,))
    sql.execute("DELETE FROM answered WHERE rowid = ?", (row,))
    sql.execute("UPDATE messages SET parent = NULL, link = NULL WHERE parent = ?", (row,))


def load(sql: sqlite3.Connection, row: int) -> Message:
    return from_row(fetch(sql, row))


def between(sql: sqlite3.Connection, after: int, last: int) -> Iterator[tuple[int, Message]]:
    """The messages of a range of rows, each with its row."""
    query = f"SELECT message, {', '.join(Row._fields)} FROM contents WHERE message > ? AND message <= ?"
    return ((row, from_row(Row._make(content))) for row, *content in sql.execute(query, (after, last)))


def with_reply_to(sql: sqlite3.Connection, account: int, since: int) -> Iterator[tuple[int, Message]]:
    """People's messages from this date on that have a Reply-To and came through no list, each with its row."""
    rows = sql.execute(
        "SELECT id FROM messages CROSS JOIN contents ON message = id WHERE account = ? AND date >= ? AND NOT sent"
        """ AND machine = '' AND instr(details, '"reply_to":') AND NOT instr(details, '"list_address":')""",
        (account, since),
    )
    return ((row, load(sql, row)) for (row,) in rows)


def fetch(sql: sqlite3.Connection, row: int, *, whole: bool = True) -> Row:
    """Without `whole`, the body is left out. It is mostly quoted history, and the own text takes its place."""
    return Row._make(sql.execute(_WHOLE if whole else _BRIEF, (row,)).fetchone())


def to_row(message: Message) -> Row:
    details = {name: value for name, default in _DETAILS if (value := getattr(message, name)) != default}
    if quote := message.quote:
        details["quote"] = (quote.forwarded, quote.sender, quote.subject)
    return Row(
        message.message_id,
        message.subject,
        _encode(details),
        message.text[:KEPT_CHARACTERS],
        quote.text[:KEPT_CHARACTERS] if quote else None,
        None if message.body == message.text else message.body[:KEPT_CHARACTERS],
    )


def from_row(content: Row) -> Message:
    message_id, subject, encoded, text, quote, body = content
    details: dict[str, Any] = json.loads(encoded)
    for name, value in details.items():
        if name in ("to", "cc", "bcc", "reply_to", "followup_to"):
            details[name] = tuple(map(Address._make, value))
        elif name in ("sender", "form"):
            details[name] = Address(*value)
        elif name == "quote":
            details[name] = Quote(quote or "", value[0], Address(*value[1]), value[2])
        elif name == "event":
            uid, method, sequence, stamp, start, occurrences, organisers = value
            details[name] = Event(
                uid, Method(method), sequence, stamp, start, tuple(occurrences), tuple(organisers)
            )
        elif name == "machine":
            details[name] = Machine(value)
        elif isinstance(value, list):
            details[name] = tuple(value)
    return Message(
        body=text if body is None else body, text=text, subject=subject, message_id=message_id, **details
    )
