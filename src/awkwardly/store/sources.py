"""The known sources, their folders, and the copies of messages that lie in those."""

import json
import sqlite3
from typing import Any, NamedTuple

from awkwardly.mail import parse
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import LOOK_AGAIN, Filing, Flags, Outdated, Role

_FILINGS = {
    (role.value, flags, outdated): (Outdated if outdated and role not in UNREAD else Filing)(
        role, Flags(flags)
    )
    for role in Role
    for flags in range(2 ** len(Flags))
    for outdated in (False, True)
}
_OF_SOURCE = (
    "JOIN sources ON sources.id = source JOIN accounts ON accounts.id = account"
    " WHERE accounts.name = :account AND location = :location"
)


class KnownSource(NamedTuple):
    account: str
    location: str
    options: dict[str, Any]


def remember(
    sql: sqlite3.Connection, account: int, location: str, options: dict[str, Any], login: str
) -> int:
    (source,) = sql.execute(
        "INSERT INTO sources (account, location, options, owner) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET options = excluded.options RETURNING id",
        (account, location, json.dumps(options), login),
    ).fetchone()
    return int(source)


def known_sources(sql: sqlite3.Connection) -> list[KnownSource]:
    rows = sql.execute(
        "SELECT name, location, options FROM sources JOIN accounts ON accounts.id = account ORDER BY sources.id"
    )
    return [KnownSource(account, location, json.loads(options)) for account, location, options in rows]


def folder_id(sql: sqlite3.Connection, source: int, name: str) -> int:
    """The folder's row, which is made if need be."""
    (folder,) = sql.execute(
        "INSERT INTO folders (source, name) VALUES (?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id",
        (source, name),
    ).fetchone()
    return int(folder)


def cursors(sql: sqlite3.Connection, account: str, location: str) -> dict[str, str]:
    """How far each folder has been read. What an older parser read of a folder does not count.

    That includes a directory (its name ends in "/"), whose cursor also covers the mbox files in it. Other cursors
    without copies are no folders, but a source's own notes.
    """
    rows = sql.execute(
        "SELECT folders.name, iif(folders.parser < :parser AND position != ''"
        " AND (folders.name LIKE '%/' OR EXISTS (SELECT 1 FROM copies WHERE folder = folders.id)), :again, position)"
        f" FROM folders {_OF_SOURCE} AND position IS NOT NULL",
        {"account": account, "location": location, "parser": parse.VERSION, "again": LOOK_AGAIN},
    )
    return dict(rows)


def set_cursor(sql: sqlite3.Connection, folder: int, position: str) -> None:
    sql.execute("UPDATE folders SET position = ?, parser = ? WHERE id = ?", (position, parse.VERSION, folder))


def copies(sql: sqlite3.Connection, account: str, location: str, folder: str) -> dict[str, Filing]:
    """How each copy in a folder is filed, by key. Those that an older parser read are `Outdated`."""
    rows = sql.execute(
        "SELECT key, role, flags, ifnull(parser < :parser, 0) FROM copies WHERE key IS NOT NULL"
        f" AND folder = (SELECT folders.id FROM folders {_OF_SOURCE} AND folders.name = :folder)",
        {"account": account, "location": location, "folder": folder, "parser": parse.VERSION},
    )
    return {key: _FILINGS[role, flags, outdated] for key, role, flags, outdated in rows}


def outdated_copy(sql: sqlite3.Connection, folder: int, key: str) -> int | None:
    """The row of this copy's message, if an older parser read the copy."""
    found = sql.execute(
        "SELECT message FROM copies WHERE folder = ? AND key = ? AND parser < ?", (folder, key, parse.VERSION)
    ).fetchone()
    return found[0] if found else None


def file_copy(
    sql: sqlite3.Connection,
    folder: int | None,
    key: str,
    row: int | None,
    filing: Filing,
    forgotten: bool = False,
) -> None:
    copy = (folder, key, row, str(filing.role), int(filing.flags), None if forgotten else parse.VERSION)
    # To be able to replace, SQLite journals each statement, which takes three times as long.
    if not sql.execute("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, ?, ?)", copy).rowcount:
        sql.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?)", copy)


def drop_added_copy(sql: sqlite3.Connection, row: int) -> None:
    """A message from `add` has turned up in a source. From now on it is archived and deleted with that copy."""
    sql.execute("DELETE FROM copies WHERE message = ? AND +folder IS NULL", (row,))


def refile_copy(sql: sqlite3.Connection, folder: int, key: str, filing: Filing) -> int | None:
    """Record a copy's new role and flags, and give the row of its message."""
    rows = sql.execute(
        "UPDATE copies SET role = ?, flags = ? WHERE folder = ? AND key = ? RETURNING message",
        (filing.role.value, int(filing.flags), folder, key),
    ).fetchall()
    return rows[0][0] if rows else None


def mark_gone(sql: sqlite3.Connection, folder: int, key: str | None) -> None:
    """Record that one copy has left its folder or, with no key, that all have."""
    if key is None:
        sql.execute("UPDATE copies SET key = NULL WHERE folder = ?", (folder,))
    else:
        sql.execute("UPDATE copies SET key = NULL WHERE folder = ? AND key = ?", (folder, key))
