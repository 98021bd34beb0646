"""An account's mail in the order of its dates, and what became of each received message."""

import sqlite3
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from awkwardly.mailboxes.source import Flags
from awkwardly.records import Action, Outcome
from awkwardly.store.counters import Position
from awkwardly.store.envelope import Envelope, short_id

DAY = 86400
STRAYS = 3  # Up to this many messages after a gap of STRAY_GAP are taken as misdated.
STRAY_GAP = 60 * DAY
LIVE = 14 * DAY  # A date this recent is believed, even after a gap.
_COLUMNS = ", ".join(Envelope._fields)


def _acted_at(flag: Flags, link: str) -> str:
    return (
        "ifnull((SELECT max(min(child.date), messages.date) FROM messages AS child"
        f" WHERE child.parent = messages.id AND child.sent AND child.link = '{link}'),"
        f" iif(messages.flags & {int(flag)}, messages.date, NULL))"
    )


REPLIED_AT, FORWARDED_AT = _acted_at(Flags.ANSWERED, "reply"), _acted_at(Flags.FORWARDED, "forward")
REPLIED, FORWARDED = f"({REPLIED_AT} IS NOT NULL)", f"({FORWARDED_AT} IS NOT NULL)"
DISMISSED = "EXISTS (SELECT 1 FROM corrections WHERE message = messages.id AND kind = 'dismissed')"
FORGED = """EXISTS (
    SELECT 1 FROM contents AS c INDEXED BY contents_forged WHERE c.message = messages.id
    AND instr(c.details, '"dmarc_failed":true') AND NOT instr(c.details, '"list_address":')
)"""
DIVERTED = "diverted"  # the stage of a row of `results` that marks warned mail with a stranger's Reply-To
_DIVERTED = f"EXISTS (SELECT 1 FROM results WHERE message = messages.id AND stage = '{DIVERTED}')"
# Such mail must teach nothing about the person whom it imitates. If the owner answered it, it was theirs after all.
_TRUE_SENDER = f"iif(NOT sent AND ({FORGED} OR {_DIVERTED}) AND NOT {REPLIED}, '', sender)"


class Entry(NamedTuple):
    row: int
    head: Envelope
    parent: Envelope | None  # only one that came earlier
    link: str  # "reply" or "forward"; nothing if the owner had already done that to the parent
    flags: int  # what the mailbox says was done to it, where no sent message shows it
    dismissed: bool


class Fate(NamedTuple):
    """What became of a received message."""

    row: int
    date: int
    sender: str
    replied_at: int | None
    forwarded_at: int | None
    dismissed: bool

    @property
    def action(self) -> Action:
        return _action(self.replied_at is not None, self.forwarded_at is not None)


FATE = f"messages.id, date, {_TRUE_SENDER}, {REPLIED_AT}, {FORWARDED_AT}, {DISMISSED}"


def fates(sql: sqlite3.Connection, account: int) -> list[Fate]:
    rows = sql.execute(
        f"SELECT {FATE} FROM messages WHERE account = ? AND NOT sent ORDER BY date, key", (account,)
    )
    return list(map(Fate._make, rows))


def entries(sql: sqlite3.Connection, account: int, after: Position, limit: int) -> list[Entry]:
    rows = sql.execute(
        f"""
        SELECT id, parent,
            iif(sent AND parent IS NOT NULL AND EXISTS (
                SELECT 1 FROM messages AS twin WHERE twin.parent = messages.parent AND twin.sent
                AND twin.link = messages.link AND (twin.date, twin.key) < (messages.date, messages.key)
            ), '', ifnull(link, '')),
            iif(flags AND NOT EXISTS (SELECT 1 FROM messages AS c WHERE c.parent = messages.id AND c.sent), flags, 0),
            {DISMISSED}, {_COLUMNS.replace("sender", _TRUE_SENDER)}
        FROM messages WHERE account = ? AND (date, key) > (?, ?) ORDER BY date, key LIMIT ?
        """,
        (account, *after, limit),
    ).fetchall()
    found = []
    for row, parent, link, flags, dismissed, *columns in rows:
        head = Envelope(*columns)
        found.append(Entry(row, head, earlier_parent(sql, parent, head), link, flags, dismissed))
    return found


