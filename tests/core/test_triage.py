from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from email import message_from_bytes

import numpy as np
import pytest
from invented import DANA, IVO, ME, START, Mail, history, write_mailbox
from mailbox_tools import make_maildir

import awkwardly
from awkwardly import Assistant
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError, NotFoundError
from awkwardly.mail.parse import to_message
from awkwardly.ranking.features import TermMatrix
from awkwardly.ranking.logistic import fit_logistic
from awkwardly.ranking.personal import settled

LATER = 24 * 61
DAY = 86400


def request(sender, thing="timetable", hours=LATER):
    return Mail(f"Hi Sam,\n\nCould you look at the {thing} for me?", thing, sender, hours=hours)


def test_with_no_history_asking_decides_and_nothing_is_written(assistant, home):
    assert assistant.triage("Could you sign this by Friday?").needs_reply
    assert not assistant.triage("Thanks, that is all I needed.").needs_reply
    assert not assistant.triage(Mail(sender="no-reply@example.org").raw).needs_reply
    assert assistant.suggest("Could you sign this by Friday?")
    assert assistant.inbox() == assistant.outcomes() == []
    assert not home.exists()


@pytest.mark.parametrize("text", ["", "👍", "🎉🎉", "..."])
def test_a_text_without_words_needs_no_answer(assistant, text):
    assert not assistant.triage(text).needs_reply


def test_every_form_of_a_message_is_taken(assistant):
    raw = Mail().raw
    assert assistant.triage(raw) == assistant.triage(message_from_bytes(raw))
    assert assistant.triage(["Lunch?", "Sure, when?", "Noon or one?"]).needs_reply
    with pytest.raises(InputError):
        assistant.triage(42)


def test_apps_get_the_same_answers_from_any_thread_and_open_no_store(home):
    texts = [Mail(f"Can you bring {number} chairs?").raw for number in range(24)]

    def both(text):
        return awkwardly.triage(text), awkwardly.suggest(text)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(both, texts)) == list(map(both, texts))
    assert not home.exists()


def test_habits_tell_two_senders_apart_and_are_given_as_the_reason(assistant, learn):
    learn(*history()[0])
    dana, ivo = (assistant.triage(request(sender).raw) for sender in (DANA, IVO))
    assert dana.needs_reply and dana.reply > 0.6
    assert not ivo.needs_reply and ivo.reply < 0.15
    assert any(reason.endswith("of Dana's messages") for reason in dana.reasons)
    assert any(reason.startswith("you answered none of Ivo's") for reason in ivo.reasons)


def test_a_dismissal_counts_at_once_survives_learning_and_can_be_undone(assistant, learn):
    mails = [*history()[0], unwanted := request(DANA)]
    learn(*mails)
    alike = request(DANA, "new timetable", LATER + 1).raw
    before = assistant.triage(alike).reply
    assistant.dismiss(unwanted.id)
    assert assistant.triage(alike).reply < before - 0.02
    learn(*mails, request(IVO, hours=1))
    assert unwanted.id not in [item.message_id for item in assistant.inbox()]
    assistant.dismiss(unwanted.id, undo=True)
    assert unwanted.id in [item.message_id for item in assistant.inbox()]


def test_dismissals_never_take_another_request_off_the_list(assistant, learn):
    learn(*(mails := [request(IVO, thing) for thing in ("poster", "flyer", "banner")]))
    for mail in mails[:2]:
        assistant.dismiss(mail.id)
    assert [item.message_id for item in assistant.inbox(only_needed=True)] == [mails[2].id]
    assert assistant.triage(request(IVO, "leaflet").raw).needs_reply


def test_the_inbox_has_one_row_a_thread_until_the_owner_answers_in_it(assistant, learn):
    first = Mail()
    second = first.answer("Also, could you add travel?", sender=DANA, to=ME)
    learn(first, second)
    assert [item.message_id for item in assistant.inbox()] == [second.id]
    assistant.add(first.answer(after=2).raw, sent=True)
    assert assistant.inbox() == []
    assistant.add((third := second.answer("When can I have it?", after=5, sender=DANA, to=ME)).raw)
    assert [item.message_id for item in assistant.inbox()] == [third.id]
    assert [each.sent for each in assistant.thread(third.id)] == [False, False, True, False]


