"""After sources have been read: erasing the mail that they no longer hold."""

from collections.abc import Sequence
from contextlib import suppress

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.source import HasJunk, Source
from awkwardly.store import departures
from awkwardly.store.database import Database


def erase_departed(database: Database, read: Sequence[Source]) -> None:
    """Junk is never read, so mail that went there has vanished like deleted mail. Its Message-ID tells them apart."""
    with database.reading() as sql:
        if not departures.pending(sql):
            return
        left = departures.sources_left(sql)
    junk_ids: set[str] = set()
    for source in read:
        if source.location in left and isinstance(source, HasJunk):
            with suppress(MailboxError):  # Its text is erased all the same.
                junk_ids |= source.junk_ids()
    with database.writing() as sql:
        departures.settle(sql, {source.location for source in read}, junk_ids - {""})
