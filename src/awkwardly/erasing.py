"""`forget`: from the store, its derived data, its files and the keyring."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from awkwardly import pool
from awkwardly.derive import stages
from awkwardly.errors import InputError, MailboxError
from awkwardly.home import Home
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address
from awkwardly.mailboxes.opening import is_remote, source_at
from awkwardly.settings import expanded
from awkwardly.store import accounts, forgetting, purging
from awkwardly.store.accounts import AccountRow
from awkwardly.store.sources import KnownSource, known_sources
from awkwardly.store.survey import survey

# A writer that waits for the lock tries again every tenth of a second, so a pause this long gives it its turn.
TURN_SECONDS = 0.15


@pool.allowed()
def forget(home: Home, senders: Sequence[Address], location: str | None) -> int:
    """Erase these senders or this source or, with neither, everything."""
    with home.reading() as sql:
        _check_reach(home, accounts.every(sql), senders, location)
    surveys = [survey(home.database, each.email) for each in senders]
    with home.writing() as sql:
        known = {each.location for each in known_sources(sql)}
        if senders:
            count = sum(forgetting.forget_sender(sql, each.sender, each.found(sql)) for each in surveys)
        else:
            count = forgetting.forget_source(sql, location) if location else forgetting.forget_everything(sql)
        for row in accounts.every(sql):
            stages.renew(home.account(row))
        # This comes before the commit, after which nothing would say whose secret is still to be removed.
        for each in known - {each.location for each in known_sources(sql)}:
            source_at(each).forget_secret()
        purging.order(sql)
    time.sleep(TURN_SECONDS)
    home.database.purge()
    return count


def _check_reach(
    home: Home, rows: list[AccountRow], senders: Sequence[Address], location: str | None
) -> None:
    if location is None and any(home.only not in (None, row.name) for row in rows):
        raise InputError("this would reach every account; leave out --account, or forget one of its sources")
    if own := [each.email for each in senders if any(canonical(each.email) in row.addresses for row in rows)]:
        raise InputError(
            f"{own[0]} is your own address; forget a source as `awkwardly status` lists it, or --all"
        )


def source_named(home: Home, typed: str | os.PathLike[str], known: Sequence[KnownSource]) -> str | None:
    meant = {str(expanded(typed).resolve())}
    if is_remote(typed):
        with suppress(MailboxError):  # an address of no known provider
            meant.add(source_at(typed).location)
    with home.reading() as sql:
        forgotten = [each for each in sorted(meant) if forgetting.Forgotten.load(sql).includes_source(each)]
    return next(iter([each.location for each in known if each.location in meant] + forgotten), None)
