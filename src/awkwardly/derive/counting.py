"""Going through an account's mail in order, so that each message is seen with only what came before it."""

import sqlite3
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from awkwardly import pool
from awkwardly.mail.message import Message
from awkwardly.ranking.features import Observation, addressed, observe
from awkwardly.ranking.habits import Habits
from awkwardly.ranking.message_features import Reader
from awkwardly.ranking.personal import WEEK, WINDOW, Lesson, Personal, fit_personal
from awkwardly.ranking.starter import shipped_starter
from awkwardly.store import contents, derived, timeline
from awkwardly.store.accounts import BEGINNING, AccountRow
from awkwardly.store.counters import StoredCounters
from awkwardly.store.envelope import Envelope, arriving
from awkwardly.store.intake import find_copy
from awkwardly.store.links import find_parent
from awkwardly.store.timeline import Entry

STRIDE = 500  # messages between two checkpoints
OLD_STRIDE = 40 * STRIDE  # old mail seldom changes, so its checkpoints are far apart
SCORED_TOGETHER = 100
MOST_SCORING = 40  # batches in memory; only mail that shares one date has more than the window's
_Example = tuple[int, bytes, bytes, bytes]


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


class Ranker:
    """An account's habits and personal layer. It is valid for one revision, unless it made the changes itself."""

    def __init__(self, sql: sqlite3.Connection, account: AccountRow) -> None:
        self._sql, self.account, self.starter = sql, account, shipped_starter()
        self._habits: Habits[StoredCounters] | None = None
        self._personal: Personal | None = None

    @property
    def habits(self) -> Habits[StoredCounters]:
        if self._habits is None:
            self._habits = habits_before(self._sql, self.account, self.account.changed_from)
            stride(self._sql, self.account, self._habits, None)
        return self._habits

    @property
    def personal(self) -> Personal:
        if self._personal is None:
            stored = derived.model(self._sql, self.account.id, "personal")
            self._personal = Personal.from_bytes(stored) if stored else Personal()
        return self._personal

    def catch_up(self, since: int) -> None:
        """Count and observe the mail again from the earliest change on."""
        sql, past, account = self._sql, self._habits, self.account
        if past is None or since <= past.counters.position[0]:
            past = self._habits = habits_before(sql, account, since)
        past.counters.drop_later_checkpoints()
        window = self._window_start()
        scoring: deque[pool.Task[list[_Example]]] = deque()
        while walked := stride(sql, account, past, max(since, window)):
            sighted = [(entry.row, seen) for entry, seen in walked if seen is not None]
            for start in range(0, len(sighted), SCORED_TOGETHER):
                scoring.append(pool.offer(partial(_observed, sighted[start : start + SCORED_TOGETHER])))
            while len(scoring) > MOST_SCORING:
                derived.save_examples(sql, scoring.popleft().result())
            recent = past.counters.position[0] >= window
            if past.counters.since_checkpoint >= (STRIDE if recent else OLD_STRIDE):
                past.counters.save_checkpoint()
        for task in reversed(
            scoring
        ):  # The helpers take tasks from the front, so this process starts at the back.
            derived.save_examples(sql, task.result())

    def refit(self) -> None:
        sql, account = self._sql, self.account.id
        window = self._window_start()
        derived.drop_examples_before(sql, account, window)
        lessons = [
            Lesson(fate, Observation.from_bytes(features, terms), np.frombuffer(prior, np.float32))
            for fate, features, terms, prior in derived.examples(sql, account)
        ]
        _, now = timeline.span(sql, account) or (0, 0)
        self._personal = fit_personal(
            self.starter, lessons, timeline.sent_dates(sql, account, window - WEEK), now
        )
        derived.save_model(sql, account, "personal", self._personal.to_bytes())

    def keep_example(self, row: int) -> None:
        """Make sure that a message can be learned from, even an old one."""
        if derived.example_of(self._sql, row) is None:
            seen = self.observe(contents.load(self._sql, row), row)
            derived.save_examples(self._sql, _examples([(row, seen)]))

    def observe(self, message: Message, row: int | None = None) -> Observation:
        """A stored message as it looked on arrival, and any other against all that is known now."""
        message, reader = addressed(message, self.account.owner)
        if row is None:
            known = find_copy(self._sql, self.account.id, arriving(message), message.message_id, message.text)
            row = known.row if known else None
        if row is not None and (stored := derived.example_of(self._sql, row)):
            return Observation.from_bytes(*stored)
        head = arriving(message)
        return observe(message, head, self.habits.features(head, self._parent(head)), reader)

    def _parent(self, head: Envelope) -> Envelope | None:
        found = find_parent(self._sql, self.account.id, head)
        return timeline.earlier_parent(self._sql, found[0] if found else None, head)

    def _window_start(self) -> int:
        start = timeline.start_of_latest(self._sql, self.account.id, WINDOW)
        return BEGINNING if start is None else start


def _observed(sighted: list[tuple[int, Sighting]]) -> list[_Example]:
    return _examples([(row, seen.observation()) for row, seen in sighted])


def _examples(observed: list[tuple[int, Observation]]) -> list[_Example]:
    starter = shipped_starter()
    wording = starter.wording([seen.terms for _, seen in observed])
    priors = starter.prior(np.stack([seen.features for _, seen in observed]), wording)
    return [
        (row, seen.features.tobytes(), seen.terms.tobytes(), prior.tobytes())
        for (row, seen), prior in zip(observed, priors, strict=True)
    ]
