"""After new mail is stored: whose it is, and what answers what."""

import sqlite3
from typing import NamedTuple

from awkwardly.store import accounts, answers, links, owner
from awkwardly.store.accounts import AccountRow


class Settled(NamedTuple):
    account: AccountRow  # as it now is
    since: int | None  # the date from which its counters are out of date, if they are
    answered: list[int]  # the messages that were not known to have an answer before


def settle(sql: sqlite3.Connection, name: str, *, find_owner: bool) -> Settled:
    if find_owner:
        owner.refresh(sql, accounts.get(sql, name))
    account = accounts.get(sql, name)
    if account.changed_from is None:
        return Settled(account, None, [])
    since = links.relink(sql, account.id, account.changed_from)
    return Settled(account, since, answers.index(sql, account.id, since - links.CLOCK_ERROR))
