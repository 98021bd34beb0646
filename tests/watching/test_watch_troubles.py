"""`watch` while a server is out of reach or out of order."""

import threading
from contextlib import closing

import pytest
from dovecot import PASSWORD, free_port
from fronts import Front
from mailbox_tools import ME, letter, make_maildir

from awkwardly import Assistant
from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap import connection, standing
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.source import Mark, OfflineError
from awkwardly.watching import watch as watching
from awkwardly.watching.events import Orders

QUESTION = "Hi,\n\nCould you send me the figures by Friday?\n\nThanks,\nDana\n"


@pytest.fixture
def assistant(home, monkeypatch):
    monkeypatch.setattr(watching, "_RETRY_SECONDS", 0.1)
    monkeypatch.setattr(connection, "_PAUSES", (0, 0))
    monkeypatch.setattr(standing, "FIRST_PAUSE", 0.1)
    with Assistant(home, me=[ME]) as opened:
        yield opened


@pytest.fixture
def watch(assistant):
    """Gives the events, which end after half a minute if a test waits in vain."""
    stop = threading.Event()
    (timer := threading.Timer(30, stop.set)).start()
    yield lambda *arguments, **options: closing(watching.watch(assistant, *arguments, stop=stop, **options))
    timer.cancel()


def until(events, kind):
    return next(event for event in events if event.event == kind)


def test_a_known_account_that_is_offline_at_the_start_is_waited_for(
    start_dovecot, assistant, watch, tmp_path
):
    server = start_dovecot()
    account, maildir = server.account(), make_maildir(tmp_path / "INBOX")
    account.append("INBOX", letter("waiting", QUESTION))
    assistant.learn(account.url, maildir, login=account.login)
    server.stop()
    with pytest.raises(OfflineError), watch(once=True) as events:
        list(events)
    with watch([], Orders((Mark.FLAG,))) as events:
        assert "cannot reach" in until(events, "problem").text
        assert until(events, "watching").source == str(maildir)
        server.start()
        assert until(events, "flag").text == "waiting"
        assert until(events, "watching").source == account.url
        account.append("INBOX", letter("later", QUESTION))
        assert until(events, "flag").text == "later"


def test_a_new_account_that_cannot_be_reached_is_an_error(account, watch):
    url = f"imaps://me@127.0.0.1:{free_port()}"
    with pytest.raises(OfflineError, match="cannot reach"), watch([url], login=account.login) as events:
        list(events)


def test_a_sign_in_that_fails_for_now_does_not_end_the_watch(behind, assistant, watch):
    account = behind(front := Front())
    account.append("INBOX", letter("waiting", QUESTION))
    assistant.learn(account.url, login=account.login)
    front.answer("AUTHENTICATE", "TAG NO [SERVERBUG] Server error - Please try again later", times=3)
    with watch() as events:
        assert "Server error" in until(events, "problem").text
        assert until(events, "judged").text == "waiting"


def test_a_folder_that_cannot_be_read_is_reported_once(behind, watch):
    account = behind(front := Front())
    account.append("Clients", letter("hidden"))
    front.answer("(STATUS|EXAMINE) .?Clients", "TAG NO [SERVERBUG] Index is damaged")
    with watch([account.url], login=account.login) as events:
        notice = until(events, "notice").text
        assert notice.startswith("Clients: skipped a folder") and "Index is damaged" in notice
        until(events, "watching")
        account.append("INBOX", letter("new", QUESTION))
        assert next(events).event == "judged"


@pytest.fixture
def two_sources(account, assistant, tmp_path):
    """An account whose password is in a file, and a Maildir. Each has a question."""
    (secret := tmp_path / "secret").write_text(PASSWORD)
    maildir = make_maildir(tmp_path / "INBOX", {"new/1": letter("local", QUESTION)})
    account.append("INBOX", letter("remote", QUESTION))
    assistant.learn(
        account.url, login=Login(password_command=f"cat {secret}", ca_file=account.server.ca_file)
    )
    assistant.learn(maildir)
    return secret, maildir


@pytest.mark.parametrize("subject", ["remote", "local"])
def test_a_source_that_cannot_be_opened_at_the_start_is_tried_again(two_sources, watch, tmp_path, subject):
    needed = two_sources[subject == "local"]
    needed.rename(tmp_path / "away")
    with watch([], Orders(drafts=True)) as events:
        problem = until(events, "problem")
        (tmp_path / "away").rename(needed)
        assert until(events, "draft").text == subject
        assert next(each for each in events if each.source == problem.source).event == "watching"


def test_a_password_that_is_refused_at_the_start_stops_only_its_account(two_sources, watch):
    secret, maildir = two_sources
    secret.write_text("wrong")
    with watch() as events:
        assert "left out until the next start" in until(events, "problem").text
        assert until(events, "watching").source == str(maildir)


def test_once_and_undo_serve_the_other_sources_before_they_fail(two_sources, assistant, watch):
    secret, maildir = two_sources
    secret.unlink()
    with (
        pytest.raises(MailboxError, match="password command"),
        watch([], Orders(drafts=True), once=True) as events,
    ):
        list(events)
    assert len(list(maildir.glob(".Drafts/cur/*"))) == 1
    with pytest.raises(MailboxError, match="password command"):
        list(watching.undo(assistant))
    assert not list(maildir.glob(".Drafts/cur/*"))


def test_a_folder_that_is_gone_does_not_fail_a_run_for_all_sources(two_sources, watch, tmp_path):
    two_sources[1].rename(tmp_path / "away")
    with watch(once=True) as events:
        assert "does not exist" in until(events, "problem").text
        assert list(events) == []


def test_an_account_that_takes_no_draft_at_the_start_holds_up_no_other(behind, assistant, watch, tmp_path):
    account, maildir = behind(front := Front()), make_maildir(tmp_path / "INBOX")
    account.append("INBOX", letter("remote", QUESTION))
    assistant.learn(account.url, maildir, login=account.login)
    front.answer("APPEND", "TAG NO [OVERQUOTA] Mailbox is full")
    with watch([], Orders(drafts=True)) as events:
        assert "Mailbox is full" in until(events, "problem").text
        assert until(events, "watching").source == str(maildir)
