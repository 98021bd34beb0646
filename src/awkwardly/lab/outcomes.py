"""True labels: received mail and what its owner did with it, found from Sent just as the product finds them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

from awkwardly import pool
from awkwardly.mail.message import Message
from awkwardly.mailboxes.opening import open_source
from awkwardly.ranking.personal import settled
from awkwardly.records import Action, Learned
from awkwardly.store import accounts, contents, links, owner, timeline
from awkwardly.store.accounts import BEGINNING, AccountRow
from awkwardly.store.database import Database
from awkwardly.store.timeline import Fate
from awkwardly.sync.changes import Sync


class Labelled(NamedTuple):
    mailbox: str
    message: Message
    action: Action


def is_held_out(mailbox: str) -> bool:
    """Two mailboxes in five never teach the encoder who answers, so that triage can learn how far to trust it."""
    return crc32(mailbox.encode()) % 5 < 2


def mailboxes_in(corpus: Path) -> list[Path]:
    """A corpus is a folder with one mailbox, of any kind that `learn` reads, for each owner."""
    return sorted(path for path in corpus.iterdir() if not path.name.startswith("."))


@contextmanager
def linked(mailbox: Path, stores: Path | None = None) -> Iterator[tuple[sqlite3.Connection, AccountRow]]:
    """The mailbox in a store with its replies linked. A store under `stores` is kept, and read only once."""
    with (
        TemporaryDirectory() as scratch,
        closing(Database((stores or Path(scratch)) / mailbox.name)) as database,
    ):
        with pool.allowed():
            list(Sync(database, "owner", open_source(mailbox), {}, Learned()).run(lambda _: None))
        with database.writing() as sql:
            owner.refresh(sql, accounts.get(sql, "owner"))
            account = accounts.get(sql, "owner")
            if account.changed_from is not None:
                links.relink(sql, account.id, account.changed_from)
            accounts.mark_current(sql, account.id)
        with database.reading() as sql:
            yield sql, account


def known_fates(sql: sqlite3.Connection, account: AccountRow) -> dict[int, Fate]:
    """By row, the received messages for which silence would have meant "no"."""
    fates = timeline.fates(sql, account.id)
    _, end = timeline.span(sql, account.id) or (0, 0)
    clear = settled([fate.date for fate in fates], timeline.sent_dates(sql, account.id, BEGINNING), end)
    return {fate.row: fate for fate, known in zip(fates, clear, strict=True) if known}


def outcomes(corpus: Path, stores: Path | None = None) -> Iterator[Labelled]:
    for mailbox in mailboxes_in(corpus):
        with linked(mailbox, stores) as (sql, account):
            for row, fate in known_fates(sql, account).items():
                yield Labelled(mailbox.name, contents.load(sql, row), fate.action)
