"""What a home shows across its accounts."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from awkwardly import pool
from awkwardly.derive.readings import WORTH_HELP, Readings
from awkwardly.derive.results import Results
from awkwardly.errors import InputError, LockedError
from awkwardly.home import Home
from awkwardly.inbox.owed import BATCH, ListName, Owed, Row
from awkwardly.inbox.rows import DEFAULT_DELAY, LEAST_DELAY, inbox_item, moment, todo_item, waiting_item
from awkwardly.records import (
    AccountStatus,
    InboxItem,
    LeftOut,
    Listing,
    ListProgress,
    Status,
    TodoItem,
    WaitingItem,
)
from awkwardly.settings import LONGEST_LOOK_BACK
from awkwardly.store import accounts, timeline
from awkwardly.store.sources import known_sources

Item = TypeVar("Item")
Progress: TypeAlias = Callable[[ListProgress], None]
SOON = timedelta(days=7)  # A deadline further away than this does not move a row up.
MANY_OLDER = 300  # messages before the usual window; with so many, that window's rows are given ahead


def inbox(
    home: Home,
    usual_days: float,
    days: float | None,
    only_needed: bool,
    suggest_for_all: bool,
    progress: Progress,
) -> Listing[InboxItem]:
    """With `days`, each list shows nothing older."""
    record_of = partial(inbox_item, always_suggest=suggest_for_all)
    lister = _Lister(home, "inbox", record_of, _by_cost_of_waiting, progress, everything=not only_needed)
    return lister.make(usual_days, days)


def prepare_inbox(home: Home, days: float, begun: Mapping[str, Readings]) -> None:
    """Make and store all that needs an answer. Unlike a list, this waits for the write lock."""
    with suppress(LockedError):
        _Lister(home, "inbox", inbox_item, _by_cost_of_waiting, begun=begun, patient=True).make(days)


def waiting(home: Home, usual_days: float, days: float | None, progress: Progress) -> Listing[WaitingItem]:
    return _Lister(home, "waiting", waiting_item, _by_lateness, progress).make(usual_days, days)


def todo(home: Home, usual_days: float, days: float | None, progress: Progress) -> Listing[TodoItem]:
    return _Lister(home, "todo", todo_item, _by_day, progress).make(usual_days, days)


def status(home: Home) -> Status:
    found = []
    with home.reading() as sql:
        sources = known_sources(sql)
        for row in (account.row for account in home.in_view()):
            span = timeline.span(sql, row.id)
            found.append(
                AccountStatus(
                    account=row.name,
                    owner=tuple(each.email for each in row.owner),
                    sources=tuple(each.location for each in sources if each.account == row.name),
                    **timeline.totals(sql, row.id)._asdict(),
                    first=moment(span[0]) if span else None,
                    last=moment(span[1]) if span else None,
                    unfinished=row.changed_from is not None,
                )
            )
    return Status(str(home.folder), home.database.size(), tuple(found))


@dataclass
class _Lister(Generic[Item]):
    """Makes one list. It leaves the store after each batch and saves its work, so a long list can be given up."""

    home: Home
    name: ListName
    record_of: Callable[[Owed, Row], Item]
    order: Callable[[Item, datetime], tuple[Any, ...]]
    progress: Progress = lambda _: None
    everything: bool = False
    begun: Mapping[str, Readings] = field(default_factory=dict)
    patient: bool = False  # It waits for the write lock.
    _accounts: list[Owed] = field(default_factory=list)
    _items: list[Item] = field(default_factory=list)
    _total: int = 0
    _is_long: bool = False  # Only then is its progress told.

    def make(self, usual_days: float, days: float | None = None) -> Listing[Item]:
        if days is not None and not 0 < days <= LONGEST_LOOK_BACK:
            raise InputError(
                f"cannot look back {days:g} days; give a number above 0 and up to {LONGEST_LOOK_BACK}"
            )
        with self.home.reading():
            for account in self.home.in_view():
                results = Results(account, self.begun.get(account.row.name))
                self._accounts.append(Owed(results, self.name, days or usual_days, keeps=days is None))
            self._total = self._pending
            recent = {each: each.pending_within(usual_days) for each in self._accounts if days}
        with pool.allowed():
            if recent and self._total - sum(map(len, recent.values())) >= MANY_OLDER:
                self._is_long = True
                for owed, messages in recent.items():
                    self._go_through(owed, messages)
                self.progress(
                    ListProgress(self._total - self._pending, self._total, self._so_far(usual_days))
                )
            for owed in self._accounts:
                self._go_through(owed, list(owed.pending))
        return self._so_far(days or usual_days)

    @property
    def _pending(self) -> int:
        return sum(len(each.pending) for each in self._accounts)

    def _go_through(self, owed: Owed, messages: list[int]) -> None:
        for start in range(0, len(messages), BATCH):
            with self.home.reading():
                if not self._resume(owed):
                    return
                batch = owed.take(messages[start : start + BATCH])
                self._is_long |= owed.read_ahead(batch, self.everything) >= WORTH_HELP
                for done, conversation in enumerate(batch, self._total - self._pending - len(batch)):
                    if self._is_long:
                        self.progress(ListProgress(done, self._total))
                    self._items += (
                        self.record_of(owed, row) for row in owed.rows(conversation, self.everything)
                    )
            if owed.has_news:
                self._save(owed)

    def _resume(self, owed: Owed) -> bool:
        """False if its account has been forgotten meanwhile."""
        if row := accounts.named(self.home.database.sql, owed.results.account.row.name):
            owed.resume(self.home.account(row))
        return row is not None

    def _save(self, owed: Owed) -> None:
        database = self.home.database
        with nullcontext() if self.patient else database.impatient(), database.writing() as sql:
            if row := accounts.named(sql, owed.results.account.row.name):
                owed.save(self.home.account(row))

    def _so_far(self, days: float) -> Listing[Item]:
        latest = max(self._accounts, key=lambda owed: owed.as_of, default=None)
        as_of = moment(latest.as_of if latest else int(time.time()))
        left_out = sum((Counter(asdict(owed.left_out)) for owed in self._accounts), Counter[str]())
        return Listing(
            sorted(self._items, key=lambda item: self.order(item, as_of)),
            as_of,
            bool(latest and latest.mail_ended),
            any(owed.unfinished for owed in self._accounts),
            LeftOut(**left_out),
            moment(latest.start_of(days)) if latest else as_of,
        )


def _by_cost_of_waiting(item: InboxItem, as_of: datetime) -> tuple[Any, ...]:
    is_due_soon = item.due and item.due <= as_of.astimezone().date() + SOON
    return (
        not item.needs_reply,
        not item.urgent,
        not item.vip,
        not (item.sensitive and item.asks),
        item.due if is_due_soon else date.max,
        -item.times_asked,
        -item.reply,
        item.id,
    )


def _by_lateness(item: WaitingItem, as_of: datetime) -> tuple[Any, ...]:
    lateness = (as_of - item.date).total_seconds() / max(item.usual_delay or DEFAULT_DELAY, LEAST_DELAY)
    return not item.overdue, -lateness, item.id


def _by_day(item: TodoItem, as_of: datetime) -> tuple[Any, ...]:
    return item.kind != "bounce", item.due or date.max, item.date, item.id
