"""Attributions: "On Monday, Dana wrote:", in any language and wrapped anywhere."""

import re

from awkwardly.mail.blocks import Block
from awkwardly.mail.words import any_of, words

RUN_ON = "> wrote: "  # Yahoo may put the first quoted words on the same line

_OPENERS, _PROSE = words("attribution_openers"), words("prose")
_VERB = re.compile(rf"(?<![a-zа-я]){any_of('wrote')}(?![a-zа-я])")
_ADDRESS = re.compile(r"@(?<=\w@)[\w-]++\.\w")
_DATE = re.compile(r"\d(?<!\d\d)(?:(?:(?<=1)9|(?<=2)0)\d\d|\d?[/.-]\d\d?[/.-]\d\d(?:\d\d)?)(?!\d)")
_TIME = re.compile(r":(?<=\d:)\d\d")
_THROUGH_DATE = re.compile(
    r".*(?:\d:\d\d|\d{4}\b)[\d:]*+(?:[\s,(]*+(?:[AaPp]\.?[Mm]\b\.?|[A-Z]{3,4}\b|[+-][\d:]++))*+\)?"
)
_ZONE_AND_NAME = re.compile(r" GMT[+-]\d\d:\d\d [^a-z]")
_GROUPWISE = re.compile(r"\s*+>>> (.{1,150}?) \d\d?/\d\d?/\d{2,4} [\d: APM]{4,14}>>>")
_DECORATION = " \t\xa0-*_"
_LONGEST = 300


def groupwise(line: str, at: int) -> Block | None:
    """GroupWise's ">>> Dana 01/31/24 09:00AM >>>", which looks like a quoted line."""
    found = _GROUPWISE.match(line)
    return Block(at, at + 1, found[1]) if found else None


def attribution(lines: list[str], at: int, floor: int, *, marked: bool) -> Block | None:
    """The attribution that ends on this line. `marked` says that ">" lines follow, so less evidence is needed."""
    text = "".join(lines[at].partition(RUN_ON)[:2]).strip(_DECORATION)
    if not 0 < len(text) <= _LONGEST:
        return None
    nearby = " ".join([line[-_LONGEST:] for line in lines[max(floor, at - 3) : at + 1]])
    if not (marked or "@" in nearby or _DATE.search(nearby) or _TIME.search(nearby)):
        return None
    start, joined = at, text
    for above in range(at - 1, max(floor, at - 3) - 1, -1):
        line = lines[above].strip(_DECORATION)
        if not line or len(line) > _LONGEST or _opens(joined):
            break
        joined = f"{line} {joined}"
        if _begins(line, text):
            start, text = above, joined
    return Block(start, at + 1, _author(text)) if _is_attribution(text, marked) else None


def _opens(text: str) -> bool:
    return text.partition(" ")[0].lower() in _OPENERS and any(map(str.isdigit, text[:45]))


def _begins(line: str, rest: str) -> bool:
    """Whether `line` starts a wrapped attribution that goes on in `rest`, rather than being the sender's own text."""
    if line.endswith(("<", "(", "<mailto:")) or (rest[0] == ">" and "<" in line):
        return True
    if line.endswith(("?", "!", ":")):
        return False
    if _VERB.search(rest.lower()) is None and _VERB.search(line.lower()):
        return bool(_ADDRESS.search(line) or _DATE.search(line))
    if line.endswith(".") and not line[-3:-1].isdigit():
        return False
    bare = rest[0] in "<(" or _VERB.match(rest.lower()) is not None  # it lacks the author's name
    dated = bool(_DATE.search(line) and (_TIME.search(line) or _opens(line)))
    return bare or dated or (_opens(line) and bool(_TIME.search(line) or _TIME.search(rest)))


def _is_attribution(text: str, marked: bool) -> bool:
    colon = text.endswith((":", "："))
    address, date, time = _ADDRESS.search(text), _DATE.search(text), _TIME.search(text)
    if not (address or date or time or marked) or _is_sentence(text):
        return False
    lower = text.lower().rstrip(":： \xa0")
    verb = _VERB.search(lower)
    if marked and colon:
        return bool(verb or address or (date and time) or lower.startswith("quoting "))
    if verb and not colon:
        return bool(date and (address or time))
    if verb:
        ends_well = verb.end() == len(lower) or lower.endswith((">", ")"))
        return bool(
            (date and (time or address)) or (ends_well and (address or (_opens(text) and (date or time))))
        )
    if address and lower.endswith(">"):
        return bool(date and (date.start() == 0 or (time and colon)))
    return bool(date and date.start() == 0 and time and _ZONE_AND_NAME.search(text))


def _is_sentence(text: str) -> bool:
    """Whether the sender wrote this, as in "Please see what Dana wrote on 1 March 2024 at 9:00:"."""
    parts = text.rstrip(": ").removesuffix("you wrote").removesuffix("I wrote").split() or [""]
    return "? " in text or not _PROSE.isdisjoint(parts) or parts[0] in ("Please", "Can", "Could", "See")


def _author(text: str) -> str:
    text = text.rstrip(":： \xa0")
    before, *after = _VERB.split(text, maxsplit=1)
    for part in (before, *after):
        if "@" in part or "@" not in text:
            date = _THROUGH_DATE.match(part, 0, part.find("@") if "@" in part else len(part))
            if name := part[date.end() if date else 0 :].strip(" ,"):
                return name
    return ""
