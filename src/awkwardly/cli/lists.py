"""`inbox`, `waiting`, `todo` and `intents`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from awkwardly.cli.options import Account, Days, Home, Json, open_assistant
from awkwardly.cli.show import UNFINISHED, out, print_json
from awkwardly.records import Listing, as_json

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant

SHOWN_WORDINGS = 4


def inbox(
    everything: Annotated[bool, typer.Option("--all", help="Add the rest of the unanswered mail.")] = False,
    days: Days = None,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """List who awaits you, for what and by when, with replies."""
    with open_assistant(home, account) as assistant:
        items = assistant.inbox(days, only_needed=not everything)
        if _is_unready(assistant, items):
            return
    if json:
        print_json(items)
        if items.mail_ended:
            print(f"The mail ends on {items.as_of:%Y-%m-%d}; the list looks back from then.", file=sys.stderr)
    else:
        from awkwardly.cli.rows import show_inbox

        show_inbox(items, everything)


def waiting(days: Days = None, json: Json = False, home: Home = None, account: Account = None) -> None:
    """List what you asked for or were promised, and have not got."""
    with open_assistant(home, account) as assistant:
        items = assistant.waiting(days)
        if _is_unready(assistant, items):
            return
    if json:
        print_json(items)
    else:
        from awkwardly.cli.rows import show_waiting

        show_waiting(items)


def todo(days: Days = None, json: Json = False, home: Home = None, account: Account = None) -> None:
    """List what you promised, and notices that need an act."""
    with open_assistant(home, account) as assistant:
        items = assistant.todo(days)
        if _is_unready(assistant, items):
            return
    if json:
        print_json(items)
    else:
        from awkwardly.cli.rows import show_todo

        show_todo(items)


def intents(json: Json = False, home: Home = None, account: Account = None) -> None:
    """Show your own short replies, grouped by what they do."""
    with open_assistant(home, account) as assistant:
        found = assistant.intents()
        if not found and knows_nothing(assistant):
            return
    if json:
        print_json(
            {"account": name} | as_json(cluster) for name, clusters in found.items() for cluster in clusters
        )
        return
    from rich.table import Table
    from rich.text import Text

    for name, clusters in found.items():
        table = Table("Intent", "Act", "Your wordings (dim: never suggested)", box=None, pad_edge=False)
        for cluster in clusters:
            wordings = [
                Text(f"{each.text} ({each.count})", "" if each.reusable else "dim")
                for each in cluster.wordings[:SHOWN_WORDINGS]
            ]
            table.add_row(Text(cluster.intent), cluster.act, Text("  ").join(wordings))
        if len(found) > 1:
            out().print(name, style="bold")
        out().print(table if clusters else "Your sent mail has no short replies yet.")


def _is_unready(assistant: "Assistant", items: Listing[Any]) -> bool:
    if items.unfinished:
        print(UNFINISHED, file=sys.stderr)
    return knows_nothing(assistant)


def knows_nothing(assistant: "Assistant") -> bool:
    if assistant.accounts():
        return False
    print("No mail is known yet. Run `awkwardly learn PATH` first, or try `awkwardly demo`.", file=sys.stderr)
    return True
