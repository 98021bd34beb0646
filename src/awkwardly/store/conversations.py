"""Threads, divided into conversations about one matter each, and the mail that the lists start from."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from awkwardly.mail.message import Machine
from awkwardly.mailboxes.source import Flags
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.lookup import threads_of
from awkwardly.store.timeline import DISMISSED, REPLIED

# A message is listed if every source that still holds it has it in the inbox, or has no archived or trashed copy.
# Most have no such copy at all, which spares the grouping.
_PUT_AWAY = "max(role IN ('archive', 'trash', 'spam'))"
_LISTED = f"""(
    SELECT iif({_PUT_AWAY}, (
        SELECT min(listed) FROM (
            SELECT max(role = 'inbox') OR NOT {_PUT_AWAY} AS listed
            FROM copies LEFT JOIN folders ON folders.id = folder
            WHERE message = messages.id AND copies.key IS NOT NULL GROUP BY source
        )
    ), count(*) > 0) FROM copies WHERE message = messages.id AND key IS NOT NULL
)"""
_FLAGGED_ANSWERED = (
    f"flags & {int(Flags.ANSWERED)} AND NOT EXISTS"
    " (SELECT 1 FROM messages AS child WHERE child.parent = messages.id AND child.sent AND child.link = 'reply')"
)
_DONE = "EXISTS (SELECT 1 FROM put_aside WHERE message = messages.id AND part = 'asks' AND kind = 'done')"

# Conditions for `between` and `arrivals`.
IN_INBOX = f"NOT sent AND {_LISTED}"
UNANSWERED_PERSONAL = f"machine = '' AND NOT sent AND NOT {REPLIED} AND NOT {DISMISSED} AND {_LISTED}"
SENT = "sent"
PERSONAL = "machine = ''"
BOUNCES = f"machine = '{Machine.BOUNCE.value}'"
ANY = "TRUE"


class Member(NamedTuple):
    date: int
    key: int
    row: int
    sent: bool
    parent: int | None
    aside: bool  # a forward, or a note to oneself
    flagged_answered: bool  # the mailbox says so, and no stored message shows it
    listed: bool
    machine: str
    topic: int
    sender: str
    recipients: str
    copied: str
    erased: bool

    @property
    def readers(self) -> list[str]:
        return f"{self.recipients} {self.copied}".split()

    @property
    def is_owners_answer(self) -> bool:
        return bool(self.sent and not self.aside and self.machine not in NO_ANSWER)


class Arrival(NamedTuple):
    """Enough of a message to tell whether it may bear on another conversation."""

    date: int
    row: int
    sent: bool
    sender: str
    recipients: str
    machine: str


def between(
    sql: sqlite3.Connection, account: int, since: int, until: int, condition: str, most: int = -1
) -> list[int]:
    """The messages of these dates that meet a condition, newest first."""
    rows = sql.execute(
        "SELECT id FROM messages WHERE account = ? AND date >= ? AND date < ?"
        f" AND NOT erased AND {condition} ORDER BY date DESC LIMIT ?",
        (account, since, until, most),
    )
    return [row for (row,) in rows]


def not_dealt_with(sql: sqlite3.Connection, rows: Iterable[int]) -> list[int]:
    """Those of these messages that are the owner's own, or are neither archived, dismissed nor done."""
    found = sql.execute(
        "SELECT id FROM messages WHERE id IN (SELECT value FROM json_each(?))"
        f" AND NOT erased AND (sent OR ({_LISTED} AND NOT {DISMISSED} AND NOT {_DONE}))",
        (json.dumps(list(rows)),),
    )
    return [row for (row,) in found]


def arrivals(sql: sqlite3.Connection, account: int, since: int, condition: str) -> list[Arrival]:
    rows = sql.execute(
        "SELECT date, id, sent, sender, recipients, machine FROM messages"
        f" WHERE account = ? AND date >= ? AND NOT erased AND {condition} ORDER BY date",
        (account, since),
    )
    return list(map(Arrival._make, rows))


def members(sql: sqlite3.Connection, rows: Iterable[int]) -> dict[int, Member]:
    found = sql.execute(
        "SELECT date, key, id, sent, parent, prefix = 'forward' OR (recipients = sender AND copied = ''),"
        f" {_FLAGGED_ANSWERED}, {_LISTED}, machine, topic, sender, recipients, copied, erased"
        " FROM messages WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(rows)),),
    )
    return {member.row: member for member in map(Member._make, found)}


