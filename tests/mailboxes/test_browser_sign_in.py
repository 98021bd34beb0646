"""From the browser to the mail, against a sign-in service on loopback and Dovecot's oauth2 passdb."""

import contextlib
import os
import re
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
import webbrowser
from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit

import keyring.backends.fail
import pytest
from dovecot import Dovecot, why_not
from mailbox_tools import Ledger, arrivals, letter
from oauth_server import CLIENT_ID, DOVECOT_SETTINGS, SignInService

from awkwardly import Assistant
from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap.address import parse_server
from awkwardly.mailboxes.imap.oauth import consent
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import OfflineError, RefusedError


@pytest.fixture(scope="module")
def servers():
    if reason := why_not():
        pytest.skip(reason)
    dovecot = Dovecot(extra=DOVECOT_SETTINGS)
    with SignInService(dovecot) as service, dovecot:
        yield dovecot, service


@pytest.fixture
def service(servers):
    servers[1].reset()
    return servers[1]


@pytest.fixture
def account(servers, service, monkeypatch):
    """Its owner sits at a browser, and consents."""
    account = servers[0].account()
    account.append("INBOX", letter("hello"))
    service.user = account.user
    account.unattended = Login(ca_file=account.server.ca_file, client_id=CLIENT_ID, issuer=service.issuer)
    account.login = replace(account.unattended, prompt=pytest.fail)
    monkeypatch.setenv("DISPLAY", ":99")
    monkeypatch.setattr(webbrowser, "open", lambda page: visit(page, account))
    return account


@pytest.fixture
def no_browser(account, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    monkeypatch.setattr(consent, "SLOWER_SECONDS", 0.01)


def visit(page, account):
    context = ssl.create_default_context(cafile=account.server.ca_file)
    with urllib.request.urlopen(page, context=context, timeout=20) as landed:
        return landed.read()


def opened(account, login=None, like=None):
    """`like` is an address whose provider's ways are taken on. Both servers stay those on loopback."""
    source = open_source(account.url, login=login or account.login)
    if like:
        server = replace(source.connection.server, provider=parse_server(like).provider)
        source.connection = type(source.connection)(server, source.connection.login)
    return source


def works(source):
    return arrivals(source.changes(Ledger())) == ["hello"]


@pytest.mark.parametrize(
    ("like", "scope"),
    [
        ("me@outlook.com", "https://outlook.office.com/IMAP.AccessAsUser.All offline_access"),
        ("me@gmail.com", "https://mail.google.com/"),
    ],
)
def test_one_consent_lasts_and_asks_for_imap_alone(account, service, keyring_passwords, like, scope):
    login = account.login
    if "gmail" in like:
        service.rules.client_secret, login = (
            "shown-in-the-console",
            replace(login, prompt=lambda _: "shown-in-the-console "),
        )
    assert works(opened(account, login, like))
    for _ in range(2):  # each time with the refresh token that the time before brought
        assert works(opened(account, account.unattended, like))
    assert service.consents == [scope]
    assert service.grants == ["authorization_code", "refresh_token", "refresh_token"]
    assert len(keyring_passwords) == 4 and max(map(len, keyring_passwords.values())) <= 1280  # Windows' limit
    opened(account).forget_secret()
    assert not keyring_passwords


def test_an_access_token_is_used_until_it_ends_or_is_withdrawn(account, service, monkeypatch):
    source = opened(account)
    assert works(source) and works(source) and service.grants == ["authorization_code"]
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3601)
    assert works(source) and service.grants[1:] == ["refresh_token"]
    service.rules.access.clear()
    assert works(source) and service.grants[1:] == ["refresh_token"] * 2


def test_a_revoked_consent_is_explained_or_asked_for_again(account, service):
    running = opened(account)
    assert works(running)
    service.revoke()
    for source in (running, opened(account, account.unattended)):
        with pytest.raises(RefusedError, match=r"no longer signed in .* `awkwardly learn imaps://"):
            works(source)
    assert works(opened(account)) and len(service.consents) == 2


def test_a_service_that_is_down_costs_no_consent(account, service):
    assert works(opened(account))
    service.is_down = True
    with pytest.raises(OfflineError, match="no sign-in just now"):
        works(opened(account))
    service.is_down = False
    assert works(opened(account)) and len(service.consents) == 1


@pytest.mark.parametrize(
    ("user", "cause"),
    [(None, "administrator has not consented"), ("other@example.com", "refused the token")],
)
def test_a_declined_or_another_users_consent_is_not_kept(account, service, keyring_passwords, user, cause):
    service.user = user
    with pytest.raises(RefusedError, match=cause):
        works(opened(account))
    assert not keyring_passwords


