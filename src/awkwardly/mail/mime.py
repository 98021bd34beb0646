"""The readable text of a MIME tree (RFC 2046). Attachments are named, never decoded."""

import binascii
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from awkwardly.errors import MessageError
from awkwardly.mail import limits
from awkwardly.mail.headers import Headers, from_base64, header_text, parameters, read_headers
from awkwardly.mail.placeholders import LONGEST_PLACEHOLDER, is_placeholder
from awkwardly.mail.text import decode, is_garbled, printable

_READABLE = ("text/plain", "text/html", "text/enriched")
_ENCLOSED = ("message/rfc822", "message/global")
_DELIVERY_STATUS = ("message/delivery-status", "message/global-delivery-status")  # RFC 3464 and RFC 6533
_SEALS = ("/pgp-signature", "pkcs7-signature", "/pgp-encrypted")
_ENRICHED_TAG = re.compile(r"<param>[^<]*+</param>|<[/\w-]{1,60}>|<(?=<)")
_NOT_ENCODED = re.compile(rb"\n[^A-Za-z0-9+/=\s]")
_HTML_CHARSET = re.compile(
    rb"""<(?:meta|\?xml)\s[^<>]{0,200}?(?:charset|encoding)\s*+=[\s"']*+([\w.:-]++)""", re.I
)
_NO_LABEL = ("", "us-ascii", "unknown-8bit")  # what programs write when they do not know


class Part(NamedTuple):
    raw: bytes  # of the message, or of the signed content that holds this part
    headers: Headers
    kind: str
    options: Mapping[str, str]
    start: int  # of its body, in `raw`
    end: int

    @property
    def charset(self) -> str:
        label = self.options.get("charset", "").lower()
        return "" if label in _NO_LABEL else label

    def data(self, most: int) -> bytes:
        """The first `most` bytes of its body, decoded from base64 or quoted-printable."""
        data = self.raw[self.start : min(self.end, self.start + most)]
        encoding = self.headers.get("content-transfer-encoding", "").lower()
        if "base64" in encoding:
            footer = _NOT_ENCODED.search(b"\n" + data)  # some lists append a plain footer to base64
            return from_base64(data[: footer.start()] if footer else data)
        return binascii.a2b_qp(data) if "quoted-printable" in encoding else data


@dataclass(slots=True)
class Content:
    """What one message's parts hold."""

    charset: str  # for the parts and headers that name none
    garbled: bool = False  # whether one of those parts or headers could not be decoded with `charset`
    readable: list[Part] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    html: bool = False
    calendar: Part | None = None
    enclosed: Part | None = None  # the first attached message
    parts: int = 0
    unread: int = limits.TEXT_BYTES  # This field and the next two count down what the limits still allow.
    tags: int = limits.HTML_TAGS
    signatures: int = limits.OPAQUE_SIGNATURES

    def data(self, part: Part) -> bytes:
        """As much of a part as the limit on text still allows."""
        allowed, self.unread = self.unread, max(0, self.unread - (part.end - part.start))
        return part.data(allowed)

    def named_charset(self) -> str:
        """The first charset that a part's header names, or its HTML."""
        for part in self.readable:
            found = _HTML_CHARSET.search(part.data(8192)) if part.kind == "text/html" else None
            label = part.charset or (found[1].decode().lower() if found else "")
            if label not in _NO_LABEL and not label.startswith("utf"):  # UTF-8 has already been tried
                return label
        return ""


def read_content(raw: bytes, headers: Headers, start: int, charset: str = "") -> Content:
    content = Content(charset)
    _walk(content, _part(raw, headers, start, len(raw), "text/plain"), 0, wanted=True)
    return content


def _part(raw: bytes, headers: Headers, start: int, end: int, default: str) -> Part:
    kind, options = parameters(headers.get("content-type", default))
    return Part(raw, headers, kind if "/" in kind else "text/plain", options, start, end)  # RFC 2045, 5.2


def _children(content: Content, part: Part) -> Iterator[Part]:
    raw, mark = part.raw, b"\n--" + part.options.get("boundary", "").encode()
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
            yield _part(raw, *read_headers(raw, start, end, content.charset), end, default)
        if rest.strip():
            return
        start = at + len(rest) + 1


