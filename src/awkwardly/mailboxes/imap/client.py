"""IMAPClient with a FETCH that takes ranges and keeps up with a local server."""

import re
from collections.abc import Iterable
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError
from imapclient.response_parser import parse_fetch_response

_ITEM = re.compile(
    rb"""([A-Z][\w.-]*+(?:\[[^\]]*+\])?)[ ](?:
        "((?:[^"\\]|\\.)*+)" | \(((?:[^()"]|"(?:[^"\\]|\\.)*+")*+)\) | \{(\d++)\}$ | ([^ ()]++)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPE = re.compile(rb"\\(.)")

Row = dict[bytes, bytes]  # by item name; a list such as FLAGS stays as the text between its parentheses


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._imap.debug = 0  # else every line, mail included, is formatted for a log

    def rows(self, uids: str, items: str, modifier: str | None = None) -> dict[int, Row]:
        """Flat items by UID. IMAPClient's parser reads a character at a time and takes ten times as long."""
        return rows_of(self._fetch(uids, items, modifier))

    def structures(self, uids: str) -> dict[int, Any]:
        found = parse_fetch_response(self._fetch(uids, "BODYSTRUCTURE"))
        return {uid: row[b"BODYSTRUCTURE"] for uid, row in found.items() if b"BODYSTRUCTURE" in row}

    def _fetch(self, uids: str, items: str, modifier: str | None = None) -> list[Any]:
        self._imap.untagged_responses.pop("FETCH", None)  # what is left of a command that failed
        # As IMAPClient's own fetch does it: in Python 3.14, imaplib's uid() takes no modifier.
        answer = self._imap._simple_command("UID", "FETCH", uids, f"({items})", modifier)
        status, data = self._imap._untagged_response(*answer, "FETCH")
        if status != "OK":
            raise IMAPClientError(data[-1].decode(errors="replace"))
        return list(data)


def rows_of(data: list[Any]) -> dict[int, Row]:
    """From imaplib's form: a response is any number of (text, literal) pairs, and then the closing text."""
    rows: dict[int, Row] = {}
    row: Row = {}
    text = b""
    for piece in data:
        line, literal = piece if isinstance(piece, tuple) else (piece or b"", None)
        text += line
        if literal is not None and b"BODY[" not in text[-60:].upper():  # a Gmail label can come as a literal
            text = text[: text.rindex(b"{")] + b'"%s"' % literal.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            continue
        for name, quoted, listed, size, atom in _ITEM.findall(text):
            plain = _ESCAPE.sub(rb"\1", quoted) if b"\\" in quoted else quoted or listed or atom
            row[name.upper()] = (literal or b"") if size else b"" if atom == b"NIL" else plain
        text = b""
        if literal is None:
            # A server may split a message's items over several responses, and add news of others.
            if row.get(b"UID", b"").isdigit():
                rows.setdefault(int(row[b"UID"]), {}).update(row)
            row = {}
    return rows


def uid_set(uids: Iterable[int]) -> str:
    """UIDs as "1:4,7", since servers limit a command's length."""
    runs: list[list[int]] = []
    for uid in sorted(uids):
        if runs and runs[-1][1] == uid - 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    return ",".join(str(first) if first == last else f"{first}:{last}" for first, last in runs)