def replies_to(sql: sqlite3.Connection, parents: Iterable[Member]) -> Iterable[Member]:
    found = sql.execute(
        "SELECT id FROM messages WHERE parent IN (SELECT value FROM json_each(?)) AND parent IS NOT NULL",
        (json.dumps([each.row for each in parents]),),
    )
    return members(sql, (row for (row,) in found)).values()


def parent_of(sql: sqlite3.Connection, row: int) -> int | None:
    parent: int | None = sql.execute("SELECT parent FROM messages WHERE id = ?", (row,)).fetchone()[0]
    return parent


def ancestors(sql: sqlite3.Connection, row: int, most: int) -> list[int]:
    """This message, its parent, the parent of that, and so on."""
    found = sql.execute(
        "WITH RECURSIVE chain(id) AS (SELECT ? UNION"
        " SELECT parent FROM chain CROSS JOIN messages USING (id) WHERE parent IS NOT NULL LIMIT ?)"
        " SELECT id FROM chain",
        (row, most),
    )
    return [each for (each,) in found]


def replies_by(sql: sqlite3.Connection, parents: list[int], sender: str, before: int) -> list[int]:
    """The replies to these messages from one sender, and from the owner."""
    found = sql.execute(
        "SELECT id FROM messages WHERE parent IN (SELECT value FROM json_each(?)) AND parent IS NOT NULL"
        " AND (+sent OR +sender = ?) AND +date < ?",
        (json.dumps(parents), sender, before),
    )
    return [row for (row,) in found]


def followed_by(sql: sqlite3.Connection, row: int, most: int) -> list[int]:
    """The later mail from its sender and from the owner, among so many replies below a message or its parent."""
    found = sql.execute(
        """WITH RECURSIVE below(id) AS (
            SELECT :row UNION SELECT parent FROM messages WHERE id = :row
            UNION SELECT messages.id FROM below CROSS JOIN messages ON parent = below.id LIMIT :most
        )
        SELECT later.id FROM messages AS this CROSS JOIN below CROSS JOIN messages AS later ON later.id = below.id
        WHERE this.id = :row AND later.date > this.date AND (later.sent OR later.sender = this.sender)""",
        {"row": row, "most": most},
    )
    return [each for (each,) in found]


def thread(sql: sqlite3.Connection, account: int, row: int) -> list[int]:
    """The rows of its thread, oldest first."""
    found = members(sql, threads_of(sql, account, [row])[0])
    return [member.row for member in _in_order(found) if not member.erased]


def conversations(
    sql: sqlite3.Connection, account: int, owner: frozenset[str], rows: Iterable[int]
) -> list[list[Member]]:
    """The conversations that these messages are in, each oldest first. Forgotten rows are passed over."""
    wanted = set(rows)
    threads = threads_of(sql, account, wanted)
    known = members(sql, (row for each in threads for row in each))
    return [
        conversation
        for each in threads
        for conversation in _divided(_in_order({row: known[row] for row in each if row in known}), owner)
        if any(member.row in wanted for member in conversation)
    ]


def _in_order(thread: dict[int, Member]) -> list[Member]:
    """By date, but an answer always comes after its parent, even if a clock was wrong."""
    places: dict[int, tuple[int, int]] = {}
    by_date = sorted(thread.values())
    for member in by_date if len(by_date) > 1 else ():
        chain: dict[int, Member] = {}
        step: Member | None = member
        while step and step.row not in places and step.row not in chain:
            chain[step.row], step = step, thread.get(step.parent or 0)
        for each in reversed(chain.values()):
            date, depth = places.get(each.parent or 0, (each.date, -1))
            places[each.row] = max((each.date, 0), (date, depth + 1))
    return sorted(by_date, key=lambda member: places[member.row]) if places else by_date


def _divided(thread: list[Member], owner: frozenset[str]) -> Iterable[list[Member]]:
    """People press Reply to start a new matter, and programs give unrelated mail one References id.

    So a message joins its parent only under the same subject, or as the owner's answer. With no parent at hand,
    it joins an earlier message that has its subject and one of its people.
    """
    if len(thread) == 1:
        return [thread]
    divided: dict[int, list[Member]] = defaultdict(list)
    first_of: dict[int, int] = {}
    by_person: dict[tuple[int, str], int] = {}
    topics = {member.row: member.topic for member in thread}
    for member in thread:
        people = [(member.topic, each) for each in (member.sender, *member.readers[:20]) if each not in owner]
        parent = member.parent if member.parent in first_of else None
        if parent and (member.sent or not member.topic or member.topic == topics[parent]):
            first = first_of[parent]
        else:
            first = next((by_person[each] for each in people if each in by_person), member.row)
        first_of[member.row] = first
        by_person.update(dict.fromkeys(people, first))
        divided[first].append(member)
    return divided.values()
