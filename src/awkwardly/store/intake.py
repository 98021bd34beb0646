"""Storing messages, with one row for a message however many copies it has."""

import sqlite3
import time
from dataclasses import replace
from typing import NamedTuple

from awkwardly.errors import MessageError
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes.source import Filing, Role
from awkwardly.records import Learned
from awkwardly.store import accounts, contents
from awkwardly.store.accounts import AccountRow
from awkwardly.store.envelope import Envelope, believable_date, digest, envelope, name_in
from awkwardly.store.forgetting import Forgotten

KEPT_REFERENCES = 4  # the latest ones; with the first, they tie a thread together
_UNREAD = {Role.SPAM: "spam", Role.DRAFTS: "drafts"}

_INSERT = (
    f"INSERT INTO messages (account, {', '.join(Envelope._fields)}, flags, filed_sent, dated)"
    f" VALUES (?, {'?, ' * len(Envelope._fields)}?, ?, ?)"
)


class Packed(NamedTuple):
    head: Envelope
    dated: bool  # whether the date is its own
    content: contents.Row
    own_names: list[int]
    cited_names: list[int]


def pack(message: Message, filed_sent: bool, received: int | None) -> Packed | str:
    """Its rows, or the reason not to learn from it."""
    if not filed_sent and (message.draft or message.spam):  # mutt sends a draft with its headers
        return "drafts" if message.draft else "spam"
    date = believable_date(message.date, received) or 0
    cited = {message.in_reply_to, *message.references[:1], *message.references[-KEPT_REFERENCES:]}
    return Packed(
        envelope(message, date, filed_sent),
        message.date == date,
        contents.to_row(message if message.date == date else replace(message, date=date)),
        [digest(name) for name in (message.message_id, message.thread_index) if name],
        [digest(name) for name in cited if name],
    )


def pack_arrivals(arrivals: list[tuple[bytes, Role, int | None]]) -> list[Packed | str]:
    # One step at a time for all of them is 7% quicker: each step's code stays in the processor's cache.
    parsed = [_UNREAD.get(role) or _parsed(raw) for raw, role, _ in arrivals]
    return [
        message if isinstance(message, str) else pack(message, role is Role.SENT, received)
        for message, (_, role, received) in zip(parsed, arrivals, strict=True)
    ]


def _parsed(raw: bytes) -> Message | str:
    try:
        return parse_message(raw)
    except MessageError as error:
        return str(error)


def note_skipped(report: Learned, where: str, reason: str) -> None:
    report.skipped[reason] = report.skipped.get(reason, 0) + 1
    report.examples.setdefault(reason, where)


class Intake:
    """Writes into one account, within one transaction."""

    def __init__(self, sql: sqlite3.Connection, account: AccountRow, report: Learned) -> None:
        self._sql, self._account, self._report = sql, account, report
        self._forgotten = Forgotten.load(sql)
        self._earliest: int | None = None

    def add(self, message: Message, sent: bool) -> None:
        """Take one message that belongs to no source."""
        filing = Filing(Role.SENT if sent else Role.OTHER)
        new_before = self._report.new
        row = self.store(pack(message, sent, int(time.time())), filing, "the message")
        if self._report.new > new_before:
            self.file(None, "", row, filing)

    def store(self, packed: Packed | str, filing: Filing, where: str) -> int | None:
        """The message's row, new or old, or nothing if it is not to be learned from."""
        if isinstance(packed, str):
            note_skipped(self._report, where, packed)
            return None
        if self._forgotten and self._forgotten.includes(packed.head.sender):
            note_skipped(self._report, where, "forgotten")
            return None
        sql, account = self._sql, self._account
        head, dated, content, own, cited = packed
        filed_sent = head.sent
        if not filed_sent and head.sender in account.addresses:
            head = head._replace(sent=True, named=name_in(content.text, sent=True))
        if (row := find_copy(sql, account.id, head, content.message_id)) is not None:
            self._report.duplicates += 1
            sql.executemany("INSERT OR IGNORE INTO names VALUES (?, 1, ?)", [(name, row) for name in own])
            if filed_sent:
                sql.execute("UPDATE messages SET named = ? WHERE id = ? AND NOT sent", (head.named, row))
            self.absorb(row, filing)
            return row
        if self._forgotten:
            message = contents.from_row(content)
            if (scrubbed := self._forgotten.scrub(message)) != message:
                head = envelope(scrubbed, head.date, head.sent)._replace(key=head.key)
                content = contents.to_row(scrubbed)
        row = sql.execute(_INSERT, (account.id, *head, int(filing.flags), filed_sent, dated)).lastrowid
        assert row is not None
        contents.save(sql, row, content)
        sql.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [(name, 1, row) for name in own] + [(name, 0, row) for name in cited],
        )
        self._changed(head.date)
        self._report.new += 1
        return row

    def absorb(self, row: int | None, filing: Filing) -> None:
        """What one copy says of a message, that it was sent or answered, holds for all."""
        if filing.flags or filing.role is Role.SENT:
            for (date,) in self._sql.execute(
                "UPDATE messages SET flags = flags | :flags, filed_sent = filed_sent OR :sent, sent = sent OR :sent"
                " WHERE id = :row AND (flags | :flags != flags OR :sent > filed_sent) RETURNING date",
                {"row": row, "flags": int(filing.flags), "sent": filing.role is Role.SENT},
            ).fetchall():
                self._changed(date)

    def file(self, folder: int | None, key: str, row: int | None, filing: Filing) -> None:
        copy = (folder, key, row, str(filing.role), int(filing.flags))
        # To be able to replace, SQLite journals each statement, which takes three times as long.
        if not self._sql.execute("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, ?)", copy).rowcount:
            self._sql.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", copy)

    def _changed(self, date: int) -> None:
        if self._earliest is None or date < self._earliest:
            self._earliest = date
            accounts.mark_changed(self._sql, self._account.id, date)


def find_copy(sql: sqlite3.Connection, account: int, head: Envelope, message_id: str) -> int | None:
    """The stored message with the same content, or with the same Message-ID, date, sender and subject.

    The second finds the copy that a list sends back with its footer. A reused Message-ID alone proves nothing.
    """
    found = sql.execute(
        "SELECT id FROM messages WHERE key = ? AND account = ? UNION ALL"
        " SELECT id FROM names CROSS JOIN messages ON id = message WHERE name = ? AND own = 1 AND account = ?"
        " AND date = ? AND sender = ? AND topic = ? AND opening = ? LIMIT 1",
        (head.key, account, digest(message_id), account, head.date, head.sender, head.topic, head.opening),
    ).fetchone()
    return found[0] if found else None
