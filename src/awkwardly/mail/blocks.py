"""The header block that Outlook, Lotus Notes and most forwards put above a quoted message."""

import re
from typing import NamedTuple

from awkwardly.mail.words import any_of, words

_KINDS = {
    label: kind for kind in ("other", "date", "to", "subject", "from") for label in words(f"{kind}_labels")
}
_LABEL = re.compile(r"[\s*]{0,80}+([^:：*]{1,20}+)\*?\s?[:：]\**")
_STAMP = re.compile(
    r"\b\d{1,4}[/.-]\d\d?[/.-]\d{2,4}\s++\d\d?[:.]\d\d(?::\d\d)?(?:\s*+[AP]M)?(?: [A-Z]{2,4}\d?\b)?"
)
_SUBJECT_LABEL = re.compile(rf"{any_of('subject_labels')}\s?:")
_ANY_FIELD = re.compile(r"[^\s:]{1,15}(?: [^\s:]{1,15})?\s?: ")
_NOTES_ASIDE = ("Please respond", "Sent by:")
_LIST_OF_PEOPLE = re.compile("[@,;/]")
_INDENT = " " * 10
_WRAP = 70  # mail is wrapped at a little over this width


class Block(NamedTuple):
    start: int
    end: int
    sender: str = ""
    subject: str = ""
    brief: bool = False  # It names no recipient, so it is treated like "Dana wrote:".


def was_wrapped(line: str, following: str) -> bool:
    """Whether the first word of the following line would not have fitted on this one."""
    return len(line) + len(following[:100].strip().partition(" ")[0]) >= _WRAP


def _field(line: str) -> tuple[str, str] | None:
    if (label := _LABEL.match(line)) and (kind := _KINDS.get(label[1].rstrip().lower())):
        return kind, line[label.end() :].strip()
    return None


def header_block(lines: list[str], at: int, floor: int, *, announced: bool = False) -> Block | None:
    """The block whose first label is on this line. It may begin earlier, but not before `floor`."""
    line = lines[at]
    if line.count(":") > 3 and (block := _run_on(line, at)):
        return block
    if "  To:   " in line and (block := _two_columns(lines, at, floor)):
        return block
    first = _field(line)
    if first is None:
        return _ruled_fields(lines, at)
    if first[0] == "other":
        return None
    fields, end = _read_fields(lines, at)
    sender, subject = fields.get("from", ""), fields.get("subject", "")
    addressed = "to" in fields and ("subject" in fields or "other" in fields)
    if first[0] == "to" and addressed and (lead := _notes_lead(lines, at, floor)):
        return Block(lead[0], end, lead[1], subject)
    if first[0] == "from" and addressed and (stamp := _STAMP.search(sender)):
        return Block(_letterhead(lines, at, floor), end, sender[: stamp.start()], subject)
    above = _field(lines[at - 1]) if at > floor else None
    memo = above is not None and above[0] == "to" and "@" not in sender
    if announced or (_is_mail(first[0], fields) and not memo):
        return Block(at, end, sender, subject, brief="to" not in fields)
    return None


def _is_mail(first: str, fields: dict[str, str]) -> bool:
    """Tell a header block from an itinerary (From, To, Date) or a memo (To, From, Date, Subject)."""
    if "from" not in fields:
        return first == "to" and "subject" in fields and "other" in fields and "date" not in fields
    if "@" in fields["from"]:
        return "date" in fields or len(fields) > 2
    if list(fields)[:3] == ["from", "date", "to"] and ":" in fields["date"]:
        return True
    return first == "from" and "subject" in fields and len(fields) > 2