@pytest.mark.parametrize(
    "goes", [".Archive/cur/1:2,S", ".Trash/cur/1:2,S", ".Junk/cur/1:2,S", "cur/1:2,ST", None]
)
def test_mail_that_is_put_away_leaves_the_inbox(assistant, tmp_path, goes):
    root = make_maildir(tmp_path / "mail", {"cur/1:2,S": Mail().raw, "cur/2:2,": Mail(subject="Stays").raw})
    for folder in (".Archive", ".Trash", ".Junk"):
        make_maildir(root / folder)
    assistant.learn(root)
    assert len(assistant.inbox()) == 2
    (root / "cur/1:2,S").rename(root / goes if goes else tmp_path / "elsewhere")
    assistant.learn()
    assert [item.subject for item in assistant.inbox()] == ["Stays"]


def test_spam_in_an_export_is_neither_learned_nor_listed(assistant, tmp_path):
    for mail in (Mail(headers={"X-Spam-Flag": "YES"}), Mail(subject="Real")):
        (tmp_path / f"{mail.id}.eml").write_bytes(mail.raw)
    assert assistant.learn(tmp_path).skipped == {"spam": 1}
    assert [item.subject for item in assistant.inbox()] == ["Real"]


@pytest.mark.parametrize(
    "stray", ["Thu, 1 Jan 2099 00:00:00 +0000", "Thu, 1 Jan 2026 00:00:00 +0000", "soon", None]
)
def test_an_old_export_looks_back_from_its_end_and_a_stray_date_moves_nothing(assistant, tmp_path, stray):
    for mail in [*history(days=30)[0], last := request(DANA, hours=24 * 33), Mail(headers={"Date": stray})]:
        (tmp_path / f"{mail.id}.eml").write_bytes(mail.raw)
    assistant.learn(tmp_path)
    items = assistant.inbox()
    assert items.mail_ended and items.as_of == START + timedelta(hours=last.hours)
    assert min(item.date for item in items if item.subject != "Budget") >= items.as_of - timedelta(days=14)
    assert len(assistant.inbox(days=60)) > len(items)


def test_waiting_lists_requests_until_they_are_answered(assistant, learn):
    asked = Mail("Could you send me the signed lease?", "Lease", ME, DANA)
    told = Mail("Thanks, all received.", "Keys", ME, IVO)
    learn(asked, told, Mail(hours=24 * 6))
    (item,) = assistant.waiting()
    assert (item.message_id, item.to, item.overdue) == (asked.id, "dana@example.org", True)
    assert message_from_bytes(assistant.draft(item.id, 1))["To"] == DANA
    assistant.add(asked.answer("Away until Monday.", headers={"Auto-Submitted": "auto-replied"}).raw)
    assert len(assistant.waiting()) == 1
    assistant.add(asked.answer("Here it is.", after=24 * 7).raw)
    assert assistant.waiting() == []


def test_a_message_older_than_the_usual_delay_is_overdue(assistant, learn):
    learn(*history()[0], old := request(DANA), new := request(DANA, "menu", LATER + 72))
    assert [assistant.item(mail.id).overdue for mail in (old, new)] == [True, False]


def test_wording_and_past_answers_stay_in_their_account(tmp_path):
    question = Mail("What is your mailing address?", "Address")
    with Assistant(account="private") as private, Assistant(account="work", me="sam@work.example") as work:
        private.add(question.raw)
        private.add(question.answer("It is 12 Larch Road, Easton.").raw, sent=True)
        work.add(Mail(to="sam@work.example").raw)
    with Assistant() as both:
        again = {"body": question.body, "subject": "Parcel", "sender": IVO, "hours": 99}
        assert "12 Larch Road" in both.suggest(Mail(**again).raw).answered_before.text
        assert both.suggest(Mail(to="sam@work.example", **again).raw).answered_before is None
        assert both.suggest(question.body).answered_before is None
        assert [item.account for item in both.inbox()] == ["work"]
    with Assistant(account="wrok") as mistyped, pytest.raises(NotFoundError, match="private, work"):
        mistyped.inbox()


def test_highlights_point_at_words_of_the_text(assistant):
    text = "The report is out. Can you let me know what you think?"
    heaviest = max(assistant.highlights(text), key=lambda each: each.weight)
    assert heaviest.start >= text.index("Can") and text[heaviest.start : heaviest.end].strip()
    assert assistant.highlights("") == []


def test_silence_is_a_no_only_when_it_is_old_and_sent_mail_survives():
    sent = [1 * DAY, 2 * DAY, 40 * DAY, 41 * DAY]
    assert settled([0, 20 * DAY, 37 * DAY, 40 * DAY], sent, 41 * DAY).tolist() == [True, False, True, False]


