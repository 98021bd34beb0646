"""Calendar invitations on the lists."""

import time
from dataclasses import replace
from datetime import date

import pytest
from invented import DANA, IVO, ME, Mail
from mailbox_tools import make_maildir, traces

from awkwardly.mail.parse import parse_message
from awkwardly.store import events
from awkwardly.sync import pending

DAY = 24
JOIN, CONTRACT = "Hi Sam, can you join the meeting on the budget?", "Could you send me the signed contract?"
WEEKLY, ONE_OF_THEM = "RRULE:FREQ=WEEKLY", "RECURRENCE-ID:20240314T120000Z"
FORGED = {"Authentication-Results": "mx.example.com; dmarc=fail header.from=example.org"}


def calendar(method, *lines, text="", start="20240307T120000Z", uid="one", organiser=DANA, **fields):
    address = organiser.partition("<")[2].rstrip(">")
    event = "\n".join([*lines, f"UID:{uid}", f"DTSTART:{start}", f"ORGANIZER:mailto:{address}"])
    body = (
        f"--b\n\n{text}\n--b\nContent-Type: text/calendar; method={method}\n\n"
        f"BEGIN:VCALENDAR\nMETHOD:{method}\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n--b--"
    )
    headers = {"Content-Type": "multipart/alternative; boundary=b"} | fields.pop("headers", {})
    return Mail(
        body, **{"subject": "Budget review", "hours": int(method != "REQUEST")} | fields, headers=headers
    )


def accepted(*lines, **more):
    return calendar(
        "REPLY", *lines, **{"subject": "Accepted: Budget review", "sender": ME, "to": DANA} | more
    )


def listed(assistant):
    """The day of each row, on whichever of the owner's lists it is."""
    return {row.message_id: row.due for row in (*assistant.inbox(only_needed=True), *assistant.todo())}


def later_mail(days):
    return Mail("The office is closed today.", "Closed", IVO, hours=days * DAY)


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("text", ["", JOIN])
@pytest.mark.parametrize(
    ("later", "stays"),
    [
        (accepted(), False),
        (accepted(uid="another"), True),
        (accepted(ONE_OF_THEM), True),
        (accepted("ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:sam@example.com"), True),
        (accepted(sender=IVO, to=ME), True),
        (calendar("COUNTER", sender=ME, to=DANA), False),
        (calendar("CANCEL", "SEQUENCE:1"), False),
        (calendar("CANCEL", "SEQUENCE:1", sender=IVO), True),
        (calendar("CANCEL", "SEQUENCE:1", headers=FORGED), True),
        (calendar("CANCEL", "SEQUENCE:1", ONE_OF_THEM, text="This event has been cancelled."), True),
        (calendar("REQUEST", "SEQUENCE:1", ONE_OF_THEM, hours=1), True),
        (calendar("REQUEST", uid="another", hours=1), True),
    ],
)
def test_what_ends_an_invitation(assistant, learn, text, later, stays):
    learn(invitation := calendar("REQUEST", WEEKLY, text=text), later)
    assert (invitation.id in listed(assistant)) == stays


def test_a_cancellation_that_repeats_the_invitation_asks_nothing(assistant, learn):
    learn(calendar("REQUEST", text=JOIN), calendar("CANCEL", text=JOIN, subject="Canceled: Budget review"))
    assert listed(assistant) == {}


def test_cancelling_a_series_ends_its_occurrences_but_not_a_new_invitation(assistant, learn):
    learn(calendar("REQUEST", "SEQUENCE:3", ONE_OF_THEM), calendar("CANCEL", "SEQUENCE:1"))
    assert listed(assistant) == {}
    assistant.add((anew := calendar("REQUEST", "SEQUENCE:2", hours=2)).raw)
    assert list(listed(assistant)) == [anew.id]


def test_a_service_cancels_only_for_the_same_organiser(assistant, learn):
    service = "Calendar <noreply@calendar.example>"
    learn(
        invitation := calendar("REQUEST", sender=service), calendar("CANCEL", sender=service, organiser=IVO)
    )
    assert invitation.id in listed(assistant)
    assistant.add(calendar("CANCEL", sender=service, hours=2).raw)
    assert invitation.id not in listed(assistant)


@pytest.mark.parametrize("text", ["", JOIN])
@pytest.mark.parametrize("hours", [2, -2])
def test_an_update_takes_the_invitations_place_in_any_order(assistant, learn, text, hours):
    update = calendar(
        "REQUEST", "SEQUENCE:1", text=text, start="20240312T120000Z", subject="Moved", hours=hours
    )
    learn(calendar("REQUEST", text=text), accepted(), update)
    assert listed(assistant) == {update.id: date(2024, 3, 12)}


@pytest.mark.parametrize(("start", "stays"), [("20240307T120000Z", False), ("20240308T120000Z", True)])
def test_an_update_with_the_same_sequence_needs_an_answer_only_for_a_new_time(assistant, learn, start, stays):
    learn(calendar("REQUEST"), accepted(), update := calendar("REQUEST", start=start, hours=2))
    assert list(listed(assistant)) == [update.id] * stays


@pytest.mark.parametrize("later", [accepted(), calendar("CANCEL"), later_mail(5)])
def test_another_request_outlives_its_invitation(assistant, learn, later):
    learn(calendar("REQUEST", text=f"{JOIN} Please confirm. {CONTRACT}"), later)
    assert [ask.text for row in assistant.inbox(only_needed=True) for ask in row.asks] == [CONTRACT]


