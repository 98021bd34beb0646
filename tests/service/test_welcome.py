"""`awkwardly` with no command."""

import getpass
import io
import shlex
import sys

import pytest
from dovecot import PASSWORD
from mailbox_tools import letter, make_maildir
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.cli.welcome import unquoted


@pytest.fixture
def typing(monkeypatch, capsys):
    """Runs `awkwardly` as at a terminal, where these lines are typed. Gives the exit status and the screen."""

    def run(*lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: True, raising=False)
        with pytest.raises(SystemExit) as ending:
            app([], prog_name="awkwardly")
        return ending.value.code, " ".join("".join(capsys.readouterr()).split())

    return run


def test_without_a_terminal_it_prints_the_help_and_makes_no_home(home):
    result = CliRunner().invoke(app, [])
    assert (result.exit_code, "Commands:" in result.stderr, home.exists()) == (2, True, False)


def test_a_dragged_folder_leads_to_the_first_list_after_a_wrong_answer(typing, maildir, user):
    make_maildir(user / "empty")
    code, screen = typing("nowhere.mbox", "~/empty", shlex.quote(str(maildir)))
    assert (code, screen.count("That did not work")) == (0, 2)
    assert "Budget" in screen
    assert "service install" in screen
    code, screen = typing()
    assert (code, "Commands:" in screen) == (2, True)


def test_mail_that_is_found_is_read_only_once_it_is_chosen(typing, maildir, user):
    maildir.rename(user / "Maildir")
    code, screen = typing()
    assert (code, "found here" in screen) == (1, True)
    with Assistant() as assistant:
        assert assistant.sources() == []
    assert "Budget" in typing("1")[1]


def test_an_address_asks_for_its_server_and_again_after_a_wrong_password(typing, plain_dovecot, monkeypatch):
    account = plain_dovecot.account()
    account.append("INBOX", letter("Budget", "Could you send me the budget by Friday?\n", to=account.user))
    passwords = iter(["wrong", PASSWORD])
    monkeypatch.setattr(getpass, "getpass", lambda _: next(passwords))
    server = "imap://" + account.plain_url.rpartition("@")[2]
    code, screen = typing(account.user, server, account.user, server)
    assert (code, screen.count("That did not work")) == (0, 1)
    assert "Budget" in screen


def test_a_provider_without_passwords_is_explained_before_anything_connects(typing):
    assert "takes no passwords" in typing("sam@outlook.com", "")[1]


@pytest.mark.parametrize(
    "typed", ["/a/Sam's mail", r"/a/Sam\'s\ mail", r"'/a/Sam'\''s mail'", '"/a/Sam\'s mail"']
)
def test_a_path_is_read_as_terminals_paste_it(typed):
    assert unquoted(typed) == "/a/Sam's mail"
