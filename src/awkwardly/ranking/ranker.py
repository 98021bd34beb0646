"""One account's triage: keeping its counters, examples and personal layer up with its mail."""

import sqlite3
from collections import deque
from functools import partial

import numpy as np

from awkwardly import crew
from awkwardly.history import contents, derived, timeline
from awkwardly.history.accounts import BEGINNING, AccountRow
from awkwardly.history.counters import StoredCounters
from awkwardly.history.envelope import Envelope, arriving
from awkwardly.history.intake import find_copy
from awkwardly.history.links import find_parent
from awkwardly.mail.message import Message
from awkwardly.ranking import walk
from awkwardly.ranking.features import Observation, addressed, observe
from awkwardly.ranking.habits import Habits
from awkwardly.ranking.personal import WINDOW, Lesson, Personal, fit_personal
from awkwardly.ranking.silence import WEEK
from awkwardly.ranking.starter import shipped_starter

OLD_STRIDE = 40 * walk.STRIDE  # old mail seldom changes, so its checkpoints are far apart
SCORED_TOGETHER = 100
MOST_SCORING = 40  # batches in memory; only mail that shares one date has more than the window's
_Example = tuple[int, bytes, bytes, bytes]


class Ranker:
    """Valid for one revision of the account; only `catch_up` carries it over to the next."""

    def __init__(self, sql: sqlite3.Connection, account: AccountRow) -> None:
        self._sql, self.account, self.starter = sql, account, shipped_starter()
        self._habits: Habits[StoredCounters] | None = None
        self._personal: Personal | None = None

    @property
    def habits(self) -> Habits[StoredCounters]:
        if self._habits is None:
            self._habits = walk.habits_before(self._sql, self.account, self.account.changed_from)
            walk.stride(self._sql, self.account, self._habits, None)
        return self._habits

    @property
    def personal(self) -> Personal:
        if self._personal is None:
            stored = derived.model(self._sql, self.account.id, "personal")
            self._personal = Personal.from_bytes(stored) if stored else Personal()
        return self._personal

    def catch_up(self, account: AccountRow, since: int) -> None:
        """Count and observe the mail again from the earliest change on."""
        sql, past, self.account = self._sql, self._habits, account
        if past is None or since <= past.counters.position[0]:
            past = self._habits = walk.habits_before(sql, account, since)
        past.counters.drop_later_checkpoints()
        window = self._window_start()
        scoring: deque[crew.Task[list[_Example]]] = deque()
        while walked := walk.stride(sql, account, past, max(since, window)):
            sighted = [(entry.row, seen) for entry, seen in walked if seen is not None]
            for start in range(0, len(sighted), SCORED_TOGETHER):
                scoring.append(crew.offer(partial(_observed, sighted[start : start + SCORED_TOGETHER])))
            while len(scoring) > MOST_SCORING:
                derived.save_examples(sql, scoring.popleft().result())
            recent = past.counters.position[0] >= window
            if past.counters.since_checkpoint >= (walk.STRIDE if recent else OLD_STRIDE):
                past.counters.save_checkpoint()
        for task in reversed(scoring):  # the helpers begin at the other end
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
        derived.expire_verdicts(sql, account)

    def keep_example(self, row: int) -> None:
        """Make sure that a message can be learned from, even an old one."""
        if derived.example_of(self._sql, row) is None:
            seen = self.observe(contents.load(self._sql, row), row)
            derived.save_examples(self._sql, _examples([(row, seen)]))

    def observe(self, message: Message, row: int | None = None) -> Observation:
        """A stored message as it looked on arrival, and any other against all that is known now."""
        message, reader = addressed(message, self.account.owner)
        head = arriving(message)
        row = row or find_copy(self._sql, self.account.id, head, message.message_id)
        if row is not None and (stored := derived.example_of(self._sql, row)):
            return Observation.from_bytes(*stored)
        return observe(message, head, self.habits.features(head, self._parent(head)), reader)

    def _parent(self, head: Envelope) -> Envelope | None:
        found = find_parent(self._sql, self.account.id, head)
        return timeline.earlier_parent(self._sql, found[0] if found else None, head)

    def _window_start(self) -> int:
        start = timeline.start_of_latest(self._sql, self.account.id, WINDOW)
        return BEGINNING if start is None else start


def _observed(sighted: list[tuple[int, walk.Sighting]]) -> list[_Example]:
    return _examples([(row, seen.observation()) for row, seen in sighted])


def _examples(observed: list[tuple[int, Observation]]) -> list[_Example]:
    starter = shipped_starter()
    wording = starter.wording([seen.terms for _, seen in observed])
    priors = starter.prior(np.stack([seen.features for _, seen in observed]), wording)
    return [
        (row, seen.features.tobytes(), seen.terms.tobytes(), prior.tobytes())
        for (row, seen), prior in zip(observed, priors, strict=True)
    ]
