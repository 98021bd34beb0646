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
_LOOK_BACK = 60  # characters before a day, for words such as "by" or "last"
_NEXT_TO = 8  # characters between two ways of naming one time, as in "Friday by the end of the day"
_IF_ALONE = "_if_alone"
_NO_DAYS = ("no_day", "hour")
_DAY, _WORKING_DAY, _WEEK, _FORTNIGHT, _MONTH = range(1, 6)  # in the order of `units` in dates.toml
_PAIR = re.compile(r"\d\d?/\d\d?")
_DAYS_AHEAD = {"hour": 0, "today": 0, "tomorrow": 1, "in_two_days": 2}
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
    forms: list[tuple[str, str, bool]]  # each with what it means, and whether it must have a digit
    names: dict[str, list[re.Pattern[str]]]  # of the weekdays, the months, the small numbers and the units
    before_deadline: re.Pattern[str]
    before_past: re.Pattern[str]
    after_deadline: re.Pattern[str]
    after_past: re.Pattern[str]
    earlier: re.Pattern[str]
    later: re.Pattern[str]
    other_time: re.Pattern[str]
    lead_in: re.Pattern[str]
    clock: re.Pattern[str]
    either: re.Pattern[str]
    joins: re.Pattern[str]
    has_prepositions: bool


class _Mention(NamedTuple):
    start: int  # with the words that count from the day, such as "two weeks before"
    end: int
    meaning: str
    day: date | None  # None if it has passed or cannot be worked out
    is_deadline: bool


def due_in(sentence: str, written: date, language: str = "en") -> date | None:
    """The earliest day that is worded as a deadline, or else the only day, or the first of a list of days."""
    if not (known := _language(language)):
        return None
    sentence = sentence.translate(_PLAIN)
    mentions = _without_times_of_day(_mentions(sentence, written, known))
    if known.other_time.search(sentence):  # "Next week, can you do Tuesday?" does not mean the coming one.
        mentions = [
            each
            for each in mentions
            if not _is_time_of_day(each) and (each.is_deadline or each.meaning != "weekday")
        ]
    if deadlines := [each for each in mentions if each.is_deadline]:
        return min((each.day for each in deadlines if each.day), default=None)
    mentions = [each for each in mentions if each.day]
    for one, other in pairwise(mentions):
        if one.day != other.day and not known.joins.fullmatch(sentence, one.end, other.start):
            return None
    return mentions[0].day if mentions else None


def whole_day(words: str, written: date) -> date | None:
    """The day that some English words name, if they say nothing else."""
    known, sentence = _language("en"), f"by {words}"  # The preposition makes 15/1 a day.
    match _mentions(sentence, written, known) if known else []:
        case [only] if sentence[only.start : only.end] == words:
            return None if _is_time_of_day(only) or only.meaning == "in_hours" else only.day
    return None


def months_later(day: date, months: int) -> date:
    """The same day of another month, or that month's last."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def alternative_days(sentence: str, language: str) -> list[str]:
    """The days of a plain list that has an "or", in the sentence's words and each with its hour."""
    if not (known := _language(language)):
        return []
    plain, spans = sentence.translate(_PLAIN), []
    for start, end in sorted(
        found.span() for meaning, found in _longest_matches(plain, known) if meaning not in _NO_DAYS
    ):
        lead_in = _before(known.lead_in, plain, start)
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
            if meaning not in _NO_DAYS:
                yield found.span(), meaning.removesuffix(_IF_ALONE), _numbers(found, known)


def months_named(text: str, language: str) -> Iterator[tuple[tuple[int, int], int]]:
    """Each place that names a month, with its number. A short name alone may be another word: "may", "Jan"."""
    if known := _language(language):
        for word in re.finditer(r"[^\W\d_]{4,}|(?<=\b[Ii]n )May\b", text):
            for month, name in enumerate(known.names["month"], 1):
                if name.fullmatch(word[0]):
                    yield word.span(), month


