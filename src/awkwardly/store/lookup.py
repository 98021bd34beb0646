"""Finding stored messages: by what a user types, by thread, and those that still wait for an answer."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from awkwardly.errors import NotFoundError
from awkwardly.store.envelope import digest
from awkwardly.store.links import CANDIDATES, NO_ANSWER
from awkwardly.store.timeline import DISMISSED, REPLIED

_SHORT_ID = re.compile(r"[0-9a-f]{4,16}")
# A message is listed if every source that still holds it has it in the inbox, or has no archived or trashed copy.
_LISTED = """(
    SELECT min(listed) FROM (
        SELECT max(role = 'inbox') OR NOT max(role IN ('archive', 'trash', 'spam')) AS listed
        FROM copies LEFT JOIN folders ON folders.id = folder
        WHERE message = messages.id AND copies.key IS NOT NULL GROUP BY source
    )
)"""
_HEARD_BACK = f"""
    SELECT 1 FROM messages AS mine, (
        SELECT * FROM messages WHERE (topic, account) = (SELECT topic, account FROM messages WHERE id = :row)
        AND date > (SELECT date FROM messages WHERE id = :row) ORDER BY date LIMIT {CANDIDATES}
    ) AS theirs
    WHERE mine.id = :row AND mine.topic != 0 AND NOT theirs.sent AND instr(mine.recipients, theirs.sender)
    AND theirs.machine NOT IN {tuple(kind.value for kind in NO_ANSWER)}
"""

_NEIGHBOURS = """
    SELECT id, parent FROM messages WHERE id IN (SELECT value FROM json_each(:rows)) AND parent IS NOT NULL
    UNION ALL
    SELECT parent, id FROM messages WHERE parent IN (SELECT value FROM json_each(:rows))
"""
# A shared Message-ID joins messages only if some message refers to it, since strangers may reuse one.
_NAMES = """
    SELECT name FROM names AS borne WHERE message IN (SELECT value FROM json_each(?))
    AND EXISTS (SELECT 1 FROM names WHERE name = borne.name AND own = 0)
"""
_BEARERS = """
    SELECT name, message FROM names CROSS JOIN messages ON id = message
    WHERE name IN (SELECT value FROM json_each(?)) AND account = ?
"""


class Found(NamedTuple):
    row: int
    account: str


class Copy(NamedTuple):
    """Where a copy of a message lies."""

    source: str
    folder: str
    key: str
    role: str


class _Member(NamedTuple):
    date: int
    key: int
    row: int
    sent: bool
    parent: int | None
    aside: bool  # a forward, or a note to oneself
    answered: bool
    dismissed: bool
    listed: bool
    machine: str


def find(sql: sqlite3.Connection, name: str, account: str | None) -> Found:
    """The message with this id, or the start of one, or with this Message-ID."""
    select = "SELECT messages.id, accounts.name FROM messages CROSS JOIN accounts ON accounts.id = account"
    typed = name.strip()
    if _SHORT_ID.fullmatch(typed.lower()):
        ends = [int.from_bytes(bytes.fromhex(typed.ljust(16, pad)), signed=True) for pad in "0f"]
        rows = sql.execute(f"{select} WHERE key BETWEEN ? AND ? ORDER BY account", ends)
    else:
        rows = sql.execute(
            f"{select} WHERE messages.id IN (SELECT message FROM names WHERE name = ? AND own) ORDER BY account",
            (digest(typed.strip("<>")),),
        )
    found = [each for each in map(Found._make, rows) if account in (None, each.account)]
    if not found:
        raise NotFoundError(f"no message has the id {name!r}; `awkwardly inbox --all` shows the ids")
    if not (found := [each for each in found if not _is_erased(sql, each.row)]):
        raise NotFoundError(
            f"the message {name!r} was deleted from your mailbox, so its text is erased here too"
        )
    if len({each.account for each in found}) < len(found):
        raise NotFoundError(
            f"several messages go by {name!r}; give the whole id that `awkwardly inbox` shows"
        )
    if len(found) > 1:
        accounts = " and ".join(each.account for each in found)
        raise NotFoundError(f"the message {name!r} is in the accounts {accounts}; choose one with --account")
    return found[0]


def _is_erased(sql: sqlite3.Connection, row: int) -> bool:
    return bool(sql.execute("SELECT erased FROM messages WHERE id = ?", (row,)).fetchone()[0])


def copies_of(sql: sqlite3.Connection, row: int) -> list[Copy]:
    rows = sql.execute(
        "SELECT location, name, key, role FROM copies JOIN folders ON folders.id = folder"
        " JOIN sources ON sources.id = source WHERE message = ? AND key IS NOT NULL",
        (row,),
    )
    return list(map(Copy._make, rows))


def thread(sql: sqlite3.Connection, account: int, row: int) -> list[int]:
    """The rows of its thread, oldest first."""
    members = _members(sql, threads_of(sql, account, [row])[0])
    return [member.row for member in members if not _is_erased(sql, member.row)]


def unanswered(sql: sqlite3.Connection, account: int, since: int) -> list[list[int]]:
    """The open messages of each thread that has some from this date on, newest first."""
    threads = _threads(sql, account, since, f"NOT sent AND {_LISTED}")
    return [rows for members in threads if (rows := _open_rows(members, since))]


def is_open(sql: sqlite3.Connection, account: int, row: int) -> bool:
    return row in _open_rows(_members(sql, threads_of(sql, account, [row])[0]), 0)


def _open_rows(members: list[_Member], since: int) -> list[int]:
    """The listed mail that came after the owner last answered or dismissed anything in the thread."""
    rows = []
    for member in reversed(members):
        answers = member.sent and not member.aside and member.machine not in NO_ANSWER
        if answers or member.answered or member.dismissed or member.date < since:
            break
        if member.listed and not member.sent:
            rows.append(member.row)
    return rows


def last_words(sql: sqlite3.Connection, account: int, since: int) -> list[int]:
    """The owner's messages after which nobody has written in their thread."""
    rows = []
    for members in _threads(sql, account, since, "sent"):
        by_people = [member for member in members if member.machine not in NO_ANSWER]
        if by_people and (last := by_people[-1]).sent and not last.dismissed and last.date >= since:
            rows.append(last.row)
    # An answer with neither headers nor a quote is in no thread, but it has the subject.
    return [row for row in rows if not sql.execute(_HEARD_BACK, {"row": row}).fetchone()]


