import logging
from dataclasses import replace

import pytest
from dovecot import PASSWORD, free_port
from imap_fixtures import on_dovecot
from mailbox_tools import Ledger, arrivals, letter

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap import address, secrets
from awkwardly.mailboxes.imap.address import parse_server
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import is_remote, open_source


def failure(location, login=None):
    with pytest.raises(MailboxError) as caught:
        Ledger().read(location, login=login)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.fixture
def account(account):
    account.append("INBOX", letter("hello"))
    return account


def works(location, login):
    return arrivals(Ledger().read(location, login=login)) == ["hello"]


@pytest.mark.parametrize(
    ("text", "user", "host", "port"),
    [
        ("me@gmail.com", "me@gmail.com", "imap.gmail.com", 993),
        ("imaps://me@GMail.com", "me@gmail.com", "imap.gmail.com", 993),
        ("me@hotmail.com", "me@hotmail.com", "outlook.office365.com", 993),
        ("imaps://me@mail.example.com/", "me", "mail.example.com", 993),
        ("imap://me@example.com@mail.example.com", "me@example.com", "mail.example.com", 143),
        ("imaps://me%2Fx%40example.com@[::1]:1993", "me/x@example.com", "::1", 1993),
    ],
)
def test_an_address_names_its_server(text, user, host, port):
    server = parse_server(text)
    assert (server.user, server.host, server.port) == (user, host, port)
    assert parse_server(server.url) == server


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("me@example.com", "imaps://me@example.com@HOST"),
        ("imaps://me:hunter2@mail.example.com", "AWKWARDLY_PASSWORD"),
        ("imaps://me:hunter2/x@mail.example.com", "port"),
        ("imaps://mail.example.com", "needs a user"),
        ("imaps://me%0D%0Aa@mail.example.com", "needs a user"),
        ("imaps://me@mail.example.com/INBOX", "leave out"),
        ("pop3://me@mail.example.com", "pop3://"),
    ],
)
def test_a_bad_address_says_why_and_shows_no_password(text, cause):
    with pytest.raises(MailboxError, match=cause) as caught:
        open_source(text)
    assert "hunter2" not in str(caught.value)


def test_a_folder_named_like_an_address_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert is_remote("me@example.com")
    (tmp_path / "me@example.com").mkdir()
    assert not is_remote("me@example.com")
    assert not is_remote("me@example.com.mbox")


def test_microsoft_asks_for_a_token_before_any_password():
    with pytest.raises(MailboxError, match="--client-id or --token-command"):
        secrets.Secrets(parse_server("me@outlook.com"), Login(password_command="echo x")).current(None)


def test_starttls_is_used_and_verified(account):
    assert works(account.plain_url, account.login)
    assert "certificate" in failure(account.plain_url, replace(account.login, ca_file=""))


def test_a_plain_connection_is_for_loopback_only(start_dovecot, monkeypatch):
    server = start_dovecot(tls=False)
    account = server.account()
    account.append("INBOX", letter("hello"))
    assert works(account.plain_url, account.login)
    assert not parse_server("imap://me@localhost.example.com").is_loopback
    monkeypatch.setattr(address.Server, "is_loopback", False)
    assert "offers no STARTTLS, so no password was sent" in failure(account.plain_url, account.login)


def test_a_wrong_password_is_one_line(account):
    line = failure(account.url, replace(account.login, password_command="echo hunter2"))
    assert line == f"127.0.0.1 refused the password of {account.user}: check the user name and the password"


def test_a_bad_certificate_is_one_line(account, tmp_path):
    line = failure(account.url, replace(account.login, ca_file=""))
    assert line.startswith("the certificate of 127.0.0.1 is not trusted") and "--ca-file" in line
    (tmp_path / "text").write_text("no certificate")
    assert "not a PEM" in failure(account.url, replace(account.login, ca_file=str(tmp_path / "text")))
    assert "cannot be read" in failure(account.url, replace(account.login, ca_file=str(tmp_path / "none")))


def test_a_wrong_port_is_one_line(account):
    assert "use imap://" in failure(account.plain_url.replace("imap:", "imaps:"), account.login)
    assert "cannot reach" in failure(f"imaps://me@127.0.0.1:{free_port()}", account.login)


def test_the_environment_supplies_a_password_and_no_log_has_it(
    account, monkeypatch, caplog, keyring_passwords
):
    login = replace(account.login, password_command="")
    assert "AWKWARDLY_PASSWORD" in failure(account.url, login)
    monkeypatch.setenv("AWKWARDLY_PASSWORD", PASSWORD)
    with caplog.at_level(logging.DEBUG):
        assert works(account.url, login)
    assert PASSWORD not in caplog.text and not keyring_passwords


def test_a_typed_password_goes_to_the_keyring_once_it_has_worked(account, keyring_passwords):
    typed = ["wrong", PASSWORD, PASSWORD]
    login = Login(ca_file=account.login.ca_file, prompt=lambda _: typed.pop(0))
    assert "refused" in failure(account.url, login) and not keyring_passwords
    assert works(account.url, login) and works(account.url, login)
    assert typed == [PASSWORD]
    keyring_passwords[account.url] = "since changed"
    assert works(account.url, login)
    assert keyring_passwords == {account.url: PASSWORD}
    open_source(account.url).forget_secret()
    assert not keyring_passwords


@on_dovecot
def test_xoauth2_takes_its_token_from_a_command(account):
    ca_file = account.login.ca_file
    assert works(account.url, Login(token_command=f"echo '{PASSWORD}'", ca_file=ca_file))
    assert "refused the token" in failure(account.url, Login(token_command="echo stale", ca_file=ca_file))
    assert "failed with status 3" in failure(account.url, Login(token_command="exit 3", ca_file=ca_file))


def test_a_server_that_takes_no_tokens_says_so(cyrus_server):
    account = cyrus_server.account()
    assert "takes no tokens" in failure(account.url, replace(account.login, token_command="echo token"))


def test_the_systems_authorities_are_trusted(account, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", account.login.ca_file)  # where Linux looks for them
    assert works(account.url, replace(account.login, ca_file=""))


def test_what_is_stored_of_a_login(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    login = Login(password_command="pass mail", ca_file="ca.pem", prompt=input)
    assert login.to_json() == {"password_command": "pass mail", "ca_file": str(tmp_path / "ca.pem")}
    assert Login.from_json(login.to_json()) == login