def _mentions(sentence: str, written: date, known: _Language) -> list[_Mention]:
    """The days of a sentence in their order, except those that it gives up or puts in the past."""
    mentions = []
    for meaning, found in _longest_matches(sentence, known):
        start, end = found.span()
        days = _days(meaning.removesuffix(_IF_ALONE), _numbers(found, known), written)
        day = min((each for each in days if each >= written), default=None)
        if shift := _before(known.earlier, sentence, start) or _before(known.later, sentence, start):
            start, numbers = shift.start(), _numbers(shift, known)
            count = numbers.get("count", 0) * (-1 if shift.re is known.earlier else 1)
            day = _moved(day, count, numbers["unit"]) if day and count else None
        if meaning == "no_day" or _before(known.before_past, sentence, start):
            continue
        is_deadline = _before(known.before_deadline, sentence, start) or known.after_deadline.match(
            sentence, end
        )
        # In a language with prepositions, 1/2 without one is more often a fraction or a score.
        is_bare_pair = _PAIR.fullmatch(found[0]) and not (
            is_deadline or _before(known.lead_in, sentence, start)
        )
        if not known.after_past.match(sentence, end) and not (is_bare_pair and known.has_prepositions):
            mentions.append(
                _Mention(start, end, meaning, day if day and day >= written else None, bool(is_deadline))
            )
    return sorted(mentions, key=lambda each: each.start)


def _before(words: re.Pattern[str], sentence: str, start: int) -> re.Match[str] | None:
    return words.search(sentence, max(start - _LOOK_BACK, 0), start)


def _is_time_of_day(mention: _Mention) -> bool:
    return mention.meaning == "hour" or mention.meaning.endswith(_IF_ALONE)


def _without_times_of_day(mentions: list[_Mention]) -> list[_Mention]:
    """Beside a day, "by noon" or "by end of day" makes that day a deadline. Elsewhere it never outranks a day."""
    kept: list[_Mention] = []
    for each in mentions:
        is_deadline = each.is_deadline or each.meaning == "hour"
        if (
            kept
            and each.start - kept[-1].end <= _NEXT_TO
            and _is_time_of_day(each) != _is_time_of_day(kept[-1])
        ):
            last = kept.pop()
            is_deadline |= last.is_deadline
            each = last if _is_time_of_day(each) else each
        kept.append(each._replace(is_deadline=is_deadline))
    return [each._replace(is_deadline=False) if _is_time_of_day(each) else each for each in kept]


def _moved(day: date, count: int, unit: int) -> date:
    """Later by some units, or earlier if the count is negative."""
    if unit == _MONTH:
        return months_later(day, count)
    if unit == _WORKING_DAY:
        step = 1 if count > 0 else -1
        days = (day + timedelta(step * ahead) for ahead in range(1, 2 * abs(count) + 3))
        return [day, *(each for each in days if each.weekday() <= _FRIDAY)][abs(count)]
    return day + timedelta(count * {_DAY: 1, _WEEK: 7, _FORTNIGHT: 14}[unit])


