"""`learn`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated

import typer

from awkwardly.cli.options import (
    Account,
    CaFile,
    ClientId,
    Home,
    Issuer,
    Json,
    Me,
    PasswordCommand,
    TokenCommand,
    open_assistant,
    terminal_login,
)
from awkwardly.cli.show import counted, err, print_json, status_line
from awkwardly.errors import InputError
from awkwardly.records import Learned

_STEPS = {"reading": "Reading mail", "learning": "Learning your habits", "judging": "Judging recent mail"}


def learn(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SOURCE]...", help="Mail files or folders, imaps://me@host, or me@gmail.com."
        ),
    ] = None,
    me: Me = None,
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Leave out older mail."),
    ] = None,
    password_command: PasswordCommand = "",
    token_command: TokenCommand = "",
    client_id: ClientId = "",
    issuer: Issuer = "",
    ca_file: CaFile = None,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Read mail and learn from it. With no source, catch up on the known ones."""
    with _helpers_at_once(bool(sources)), open_assistant(home, account, me) as assistant:
        if not sources and not assistant.sources():
            sources = _offer_found_mail()
        login = terminal_login(password_command, token_command, ca_file, client_id, issuer)
        with progress_line() as progress:
            learned = assistant.learn(
                *sources or (),
                since=since and since.replace(tzinfo=datetime.now().astimezone().tzinfo),
                login=login,
                progress=progress,
            )
    if json:
        print_json([learned])
    else:
        show_learned(learned)


@contextmanager
def _helpers_at_once(wanted: bool) -> Iterator[None]:
    """Start the helper processes early, so that they import their modules while this process imports its own."""
    from awkwardly import pool

    with pool.allowed():
        if wanted:
            pool.start("awkwardly.derive.readings")
        yield


@contextmanager
def progress_line() -> Iterator[Callable[[Learned], None]]:
    def show(report: Learned) -> None:
        seen = report.new + report.duplicates + report.read_again + sum(report.skipped.values())
        say(f"{_STEPS[report.step]}…" + f" {counted(seen, 'message')}" * sys.stderr.isatty())

    with status_line() as say:
        yield show


def show_learned(learned: Learned) -> None:
    from awkwardly.cli.rows import account_facts, show_facts

    new = counted(learned.new, "new message") if learned.new else "nothing new"
    facts = [
        ("Read", f"{new}, and {counted(learned.duplicates, 'duplicate')}" if learned.duplicates else new)
    ]
    if learned.read_again:
        facts.append(("Read again", f"{counted(learned.read_again, 'message')}, with this version's parser"))
    troubles = learned.troubles()
    for reason, count in learned.skipped.items():
        place = f" (first: {troubles[reason]})" if reason in troubles else ""
        facts.append(("Skipped", f"{count:,}: {reason}{place}"))
    show_facts([*facts, *(fact for account in learned.accounts for fact in account_facts(account))])


def _offer_found_mail() -> list[str]:
    from awkwardly.mailboxes.discovery import find_mail

    found = [str(path) for path in find_mail()]
    if not found:
        raise InputError(
            "found no mail on this computer; give a folder, a file or an IMAP account to learn from"
        )
    if not sys.stdin.isatty():
        raise InputError(
            f"no source was given; there is mail in {', '.join(found)}: give one to `awkwardly learn`"
        )
    err().print("There is mail on this computer. It would only be read, never changed.")
    chosen = [path for path in found if typer.confirm(f"Learn from {path}?", err=True)]
    if not chosen:
        raise InputError("nothing was chosen; give a folder, a file or an IMAP account to learn from")
    return chosen
