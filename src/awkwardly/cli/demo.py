"""`demo`."""

import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from awkwardly.cli.learn import progress_line, show_learned
from awkwardly.cli.options import Json
from awkwardly.cli.show import out, print_json
from awkwardly.errors import InputError

_NEXT = (
    ("demo --serve", "this mailbox in your browser"),
    ("demo --keep DIR", "keep it, for any command's --home"),
    ('suggest --text "Lunch at one?"', "replies to any text"),
    ("learn PATH", "your own mail, from files or IMAP"),
    ("inbox", "then, what needs an answer from you"),
    ("evaluate", "and how well it knows your habits"),
)


def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Open the mailbox in the web inbox.")] = False,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="With --serve, the port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="With --serve, open a browser.")] = True,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the demo in a new folder, to use as --home.")
    ] = None,
    json: Json = False,
) -> None:
    """See the whole job on an invented mailbox. Your own mail and data folder are not touched."""
    from awkwardly.cli.rows import show_inbox, show_todo, show_waiting
    from awkwardly.demo import demo_assistant

    if serve and json:
        raise InputError("--serve shows the inbox in a browser and --json prints it; give one of them")
    with ExitStack() as stack:
        with progress_line() as progress:
            assistant, learned = stack.enter_context(demo_assistant(keep, progress))
        if serve:
            from awkwardly.cli.serve import serve_inbox

            serve_inbox(assistant, port=port, browser=browser)
        elif json:
            print_json(assistant.inbox(only_needed=True))
        else:
            where = f"kept in {assistant.home}" if keep else "in a temporary home"
            out().print(f"This is five months of invented mail, {where}.")
            _section("awkwardly learn Mail")
            show_learned(learned)
            _section("awkwardly inbox")
            show_inbox(assistant.inbox(only_needed=True), everything=False)
            _section("awkwardly waiting")
            show_waiting(assistant.waiting())
            _section("awkwardly todo")
            show_todo(assistant.todo())
            show_next(_NEXT)


def show_next(commands: Iterable[tuple[str, str]]) -> None:
    from rich.text import Text

    _section("Try next")
    program = _program()
    for command, purpose in commands:
        out().print(Text.assemble(f"{program} {command:32}", (purpose, "dim")), soft_wrap=True)


def _program() -> str:
    """What to type to start this program again. After `make demo`, it is not on the PATH."""
    started = Path(sys.argv[0])
    if started.name == "__main__.py":
        return f"{shlex.quote(sys.executable)} -m awkwardly"
    on_path = shutil.which(started.name)
    return (
        started.stem if on_path and Path(on_path).resolve() == started.resolve() else shlex.quote(sys.argv[0])
    )


def _section(title: str) -> None:
    from rich.text import Text

    out().print()
    out().rule(Text(title, "bold cyan"), style="dim", align="left")
