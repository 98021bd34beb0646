"""Which message each one answers or forwards.

The evidence is taken in order: In-Reply-To, Thread-Index, the first quote. Only a message that names and
quotes nothing is linked by subject, correspondent and time, so a reply whose parent is absent links to nothing.
"""

import sqlite3
from typing import NamedTuple

from awkwardly.mail.message import Machine
from awkwardly.store.envelope import Envelope
from awkwardly.store.timeline import DAY

CLOCK_ERROR = DAY  # a wrong time zone can date a reply this long before its parent
SUBJECT_REACH = 3 * DAY  # further back, a guess by subject is wrong one time in five
DISTINCTIVE = 24  # letters that tell one text from all others; `messages_by_opening` indexes as many
CANDIDATES = 60
NO_ANSWER = (Machine.AUTO_REPLY, Machine.CALENDAR, Machine.BOUNCE)
_COLUMNS = ", ".join(Envelope._fields)


class _Candidate(NamedTuple):
    id: int
    key: int
    date: int
    sent: bool
    sender: str
    topic: int
    opening: str


_CANDIDATE = ", ".join(_Candidate._fields)


def relink(sql: sqlite3.Connection, account: int, since: int) -> int:
    """Link all that mail dated `since` or later can affect. Returns the date from which outcomes changed."""
    rows = sql.execute(
        f"SELECT id, parent, link, {_COLUMNS} FROM messages WHERE account = :account AND date >= :since - :slack"
        " AND (date >= :since OR parent IS NULL)"
        " AND (prefix != '' OR coalesce(quoting, answers, branch, parent) IS NOT NULL)"
        # A link stays as it is once the text that showed it has been erased.
        " AND NOT erased AND NOT EXISTS (SELECT 1 FROM messages AS other WHERE other.id = messages.parent AND erased)",
        {"account": account, "since": since, "slack": CLOCK_ERROR},
    )
    changes = []
    for row, parent, link, *columns in rows:
        found = find_parent(sql, account, Envelope(*columns)) or (None, None)
        if found != (parent, link):
            changes.append((*found, row))
    sql.executemany("UPDATE messages SET parent = ?, link = ? WHERE id = ?", changes)
    # A message flagged as answered was counted as answered on arrival. Its real answer changes that, from its date on.
    (flagged,) = sql.execute(
        "SELECT min(earlier.date) FROM messages AS later CROSS JOIN messages AS earlier ON earlier.id = later.parent"
        " WHERE later.account = ? AND later.date >= ? AND later.sent AND earlier.flags",
        (account, since - CLOCK_ERROR),
    ).fetchone()
    return since if flagged is None else min(since, flagged)


def find_parent(sql: sqlite3.Connection, account: int, child: Envelope) -> tuple[int, str] | None:
    """The parent's row, and whether the child is a "reply" to it or a "forward" of it."""
    if child.machine in NO_ANSWER:
        return None
    if child.answers is not None:
        parent = _by_name(sql, account, child, child.answers)
    else:
        parent = _by_name(sql, account, child, child.branch) if child.branch is not None else None
        if parent is None and child.quoting is not None:
            parent = _by_quote(sql, account, child, child.quoting)
        elif parent is None and child.branch is None:
            parent = _by_subject(sql, account, child)
    if parent is None or (child.recipients == child.sender and not child.copied):  # a note to oneself
        return None
    replies = child.prefix == "reply" or (not child.prefix and (child.answers or _writes_to(child, parent)))
    return parent.id, "reply" if replies else "forward"


def _by_name(sql: sqlite3.Connection, account: int, child: Envelope, name: int) -> _Candidate | None:
    rows = sql.execute(
        f"SELECT {_CANDIDATE} FROM names CROSS JOIN messages ON id = message"
        " WHERE name = ? AND own = 1 AND account = ? AND key != ? LIMIT ?",
        (name, account, child.key, CANDIDATES),
    )
    return _likeliest(child, list(map(_Candidate._make, rows)))


def _by_quote(sql: sqlite3.Connection, account: int, child: Envelope, quoting: str) -> _Candidate | None:
    if len(quoting) >= DISTINCTIVE:
        alike = _near(sql, account, child, f"substr(opening, 1, {DISTINCTIVE})", quoting[:DISTINCTIVE])
        if found := _likeliest(child, [each for each in alike if _same_start(quoting, each.opening)]):
            return found
    # A quote that is short, or was changed by quoting, counts only if the subject and the correspondent agree too.
    related = [
        each
        for each in _near(sql, account, child, "topic", child.topic)
        if _writes_to(child, each) or (child.topic and child.prefix == "forward")
    ]
    return _likeliest(child, [each for each in related if _overlaps(quoting, each.opening)])


def _by_subject(sql: sqlite3.Connection, account: int, child: Envelope) -> _Candidate | None:
    if child.prefix != "reply" or not child.topic:
        return None
    recent = [
        each
        for each in _near(sql, account, child, "topic", child.topic)
        if 0 <= child.date - each.date <= SUBJECT_REACH
    ]
    # Mail from before this sender's previous message on the subject has already been answered by that one.
    answered_up_to = max((each.date for each in recent if each.sender == child.sender), default=0)
    return _likeliest(
        child, [each for each in recent if each.date > answered_up_to and _writes_to(child, each)]
    )


def _near(
    sql: sqlite3.Connection, account: int, child: Envelope, column: str, value: object
) -> list[_Candidate]:
    """The latest messages before the child that share a value with it, and the first few after it."""
    select = (
        f"SELECT {_CANDIDATE} FROM messages WHERE {column} = :value AND +account = :account AND key != :key"
    )
    rows = sql.execute(
        f"SELECT * FROM ({select} AND date <= :date ORDER BY date DESC LIMIT {CANDIDATES}) UNION ALL"
        f" SELECT * FROM ({select} AND date > :date AND date <= :date + {CLOCK_ERROR} ORDER BY date LIMIT 5)",
        {"value": value, "account": account, "key": child.key, "date": child.date},
    )
    return list(map(_Candidate._make, rows))


def _same_start(quoting: str, opening: str) -> bool:
    return quoting.startswith(opening) or opening.startswith(quoting)


def _overlaps(quoting: str, opening: str) -> bool:
    if min(len(quoting), len(opening)) < 8:
        return quoting == opening
    if _same_start(quoting[: 2 * DISTINCTIVE], opening[: 2 * DISTINCTIVE]):
        return True
    return len(quoting) >= DISTINCTIVE and quoting[:DISTINCTIVE] in opening[1:]


def _writes_to(child: Envelope, parent: _Candidate) -> bool:
    return bool(parent.sender) and f" {parent.sender} " in f" {child.recipients} {child.copied} "


def _likeliest(child: Envelope, candidates: list[_Candidate]) -> _Candidate | None:
    """An earlier message always beats a later one, so that later mail never moves a link."""
    return max(
        candidates,
        key=lambda each: (
            each.date <= child.date,
            each.topic == child.topic,
            _writes_to(child, each),
            -abs(child.date - each.date),
            each.key,
        ),
        default=None,
    )
