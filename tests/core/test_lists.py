from datetime import date, datetime

import pytest
from invented import DANA, IVO, ME, Mail
from mailbox_tools import make_maildir
from typer.testing import CliRunner

from awkwardly.cli.app import app
from awkwardly.encoder.reading import Effect
from awkwardly.errors import InputError, NotFoundError
from awkwardly.inbox.when import snoozed_until
from awkwardly.records import Standing

DAY = 24
AUTOMATIC = {"Auto-Submitted": "auto-generated"}
LIST = {"List-Post": "<mailto:users@lists.example.org>", "List-Id": "<users.lists.example.org>"}


def ids(rows):
    return [row.message_id for row in rows]


def needed(assistant, **options):
    return ids(assistant.inbox(only_needed=True, **options))


def mine(body="Could you send me the signed lease?", subject="Lease for the annex", to=DANA, **more):
    return Mail(body, subject, ME, to, **more)


def again(mail, body, **changes):
    return mail.answer(body, sender=mail.sender, to=mail.to, **changes)


def bounce(address, subject="Undelivered Mail Returned to Sender"):
    body = f"Your message could not be delivered.\n\n<{address}>: 550 5.1.1 User unknown"
    return Mail(body, subject, "MAILER-DAEMON@example.com", hours=0.1)


def test_a_row_has_the_asks_of_its_whole_conversation_with_their_day(assistant, learn):
    first = Mail("Could you send me the budget by Friday?")
    learn(first, chaser := again(first, "Just following up on my last email. Any news?", after=2 * DAY))
    (row,) = assistant.inbox()
    assert (row.message_id, row.asks[0].text) == (chaser.id, first.body)
    assert (row.due, row.times_asked, row.stranger) == (date(2024, 3, 8), 2, True)


@pytest.mark.parametrize(
    ("sender", "body", "stays"),
    [
        (DANA, "Never mind, I found it myself.", False),
        (IVO, "I have just sent you the budget, Dana. It is attached here too.", False),
        (IVO, "+1, I need it too.", True),
        (DANA, "I should add that it is for the spring quarter.", True),
    ],
)
def test_a_request_closes_when_withdrawn_or_done_by_another(assistant, learn, sender, body, stays):
    asked = Mail("Could one of you send me the budget?", to=f"{ME}, {IVO}")
    learn(asked, asked.answer(body, sender=sender, to=f"{DANA}, {ME}"))
    assert bool(needed(assistant)) == assistant.is_open(asked.id) == stays


def test_another_guests_answer_leaves_an_invitation_open(assistant, learn):
    asked = Mail("Are you both free for lunch on Thursday?", "Lunch", to=f"{ME}, {IVO}")
    learn(asked, asked.answer("Yes, Thursday works for me.", sender=IVO, to=f"{DANA}, {ME}"))
    assert assistant.is_open(asked.id)


def test_a_postscript_gets_the_replies_of_the_request_that_it_follows(assistant, learn):
    learn(asked := Mail("Could you send me the budget?"))
    detail = again(asked, "I should add that it is for the spring quarter.")
    assert assistant.suggest(detail.raw).replies == assistant.suggest(asked.raw).replies
    assert "will_do" not in [
        each.act for each in assistant.suggest(again(asked, "Never mind, found it.").raw)
    ]


def test_grave_family_news_is_listed_though_it_asks_nothing(assistant, learn):
    learn(news := Mail("Dad had a stroke this morning and is in intensive care. Mum is with him.", "Dad"))
    assert needed(assistant) == [news.id]


def test_a_message_that_still_asks_withdraws_nothing(assistant, learn, monkeypatch):
    monkeypatch.setattr("awkwardly.derive.results.effect_on", lambda *_: Effect(0, 0, 0, 1))
    learn(asked := Mail(), again(asked, "Sorry to trouble you. Could you send it today?"))
    assert assistant.inbox()[0].asks[0].text == asked.body


def test_an_invitation_closes_after_its_day_but_a_deadline_does_not(assistant, learn):
    dinner = Mail("Would you like to come to dinner with us on Tuesday?", "Dinner")
    report = Mail("Please send me the report by Tuesday.", "Report", IVO)
    learn(dinner, report)
    assert len(needed(assistant)) == len(needed(assistant, days=36500)) == 2
    assistant.add(Mail("The office is closed today.", "Closed", hours=4 * DAY).raw)
    assert needed(assistant) == [report.id]


