"""Writes the verdict into a message's headers. It runs for each delivery, so it keeps its imports few."""

import re
from collections.abc import Mapping

PREFIX = "X-Awkwardly-"

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:From (?![ \t]*:)[^\n]*+\n)?")
_BLANK = re.compile(rb"^\r?\n", re.MULTILINE)
_BARE_BLANK = re.compile(rb"^\n", re.MULTILINE)
_CRLF_LINE = re.compile(rb"[^\n]*+(?<=\r)\n")
_OURS = re.compile(rb"^%s[^\n]*+\n?(?:[ \t][^\n]*+\n?)*+" % PREFIX.encode(), re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(rb"[!-9;-~]++[ \t]*+:")


def stamp(raw: bytes, headers: Mapping[str, str]) -> bytes:
    """The message with these headers on top, in place of any X-Awkwardly-* that it had.

    Names may come with or without the prefix. All other bytes stay. Input without headers gets none added.
    """
    opening = _START.match(raw)
    start = opening.end() if opening else 0
    crlf = _CRLF_LINE.match(raw, start) is not None
    # Where lines end in LF, procmail reads on past a line that holds only CR, so a forgery could hide there.
    blank = (None if crlf else _BARE_BLANK.search(raw, start)) or _BLANK.search(raw, start)
    end = blank.start() if blank else len(raw)
    head = raw[start:end]
    kept = _OURS.sub(b"", head)
    body = memoryview(raw)[end:]  # copied only once, since delivery agents cap memory
    if not _FIELD.match(head):
        return b"".join((raw[:start], kept, body))
    line_end = b"\r\n" if crlf else b"\n"
    added = b"".join(_field(name, value) + line_end for name, value in headers.items())
    return b"".join((raw[:start], added, kept, body))


def _field(name: str, value: str) -> bytes:
    name = name if name.lower().startswith(PREFIX.lower()) else PREFIX + name
    return f"{re.sub('[^A-Za-z0-9-]', '-', name)}: {re.sub('[^ -~]+', ' ', value)[:900]}".encode()