def _longest_matches(sentence: str, known: _Language) -> Iterator[tuple[str, re.Match[str]]]:
    has_digit = any(map(str.isdecimal, sentence))  # Without one, the longest forms are not even compiled.
    forms = ((meaning, form) for meaning, form, needs_digit in known.forms if has_digit or not needs_digit)
    matches = [(meaning, found) for meaning, form in forms for found in _compiled(form).finditer(sentence)]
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
        case "hour" | "today" | "tomorrow" | "in_two_days":
            yield written + timedelta(_DAYS_AHEAD[meaning])
        case "weekend":
            yield max(monday + timedelta(_FRIDAY + 1), written)
        case "weekday" | "weekday_after_next":
            ahead = (numbers["weekday"] - 1 - written.weekday()) % 7 or 7
            yield written + timedelta(ahead + 7 * (meaning == "weekday_after_next"))
        case "weekday_this_week":
            ahead = numbers["weekday"] - 1 - written.weekday()
            yield written + timedelta(ahead % 7 if written.weekday() > _FRIDAY else ahead)
        case "weekday_next_week":
            yield monday + timedelta(6 + numbers["weekday"])
        case "start_of_next_week":
            yield monday + timedelta(7)
        case "date_next_month":
            next_month = months_later(written, 1)
            yield from _dates(next_month.year, next_month.month, numbers["day"], written)
        case "in_days" | "in_weeks" | "in_hours":
            yield written + timedelta(
                {"in_days": count, "in_weeks": 7 * count, "in_hours": count // 24}[meaning]
            )
        case "in_working_days" | "in_units" if count:
            yield _moved(written, count, numbers.get("unit", _WORKING_DAY))
        case "end_of_week" | "end_of_next_week":
            weeks = meaning == "end_of_next_week" or written.weekday() > _FRIDAY
            yield monday + timedelta(_FRIDAY + 7 * weeks)
        case "end_of_month":
            for first in _dates(numbers.get("year"), month or written.month, 1, written.replace(day=1)):
                yield months_later(first, 1) - timedelta(1)
        case "end_of_next_month":
            yield months_later(written.replace(day=1), 2) - timedelta(1)
        case "date" | "numbers_either_way":
            days = list(_dates(numbers.get("year"), month, numbers["day"], written))
            if meaning == "numbers_either_way" and month:
                days += _dates(numbers.get("year"), numbers["day"], month, written)
            # If the weekday and the date disagree, nobody can tell which was meant.
            yield from (day for day in days if numbers.get("weekday") in (None, day.isoweekday()))


def _dates(year: int | None, month: int | None, day: int, written: date) -> Iterator[date]:
    """What is not said is this year and month, or the next."""
    if month is None:
        later = months_later(written, 1)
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
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(form, re.I)


@cache
def _language(code: str) -> _Language | None:
    path = FOLDER / "languages" / code / "dates.toml"
    if not path.exists():
        return None
    table = tomllib.loads(path.read_text("utf-8"))
    start, end = _UNSPACED_EDGES if re.search(_UNSPACED, table["weekdays"][0]) else _EDGES
    names = {"weekday": table["weekdays"], "month": table["months"], "count": table["numbers"]}
    names["day"] = table.get("days", [_NEVER])
    names["unit"] = table.get("units", [_NEVER])
    parts = {"month_number": r"\d\d?", "year": r"(?:19|20)\d\d|(?<=[/.-])\d\d"}
    parts |= {part: "|".join(each) for part, each in names.items()}
    parts["count"] += r"|\d{1,3}"
    parts["day"] += r"|\d\d?"

    def filled(form: str) -> str:
        form = form.replace("{any_weekday}", f"(?:{parts['weekday']})")
        return re.sub(r"\{([a-z_]+)\}", lambda part: f"(?P<{part[1]}>(?-x:{parts[part[1]]}))", form)

    def beside(key: str, left: str, right: str) -> re.Pattern[str]:
        return re.compile(f"{left}(?:{filled(table[key])}){right}" if key in table else _NEVER, re.I)

    in_list = "|".join(table[key] for key in ("either", "joins", "lead_in", "clock") if key in table)
    forms = [(meaning, form) for meaning, each in table["forms"].items() for form in each]
    return _Language(
        [
            (meaning, f"{start}(?:{filled(form)}){end}", "{day}" in form and "days" not in table)
            for meaning, form in (*forms, ("date", _ISO))
        ],
        {part: [re.compile(name, re.I) for name in each] for part, each in names.items()},
        before_deadline=beside("before_deadline", start, " ?$"),
        before_past=beside("before_past", start, " ?$"),
        after_deadline=beside("after_deadline", " ?", end),
        after_past=beside("after_past", " ?", end),
        earlier=beside("earlier", start, " ?$"),
        later=beside("later", start, " ?$"),
        other_time=beside("other_time", start, end),
        lead_in=beside("lead_in", start, " $"),
        clock=beside("clock", "(?:,? ?(?:", f"){end})+"),
        either=beside("either", "", ""),
        joins=re.compile(rf"(?:\W{{0,3}}(?:{in_list})){{0,4}}\W{{0,3}}", re.I),
        has_prepositions="lead_in" in table,
    )