def test_a_calendars_invitation_is_to_do_until_its_day_has_passed(assistant, learn):
    lines = (
        "METHOD:REQUEST",
        "DTSTART:19700101T000000",
        "BEGIN:VEVENT",
        "DTSTART;TZID=Europe/Oslo:20240306T100000",
    )
    headers = AUTOMATIC | {"Content-Type": "text/calendar"}
    learn(Mail("\n".join(["BEGIN:VCALENDAR", *lines]), "Invitation: Review", headers=headers))
    assert [(item.text, item.due) for item in assistant.todo()] == [("Invitation: Review", date(2024, 3, 6))]
    assistant.add(Mail("The office is closed today.", "Closed", hours=4 * DAY).raw)
    assert assistant.todo() == []


def test_answering_one_question_hides_no_unrelated_one(assistant, learn):
    shared = {"References": "<form@example.org>"}
    one, other = Mail(headers=shared), Mail("Can I borrow the van?", sender=IVO, headers=shared)
    by_reply = again(one, "Which room is the workshop in?", subject="Workshop")
    learn(one, other, by_reply, by_reply.answer("It is in room 4."))
    assert set(needed(assistant)) == {one.id, other.id}
    assistant.add(one.answer("Here it is.", after=5).raw, sent=True)
    assert needed(assistant) == [other.id]


def test_a_bare_promise_is_shown_by_what_was_asked(assistant, learn):
    learn(asked := Mail("Could you send me the budget by Friday?"), asked.answer("Will do."))
    assert [(item.text, item.due) for item in assistant.todo()] == [(asked.body, date(2024, 3, 8))]


def test_a_promise_moves_a_request_to_todo_until_it_is_delivered(assistant, learn):
    asked = Mail()
    learn(asked, promise := asked.answer("I'll send you the budget tomorrow."))
    (item,) = assistant.todo()
    assert (item.kind, item.text, item.due) == ("promise", promise.body, date(2024, 3, 5))
    assert needed(assistant) == []
    assistant.add(again(promise, "Here is the budget, as promised.").raw, sent=True)
    assert assistant.todo() == []


def test_a_notice_is_to_do_and_its_reminder_takes_its_place(assistant, learn):
    body, sender = "Please review and sign the contract by Friday.", "no-reply@sign.example"
    notices = [Mail(body, "Signature requested", sender, hours=at, headers=AUTOMATIC) for at in (0, 30)]
    learn(*notices, Mail("Your order has shipped.", "Shipped", "no-reply@shop.example"))
    assert [(item.kind, item.message_id) for item in assistant.todo()] == [("notice", notices[1].id)]
    assert needed(assistant) == []


@pytest.mark.parametrize(
    ("sender", "body", "headers"),
    [
        (ME, "PS: I am at the annex all week.", {}),
        (ME, "Just following up on this. Any news?", {}),
        (IVO, "I would like to see that too.", {}),
        (DANA, "We have received your request and will be in touch.", AUTOMATIC),
        (DANA, "I am away until Monday.", {"Auto-Submitted": "auto-replied"}),
        (DANA, "Will send it tomorrow.", {}),
    ],
)
def test_what_does_not_end_a_wait(assistant, learn, sender, body, headers):
    asked = mine()
    learn(asked, asked.answer(body, sender=sender, to=DANA if sender == ME else ME, headers=headers))
    (row,) = assistant.waiting()
    assert row.asks[0].text == asked.body and row.to == "dana@example.org"


@pytest.mark.parametrize(
    ("sender", "subject", "body", "ends"),
    [
        (DANA, "Lease for the annex [ticket 4471]", "Here it is, with both signatures.", True),
        (DANA, "Paperwork", "Here is the signed lease that you asked for.", True),
        (
            "Lena <lena@example.org>",
            "Signed lease",
            "Dana asked me to send you the lease. It is attached.",
            True,
        ),
        (DANA, "Photos", "Here are the photos from the picnic.", False),
        (IVO, "Signed lease", "Here is the signed lease for my flat.", False),
    ],
)
def test_an_answer_outside_the_thread_ends_a_wait(assistant, learn, sender, subject, body, ends):
    learn(mine(), Mail(body, subject, sender, hours=5))
    assert (assistant.waiting() == []) == ends


