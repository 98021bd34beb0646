"""A header block and the values in it (RFC 5322, 2045, 2047, 2231)."""

import binascii
import re
from email.utils import decode_params, mktime_tz, parsedate_tz, unquote

from awkwardly.errors import MessageError
from awkwardly.mail import limits
from awkwardly.mail.text import decode, one_line

Headers = dict[str, str]  # by lower-case name; values are still folded and encoded

_END = re.compile(rb"\n\r?\n")
_FIELD_START = re.compile(rb"[!-9;-~]++[ \t]*+:|[ \t]")
_FIELD = re.compile(r"\n([!-9;-~]++)[ \t]*+:[ \t]*+(.*+(?:\n[ \t].*+)*+)")
_WORD = re.compile(r"=\?([^?\s*]{1,40})(?:\*[\w-]{0,20})?\?([bBqQ])\?([^?]*+)\?=")
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*+{_WORD.pattern})*+")
_PARAMETER = re.compile(r';\s*+([^\s=;]++)\s*+=\s*+("(?:[^"\\]|\\.)*+"|[^;]*+)')
_ID = re.compile(r"<([^<>]++)>")
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]")


def read_headers(raw: bytes, start: int = 0, end: int | None = None) -> tuple[Headers, int]:
    """The headers at `start`, and the offset of the body. Of a repeated header the first counts."""
    end = len(raw) if end is None else end
    if raw.startswith((b"\n", b"\r\n"), start, end):
        return {}, raw.index(b"\n", start) + 1
    blank = _END.search(raw, start, min(end, start + limits.HEADER_BYTES))
    if blank is None and end - start > limits.HEADER_BYTES:
        raise MessageError(f"its headers are longer than {limits.HEADER_BYTES >> 20} MB")
    stop, body = blank.span() if blank else (end, end)
    while stop > start and not _FIELD_START.match(raw, last := max(raw.rfind(b"\n", start, stop) + 1, start)):
        stop, body = last - 1, last  # the body came with no empty line before it
    fields = _FIELD.findall("\n" + raw[start : max(start, stop)].decode(errors="replace"))
    headers = {name.lower(): value.strip() for name, value in reversed(fields)}
    if len(headers) < len(fields):
        for listed in ("to", "cc"):  # RFC 5322, 4.5.3
            if listed in headers:
                headers[listed] = ", ".join([value for name, value in fields if name.lower() == listed])
    return headers, body


def from_base64(data: bytes) -> bytes:
    """As much as can be decoded, whatever the padding."""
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


def parameters(value: str) -> tuple[str, dict[str, str]]:
    """A Content-Type or Content-Disposition, as its lower-case first word and its parameters."""
    pairs = [(name.lower(), text.strip()) for name, text in _PARAMETER.findall(value)]
    found = {}
    for name, text in decode_params([("", ""), *pairs])[1:]:
        if isinstance(text, tuple):
            found[name] = decode(unquote(text[2]).encode("latin-1", "replace"), text[0] or "")
        else:
            found[name] = unquote(text)
    return value.partition(";")[0].strip().lower(), found


def message_ids(value: str) -> tuple[str, ...]:
    """The ids in a header, without their angle brackets."""
    if not value:
        return ()
    value = header_text(value)
    found = _ID.findall(value) or ([value] if " " not in value and value.strip("<>") else [])
    return tuple([one.replace(" ", "") for one in found])


def parse_date(value: str) -> tuple[int, int] | None:
    """Seconds since 1970 and the clock's offset in minutes, or None for what is no date.

    A clock that was never set starts in 1970 or 1980.
    """
    try:
        parts = parsedate_tz(value[:200])
        if parts is None or not (1980 < parts[0] <= 9000 and 1 <= parts[2] <= 31 and 0 <= parts[3] <= 24):
            return None
        offset = parts[9] if parts[9] and abs(parts[9]) < 86400 else 0
        return mktime_tz((*parts[:9], offset)), offset // 60
    except (ValueError, OverflowError, IndexError):
        return None
