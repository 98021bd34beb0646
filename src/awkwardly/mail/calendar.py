"""What a message's calendar part says about a meeting (RFC 5546): which one, in which version, and when it is."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from hashlib import blake2b

from awkwardly.mail.addresses import canonical, first_address
from awkwardly.mail.icalendar import Component, Property, read_calendar, time_of
from awkwardly.mail.message import ENDLESS, Event, Method, Scheduling

_NUMBER = re.compile(r"[0-9]{1,9}")
_WHOLE_DAYS = re.compile(r"\+?P([0-9]{1,4})([DW])")
_QUESTION = re.compile(r"\?(?![^\s\"”])|？")  # not the mark inside a link
_PERIODS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 31, "YEARLY": 366}  # in days, at most
_LONGEST_SERIES = 3660  # days


def read_scheduling(data: bytes, labelled_method: str, text: str) -> Scheduling:
    """`labelled_method` is that of the part's Content-Type, and `text` is the message's own."""
    calendar = read_calendar(data)
    events, zones = calendar.all("VEVENT") or [Component("VEVENT")], calendar.all("VTIMEZONE")
    # A series comes with its changed occurrences, and stands for them.
    main = next((each for each in events if not each["RECURRENCE-ID"].value), events[0])
    written = (calendar["METHOD"].value or labelled_method).lower()
    if written == Method.REQUEST and all(each["STATUS"].value.upper() == "CANCELLED" for each in events):
        written = Method.CANCEL
    if written not in list(Method):
        return Scheduling()
    method, start = Method(written), time_of(main["DTSTART"], zones)
    is_bare_reply = method is Method.REPLY and not _has_note(main, text)
    if method is Method.REPLY and main["ATTENDEE"].parameter("PARTSTAT").upper() == "NEEDS-ACTION":
        return Scheduling(is_bare_reply=is_bare_reply)

    uid, organiser = main["UID"].value, main["ORGANIZER"]
    is_one_meeting = uid and all(each["UID"].value == uid for each in events)
    occurrences = [each["RECURRENCE-ID"] for each in events] if main["RECURRENCE-ID"].value else []
    event = Event(
        uid=_digest(uid) if is_one_meeting else "",
        method=method,
        sequence=_number(main["SEQUENCE"].value),
        stamp=_number(main["DTSTAMP"].value[:8]) * 10**6 + _number(main["DTSTAMP"].value[9:15]),
        start=_digest(start.isoformat()) if start else "",
        occurrences=tuple(_digest(str(time_of(each, zones) or each.value)) for each in occurrences),
        organisers=_addresses(organiser.value, organiser.parameter("SENT-BY")),
    )
    if not (event.invites and start):
        return Scheduling(event, is_bare_reply=is_bare_reply)
    ends = max(_end(each, zones) for each in events)
    return Scheduling(event, start.isoformat(), ends if ends != start.isoformat() else "")


def _has_note(reply: Component, text: str) -> bool:
    """Some programs repeat the invitation in a reply, so a question counts only if the event has none."""
    if reply["COMMENT"].value.replace("\\n", "").strip() or reply["ATTENDEE"].parameter("X-RESPONSE-COMMENT"):
        return True
    described = f"{reply['SUMMARY'].value} {reply['DESCRIPTION'].value}".replace("\\n", " ")
    return bool(_QUESTION.search(text)) and not _QUESTION.search(described)


def _end(event: Component, zones: Sequence[Component]) -> str:
    """A time by which the event, or the last of its series, is over. It may be too late, but not too early."""
    start = time_of(event["DTSTART"], zones)
    if start is None or event["RDATE"].value:
        return ENDLESS
    length, rule = _length(event, start, zones), event.rule
    if not rule:
        return (start + length).isoformat()
    if until := time_of(Property(rule.get("UNTIL", ""))):
        return (until + length).isoformat()
    days = _days_of_series(rule, start)
    return (start + timedelta(days) + length).isoformat() if 0 < days <= _LONGEST_SERIES else ENDLESS


def _length(event: Component, start: date, zones: Sequence[Component]) -> timedelta:
    """In whole days after the first, so a party that ends after midnight lasts for one day."""
    end = time_of(event["DTEND"], zones)
    if end:
        hours = (_clock(end) - _clock(start)) / timedelta(hours=1)
    elif duration := _WHOLE_DAYS.match(event["DURATION"].value.upper()):
        hours = int(duration[1]) * (7 if duration[2] == "W" else 1) * 24
    else:
        hours = 0
    if end and isinstance(start, datetime) and hours >= 24:
        return _clock(end).date() - start.date()
    # The DTEND of an event of whole days is the day after it (RFC 5545, 3.6.1).
    return timedelta(max(hours // 24 - (not isinstance(start, datetime)), 0))


def _clock(time: date) -> datetime:
    return datetime(*time.timetuple()[:5])


def _days_of_series(rule: dict[str, str], start: date) -> int:
    """How long a rule with a COUNT runs at most, or 0 where some of its periods may have no occurrence."""
    frequency = rule.get("FREQ", "")
    limiting = {name for name in rule if name.startswith("BY")} - (
        {"BYDAY"} if frequency == "WEEKLY" else set()
    )
    if limiting or (frequency in ("MONTHLY", "YEARLY") and start.day > 28):
        return 0
    return (
        _number(rule.get("COUNT", "")) * (_number(rule.get("INTERVAL", "")) or 1) * _PERIODS.get(frequency, 0)
    )


def _addresses(*links: str) -> tuple[str, ...]:
    found = (first_address(link[:300].rpartition(":")[2]).email for link in links)
    return tuple(canonical(each) for each in found if each)


def _number(text: str) -> int:
    return int(text) if _NUMBER.fullmatch(text) else 0


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
