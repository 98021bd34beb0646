"""`awkwardly` with no command and no mail: from a newcomer's address or export to their first list."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from awkwardly.cli.demo import demo, show_next
from awkwardly.cli.learn import progress_line, show_learned
from awkwardly.cli.lists import inbox
from awkwardly.cli.options import open_assistant, terminal_login
from awkwardly.cli.show import out
from awkwardly.errors import InputError, MailboxError

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant

_GREETING = """\
Awkwardly shows who is waiting on you, for what, and what you could say.
It learns from your mail on this computer. It only reads that mail, and it never sends any.

Where is your mail? Give one of these, or press Ctrl-C to leave."""
_ANSWERS = (
    ("an address", "such as sam@gmail.com, to read that account over IMAP"),
    ("a path", "of an export or a mail folder; you can drag it into this window"),
    ("demo", "to see it on invented mail first"),
)
_NEXT = (
    ("inbox", "this list again"),
    ("reply ID 1", "a draft from the first suggestion"),
    ("serve", "all of it in your browser"),
    ("learn SOURCE", "another account or export"),
    ("service install", "keep up with new mail from login on"),
)


def is_newcomer(home: Path | None) -> bool:
    """Whether somebody is there to answer questions, and the home has no mail."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return False
    with open_assistant(home) as assistant:
        return not _has_mail(assistant)


def welcome(home: Path | None, account: str | None) -> None:
    from awkwardly.cli.rows import show_facts
    from awkwardly.mail.text import one_line
    from awkwardly.mailboxes.discovery import find_mail

    found = {str(number): str(path) for number, path in enumerate(find_mail(), 1)}
    out().print(_GREETING, end="\n\n")
    show_facts([*((number, f"found here: {one_line(path)}") for number, path in found.items()), *_ANSWERS])
    with open_assistant(home, account) as assistant:
        while not _has_mail(assistant):
            answer = typer.prompt("\nYour mail").strip()
            if answer.lower() == "demo":
                demo()
                return
            try:
                _learn(assistant, found.get(answer) or unquoted(answer))
            except (InputError, MailboxError) as error:
                out().print(f"That did not work: {one_line(str(error))}")
    out().print()
    inbox(home=home, account=account)
    show_next(_NEXT)
    if home:
        out().print(f"Your mail is in the home {home}, so each command needs --home or AWKWARDLY_HOME.")


def unquoted(typed: str) -> str:
    """A terminal puts quotes around a path that is dragged into it, or backslashes before its spaces."""
    if os.path.lexists(typed):
        return typed
    if os.name == "nt":
        return typed.removeprefix("& ").strip("'\"")  # PowerShell adds the ampersand.
    with suppress(ValueError):
        (path,) = shlex.split(typed)
        return path
    return typed


def _learn(assistant: "Assistant", source: str) -> None:
    from awkwardly.mailboxes.opening import is_remote

    client_id = ""
    if is_remote(source):
        source, client_id = _account(source)
        out().print(
            "A large account takes a while. After Ctrl-C, `awkwardly learn` goes on where it stopped."
        )
    with progress_line() as progress:
        learned = assistant.learn(source, login=terminal_login(client_id=client_id), progress=progress)
    if _has_mail(assistant):
        show_learned(learned)
    else:
        skipped = "".join(f"; skipped {count:,}: {reason}" for reason, count in learned.skipped.items())
        raise InputError(f"there is no mail in {source}{skipped}")


def _account(typed: str) -> tuple[str, str]:
    """The account's location, and a client id if its provider takes no passwords."""
    from awkwardly.mailboxes.imap.address import Provider, parse_server, provider_of

    domain = typed.rpartition("@")[2]
    if "://" not in typed and not provider_of(domain).host:
        out().print(
            f"Your mail program's settings name the IMAP server of {domain}. Your password goes there."
        )
        out().print("For Google Workspace it is imap.gmail.com, and for Microsoft 365 outlook.office365.com.")
        scheme, _, host = typer.prompt("IMAP server").strip().rpartition("://")
        typed = f"{scheme or 'imaps'}://{typed}@{host}"
    server = parse_server(typed)
    if server.provider.needs_token:
        out().print(
            "This provider takes no passwords. You sign in through a browser, with an app registration of"
        )
        out().print("your own: docs/imap.md shows how to make one. An export of your mail needs none.")
        if not (
            client_id := typer.prompt("Its client id (Enter to go back)", "", show_default=False).strip()
        ):
            raise InputError("this account needs a client id")
        return server.url, client_id
    if server.provider.advice != Provider().advice:
        out().print(f"Before you sign in: {server.provider.advice}.")
    return server.url, ""


def _has_mail(assistant: "Assistant") -> bool:
    return any(each.received or each.sent for each in assistant.status().accounts)
