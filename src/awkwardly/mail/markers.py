"""Whatever introduces a quoted message: a banner, a header block, an attribution, or several of them."""

import re
from functools import lru_cache
from typing import NamedTuple

from awkwardly.mail.addresses import parse_addresses
from awkwardly.mail.attributions import RUN_ON, attribution, groupwise
from awkwardly.mail.blocks import Block, header_block
from awkwardly.mail.message import NOBODY, Address
from awkwardly.mail.text import one_line
from awkwardly.mail.words import words

_FORWARD, _ORIGINAL = words("forward_banners"), words("original_banners")
_BANNER = re.compile(r"[\s*]{0,80}+[-_=]{2,}+\s*+((?:[^-_=]++|[-_=](?![-_=])){1,20}+)([-_=]{2,}+)?(.*)")
_MAILTO = re.compile(r"[\[<](?:mailto|smtp):([^\]<>]{1,200})[\]>]", re.IGNORECASE)
_RULE = "-_=*~—–─ᐧ \t\xa0"  # ᐧ is all that a mail tracker's pixel leaves in plain text


class Marker(NamedTuple):
    start: int  # line numbers
    end: int
    sender: Address = NOBODY
    subject: str = ""
    forwarded: bool = False
    inline: bool = False  # If ">" lines follow it, the sender's own words may come between and after them.


def is_rule(line: str) -> bool:
    """Whether a line is only a horizontal rule, or empty."""
    return not line.strip(_RULE)


def next_line(lines: list[str], at: int) -> int:
    """The number of the first line from here on that is not empty."""
    while at < len(lines) and not lines[at].strip():
        at += 1
    return at


def find_marker(lines: list[str], at: int, floor: int) -> Marker | None:
    """The marker that line `at` is part of, if any. It may begin earlier, but not before `floor`."""
    line = lines[at].strip()
    introduces = line.rstrip("-* ").endswith((":", "：", "wrote"))
    if (introduces or line[0] in "-_=*") and (marker := _banner(lines, at)):
        return marker
    if block := header_block(lines, at, floor):
        start = block.start
        while start > floor and is_rule(lines[start - 1]):
            start -= 1
        return _marker(block, start, inline=block.brief)
    if line.endswith(">>>") and (block := groupwise(line, at)):
        return _marker(block, at)
    if introduces or RUN_ON in line or (line[0] in "12" and (line[-1] == ">" or "GMT" in line)):
        following = next_line(lines, at + 1)
        marked = following < len(lines) and lines[following].lstrip().startswith(">")
        if block := attribution(lines, at, floor, marked=marked):
            return _marker(block, block.start, inline=True)
    return None


def _marker(block: Block, start: int, *, forwarded: bool = False, inline: bool = False) -> Marker:
    return Marker(start, block.end, _person(block.sender[:300]), one_line(block.subject), forwarded, inline)


def _banner(lines: list[str], at: int) -> Marker | None:
    """A line such as "--- Original Message ---" or "Begin forwarded message:", and the block below it."""
    dashed = _BANNER.match(lines[at], 0, 2000)
    title = (dashed[1] if dashed else lines[at][:100]).replace("İ", "I").replace(",", "").lower()
    title, end = title.strip(" \t\xa0:*"), at + 1
    if not dashed:
        if title not in _FORWARD:
            return None
        return _marker(_announced_block(lines, end) or Block(at, end), at, forwarded=True)
    original = title in _ORIGINAL
    forwarded = not original and any(phrase in title for phrase in _FORWARD)
    if not (original or forwarded or any(phrase in title for phrase in _ORIGINAL)):
        block = _announced_block(lines, end) if dashed[2] else None
        return _marker(block, at) if block and (title.endswith(" wrote") or "@" in block.sender) else None
    if not dashed[2]:  # wrapped before its closing dashes
        end += next((n + 1 for n, rest in enumerate(lines[end : end + 2]) if rest.rstrip().endswith("--")), 0)
    elif dashed[3] and (block := header_block([dashed[3], *lines[end : end + 50]], 0, 0, announced=True)):
        return _marker(block._replace(end=at + block.end), at, forwarded=forwarded)
    if block := _announced_block(lines, end):
        return _marker(block, at, forwarded=forwarded)
    if not (dashed[2] or end > at + 1 or original or title in _FORWARD):  # an item in a list
        return None
    below = next_line(lines, end)
    if below < len(lines) and (block := attribution(lines, below, end, marked=False)):
        return _marker(block, at, forwarded=forwarded, inline=True)
    sender = dashed[1].partition("message from ")[2]  # mutt writes "Forwarded message from Dana"
    return _marker(Block(at, end, sender), at, forwarded=forwarded, inline=not forwarded)


def _announced_block(lines: list[str], floor: int) -> Block | None:
    first = at = next_line(lines, floor)
    for _ in range(6):
        if at >= len(lines):
            break
        if block := header_block(lines, at, floor, announced=at == first):
            return block if block.start <= first else None
        at = next_line(lines, at + 1)
    return None


@lru_cache(maxsize=4096)
def _person(text: str) -> Address:
    text = text.partition("Sent by:")[0].strip().removesuffix(" on")
    if ":" in text:
        text = _MAILTO.sub(lambda found: "" if found[1] in text[: found.start()] else f"<{found[1]}>", text)
    text = re.split("On Behalf Of|on behalf of", text)[-1].strip()
    if "@" not in text or "." not in text.partition("@")[2]:  # Notes: Dana Smith/Sales/Example@Example
        return Address("", one_line(text.partition("@")[0].partition("/")[0]).strip('"'))
    return next((address for address in parse_addresses(text) if address.email), NOBODY)
