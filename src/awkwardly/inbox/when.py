"""The time that the owner gives to `snooze`, in plain words."""

import re
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date, datetime, time, timedelta
from pathlib import Path

from awkwardly.encoder.due import months_later, whole_day
from awkwardly.encoder.wordlists import word_lists
from awkwardly.errors import InputError

_WORDS = Path(__file__).with_name("words.toml")
# Each part of the day, with the hour that it means alone and the hours that it may be given with.
_DAYTIMES = {
    "morning": (8, range(1, 12)),
    "noon": (12, range(12, 13)),
    "midday": (12, range(12, 13)),
    "afternoon": (14, range(12, 19)),
    "evening": (18, range(16, 24)),
    "night": (18, range(17, 24)),
    "tonight": (18, range(17, 24)),
}
_WAKING_HOURS = range(7, 19)  # what an hour without am or pm means
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}
_SPAN = re.compile(
    r"(?:in |for )?(?:an? |(\d{1,3}) ?)(months?|m|min(?:ute)?s?|h|h(?:ou)?rs?|d|days?|w|w(?:ee)?ks?)"
)
# 15.30 and 1530 may be a date and a year, so they are a time only beside other words.
_CLOCK = re.compile(
    r"(?<![^ ,])(?:at )?(?:"
    r"(?P<twelve>\d\d?)(?:[:.]?(?P<past>\d\d))? ?(?P<half>[ap])\.?m\.?"
    r"|(?P<hour>\d\d?(?=:)|(?<=at )\d\d?|12(?= noon)|(?<= )\d\d?(?=\.\d\d)|(?<= )\d\d(?=\d[05]))"
    r"(?:[:.]?(?P<minute>\d\d))?"
    r")(?![^ ,])"
)
_DAYTIME = re.compile(rf"\b(this |at |in the )?({'|'.join(_DAYTIMES)})\b")
_LEAD_IN = re.compile(r"^(?:on )?(?:this (?:coming )?(?!weekend)|the (?!\d))?")
_SHORT_DAYS = {"next week": "monday", "weekend": "saturday"}


def snoozed_until(when: str | datetime, now: datetime) -> datetime | None:
    """None means until somebody writes. `now` is on the owner's clock, and a day alone means 8 in its morning."""
    if isinstance(when, str):
        typed = " ".join(when.lower().split()).removeprefix("until ")
        if typed in word_lists(_WORDS)["thread_moves"]:
            return None
        if (found := _time_in(typed, now)) is None:
            trouble = f"cannot tell when {when!r} is" if typed else "say until when"
            raise InputError(f"{trouble}; write it like monday, tomorrow 3pm, 2 hours, 14 march, or reply")
        when = found
    if when.year == MAXYEAR:  # In the calendar's first and last year, a change of time zone can overflow.
        raise InputError(f"the year {MAXYEAR} is too far off; give an earlier time, or use done")
    if when.year == MINYEAR or when.timestamp() <= now.timestamp():
        raise InputError(f"{when:%Y-%m-%d %H:%M} has passed; give a time that is still to come")
    return when.astimezone()


def _time_in(typed: str, now: datetime) -> datetime | None:
    """None unless every word is understood."""
    if span := _SPAN.fullmatch(typed):
        count = int(span[1] or 1)
        if span[2].startswith("month"):
            return datetime.combine(months_later(now.date(), count), now.time())
        return now + timedelta(minutes=count * _MINUTES[span[2][0]])
    with suppress(ValueError):
        if ":" in typed:
            return datetime.fromisoformat(typed.upper())
    daytime = _DAYTIME.search(typed)
    rest = _DAYTIME.sub("", typed, count=1)
    # In "14 march 2030" the number is the year.
    clock = None if _day_in(rest, now) else _CLOCK.search(typed)
    if (hour := _time_of_day(clock, daytime[2] if daytime else None)) is None:
        return None
    rest = rest.replace(clock[0], "", 1) if clock else rest
    is_today = daytime is not None and (daytime[1] == "this " or daytime[2] == "tonight")
    if rest.strip(" ,"):
        day = _day_in(rest, now)
        return datetime.combine(day, hour) if day and (day == now.date() or not is_today) else None
    if not (clock or daytime):
        return None
    today = datetime.combine(now.date(), hour)
    return today if today > now or is_today else today + timedelta(days=1)


def _day_in(typed: str, now: datetime) -> date | None:
    words = _LEAD_IN.sub("", " ".join(typed.split()).strip(" ,."))
    # Without a capital, "sat" and "sun" are read as other words.
    return whole_day(_SHORT_DAYS.get(words, words).title(), now.date())


def _time_of_day(clock: re.Match[str] | None, daytime: str | None) -> time | None:
    """None if there is no such time, or if it is not in the given part of the day."""
    usual, allowed = _DAYTIMES[daytime or "morning"]
    if not clock:
        return time(usual)
    digits, minute = clock["twelve"] or clock["hour"], int(clock["past"] or clock["minute"] or 0)
    hour = int(digits)
    if clock["half"]:
        hours = [hour % 12 + 12 * (clock["half"] == "p")] if 1 <= hour <= 12 else []
    elif hour > 12 or digits.startswith("0"):
        hours = [hour]
    else:
        hours = [each for each in (hour % 12, hour % 12 + 12) if daytime or each in _WAKING_HOURS]
    hours = [each for each in hours if each in (allowed if daytime else range(24))]
    return time(hours[0], minute) if hours and minute < 60 else None