def test_the_solver_recovers_known_weights():
    chance = np.random.default_rng(0)
    dense, which = np.float32(chance.normal(size=(6000, 2))), chance.integers(0, 2, 6000)
    scores = dense @ [1.0, -0.5] + np.array([-1.0, 1.0])[which] + 0.3
    labels = np.float32(chance.random(6000) < 1 / (1 + np.exp(-scores)))
    ones = np.ones(6000, np.float32)
    found = fit_logistic(
        dense, TermMatrix(np.uint32(which)[:, None]), 0.3 * ones, labels, ones, 10 * ones[:4]
    )
    assert found == pytest.approx([1, -0.5, -1, 1], abs=0.12)


@pytest.mark.parametrize("clock_error", [0, -0.05])
@pytest.mark.parametrize("thing", ["lease", "deed", "plan", "quote"])
def test_an_answer_follows_its_parent_whatever_the_clocks_say(assistant, learn, clock_error, thing):
    asked = Mail(f"Could you send me the {thing}?", thing, ME, DANA)
    learn(asked, answer := asked.answer("Which version do you need?", after=clock_error))
    assert [item.message_id for item in assistant.inbox()] == [answer.id]
    assert assistant.waiting() == []


def test_a_note_to_oneself_is_no_answer(assistant, learn, actions):
    learn(asked := Mail(), asked.answer("Do this on Monday.", to=ME))
    assert actions() == {asked.id: "none"}
    assert len(assistant.inbox()) == 1


def test_a_date_in_2099_moves_nothing_even_when_it_has_just_arrived(assistant, learn):
    learn(Mail())
    for number in range(5):
        assistant.add(Mail(subject=f"Stray {number}", headers={"Date": "1 Jan 2099 00:00 +0000"}).raw)
    assert assistant.inbox().as_of == START
    assert "Budget" in [item.subject for item in assistant.inbox()]


def test_an_unfinished_learn_is_owned_up_to(assistant, tmp_path):
    def interrupt(report):
        if report.step == "learning":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assistant.learn(write_mailbox(tmp_path / "mail", history(days=5)[0]), progress=interrupt)
    assert assistant.inbox().unfinished and assistant.status().accounts[0].unfinished
    assistant.learn()
    assert not assistant.inbox().unfinished


def test_closer_matches_in_another_account_hide_no_past_answer(tmp_path):
    question = "What is the password for the guest wifi in the annex?"
    others = [Mail("password guest annex wifi what", f"Wifi {n}", hours=n) for n in range(40)]
    mine = Mail(f"Hello there, hoping that everything is going well. {question}", "Guests")
    for name, asked in (("club", others), ("work", [mine])):
        with Assistant(account=name) as assistant:
            assistant.learn(
                write_mailbox(tmp_path / name, [*asked, *(each.answer("On the door.") for each in asked)])
            )
    with Assistant(account="work") as assistant:
        assert assistant.suggest(Mail(question, "Wifi", hours=99).raw).answered_before.text == "On the door."


@pytest.mark.parametrize(("name", "greeted"), [("Martin", True), ("Maria", False), ("Martina", False)])
def test_only_the_owners_own_name_counts_as_greeting_them(name, greeted):
    me = "Martin Vale <martin@example.com>"
    with Assistant(me=me) as assistant:
        verdict = assistant.triage(Mail(f"Hi {name},\n\nCould you send me the budget?", to=me).raw)
    assert ("greets you by name" in verdict.reasons) == greeted


@pytest.mark.parametrize("asks", [0.1, 0.6, 0.9])
@pytest.mark.parametrize("machine", [0.1, 0.3, 0.6])
def test_mail_that_is_called_automated_gets_no_replies(assistant, monkeypatch, asks, machine):
    raw = Mail().raw
    reading = replace(read(to_message(raw)), needs=asks, machine=machine)
    monkeypatch.setattr("awkwardly.assistant.read", lambda *_: reading)
    called_automated = "reads like automated mail" in assistant.triage(raw).reasons
    assert called_automated == (not assistant.suggest(raw))


def test_a_backlog_does_not_teach_that_mail_is_ignored(tmp_path):
    """For two weeks the owner answers nothing, though they write now and then."""
    mails, _ = history()
    backlog = [request(DANA, f"plan {number}", LATER + 6 * number) for number in range(56)]
    notes = [Mail("Still on the road.", f"Day {day}", ME, IVO, LATER + 24 * day) for day in range(14)]
    chances = []
    for name, box in (("before", mails), ("after", mails + backlog + notes)):
        with Assistant(tmp_path / name / "home") as assistant:
            assistant.learn(write_mailbox(tmp_path / name / "mail", box))
            chances.append(assistant.triage(request(DANA, hours=box[-1].hours + 30).raw).reply)
    assert chances[1] > 0.6 * chances[0] > 0.3
