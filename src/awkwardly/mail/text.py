"""Bytes to text, and text that is safe to show."""

import re

import webencodings

_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-?]{0,40}[ -/]{0,4}[@-~]"  # a colour or cursor sequence goes whole (ECMA-48, 5.4)
    "|[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e001f]"
)


def printable(text: str) -> str:
    """The text with "\\n" line ends, and without control codes, escapes, bidi controls or lone surrogates."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if text.replace("\n", " ").replace("\t", " ").replace("\xa0", " ").isprintable():
        return text
    return _UNPRINTABLE.sub("", _LINE_ENDS.sub("\n", text))


def one_line(text: str) -> str:
    """The printable text on one line, with single spaces."""
    return " ".join((text if text.isprintable() else printable(text)).split())


def decode(data: bytes, charset: str = "") -> str:
    """Text from bytes. Mail labels its charsets as the web does; with no usable label it is UTF-8."""
    encoding = webencodings.lookup(charset) if charset != "us-ascii" else None
    text: str = webencodings.decode(data, encoding or webencodings.UTF8)[0]
    return text
