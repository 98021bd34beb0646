"""The list of commands."""

import os
from typing import Annotated

import typer

from awkwardly import __version__
from awkwardly.cli import (
    batch,
    controls,
    demo,
    evaluate,
    filter,
    judge,
    lab,
    learn,
    lists,
    mcp,
    reply,
    search,
    serve,
    service,
    store,
    thunderbird,
    watch,
)
from awkwardly.cli.options import Account, Home

app = typer.Typer(
    invoke_without_command=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich would double the time that --help takes
    pretty_exceptions_enable=False,  # a traceback with locals could show mail or a password
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(asked: bool) -> None:
    if asked:
        print(f"awkwardly {__version__}")
        raise typer.Exit


@app.callback()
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


for command in (
    demo.demo,
    learn.learn,
    lists.inbox,
    lists.waiting,
    lists.todo,
    search.search,
    judge.triage,
    judge.suggest,
    reply.reply,
    controls.done,
    controls.snooze,
    controls.dismiss,
    controls.vip,
    controls.mute,
    controls.hidden,
    watch.watch,
    filter.filter,
    serve.serve,
    mcp.mcp,
    lists.intents,
    evaluate.evaluate,
    store.status,
    store.forget,
    batch.batch,
):
    app.command()(command)
app.add_typer(service.app, name="service")
app.add_typer(thunderbird.app, name="thunderbird")
app.add_typer(lab.app, name="lab")


def keep_only(name: str) -> None:
    """Drop the other commands, if this is one. Typer builds all before it runs any, which takes 10 ms."""
    if named := [
        each for each in app.registered_commands if each.callback and each.callback.__name__ == name
    ]:
        app.registered_commands, app.registered_groups = named, []
