"""`done`, `snooze`, `dismiss`, `vip`, `mute` and `hidden`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, Json, open_assistant
from awkwardly.cli.show import print_json

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant

_ID_HELP = "As `inbox`, `waiting` or `todo` shows it."
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help=_ID_HELP)]
Who = Annotated[str, typer.Argument(metavar="WHO", help="An address, a domain, or a list's address.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


def done(
    ids: Ids, undo: Undo = False, json: Json = False, home: Home = None, account: Account = None
) -> None:
    """Take rows off their list as dealt with. Nothing is learned from it."""
    with open_assistant(home, account) as assistant:
        for id, subject in _with_subjects(assistant, ids):
            assistant.done(id, undo=undo)
            _report({"id": id, "done": not undo}, f"{'Brought back' if undo else 'Done'}: {subject}", json)


def dismiss(
    ids: Ids, undo: Undo = False, json: Json = False, home: Home = None, account: Account = None
) -> None:
    """Take rows off their list, and learn that you are less likely to answer such mail."""
    with open_assistant(home, account) as assistant:
        for id, subject in _with_subjects(assistant, ids):
            assistant.dismiss(id, undo=undo)
            said = f"{'Brought back' if undo else 'Dismissed'}: {subject}"
            _report({"id": id, "dismissed": not undo}, said, json)


def snooze(
    id: Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)],
    when: Annotated[
        list[str] | None,
        typer.Argument(metavar="WHEN", help="Like monday, tomorrow 3pm, 2 hours, 14 march, or reply."),
    ] = None,
    undo: Undo = False,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Hide a row until a time, or until somebody writes in its thread."""
    from awkwardly.cli.rows import snooze_end

    with open_assistant(home, account) as assistant:
        ((_, subject),) = _with_subjects(assistant, [id])
        until = assistant.snooze(id, " ".join(when or ()), undo=undo)
    said = f"Brought back: {subject}" if undo else f"Snoozed until {snooze_end(until)}: {subject}"
    _report({"id": id, "snoozed": not undo, "until": until}, said, json)


def vip(who: Who, undo: Undo = False, json: Json = False, home: Home = None, account: Account = None) -> None:
    """Put a sender, a domain or a list first, and never let habit hide their requests."""
    with open_assistant(home, account) as assistant:
        who = assistant.vip(who, undo=undo).who
    _report({"who": who, "vip": not undo}, f"{who} is {'no longer' if undo else 'now'} a VIP.", json)


def mute(
    who: Who, undo: Undo = False, json: Json = False, home: Home = None, account: Account = None
) -> None:
    """Keep the mail of a sender, a domain or a list off your lists."""
    with open_assistant(home, account) as assistant:
        who = assistant.mute(who, undo=undo).who
    _report({"who": who, "muted": not undo}, f"{who} is {'no longer' if undo else 'now'} muted.", json)


def hidden(json: Json = False, home: Home = None, account: Account = None) -> None:
    """List what you marked as done, snoozed, dismissed or muted."""
    with open_assistant(home, account) as assistant:
        items, standings = assistant.hidden(), assistant.standings()
    if json:
        print_json(items)
    else:
        from awkwardly.cli.rows import show_hidden

        show_hidden(items, standings)


def _with_subjects(assistant: "Assistant", ids: list[str]) -> Iterator[tuple[str, str]]:
    """All are looked up first, so that one wrong id changes nothing."""
    return zip(ids, [assistant.message(each).subject or "(no subject)" for each in ids], strict=True)


def _report(record: dict[str, object], sentence: str, json: bool) -> None:
    if json:
        print_json([record])
    else:
        print(sentence)
