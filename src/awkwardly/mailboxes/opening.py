"""From what the user typed to a source of mail."""

import os
from datetime import datetime
from pathlib import Path

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.files import FileSource
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.source import Source


def open_source(
    location: str | os.PathLike[str], *, since: datetime | None = None, login: Login | None = None
) -> Source:
    """The mail at a path or in an IMAP account, from `since` on. No server is contacted yet."""
    text = os.fspath(location)
    if not text:
        raise MailboxError("the source is an empty string: give a path or an IMAP account")
    source = FileSource(
        Path(os.path.realpath(Path(text).expanduser())), int(since.timestamp()) if since else None
    )
    source.check()
    return source
