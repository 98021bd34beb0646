"""The mail about one meeting, found through the index `contents_by_event`."""

import sqlite3

from awkwardly.store.conversations import Member, members

MOST = 200  # A daily series can gather years of mail, and only the latest bears on an open invitation.
ABOUT = """
    SELECT id FROM contents CROSS JOIN messages ON id = message
    WHERE instr(details, '"event":') AND json_extract(details, '$.event[0]') = ? AND account = ?
    ORDER BY date DESC LIMIT ?
"""


def mail_about(sql: sqlite3.Connection, account: int, uid: str) -> list[Member]:
    """The invitations, updates, replies and cancellations that have this `Event.uid`."""
    return list(members(sql, [row for (row,) in sql.execute(ABOUT, (uid, account, MOST))]).values())
