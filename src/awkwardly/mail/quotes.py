"""Separates the sender's own words from quoted ones, by labelling each line of a body."""

import re
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from awkwardly.mail import limits
from awkwardly.mail.blocks import was_wrapped
from awkwardly.mail.markers import Marker, find_marker, next_line
from awkwardly.mail.message import NOBODY, Address, Quote
from awkwardly.mail.signature import without_signature
from awkwardly.mail.signs import with_usual_sign
from awkwardly.mail.subjects import Kind

# Outlook writes these into a quotation, where the message had an attachment.
_PLACEHOLDER = re.compile(r"<< (?:File|Message|OLE Object):[^<>]{0,300}>>")
_MARK = re.compile(r"\A\s*+> ?")
_NO_MARK = re.compile(r">(?:From |[\d=$_.:<])")  # an mbox escape, "more than", or an emoticon


class Label(Enum):
    OWN = "own"
    MARKER = "marker"  # introduces a quoted message
    MARKED = "marked"  # quoted with ">"


class Layout(NamedTuple):
    labels: list[Label]  # one a line, up to a patch or to history quoted without ">"; those run to the end
    marker: Marker | None  # of the first quoted message
    first: int | None  # the line on which that message begins


def split_lines(body: str) -> list[str]:
    return body.split("\n", limits.LABELLED_LINES)


def label_lines(lines: list[str]) -> Layout:
    labels = [Label.OWN] * len(lines)
    first_marker, first = None, None
    floor = 0  # lines before this one are settled
    for at, line in enumerate(lines):
        if at < floor or not (lead := line.lstrip()[:1]):
            continue
        if lead == ">" and _is_marked(lines, at, floor):
            floor = at + 1
            while floor < len(lines) and lines[floor].startswith(">"):
                floor += 1
            floor += _spilled(lines, floor - 1)
            labels[at:floor] = [Label.MARKED] * (floor - at)
            first = at if first is None else first
        elif lead == "`" and line.startswith("```"):
            floor = next((end + 1 for end in range(at + 1, len(lines)) if lines[end].startswith("```")), at)
        elif lead in "d-" and line.startswith(("diff --git ", "--- ")) and _is_patch(lines, at):
            return Layout(labels[:at], first_marker, first)
        elif (":" in line or lead in "-_=*>12" or "：" in line) and (marker := find_marker(lines, at, floor)):
            floor = marker.end
            labels[marker.start : floor] = [Label.MARKER] * (floor - marker.start)
            if first is None:
                first_marker, first = marker, floor
            following = next_line(lines, floor)
            if not (marker.inline and following < len(lines) and lines[following].lstrip().startswith(">")):
                return Layout(labels[:floor], first_marker, first)
    return Layout(labels, first_marker, first)


def _is_marked(lines: list[str], at: int, floor: int) -> bool:
    """Whether a line that starts with ">" is quoted."""
    line = lines[at].strip()
    if line.endswith(">>>") or (at > floor and line.endswith(":") and "<" in lines[at - 1]):
        marker = find_marker(lines, at, floor)  # GroupWise's, or an attribution wrapped inside its address
        return marker is None or (marker.start == at and not line.endswith(">>>"))
    if _NO_MARK.match(line):
        return at == floor > 0 or any(other.startswith(">") for other in lines[at + 1 : at + 2])
    return at > 0 or next_line(lines, 1) < len(lines)  # a body of one line is never a quotation


def _is_patch(lines: list[str], at: int) -> bool:
    return lines[at][0] == "d" or any(line.startswith("+++ ") for line in lines[at + 1 : at + 2])


def _spilled(lines: list[str], at: int) -> bool:
    """Whether the next line is the end of this quoted one, wrapped again without its mark."""
    if at + 2 >= len(lines) or lines[at + 1].lstrip()[:1] in ">":
        return False
    line, spill = lines[at].rstrip(), lines[at + 1].strip()
    if not lines[at + 2].lstrip().startswith(">") or line.endswith(("?", ".", "!", ":", ";")):
        return False
    return was_wrapped(line, spill) and (spill[0].islower() or len(spill) < 25)


def _own_text(lines: list[str], layout: Layout, sender: Address) -> str:
    if layout.first is None:
        return without_signature(lines[: len(layout.labels)], sender)
    passages: list[list[str]] = []
    end = 0
    for label, run in groupby(layout.labels):
        start, end = end, end + len(list(run))
        if label is Label.OWN and (passage := "\n".join(lines[start:end]).strip("\n")).strip():
            passages.append([*split_lines(passage), ""])
    if len(passages) > 1 and layout.marker and next_line(lines, 0) < layout.marker.start:
        # A signature may stand above the quotation, with answers still to come below.
        passages[0] = [*split_lines(without_signature(passages[0], sender)), ""]
    return without_signature([line for passage in passages for line in passage], sender)


def _labelled(lines: list[str], layout: Layout, wanted: Label) -> list[str]:
    return [line for line, label in zip(lines, layout.labels, strict=False) if label is wanted]


def _unmarked(lines: list[str]) -> list[str]:
    return [line[1:].removeprefix(" ") if line[:1] == ">" else _MARK.sub("", line) for line in lines]


def _first_message(lines: list[str], layout: Layout, first: int) -> tuple[list[str], Layout, Marker]:
    """The first quoted message's lines without their marks, their own layout, and what introduces them."""
    marker = layout.marker or Marker(0, 0)
    marked = first < len(layout.labels)
    lines = _unmarked(_labelled(lines, layout, Label.MARKED)) if marked else lines[next_line(lines, first) :]
    layout = label_lines(lines)
    if not marked and layout.first == 0 and (marker.sender == NOBODY or not _own_text(lines, layout, NOBODY)):
        lines = _unmarked(lines)  # a forward with ">" before each line
        layout = label_lines(lines)
    inner = layout.marker
    if (
        inner
        and inner.end == len(layout.labels)
        and marker.sender == NOBODY
        and next_line(lines, 0) >= inner.start
    ):
        # The header block or attribution was quoted along with the text.
        marker = inner._replace(forwarded=marker.forwarded or inner.forwarded)
        lines = lines[inner.end :]
        layout = label_lines(lines)
    return lines, layout, marker


def separate(body: str, sender: Address = NOBODY, kind: Kind = "") -> tuple[str, Quote | None]:
    """A body's own text, and the first message that it quotes. `kind` says if it is a reply or a forward."""
    lines = split_lines(with_usual_sign(body))
    layout = label_lines(lines)
    text = _own_text(lines, layout, sender)
    if layout.first is None:
        return text, None
    lines, layout, marker = _first_message(lines, layout, layout.first)
    quoted = _own_text(lines, layout, marker.sender)
    if "<< " in quoted:
        quoted = _PLACEHOLDER.sub("", quoted).strip()
    # Outlook marks forwards and replies alike, so `kind` decides. Without it, a message counts as a forward
    # if it has no own text and names the sender that it quotes.
    forwarded = marker.forwarded or kind == "forward" or not (kind or text or marker.sender == NOBODY)
    return text, Quote(quoted, forwarded, marker.sender, marker.subject)


def quote_offset(body: str) -> int | None:
    """Where the first quoted or forwarded text begins, after its marker. None if nothing is quoted."""
    lines = split_lines(with_usual_sign(body))
    first = label_lines(lines).first
    if first is None:
        return None
    return min(sum(len(line) + 1 for line in lines[: next_line(lines, first)]), len(body))
