"""Later mail that seems to end a request, a promise or a notice, and does not."""

from datetime import date

import pytest
from invented import DANA, IVO, ME, Mail

from awkwardly.encoder.reading import Effect

DAY = 24
BILLING = {"sender": "Billing <no-reply@power.example>", "headers": {"Auto-Submitted": "auto-generated"}}
INVOICE = "Invoice {} for £{} is ready. Please pay it by 20 March."
SIGN = "Please review and sign the {}."


@pytest.fixture
def effect(monkeypatch):
    def judged_as(*chances):
        monkeypatch.setattr("awkwardly.derive.results.effect_on", lambda *_: Effect(*chances))

    return judged_as


def again(mail, body, **changes):
    return mail.answer(body, sender=mail.sender, to=mail.to, **changes)


def asked(assistant):
    return [ask.text for row in assistant.inbox(only_needed=True) for ask in row.asks]


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        (INVOICE.format(1001, "42.10"), INVOICE.format(1002, "38.20"), 2),
        (INVOICE.format(1001, "42.10"), "Reminder: invoice 1002 is overdue. Please pay it.", 2),
        (INVOICE.format(1001, "42.10"), "Reminder: invoice 1001 is overdue. Please pay it now.", 1),
        (SIGN.format("lease"), SIGN.format("employment contract"), 2),
        (SIGN.format("lease"), SIGN.format("lease"), 1),
        (
            SIGN.format("lease") + " A reminder may follow.",
            SIGN.format("will form") + " A reminder may follow.",
            2,
        ),
    ],
)
def test_a_notice_gives_way_only_to_its_own_reminder(assistant, learn, first, second, rows):
    learn(Mail(first, "Action required", **BILLING), Mail(second, "Action required", hours=DAY, **BILLING))
    assert len(assistant.todo()) == rows


def test_the_owners_new_mail_under_the_same_subject_need_be_no_answer(assistant, learn, effect):
    effect(1, 0, 0, 0)
    learn(
        request := Mail(subject="Question"),
        Mail("The office is shut on the 20th.", "Question", ME, DANA, hours=2),
    )
    assert asked(assistant) == [request.body]


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Can you approve the budget by Friday?", "Thanks,\nDana"),
        ("Fwd: Please sign and return this by Friday", ""),
    ],
)
def test_a_request_may_stand_in_the_subject(assistant, learn, subject, body):
    learn(Mail(body, subject))
    (row,) = assistant.inbox(only_needed=True)
    assert (row.asks[0].text, row.due) == (subject.removeprefix("Fwd: "), date(2024, 3, 8))


def test_a_heading_is_no_request(assistant, learn):
    learn(Mail("Here they are.", "Minutes of the March meeting"))
    assert asked(assistant) == []


@pytest.mark.parametrize("day", [6, 22])
def test_the_asker_can_move_the_deadline(assistant, learn, day):
    request = Mail("Could you send me the slides by 15 March?")
    learn(request, again(request, f"The deadline has moved to {day} March."))
    assert assistant.inbox()[0].due == date(2024, 3, day)


def test_something_else_that_has_moved_leaves_the_day_as_it_is(assistant, learn, effect):
    effect(1, 0, 0, 0)
    request = Mail("Could you send me the slides by 15 March?")
    learn(request, again(request, "By the way, my flight has been moved to tomorrow."))
    assert assistant.inbox()[0].due == date(2024, 3, 15)


def test_a_withdrawal_that_names_a_day_is_no_new_deadline(assistant, learn, effect):
    effect(0, 0, 0, 1)
    learn(request := Mail(), again(request, "Never mind, Tom will send it instead on Friday."))
    assert asked(assistant) == []


def test_a_meeting_that_was_moved_does_not_pass_with_its_old_day(assistant, learn):
    request = Mail("Can you come to the site meeting on Tuesday?")
    learn(request, again(request, "It has been moved to 20 March."), Mail("Hello.", "Hi", IVO, hours=5 * DAY))
    assert request.body in asked(assistant)


def test_a_request_outlasts_the_invitation_that_it_came_with(assistant, learn):
    form = "Also, please send me the signed tax form by Tuesday."
    learn(
        Mail(f"Would you like to come to dinner on Tuesday? {form}"), Mail("Hello.", "Hi", IVO, hours=5 * DAY)
    )
    assert form in asked(assistant)


def test_chatter_among_the_others_buries_no_request(assistant, learn, effect):
    effect(1, 0, 0, 0)
    mails = [Mail("The launch is in May.", to=f"{ME}, {IVO}")]
    mails.append(again(mails[0], request := "Sam, could you send me the final artwork?"))
    for number in range(10):
        mails.append(mails[-1].answer(f"The hall has {number + 2} doors.", sender=IVO, to=f"{DANA}, {ME}"))
    learn(*mails)
    assert request in asked(assistant)


def test_keeping_one_promise_leaves_the_other(assistant, learn, effect):
    effect(0, 1, 0, 0)
    other = "I'll book the photographer by Friday."
    promised = Mail(f"I'll send the invoice tomorrow. {other}", "Shoot", ME, DANA)
    learn(promised, again(promised, "Here is the invoice."))
    assert [row.text for row in assistant.todo()] == [other]
    assistant.add(again(promised, "Both are done. Sorry that the invoice was late.", after=2).raw)
    assert len(assistant.todo()) == 0


@pytest.mark.parametrize(("who", "answers_needed"), [("you each", 2), ("one of you", 1)])
def test_a_request_to_each_of_several_people_waits_for_all(assistant, learn, effect, who, answers_needed):
    effect(0, 1, 0, 0)
    request = Mail(f"Could {who} send me a passport scan?", "Visas", ME, f"{DANA}, {IVO}")
    learn(request)
    for sender in (DANA, IVO)[:answers_needed]:
        assert len(assistant.waiting()) == 1
        assistant.add(request.answer("Here it is.", sender=sender).raw)
    assert len(assistant.waiting()) == 0


def test_a_reply_under_a_new_subject_ends_a_snooze(assistant, learn, effect):
    effect(1, 0, 0, 0)
    learn(request := Mail())
    assistant.snooze(request.id, "reply")
    assert asked(assistant) == []
    assistant.add(again(request, "It is now needed today.", subject="Re: Budget - now urgent").raw)
    assert request.body in asked(assistant)


def test_a_request_is_awaited_again_once_the_question_back_is_done(assistant, learn, effect):
    effect(1, 0, 0, 0)
    request = Mail("Could you send me the report?", "Report", ME, DANA)
    learn(request, question := request.answer("Which report do you mean?"))
    assert len(assistant.waiting()) == 0
    assistant.done(question.id)
    assert len(assistant.waiting()) == 1


def test_a_declined_payment_is_not_taken_for_a_guests_answer(assistant, learn):
    learn(Mail("Please pay invoice 88 by Friday.", "Declined: card payment", **BILLING))
    assert len(assistant.todo()) == 1
