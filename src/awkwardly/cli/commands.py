"""The list of commands, and the options that stand before any of them."""

import os
from importlib import import_module
from typing import Annotated

import typer

from awkwardly import __version__
from awkwardly.cli.options import Account, Home

# Each is a function in a module of this package. Help lists them in this order.
_COMMANDS = (
    "demo.demo", "learn.learn", "lists.inbox", "lists.waiting", "lists.todo", "search.search",
    "judge.triage", "judge.suggest", "reply.reply",
    "controls.done", "controls.snooze", "controls.dismiss", "controls.vip", "controls.mute", "controls.hidden",
    "watch.watch", "filter.filter", "serve.serve", "mcp.mcp",
    "lists.intents", "evaluate.evaluate", "store.status", "store.forget", "batch.batch",
)  # fmt: skip
_GROUPS = ("service", "thunderbird", "lab")


def application(wanted: str = "") -> typer.Typer:
    """With only the `wanted` command, if it is one, since importing and building all of them takes 15 ms."""
    app = typer.Typer(
        invoke_without_command=True,
        add_completion=False,
        rich_markup_mode=None,  # Rich would double the time that --help takes
        pretty_exceptions_enable=False,  # a traceback with locals could show mail or a password
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(awkwardly)
    named = [each for each in _COMMANDS if each.partition(".")[2] == wanted]
    for module, name in (each.split(".") for each in named or _COMMANDS):
        app.command()(getattr(import_module(f"awkwardly.cli.{module}"), name))
    for name in () if named else _GROUPS:
        app.add_typer(import_module(f"awkwardly.cli.{name}").app, name=name)
    return app


def _version(asked: bool) -> None:
    if asked:
        print(f"awkwardly {__version__}")
        raise typer.Exit


def awkwardly(
    context: typer.Context,
    home: Home = None,
    account: Account = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Which of your messages need an answer, and what could you say? Start with `awkwardly demo`.

    With no command and no mail yet, it walks you to your first list.
    """
    if home is not None:
        os.environ["AWKWARDLY_HOME"] = str(home)
    if account is not None:
        os.environ["AWKWARDLY_ACCOUNT"] = account
    if context.invoked_subcommand is None:
        from awkwardly.cli.welcome import is_newcomer, welcome

        if not is_newcomer(home):
            typer.echo(context.get_help(), err=True)
            raise typer.Exit(2)
        welcome(home, account)
