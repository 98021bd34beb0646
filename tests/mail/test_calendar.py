"""Reading the calendar part of a message."""

import pytest

from awkwardly.mail.message import ENDLESS, Machine, Method
from awkwardly.mail.parse import parse_message
from awkwardly.store import contents

PACIFIC = """BEGIN:VTIMEZONE
TZID:Pacific Standard Time
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETTO:-0800
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:-0700
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""
START = "DTSTART:20240306T100000Z"


def parsed(*lines, method="REQUEST", text="", subject="Review"):
    event = "\n".join(["BEGIN:VEVENT", *lines, "UID:one", "END:VEVENT"])
    raw = (
        f"From: dana@example.org\nSubject: {subject}\nContent-Type: multipart/alternative; boundary=b\n\n"
        f"--b\n\n{text}\n--b\nContent-Type: text/calendar\n\n"
        f"BEGIN:VCALENDAR\nMETHOD:{method}\n{PACIFIC}{event}\nEND:VCALENDAR\n--b--\n"
    )
    return parse_message(raw.replace("\n", "\r\n").encode())


@pytest.mark.parametrize(
    ("line", "start"),
    [
        (START, "2024-03-06T10:00:00+00:00"),
        ("dtstart;value=date:20240306", "2024-03-06"),
        ("DTSTART:20240306T100000", "2024-03-06T10:00:00"),
        ("DTSTART;TZID=Asia/Tokyo:20240306T080000", "2024-03-05T23:00:00+00:00"),
        ("DTSTART;TZID=Pacific Standard Time:20240309T163000", "2024-03-10T00:30:00+00:00"),
        ('DTSTART;TZID="Pacific Stan\n dard Time":20240311T163000', "2024-03-11T23:30:00+00:00"),
        ('DTSTART;TZID="(UTC+01:00) Nowhere":20240306T100000', "2024-03-06T10:00:00"),
        ("DTSTART;TZID=Europe:20240306T100000", "2024-03-06T10:00:00"),
        ("DTSTART:20241345T100000Z", ""),
        ("BEGIN:VALARM\nDTSTART:20240306T100000Z\nEND:VALARM", ""),
    ],
)
def test_the_start_is_read_in_its_zone(line, start):
    message = parsed(line)
    assert (message.invites_on, message.invites) == (start, True)


@pytest.mark.parametrize(
    ("line", "until"),
    [
        ("DTEND:20240307T010000Z", ""),
        ("DTEND:20240308T170000Z", "2024-03-08"),
        ("DTEND:20240308T080000Z", "2024-03-08"),
        ("DURATION:P1W", "2024-03-13"),
        ("RRULE:FREQ=WEEKLY", ENDLESS),
        ("RRULE:FREQ=WEEKLY;UNTIL=20240501T100000Z", "2024-05-01"),
        ("RRULE:FREQ=WEEKLY;COUNT=2;INTERVAL=2;BYDAY=WE", "2024-04-03"),
        ("RRULE:FREQ=DAILY;COUNT=3;BYDAY=WE", ENDLESS),
        ("RRULE:FREQ=YEARLY;COUNT=999999999", ENDLESS),
        ("RDATE:20240601T100000Z", ENDLESS),
    ],
)
def test_a_series_or_a_long_event_has_an_end(line, until):
    assert parsed(START, line).invites_until[:10] == until


def test_an_event_of_one_whole_day_ends_on_that_day():
    assert parsed("DTSTART;VALUE=DATE:20240306", "DTEND;VALUE=DATE:20240307").invites_until == ""


def test_an_occurrence_is_the_same_in_any_zone_and_survives_the_store():
    organiser = 'ORGANIZER;CN="Okafor: Dana";SENT-BY="mailto:ivo@example.net":MAILTO:Dana@example.org'
    message = parsed(START, "RECURRENCE-ID;TZID=Pacific Standard Time:20240306T020000", organiser)
    assert message.event.occurrences == parsed("RECURRENCE-ID:20240306T100000Z").event.occurrences != ()
    assert message.event.organisers == ("dana@example.org", "ivo@example.net")
    assert contents.from_row(contents.to_row(message)).event == message.event


def test_what_is_no_invitation():
    assert parsed(START, "STATUS:CANCELLED").event.method is Method.CANCEL
    assert parsed(START, method="PUBLISH").event is None
    assert parsed("ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:sam@example.com", method="REPLY").event is None


@pytest.mark.parametrize(
    ("method", "line", "text", "machine"),
    [
        ("REPLY", "COMMENT:\\n", "Dana has declined. https://example.org/event?id=1", Machine.CALENDAR),
        ("REPLY", "DESCRIPTION:Can you join?\\n", "Dana has declined. Can you join?", Machine.CALENDAR),
        ("REPLY", "COMMENT:Please send me the notes.", "Please send me the notes.", Machine.NO),
        ("REPLY", "SUMMARY:Review", "Could you send me the notes?", Machine.NO),
        ("COUNTER", START, "", Machine.NO),
        ("REQUEST", START, "", Machine.NO),
    ],
)
def test_only_a_reply_without_a_note_is_a_programs(method, line, text, machine):
    assert parsed(line, method=method, text=text, subject="Tentative: Review").machine is machine
