"""From what the user typed to a source of mail."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.files import FileSource
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.maildir_writing import MaildirWriter
from awkwardly.mailboxes.source import Source
from awkwardly.mailboxes.writing import Writer

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]{1,15}://")
_ADDRESS = re.compile(r"[^\s@/\\]++@(?:[\w-]++\.)++(?!eml|mbox|msg|pst|zip|t?gz)\w++")


def is_account(location: str | os.PathLike[str]) -> bool:
    """Whether this names an IMAP account. A file or folder that is named like an address stays one."""
    if not isinstance(location, str):
        return False
    return bool(_URL.match(location) or (_ADDRESS.fullmatch(location) and not os.path.lexists(location)))


def open_source(
    location: str | os.PathLike[str], *, since: datetime | None = None, login: Login | None = None
) -> Source:
    """The mail at a path or in an IMAP account, from `since` on. No server is contacted yet."""
    text, earliest = os.fspath(location), int(since.timestamp()) if since else None
    if not text or "\0" in text:
        raise MailboxError(f"{text!r} names no mail: give a path or an IMAP account")
    if is_account(location):
        from awkwardly.mailboxes.imap.address import parse_server
        from awkwardly.mailboxes.imap.connection import Connection
        from awkwardly.mailboxes.imap.sync import ImapSource

        return ImapSource(Connection(parse_server(text), login or Login()), earliest)
    source = FileSource(Path(os.path.realpath(os.path.expanduser(text))), earliest)  # noqa: PTH111 - never raises
    source.check()
    return source


def is_writable(location: str) -> bool:
    return is_account(location) or bool(MaildirWriter(Path(location)).maildirs())


@contextlib.contextmanager
def writer_for(source: Source) -> Iterator[Writer | None]:
    """The way to change a source, or None for an export. An account stays connected meanwhile."""
    if isinstance(source, FileSource):
        writer = MaildirWriter(source.path)
        yield writer if writer.maildirs() else None
        return
    from awkwardly.mailboxes.imap.sync import ImapSource
    from awkwardly.mailboxes.imap.writing import ImapWriter

    assert isinstance(source, ImapSource)
    source.stays_connected = True
    try:
        yield ImapWriter(source.connection)
    finally:
        source.stays_connected = False
        source.connection.close()


def forget_password(location: str) -> None:
    """Take an account's password out of the system's keyring, if it is there."""
    if is_account(location):
        from awkwardly.mailboxes.imap import address, secrets

        secrets.forget_password(address.parse_server(location))
