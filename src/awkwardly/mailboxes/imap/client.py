"""IMAPClient with a fast FETCH that takes ranges, and with callbacks for status lines and bytes received."""

import re
import socket
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError
from imapclient.response_parser import parse_fetch_response

from awkwardly.mail.text import one_line

_ITEM = re.compile(
    rb"""([A-Z][\w.-]*+(?:\[[^\]]*+\])?)[ ](?:
        "((?:[^"\\]|\\.)*+)" | \(((?:[^()"]|"(?:[^"\\]|\\.)*+")*+)\) | \{(\d++)\}$ | ([^ ()]++)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPE = re.compile(rb"\\(.)")
_STATUS = re.compile(rb"[*\w]++ (?:OK|NO|BAD|BYE) (.*)", re.IGNORECASE)
_CUT_SHORT = re.compile(r"\[MESSAGELIMIT \d+(?: (\d+))?\]", re.IGNORECASE)
_HIGHEST_UID = 2**32 - 1

Row = dict[bytes, bytes]  # by item name; a list such as FLAGS stays as the text between its parentheses


class Client(IMAPClient):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._imap.debug = 0  # else every line, mail included, is formatted for a log
        # imaplib sends a literal and its line end apart, and the second would wait 40 ms for a TCP ACK.
        self.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.on_status: Callable[[str], None] = lambda _: None  # gets the text of each OK, NO, BAD and BYE
        self.on_bytes: Callable[[int], None] = lambda _: None  # gets the size of each piece received
        self._cut_at: int | None = (
            None  # the lowest UID of an answer that was cut short; 0 if it was not named
        )
        # imaplib discards most status texts, so its two reading methods are wrapped to see them.
        self._plain_line, self._imap._get_line = self._imap._get_line, self._line
        self._plain_read, self._imap.read = self._imap.read, self._literal

    @property
    def greeting(self) -> str:
        return _status_text(self.welcome or b"")

    def rows(self, uids: str, items: str, modifier: str | None = None) -> dict[int, Row]:
        """Fetch items that are not nested, by UID. They are parsed here, since IMAPClient takes ten times as long."""
        found: dict[int, Row] = {}
        wanted = items.split()[-1].replace(".PEEK", "").encode()
        while uids:
            rows = rows_of(self._fetch(uids, items, modifier))
            found |= {uid: found[uid] | row if uid in found else row for uid, row in rows.items()}
            uids = self._left_out(uids, [uid for uid, row in rows.items() if wanted in row])
        return found

    def matching(self, *criteria: str, among: str = "1:*") -> list[int]:
        """The UIDs that a search finds."""
        found: set[int] = set()
        while among:
            self._cut_at = None
            some = self.search(list(criteria) if among == "1:*" else ["UID", among, *criteria])
            found.update(some)
            among = self._left_out(among, some)
        return sorted(found)

    def structures(self, uids: str) -> dict[int, Any]:
        found = parse_fetch_response(self._fetch(uids, "BODYSTRUCTURE"))
        return {uid: row[b"BODYSTRUCTURE"] for uid, row in found.items() if b"BODYSTRUCTURE" in row}

    def _fetch(self, uids: str, items: str, modifier: str | None = None) -> list[Any]:
        self._imap.untagged_responses.pop("FETCH", None)  # what is left of a command that failed
        self._cut_at = None
        # As IMAPClient's own fetch does it: in Python 3.14, imaplib's uid() takes no modifier.
        answer = self._imap._simple_command("UID", "FETCH", uids, f"({items})", modifier)
        status, data = self._imap._untagged_response(*answer, "FETCH")
        if status != "OK":
            raise IMAPClientError(data[-1].decode(errors="replace"))
        return list(data)

    def _left_out(self, asked: str, answered: list[int]) -> str:
        """The UIDs to ask for again. A server with a limit deals with the highest ones first (RFC 9738, 3.1)."""
        limits = [each[13:] for each in self.capabilities() if each.startswith(b"MESSAGELIMIT=")]
        if self._cut_at is None and not any(
            each.isdigit() and 0 < int(each) <= len(answered) for each in limits
        ):
            return ""
        lowest = self._cut_at or min(answered, default=0)
        rest = _as_set((first, min(last, lowest - 1)) for first, last in _runs(asked) if first < lowest)
        if not lowest or rest == asked:
            raise IMAPClientError("it cut an answer short, and did not say where")
        return rest

    def _line(self) -> bytes:
        line: bytes = self._plain_line()
        self.on_bytes(len(line) + 2)
        if text := _status_text(line):
            if cut := _CUT_SHORT.match(text):
                self._cut_at = int(cut[1] or 0)
            self.on_status(text)
        return line

    def _literal(self, size: int) -> bytes:
        self.on_bytes(size)
        return bytes(self._plain_read(size))


def _status_text(line: bytes) -> str:
    status = _STATUS.match(line)
    return one_line(status[1].decode(errors="replace"))[:400] if status else ""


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
    return _as_set((first, last) for first, last in runs)


def _as_set(runs: Iterable[tuple[int, int]]) -> str:
    return ",".join(str(first) if first == last else f"{first}:{last}" for first, last in runs)


def _runs(uids: str) -> Iterator[tuple[int, int]]:
    for run in uids.split(","):
        first, _, last = run.partition(":")
        yield int(first), _HIGHEST_UID if last == "*" else int(last or first)