def test_a_promise_to_the_owner_is_waited_for_and_can_be_nudged(assistant, learn):
    learn(Mail("Good to meet you. I will send you the quote tomorrow.", "Quote"), Mail(hours=5 * DAY))
    (row,) = assistant.waiting()
    assert row.overdue and row.promises and not row.asks
    assert assistant.offers(row.id)[0].text == row.nudge


def test_nobody_is_nudged_about_the_owners_own_promise(assistant, learn):
    learn(asked := Mail(), asked.answer("I'll send you the budget tomorrow."))
    (row,) = assistant.todo()
    for id in (row.id, row.id[:6], row.message_id):
        with pytest.raises(InputError, match="the promise is yours"):
            assistant.draft(id, 1)
    assert b"Here it is." in assistant.draft(row.id, "Here it is.")


def test_a_bounce_is_said_and_nobody_waits_on_a_no_reply_address(assistant, learn):
    lost, half = mine(to=IVO), mine("Can you both make Monday?", "Survey", f"{DANA}, {IVO}")
    learn(lost, half, mine(subject="Help", to="no-reply@example.org"), bounce("ivo@example.net"))
    rows = assistant.waiting()
    assert (ids(rows), rows[0].bounced, rows.left_out.bounced) == ([half.id], ("ivo@example.net",), 1)
    assert [(item.kind, item.message_id) for item in assistant.todo()] == [("bounce", lost.id)]
    assert assistant.offers(half.id) and "bounced" in assistant.offers(lost.id).silent_because


@pytest.mark.parametrize(("action", "waits"), [("failed", False), ("delayed", True)])
def test_a_report_may_name_the_address_in_its_status_part_alone(assistant, learn, action, waits):
    status = (
        f"Reporting-MTA: dns; mx.example.com\n\nFinal-Recipient: rfc822; dana@example.org\nAction: {action}"
    )
    body = f"--b\n\nNot delivered.\n--b\nContent-Type: message/delivery-status\n\n{status}\n--b--"
    kind = {"Content-Type": "multipart/report; report-type=delivery-status; boundary=b"}
    learn(asked := mine(), asked.answer(body, sender="MAILER-DAEMON@example.com", headers=kind))
    assert (bool(assistant.waiting()), bool(assistant.todo())) == (waits, not waits)


def test_a_delay_is_no_bounce_and_everyone_asked_is_shown(assistant, learn):
    learn(mine(to=f"{DANA}, {IVO}"), bounce("ivo@example.net", "Delivery Status Notification (Delay)"))
    assert [each.name for each in assistant.waiting()[0].people] == ["Dana Okafor", "Ivo Brandt"]


def test_the_order_is_urgent_then_due_then_chased(assistant, learn):
    plain = Mail("Which printer do you use?", "Printer")
    chased = Mail("Following up again, as I have not heard back. Could you send the photos?", "Photos")
    due = Mail("Could you send me the roster by Thursday?", "Roster")
    urgent = Mail("The checkout is down and nobody can pay! Please look at it right now.", "Down", IVO)
    learn(plain, chased, due, urgent)
    assert needed(assistant) == [urgent.id, due.id, chased.id, plain.id]


def test_a_helper_gets_a_lists_new_questions_only(assistant, learn):
    def post(body, subject, sender=IVO, **more):
        return Mail(body, subject, sender, "users@lists.example.org", **{"headers": LIST} | more)

    new, old = post("How do I set the sample rate?", "Rate"), post("How do I flash the image?", "Image")
    answer = old.answer(
        "Run the loader with --force, and it will work.", sender=DANA, to=old.to, headers=LIST
    )
    aside = answer.answer("Hi Dana,\n\nWhich version is that in?", sender=IVO, to=old.to, headers=LIST)
    learn(new, old, answer, aside, post("Use the second port.", "Ports", ME))
    assert needed(assistant) == [new.id]