def _threads(sql: sqlite3.Connection, account: int, since: int, condition: str) -> Iterator[list[_Member]]:
    rows = sql.execute(
        f"SELECT id FROM messages WHERE account = ? AND date >= ? AND {condition}", (account, since)
    )
    return (_members(sql, each) for each in threads_of(sql, account, [row for (row,) in rows]))


def _members(sql: sqlite3.Connection, rows: set[int]) -> list[_Member]:
    found = sql.execute(
        "SELECT date, key, id, sent, parent, prefix = 'forward' OR (recipients = sender AND copied = ''),"
        f" {REPLIED}, {DISMISSED}, {_LISTED}, machine FROM messages WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(rows)),),
    )
    members = {member.row: member for member in sorted(map(_Member._make, found))}
    # Messages are sorted by date, but an answer always comes after its parent, even if a clock was wrong.
    places: dict[int, tuple[int, int]] = {}
    for member in members.values():
        chain: dict[int, _Member] = {}
        step: _Member | None = member
        while step and step.row not in places and step.row not in chain:
            chain[step.row], step = step, members.get(step.parent or 0)
        for each in reversed(chain.values()):
            date, depth = places.get(each.parent or 0, (each.date, -1))
            places[each.row] = max((each.date, 0), (date, depth + 1))
    return sorted(members.values(), key=lambda member: places[member.row])


def threads_of(sql: sqlite3.Connection, account: int, rows: Iterable[int]) -> list[set[int]]:
    """The whole threads that these messages are in. They are found on demand, so they are never out of date."""
    thread = {row: {row} for row in rows}
    frontier = list(thread)
    first_bearer: dict[int, int] = {}
    while frontier:
        encoded = json.dumps(frontier)
        pairs = sql.execute(_NEIGHBOURS, {"rows": encoded}).fetchall()
        names = {name for (name,) in sql.execute(_NAMES, (encoded,)) if name not in first_bearer}
        for name, row in sql.execute(_BEARERS, (json.dumps(list(names)), account)):
            pairs.append((first_bearer.setdefault(name, row), row))
        frontier = list({row for pair in pairs for row in pair if row not in thread})
        thread.update((row, {row}) for row in frontier)
        for one, other in pairs:
            small, large = sorted((thread[one], thread[other]), key=len)
            if small is not large:
                large |= small
                thread.update(dict.fromkeys(small, large))
    return list({id(members): members for members in thread.values()}.values())
