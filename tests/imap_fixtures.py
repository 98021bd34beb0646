"""Fixtures for tests that talk to a real IMAP server."""

import contextlib

import cyrus
import keyring
import pytest
from dovecot import Dovecot, why_not


@pytest.fixture(scope="session")
def dovecot():
    if reason := why_not():
        pytest.skip(reason)
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="session")
def cyrus_server():
    if reason := cyrus.why_not():
        pytest.skip(reason)
    with cyrus.Cyrus() as server:
        yield server


# For a test that needs what only Dovecot can be made to do, and for one that is worth the time of both.
on_dovecot = pytest.mark.parametrize("server", ["dovecot"], indirect=True)
on_both_servers = pytest.mark.parametrize("server", ["dovecot", "cyrus_server"], indirect=True)


@pytest.fixture
def server(request):
    return request.getfixturevalue(getattr(request, "param", "dovecot"))


@pytest.fixture
def account(server):
    return server.account()


@pytest.fixture(scope="session")
def plain_dovecot():
    if reason := why_not():
        pytest.skip(reason)
    with Dovecot(tls=False) as server:
        yield server


@pytest.fixture
def behind(plain_dovecot):
    """Gives a new account whose URL leads through a provider's front."""
    with contextlib.ExitStack() as fronts:

        def account_behind(front):
            account = plain_dovecot.account()
            account.url = fronts.enter_context(front.before(account))
            return account

        yield account_behind


@pytest.fixture
def start_dovecot():
    """Starts a server for this test alone, with settings of its own."""
    if reason := why_not():
        pytest.skip(reason)
    with contextlib.ExitStack() as servers:
        yield lambda **settings: servers.enter_context(Dovecot(**settings))


@pytest.fixture(autouse=True)
def keyring_passwords(monkeypatch):
    """A keyring in memory, so that no test can touch the real one."""
    passwords = {}

    class Memory:
        priority = 1

        def get_password(self, service, user):
            return passwords.get(user)

        def set_password(self, service, user, password):
            passwords[user] = password

        def delete_password(self, service, user):
            del passwords[user]

    monkeypatch.setattr(keyring, "get_keyring", Memory)
    monkeypatch.delenv("AWKWARDLY_PASSWORD", raising=False)
    return passwords
