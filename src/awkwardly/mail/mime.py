"""The readable text of a MIME tree (RFC 2046). Attachments are named, never decoded."""

import binascii
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from awkwardly.errors import MessageError
from awkwardly.mail import limits
from awkwardly.mail.headers import Headers, from_base64, header_text, parameters, read_headers
from awkwardly.mail.text import decode, printable

_READABLE = ("text/plain", "text/html", "text/enriched")
_ENCLOSED = ("message/rfc822", "message/global")
_SEALS = ("/pgp-signature", "pkcs7-signature", "/pgp-encrypted")
_ENRICHED_TAG = re.compile(r"<param>[^<]*+</param>|<[/\w-]{1,60}>|<(?=<)")
_NOT_ENCODED = re.compile(rb"\n[^A-Za-z0-9+/=\s]")
_CALENDAR_METHOD = re.compile(rb"\nMETHOD:(\w+)")


class Part(NamedTuple):
    headers: Headers
    kind: str
    options: Mapping[str, str]
    start: int  # of its body, in the message's bytes
    end: int


@dataclass(slots=True)
class Content:
    """What one message's parts hold."""

    raw: bytes
    texts: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    html: bool = False
    calendar_method: str = ""  # RFC 5546, in lower case
    enclosed: Part | None = None  # the first attached message
    parts: int = 0
    unread: int = limits.TEXT_BYTES  # what the limits still allow
    tags: int = limits.HTML_TAGS

    def data(self, part: Part) -> bytes:
        """A part's bytes, out of their transfer encoding."""
        data = self.raw[part.start : min(part.end, part.start + self.unread)]
        self.unread -= len(data)
        encoding = part.headers.get("content-transfer-encoding", "").lower()
        if "base64" in encoding:
            footer = _NOT_ENCODED.search(b"\n" + data)  # some lists add theirs to an encoded body
            return from_base64(data[: footer.start()] if footer else data)
        return binascii.a2b_qp(data) if "quoted-printable" in encoding else data


def read_content(raw: bytes, headers: Headers, start: int) -> Content:
    content = Content(raw)
    _walk(content, _part(headers, start, len(raw), "text/plain"), 0, wanted=True)
    return content


def _part(headers: Headers, start: int, end: int, default: str) -> Part:
    kind, options = parameters(headers.get("content-type", default))
    return Part(headers, kind if "/" in kind else "text/plain", options, start, end)  # RFC 2045, 5.2


def _children(content: Content, part: Part) -> Iterator[Part]:
    raw, mark = content.raw, b"\n--" + part.options.get("boundary", "").encode()
    default = "message/rfc822" if part.kind == "multipart/digest" else "text/plain"
    at, start = max(part.start - 1, 0), part.end
    while True:
        found = raw.find(mark, at, part.end)
        at = found + len(mark)
        rest = raw[at : min(at + 100, part.end)].partition(b"\n")[0] if found >= 0 else b"--"
        content.parts += 1
        if content.parts > limits.MIME_PARTS * 2:
            raise MessageError(f"it has more than {limits.MIME_PARTS} MIME parts")
        if rest.strip() not in (b"", b"--"):  # a longer boundary that begins like this one
            continue
        content.parts += 1
        end = found if found >= 0 else _unclosed_end(raw, mark[1:], start, part.end)
        end -= raw.endswith(b"\r", start, end)  # the line end before a boundary belongs to the boundary
        if start < end:
            yield _part(*read_headers(raw, start, end), end, default)
        if rest.strip():
            return
        start = at + len(rest) + 1


def _unclosed_end(raw: bytes, mark: bytes, start: int, end: int) -> int:
    """The end of a last part whose closing boundary is missing, or is not on a line of its own."""
    found = raw.find(mark + b"--", max(start, end - 100), end)
    return end if found < 0 else found


def _walk(content: Content, part: Part, depth: int, *, wanted: bool, related: bool = False) -> None:
    """Gather a part's attachments and, if `wanted`, its text."""
    if not part.kind.startswith("multipart/"):
        _leaf(content, part, wanted=wanted, related=related)
        return
    if depth >= limits.MIME_DEPTH:
        raise MessageError(f"its MIME parts are nested more than {limits.MIME_DEPTH} deep")
    children = list(_children(content, part))
    if not children:  # the boundary is missing or wrong
        _leaf(content, part._replace(kind="text/plain"), wanted=wanted, related=False)
    alternative, related = part.kind == "multipart/alternative", part.kind == "multipart/related"
    if alternative:
        children.sort(key=lambda child: child.kind != "text/plain")
    before = len(content.texts)
    for child in children:
        served = len(content.texts) > before and (related or (alternative and child.kind != "text/plain"))
        _walk(content, child, depth + 1, wanted=wanted and not served, related=related)


def _leaf(content: Content, part: Part, *, wanted: bool, related: bool) -> None:
    disposition, options = parameters(part.headers.get("content-disposition", ""))
    name = options.get("filename") or part.options.get("name", "")
    extra = content.texts and (name or part.kind == "text/enriched")
    if part.kind in _READABLE and disposition != "attachment" and not extra:
        content.html |= part.kind == "text/html"
        if wanted and (text := _text(content, part)) and not text.isspace():
            content.texts.append(text)
        return
    if part.kind == "text/calendar" and not content.calendar_method:
        method = _CALENDAR_METHOD.search(content.data(part))
        content.calendar_method = (method[1].decode() if method else part.options.get("method", "")).lower()
    elif part.kind in _ENCLOSED and content.enclosed is None:
        content.enclosed = part
    decoration = related and disposition != "attachment"  # a logo, or a picture within the text
    if not decoration and not part.kind.endswith(_SEALS) and (wanted or name):
        content.attachments.append(header_text(name))


def _text(content: Content, part: Part) -> str:
    text = decode(content.data(part), part.options.get("charset", ""))
    if part.kind == "text/html":
        from awkwardly.mail.html import html_to_text

        allowed, content.tags = content.tags, max(0, content.tags - text.count("<"))
        return printable(html_to_text(text, allowed))
    text = printable(text)
    if part.kind == "text/enriched":  # RFC 1896
        return _ENRICHED_TAG.sub("", text)
    if part.options.get("format", "").lower() == "flowed":
        return _unflowed(text, delete_space=part.options.get("delsp", "").lower() == "yes")
    return text


def _unflowed(text: str, *, delete_space: bool) -> str:
    """Join the lines that format=flowed broke (RFC 3676, 4.1)."""
    pieces: list[str] = []
    open_depth = -1  # of the paragraph that the previous line left unfinished
    for line in text.split("\n", limits.LABELLED_LINES):
        words = line.lstrip(">")
        depth = len(line) - len(words)
        words = words.removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flows = words.endswith(" ") and words != "-- " and bool(words.strip("> "))
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else -1
    return "".join(pieces)[1:]
