"""A header block and the values in it (RFC 5322, 2045, 2047, 2231)."""

import binascii
import re
from collections.abc import Mapping
from functools import lru_cache

from awkwardly.errors import MessageError
from awkwardly.mail import limits
from awkwardly.mail.text import decode, is_garbled, one_line

Headers = dict[str, str]  # by lower-case name; values are still folded and encoded

BETWEEN_RESULTS = "\n\n"  # joins the Authentication-Results headers, since no header can hold it
# Every repeat of these counts (RFC 5322, 4.5.3; RFC 9228; RFC 8601).
_JOINED = {"to": ",", "cc": ",", "delivered-to": ",", "authentication-results": BETWEEN_RESULTS}
_END = re.compile(rb"\n\r?\n")
_FIELD_START = re.compile(rb"[!-9;-~]++[ \t]*+:|[ \t]")
_FIELDS = re.compile(rb"(?:(?:[!-9;-~]++[ \t]*+:|[ \t]|>?From ).*+\n?)*+")
_FIELD = re.compile(r"\n([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)")
_WORD = re.compile(r"=\?([^?\s*]{1,40})(?:\*[\w-]{0,20})?\?([bBqQ])\?([^?]*+)\?=")
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*+{_WORD.pattern})*+")
_PARAMETER = re.compile(r';\s*+([^\s=;]++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^;]*+))')
_COMMENT = re.compile(r"\s\([^()]*+\)\s*+$")
_DATE_COMMENT = re.compile(r"\([^()]*+\)")
_LONGEST_PARAMETERS = 5000
_SECTION = re.compile(r"([^*]++)\*(\d{0,3})(\*?)")
_ESCAPED = re.compile(r'\\([\\"])')
_ID = re.compile(r"<([^<>]++)>")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")


def read_headers(
    raw: bytes, start: int = 0, end: int | None = None, charset: str = ""
) -> tuple[Headers, int]:
    """The headers at `start`, and the offset of the body. Of a repeated header the first counts.

    Headers are UTF-8 (RFC 6532). Those that are not valid UTF-8 are decoded with `charset`.
    """
    end = len(raw) if end is None else end
    if raw.startswith((b"\n", b"\r\n"), start, end):
        return {}, raw.index(b"\n", start) + 1
    blank = _END.search(raw, start, min(end, start + limits.HEADER_BYTES))
    stop, body = blank.span() if blank else (end, end)
    if stop - start > limits.HEADER_BYTES or not _FIELD_START.match(raw, raw.rfind(b"\n", 0, stop) + 1):
        stop = body = _end_of_fields(raw, start, min(stop, start + limits.HEADER_BYTES + 1))
        if stop - start > limits.HEADER_BYTES:
            raise MessageError(f"its headers are longer than {limits.HEADER_BYTES >> 20} MB")
    fields = _FIELD.findall("\n" + raw[start:stop].decode(errors="replace"))
    if charset:
        labelled = dict(enumerate(_FIELD.findall("\n" + decode(raw[start:stop], charset))))
        fields = [labelled.get(at, one) if is_garbled(one[1]) else one for at, one in enumerate(fields)]
    headers = {name.lower(): value.strip() for name, value in reversed(fields)}
    if len(headers) < len(fields):
        lists = [field for field in fields if field[0].lower() in _JOINED]
        for listed in _JOINED if len(lists) > 1 else ():
            if len(repeats := [value for name, value in lists if name.lower() == listed]) > 1:
                headers[listed] = _JOINED[listed].join(repeats)
    return headers, body


def _end_of_fields(raw: bytes, start: int, stop: int) -> int:
    """Where a body begins that has no empty line before it."""
    fields = _FIELDS.match(raw, start, stop)
    return fields.end() if fields else start


def from_base64(data: bytes) -> bytes:
    """As much as can be decoded, whatever the padding."""
    data = data.partition(b"=")[0]  # padding ends the data (RFC 2045, 6.8), though Python 3.14 would read on
    try:
        return binascii.a2b_base64(data + b"==")
    except binascii.Error:  # cut off one character into a group
        return binascii.a2b_base64(_NOT_BASE64.sub(b"", data)[:-1])


def _decode_run(run: re.Match[str]) -> str:
    # Senders split words in the middle of a character, so neighbours of one charset are decoded together.
    pieces: list[tuple[str, bytearray]] = []
    for charset, encoding, text in _WORD.findall(run[0]):
        data = from_base64(text.encode()) if encoding in "bB" else binascii.a2b_qp(text.encode(), header=True)
        if not pieces or pieces[-1][0] != charset.lower():
            pieces.append((charset.lower(), bytearray()))
        pieces[-1][1].extend(data)
    return "".join(decode(bytes(data), charset) for charset, data in pieces)


def header_text(value: str) -> str:
    """A header's value as one printable line, with its encoded words decoded."""
    return one_line(_WORDS.sub(_decode_run, value) if "=?" in value else value)


def parameters(value: str) -> tuple[str, Mapping[str, str]]:
    """A Content-Type or Content-Disposition, as its lower-case first word and its parameters."""
    return _short_parameters(value) if len(value) < 60 else _parameters(value)


def _parameters(value: str) -> tuple[str, Mapping[str, str]]:
    found: dict[str, str] = {}
    sections: dict[str, list[tuple[int, bool, str]]] = {}
    for name, quoted, bare in _PARAMETER.findall("".join(value[:_LONGEST_PARAMETERS].splitlines())):
        text = _ESCAPED.sub(r"\1", quoted) if "\\" in quoted else quoted or _COMMENT.sub("", bare).strip()
        if "*" in name and (section := _SECTION.fullmatch(name.lower())):
            sections.setdefault(section[1], []).append((int(section[2] or 0), name.endswith("*"), text))
        else:
            found.setdefault(name.lower(), text)
    for name, parts in sections.items():
        found[name] = _joined(sorted(parts))
    return "".join(_COMMENT.sub("", value[:200].partition(";")[0]).lower().split()[:1]), found


_short_parameters = lru_cache(maxsize=256)(_parameters)


def _joined(sections: list[tuple[int, bool, str]]) -> str:
    """A parameter that was split, encoded or both (RFC 2231). Python's decode_params raises on some."""
    from urllib.parse import unquote_to_bytes

    charset, data = "", b""
    for number, encoded, text in sections:
        if encoded and number == 0 and text.count("'") > 1:
            charset, _, text = text.split("'", 2)
        data += unquote_to_bytes(text) if encoded else text.encode()
    return decode(data, charset)


def message_ids(value: str) -> tuple[str, ...]:
    """The ids in a header, without their angle brackets."""
    if not value:
        return ()
    value = header_text(value)
    found = _ID.findall(value) or ([value] if " " not in value and value.strip("<>") else [])
    return tuple([one.replace(" ", "") for one in found])


def parse_date(value: str) -> tuple[int, int] | None:
    """Seconds since 1970 and the clock's offset in minutes, or None for what is no date.

    Years up to 1980 are refused, since a clock that was never set starts in 1970 or 1980.
    """
    from email.utils import mktime_tz, parsedate_tz  # slow to import, and plain text needs none of it

    try:
        parts = parsedate_tz(_DATE_COMMENT.sub(" ", value[:200]))
        if parts is None or not (1980 < parts[0] <= 9000 and 1 <= parts[2] <= 31 and 0 <= parts[3] <= 24):
            return None
        offset = parts[9] if parts[9] and abs(parts[9]) < 86400 else 0
        return mktime_tz((*parts[:9], offset)), offset // 60
    except (ValueError, OverflowError, IndexError):
        return None
