"""Storing messages: one row for a message, however many copies it has and however often it is parsed."""

import sqlite3
import time
from dataclasses import replace
from typing import NamedTuple

from awkwardly.mail import parse
from awkwardly.mail.message import Message
from awkwardly.mailboxes.source import Filing, Role
from awkwardly.records import Learned
from awkwardly.store import accounts, contents, derived, sources, timeline
from awkwardly.store.accounts import AccountRow
from awkwardly.store.envelope import Envelope, believable_date, digest, envelope, letters, name_in
from awkwardly.store.forgetting import Forgotten

KEPT_REFERENCES = 4  # the latest ones; with the first, they tie a thread together
FORGOTTEN = "forgotten"
DATE_LEEWAY = 15 * 3600  # between copies: a server may stamp each anew, or get the time zone wrong
_KEPT_BY_OWNER = (Role.INBOX, Role.ARCHIVE, Role.SENT)  # whatever a spam filter said

_INSERT = (
    f"INSERT INTO messages (account, {', '.join(Envelope._fields)}, flags, filed_sent, dated, origin, parser)"
    f" VALUES (?, {'?, ' * len(Envelope._fields)}?, ?, ?, ?, ?)"
)
# Each line is one way to recognise a message; `find_copy` explains them.
_FIND_COPY = """
    SELECT id, parser FROM messages WHERE key = :key AND account = :account
    UNION ALL SELECT id, parser FROM messages WHERE newer_key = :key AND +account = :account
    UNION ALL SELECT id, parser FROM messages WHERE origin = :origin AND +account = :account AND parser < :parser
    UNION ALL SELECT id, parser FROM names CROSS JOIN messages ON id = message
        WHERE name = :name AND own = 1 AND account = :account AND date = :date AND origin IS NULL AND parser < :parser
    LIMIT 1
"""
_SAME_ID = """
    SELECT id, parser, date, opening, text FROM names CROSS JOIN messages ON id = names.message
    CROSS JOIN contents ON contents.message = id
    WHERE name = :name AND own = 1 AND account = :account AND abs(date - :date) <= :leeway
    AND message_id = :message_id AND sender = :sender AND topic = :topic LIMIT 100
"""


class Packed(NamedTuple):
    """A message made ready for the store. That needs no store, so a helper process can do it."""

    head: Envelope
    dated: bool  # whether the date is its own
    content: contents.Row
    own_names: list[int]
    cited_names: list[int]
    origin: int | None
    spam: bool  # by a filter's header


class Known(NamedTuple):
    row: int
    parser: int


def pack(message: Message, filed_sent: bool, received: int | None, origin: int | None) -> Packed | str:
    """Its rows, or the reason not to learn from it."""
    if message.draft and not filed_sent:  # mutt sends a draft with its headers
        return "drafts"
    if message.form and filed_sent:  # The owner wrote it after all.
        message = replace(message, sender=message.form)
    date = believable_date(message.date, received) or 0
    cited = {message.in_reply_to, *message.references[:1], *message.references[-KEPT_REFERENCES:]}
    return Packed(
        envelope(message, date, filed_sent),
        message.date == date,
        contents.to_row(message if message.date == date else replace(message, date=date)),
        [digest(name) for name in (message.message_id, message.thread_index) if name],
        [digest(name) for name in cited if name],
        origin,
        message.spam,
    )


def note_skipped(report: Learned, where: str, reason: str) -> None:
    report.skipped[reason] = report.skipped.get(reason, 0) + 1
    report.examples.setdefault(reason, where)


