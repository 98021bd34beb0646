"""The readable text of a MIME tree (RFC 2046). Attachments are named, never decoded."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from awkwardly.errors import MessageError
from awkwardly.mail import limits
from awkwardly.mail.headers import Headers, from_base64, header_text, parameters, read_headers
from awkwardly.mail.text import decode, printable


class Part(NamedTuple):
    headers: Headers
    start: int
    end: int


@dataclass(slots=True)
class Content:
    raw: bytes
    texts: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    html: bool = False
    parts: int = 0


def read_content(raw: bytes, headers: Headers, start: int) -> Content:
    content = Content(raw)
    _walk(content, Part(headers, start, len(raw)), 0)
    return content


def _children(raw: bytes, part: Part, boundary: str) -> Iterator[Part]:
    mark = b"\n--" + boundary.encode()
    at, start = max(part.start - 1, 0), -1
    while (found := raw.find(mark, at, part.end)) >= 0:
        at = raw.find(b"\n", found + len(mark), part.end)
        at = part.end if at < 0 else at
        rest = raw[found + len(mark) : at].strip()
        if rest not in (b"", b"--"):
            continue
        if 0 <= start < found:
            yield Part(*read_headers(raw, start, found), found)
        if rest:
            return
        start = at + 1
    if 0 <= start < part.end:
        yield Part(*read_headers(raw, start, part.end), part.end)


def _walk(content: Content, part: Part, depth: int) -> None:
    content.parts += 1
    if depth > limits.MIME_DEPTH or content.parts > limits.MIME_PARTS:
        raise MessageError("too many MIME parts")
    kind, options = parameters(part.headers.get("content-type", "text/plain"))
    if kind.startswith("multipart/"):
        for child in _children(content.raw, part, options.get("boundary", "")):
            before = len(content.texts)
            _walk(content, child, depth + 1)
            if kind == "multipart/alternative" and len(content.texts) > before:
                break
        return
    disposition, more = parameters(part.headers.get("content-disposition", ""))
    name = header_text(more.get("filename") or options.get("name", ""))
    if kind not in ("text/plain", "text/html") or disposition == "attachment":
        content.attachments.append(name)
        return
    data = content.raw[part.start : part.end]
    encoding = part.headers.get("content-transfer-encoding", "").lower()
    if encoding == "base64":
        data = from_base64(data)
    elif encoding == "quoted-printable":
        data = binascii.a2b_qp(data)
    text = decode(data, options.get("charset", ""))
    if kind == "text/html":
        from selectolax.lexbor import LexborHTMLParser

        content.html = True
        text = re.sub(r"\n\s+", "\n", LexborHTMLParser(text).text(separator="\n"))
    if text.strip():
        content.texts.append(printable(text))
