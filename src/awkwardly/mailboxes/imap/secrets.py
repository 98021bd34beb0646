"""Where an account's password or token comes from, and what to try when the server refuses it."""

import os
import subprocess
import threading
from typing import TYPE_CHECKING, Literal, NamedTuple

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap import keychain
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.login import Login, Prompt
from awkwardly.mailboxes.source import OfflineError

if TYPE_CHECKING:
    from awkwardly.mailboxes.imap.oauth import Tokens

_COMMAND_SECONDS = 120  # long enough to unlock a password manager


class Secret(NamedTuple):
    value: str
    kind: Literal["password", "token"]
    # "owner" means that it was typed, or granted in a browser, a moment ago.
    origin: Literal["command", "environment", "keyring", "owner"]

    def __repr__(self) -> str:
        return f"Secret({self.kind} from {self.origin})"


class Secrets:
    """Shared by an account's connections, so that a password manager or the owner is asked only once."""

    def __init__(self, server: Server, login: Login) -> None:
        self._server, self._login = server, login
        self._lock = threading.Lock()
        self._password: Secret | None = None
        self._tokens: Tokens | None = None

    def current(self, prompt: Prompt | None) -> Secret:
        with self._lock:
            if self._login.token_command:  # a token lasts an hour or so, so the command is asked each time
                return Secret(
                    _output_of(self._login.token_command, "token", self._server), "token", "command"
                )
            if tokens := self._browser_tokens():
                if token := tokens.access_token(may_be_missing=prompt is not None):
                    return Secret(token, "token", "keyring")
                return self._ask(prompt)
            self._password = self._password or self._find_password() or self._ask(prompt)
            return self._password

    def instead_of(self, refused: Secret, prompt: Prompt | None) -> Secret | None:
        """Another secret to try, if what the keyring held may just be out of date."""
        with self._lock:
            self._password = None
            if refused.origin != "keyring":
                return None
            if self._tokens and self._tokens.has_aged():  # it may have been withdrawn before its time
                self._tokens.expire()
                if token := self._tokens.access_token(may_be_missing=prompt is not None):
                    return Secret(token, "token", "keyring")
            return self._ask(prompt) if prompt else None

    def confirm(self, secret: Secret) -> None:
        """What the owner gave goes to the keyring only once it has opened the mailbox."""
        with self._lock:
            if self._tokens:
                self._tokens.keep()
            elif secret.origin == "owner":
                keychain.save(self._server.url, secret.value)
                self._password = secret._replace(origin="keyring")

    def _browser_tokens(self) -> "Tokens | None":
        login = self._login
        wants_password = login.password_command and not self._server.provider.needs_token
        if self._tokens is None and login.client_id and not wants_password:
            from awkwardly.mailboxes.imap.oauth import Tokens

            self._tokens = Tokens(self._server, login, _grant_entry(self._server))
        return self._tokens

    def _find_password(self) -> Secret | None:
        if self._server.provider.needs_token:
            raise MailboxError(f"{self._server.url}: {self._server.provider.advice}")
        if self._login.password_command:
            return Secret(
                _output_of(self._login.password_command, "password", self._server), "password", "command"
            )
        if password := os.environ.get("AWKWARDLY_PASSWORD"):
            return Secret(password, "password", "environment")
        if password := keychain.load(self._server.url):
            return Secret(password, "password", "keyring")
        return None

    def _ask(self, prompt: Prompt | None) -> Secret:
        server = self._server
        if prompt is None:
            raise MailboxError(
                f"{server.url} needs a password: "
                "run in a terminal, give --password-command, or set AWKWARDLY_PASSWORD"
            )
        if self._tokens:
            return Secret(self._tokens.sign_in(prompt), "token", "owner")
        return Secret(prompt(f"Password for {server.user} at {server.host}: "), "password", "owner")


def forget_secrets(server: Server) -> None:
    keychain.delete(server.url)
    keychain.delete_long(_grant_entry(server))


def _grant_entry(server: Server) -> str:
    return f"{server.url} oauth"


def _output_of(command: str, wanted: str, server: Server) -> str:
    """The first line, as `pass` and its like print it. The command is the owner's own, so a shell runs it."""
    # A token command needs the network, so it fails whenever the computer is offline.
    failure = OfflineError if wanted == "token" else MailboxError
    try:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, timeout=_COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise failure(
            f"{server.url}: the {wanted} command did not end within {_COMMAND_SECONDS} s: run it by hand"
        ) from None
    lines = done.stdout.decode("utf-8-sig", "replace").splitlines()
    if done.returncode or not lines or not lines[0]:
        cause = f"failed with status {done.returncode}" if done.returncode else "printed nothing"
        raise failure(f"{server.url}: the {wanted} command {cause}: run it by hand to see why")
    return lines[0]
