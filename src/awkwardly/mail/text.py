"""Bytes to text, and text that is safe to show."""

import codecs
import re
from functools import lru_cache

import webencodings

# Charset labels that the web's standard lacks or maps differently. Mail wrongly labelled ASCII is usually UTF-8.
_MAIL_ONLY = {
    "us-ascii": "utf-8",
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "iso-2022-kr": "iso2022_kr",
    "hz-gb-2312": "hz",
    "cp932": "cp932",
    "cp949": "cp949",
}
_PLAIN = bytes((9, 10, *range(32, 127)))
_LINE_ENDS = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-?]{0,40}[ -/]{0,4}[@-~]"  # a colour or cursor sequence goes whole (ECMA-48, 5.4)
    "|[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e001f]"
)
# Tag characters and variation selectors show as nothing, yet a language model can read whole sentences in them.
_UNSEEN = re.compile("[\U000e0000-\U000e0fff]")


def printable(text: str) -> str:
    """The text with "\\n" line ends, and without control codes, escapes, bidi controls or lone surrogates."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    unusual = text.encode(errors="surrogatepass").translate(None, _PLAIN).decode(errors="surrogatepass")
    if not unusual or unusual.replace("\xa0", "").isprintable():
        return text
    for pattern, stand_in in ((_LINE_ENDS, "\n"), (_UNPRINTABLE, "")):
        if pattern.search(unusual):
            text = pattern.sub(stand_in, text)
    return text


def visible(text: str) -> str:
    """For a language model: the printable text, without what only a model would see."""
    return _UNSEEN.sub("", printable(text))


def one_line(text: str) -> str:
    """The printable text on one line, with single spaces."""
    return " ".join((text if text.isprintable() else printable(text)).split())


def decode(data: bytes, charset: str = "") -> str:
    """Text from bytes. Mail labels its charsets as the web does; with no usable label it is UTF-8."""
    text: str = webencodings.decode(data, _encoding(charset[:40]))[0]
    return text


def is_garbled(text: str) -> bool:
    """Whether text was read in the wrong charset. ISO 2022 is valid UTF-8, but leaves its escapes."""
    return "\ufffd" in text or "\x1b$" in text


@lru_cache(maxsize=256)
def _encoding(charset: str) -> object:
    label = charset.strip("'\" ").lower()
    if label in _MAIL_ONLY:
        return webencodings.Encoding(label, codecs.lookup(_MAIL_ONLY[label]))
    return webencodings.lookup(label.replace("latin-", "latin")) or webencodings.UTF8
