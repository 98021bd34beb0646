"""What the owner told us: messages that need no answer, and replies that they chose."""

import json
import sqlite3

from awkwardly.records import Suggestion, as_json


def set_dismissed(sql: sqlite3.Connection, row: int, dismissed: bool) -> None:
    if dismissed:
        sql.execute("INSERT OR IGNORE INTO corrections VALUES (?, 'dismissed', '')", (row,))
    else:
        sql.execute("DELETE FROM corrections WHERE message = ? AND kind = 'dismissed'", (row,))


def set_chosen(sql: sqlite3.Connection, row: int, suggestion: Suggestion) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO corrections VALUES (?, 'chosen', ?)", (row, json.dumps(as_json(suggestion)))
    )


def chosen(sql: sqlite3.Connection, account: int) -> dict[int, Suggestion]:
    """The suggestion that was chosen for each message, oldest first."""
    rows = sql.execute(
        "SELECT message, value FROM corrections CROSS JOIN messages ON id = message"
        " WHERE kind = 'chosen' AND account = ? ORDER BY date",
        (account,),
    )
    return {row: Suggestion(**json.loads(value)) for row, value in rows}
