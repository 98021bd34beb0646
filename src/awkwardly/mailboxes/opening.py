"""From what the user typed to a source of mail. The location's scheme decides which kind of source it is."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.files import FileSource
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.source import Source

_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+]{1,15})://")
_ADDRESS = re.compile(r"[^\s@/\\]++@(?:[\w-]++\.)++(?!eml|mbox|msg|pst|zip|t?gz)\w++")
_PATH = ""  # the scheme of a file or a folder


def _files(location: str, since: int | None, login: Login) -> Source:
    return FileSource(Path(os.path.realpath(os.path.expanduser(location))), since)  # noqa: PTH111 - never raises


def _imap(location: str, since: int | None, login: Login) -> Source:
    from awkwardly.mailboxes.imap.address import parse_server
    from awkwardly.mailboxes.imap.connection import Connection
    from awkwardly.mailboxes.imap.source import ImapSource

    return ImapSource(Connection(parse_server(location), login), since)


_SCHEMES: dict[str, Callable[[str, int | None, Login], Source]] = {
    _PATH: _files,
    "imap": _imap,
    "imaps": _imap,
}


def _scheme_of(location: str | os.PathLike[str]) -> str:
    """A bare address means an IMAP account, unless a file or folder has that name."""
    if not isinstance(location, str):
        return _PATH
    if url := _URL.match(location):
        return url[1].lower()
    return "imaps" if _ADDRESS.fullmatch(location) and not os.path.lexists(location) else _PATH


def is_remote(location: str | os.PathLike[str]) -> bool:
    """Whether the location names an account on a server."""
    return _scheme_of(location) != _PATH


def source_at(
    location: str | os.PathLike[str], *, since: datetime | None = None, login: Login | None = None
) -> Source:
    """The source that a location names, whether or not its mail is still there."""
    text, scheme = os.fspath(location), _scheme_of(location)
    if not text or "\0" in text:
        raise MailboxError(f"{text!r} names no mail: give a path or an IMAP account")
    if scheme not in _SCHEMES:
        raise MailboxError(
            f"{scheme}:// is not a kind of mailbox: give a path, or an account like"
            " imaps://me@example.com@imap.example.com"
        )
    return _SCHEMES[scheme](text, int(since.timestamp()) if since else None, login or Login())


def open_source(
    location: str | os.PathLike[str], *, since: datetime | None = None, login: Login | None = None
) -> Source:
    """The mail at a path or in an account, from `since` on. A path is checked, but no server is contacted yet."""
    source = source_at(location, since=since, login=login)
    source.check()
    return source


def open_with_options(
    location: str, options: Mapping[str, Any], prompt: Callable[[str], str] | None
) -> Source:
    """A source with the options that the store keeps for it, whether or not its mail is still there."""
    since = datetime.fromisoformat(options["since"]) if "since" in options else None
    return source_at(location, since=since, login=Login.from_json(options, prompt))
