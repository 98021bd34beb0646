"""Finding stored messages: by what a user types, and by thread."""

import json
import re
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from awkwardly.errors import NotFoundError
from awkwardly.store.envelope import digest

PROMISED = "p"  # ends the id of a row of promises, since their message may head a row of asks too
_SHORT_ID = re.compile(rf"([0-9a-f]{{4,16}})({PROMISED}?)")
_TOO_SHORT = re.compile(rf"[0-9a-f]{{1,3}}{PROMISED}?")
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


def find(sql: sqlite3.Connection, name: str, account: str | None) -> Found:
    """The message with this id, or the start of one, or with this Message-ID."""
    select = "SELECT messages.id, accounts.name FROM messages CROSS JOIN accounts ON accounts.id = account"
    typed = name.strip()
    if short := _SHORT_ID.fullmatch(typed.lower()):
        ends = [int.from_bytes(bytes.fromhex(short[1].ljust(16, pad)), signed=True) for pad in "0f"]
        rows = sql.execute(f"{select} WHERE key BETWEEN ? AND ? ORDER BY account", ends)
    else:
        rows = sql.execute(
            f"{select} WHERE messages.id IN (SELECT message FROM names WHERE name = ? AND own) ORDER BY account",
            (digest(typed.strip("<>")),),
        )
    found = [each for each in map(Found._make, rows) if account in (None, each.account)]
    if not found and _TOO_SHORT.fullmatch(typed.lower()):
        raise NotFoundError(f"{name!r} is too short for an id; give at least its first four characters")
    if not found:
        raise NotFoundError(f"no message has the id {name!r}; `awkwardly inbox --all` shows the ids")
    if not (found := [each for each in found if not is_erased(sql, each.row)]):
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


def names_promises(name: str) -> bool:
    short = _SHORT_ID.fullmatch(name.strip().lower())
    return bool(short and short[2])


def is_erased(sql: sqlite3.Connection, row: int) -> bool:
    return bool(sql.execute("SELECT erased FROM messages WHERE id = ?", (row,)).fetchone()[0])


def erased_rows(sql: sqlite3.Connection) -> set[int]:
    return {row for (row,) in sql.execute("SELECT id FROM messages WHERE erased")}


def copies_of(sql: sqlite3.Connection, row: int) -> list[Copy]:
    rows = sql.execute(
        "SELECT location, name, key, role FROM copies JOIN folders ON folders.id = folder"
        " JOIN sources ON sources.id = source WHERE message = ? AND key IS NOT NULL",
        (row,),
    )
    return list(map(Copy._make, rows))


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
