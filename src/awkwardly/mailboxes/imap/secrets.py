"""Where a password or a token comes from. None is ever written anywhere but the system's keyring."""

import contextlib
import os
import subprocess
from typing import Any, Literal, NamedTuple

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.login import Login

_SERVICE = "awkwardly"
_COMMAND_SECONDS = 120  # long enough to unlock a password manager

Origin = Literal["token", "command", "environment", "keyring", "prompt"]


class Secret(NamedTuple):
    value: str
    origin: Origin

    def __repr__(self) -> str:
        return f"Secret(from {self.origin})"


def find_secret(server: Server, login: Login) -> Secret:
    if login.token_command:
        return Secret(_output_of(login.token_command, "token"), "token")
    if server.provider.needs_token:
        raise MailboxError(f"{server.url}: {server.provider.advice}")
    if login.password_command:
        return Secret(_output_of(login.password_command, "password"), "command")
    if password := os.environ.get("AWKWARDLY_PASSWORD"):
        return Secret(password, "environment")
    if password := _keyring("get_password", server.url):
        return Secret(password, "keyring")
    return ask_password(server, login)


def ask_password(server: Server, login: Login) -> Secret:
    if login.prompt is None:
        raise MailboxError(
            f"{server.url} needs a password: "
            "run in a terminal, give --password-command, or set AWKWARDLY_PASSWORD"
        )
    return Secret(login.prompt(f"Password for {server.user} at {server.host}: "), "prompt")


def remember_password(server: Server, password: str) -> None:
    _keyring("set_password", server.url, password)


def forget_password(server: Server) -> None:
    _keyring("delete_password", server.url)


def _keyring(action: str, *arguments: str) -> Any:
    """A keyring that is missing or locked is passed over: the password is then asked for each time."""
    import keyring

    with contextlib.suppress(Exception):  # each backend lets errors of its own system through
        chosen = keyring.get_keyring()
        best = getattr(chosen, "backends", [chosen])[0]
        if best.priority >= 1:  # those below keep passwords in a plain file
            return getattr(best, action)(_SERVICE, *arguments)
    return None


def _output_of(command: str, wanted: str) -> str:
    """The first line, as `pass` and its like print it. The command is the owner's own, so a shell runs it."""
    try:
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, timeout=_COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise MailboxError(
            f"the {wanted} command did not end within {_COMMAND_SECONDS} s: run it by hand"
        ) from None
    lines = done.stdout.decode("utf-8-sig", "replace").splitlines()
    if done.returncode or not lines or not lines[0]:
        cause = f"failed with status {done.returncode}" if done.returncode else "printed nothing"
        raise MailboxError(f"the {wanted} command {cause}: run it by hand to see why")
    return lines[0]