class Intake:
    """Writes into one account, within one transaction."""

    def __init__(self, sql: sqlite3.Connection, account: AccountRow, report: Learned) -> None:
        self._sql, self._account, self._report = sql, account, report
        self._forgotten = Forgotten.load(sql)
        self._earliest: int | None = None

    def add(self, message: Message, sent: bool, origin: int | None) -> None:
        """Take one message that belongs to no source."""
        filing = Filing(Role.SENT if sent else Role.OTHER)
        packed, new_before = (
            self._wanted(pack(message, sent, int(time.time()), origin), filing),
            self._report.new,
        )
        if not isinstance(packed, str):
            row = self._store(packed, filing)
            if self._report.new > new_before:
                sources.file_copy(self._sql, None, "", row, filing)

    def arrive(self, folder: int, key: str, packed: Packed | str, filing: Filing, where: str) -> None:
        """Take one copy from a source. `packed` may be the reason not to learn from it."""
        row = sources.outdated_copy(self._sql, folder, key)
        packed = self._wanted(packed, filing)
        if not isinstance(packed, str):
            new_before = self._report.new
            row = self._store(packed, filing, row)
            if self._report.new == new_before:
                sources.drop_added_copy(self._sql, row)
        elif row is None:  # A stored message that the new parser refuses stays as it is.
            note_skipped(self._report, where, packed)
        sources.file_copy(self._sql, folder, key, row, filing, forgotten=packed == FORGOTTEN)

    def absorb(self, row: int | None, filing: Filing) -> None:
        """Record what one copy's filing says of the whole message: that it was sent, answered or forwarded."""
        if filing.lasting_flags or filing.role is Role.SENT:
            for (date,) in self._sql.execute(
                "UPDATE messages SET flags = flags | :flags, filed_sent = filed_sent OR :sent, sent = sent OR :sent"
                " WHERE id = :row AND (flags | :flags != flags OR :sent > filed_sent) RETURNING date",
                {"row": row, "flags": filing.lasting_flags, "sent": filing.role is Role.SENT},
            ).fetchall():
                self._changed(date)

    def _wanted(self, packed: Packed | str, filing: Filing) -> Packed | str:
        if isinstance(packed, str):
            return packed
        if self._forgotten and self._forgotten.bars(packed.head.sender, packed.origin):
            return FORGOTTEN
        is_spam = packed.spam and filing.role not in _KEPT_BY_OWNER and self._find(packed) is None
        return "spam" if is_spam else packed

    def _find(self, packed: Packed) -> Known | None:
        content = packed.content
        return find_copy(
            self._sql, self._account.id, packed.head, content.message_id, content.text, packed.origin
        )

    def _store(self, packed: Packed, filing: Filing, read_before_as: int | None = None) -> int:
        """The message's row, new or old. `read_before_as` is the row that an older parser made of this very copy."""
        sql = self._sql
        known = None if read_before_as is None else _if_outdated(sql, read_before_as)
        known = known or self._find(packed)
        if known is None:
            if read_before_as is not None:  # An older version took it for a copy of another message.
                names = [(name, read_before_as) for name in packed.own_names[:1]]
                sql.executemany("DELETE FROM names WHERE name = ? AND own = 1 AND message = ?", names)
            self._report.new += 1
            return self._insert(packed, filing)
        if known.parser < parse.VERSION:
            self._rewrite(known.row, packed)
            self._report.read_again += 1
        elif read_before_as is None:
            self._report.duplicates += 1
        self._save_names(known.row, packed.own_names, [])
        if packed.head.sent and timeline.head_of(sql, known.row).sender != packed.head.sender:
            self._rewrite(known.row, packed)  # Its copy in the inbox looked like a contact form's mail.
        if packed.head.sent:
            sql.execute(
                "UPDATE messages SET named = ? WHERE id = ? AND NOT sent", (packed.head.named, known.row)
            )
        self.absorb(known.row, filing)
        return known.row

    def _insert(self, packed: Packed, filing: Filing) -> int:
        filed_sent = packed.head.sent
        head, content = self._as_stored(packed, filed_sent)
        values = (
            self._account.id,
            *head,
            filing.lasting_flags,
            filed_sent,
            packed.dated,
            packed.origin,
            parse.VERSION,
        )
        row = self._sql.execute(_INSERT, values).lastrowid
        assert row is not None
        contents.save(self._sql, row, content)
        self._save_names(row, packed.own_names, packed.cited_names)
        self._changed(head.date)
        return row

    def _rewrite(self, row: int, packed: Packed) -> None:
        """Put the present parser's reading in place of an older one. The row and the key stay the same."""
        sql, old = self._sql, timeline.head_of(self._sql, row)
        (filed_sent,) = sql.execute("SELECT filed_sent FROM messages WHERE id = ?", (row,)).fetchone()
        if not packed.dated:  # It keeps the date on which it was first found.
            dated = contents.to_row(replace(contents.from_row(packed.content), date=old.date))
            packed = packed._replace(head=packed.head._replace(date=old.date), content=dated)
        head, content = self._as_stored(packed, filed_sent or packed.head.sent)
        sql.execute(
            "UPDATE messages SET parser = ?, origin = ifnull(?, origin), newer_key = nullif(?, key), dated = ?,"
            " erased = 0 WHERE id = ?",
            (parse.VERSION, packed.origin, head.key, packed.dated, row),
        )
        head = head._replace(key=old.key)
        if (head, content) != (old, contents.fetch(sql, row)):
            contents.rewrite(sql, row, head, content)
            sql.execute("DELETE FROM names WHERE message = ? AND own = 0", (row,))
            self._save_names(row, [], packed.cited_names)
            self._changed(min(old.date, head.date))
            derived.mark_rewritten(sql, self._account.id)

    def _as_stored(self, packed: Packed, filed_sent: bool) -> tuple[Envelope, contents.Row]:
        """The message as sent mail if it is the owner's, and without what it repeats of forgotten mail."""
        head, content = packed.head, packed.content
        own = head.sender in self._account.addresses and not contents.from_row(content).forged
        if not head.sent and (filed_sent or own):
            head = head._replace(sent=True, named=name_in(content.text, sent=True))
        if self._forgotten:
            message = contents.from_row(content)
            if (scrubbed := self._forgotten.scrub(message)) != message:
                return envelope(scrubbed, head.date, head.sent)._replace(key=head.key), contents.to_row(
                    scrubbed
                )
        return head, content

    def _save_names(self, row: int, own: list[int], cited: list[int]) -> None:
        self._sql.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            [(name, 1, row) for name in own] + [(name, 0, row) for name in cited],
        )

    def _changed(self, date: int) -> None:
        if self._earliest is None or date < self._earliest:
            self._earliest = date
            accounts.mark_changed(self._sql, self._account.id, date)


