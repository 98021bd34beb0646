"""The encoder's readings of stored messages, begun on spare cores before they are asked for."""

import sqlite3
from collections.abc import Sequence
from functools import partial

from awkwardly import pool
from awkwardly.encoder.reading import Reading, read
from awkwardly.store import contents

AT_ONCE = 6
WORTH_HELP = 100  # messages; reading fewer takes less time than loading the encoder elsewhere


class Readings:
    def __init__(self) -> None:
        self._begun: dict[int, tuple[contents.Row, pool.Task[list[Reading]], int]] = {}

    def expect(self, sql: sqlite3.Connection, rows: Sequence[int]) -> None:
        """These are wanted next, in this order, and those that were expected before no longer are."""
        self._begun = {row: self._begun[row] for row in rows if row in self._begun}
        new = [row for row in rows if row not in self._begun]
        if len(new) >= WORTH_HELP:
            pool.hire(__name__)
        if not pool.at_work():
            return
        for start in range(0, len(new), AT_ONCE):
            batch = {row: contents.fetch(sql, row, whole=False) for row in new[start : start + AT_ONCE]}
            task = pool.offer(partial(_read_all, list(batch.values())), can_wait=True)
            for place, (row, content) in enumerate(batch.items()):
                self._begun[row] = content, task, place

    def of(self, sql: sqlite3.Connection, row: int) -> Reading:
        content = contents.fetch(sql, row, whole=False)
        given, task, place = self._begun.get(row, (None, None, 0))
        if task and given == content:  # else `forget` has changed it meanwhile
            return task.result()[place]
        return read(contents.from_row(content))


def _read_all(batch: list[contents.Row]) -> list[Reading]:
    return [read(contents.from_row(content)) for content in batch]
