"""Storing messages, with one row for a message however many copies it has."""

import sqlite3
import time
from dataclasses import replace

from awkwardly.history import accounts, contents
from awkwardly.history.accounts import AccountRow
from awkwardly.history.envelope import Envelope, digest, envelope
from awkwardly.history.forgotten import Forgotten
from awkwardly.history.timeline import DAY
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.mailboxes.source import Filing, Role
from awkwardly.records import Learned

CLOCK_SLACK = 2 * DAY  # a Date further ahead than this is wrong
KEPT_REFERENCES = 4  # the latest ones; with the first, they tie a thread together
_INSERT = (
    f"INSERT INTO messages (account, {', '.join(Envelope._fields)}, flags, filed_sent, dated)"
    f" VALUES (?, {'?, ' * len(Envelope._fields)}?, ?, ?)"
)


def believable_date(*dates: int | None) -> int | None:
    horizon = time.time() + CLOCK_SLACK
    return next((date for date in dates if date is not None and 0 < date < horizon), None)


def arriving(message: Message) -> Envelope:
    """The envelope of a received message that is judged without being stored."""
    return envelope(message, believable_date(message.date) or int(time.time()), sent=False)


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
        row = self.store(message, filing, int(time.time()), "the message")
        if self._report.new > new_before:
            self.file(None, "", row, filing)

    def store(self, message: Message, filing: Filing, received: int | None, where: str) -> int | None:
        """The message's row, new or old, or nothing if it is not to be learned from."""
        filed_sent = filing.role is Role.SENT
        if not filed_sent and (message.draft or message.spam):  # mutt sends a draft with its headers
            note_skipped(self._report, where, "drafts" if message.draft else "spam")
            return None
        if self._forgotten.wrote(message):
            note_skipped(self._report, where, "forgotten")
            return None
        sql, account = self._sql, self._account
        date = believable_date(message.date, received) or 0
        sent = filed_sent or canonical(message.sender.email) in account.addresses
        head = envelope(message, date, sent)
        own = [digest(name) for name in (message.message_id, message.thread_index) if name]
        if (row := find_copy(sql, account.id, head, message.message_id)) is not None:
            self._report.duplicates += 1
            sql.executemany("INSERT OR IGNORE INTO names VALUES (?, 1, ?)", [(name, row) for name in own])
            if filed_sent:
                sql.execute("UPDATE messages SET named = ? WHERE id = ? AND NOT sent", (head.named, row))
            self.absorb(row, filing)
            return row
        if (scrubbed := self._forgotten.scrub(message)) != message:
            message, head = scrubbed, envelope(scrubbed, date, sent)._replace(key=head.key)
        row = sql.execute(
            _INSERT, (account.id, *head, int(filing.flags), filed_sent, message.date == date)
        ).lastrowid
        assert row is not None
        contents.save(sql, row, message if message.date == date else replace(message, date=date))
        cited = {message.in_reply_to, *message.references[:1], *message.references[-KEPT_REFERENCES:]} - {""}
        sql.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [(name, 1, row) for name in own] + [(digest(name), 0, row) for name in cited],
        )
        self._changed(date)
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
        self._sql.execute(
            "INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?)",
            (folder, key, row, filing.role.value, int(filing.flags)),
        )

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
