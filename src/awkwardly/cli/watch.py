"""`watch`."""

import signal
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.learn import progress_line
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
from awkwardly.cli.show import counted, err, out, percent, print_json
from awkwardly.errors import InputError

if TYPE_CHECKING:
    from awkwardly.watching.events import Event

# What was done, and what a dry run would do.
_VERBS = {
    "tag": ("tagged", "would tag"),
    "flag": ("flagged", "would flag"),
    "draft": ("drafted", "would draft"),
    "untag": ("untagged", "would untag"),
    "unflag": ("unflagged", "would unflag"),
    "undraft": ("removed draft", "would remove"),
    "dismiss": ("dismissed", "would dismiss"),
}

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SOURCE]...", help="IMAP accounts or Maildirs. Without: all known."),
]
Tag = Annotated[bool, typer.Option("--tag", help="Tag what needs an answer (on Gmail, label it).")]
Flag = Annotated[bool, typer.Option("--flag", help="Flag it, for mailboxes that have no tags.")]
Drafts = Annotated[bool, typer.Option("--drafts", help="Put a draft with the suggestions in Drafts.")]


def watch(
    sources: Sources = None,
    tag: Tag = False,
    flag: Flag = False,
    drafts: Drafts = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be written.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Remove our tags, flags and unedited drafts.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Catch up and stop.")] = False,
    password_command: PasswordCommand = "",
    token_command: TokenCommand = "",
    client_id: ClientId = "",
    issuer: Issuer = "",
    ca_file: CaFile = None,
    json: Json = False,
    me: Me = None,
    home: Home = None,
    account: Account = None,
) -> None:
    """Follow accounts and Maildirs, and judge new mail. It writes nothing unless told to."""
    from awkwardly.watching import watch as watching
    from awkwardly.watching.events import Orders

    if undo and (tag or flag or drafts):
        raise InputError("--undo removes all that was written: give it without --tag, --flag and --drafts")
    orders = Orders.of(tag, flag, drafts, dry_run)
    login = terminal_login(password_command, token_command, ca_file, client_id, issuer)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # as a service manager stops it
    count = 0
    with open_assistant(home, account, me) as assistant, progress_line() as progress:
        if undo:
            events = watching.undo(assistant, sources or (), login=login, dry_run=dry_run)
        else:
            events = watching.watch(
                assistant, sources or (), orders, login=login, once=once, progress=progress
            )
        with closing(events):
            for event in events:
                count += event.event in _VERBS
                show_event(event, json)
    if undo and not dry_run:
        err().print(f"Undid {counted(count, 'change')}.")


def show_event(event: "Event", json: bool) -> None:
    if sys.stderr.isatty():
        sys.stderr.write("\r\x1b[K")  # the progress line
        sys.stderr.flush()
    if json:
        print_json([event])
        sys.stdout.flush()
    if event.event == "watching":
        err().print(f"Watching {event.source}", soft_wrap=True)
    elif event.event in ("notice", "problem"):
        err().print(f"awkwardly: {event.text}", soft_wrap=True)
    elif not json:
        _show_message(event)


def _show_message(event: "Event") -> None:
    item, style = event.item, ""
    if event.event == "judged" and item:
        verb, style = ("needs answer", "bold") if item.needs_reply else ("can wait", "dim")
        who = item.sender_name or item.sender
        if item.warnings:
            verb, style, who = "may be a scam", "bold red", item.sender or who
        about = f"{percent(item.reply):>3}  {who}: {event.text}"
    else:
        verb, about = _VERBS[event.event][event.dry_run], event.text
    lines = [f"{verb:<13}  {event.id[:8]:<8}  {about}"]
    if event.event == "judged" and item:
        lines += [f"{'':<27}Warning: {each}" for each in item.warnings]
    if event.event == "draft" and event.dry_run and item:
        lines += [f"{'':<27}{each.text}" for each in item.suggestions]
    is_whole = bool(item and item.warnings)  # One letter of an address may be all that gives a scam away.
    for line in lines:
        out().print(
            line, style=style, no_wrap=True, overflow=None if is_whole else "ellipsis", soft_wrap=is_whole
        )
