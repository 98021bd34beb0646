"""Stored verdicts and suggestions follow each change, and only those that it touches are made again."""

import pytest
from invented import IVO, Mail, history, write_mailbox

from awkwardly import Assistant
from awkwardly.derive import expiry, readings

WIFI = "What is the password for the guest wifi in the annex?"
OPEN = [
    Mail("Here are the minutes from today, as promised.", "Minutes", hours=50),
    Mail(WIFI, "Wifi", IVO, hours=51),
    Mail("Are you free for lunch on Thursday or Friday?", "Lunch", hours=52),
]


@pytest.fixture
def read_again(monkeypatch):
    subjects, read = [], readings.read
    monkeypatch.setattr(readings, "read", lambda message: subjects.append(message.subject) or read(message))
    return subjects


def after_learning(tmp_path, more, read_again):
    """The inbox after OPEN and then `more`, which must equal that of learning all at once."""
    mail = [Mail("Here you go.", "Note", hours=-1).answer("Noted."), *OPEN]
    with Assistant(tmp_path / "at-once") as assistant:
        assistant.learn(write_mailbox(tmp_path / "all", mail + more))
        wanted = assistant.inbox()
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "first", mail))
        read_again.clear()
        assistant.learn(write_mailbox(tmp_path / "more", more))
        assert assistant.inbox() == wanted
    return {item.subject: item.suggestions for item in wanted}


def test_a_new_answer_appears_beside_like_messages_alone(tmp_path, read_again):
    asked = Mail(WIFI, "Guests", hours=53)
    offers = after_learning(tmp_path, [asked, asked.answer("It is on the card by the door.")], read_again)
    assert offers["Wifi"].answered_before.text == "It is on the card by the door."
    assert read_again == ["Wifi"]


def test_a_new_habit_rewords_the_suggestions_that_it_fits_alone(tmp_path, read_again):
    given = [Mail(f"The drawing for site {n} is attached.", f"Site {n}", hours=n) for n in range(4)]
    offers = after_learning(tmp_path, [*given, *(each.answer("Cheers!") for each in given)], read_again)
    assert "Cheers!" in [each.text for each in offers["Minutes"]]
    assert "Minutes" in read_again and "Lunch" not in read_again


def test_old_mail_that_turns_up_outdates_no_suggestion(tmp_path, read_again):
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "first", history(days=60)[0]))
        read_again.clear()
        assistant.learn(write_mailbox(tmp_path / "old", [Mail(hours=-100)]))
        assert assistant.inbox() and read_again == []


def test_a_choice_leaves_the_numbers_of_its_own_message_however_old(tmp_path, monkeypatch, read_again):
    monkeypatch.setattr(expiry, "MOST_CHECKED", 1)
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", OPEN))
        offered = assistant.offers(OPEN[0].id)
        read_again.clear()
        assistant.choose(OPEN[0].id, len(offered))
        assert assistant.offers(OPEN[0].id) == offered and read_again == []
