import json
import mailbox
import tempfile
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import pytest
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.cli.demo import _program
from awkwardly.demo import demo_assistant, write_mailbox
from awkwardly.errors import InputError


@pytest.fixture(scope="module")
def demo():
    with demo_assistant() as (assistant, learned):
        yield assistant, learned, {item.sender_name.split()[0]: item for item in reversed(assistant.inbox())}


def test_learning_finds_the_owner_and_skips_nothing(demo):
    assistant, learned, _ = demo
    (account,) = learned.accounts
    assert account.owner == ("robin@larkfield.example",)
    assert account.received > 300 and account.replied > 100
    assert not learned.skipped and not learned.duplicates and not assistant.check()


def test_habits_decide_between_two_people_who_both_ask(demo):
    _, _, rows = demo
    assert rows["Dana"].needs_reply and not rows["Brad"].needs_reply
    assert not rows["Builds"].needs_reply and not rows["The"].needs_reply
    assert 5 <= sum(row.needs_reply for row in rows.values()) <= 10


def test_replies_show_choices_the_owners_voice_and_a_past_answer(demo):
    _, _, rows = demo
    choices = [each.text for each in rows["Dana"].suggestions]
    assert "Tuesday" in choices[0] and "Thursday" in choices[1]
    assert "Cheers!" in [each.text for each in rows["Tomás"].suggestions]
    assert rows["Idris"].suggestions.answered_before.text.startswith("Open Reports")
    assert "Cheers!" not in [each.text for each in rows["Nadia"].suggestions]


def test_it_has_a_deadline_a_chaser_a_promise_a_notice_a_settled_thread_and_a_scam(demo):
    assistant, _, rows = demo
    assert rows["Helen"].due and rows["Femi"].times_asked == 3
    assert {"promise", "notice"} <= {item.kind for item in assistant.todo()}
    listed = assistant.inbox(only_needed=True)
    assert not any("locked out" in item.subject or item.warnings for item in listed)
    assert listed.left_out.fraud == 1


def test_the_owners_open_questions_are_waiting(demo):
    assert {"Mei Tanaka", "Gareth Poole"} <= {item.to_name for item in demo[0].waiting() if item.overdue}


@pytest.mark.parametrize("hours", range(0, 7 * 24, 29))
def test_no_mail_is_from_the_future_whenever_it_runs(tmp_path, hours):
    now = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(hours=hours)
    inbox = mailbox.Maildir(write_mailbox(tmp_path / "Mail", now))
    newest = max(parsedate_to_datetime(each["Date"]) for each in (*inbox, *inbox.get_folder("Sent")))
    assert now - timedelta(hours=6) < newest < now


def test_the_command_leaves_nothing_behind_and_ignores_the_users_home(home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("AWKWARDLY_ACCOUNT", "work")
    result = CliRunner().invoke(app, ["demo"], env={"COLUMNS": "80"}, catch_exceptions=False)
    assert "need an answer" in result.stdout and "Waiting on" in result.stdout
    lists = result.stdout.partition("Try next")[0]  # The commands after that are as long as Python's path.
    assert max(map(len, lists.splitlines())) <= 100
    assert not list(tmp_path.iterdir())


def test_the_commands_to_try_next_name_the_program_as_it_can_be_started(tmp_path, monkeypatch):
    program = tmp_path / "awkwardly"
    program.touch(mode=0o755)
    monkeypatch.setattr("sys.argv", [str(program)])
    assert _program() == str(program)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert _program() == "awkwardly"


def test_a_kept_demo_is_a_home_like_any_other(tmp_path):
    result = CliRunner().invoke(app, ["demo", "--json", "--keep", str(tmp_path / "kept")])
    ids = [json.loads(line)["id"] for line in result.stdout.splitlines()]
    with Assistant(tmp_path / "kept") as assistant:
        assert ids and ids == [item.id for item in assistant.inbox(only_needed=True)]
        assert assistant.save_draft(ids[0], assistant.draft(ids[0], 1))
        assert assistant.learn().new == 0


def test_the_demo_is_never_kept_in_a_folder_that_is_in_use(tmp_path):
    (tmp_path / "config.toml").touch()
    with pytest.raises(InputError, match="name a new folder"), demo_assistant(tmp_path):
        pass


def test_a_row_that_quotes_no_ask_shows_how_its_message_begins(demo):
    assistant, _, rows = demo
    shown = CliRunner().invoke(app, ["inbox", "--home", str(assistant.home)], catch_exceptions=False).stdout
    assert not rows["Nadia"].asks and rows["Nadia"].preview[:40] in shown


def test_wordings_that_are_never_suggested_say_so_without_colour(demo):
    shown = CliRunner().invoke(app, ["intents", "--home", str(demo[0].home)], catch_exceptions=False).stdout
    assert "Cheers! (30)" in shown and "never suggested)" in shown
