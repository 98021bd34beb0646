"""A data folder: its store, its settings and its accounts, shared safely between threads and processes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from awkwardly.derive import stages
from awkwardly.derive.account import Account
from awkwardly.errors import NotFoundError
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.endings import ending_of
from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import FILE_NAME, ReplySet, load_reply_set
from awkwardly.store import accounts, endings, lookup, owner, timeline
from awkwardly.store.accounts import AccountRow
from awkwardly.store.database import Database
from awkwardly.store.envelope import arriving, short_id
from awkwardly.store.intake import find_copy
from awkwardly.store.sources import known_sources

DEFAULT_ACCOUNT = "default"


class Home:
    def __init__(self, folder: Path, me: tuple[Address, ...], only: str | None) -> None:
        self.folder, self.me, self.only = folder, me, only
        self.database = Database(folder)
        self._open: dict[str, Account] = {}
        self._reply_set: tuple[object, ReplySet] | None = None

    @property
    def reply_set(self) -> ReplySet:
        """The reply set as the owner's replies.toml has it now."""
        try:
            edited = (self.folder / FILE_NAME).stat()
            key = (edited.st_mtime_ns, edited.st_size)
        except OSError:
            key = None
        if self._reply_set is None or self._reply_set[0] != key:
            self._reply_set = key, load_reply_set(self.folder)
        return self._reply_set[1]

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent view of the store. If another version made its derived data, that is renewed first."""
        self.database.finish_purge()
        with self.database.reading() as sql:
            outdated = [row.name for row in accounts.every(sql) if stages.is_outdated(sql, row.id)]
            if not outdated:
                yield sql
                return
        with self.writing() as sql:
            for name in outdated:
                stages.renew(self.named(name))
        with self.database.reading() as sql:
            yield sql

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        self.database.finish_purge()
        try:
            with self.database.writing() as sql:
                yield sql
        except BaseException:
            self._open = {}  # The open accounts may hold what was just rolled back.
            raise

    def rows(self) -> list[AccountRow]:
        """The accounts in view: the one that was named, or all."""
        return [row for row in accounts.every(self.database.sql) if self.only in (None, row.name)]

    def in_view(self) -> list[Account]:
        self._require_account()
        return [self.account(row) for row in self.rows()]

    def _require_account(self) -> None:
        if self.only is not None and not self.rows():
            known = ", ".join(row.name for row in accounts.every(self.database.sql)) or "none yet"
            raise NotFoundError(f"there is no account {self.only!r}; this home has: {known}")

    def account(self, row: AccountRow) -> Account:
        known, sql, reply_set = self._open.get(row.name), self.database.sql, self.reply_set
        if known is None or known.row != row or known.sql is not sql or known.reply_set is not reply_set:
            known = self._open[row.name] = Account(sql, row, reply_set)
        return known

    def named(self, name: str) -> Account:
        return self.account(accounts.get(self.database.sql, name))

    def find(self, id: str) -> tuple[Account, int]:
        """A stored message's account and row."""
        self._require_account()
        row, name = lookup.find(self.database.sql, id, self.only)
        return self.named(name), row

    def copy_of(self, message: Message) -> tuple[str, str] | None:
        """The account and the id of a stored copy. Of several accounts, the one that it is addressed to counts."""
        sql, head, addressed = self.database.sql, arriving(message), self._row_for(message)
        for row in sorted(self.rows(), key=lambda each: each != addressed):
            known = find_copy(sql, row.id, head, message.message_id, message.text)
            if known and not lookup.is_erased(sql, known.row):
                return row.name, short_id(timeline.head_of(sql, known.row).key)
        return None

    def to_write(self, name: str) -> Account:
        """The account of that name, made if need be, and told the addresses that were given as the owner's."""
        sql = self.database.sql
        row = accounts.create(sql, name)
        if self.me and owner.declare(sql, row, self._me_in(row)):
            owner.refresh(sql, accounts.get(sql, name))
            row = accounts.get(sql, name)
        return self.account(row)

    def reader_of(self, message: Message) -> Account:
        """The account that a message belongs to. One addressed to none of several is judged by the starter alone."""
        row = self._row_for(message)
        if row is None:
            if accounts.every(self.database.sql):  # An empty home judges mail under any name.
                self._require_account()
            return self.account(AccountRow(0, "", owner=self.me))
        me = self._me_in(row)
        if not row.addresses.issuperset(canonical(each.email) for each in me):
            row = replace(row, owner=(*row.owner, *me))
        return self.account(row)

    def _me_in(self, row: AccountRow) -> tuple[Address, ...]:
        """`me` without the address of another person's account, whose requests must not pass for this owner's."""
        mine = {canonical(each.email) for each in self.me}
        if not mine or not row.owner or canonical(row.owner[0].email) in mine:
            return self.me
        name = first_name(row.owner[0])
        theirs = {
            canonical(other.owner[0].email)
            for other in accounts.every(self.database.sql)
            if name and other.owner and first_name(other.owner[0]) not in ("", name)
        }
        return tuple(each for each in self.me if canonical(each.email) not in theirs)

    def as_learned(self, message: Message) -> Message:
        """A message that is not stored, without any ending that its list or its sender is known to repeat."""
        if not ending_of(message):
            return message
        with self.reading() as sql:
            return endings.trimmed(sql, self.reader_of(message).row.id, message)

    def name_for_message(self, message: Message) -> str:
        row = self._row_for(message)
        return row.name if row else self.only or DEFAULT_ACCOUNT

    def name_for_source(self, location: str, address: str) -> str:
        """A known source stays in its account. A new login gets its own, so that two people's habits never mix."""
        if self.only is not None:
            return self.only
        known = [each.account for each in known_sources(self.database.sql) if each.location == location]
        same_owner = [row.name for row in self.rows() if address and _claim(row, address) == 0]
        login = location.partition("://")[2]  # as user@host, where the user's name is no address
        return next(iter(known + same_owner), address or login or DEFAULT_ACCOUNT)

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
    """How weakly an account owns an address: 0 if its mail shows that, 1 if only `me` says so, None if it does not."""
    email = canonical(address)
    if email not in row.addresses:
        return None
    return int(
        email != canonical(row.owner[0].email)
        and any(canonical(each.email) == email for each in row.declared)
    )
