"""What a home shows across its accounts."""

import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from types import MappingProxyType
from typing import TypeVar

from awkwardly import pool
from awkwardly.derive.readings import Readings
from awkwardly.errors import InputError, LockedError
from awkwardly.home import Home
from awkwardly.inbox.rows import Lister, lateness, moment
from awkwardly.records import AccountStatus, InboxItem, Listing, Status, WaitingItem
from awkwardly.settings import LONGEST_LOOK_BACK
from awkwardly.store import accounts, timeline
from awkwardly.store.sources import known_sources

Item = TypeVar("Item")


def inbox(home: Home, days: float, only_needed: bool) -> Listing[InboxItem]:
    with pool.allowed():
        items = _listed(home, days, lambda lister: lister.inbox(only_needed))
    items.sort(key=lambda item: (not item.needs_reply, -item.reply, item.id))
    return items


def prepare_inbox(home: Home, days: float, begun: Mapping[str, Readings]) -> None:
    """Make and store all that `inbox` shows. Unlike a list, this waits for the write lock, for up to ten seconds."""
    with suppress(LockedError):
        _listed(home, days, lambda lister: lister.inbox(only_needed=False), begun, patient=True)


def waiting(home: Home, days: float) -> Listing[WaitingItem]:
    items = _listed(home, days, Lister.waiting)
    items.sort(key=lambda item: (-lateness(item, items.as_of), item.id))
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
    days: float,
    rows_of: Callable[[Lister], list[Item]],
    begun: Mapping[str, Readings] = MappingProxyType({}),
    patient: bool = False,
) -> Listing[Item]:
    if not 0 < days <= LONGEST_LOOK_BACK:
        raise InputError(
            f"cannot look back {days:g} days; give a number above 0 and up to {LONGEST_LOOK_BACK}"
        )
    with home.reading():
        listers = [Lister(each, days, begun.get(each.row.name)) for each in home.in_view()]
        items = [item for lister in listers for item in rows_of(lister)]
    if any(lister.results.unsaved for lister in listers):
        with nullcontext() if patient else home.database.impatient(), home.database.writing() as sql:
            for lister in listers:
                if row := accounts.named(sql, lister.account.row.name):
                    lister.results.save(home.account(row))
    latest = max(listers, key=lambda lister: lister.as_of, default=None)
    as_of, ended = (latest.as_of, latest.mail_ended) if latest else (int(time.time()), False)
    return Listing(
        items, moment(as_of), ended, any(each.account.row.changed_from is not None for each in listers)
    )
