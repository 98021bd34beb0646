"""Derived data follows each change to its inputs, and the encoder reads a message only once."""

from dataclasses import fields
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from invented import DANA, IVO, ME, Mail, history, write_mailbox

from awkwardly import Assistant
from awkwardly.derive import account, readings, results, stages
from awkwardly.encoder import reading as encoding
from awkwardly.encoder.reading import read
from awkwardly.mail.parse import to_message
from awkwardly.store import derived

ROOM = "What is the name of the meeting room in the annex?"
OPEN = [
    Mail("Here are the minutes from today, as promised.", "Minutes", hours=50),
    Mail(ROOM, "Room", IVO, hours=51),
    Mail("Are you free for lunch on Thursday or Friday?", "Lunch", hours=52),
]


@pytest.fixture
def read_again(monkeypatch):
    subjects, read = [], readings.read
    monkeypatch.setattr(
        readings, "read", lambda message, owner: subjects.append(message.subject) or read(message, owner)
    )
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


def test_a_new_answer_appears_beside_like_messages(tmp_path, read_again):
    asked = Mail(ROOM, "Guests", hours=53)
    offers = after_learning(tmp_path, [asked, asked.answer("It is on the card by the door.")], read_again)
    assert offers["Room"].answered_before.text == "It is on the card by the door."
    assert set(read_again) <= {"Guests", "Re: Guests"}


def test_a_new_habit_rewords_the_suggestions_that_it_fits(tmp_path, read_again):
    given = [Mail(f"The drawing for site {n} is attached.", f"Site {n}", hours=n) for n in range(4)]
    offers = after_learning(tmp_path, [*given, *(each.answer("Cheers!") for each in given)], read_again)
    assert "Cheers!" in [each.text for each in offers["Minutes"]]
    assert all("Site" in subject for subject in read_again)


def test_old_mail_that_turns_up_outdates_no_suggestion(tmp_path, read_again):
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "first", history(days=60)[0]))
        read_again.clear()
        assistant.learn(write_mailbox(tmp_path / "old", [Mail(hours=-100)]))
        assert assistant.inbox() and set(read_again) <= {"Budget"}


def test_a_choice_leaves_the_numbers_of_its_own_message(tmp_path, read_again):
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", OPEN))
        offered = assistant.offers(OPEN[0].id)
        read_again.clear()
        assistant.choose(OPEN[0].id, len(offered))
        assert assistant.offers(OPEN[0].id) == offered and read_again == []


def test_a_stored_reading_is_the_whole_reading():
    reading = read(to_message("Are you free on Thursday or Friday?"))
    again = readings.reading_from_bytes(readings.reading_to_bytes(reading))
    for name in (each.name for each in fields(reading)):
        assert np.all(getattr(again, name) == getattr(reading, name)), name


def test_an_edit_of_the_reply_set_reaches_an_open_assistant_and_the_store(assistant, learn, home):
    learn(*OPEN)
    assistant.triage(Mail().raw)
    intent = assistant.offers(OPEN[0].id)[0].intent
    (home / "replies.toml").write_text(f'[{intent}]\nneutral = "Much obliged."\n')

    def first(reader):
        return next(item.suggestions[0].text for item in reader.inbox() if item.subject == "Minutes")

    assert first(assistant) == "Much obliged."
    assistant.learn()
    with Assistant() as later:
        assert first(later) == "Much obliged."


@pytest.fixture
def made(monkeypatch):
    """The names of the stages that have stored anything."""
    names = set()
    save_progress, save_results = derived.save_progress, derived.save_results
    monkeypatch.setattr(derived, "save_progress", lambda *given: names.add(given[2]) or save_progress(*given))
    monkeypatch.setattr(derived, "save_results", lambda *given: names.add(given[1]) or save_results(*given))
    return names


@pytest.mark.parametrize(
    ("file", "renewed"),
    [
        ("starter/languages/en/phrasings.toml", {"voice", "word", "recall"}),
        ("starter/triage/model.json", {"count", "fit", "screen", "verdict"}),
        ("encoder.json", {"encode", "outline", "screen", "verdict", "word", "recall"}),
        ("inbox/drafts.py", set()),
    ],
)
def test_a_changed_file_renews_the_stages_that_use_it_and_no_others(
    assistant, learn, made, monkeypatch, file, renewed
):
    learn(*OPEN)
    before = assistant.inbox()
    made.clear()
    content = Path.read_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda path: content(path) + b"\n" * path.match(file))
        patch.setattr(stages, "version_of", cache(stages.version_of.__wrapped__))
        patch.setattr(results, "version_of", stages.version_of)
        assert assistant.inbox() == before
    assert made == renewed


def test_after_a_dismissal_only_mail_that_may_need_an_answer_is_judged_again(assistant, learn, monkeypatch):
    learn(*OPEN, Mail("Thanks, got it.", "Receipt", hours=53))
    assistant.dismiss(OPEN[1].id)
    judged, judge = [], account.judge
    monkeypatch.setattr(account, "judge", lambda *given: judged.append(given[3].subject) or judge(*given))
    monkeypatch.delattr(account, "warnings")
    assert "Lunch" in [item.subject for item in assistant.inbox(only_needed=True)]
    assert "Lunch" in judged and "Receipt" not in judged


def test_todo_loads_no_reading_of_mail_that_it_knows_to_be_no_notice(assistant, learn, monkeypatch):
    learn(*OPEN)
    before = assistant.todo()
    monkeypatch.delattr(readings, "Reading")
    assert assistant.todo() == before


def test_every_file_that_a_stage_names_exists():
    patterns = {
        each for stage in vars(stages).values() if isinstance(stage, stages.Stage) for each in stage.files
    }
    assert [each for each in patterns if not any(Path(stages.__file__).parents[1].glob(each))] == []


def test_what_a_list_made_is_not_stored_after_a_forget(assistant, learn):
    quoting = OPEN[1].answer("See below.", by="quote", sender=DANA, to=ME)
    learn(*OPEN, quoting)
    with assistant._home.writing() as sql:
        sql.execute("DELETE FROM results")
        account, row = assistant._home.find(quoting.id)
        listing = results.Results(account)
        listing.reading(row)
    assistant.forget("ivo@example.net")
    with assistant._home.writing() as sql:
        assert listing.unsaved
        listing.save(assistant._home.named("default"))
        assert derived.result(sql, row, "encode") is None


def test_the_request_behind_a_postscript_is_not_read_again(tmp_path, monkeypatch):
    asked = Mail("Could you send me the budget?")
    detail = asked.answer("I should add that it is for the spring quarter.", sender=DANA, to=ME)
    with Assistant(me="sam@example.com") as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", [asked]))
        wanted, seen, passage_of = assistant.suggest(asked.raw).replies, set(), encoding.passage_of
        monkeypatch.setattr(
            encoding, "passage_of", lambda each, owner: seen.add(each.text) or passage_of(each, owner)
        )
        assert assistant.suggest(detail.raw).replies == wanted
    assert seen == {detail.body}


def test_a_plain_request_needs_an_answer_under_the_owners_model_too(assistant, learn):
    learn(*history()[0], *OPEN)
    with assistant._home.reading() as sql:
        made = results.Results(*assistant._home.in_view())
        rows = [row for (row,) in sql.execute("SELECT id FROM messages")]
        needed = [made.verdict(row).needs_reply for row in rows]
        assert set(needed) == {True, False}
        assert list(map(made.needs_reply, rows)) == needed
