"""The day that a sentence names, worked out from the day on which it was written."""

import re
import tomllib
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from awkwardly.starter import FOLDER

_FRIDAY = 4
_FURTHEST = timedelta(days=270)  # a day without a year that is further ahead than this is one that has passed
_LOOK_BACK = 40  # characters before a day, for words such as "by" or "last"
_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "in_two_days": 2}
_ISO = "{year}-{month_number}-{day}"  # ISO 8601, in every language
# What starts and ends a match: neither a letter nor a digit may touch it.
_EDGES = r"(?<![^\W_]|/)", r"(?:(?![^\W_]|/|:\d)|(?<=\)))"
# In a script without spaces, its own letters may. These ranges are slow to compile, and far slower if case is ignored.
_UNSPACED = r"[^\x00-\u2fff]"
_UNSPACED_EDGES = (
    rf"(?-i:(?<![0-9A-Za-zÀ-ӿ/])|(?={_UNSPACED}))",
    rf"(?-i:(?![0-9A-Za-zÀ-ӿ/]|:\d)|(?<=\)|{_UNSPACED}))",
)
_NEVER = "(?!)"
# Full-width digits and signs, and the apostrophes and spaces of word processors, each as one ASCII character.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’\xa0\u202f\u3000", "'   ")


class _Language(NamedTuple):
    forms: list[tuple[str, re.Pattern[str]]]  # each with what it means
    names: dict[str, list[re.Pattern[str]]]  # of the weekdays, the months and the small numbers
    before_deadline: re.Pattern[str]
    before_past: re.Pattern[str]
    after_deadline: re.Pattern[str]
    after_past: re.Pattern[str]
    lead_in: re.Pattern[str]
    clock: re.Pattern[str]
    either: re.Pattern[str]


def due_in(sentence: str, written: date, language: str = "en") -> date | None:
    """The earliest day that is worded as a deadline, or else the earliest that is still to come."""
    if not (known := _language(language)):
        return None
    days, sentence = [], sentence.translate(_PLAIN)
    for meaning, found in _longest_matches(sentence, known):
        before = sentence[max(found.start() - _LOOK_BACK, 0) : found.start()]
        if not known.before_past.search(before) and not known.after_past.match(sentence, found.end()):
            coming = [day for day in _days(meaning, _numbers(found, known), written) if day >= written]
            deadline = known.before_deadline.search(before) or known.after_deadline.match(
                sentence, found.end()
            )
            days += [(not deadline, min(coming))] if coming else []
    return min(days)[1] if days else None


def alternative_days(sentence: str, language: str) -> list[str]:
    """The days of a plain list that has an "or", in the sentence's words and each with its hour."""
    if not (known := _language(language)):
        return []
    plain, spans = sentence.translate(_PLAIN), []
    for start, end in sorted(
        found.span() for meaning, found in _longest_matches(plain, known) if meaning != "no_day"
    ):
        lead_in = known.lead_in.search(plain, max(start - _LOOK_BACK, 0), start)
        clock = known.clock.match(plain, end)
        spans.append((lead_in.start() if lead_in else start, clock.end() if clock else end))
    gaps = [plain[one[1] : other[0]].strip(" ,、") for one, other in pairwise(spans)]
    if gaps and gaps[-1] and all(not gap or known.either.fullmatch(gap) for gap in gaps):
        return [sentence[start:end] for start, end in spans]
    return []


def days_named(text: str, language: str) -> Iterator[tuple[tuple[int, int], str, dict[str, int]]]:
    """Each place that names a day, with the meaning of its form and the numbers in it."""
    if known := _language(language):
        for meaning, found in _longest_matches(text.translate(_PLAIN), known):
            if meaning != "no_day":
                yield found.span(), meaning, _numbers(found, known)


def months_named(text: str, language: str) -> Iterator[tuple[tuple[int, int], int]]:
    """Each place that names a month, with its number. A short name alone may be another word: "may", "Jan"."""
    if known := _language(language):
        for word in re.finditer(r"[^\W\d_]{4,}|(?<=\b[Ii]n )May\b", text):
            for month, name in enumerate(known.names["month"], 1):
                if name.fullmatch(word[0]):
                    yield word.span(), month


def _longest_matches(sentence: str, known: _Language) -> Iterator[tuple[str, re.Match[str]]]:
    matches = [(meaning, found) for meaning, form in known.forms for found in form.finditer(sentence)]
    taken: set[int] = set()
    for meaning, found in sorted(matches, key=lambda match: -len(match[1][0])):
        if taken.isdisjoint(span := range(*found.span())):
            taken.update(span)
            yield meaning, found


