"""`status` and `forget`."""

import sys
from typing import Annotated

import typer

from awkwardly.cli.options import Account, Home, Json, open_assistant
from awkwardly.cli.show import counted, print_json
from awkwardly.errors import InputError, StoreError


def status(
    check: Annotated[bool, typer.Option("--check", help="Also check the store for damage.")] = False,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Show what is known, and where it is kept."""
    with open_assistant(home, account) as assistant:
        if check and (faults := assistant.check()):
            raise StoreError(
                f"the store in {assistant.home} has {', '.join(faults)}; move it away and learn again"
            )
        known = assistant.status()
    if json:
        print_json([known])
        return
    from awkwardly.cli.rows import account_facts, show_facts

    size = f"{known.store_bytes / 1e6:,.1f} MB{', undamaged' * check}"
    facts = [("Home", known.home), ("Store", size if known.accounts else "empty; run `awkwardly learn PATH`")]
    for each in known.accounts:
        facts += [("", ""), *account_facts(each), *(("Source", source) for source in each.sources)]
    show_facts(facts)


def forget(
    what: Annotated[
        str | None,
        typer.Argument(metavar="[SENDER|SOURCE]", help="An address, or a source as `status` lists it."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget everything.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask before forgetting everything.")
    ] = False,
    json: Json = False,
    home: Home = None,
    account: Annotated[str | None, typer.Option(envvar="AWKWARDLY_ACCOUNT", hidden=True)] = None,
) -> None:
    """Erase a sender, a source or everything from the store. Your mail itself is not touched."""
    if (what is None) != everything:
        raise InputError("say what to forget: a sender's address, a source, or --all")
    if everything and not yes:
        if not sys.stdin.isatty():
            raise InputError(
                "this erases all that was learned, your dismissals and choices too; add --yes to go on"
            )
        typer.confirm("Erase all that was learned, your dismissals and choices too?", abort=True, err=True)
    with open_assistant(home, account) as assistant:
        if what is None:
            count = assistant.forget(everything=True)
        elif "@" in what and "/" not in what and not assistant.source_named(what):
            count = assistant.forget(what)
        else:
            count = assistant.forget(source=what)
    if json:
        print_json([{"forgotten": count}])
    else:
        print(
            f"Forgot {counted(count, 'message')}."
            if count or not what
            else f"No message of {what!a} was stored."
        )
