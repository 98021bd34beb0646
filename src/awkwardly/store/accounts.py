"""Accounts, and the date from which each one's mail has changed."""

import json
import sqlite3
import time
from dataclasses import dataclass
from functools import cached_property

from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address

BEGINNING = -(2**62)


@dataclass(frozen=True)
class AccountRow:
    id: int
    name: str
    declared: tuple[Address, ...] = ()
    owner: tuple[Address, ...] = ()  # the most used first
    changed_from: int | None = None  # the earliest date of mail that the stages have not taken in yet
    revision: int = 0  # rises with every change, so that other processes can tell that their caches are old

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset(canonical(address.email) for address in self.owner)


def every(sql: sqlite3.Connection) -> list[AccountRow]:
    def addresses(encoded: str) -> tuple[Address, ...]:
        return tuple(map(Address._make, json.loads(encoded)))

    rows = sql.execute("SELECT id, name, declared, owner, changed_from, revision FROM accounts ORDER BY id")
    return [
        AccountRow(row, name, addresses(declared), addresses(owner), *marks)
        for row, name, declared, owner, *marks in rows
    ]


def named(sql: sqlite3.Connection, name: str) -> AccountRow | None:
    return next((account for account in every(sql) if account.name == name), None)


def get(sql: sqlite3.Connection, name: str) -> AccountRow:
    """An account that is known to exist, as it now is."""
    account = named(sql, name)
    assert account is not None
    return account


def create(sql: sqlite3.Connection, name: str) -> AccountRow:
    # Revisions start from the clock, so that an account that is erased and made again is never taken for the old one.
    sql.execute(
        "INSERT OR IGNORE INTO accounts (name, revision) VALUES (?, ?)", (name, time.time_ns() // 10**6)
    )
    return get(sql, name)


def touch(sql: sqlite3.Connection, account: int) -> None:
    sql.execute("UPDATE accounts SET revision = revision + 1 WHERE id = ?", (account,))


def mark_changed(sql: sqlite3.Connection, account: int, date: int) -> None:
    sql.execute(
        "UPDATE accounts SET changed_from = min(ifnull(changed_from, :date), :date), revision = revision + 1"
        " WHERE id = :account",
        {"date": date, "account": account},
    )


def mark_current(sql: sqlite3.Connection, account: int) -> None:
    sql.execute("UPDATE accounts SET changed_from = NULL, revision = revision + 1 WHERE id = ?", (account,))