def test_nothing_ages_out_silently(assistant, tmp_path):
    def ask(thing, hours, day=""):
        return Mail(f"Could you send me the {thing}{day}?", thing, hours=hours)

    listed, starred, unseen = ask("budget", 0), ask("roster", -20 * DAY), ask("survey", -21 * DAY)
    due = ask("invoice", -22 * DAY, " by 30 April")
    files = {"cur/1:2,": listed, "cur/2:2,F": starred, "cur/3:2,": unseen, "cur/4:2,": due}
    assistant.learn(make_maildir(tmp_path / "mail", {name: mail.raw for name, mail in files.items()}))
    assistant.add(Mail("The office is closed today.", "Closed", hours=30 * DAY).raw)
    rows = assistant.inbox(only_needed=True)
    assert (set(ids(rows)), rows.left_out.older) == ({listed.id, starred.id, due.id}, 1)
    assert (needed(assistant, days=5), len(needed(assistant, days=90))) == ([], 4)
    assert unseen.id not in needed(assistant)


def test_done_covers_its_row_alone_teaches_nothing_and_survives_a_rebuild(assistant, learn):
    both = mine("Could you send me the lease? I'll send you the floor plan tomorrow.")
    learn(both, asked := Mail(sender=IVO), Mail(subject="Spam", sender="gone@example.net"))
    before = assistant.triage(asked.raw).reply
    assistant.done(promise := assistant.todo()[0].id)
    assistant.done(asked.id)
    assert assistant.triage(asked.raw).reply == before
    assistant.forget("gone@example.net")
    assert (assistant.todo(), assistant.inbox(), ids(assistant.waiting())) == ([], [], [both.id])
    assert {(item.subject, item.why) for item in assistant.hidden()} == {
        (both.subject, "done"),
        ("Budget", "done"),
    }
    assistant.done(promise, undo=True)
    assistant.add((later := again(asked, "Also, can I have the key to the annex?")).raw)
    assert len(assistant.todo()) == 1
    assert [ask.text for ask in assistant.inbox()[0].asks] == [later.body]


def test_a_request_stays_however_many_details_follow_it(assistant, learn):
    first = Mail("Could you send me the budget by Friday?")
    details = [again(first, f"The office is on floor {n}.", after=n) for n in range(1, 9)]
    learn(first, *details)
    assert first.body in [ask.text for row in assistant.inbox(only_needed=True) for ask in row.asks]


def test_a_snooze_ends_at_its_time_or_when_somebody_writes(assistant, learn, monkeypatch):
    learn(one := Mail(), other := Mail("Can I borrow the van?", "Van", IVO))
    until = assistant.snooze(one.id, "2 hours")
    assert assistant.snooze(other.id, "reply") is None
    assert (assistant.inbox(), assistant.inbox().left_out.snoozed, len(assistant.hidden())) == ([], 2, 2)
    revision = assistant.revision()
    monkeypatch.setattr("time.time", lambda: until.timestamp() + 1)
    assert needed(assistant) == [one.id] and assistant.revision() != revision
    assistant.add(again(other, "It would be for Saturday.").raw)
    assert len(needed(assistant)) == 2 and assistant.hidden() == []
    revision = assistant.revision()
    assistant.done(one.id)  # This takes the place of the snooze that has ended.
    assert assistant.revision() != revision


@pytest.mark.parametrize(
    ("when", "wanted"),
    [
        ("2 hours", "03-06 12:00"),
        ("in a week", "03-13 10:00"),
        ("30m", "03-06 10:30"),
        ("Tomorrow", "03-07 08:00"),
        ("until friday 3pm", "03-08 15:00"),
        ("monday afternoon", "03-11 14:00"),
        ("next week", "03-11 08:00"),
        ("tonight", "03-06 18:00"),
        ("tonight at 8", "03-06 20:00"),
        ("tomorrow afternoon at 3:30", "03-07 15:30"),
        ("tomorrow morning at 9", "03-07 09:00"),
        ("friday 3.30pm", "03-08 15:30"),
        ("friday 1500", "03-08 15:00"),
        ("friday at 2", "03-08 14:00"),
        ("friday 02:00", "03-08 02:00"),
        ("friday 12 noon", "03-08 12:00"),
        ("on sat at 9", "03-09 09:00"),
        ("a week on friday", "03-15 08:00"),
        ("15/3", "03-15 08:00"),
        ("14 march 2030", "03-14 08:00"),
        ("a month", "04-06 10:00"),
        ("9:30", "03-07 09:30"),
        ("14 March at 17:45", "03-14 17:45"),
        ("2024-04-02", "04-02 08:00"),
        ("2024-04-02T16:20", "04-02 16:20"),
    ],
)
def test_snooze_reads_plain_words(when, wanted):
    assert f"{snoozed_until(when, datetime(2024, 3, 6, 10)):%m-%d %H:%M}" == wanted


