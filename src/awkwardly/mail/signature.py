"""What stands around a sender's words and is none of them: signatures, taglines, notices and footers."""

import re
from functools import lru_cache
from itertools import groupby

from awkwardly.mail.markers import is_rule
from awkwardly.mail.message import Address
from awkwardly.mail.signoff import POSTSCRIPT, is_closing, is_name
from awkwardly.mail.words import any_of, words

_OPENERS = {kind: tuple(words(f"{kind}_openers")) for kind in ("tagline", "footer", "warning", "legal")}
_ALL_OPENERS = sorted(opener for openers in _OPENERS.values() for opener in openers)
_BY_FIRST_LETTERS = {start: tuple(group) for start, group in groupby(_ALL_OPENERS, lambda opener: opener[:3])}
_FIRST_LETTERS = frozenset(_BY_FIRST_LETTERS)
_LEGAL_PHRASES, _CONNECTIVES = words("legal_phrases"), words("connectives")
_DEVICE = rf"(?<![a-z]){any_of('devices')}"
_DECORATION = " \t\xa0*_-=#([<"
_CONTACT = re.compile(r"\d{3}\)?[ ./-]{0,2}\d{3,4}[ .-]?\d{2}|\+\d[\d ().-]{7}|\w@[\w-]+\.\w|www\.|https?://")
_QUESTION = re.compile(r"\?(?!\w)")
_PROSE, _CARD_WORDS = words("prose"), words("card_announcers")
_POSTSCRIPT_STARTS = frozenset(("p.s", "p. ", "p.p", "p s", "pps", "ps ", "ps:", "ps.", "ps,", "ps-", "ps;"))
_LINK = re.compile(r"<?https?://\S*+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TAIL = 80  # lines at the end, in which a signature or a footer can begin
_SIGNATURE_LINES = 14


def without_signature(lines: list[str], sender: Address) -> str:
    """The lines as text, less what the sender did not write for this message. A postscript always stays."""
    starts = [line.lstrip(_DECORATION)[:3].lower() for line in lines[-_TAIL:]]
    if len(lines) > _TAIL or not _FIRST_LETTERS.isdisjoint(starts):
        lines = _without_notices(lines)
    if not _POSTSCRIPT_STARTS.isdisjoint(starts):
        for at in range(max(1, len(lines) - _TAIL), len(lines)):
            if POSTSCRIPT.match(lines[at]):
                return f"{_unsigned(lines[:at], sender)}\n\n{_unsigned(lines[at:], sender)}".strip()
    return _unsigned(lines, sender)


def _unsigned(lines: list[str], sender: Address) -> str:
    filled = [at for at in range(max(0, len(lines) - _TAIL), len(lines)) if lines[at].strip()]
    end = filled[-1] + 1 if filled else len(lines)
    if len(filled) > 1:
        if (place := _delimiter(lines, filled)) is not None:
            end, filled = filled[place], filled[:place]
        end = _contact_block(lines, filled, sender) or end
    text = "\n".join(lines[:end]).strip()
    if len(text) < 8:  # "-_-" is a whole message
        return text
    while end and is_rule(lines[end - 1]):
        end -= 1
    return "\n".join(lines[:end]).strip()


def _without_notices(lines: list[str]) -> list[str]:
    dropped: set[int] = set()
    ends = (*range(min(4, len(lines))), *range(max(4, len(lines) - _TAIL), len(lines)))
    for at in [at for at in ends if lines[at].lstrip(_DECORATION)[:3].lower() in _FIRST_LETTERS]:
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
    """A gateway's warning is a short paragraph, or else one line."""
    end = _paragraph_end(lines, start)
    short = end - start <= 3 and end < len(lines) and len(lines[start]) < 100
    return end if short else start + (len(lines[start]) < 500)


def _is_tagline(line: str) -> bool:
    """Tell "Sent from my iPhone" from "Sent from my office, as you asked"."""
    line = _LINK.sub("", line)
    if len(line) > 100 or "?" in line:
        return False
    clause = re.split(r"[,.;](?: |$)", line)[0]
    lower = clause.lower()
    if not _PROSE.isdisjoint(lower.split()) or len(clause.split()) > 10:
        return False
    model = clause == line and clause.startswith("Sent from my ") and clause[13:14].isupper()
    return model or re.search(_DEVICE, lower) is not None


def _is_footer(lines: list[str], at: int) -> bool:
    """A footer is set off from the text, and all that follows it is more of the same."""
    rest = lines[_paragraph_end(lines, at) :]
    if not at or not is_rule(lines[at - 1]) or sum(not is_rule(line) for line in rest) > _SIGNATURE_LINES:
        return False
    return all(
        _CONTACT.search(paragraph[:2000]) or "subscri" in paragraph.lower() or _is_card_line(paragraph)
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
            if phrases < (3 if end == start else 2) or _QUESTION.search(text) or " i " in text:
                break
            end = stop
        at = stop + 1
    return end


def _delimiter(lines: list[str], filled: list[int]) -> int | None:
    """Which of the filled lines is a signature's delimiter (RFC 3676, 4.3), or the rule above a footer."""
    for place in [
        place for place, at in enumerate(filled) if lines[at][0] in "-_—–*=" and is_rule(lines[at])
    ]:
        line, rest = lines[filled[place]], [lines[at] for at in filled[place + 1 :]]
        if line.replace("\xa0", " ") == "-- " and (place or len(rest) <= _SIGNATURE_LINES):
            return place
        if not place or not 0 < len(rest) <= _SIGNATURE_LINES or any(map(_QUESTION.search, rest)):
            continue
        if line.strip() in ("--", "—") and (_is_card_line(rest[0]) or is_closing(rest[0])):
            return place
        if rest[0].rstrip().endswith("mailing list"):
            return place
        if (
            _is_contact_card(rest)
            and is_name(_name_in(rest[0]))
            and not _announces_card(lines[filled[place - 1]])
        ):
            return place
    return None


def _is_card_line(line: str) -> bool:
    """Whether a line could stand on a business card: no sentence, and no question."""
    line = _LINK.sub("", line) if "://" in line else line
    if len(line) > 120 or ("?" in line and _QUESTION.search(line)):
        return False
    parts = line.split()
    if not _PROSE.isdisjoint(map(str.lower, parts)):
        return False
    plain = len(set(filter(str.islower, filter(str.isalpha, parts))) - _CONNECTIVES)
    return plain < 2 or (plain < 5 and _CONTACT.search(line) is not None)


def _announces_card(line: str) -> bool:
    """After "Here is my address", a name and an address are what the message says."""
    line = line[-100:].rstrip().lower()
    return line.endswith(":") or not _CARD_WORDS.isdisjoint(_WORD.findall(line)[-4:])


def _name_in(line: str) -> str:
    return line[:100].partition(",")[0].partition("|")[0].partition(" - ")[0]


def _is_contact_card(lines: list[str]) -> bool:
    return all(map(_is_card_line, lines)) and any(_CONTACT.search(line[:500]) for line in lines)


def _contact_block(lines: list[str], filled: list[int], sender: Address) -> int:
    """Where the title, firm and numbers under the sender's name begin, or 0."""
    top = len(filled)
    while top > max(1, len(filled) - _SIGNATURE_LINES) and _is_card_line(lines[filled[top - 1]]):
        top -= 1
    for place in range(top, len(filled) - 1):
        line, above = lines[filled[place]], lines[filled[place - 1]]
        name = _name_in(line)
        if not is_name(name) or is_closing(line):
            continue
        if is_closing(above):
            return filled[place + 1]
        given = _WORD.findall(name.lower())
        shared = len(_name_words(sender).intersection(given))
        if shared and not _announces_card(above):
            if shared > 1:
                return filled[place]
            if _is_contact_card([lines[at] for at in filled[place + 1 :]]):
                return filled[place + (len(given) == 1)]
    return 0


@lru_cache(maxsize=1024)
def _name_words(sender: Address) -> frozenset[str]:
    return frozenset(_WORD.findall(f"{sender.name} {sender.email.partition('@')[0]}".lower()))
