"""What a file holds, told by its first bytes. Names and extensions are often wrong or absent."""

import re
from enum import Enum, auto

from awkwardly.mailboxes.copies import head_of

HEAD_BYTES = 1 << 15


class Kind(Enum):
    EMPTY = auto()
    MESSAGE = auto()
    EMLX = auto()
    MSG = auto()
    MBOX = auto()
    PST = auto()
    ZIP = auto()
    TAR = auto()
    GZIP = auto()
    BZIP2 = auto()
    XZ = auto()
    UTF16 = auto()
    CR_MBOX = auto()  # its lines end in CR alone, as on Mac OS 9
    OTHER = auto()


_MAGIC = {
    b"\x1f\x8b": Kind.GZIP,
    b"BZh": Kind.BZIP2,
    b"\xfd7zXZ\0": Kind.XZ,
    b"PK\3\4": Kind.ZIP,
    b"!BDN": Kind.PST,
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": Kind.MSG,
    b"\xff\xfe": Kind.UTF16,
    b"\xfe\xff": Kind.UTF16,
}
_FIELD = re.compile(rb"[!-9;-~]++[ \t]*+:")
_MAIL_FIELD = re.compile(
    rb"^(?:from|to|date|subject|received|return-path|delivered-to|message-id"
    rb"|mime-version|content-type)[ \t]*:",
    re.IGNORECASE | re.MULTILINE,
)
_FIRST_LINE = re.compile(rb"(?:(?P<mbox>From (?! *:).*+)|(?P<emlx>\d++[ \t\r]*+))\n(?:>From .*+\n)?")


def without_preamble(content: bytes) -> bytes:
    """Strips the byte-order mark and blank lines that editors put before the first header."""
    return content.removeprefix(b"\xef\xbb\xbf").lstrip()


def kind_of(head: bytes) -> Kind:
    text = without_preamble(head[:HEAD_BYTES])
    if not text:
        return Kind.EMPTY
    if head[257:262] == b"ustar" and b"\0" in head[:257]:
        return Kind.TAR
    if b"\r" in text and b"\n" not in text and kind_of(text.replace(b"\r", b"\n")) is Kind.MBOX:
        return Kind.CR_MBOX
    first = _FIRST_LINE.match(text)
    headers = text[first.end() :] if first else text
    if _FIELD.match(headers) and _MAIL_FIELD.search(head_of(headers)):
        return Kind.MESSAGE if not first else Kind.MBOX if first["mbox"] else Kind.EMLX
    return next((kind for magic, kind in _MAGIC.items() if head.startswith(magic)), Kind.OTHER)
