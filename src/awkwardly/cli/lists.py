"""`inbox`, `waiting`, `todo` and `intents`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from awkwardly.cli.options import Account, Days, Home, Json, open_assistant
from awkwardly.cli.show import UNFINISHED, out, print_json, status_line
from awkwardly.records import Listing, ListProgress, as_json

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
    from awkwardly.cli.rows import show_inbox

    with open_assistant(home, account) as assistant:
        make = partial(assistant.inbox, days, only_needed=not everything, suggest_for_all=json)
        items = _show_list(assistant, make, partial(show_inbox, everything=everything), json)
    if json and items.mail_ended:
        print(f"The mail ends on {items.as_of:%Y-%m-%d}; the list looks back from then.", file=sys.stderr)


def waiting(days: Days = None, json: Json = False, home: Home = None, account: Account = None) -> None:
    """List what you asked for or were promised, and have not got."""
    from awkwardly.cli.rows import show_waiting

    with open_assistant(home, account) as assistant:
        _show_list(assistant, partial(assistant.waiting, days), show_waiting, json)


def todo(days: Days = None, json: Json = False, home: Home = None, account: Account = None) -> None:
    """List what you promised, and notices that need an act."""
    from awkwardly.cli.rows import show_todo

    with open_assistant(home, account) as assistant:
        _show_list(assistant, partial(assistant.todo, days), show_todo, json)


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
        table = Table("Intent", "Act", "Your wordings", box=None, pad_edge=False)
        for cluster in clusters:
            wordings = [
                Text(f"{each.text} ({each.count})")
                if each.reusable
                else Text(f"{each.text} ({each.count}, never suggested)", "dim")
                for each in cluster.wordings[:SHOWN_WORDINGS]
            ]
            table.add_row(Text(cluster.intent), cluster.act, Text("  ").join(wordings))
        if len(found) > 1:
            out().print(name, style="bold")
        out().print(table if clusters else "Your sent mail has no short replies yet.")


def _show_list(
    assistant: "Assistant",
    make: Callable[..., Listing[Any]],
    show: Callable[[Listing[Any]], None],
    json: bool,
) -> Listing[Any]:
    """A list that looks far back comes in two parts, so that its recent rows need not wait for the rest."""
    from awkwardly.cli.rows import day

    recent: Listing[Any] | None = None

    def show_part(items: Listing[Any], title: str = "") -> None:
        if json:
            print_json(items)
            sys.stdout.flush()
            return
        with out() as console:  # It writes all lines at once.
            if title:
                console.rule(title, style="dim", align="left")
            show(items)

    def tell(progress: ListProgress) -> None:
        nonlocal recent
        if progress.recent is not None:
            recent = progress.recent
            say("")
            show_part(recent, f"Since {day(recent.since)}")
        share = 100 * progress.done // progress.total
        if recent is None:
            say("Reading mail…")
        else:  # A log gets ten lines, not a hundred.
            say(f"Reading older mail… {share if sys.stderr.isatty() else share // 10 * 10}%")

    with status_line() as say:
        items = make(progress=tell)
    if items.unfinished:
        print(UNFINISHED, file=sys.stderr)
    if recent is not None:
        shown = set(map(id, recent))
        items[:] = [item for item in items if id(item) not in shown]
        show_part(items, f"Before {day(recent.since)}")
    elif not knows_nothing(assistant):
        show_part(items)
    return items


def knows_nothing(assistant: "Assistant") -> bool:
    if assistant.accounts():
        return False
    print("No mail is known yet. Run `awkwardly learn PATH` first, or try `awkwardly demo`.", file=sys.stderr)
    return True