def _unclosed_end(raw: bytes, mark: bytes, start: int, end: int) -> int:
    """The end of a last part whose closing boundary is missing, or is not on a line of its own."""
    found = raw.find(mark + b"--", max(start, end - 100), end)
    return end if found < 0 else found


def _walk(content: Content, part: Part, depth: int, *, wanted: bool, related: bool = False) -> None:
    """Gather a part's attachments and, if `wanted`, its text."""
    while part.kind.startswith("application/") and (signed := _signed_content(content, part)):
        part = _part(signed, *read_headers(signed, charset=content.charset), len(signed), "text/plain")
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
    before, readable = len(content.texts), len(content.readable)
    for child in children:
        served = len(content.texts) > before and (related or (alternative and child.kind != "text/plain"))
        _walk(content, child, depth + 1, wanted=wanted and not served, related=related)
    if alternative and len(content.texts) == before + 1 and len(content.texts[-1]) <= LONGEST_PLACEHOLDER:
        _replace_placeholder(content, content.readable[readable:])


def _replace_placeholder(content: Content, alternatives: list[Part]) -> None:
    """Read the HTML after all, where the plain part just read only points to it."""
    html = next((part for part in alternatives if part.kind == "text/html"), None)
    if html and html is not alternatives[0]:
        source = _decoded(content, html)
        with suppress(MessageError):  # HTML past a limit leaves the plain part in place
            if is_placeholder(content.texts[-1], source) and (text := _from_html(content, source)).strip():
                content.texts[-1] = text


def _signed_content(content: Content, part: Part) -> bytes:
    """The MIME entity inside an opaque S/MIME signature, which is not checked (RFC 8551, 3.5.2 and 3.10)."""
    is_smime = part.kind.endswith("pkcs7-mime") or part.options.get("name") == "smime.p7m"
    is_document = part.options.get("name", "").lower().count(".") > 1  # such as contract.pdf.p7m
    if not is_smime or is_document or not content.signatures:
        return b""
    content.signatures -= 1
    from asn1crypto.cms import ContentInfo

    try:
        signed = ContentInfo.load(part.data(limits.MESSAGE_BYTES))["content"]["encap_content_info"]
        entity = signed["content"].native
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):  # encrypted, or damaged
        return b""
    return entity if isinstance(entity, bytes) and b"\0" not in entity[:1000] else b""


def _leaf(content: Content, part: Part, *, wanted: bool, related: bool) -> None:
    disposition, options = parameters(part.headers.get("content-disposition", ""))
    name = options.get("filename") or part.options.get("name", "")
    extra = content.texts and (name or part.kind == "text/enriched")
    if part.kind in _READABLE and disposition != "attachment" and not extra:
        content.html |= part.kind == "text/html"
        content.readable.append(part)
        if wanted and (text := _text(content, part)) and not text.isspace():
            content.texts.append(text)
        return
    if part.kind in _DELIVERY_STATUS and wanted:  # Only this part is sure to say who was not reached.
        content.texts.append(printable(_decoded(content, part)))
        return
    if part.kind == "text/calendar" and (content.calendar is None or _names_method(part, content.calendar)):
        content.calendar = part
    elif part.kind in _ENCLOSED and content.enclosed is None:
        content.enclosed = part
    decoration = related and disposition != "attachment"  # a logo, or a picture within the text
    if not decoration and not part.kind.endswith(_SEALS) and (wanted or name):
        content.garbled |= is_garbled(name)
        content.attachments.append(header_text(name))


def _names_method(part: Part, earlier: Part) -> bool:
    """Whether it is the first part with a method, which an attached calendar file lacks (RFC 6047, 2.4)."""
    return "method" in part.options and "method" not in earlier.options


def _decoded(content: Content, part: Part) -> str:
    text = decode(content.data(part), part.charset or content.charset)
    content.garbled |= not part.charset and is_garbled(text)
    return text


def _from_html(content: Content, source: str) -> str:
    from awkwardly.mail.html import html_to_text

    allowed, content.tags = content.tags, max(0, content.tags - source.count("<"))
    return printable(html_to_text(source, allowed))


def _text(content: Content, part: Part) -> str:
    text = _decoded(content, part)
    if part.kind == "text/html":
        return _from_html(content, text)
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