def test_an_invitation_that_asks_has_the_owners_day_and_passes_with_it(assistant, learn):
    learn(invitation := calendar("REQUEST", text=JOIN, start="20240308T020000Z"), later_mail(3.4))
    assert listed(assistant) == {invitation.id: date(2024, 3, 7)}
    assistant.add(later_mail(4.4).raw)
    assert listed(assistant) == {}


def test_a_series_that_has_begun_is_listed_until_it_ends(assistant, learn):
    learn(series := calendar("REQUEST", f"{WEEKLY};UNTIL=20240307T120000Z", start="20240201T120000Z"))
    assert listed(assistant) == {series.id: None}
    assistant.add(later_mail(5).raw)
    assert listed(assistant) == {}


@pytest.mark.parametrize(
    "text", ["", "I cannot make Tuesday. Could we do Thursday at 3 instead? Please confirm."]
)
@pytest.mark.parametrize("method", ["REQUEST", "CANCEL", "DECLINECOUNTER"])
def test_a_counter_proposal_is_listed_until_the_owner_decides(assistant, learn, text, method):
    learn(
        proposal := calendar("COUNTER", text=text, organiser=ME, subject="New Time Proposed: Budget review")
    )
    assert listed(assistant) == {proposal.id: date(2024, 3, 7)}
    assistant.add(calendar(method, "SEQUENCE:1", organiser=ME, sender=ME, to=DANA, hours=2).raw, sent=True)
    assert listed(assistant) == {}


def test_an_invitation_returns_when_the_owners_proposal_is_turned_down(assistant, learn):
    invitation = calendar("REQUEST")
    learn(invitation, calendar("COUNTER", sender=ME, to=DANA), calendar("DECLINECOUNTER", hours=2))
    assert invitation.id in listed(assistant)


def test_a_request_in_a_guests_reply_is_listed(assistant, learn):
    learn(reply := accepted(text=CONTRACT, organiser=ME, sender=DANA, to=ME))
    assert list(listed(assistant)) == [reply.id]


def test_the_owners_invitation_waits_for_every_guest(assistant, learn):
    mine = calendar("REQUEST", text="Can you join the meeting?", organiser=ME, sender=ME, to=f"{DANA}, {IVO}")
    learn(mine, accepted(organiser=ME, sender=DANA, to=ME))
    assert [row.message_id for row in assistant.waiting()] == [mine.id]
    assistant.add(accepted(organiser=ME, sender=IVO, to=ME).raw)
    assert assistant.waiting() == []


def test_a_guests_note_can_answer_what_the_invitation_asked(assistant, learn):
    mine = calendar("REQUEST", text="Could you send me the slides?", organiser=ME, sender=ME, to=DANA)
    note = "Here are the slides, attached."
    headers = {"In-Reply-To": f"<{mine.id}>"}
    learn(mine, accepted(f"COMMENT:{note}", text=note, organiser=ME, sender=DANA, to=ME, headers=headers))
    assert assistant.waiting() == []


def test_a_deleted_cancellation_still_counts(assistant, tmp_path):
    maildir = make_maildir(tmp_path / "Maildir")
    (maildir / "cur/1:2,S").write_bytes(calendar("REQUEST").raw)
    (cancellation := maildir / "cur/2:2,S").write_bytes(calendar("CANCEL").raw)
    assistant.learn(maildir)
    cancellation.unlink()
    assistant.learn()
    assert listed(assistant) == {}


def test_mail_stored_without_its_event_keeps_its_row(assistant, learn, monkeypatch):
    monkeypatch.setattr(pending, "parse_message", lambda raw: replace(parse_message(raw), event=None))
    learn(invitation := calendar("REQUEST"), accepted())
    assert listed(assistant) == {invitation.id: date(2024, 3, 7)}


def test_forgetting_the_organiser_leaves_nothing_of_the_event(assistant, learn, home):
    learn(invitation := calendar("REQUEST", text=JOIN), accepted())
    listed(assistant)
    event = parse_message(invitation.raw).event
    stored = (event.uid, event.start, "dana@example.org", "2024-03-07")
    assert traces(home, *stored) == list(stored)
    assistant.forget("dana@example.org")
    assert traces(home, *stored) == []


def test_a_meetings_mail_is_found_through_the_index(assistant, learn):
    learn(calendar("REQUEST"))
    with assistant._home.reading() as sql:
        plan = [step for *_, step in sql.execute(f"EXPLAIN QUERY PLAN {events.ABOUT}", ("", 1, 1))]
    assert plan[0].startswith("SEARCH") and "contents_by_event" in plan[0]


def test_a_services_cancellation_is_nothing_to_do(assistant, learn):
    automatic = {
        "text": f"{JOIN}\n\nGoing? Yes - Maybe - No",
        "headers": {"Auto-Submitted": "auto-generated"},
    }
    learn(calendar("REQUEST", **automatic), calendar("CANCEL", subject="Canceled event: Budget", **automatic))
    assert listed(assistant) == {}


def test_an_update_that_sounds_like_a_chaser_does_not_end_with_the_invitation(assistant, learn):
    first, text = (
        calendar("REQUEST", text=JOIN),
        "Just following up on my last email. Can you join the meeting?",
    )
    update = calendar("REQUEST", "SEQUENCE:1", text=text, hours=DAY, headers={"In-Reply-To": f"<{first.id}>"})
    learn(first, update)
    assert list(listed(assistant)) == [update.id]
