"""The time that the owner gives to `snooze`, in plain words."""

import re
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, datetime, time, timedelta
from pathlib import Path

from awkwardly.encoder.due import due_in
from awkwardly.encoder.wordlists import word_lists
from awkwardly.errors import InputError

_WORDS = Path(__file__).with_name("words.toml")
_HOURS = {"morning": 8, "noon": 12, "afternoon": 14, "evening": 18, "tonight": 18}
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60, "mo": 30 * 24 * 60}
_SPAN = re.compile(
    r"(?:in |for )?(an?|\d{1,3}) ?(mo(?=nths?)|[mhdw])(?:nths?|in(?:ute)?s?|(?:ou)?rs?|ays?|eeks?)?"
)
_CLOCK = re.compile(r"(?:at )?(?<![\d/.-])(?:(\d\d?)(?::(\d\d))? ?([ap])m|(\d\d?):(\d\d)|(?<=at )(\d\d?))\b")
_DAYTIME = re.compile(rf"(?:this |at |in the )?\b({'|'.join(_HOURS)})\b")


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
    if span := _SPAN.fullmatch(typed):
        return now + timedelta(minutes=_MINUTES[span[2]] * (int(span[1]) if span[1].isdecimal() else 1))
    with suppress(ValueError):
        if len(typed) > len("2000-01-01"):
            return datetime.fromisoformat(typed.upper())
    clock, daytime = _CLOCK.search(typed), _DAYTIME.search(typed)
    hour, minute = _HOURS[daytime[1] if daytime else "morning"], 0
    if clock:
        hour, minute = int(clock[1] or clock[4] or clock[6]), int(clock[2] or clock[5] or 0)
        is_after_noon = daytime is not None and _HOURS[daytime[1]] > 12
        half = clock[3] or "p" * is_after_noon
        hour = hour % 12 + 12 * (half == "p") if half and hour <= 12 else hour
    if hour > 23 or minute > 59:
        return None
    if rest := _DAYTIME.sub("", _CLOCK.sub("", typed)).strip(" ,"):
        day = due_in({"next week": "monday", "weekend": "saturday"}.get(rest, rest), now.date())
        return datetime.combine(day, time(hour, minute)) if day else None
    if not (clock or daytime):
        return None
    today = datetime.combine(now.date(), time(hour, minute))
    return today if today > now else today + timedelta(days=1)
