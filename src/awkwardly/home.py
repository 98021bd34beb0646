"""A data folder: its store, its settings and its accounts, shared safely between threads and processes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from awkwardly.derive.account import Account, derivation
from awkwardly.errors import NotFoundError
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import ReplySet, load_reply_set
from awkwardly.store import accounts, lookup, owner
from awkwardly.store.accounts import AccountRow
from awkwardly.store.database import Database

DEFAULT_ACCOUNT = "default"


class Home:
    def __init__(self, folder: Path, me: tuple[Address, ...], only: str | None) -> None:
        self.folder, self.me, self.only = folder, me, only
        self.database = Database(folder)
        self._open: dict[str, Account] = {}

    @cached_property
    def reply_set(self) -> ReplySet:
        return load_reply_set(self.folder)

    @cached_property
    def wordings(self) -> str:
        """Changes when the owner edits their reply set."""
        return " ".join(str(path.stat().st_mtime_ns) for path in self.folder.glob("replies.toml"))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Derived data that another version made is made again first."""
        with self.database.reading() as sql:
            outdated = [row.name for row in accounts.every(sql) if row.derived_by not in ("", derivation())]
            if not outdated:
                yield sql
                return
        with self.writing() as sql:
            for name in outdated:
                self.named(name).learn_all()
        with self.database.reading() as sql:
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self.database.writing() as sql:
                yield sql
        except BaseException:
            self._open = {}  # they hold what was just rolled back
            raise

    def rows(self) -> list[AccountRow]:
        """The accounts in view: the one that was named, or all."""
        return [row for row in accounts.every(self.database.sql) if self.only in (None, row.name)]

    def in_view(self) -> list[Account]:
        rows = self.rows()
        if self.only is not None and not rows:
            known = ", ".join(row.name for row in accounts.every(self.database.sql)) or "none yet"
            raise NotFoundError(f"there is no account {self.only!r}; this home has: {known}")
        return [self.account(row) for row in rows]

    def account(self, row: AccountRow) -> Account:
        known = self._open.get(row.name)
        if known is None or known.row != row or known.sql is not self.database.sql:
            known = self._open[row.name] = Account(self.database.sql, row, self.reply_set)
        return known

    def named(self, name: str) -> Account:
        return self.account(accounts.get(self.database.sql, name))

    def find(self, id: str) -> tuple[Account, int]:
        """A stored message's account and row."""
        row, name = lookup.find(self.database.sql, id, self.only)
        return self.named(name), row

    def to_write(self, name: str) -> Account:
        """The account of that name, made if need be, and told the addresses that were given as the owner's."""
        sql = self.database.sql
        row = accounts.create(sql, name)
        if owner.declare(sql, row, self.me):
            owner.refresh(sql, accounts.get(sql, name))
            row = accounts.get(sql, name)
        return self.account(row)

    def reader_of(self, message: Message) -> Account:
        """The account that a message belongs to. Among several, one that cannot be placed gets none's habits."""
        row = self._row_for(message)
        if row is None:
            return self.account(AccountRow(0, "", owner=self.me))
        if not row.addresses.issuperset(canonical(each.email) for each in self.me):
            row = replace(row, owner=(*row.owner, *self.me))
        return self.account(row)

    def name_for_message(self, message: Message) -> str:
        row = self._row_for(message)
        return row.name if row else self.only or DEFAULT_ACCOUNT

    def name_for_source(self, location: str, address: str) -> str:
        """A source stays in its account. A login of its own gets an account of its own, so no wording crosses."""
        if self.only is not None:
            return self.only
        known = [each.account for each in accounts.sources(self.database.sql) if each.location == location]
        same_owner = [row.name for row in self.rows() if address and _claim(row, address) == 0]
        return next(iter(known + same_owner), address or DEFAULT_ACCOUNT)

    def _row_for(self, message: Message) -> AccountRow | None:
        rows = self.rows()
        if len(rows) == 1:
            return rows[0]
        for person in (Address(message.delivered_to), *message.to, *message.cc, message.sender):
            claims = [(claim, row) for row in rows if (claim := _claim(row, person.email)) is not None]
            best = [row for claim, row in claims if claim == min(claim for claim, _ in claims)]
            if len(best) == 1:
                return best[0]
        return None


def _claim(row: AccountRow, address: str) -> int | None:
    """0 for an address that the account itself shows, and 1 for one that was given as the owner's in general."""
    email = canonical(address)
    if email not in row.addresses:
        return None
    return int(
        email != canonical(row.owner[0].email)
        and any(canonical(each.email) == email for each in row.declared)
    )
