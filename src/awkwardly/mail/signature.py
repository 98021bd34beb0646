"""A sender's words without the signature below them."""

from awkwardly.mail.cards import (
    QUESTION,
    SIGNATURE_LINES,
    announces_card,
    contact_block,
    is_card_line,
    is_contact_card,
    name_in,
)
from awkwardly.mail.markers import is_rule
from awkwardly.mail.message import Address
from awkwardly.mail.notices import TAIL, without_notices
from awkwardly.mail.signoff import POSTSCRIPT, is_closing, is_name


def without_signature(lines: list[str], sender: Address) -> str:
    """The lines joined as text, without the signature, footers and notices. A postscript always stays."""
    lines = without_notices(lines)
    filled = [at for at in range(max(0, len(lines) - TAIL), len(lines)) if lines[at].strip()]
    for place, at in enumerate(filled):
        if place and lines[at][0] in "Pp( \t" and POSTSCRIPT.match(lines[at]):
            postscript = _unsigned(lines[at:], [later - at for later in filled[place:]], sender)
            return f"{_unsigned(lines, filled[:place], sender)}\n\n{postscript}".strip()
    return _unsigned(lines, filled, sender)


def _unsigned(lines: list[str], filled: list[int], sender: Address) -> str:
    """The text up to its signature, or else through the last line in `filled`, which numbers non-blank lines."""
    end = filled[-1] + 1 if filled else len(lines)
    if len(filled) > 1:
        if (place := _delimiter(lines, filled)) is not None:
            end, filled = filled[place], filled[:place]
        end = contact_block(lines, filled, sender) or end
    elif filled and len(lines[filled[0]]) < 8:  # a lone "-_-" is an emoticon, not a rule
        return "\n".join(lines[:end]).strip()
    while end and is_rule(lines[end - 1]):
        end -= 1
    return "\n".join(lines[:end]).strip()


def _delimiter(lines: list[str], filled: list[int]) -> int | None:
    """Which of the filled lines is a signature's delimiter (RFC 3676, 4.3), or the rule above a footer."""
    rules = [place for place, at in enumerate(filled) if lines[at][0] in "-_—–*=" and is_rule(lines[at])]
    for place in rules:
        line, rest = lines[filled[place]], [lines[at] for at in filled[place + 1 :]]
        if line.replace("\xa0", " ") == "-- " and (place or len(rest) <= SIGNATURE_LINES):
            return place
        if not place or not 0 < len(rest) <= SIGNATURE_LINES or any(map(_asks, rest)):
            continue
        if rest[0].partition(" -- ")[0].rstrip().endswith("mailing list"):  # Mailman's footer
            return place
        if line.strip() in ("--", "—") and (is_card_line(rest[0]) or is_closing(rest[0])):
            return place
        if (
            is_name(name_in(rest[0]))
            and is_contact_card(rest)
            and not announces_card(lines[filled[place - 1]])
        ):
            return place
    return None


def _asks(line: str) -> bool:
    return line.startswith(("Please", "Also", "Let me")) or QUESTION.search(line) is not None
