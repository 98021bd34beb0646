"""The drafts that the owner is writing: one a conversation, stored with the message that it answers."""

import sqlite3
import time
from typing import NamedTuple

from awkwardly.records import DraftState
from awkwardly.store import conversations
from awkwardly.store.accounts import AccountRow


class Row(NamedTuple):
    message: int
    text: str
    reply_all: bool
    sender: str
    state: DraftState
    changed: float
    newest: int  # the store's newest message when it was last changed
    saved_as: str  # the name of its copy in a mailbox's Drafts, from mailboxes/drafts.py


def every(sql: sqlite3.Connection, account: int) -> list[Row]:
    """The latest first."""
    rows = sql.execute(
        "SELECT drafts.* FROM drafts CROSS JOIN messages ON id = message WHERE account = ? ORDER BY changed DESC",
        (account,),
    )
    return list(map(Row._make, rows))


def conversation_of(sql: sqlite3.Connection, account: AccountRow, row: int) -> list[int]:
    """The rows of the messages that share a draft with this one, oldest first."""
    (members,) = conversations.conversations(sql, account.id, account.addresses, [row])
    return [member.row for member in members if not member.erased]


def for_message(sql: sqlite3.Connection, account: AccountRow, row: int) -> Row | None:
    """If two conversations with drafts have become one, the latest draft hides the other until it is discarded."""
    drafts = every(sql, account.id)
    members = conversation_of(sql, account, row) if drafts else []
    return next((draft for draft in drafts if draft.message in members), None)


def put(
    sql: sqlite3.Connection,
    row: int,
    text: str,
    reply_all: bool,
    sender: str,
    state: DraftState,
    saved_as: str,
) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?, (SELECT max(id) FROM messages), ?)",
        (row, text, reply_all, sender, state, time.time(), saved_as),
    )


def set_saved_as(sql: sqlite3.Connection, row: int, saved_as: str) -> None:
    sql.execute("UPDATE drafts SET saved_as = ? WHERE message = ?", (saved_as, row))


def remove(sql: sqlite3.Connection, row: int) -> None:
    sql.execute("DELETE FROM drafts WHERE message = ?", (row,))


def move_off(sql: sqlite3.Connection, account: int, row: int) -> None:
    """Before a message is erased, give its draft to another one of its thread. The last takes the draft with it."""
    if sql.execute("SELECT 1 FROM drafts WHERE message = ?", (row,)).fetchone():
        for other in reversed(conversations.thread(sql, account, row)):
            sql.execute("UPDATE OR IGNORE drafts SET message = ? WHERE message = ?", (other, row))
        remove(sql, row)