def _if_outdated(sql: sqlite3.Connection, row: int) -> Known | None:
    found = sql.execute(
        "SELECT id, parser FROM messages WHERE id = ? AND parser < ?", (row, parse.VERSION)
    ).fetchone()
    return Known(*found) if found else None


def find_copy(
    sql: sqlite3.Connection,
    account: int,
    head: Envelope,
    message_id: str,
    text: str,
    origin: int | None = None,
) -> Known | None:
    """The stored message of which this is a copy.

    Copies have the same key. The one that a list sends back with its footer has the same Message-ID, sender and
    subject, and much the same date and text; a reused Message-ID alone proves nothing. What an older parser stored
    may differ in all of those, so it is known by its origin or, if it has none, by its Message-ID and date.
    """
    values: dict[str, object] = {
        "account": account,
        "name": digest(message_id),
        "origin": origin,
        "parser": parse.VERSION,
    }
    values |= head._asdict() | {"message_id": message_id, "leeway": DATE_LEEWAY}
    if found := sql.execute(_FIND_COPY, values).fetchone():
        return Known(*found)
    for row, parser, date, opening, stored in sql.execute(_SAME_ID, values).fetchall():
        shorter, longer = sorted(
            (letters(each, contents.KEPT_CHARACTERS) for each in (stored, text)), key=len
        )
        if (date, opening) == (head.date, head.opening) or longer.startswith(shorter):
            return Known(row, parser)
    return None
