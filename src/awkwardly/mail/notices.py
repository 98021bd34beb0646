"""What programs add to a message: "Sent from my iPhone", list footers, warnings and legal notices."""

import re
from itertools import groupby

from awkwardly.mail.cards import CONTACT, LINK, QUESTION, SIGNATURE_LINES, is_card_line
from awkwardly.mail.markers import is_rule
from awkwardly.mail.words import any_of, words

TAIL = 80  # lines at the end, in which a signature or a footer can begin

_OPENERS = {kind: tuple(words(f"{kind}_openers")) for kind in ("tagline", "footer", "warning", "legal")}
_ALL_OPENERS = sorted(opener for openers in _OPENERS.values() for opener in openers)
_BY_FIRST_LETTERS = {start: tuple(group) for start, group in groupby(_ALL_OPENERS, lambda opener: opener[:3])}
_DEVICE = rf"(?<![a-z]){any_of('devices')}"
_DECORATION = " \t\xa0*_-=#([<"
_LEGAL_PHRASES, _LEGAL_REQUESTS, _PROSE = words("legal_phrases"), words("legal_requests"), words("prose")


def without_notices(lines: list[str]) -> list[str]:
    dropped: set[int] = set()
    ends = (*range(min(4, len(lines))), *range(max(4, len(lines) - TAIL), len(lines)))
    for at in [at for at in ends if lines[at].lstrip(_DECORATION)[:3].lower() in _BY_FIRST_LETTERS]:
        line = lines[at].lstrip(_DECORATION)
        opening = line[:60].lower().replace("[", "").replace("’", "'")
        if at in dropped or not opening.startswith(_BY_FIRST_LETTERS.get(opening[:3], ())):
            continue
        if opening.startswith(_OPENERS["tagline"]) and _is_tagline(line):
            dropped.add(at)
        elif opening.startswith(_OPENERS["footer"]) and _is_footer(lines, at):
            dropped.update(range(at, len(lines)))
        elif opening.startswith(_OPENERS["warning"]):
            dropped.update(range(at, _warning_end(lines, at)))
        elif opening.startswith(_OPENERS["legal"]):
            dropped.update(range(at, _notice_end(lines, at)))
    return [line for at, line in enumerate(lines) if at not in dropped] if dropped else lines


def _warning_end(lines: list[str], start: int) -> int:
    """Where a mail gateway's warning ends: after its paragraph if that is short, or else after its first line."""
    end = _paragraph_end(lines, start)
    short = end - start <= 3 and end < len(lines) and len(lines[start]) < 100
    return end if short else start + (len(lines[start]) < 500)


def _is_tagline(line: str) -> bool:
    """Tell "Sent from my iPhone" from "Sent from my office, as you asked"."""
    line = LINK.sub("", line)
    if len(line) > 100 or "?" in line:
        return False
    clause = re.split(r"[,.;](?: |$)", line)[0]
    lower = clause.lower()
    if not _PROSE.isdisjoint(lower.split()) or len(clause.split()) > 10:
        return False
    model = clause == line and clause.startswith("Sent from my ") and clause[13:14].isupper()
    return model or re.search(_DEVICE, lower) is not None


def _is_footer(lines: list[str], at: int) -> bool:
    """Whether a footer begins here: a blank line or a rule is above it, and only footer-like text below."""
    rest = lines[_paragraph_end(lines, at) :]
    if not at or not is_rule(lines[at - 1]) or sum(not is_rule(line) for line in rest) > SIGNATURE_LINES:
        return False
    return all(
        CONTACT.search(paragraph[:2000]) or "subscri" in paragraph.lower() or is_card_line(paragraph)
        for paragraph in "\n".join(map(str.strip, rest)).split("\n\n")
    )


def _paragraph_end(lines: list[str], at: int) -> int:
    while at < len(lines) and not is_rule(lines[at]):
        at += 1
    return at


def _notice_end(lines: list[str], start: int) -> int:
    """The end of the legal notice that begins on this line, or the line itself if none does."""
    end = at = start
    while at < len(lines):
        stop = _paragraph_end(lines, at)
        text = " ".join(" ".join([line[:3000] for line in lines[at:stop]]).lower().split())
        heading = at == start and len(text) < 40 and (lines[at].isupper() or text.endswith(("notice", ":")))
        if text and not heading:
            phrases = sum(map(text.__contains__, _LEGAL_PHRASES)) if len(text) < 3000 else 0
            if phrases < (3 if end == start else 2) or _is_personal(text):
                break
            end = stop
        at = stop + 1
    return end


def _is_personal(text: str) -> bool:
    """Whether a paragraph in lower case asks for anything that a legal notice does not."""
    requests = re.findall(r"\bplease,? (\w+)", text)
    return " i " in text or QUESTION.search(text) is not None or not _LEGAL_REQUESTS.issuperset(requests)
