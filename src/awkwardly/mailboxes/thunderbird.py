"""Thunderbird's folders. Only the index (.msf) of an IMAP folder has its flags, and knows what was removed.

The index is in the Mork format: names and values are entered in dictionaries and used by number, rows
are gathered in tables, and each later change is appended.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from awkwardly.mail.headers import message_ids
from awkwardly.mailboxes.copies import Copy, digest, message_id_of
from awkwardly.mailboxes.marks import mozilla_filing
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Filing, Role

MAIL_FOLDERS = ("Mail", "ImapMail")

_TEXT = r"(?:[^)\\]|\\[\s\S])*+"
_CELLS = rf"(?:\s++|\({_TEXT}\))*+"
# A minus before a row takes it out of its table; one before a table's number empties the table.
_TOKEN = re.compile(
    rf"""//.*+ | @\$\$[{{}}].*?@
    | <\s*+(?P<columns><\(a=c\)>\s*+(?://.*+)?)?(?P<dictionary>{_CELLS})>
    | \{{(?P<emptied>-)?[0-9A-F]++:(?P<table>\^?\w++)\s*+(?:\{{(?:\(k\^(?P<kind>\w++))?[^{{}}]*+\}})?
    | (?P<removed>-\s*+)?(?:\[-?)?(?P<id>[0-9A-F]++)(?::(?P<scope>\^?\w++))?(?:(?P<cells>{_CELLS})\])?
    | !\s*+[0-9A-F]++ | (?P<end>\}})""",
    re.VERBOSE,
)
_ENTRY = re.compile(rf"\(([0-9A-F]++)\s*+=({_TEXT})\)")
_CELL = re.compile(rf"\(\^([0-9A-F]++)\s*+([=^])({_TEXT})\)")
_ESCAPE = re.compile(r"\\\r?\n|\\(.)|\$([0-9A-F]{2})")
_MESSAGES, _TABLE_OF_MESSAGES = "ns:msg:db:row:scope:msgs:all", "ns:msg:db:table:kind:msgs"


def is_thunderbird_profile(path: Path) -> bool:
    return (path / "prefs.js").is_file() and any((path / name).is_dir() for name in MAIL_FOLDERS)


def is_thunderbird_folder(path: Path) -> bool:
    """An account's folder may lie outside the profile, and is then known by its index."""
    return Path(f"{path}.msf").is_file() or any(map(is_thunderbird_profile, (path, *path.parents)))


def index_of(folder: Path) -> Path | None:
    """The index beside an IMAP folder's mbox or maildir. Local folders keep their flags in their messages."""
    index = Path(f"{folder}.msf")
    return index if "ImapMail" in folder.parts and index.is_file() else None


def index_stamp(folder: Path) -> str:
    """Changes whenever the index does."""
    status = index.stat() if (index := index_of(folder)) else None
    return f" {status.st_size} {status.st_mtime_ns}" if status else ""


class Index:
    """The roles and flags in a folder's .msf file. If that is missing or has no table of messages, none change."""

    def __init__(self, folder: Path, role: Role) -> None:
        path = index_of(folder)
        rows = _message_rows(path.read_text("latin-1")) if path and role not in UNREAD else None
        self._filings = None if rows is None else dict(_filings(rows, role))

    @property
    def digest(self) -> str:
        """A digest of each message's role and flags. Marking a message as read does not change it."""
        return "" if self._filings is None else digest(ascii(sorted(self._filings.items())).encode())

    def refiled(self, copy: Copy) -> Copy:
        if self._filings is None or not (name := message_id_of(copy.raw)):
            return copy
        return copy._replace(filing=self._filings.get(name, Filing(Role.TRASH)))


def _filings(rows: list[dict[str, str]], role: Role) -> Iterator[tuple[str, Filing]]:
    """Each Message-ID with its filing. Deleted copies come first, so that in a dict a live copy replaces them."""
    found = []
    for row in rows:
        name = _ESCAPE.sub(
            lambda one: one[1] or (chr(int(one[2], 16)) if one[2] else ""), row.get("message-id", "")
        )
        flags = int(row["flags"], 16) if re.fullmatch("[0-9a-fA-F]+", row.get("flags", "")) else 0
        for each in message_ids(f"<{name.encode('latin-1').decode(errors='replace')}>")[:1]:
            found.append((each, mozilla_filing(flags, role)))
    yield from sorted(found, key=lambda each: each[1].role is not Role.TRASH)


def _message_rows(mork: str) -> list[dict[str, str]] | None:
    """The flags and the Message-ID of each row that the table of messages holds in the end."""
    columns: dict[str, str] = {}
    values: dict[str, str] = {}
    rows: dict[str, dict[str, str]] = {}
    members: set[str] | None = None
    table_scope, in_messages = "", False
    if (begun := mork.rfind("@$${")) > mork.rfind("@$$}"):  # a change that is being written just now
        mork = mork[:begun]
    for token in _TOKEN.finditer(mork):
        if token["dictionary"]:
            (columns if token["columns"] else values).update(_ENTRY.findall(token["dictionary"]))
        elif token["end"]:
            table_scope, in_messages = "", False
        elif token["table"]:
            table_scope, in_messages = token["table"], columns.get(token["kind"]) == _TABLE_OF_MESSAGES
            if in_messages and (members is None or token["emptied"]):
                members = set()
        elif token["id"] and columns.get((token["scope"] or table_scope)[1:]) == _MESSAGES:
            row = rows.setdefault(token["id"], {})
            for column, form, value in _CELL.findall(token["cells"] or ""):
                if columns.get(column) in ("flags", "message-id"):
                    row[columns[column]] = value if form == "=" else values.get(value, "")
            if in_messages and members is not None:
                (members.discard if token["removed"] else members.add)(token["id"])
    return None if members is None else [rows[each] for each in members]
