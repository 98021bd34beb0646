"""The syntax of iCalendar (RFC 5545): components, their properties, and times in their zones."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from awkwardly.mail import limits

_FOLD = re.compile(rb"\n[ \t]")
_LINE = re.compile(r'^([A-Za-z-]++)((?:;(?:[^":\n]|"[^"\n]*+")*+)?+):(.*+)', re.MULTILINE)
_PARAMETER = re.compile(r'([\w-]++)(?:=(?:"([^"]*+)"|([^;]*+)))?')
_TIME = re.compile(r"([12]\d{3})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d{0,2}(Z?))?", re.ASCII)
_OFFSET = re.compile(r"([+-])([01]\d)([0-5]\d)")
_ZONE_NAME = re.compile(r"[A-Za-z_]{1,20}(?:/[\w+-]{1,30}){0,2}", re.ASCII)
_LONGEST_RULE = 500
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_NTH_WEEKDAY = re.compile(rf"\+?(-1|[1-5])({'|'.join(_WEEKDAYS)})")


class Property(NamedTuple):
    value: str = ""
    parameters: str = ""

    def parameter(self, name: str) -> str:
        found = _PARAMETER.findall(self.parameters)
        return next((quoted or bare for key, quoted, bare in found if key.upper() == name), "")


@dataclass(slots=True)
class Component:
    name: str
    properties: dict[str, Property] = field(default_factory=dict)  # the first of each name
    children: list["Component"] = field(default_factory=list)

    def __getitem__(self, name: str) -> Property:
        return self.properties.get(name, Property())

    def all(self, name: str) -> list["Component"]:
        return [child for child in self.children if child.name == name]

    @property
    def rule(self) -> dict[str, str]:
        """The parts of its RRULE (3.3.10)."""
        parts = (
            each.partition("=") for each in self["RRULE"].value[:_LONGEST_RULE].upper().split(";") if each
        )
        return {name: value for name, _, value in parts}


def read_calendar(data: bytes) -> Component:
    """The first VCALENDAR. Lines that cannot be read are passed over."""
    # A fold may fall inside a character, so it is undone before decoding (3.1).
    text = _FOLD.sub(b"", data[: limits.CALENDAR_BYTES].replace(b"\r", b"")).decode("utf-8-sig", "replace")
    calendar = Component("VCALENDAR")
    opened, count = [calendar], 0
    for line in _LINE.finditer(text):
        name, value = line[1].upper(), line[3].strip()
        if name == "BEGIN" and value.upper() != calendar.name:
            if (count := count + 1) > limits.CALENDAR_COMPONENTS:
                break
            opened[-1].children.append(child := Component(value.upper()))
            opened.append(child)
        elif name == "END":
            opened.pop()
            if not opened:
                break
        else:
            opened[-1].properties.setdefault(name, Property(value, line[2]))
    return calendar


def time_of(written: Property, zones: Sequence[Component] = ()) -> date | None:
    """A day, a time in UTC, or a time without a zone if it has none or an unknown one (3.3.5)."""
    if not (found := _TIME.fullmatch(written.value.upper())):
        return None
    year, month, day, hour, minute = (int(each or 0) for each in found.groups()[:5])
    try:
        clock = datetime(year, month, day, hour, minute)
    except ValueError:
        return None
    if found[4] is None:
        return clock.date()
    zone = UTC if found[6] else _zone(written.parameter("TZID"), clock, zones)
    return clock.replace(tzinfo=zone).astimezone(UTC) if zone else clock


def _zone(name: str, clock: datetime, zones: Sequence[Component]) -> tzinfo | None:
    """Outlook's names, such as "Pacific Standard Time", are explained only by the calendar's own VTIMEZONE."""
    if _ZONE_NAME.fullmatch(name):
        from zoneinfo import ZoneInfo  # slow to import

        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    zone = next((each for each in zones if name and each["TZID"].value.replace("\\", "") == name), None)
    if zone is None or not zone.children:
        return None
    latest = max(zone.children[-limits.CALENDAR_OBSERVANCES :], key=lambda each: _last_onset(each, clock))
    if not (offset := _OFFSET.match(latest["TZOFFSETTO"].value)):
        return None
    return timezone(timedelta(hours=int(offset[1] + offset[2]), minutes=int(offset[1] + offset[3])))


def _last_onset(observance: Component, clock: datetime) -> str:
    """When a STANDARD or a DAYLIGHT last began before this time, as YYYYMMDD (3.6.5)."""
    first, rule, today = observance["DTSTART"].value[:8], observance.rule, f"{clock:%Y%m%d}"
    onsets = [first]
    if weekday := _NTH_WEEKDAY.fullmatch(rule.get("BYDAY", "")):
        with suppress(ValueError, OverflowError):
            for year in (clock.year - 1, clock.year):
                day = _nth_weekday(year, int(rule.get("BYMONTH", "")), int(weekday[1]), weekday[2])
                if first <= (onset := f"{day:%Y%m%d}") <= rule.get("UNTIL", onset):
                    onsets.append(onset)
    return max((each for each in onsets if each <= today), default="")


def _nth_weekday(year: int, month: int, nth: int, weekday: str) -> date:
    days = (date(year, month, 1) + timedelta(ahead) for ahead in range(31))
    fitting = [day for day in days if day.month == month and _WEEKDAYS[day.weekday()] == weekday]
    return fitting[nth - 1] if 0 < nth <= len(fitting) else fitting[-1]
