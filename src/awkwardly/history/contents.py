"""A Message as a row of `contents`, and back."""

import json
import sqlite3
from dataclasses import fields
from typing import Any

from awkwardly.mail.message import Address, Machine, Message, Quote

KEPT_CHARACTERS = 30_000  # of each text: enough to read and to judge
COLUMNS = "message_id, subject, details, text, quote, body"
_DETAILS = [(each.name, each.default) for each in fields(Message) if each.name not in COLUMNS.split(", ")]
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def save(sql: sqlite3.Connection, row: int, message: Message) -> None:
    details = {name: value for name, default in _DETAILS if (value := getattr(message, name)) != default}
    if quote := message.quote:
        details["quote"] = (quote.forwarded, quote.sender, quote.subject)
    sql.execute(
        "INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            row,
            message.message_id,
            message.subject,
            _encode(details),
            message.text[:KEPT_CHARACTERS],
            quote.text[:KEPT_CHARACTERS] if quote else None,
            None if message.body == message.text else message.body[:KEPT_CHARACTERS],
        ),
    )


def load(sql: sqlite3.Connection, row: int) -> Message:
    message_id, subject, encoded, text, quote, body = sql.execute(
        f"SELECT {COLUMNS} FROM contents WHERE message = ?", (row,)
    ).fetchone()
    details: dict[str, Any] = json.loads(encoded)
    for name, value in details.items():
        if name in ("to", "cc", "bcc", "reply_to"):
            details[name] = tuple(map(Address._make, value))
        elif name == "sender":
            details[name] = Address(*value)
        elif name == "quote":
            details[name] = Quote(quote, value[0], Address(*value[1]), value[2])
        elif name == "machine":
            details[name] = Machine(value)
        elif isinstance(value, list):
            details[name] = tuple(value)
    return Message(
        body=text if body is None else body, text=text, subject=subject, message_id=message_id, **details
    )