def _numbers(found: re.Match[str], known: _Language) -> dict[str, int]:
    """What a match holds. Names count from 1, so Monday and January are 1."""
    numbers = {}
    for part, text in found.groupdict().items():
        if text and text.isdecimal():
            numbers[part] = int(text)
        elif text:
            numbers[part] = next(
                place for place, name in enumerate(known.names[part], 1) if name.fullmatch(text)
            )
    return numbers


def _days(meaning: str, numbers: dict[str, int], written: date) -> Iterator[date]:
    """The days that a form may mean."""
    monday = written - timedelta(written.weekday())
    count, month = numbers.get("count", 0), numbers.get("month") or numbers.get("month_number")
    match meaning:
        case "today" | "tomorrow" | "in_two_days":
            yield written + timedelta(_DAYS_AHEAD[meaning])
        case "weekend":
            yield max(monday + timedelta(_FRIDAY + 1), written)
        case "weekday":
            yield written + timedelta((numbers["weekday"] - 1 - written.weekday()) % 7 or 7)
        case "weekday_next_week":
            yield monday + timedelta(6 + numbers["weekday"])
        case "start_of_next_week":
            yield monday + timedelta(7)
        case "date_next_month":
            next_month = written.replace(day=1) + timedelta(31)
            yield from _dates(next_month.year, next_month.month, numbers["day"], written)
        case "in_days" | "in_weeks" | "in_hours":
            yield written + timedelta(
                {"in_days": count, "in_weeks": 7 * count, "in_hours": count // 24}[meaning]
            )
        case "in_working_days":
            later = (written + timedelta(days) for days in range(1, 2 * count + 3))
            yield from [day for day in later if day.weekday() <= _FRIDAY][count - 1 : count]
        case "end_of_week" | "end_of_next_week":
            weeks = meaning == "end_of_next_week" or written.weekday() > _FRIDAY
            yield monday + timedelta(_FRIDAY + 7 * weeks)
        case "end_of_month":
            for first in _dates(None, month or written.month, 1, written.replace(day=1)):
                yield first.replace(day=monthrange(first.year, first.month)[1])
        case "date" | "numbers_either_way":
            yield from _dates(numbers.get("year"), month, numbers["day"], written)
            if meaning == "numbers_either_way" and month:
                yield from _dates(numbers.get("year"), numbers["day"], month, written)


def _dates(year: int | None, month: int | None, day: int, written: date) -> Iterator[date]:
    """What is not said is this year and month, or the next."""
    if month is None:
        later = written.replace(day=1) + timedelta(31)
        months = [(written.year, written.month), (later.year, later.month)]
    elif year is None:
        months = [(written.year, month), (written.year + 1, month)]
    else:
        months = [(year if year >= 100 else 2000 + year, month)]
    for whole_year, number in months:
        if 1 <= number <= 12 and 1 <= day <= monthrange(whole_year, number)[1]:
            found = date(whole_year, number, day)
            if year is not None or timedelta() <= found - written <= _FURTHEST:
                yield found


@cache
def _language(code: str) -> _Language | None:
    path = FOLDER / "languages" / code / "dates.toml"
    if not path.exists():
        return None
    table = tomllib.loads(path.read_text("utf-8"))
    start, end = _UNSPACED_EDGES if re.search(_UNSPACED, table["weekdays"][0]) else _EDGES
    names = {"weekday": table["weekdays"], "month": table["months"], "count": table["numbers"]}
    names["day"] = table.get("days", [_NEVER])
    parts = {"month_number": r"\d\d?", "year": r"(?:19|20)\d\d|(?<=[/.-])\d\d"}
    parts |= {part: "|".join(each) for part, each in names.items()}
    parts["count"] += r"|\d\d?"
    parts["day"] += r"|\d\d?"

    def compiled(form: str) -> re.Pattern[str]:
        filled = re.sub(r"\{([a-z_]+)\}", lambda part: f"(?P<{part[1]}>{parts[part[1]]})", form)
        return re.compile(f"{start}(?:{filled}){end}", re.I)

    def beside(key: str, left: str, right: str) -> re.Pattern[str]:
        return re.compile(f"{left}(?:{table[key]}){right}" if key in table else _NEVER, re.I)

    forms = [(meaning, form) for meaning, each in table["forms"].items() for form in each]
    return _Language(
        [(meaning, compiled(form)) for meaning, form in (*forms, ("date", _ISO))],
        {part: [re.compile(name, re.I) for name in each] for part, each in names.items()},
        before_deadline=beside("before_deadline", start, " ?$"),
        before_past=beside("before_past", start, " ?$"),
        after_deadline=beside("after_deadline", " ?", end),
        after_past=beside("after_past", " ?", end),
        lead_in=beside("lead_in", start, " $"),
        clock=beside("clock", "(?:,? ?(?:", f"){end})+"),
        either=beside("either", "", ""),
    )
