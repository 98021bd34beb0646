"""What a home shows across its accounts."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict
from datetime import date, datetime, timedelta
from types import MappingProxyType
from typing import TypeVar

from awkwardly import pool
from awkwardly.derive.readings import Readings
from awkwardly.derive.results import Results
from awkwardly.errors import InputError, LockedError
from awkwardly.home import Home
from awkwardly.inbox.owed import ListName, Owed, Row
from awkwardly.inbox.rows import DEFAULT_DELAY, LEAST_DELAY, inbox_item, moment, todo_item, waiting_item
from awkwardly.records import AccountStatus, InboxItem, LeftOut, Listing, Status, TodoItem, WaitingItem
from awkwardly.settings import LONGEST_LOOK_BACK
from awkwardly.store import accounts, timeline
from awkwardly.store.sources import known_sources

Item = TypeVar("Item")
SOON = timedelta(days=7)  # A deadline further away than this does not move a row up.


def inbox(home: Home, usual_days: float, days: float | None, only_needed: bool) -> Listing[InboxItem]:
    """In the order of what it costs to wait. With `days`, each list shows nothing older."""
    items = _listed(home, "inbox", usual_days, days, inbox_item, everything=not only_needed)
    soon = items.as_of.astimezone().date() + SOON
    items.sort(
        key=lambda item: (
            not item.needs_reply,
            not item.urgent,
            not item.vip,
            not (item.sensitive and item.asks),
            item.due if item.due and item.due <= soon else date.max,
            -item.times_asked,
            -item.reply,
            item.id,
        )
    )
    return items


def prepare_inbox(home: Home, days: float, begun: Mapping[str, Readings]) -> None:
    """Make and store all that needs an answer. Unlike a list, this waits for the write lock, for up to ten seconds."""
    with suppress(LockedError):
        _listed(home, "inbox", days, None, inbox_item, begun, patient=True)


def waiting(home: Home, usual_days: float, days: float | None) -> Listing[WaitingItem]:
    items = _listed(home, "waiting", usual_days, days, waiting_item)
    items.sort(key=lambda item: (not item.overdue, -_lateness(item, items.as_of), item.id))
    return items


def todo(home: Home, usual_days: float, days: float | None) -> Listing[TodoItem]:
    items = _listed(home, "todo", usual_days, days, todo_item)
    items.sort(key=lambda item: (item.kind != "bounce", item.due or date.max, item.date, item.id))
    return items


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


def _listed(
    home: Home,
    name: ListName,
    usual_days: float,
    days: float | None,
    record_of: Callable[[Owed, Row], Item],
    begun: Mapping[str, Readings] = MappingProxyType({}),
    patient: bool = False,
    everything: bool = False,
) -> Listing[Item]:
    if days is not None and not 0 < days <= LONGEST_LOOK_BACK:
        raise InputError(
            f"cannot look back {days:g} days; give a number above 0 and up to {LONGEST_LOOK_BACK}"
        )
    with pool.allowed(), home.reading():
        lists = [
            Owed(Results(each, begun.get(each.row.name)), name, days or usual_days, keeps=days is None)
            for each in home.in_view()
        ]
        items = [record_of(owed, row) for owed in lists for row in owed.rows(everything)]
    if any(owed.has_news for owed in lists):
        with nullcontext() if patient else home.database.impatient(), home.database.writing() as sql:
            for owed in lists:
                if row := accounts.named(sql, owed.results.account.row.name):
                    owed.save(home.account(row))
    latest = max(lists, key=lambda owed: owed.as_of, default=None)
    as_of, ended = (latest.as_of, latest.mail_ended) if latest else (int(time.time()), False)
    unfinished = any(owed.results.account.row.changed_from is not None for owed in lists)
    left_out = sum((Counter(asdict(owed.left_out)) for owed in lists), Counter[str]())
    return Listing(
        items,
        moment(as_of),
        ended,
        unfinished,
        LeftOut(**left_out),
        moment(latest.since if latest else as_of),
    )


def _lateness(item: WaitingItem, as_of: datetime) -> float:
    return (as_of - item.date).total_seconds() / max(item.usual_delay or DEFAULT_DELAY, LEAST_DELAY)