def test_stray_requests_do_not_disturb_the_sign_in(account, monkeypatch):
    statuses = []

    def browser(page):
        home = urlsplit(parse_qs(urlsplit(page).query)["redirect_uri"][0])
        with socket.create_connection((home.hostname, home.port)):  # a spare connection, as browsers open
            for path in ("/favicon.ico", "/?code=stale&state=of-an-earlier-run"):
                try:
                    visit(home.geturl() + path, account)
                except HTTPError as error:
                    statuses.append(error.code)
            visit(page, account)

    monkeypatch.setattr(webbrowser, "open", browser)
    assert works(opened(account)) and statuses == [404, 404]


def test_a_sign_in_that_nobody_finishes_ends(account, monkeypatch):
    monkeypatch.setattr(consent, "WAIT_SECONDS", 0.05)
    monkeypatch.setattr(webbrowser, "open", lambda _: False)
    with pytest.raises(RefusedError, match="not finished in time"):
        works(opened(account))


@pytest.mark.usefixtures("no_browser")
def test_without_a_browser_a_code_is_entered_on_another_device(account, service, capsys):
    service.polls.append("expired_token")
    with pytest.raises(RefusedError, match="a new code"):
        works(opened(account, like="me@outlook.com"))
    assert works(opened(account, like="me@outlook.com")) and "WXYZ-1234" in capsys.readouterr().err
    assert works(opened(account, account.unattended))
    assert service.grants == ["device_code"] * 4 + ["refresh_token"]


@pytest.mark.usefixtures("no_browser")
def test_without_a_browser_googles_last_address_is_pasted(account, service, capsys):
    def prompt(question):
        if "secret" in question:
            return service.rules.client_secret
        page = capsys.readouterr().err.splitlines()[-1]
        return service.respond(page.removeprefix(service.issuer), "")[0]["Location"] + " "

    service.rules.client_secret = "shown-in-the-console"
    assert works(opened(account, replace(account.login, prompt=prompt), "me@gmail.com"))


def test_without_a_keyring_the_sign_in_lasts_for_the_run(account, service, monkeypatch, caplog):
    monkeypatch.setattr(keyring, "get_keyring", keyring.backends.fail.Keyring)
    service.rules.lifetime = 30  # too short to be used twice
    source = opened(account)
    assert works(source) and works(source) and works(source) and len(service.consents) == 1
    assert caplog.text.count("this run only") == 1
    with pytest.raises(RefusedError, match="is not signed in"):
        works(opened(account, account.unattended))


def test_a_keyring_that_is_locked_for_a_while_costs_no_consent(account, service, monkeypatch):
    service.rules.lifetime = 30
    assert works(running := opened(account))
    with monkeypatch.context() as locked:
        locked.setattr(keyring, "get_keyring", keyring.backends.fail.Keyring)
        assert works(running)
    assert works(running) and works(opened(account, account.unattended))


def test_wrong_options_are_named(account, service):
    for options, cause in [
        ({"issuer": ""}, "give --issuer"),
        ({"issuer": service.issuer.replace("https", "http")}, "give --issuer https://"),
        ({"issuer": f"{service.issuer}/elsewhere"}, "status 404"),
        ({"ca_file": ""}, "certificate of localhost"),
    ]:
        with pytest.raises(MailboxError, match=cause):
            works(opened(account, replace(account.login, **options)))


def test_a_client_id_replaces_a_stored_command_and_no_token_reaches_the_home(account, service, home):
    with Assistant(home) as assistant:
        assistant.learn(account.url, login=Login("echo 'correct horse 7'", ca_file=account.server.ca_file))
        account.append("INBOX", letter("second"))
        assistant.learn(account.url, login=account.login)
        account.append("INBOX", letter("third"))
        assert assistant.learn().new == 1
    assert service.grants == ["authorization_code", "refresh_token"]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(token[:20].encode() in stored for token in (*service.rules.access, *service.rules.refresh))


@pytest.mark.usefixtures("no_browser")
def test_the_command_at_a_terminal(account, service):
    service.polls.clear()
    options = ["--client-id", CLIENT_ID, "--issuer", service.issuer, "--ca-file", account.server.ca_file]
    with contextlib.ExitStack() as ends:
        _, terminal = (ends.enter_context(os.fdopen(end)) for end in os.openpty())
        done = subprocess.run(
            [sys.executable, "-m", "awkwardly", "learn", account.url, *options],
            stdin=terminal,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"},
            check=True,
        )
    assert re.search(r"WXYZ-1234.*this run only", done.stderr, re.S) and "1 new message" in done.stdout