@pytest.mark.parametrize(
    "when",
    [
        "",
        "whenever",
        "friday teatime",
        "friday 3pm est",
        "friday 2pm 4pm",
        "friday 3",
        "friday 13pm",
        "friday 14 march",
        "not friday",
        "tomorrow morning 3pm",
        "tonight at 12",
        "this morning",
        "am",
        "14.03",
        "25:00",
        "2020-01-01",
        "0 days",
        datetime(2020, 1, 1),
        "0001-01-01T00:00",
        "9999-12-31T23:59-23:00",
    ],
)
def test_snooze_refuses_what_is_no_coming_time(when):
    with pytest.raises(InputError):
        snoozed_until(when, datetime(2024, 3, 6, 10))


@pytest.mark.parametrize("who", ["Ivo <IVO+x@example.net>", "example.net", "@example.net"])
def test_mute_and_vip_take_an_address_or_a_domain(assistant, learn, who):
    learn(dana := Mail("Could you send me the budget by Friday?"), ivo := Mail("Which room?", "Room", IVO))
    assistant.mute(who)
    rows = assistant.inbox(only_needed=True)
    assert (ids(rows), rows.left_out.muted, assistant.is_open(ivo.id)) == ([dana.id], 1, False)
    assert [(item.subject, item.why) for item in assistant.hidden()] == [("Room", "muted")]
    assistant.vip(who)
    assert needed(assistant) == [ivo.id, dana.id]
    assistant.vip(who, undo=True)
    assert needed(assistant) == [dana.id, ivo.id]
    with pytest.raises(NotFoundError, match="not muted"):
        assistant.mute(who, undo=True)


def test_forgetting_takes_the_owners_word_on_a_sender_too(assistant, learn):
    learn(Mail())
    assistant.vip(DANA)
    assistant.mute("lists.example.org")
    assistant.forget("dana@example.org")
    assert assistant.standings() == [Standing("lists.example.org", "muted")]
    assistant.forget(everything=True)
    assert assistant.standings() == []


def test_the_commands_show_a_strangers_address_and_count_what_is_left_out(learn):
    stranger = "Maximiliana Featherstonehaugh-Cholmondeley <maximiliana@a-rather-long-domain.example>"
    pitch = "We help companies like yours rank first on Google. Do you have 15 minutes for a demo of our SEO service?"
    asked = Mail("Could you send me the budget by Friday?", "The budget for the new annex", stranger)
    learn(asked, Mail(pitch, "Grow your traffic", "sales@seo.example"), mine("I'll call you tomorrow."))

    def run(*words):
        result = CliRunner().invoke(app, list(words), env={"COLUMNS": "80"}, catch_exceptions=False)
        return result.stdout

    inbox = run("inbox")
    assert "<maximiliana@a-rather-long-domain.example>" in inbox and asked.subject in inbox
    assert "due Friday" in inbox and "1 cold outreach" in inbox.splitlines()[-1]
    assert "Grow your traffic" in (whole := run("inbox", "--all")) and "Not listed" not in whole
    assert "due tomorrow" in run("todo")
    assert run("snooze", asked.id, "next", "week").startswith("Snoozed until Mon")
    assert "snoozed until Mon" in run("hidden")
    assert run("snooze", "--undo", asked.id).startswith("Brought back")


def test_undoing_the_wrong_control_names_the_right_one(assistant, learn):
    learn(asked := Mail())
    assistant.done(asked.id, undo=True)  # Nothing hides it, so there is nothing to refuse.
    assistant.snooze(asked.id, "reply")
    for control in (assistant.done, assistant.dismiss):
        with pytest.raises(InputError, match="snooze --undo"):
            control(asked.id, undo=True)
    assistant.snooze(asked.id, undo=True)
    assert needed(assistant) == [asked.id]
    assistant.mute(DANA)
    with pytest.raises(InputError, match="mute --undo"):
        assistant.snooze(asked.id, undo=True)


def test_a_hidden_request_of_the_owners_names_whom_it_went_to(assistant, learn):
    learn(asked := mine())
    assistant.done(asked.id)
    shown = CliRunner().invoke(app, ["hidden"], catch_exceptions=False).stdout
    assert "to dana@example.org" in shown and "Sam Rivera" not in shown
