"""What must be true of a store after any crash."""

import sqlite3

_FAULTS = {
    "messages without contents": "SELECT count(*) FROM messages WHERE id NOT IN (SELECT message FROM contents)",
    "messages without a copy": (
        "SELECT count(*) FROM messages WHERE NOT EXISTS (SELECT 1 FROM copies WHERE message = messages.id)"
    ),
    "links that leave their account or point at nothing": (
        "SELECT count(*) FROM messages AS child LEFT JOIN messages AS other ON other.id = child.parent"
        " WHERE child.parent IS NOT NULL AND (other.account IS NOT child.account OR child.link IS NULL)"
    ),
    "rows that refer to deleted ones": "SELECT count(*) FROM pragma_foreign_key_check",
    "damaged pages or indexes": "SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'",
}


def faults(sql: sqlite3.Connection) -> list[str]:
    # Until the text index is read, SQLite checks it against a cached outline that another process may have outdated.
    sql.execute("SELECT rowid FROM answered LIMIT 1").fetchall()
    return [
        f"{count} {fault}" for fault, query in _FAULTS.items() if (count := sql.execute(query).fetchone()[0])
    ]
