"""Whatever introduces a quoted message: a banner, a header block, an attribution, or several of them."""

import re
from typing import NamedTuple

from awkwardly.mail.addresses import parse_addresses
from awkwardly.mail.attributions import attribution, groupwise
from awkwardly.mail.blocks import Block, header_block
from awkwardly.mail.message import NOBODY, Address
from awkwardly.mail.text import one_line
from awkwardly.mail.words import words

_FORWARD, _ORIGINAL = words("forward_banners"), words("original_banners")
_BANNER = re.compile(r"[\s*]{0,80}+[-_=]{2,}+\s*+([^-_=].{0,200}?)\s*+(?:([-_=]{2,}+)(.*)|$)")
_ANY_FIELD = re.compile(r"[^\s:]{1,15}(?: [^\s:]{1,15})?\s?: ")
_MAILTO = re.compile(r"[\[<](?:mailto|smtp):([^\]<>]{1,200})[\]>]", re.IGNORECASE)
_RULE = frozenset("-_=*~—─ \t")


class Marker(NamedTuple):
    start: int  # line numbers
    end: int
    sender: Address = NOBODY
    subject: str = ""
    forwarded: bool = False
    inline: bool = False  # an attribution, which own words may follow between marked lines


def is_rule(line: str) -> bool:
    """Whether a line is only a horizontal rule, or empty."""
    return _RULE.issuperset(line)


def next_line(lines: list[str], at: int) -> int:
    """The number of the first line from here on that is not empty."""
    while at < len(lines) and not lines[at].strip():
        at += 1
    return at


def find_marker(lines: list[str], at: int, floor: int) -> Marker | None:
    """The marker that this line gives away. It may begin earlier, but not before `floor`."""
    line = lines[at]
    if marker := _banner(lines, at):
        return marker
    if block := header_block(lines, at, floor) or _ruled_fields(lines, at):
        start = block.start
        while start > floor and is_rule(lines[start - 1]):
            start -= 1
        return _marker(block)._replace(start=start)
    if ">>>" in line and (block := groupwise(line, at)):
        return _marker(block)
    following = next_line(lines, at + 1)
    marked = following < len(lines) and lines[following].lstrip().startswith(">")
    if block := attribution(lines, at, floor, marked=marked):
        return _marker(block)._replace(inline=marked)
    return None


def _marker(block: Block) -> Marker:
    return Marker(block.start, block.end, _person(block.sender), one_line(block.subject))


def _banner(lines: list[str], at: int) -> Marker | None:
    line, end = lines[at], at + 1
    dashed = _BANNER.match(line)
    if not dashed and not (len(line) < 60 and line.rstrip().endswith(":")):
        return None
    title = (dashed[1] if dashed else line).strip(" \t\xa0:*").replace("İ", "I").replace(",", "").lower()
    if dashed:
        forwarded = any(phrase in title for phrase in _FORWARD)
        known = forwarded or title in _ORIGINAL or any(phrase in title for phrase in _ORIGINAL)
    else:
        known = forwarded = title in _FORWARD
    if dashed and dashed[2] and title.endswith(" wrote") and (block := _announced_block(lines, end)):
        return _marker(block)._replace(start=at)
    if not known:
        return None
    if dashed and not dashed[2]:  # wrapped before its closing dashes
        end += next((n + 1 for n, rest in enumerate(lines[end : end + 2]) if rest.rstrip().endswith("--")), 0)
    if (
        dashed
        and dashed[3]
        and (run_on := header_block([dashed[3], *lines[end : end + 50]], 0, 0, announced=True))
    ):
        block = run_on._replace(end=at + run_on.end)
    else:
        block = _announced_block(lines, end) or Block(at, end, title.partition("message from ")[2])
    return _marker(block)._replace(start=at, forwarded=forwarded, inline=block.end == end and not forwarded)


def _announced_block(lines: list[str], floor: int) -> Block | None:
    first = at = next_line(lines, floor)
    for _ in range(6):
        if at >= len(lines):
            break
        if block := header_block(lines, at, floor, announced=at == first):
            return block if block.start <= first else None
        at = next_line(lines, at + 1)
    return None


def _ruled_fields(lines: list[str], at: int) -> Block | None:
    """Outlook's rule and header block, with labels in a language that the word lists lack."""
    if not (at and lines[at - 1].startswith("_____") and "@" in lines[at]):
        return None
    fields = lines[at : at + 7]
    count = next((n for n, line in enumerate(fields) if not _ANY_FIELD.match(line)), len(fields))
    if count < 4 or not lines[at].rstrip().endswith((">", "]")):
        return None
    return Block(at, at + count, fields[0].partition(":")[2], fields[count - 1].partition(":")[2])


def _person(text: str) -> Address:
    text = text[:300].partition("Sent by:")[0].strip().removesuffix(" on")
    if ":" in text:
        text = _MAILTO.sub(lambda found: "" if found[1] in text[: found.start()] else f"<{found[1]}>", text)
    text = re.split("On Behalf Of|on behalf of", text)[-1].strip()
    if "@" not in text or "." not in text.partition("@")[2]:  # Notes: Dana Smith/Sales/Example@Example
        return Address("", one_line(text.partition("@")[0].partition("/")[0]).strip('"'))
    return next((address for address in parse_addresses(text) if address.email), NOBODY)
