"""After new mail is stored: whose it is, and what answers what."""

import sqlite3

from awkwardly.history import accounts, answers, links, owner
from awkwardly.history.accounts import AccountRow


def settle(sql: sqlite3.Connection, name: str, *, find_owner: bool) -> tuple[AccountRow, int | None]:
    """The account as it now is, and the date from which its counters are out of date, if they are."""
    if find_owner:
        owner.refresh(sql, accounts.get(sql, name))
    account = accounts.get(sql, name)
    if account.changed_from is None:
        return account, None
    since = links.relink(sql, account.id, account.changed_from)
    answers.index(sql, account.id, since - links.CLOCK_ERROR)
    return account, since
