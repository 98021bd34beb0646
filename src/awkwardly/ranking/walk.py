"""Going through an account's mail in order, so that each message is seen with only what came before it."""

import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from awkwardly.history import contents, timeline
from awkwardly.history.accounts import AccountRow
from awkwardly.history.counters import StoredCounters
from awkwardly.history.envelope import Envelope
from awkwardly.history.timeline import Entry
from awkwardly.ranking.features import Observation, observe
from awkwardly.ranking.form import Reader
from awkwardly.ranking.habits import Habits

STRIDE = 500  # messages between two checkpoints


class Sighting(NamedTuple):
    """All that `observe` needs of a stored message, so that another process can do the rest."""

    content: contents.Row
    head: Envelope
    habits: Sequence[float]
    reader: Reader

    def observation(self) -> Observation:
        return observe(contents.from_row(self.content), self.head, self.habits, self.reader)


def habits_before(sql: sqlite3.Connection, account: AccountRow, date: int | None) -> Habits[StoredCounters]:
    """The habits at the last checkpoint before a date; `stride` brings them up to it."""
    return Habits(StoredCounters(sql, account.id, date), account.addresses)


def stride(
    sql: sqlite3.Connection, account: AccountRow, past: Habits[StoredCounters], observe_from: int | None
) -> list[tuple[Entry, Sighting | None]]:
    """Count the next STRIDE messages, with a sighting of those received from a date on, and all dismissed ones."""
    reader = Reader.of(account.owner)
    walked: list[tuple[Entry, Sighting | None]] = []
    for entry in timeline.entries(sql, account.id, past.counters.position, STRIDE):
        seen = None
        if (
            observe_from is not None
            and not entry.head.sent
            and (entry.head.date >= observe_from or entry.dismissed)
        ):
            habits = array("f", past.features(entry.head, entry.parent))
            seen = Sighting(contents.fetch(sql, entry.row), entry.head, habits, reader)
        past.count(entry)
        walked.append((entry, seen))
    return walked


def observations(
    sql: sqlite3.Connection, account: AccountRow, since: int
) -> Iterator[tuple[Entry, Observation]]:
    """Each message received from a date on, as it looked on arrival. Nothing is written."""
    past = habits_before(sql, account, since)
    while walked := stride(sql, account, past, since):
        yield from ((entry, seen.observation()) for entry, seen in walked if seen is not None)
