"""Accounts, their sources, and the marks that say how much of their derived data is still good."""

import json
import sqlite3
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address

BEGINNING = -(2**62)


@dataclass(frozen=True)
class AccountRow:
    id: int
    name: str
    declared: tuple[Address, ...] = ()
    owner: tuple[Address, ...] = ()  # the most used first
    changed_from: int | None = None
    derived_by: str = ""
    revision: int = 0

    @cached_property
    def addresses(self) -> frozenset[str]:
        return frozenset(canonical(address.email) for address in self.owner)


class KnownSource(NamedTuple):
    account: str
    location: str
    options: dict[str, Any]


def every(sql: sqlite3.Connection) -> list[AccountRow]:
    def addresses(encoded: str) -> tuple[Address, ...]:
        return tuple(map(Address._make, json.loads(encoded)))

    return [
        AccountRow(row, name, addresses(declared), addresses(owner), *marks)
        for row, name, declared, owner, *marks in sql.execute("SELECT * FROM accounts ORDER BY id")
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


def mark_derived(sql: sqlite3.Connection, account: int, version: str) -> None:
    sql.execute(
        "UPDATE accounts SET changed_from = NULL, derived_by = ?, revision = revision + 1 WHERE id = ?",
        (version, account),
    )


def remember_source(
    sql: sqlite3.Connection, account: int, location: str, options: dict[str, Any], login: str
) -> int:
    (source,) = sql.execute(
        "INSERT INTO sources (account, location, options, owner) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET options = excluded.options RETURNING id",
        (account, location, json.dumps(options), login),
    ).fetchone()
    return int(source)


def sources(sql: sqlite3.Connection) -> list[KnownSource]:
    rows = sql.execute(
        "SELECT name, location, options FROM sources JOIN accounts ON accounts.id = account ORDER BY sources.id"
    )
    return [KnownSource(account, location, json.loads(options)) for account, location, options in rows]
