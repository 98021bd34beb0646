"""Threads: messages joined by a link or by a Message-ID that they share, even that of an absent message."""

import json
import sqlite3
from collections.abc import Iterable

_NEIGHBOURS = """
    SELECT id, parent FROM messages WHERE id IN (SELECT value FROM json_each(:rows)) AND parent IS NOT NULL
    UNION ALL
    SELECT parent, id FROM messages WHERE parent IN (SELECT value FROM json_each(:rows))
"""
# Only a name that something refers to joins anything: strangers may reuse a Message-ID.
_NAMES = """
    SELECT name FROM names AS borne WHERE message IN (SELECT value FROM json_each(?))
    AND EXISTS (SELECT 1 FROM names WHERE name = borne.name AND own = 0)
"""
_BEARERS = """
    SELECT name, message FROM names CROSS JOIN messages ON id = message
    WHERE name IN (SELECT value FROM json_each(?)) AND account = ?
"""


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