def _read_fields(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    fields: dict[str, str] = {}
    last, end, blanks = "", start, 0
    for at in range(start, len(lines)):
        line = lines[at]
        if not line or line.isspace():
            blanks += 1
            if blanks > 3 or ("subject" in fields and "to" in fields):
                break
        elif field := _field(line):
            kind, value = field
            if kind in fields and kind != "other":
                break
            if at > end and last in ("from", "subject"):
                fields[last] = " ".join([fields[last], *lines[end:at]])
            fields[kind], last, end, blanks = value, kind, at + 1, 0
        elif last in ("to", "other") and (not blanks or _LIST_OF_PEOPLE.search(line)):
            blanks = 0
        elif blanks or at > end + 1:
            break
    return fields, _past_wrapped_value(lines, end, last, fields)


def _past_wrapped_value(lines: list[str], end: int, last: str, fields: dict[str, str]) -> int:
    """The block's end, moved past the wrapped lines of its last field if an empty line follows them."""
    for at in range(end, min(end + 20, len(lines))):
        if not lines[at].strip():
            if last == "subject":
                fields[last] = " ".join([fields[last], *lines[end:at]])
            return at
        if len(lines[at - 1]) > 100 or not was_wrapped(lines[at - 1], lines[at]):
            break
        if at > end + 1 if last in ("subject", "date") else not _LIST_OF_PEOPLE.search(lines[at]):
            break
    return end


def _notes_lead(lines: list[str], to: int, floor: int) -> tuple[int, str] | None:
    """Lotus Notes puts the sender and the time above "To:", unlabelled. Gives their first line and the sender."""
    above = [at for at in range(max(floor, to - 12), to) if lines[at].strip()]
    for place in range(len(above) - 1, max(len(above) - 6, -1), -1):
        text = " ".join([lines[at][:200].strip() for at in above[place:]])
        if not (stamp := _STAMP.search(text)):
            continue
        rest = text[stamp.end() :].strip()
        if rest and not rest.startswith(_NOTES_ASIDE):
            return None
        start, sender = above[place], text[: stamp.start()]
        while start - 1 in above and _lacks_name(sender, lines[start - 1]):
            start -= 1
            sender = f"{lines[start].strip()} {sender}"
        return start, sender
    return None


def _lacks_name(sender: str, above: str) -> bool:
    return (
        sender.strip() in ("", "on")
        or sender.startswith(("Sent by:", "on ", "@"))
        or (sender.startswith("<") and above.lstrip().startswith('"'))
        or above.lstrip().startswith("Sent by:")
    )


def _letterhead(lines: list[str], start: int, floor: int) -> int:
    """Notes stationery indents "From:", and puts the company's name over it."""
    above = start - 2
    if above >= floor and lines[start][0] == lines[above][:1] == "\t" and lines[start - 1].isspace():
        return above
    return start


def _two_columns(lines: list[str], to: int, floor: int) -> Block | None:
    """A block in two columns, as Lotus Notes sends it: the sender and the time on the left, labels on the right."""
    column, start, end = lines[to].index("To:"), to, to
    while start > max(floor, to - 3) and lines[start - 1].startswith(_INDENT) and lines[start - 1].strip():
        start -= 1
    while end < min(len(lines), to + 60) and lines[end].startswith(_INDENT):
        end += 1
    _, found, subject = " ".join([line[column : column + 200] for line in lines[to:end]]).partition(
        "Subject:"
    )
    left = " ".join([line[: min(column, 200)].strip() for line in lines[start:end]])
    return Block(start, end, re.split(r"\d\d/", left)[0], subject) if found and column >= 25 else None


def _ruled_fields(lines: list[str], at: int) -> Block | None:
    """Outlook's rule and header block, with labels in a language that the word lists lack."""
    if not (at and lines[at - 1].startswith("_____") and "@" in lines[at]):
        return None
    fields = lines[at : at + 7]
    count = next((n for n, line in enumerate(fields) if not _ANY_FIELD.match(line)), len(fields))
    if count < 4 or not lines[at].rstrip().endswith((">", "]")):
        return None
    return Block(at, at + count, fields[0].partition(":")[2], fields[count - 1].partition(":")[2])


def _run_on(line: str, at: int) -> Block | None:
    """A block that lost its line breaks, as in Yahoo's plain text and in Notes mail moved to Exchange."""
    first = _field(line)
    if first and first[0] == "from":
        sender = first[1][: first[1].find(">") + 1] or first[1].partition(":")[0].rpartition(" ")[0]
    elif (stamp := _STAMP.search(line, 0, 200)) and "To:" in line:
        sender = line[: stamp.start()]
    else:
        return None
    if not (subject := _SUBJECT_LABEL.search(line.replace("İ", "I").lower())):
        return None
    return Block(at, at + 1, _STAMP.split(sender)[0], line[subject.end() :])