def head_of(sql: sqlite3.Connection, row: int) -> Envelope:
    return Envelope(*sql.execute(f"SELECT {_COLUMNS} FROM messages WHERE id = ?", (row,)).fetchone())


def earlier_parent(sql: sqlite3.Connection, parent: int | None, child: Envelope) -> Envelope | None:
    head = None if parent is None else head_of(sql, parent)
    return head if head and head.date <= child.date else None


def start_of_latest(sql: sqlite3.Connection, account: int, received: int) -> int | None:
    """The date from which there are that many received messages, if there are."""
    found = sql.execute(
        "SELECT date FROM messages WHERE account = ? AND NOT sent ORDER BY date DESC LIMIT 1 OFFSET ?",
        (account, received - 1),
    ).fetchone()
    return found[0] if found else None


def sent_dates(sql: sqlite3.Connection, account: int, since: int) -> list[int]:
    rows = sql.execute(
        "SELECT date FROM messages WHERE account = ? AND date >= ? AND sent ORDER BY date", (account, since)
    )
    return [date for (date,) in rows]


def span(sql: sqlite3.Connection, account: int) -> tuple[int, int] | None:
    """The dates on which the mail begins and ends, ignoring a few misdated messages."""
    now = int(time.time())

    def edge(order: str) -> int | None:
        query = f"SELECT date FROM messages WHERE account = ? AND date > 0 AND dated >= ? ORDER BY date {order} LIMIT ?"
        dates: list[int] = []
        for dated in (True, False):
            dates = dates or [date for (date,) in sql.execute(query, (account, dated, 4 * STRAYS))]
        if not dates or dates[0] > now - LIVE:
            return dates[0] if dates else None
        beyond = [
            inner for outer, inner in pairwise(dates[: len(dates) // 4 + 1]) if abs(outer - inner) > STRAY_GAP
        ]
        return beyond[-1] if beyond else dates[0]

    first, last = edge("ASC"), edge("DESC")
    return None if first is None or last is None else (first, min(last, now))


def _action(replied: bool, forwarded: bool) -> Action:
    return "reply" if replied else "forward" if forwarded else "none"


def outcomes(sql: sqlite3.Connection, account: int) -> Iterator[Outcome]:
    rows = sql.execute(
        f"SELECT key, message_id, {REPLIED}, {FORWARDED} FROM messages JOIN contents ON message = id"
        " WHERE account = ? AND NOT sent ORDER BY date, key",
        (account,),
    )
    for key, message_id, replied, forwarded in rows:
        yield Outcome(short_id(key), message_id, _action(replied, forwarded))


class Totals(NamedTuple):
    received: int
    sent: int
    replied: int
    forwarded: int
    dismissed: int


def totals(sql: sqlite3.Connection, account: int) -> Totals:
    def count(condition: str) -> str:
        return f"(SELECT count(*) FROM messages WHERE {condition})"

    # Starting from the few sent and flagged messages is much quicker than asking of each received one.
    acted = (
        count(
            f"NOT sent AND id IN (SELECT parent FROM messages WHERE account = :account AND sent AND link = '{link}'"
            f" UNION ALL SELECT id FROM messages WHERE account = :account AND flags AND flags & {int(flag)})"
        )
        for flag, link in ((Flags.ANSWERED, "reply"), (Flags.FORWARDED, "forward"))
    )
    dismissed = (
        "(SELECT count(*) FROM corrections CROSS JOIN messages ON id = message"
        " WHERE kind = 'dismissed' AND account = :account AND NOT sent)"
    )
    received, sent = (count(f"account = :account AND {each}") for each in ("NOT sent", "sent"))
    query = f"SELECT {', '.join((received, sent, *acted, dismissed))}"
    return Totals(*sql.execute(query, {"account": account}).fetchone())
