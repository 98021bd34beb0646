"""`service install`, `status` and `remove`."""

import signal
import sys
from pathlib import Path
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
from awkwardly.cli.show import print_json
from awkwardly.cli.watch import Drafts, Flag, Sources, Tag, show_event

if TYPE_CHECKING:
    from awkwardly.service.control import ServiceStatus

NOT_RUNNING = 3  # the exit status that `systemctl status` and init scripts give

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Keep `watch` running from login on.")


@app.command()
def install(
    sources: Sources = None,
    tag: Tag = False,
    flag: Flag = False,
    drafts: Drafts = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be written, and install nothing.")
    ] = False,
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
    """Try `watch` with these options, then start it now and at every login."""
    from awkwardly.mailboxes.opening import source_at
    from awkwardly.service import running
    from awkwardly.service.control import Plan, Service
    from awkwardly.watching.events import Orders
    from awkwardly.watching.watch import watch

    service = Service()
    if not dry_run:
        service.manager.check()
    login = terminal_login(password_command, token_command, ca_file, client_id, issuer)
    locations = [source_at(each).location for each in sources or ()]
    trial = Orders.of(tag, flag, drafts, dry_run=tag or flag or drafts)
    with open_assistant(home, account, me) as assistant, progress_line() as progress:
        for event in watch(assistant, locations, trial, login=login, once=True, progress=progress):
            if dry_run or event.event in ("notice", "problem"):
                show_event(event, json and dry_run)
        running.try_signing_in(assistant, locations)
    if dry_run:
        print(f"Would write {service.manager.file}:\n\n{service.definition()}", file=sys.stderr)
        return
    environment = running.carried_environment()
    _say_kept(
        service.install(
            Plan(str(assistant.home), locations, tag, flag, drafts, me or [], account, environment)
        )
    )
    _show(service.status(), json)


@app.command()
def status(json: Json = False) -> None:
    """Say whether it runs, what it does, and its latest news. The exit status is 3 if it does not run."""
    from awkwardly.service.control import Service

    _show(Service().status(), json)


@app.command()
def remove() -> None:
    """Stop it for good. Your mail, and what it wrote there, stay."""
    from awkwardly.service.control import Service

    service = Service()
    if not service.exists():
        print("No service is installed.")
        return
    _say_kept(service.remove())
    print("Removed the service. `awkwardly watch --undo` removes any tags, flags and drafts that it wrote.")


@app.command(hidden=True)
def run(folder: Path) -> None:
    """What the service manager starts. Installed definitions name this command, so it must stay."""
    from awkwardly.service import running
    from awkwardly.service.control import Service

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    running.run(Service(folder))


def _say_kept(definition: Path | None) -> None:
    if definition:
        print(f"The definition that you had written is kept as {definition}", file=sys.stderr)


def _show(status: "ServiceStatus", json: bool) -> None:
    from awkwardly.cli.rows import show_facts
    from awkwardly.service.managers import RETRY_MINUTES

    if json:
        print_json([status])
    elif (plan := status.plan) is None:
        print("No service is installed. `awkwardly service install` starts one.")
    else:
        if not status.installed:
            later = f"turned off in {status.manager}; `awkwardly service install` turns it on"
        elif status.running:
            later = f"started by {status.manager} at every login"
        else:
            later = f"after a failure, {status.manager} tries again within {RETRY_MINUTES} minutes"
        written = [
            name for name, on in (("tags", plan.tag), ("flags", plan.flag), ("drafts", plan.drafts)) if on
        ]
        everything = f"all sources of {plan.account}" if plan.account else "all known sources"
        show_facts(
            [
                ("Service", f"{'running' if status.running else 'not running'}; {later}"),
                ("Watches", ", ".join(plan.sources) or everything),
                ("Writes", ", ".join(written) or "nothing"),
                ("Home", plan.home),
                ("Definition", status.definition),
                *(("" if number else "Log", line) for number, line in enumerate(status.log)),
            ]
        )
    if not status.running:
        raise typer.Exit(NOT_RUNNING)
