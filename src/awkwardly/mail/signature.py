"""What stands around a sender's words and is none of them: signatures, taglines, notices and footers."""

import re

from awkwardly.mail.markers import is_rule
from awkwardly.mail.message import Address
from awkwardly.mail.signoff import POSTSCRIPT, is_closing, is_name
from awkwardly.mail.words import words

_OPENERS = {kind: tuple(words(f"{kind}_openers")) for kind in ("tagline", "footer", "warning", "legal")}
_FIRST_LETTERS = frozenset(opener[:3] for openers in _OPENERS.values() for opener in openers)
_DEVICES, _LEGAL_PHRASES = words("devices"), words("legal_phrases")
_DECORATION = " \t\xa0*_-=#([<"
_CONTACT = re.compile(r"\d{3}\)?[ ./-]{0,2}\d{3,4}[ .-]?\d{2}|\+\d[\d ().-]{7}|\w@[\w-]+\.\w|www\.|https?://")
_QUESTION = re.compile(r"\?(?!\w)")
_PROSE = re.compile(
    r"\b(?:please|pls|let me|can you|could you|i|i'm|i'll|we|you|is|are|was|will|should)\b(?![.@-])"
)
_LINK = re.compile(r"<?https?://\S*+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TAIL = 80  # lines at the end, in which a signature or a footer can begin
_SIGNATURE_LINES = 14


def without_signature(lines: list[str], sender: Address) -> str:
    """The lines as text, less what the sender did not write for this message. A postscript always stays."""
    lines = _without_notices(lines)
    filled = [at for at in range(max(0, len(lines) - _TAIL), len(lines)) if lines[at].strip()]
    postscript = next((at for at in filled[1:] if POSTSCRIPT.match(lines[at])), len(lines))
    if postscript < len(lines):
        before, after = lines[:postscript], lines[postscript:]
        return f"{_unsigned(before, sender)}\n\n{_unsigned(after, sender)}".strip()
    return _unsigned(lines, sender)


def _unsigned(lines: list[str], sender: Address) -> str:
    filled = [at for at in range(max(0, len(lines) - _TAIL), len(lines)) if lines[at].strip()]
    end = _delimiter(lines, filled)
    end = _contact_block(lines, [at for at in filled if at < end], sender) or end
    while end and len(lines[end - 1]) < 200 and is_rule(lines[end - 1].replace("ᐧ", "")):
        end -= 1
    return "\n".join(lines[:end]).strip()


def _without_notices(lines: list[str]) -> list[str]:
    kept = lines[:]
    for at in (*range(min(4, len(lines))), *range(max(4, len(lines) - _TAIL), len(lines))):
        line = kept[at][:200].lstrip(_DECORATION)
        if line[:3].lower() not in _FIRST_LETTERS:
            continue
        lower = line.lower()
        if lower.startswith(_OPENERS["tagline"]) and _is_tagline(line):
            kept[at] = ""
        elif lower.startswith(_OPENERS["footer"]) and _is_footer(lines, at):
            return kept[:at]
        elif lower.startswith(_OPENERS["warning"]):
            end = min(_paragraph_end(lines, at), at + 1 if line.rstrip().endswith((".", "]")) else at + 3)
            kept[at:end] = [""] * (end - at)
        elif lower.startswith(_OPENERS["legal"]):
            end = _notice_end(lines, at)
            kept[at:end] = [""] * (end - at)
    return kept


def _is_tagline(line: str) -> bool:
    """ "Sent from my iPhone", but not "Sent from my office, as you asked."."""
    line = _LINK.sub("", line)
    if len(line) > 100 or "?" in line:
        return False
    clause = re.split(r"[,.;](?: |$)", line)[0]
    lower = clause.lower()
    if _PROSE.search(lower) or len(clause.split()) > 10:
        return False
    named = any(word[0].isupper() for word in clause.replace("[m", "M").split()[2:])
    product = named and clause == line and not lower.startswith(("from my", "sent by", "sent on", "von "))
    return product or any(device in lower for device in _DEVICES)


def _is_footer(lines: list[str], at: int) -> bool:
    rest = [line for line in lines[at + 1 :] if line.strip()]
    set_off = at > 0 and is_rule(lines[at - 1])
    return set_off and len(rest) <= _SIGNATURE_LINES and not any(_QUESTION.search(line) for line in rest[2:])


def _paragraph_end(lines: list[str], at: int) -> int:
    while at < len(lines) and not is_rule(lines[at][:200]):
        at += 1
    return at


def _notice_end(lines: list[str], start: int) -> int:
    """The end of the legal notice that begins on this line, or the line itself if none does."""
    end = at = start
    while at < len(lines):
        stop = _paragraph_end(lines, at)
        text = " ".join(" ".join(lines[at:stop])[:3000].lower().split())
        heading = at == start and len(text) < 40 and (lines[at].isupper() or text.endswith(("notice", ":")))
        if text and not heading:
            phrases = sum(phrase in text for phrase in _LEGAL_PHRASES)
            if phrases < (3 if end == start else 2) or _QUESTION.search(text) or " i " in text:
                break
            end = stop
        at = stop + 1
    return end


def _delimiter(lines: list[str], filled: list[int]) -> int:
    """Where a signature begins by its delimiter (RFC 3676, 4.3), or a list's footer by its rule."""
    for place, at in enumerate(filled):
        line = lines[at]
        if line[0] not in "-_—– " or len(line) > 100 or not is_rule(line.replace("–", "-")):
            continue
        rest = [lines[later] for later in filled[place + 1 :]]
        if line.replace("\xa0", " ") == "-- " and (place or len(rest) <= _SIGNATURE_LINES):
            return at
        if not rest or len(rest) > _SIGNATURE_LINES or any(_QUESTION.search(later) for later in rest):
            continue
        if line.strip() in ("--", "—") and (len(rest) <= 2 or not _PROSE.search(rest[0].lower())):
            return at
        if "mailing list" in rest[0] or (
            place and _is_contact_card(rest) and lines[filled[place - 1]][-1] != ":"
        ):
            return at
    return len(lines)


def _is_card_line(line: str) -> bool:
    line = _LINK.sub("", line[:500]).strip()
    if len(line) > 100 or _QUESTION.search(line) or _PROSE.search(line.lower()):
        return False
    return sum(word.islower() and word.isalpha() for word in line.split()) < 5


def _is_contact_card(lines: list[str]) -> bool:
    return all(map(_is_card_line, lines)) and any(_CONTACT.search(line[:500]) for line in lines)


def _contact_block(lines: list[str], filled: list[int], sender: Address) -> int:
    """Where the title, firm and numbers under the sender's name begin, or 0."""
    top = len(filled)
    while top > max(1, len(filled) - _SIGNATURE_LINES) and _is_card_line(lines[filled[top - 1]]):
        top -= 1
    if len(filled) - top < 2:
        return 0
    names = set(_WORD.findall(f"{sender.name} {sender.email.partition('@')[0]}".lower()))
    for place in range(top, len(filled) - 1):
        line, above = lines[filled[place]].strip(), lines[filled[place - 1]]
        name = re.split(r"[,|]| - ", line)[0]
        if is_closing(line) or not is_name(name):
            continue
        if is_closing(above):
            return filled[place + 1]
        given = _WORD.findall(name.lower())
        if names.intersection(given) and not above.rstrip().endswith(":"):
            rest = [lines[at] for at in filled[place + 1 :]]
            if len(given) > 1 and (len(names.intersection(given)) > 1 or _is_contact_card(rest)):
                return filled[place]
            if _is_contact_card(rest):
                return filled[place + 1]
    return 0
