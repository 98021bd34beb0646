"""Invented mail, and a stand-in for the store's side of a source."""

import re
import subprocess
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import Arrived, Cursor, Gone, Refiled

ME = "me@example.com"
NOW = datetime.now(UTC).replace(microsecond=0)


def letter(name, body="Hello.\n", *, sender="Dana <dana@example.org>", to=ME, days_ago=1, headers=""):
    """A message whose subject and id are `name`."""
    return (
        f"{headers}From: {sender}\nTo: {to}\nSubject: {name}\nMessage-ID: <{name}@example.org>\n"
        f"Date: {format_datetime(NOW - timedelta(days=days_ago))}\n\n{body}"
    ).encode()


def as_mbox(*messages):
    line = b"From dana@example.org Mon Jan  5 10:00:00 2026\n"
    return b"".join(line + re.sub(rb"(?m)^(>*From )", rb">\1", raw) + b"\n" for raw in messages)


def make_maildir(path, files=()):
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir(parents=True, exist_ok=True)
    for name, raw in dict(files).items():
        (path / name).write_bytes(raw)
    return path


class Ledger:
    """Keeps what a source has given, as the store does."""

    def __init__(self):
        self.positions, self.filings, self.raws = {}, defaultdict(dict), {}

    def cursors(self):
        return dict(self.positions)

    def copies(self, folder):
        return dict(self.filings[folder])

    def note(self, change):
        if isinstance(change, Arrived):
            self.raws[change.folder, change.key] = change.raw
        if isinstance(change, Arrived | Refiled):
            self.filings[change.folder][change.key] = change.filing
        elif isinstance(change, Gone) and change.key is None:
            self.filings[change.folder].clear()
        elif isinstance(change, Gone):
            self.filings[change.folder].pop(change.key, None)
        elif isinstance(change, Cursor):
            self.positions[change.folder] = change.position
        return change

    def read(self, location, **options):
        """The changes since the last reading, without the cursors."""
        changes = [self.note(change) for change in open_source(location, **options).changes(self)]
        return [change for change in changes if not isinstance(change, Cursor)]

    def filed(self):
        """How each message that is there now, and whose bytes were given, is filed."""
        return {
            subject_of(self.raws[folder, key]): filing
            for folder, filings in self.filings.items()
            for key, filing in filings.items()
            if self.raws[folder, key]
        }


def subject_of(raw):
    return raw.partition(b"Subject: ")[2].splitlines()[0].decode()


def arrivals(changes):
    return [subject_of(change.raw) for change in changes if isinstance(change, Arrived) and change.raw]


def as_emlx(raw, flags=0, count=None):
    plist = f"<key>date-received</key><integer>1767607200</integer><key>flags</key><integer>{flags}</integer>"
    return b"%-10d\n%s" % (count or len(raw), raw) + (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>{plist}</dict></plist>'.encode()
    )


def labelled(raw, labels):
    """The message as Google Takeout gives it."""
    return f"X-GM-THRID: 1\nX-Gmail-Labels: {labels}\n".encode() + raw


def filed(location):
    ledger = Ledger()
    ledger.read(location)
    return ledger.filed()


def traces(home, *words):
    """Those of the words that stand in any file of a home. Closing a store's file here would drop its locks."""
    files = [path for path in home.rglob("*") if path.is_file()]
    stored = subprocess.run(["cat", *files], capture_output=True, check=True).stdout.lower()
    return [word for word in words if word.encode() in stored]
