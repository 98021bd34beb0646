"""Mail that has left its mailboxes. Deleted mail loses its text, and mail that went to Junk leaves the store."""

import sqlite3
from collections.abc import Collection

from awkwardly.mail.message import Message
from awkwardly.store import accounts, contents, derived, drafts, purging, timeline

_HELD = (
    "EXISTS (SELECT 1 FROM copies WHERE message = departures.message AND key IS NOT NULL AND role != 'spam')"
)
# An unmounted disk looks like an empty folder, so a source counts as present only if something is left in it.
_PRESENT = """
    SELECT source FROM folders
    WHERE (position != '' AND name != './') OR EXISTS (SELECT 1 FROM copies WHERE folder = id AND key IS NOT NULL)
"""
_DEPARTED = f"""
    SELECT message FROM departures WHERE NOT {_HELD} AND NOT EXISTS (
        SELECT 1 FROM copies JOIN folders ON id = folder
        WHERE message = departures.message AND source NOT IN ({_PRESENT})
    )
"""


def pending(sql: sqlite3.Connection) -> bool:
    return sql.execute("SELECT 1 FROM departures").fetchone() is not None


def sources_left(sql: sqlite3.Connection) -> set[str]:
    """The locations of the sources that held a message which is now in none."""
    rows = sql.execute(
        "SELECT location FROM copies JOIN folders ON folders.id = folder JOIN sources ON sources.id = source"
        f" WHERE message IN ({_DEPARTED})"
    )
    return {location for (location,) in rows}


def settle(sql: sqlite3.Connection, read: Collection[str], junk_ids: Collection[str]) -> None:
    """Erase what the sources in `read` have lost. They were read to the end, so nothing is between two folders."""
    erased, wrote = False, set()
    for (row,) in sql.execute(_DEPARTED).fetchall():
        copies = sql.execute(
            "SELECT location, role, sources.account FROM copies JOIN folders ON folders.id = folder"
            " JOIN sources ON sources.id = source WHERE message = ?",
            (row,),
        ).fetchall()
        if not any(location in read for location, _, _ in copies):
            continue
        message, account = contents.load(sql, row), copies[0][2]
        # The voice keeps the owner's words, and the questions that their snippets answered.
        if sql.execute("SELECT 1 FROM messages WHERE sent AND (id = ? OR parent = ?)", (row, row)).fetchone():
            wrote.add(account)
        drafts.move_off(sql, account, row)
        if message.message_id in junk_ids or any(role == "spam" for _, role, _ in copies):
            accounts.mark_changed(sql, account, timeline.head_of(sql, row).date)
            sql.execute("DELETE FROM copies WHERE message = ? AND key IS NULL", (row,))
            contents.delete(sql, row)
        else:
            _erase_text(sql, row, message)
            accounts.touch(sql, account)
        erased = True
    sql.execute(f"DELETE FROM departures WHERE {_HELD}")
    for account in wrote:
        derived.drop_wordings(sql, account)
    if erased:
        purging.order(sql, may_wait=True)


def _erase_text(sql: sqlite3.Connection, row: int, message: Message) -> None:
    """Who wrote to whom, when, and what it answers all stay, since the owner's habits are counted from those."""
    head = timeline.head_of(sql, row)._replace(stem="", named="", opening="", quoting=None, ending=None)
    kept: tuple[str, ...] = (
        "sender",
        "to",
        "cc",
        "delivered_to",
        "date",
        "utc_offset",
        "message_id",
        "machine",
    )
    # Without these, forged mail would pass for its sender's.
    kept += ("dmarc_failed", "relayed", "list_address")
    kept += ("event",)  # Deleting a cancellation must not bring its invitation back.
    bare = Message(**{name: getattr(message, name) for name in kept})
    contents.rewrite(sql, row, head, contents.to_row(bare))
    # As if an old parser had read it, it is read again if it should turn up in any source.
    sql.execute("UPDATE messages SET erased = 1, parser = 0 WHERE id = ?", (row,))
    sql.execute("DELETE FROM results WHERE message = ? AND stage != ?", (row, timeline.DIVERTED))
    sql.execute("DELETE FROM departures WHERE message = ?", (row,))
