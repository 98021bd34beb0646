"""Looking for a sender's traces in all mail before `forget` locks the store, since that is most of its work."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from awkwardly import pool
from awkwardly.store import answers, forgetting
from awkwardly.store.database import Database
from awkwardly.store.forgetting import AT_ONCE, Forgotten, Rewrite, Traces


@dataclass(frozen=True, slots=True)
class Survey:
    sender: str
    _found: Traces
    _basis: object

    def found(self, sql: sqlite3.Connection) -> Traces:
        """What it found, or nothing if another writer has changed what it looked at or looked for."""
        return self._found if self._basis == _basis(sql, self.sender, self._found.last_row) else Traces()


def survey(database: Database, sender: str) -> Survey:
    with database.reading() as sql:
        if (last := answers.newest_row(sql)) > 2 * AT_ONCE:
            pool.start(__name__)
        basis, marks = _basis(sql, sender, last), forgetting.digests_of_sender(sql, sender)
    look = partial(_rewrites, database.path.parent, marks)
    tasks = [
        pool.offer(partial(look, after, min(after + AT_ONCE, last))) for after in range(0, last, AT_ONCE)
    ]
    # The helpers take tasks from the front, so this process starts at the back.
    found = [each for task in reversed(tasks) for each in task.result()]
    return Survey(sender, Traces(sorted(found), last), basis)


def _rewrites(home: Path, marks: set[int], after: int, last: int) -> list[Rewrite]:
    with closing(Database(home)) as database, database.reading() as sql:
        return list(forgetting.rewrites(sql, Forgotten.in_memory(sql, marks), after, last))


def _basis(sql: sqlite3.Connection, sender: str, last: int) -> object:
    """It changes with the marks that are looked for, and whenever a message up to that row is changed or erased."""
    return (
        forgetting.rows_of_sender(sql, sender),
        sql.execute("SELECT count(*) FROM forgotten").fetchone(),
        sql.execute(
            "SELECT count(*), sum(sent), sum(erased) FROM messages WHERE id <= ?", (last,)
        ).fetchone(),
        sql.execute(
            "SELECT account, name, revision FROM stages WHERE name IN ('parse', 'trim') ORDER BY account, name"
        ).fetchall(),
    )
