"""`thunderbird install` and `remove`."""

from dataclasses import asdict

import typer

from awkwardly.cli.options import Account, Home, Json, open_assistant
from awkwardly.cli.show import print_json
from awkwardly.errors import AwkwardlyError

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Asks and replies above your mail in Thunderbird."
)


@app.command()
def install(json: Json = False, home: Home = None, account: Account = None) -> None:
    """Let Thunderbird start Awkwardly, and write the add-on's file."""
    from awkwardly.service.running import carried_environment
    from awkwardly.thunderbird import installing

    with open_assistant(home, account) as assistant:
        has_mail = bool(assistant.status().accounts)  # A wrong account or a damaged store is reported here.
    files = installing.install(assistant.home, account, carried_environment())
    if json:
        print_json([{name: str(path) for name, path in asdict(files).items()}])
        return
    print(
        "One step is left. In Thunderbird, open Add-ons and Themes, press the gear, choose\n"
        f'"Install Add-on From File", and give it this file:\n\n  {files.addon}'
    )
    if not has_mail:
        print("\nNo mail is known yet. Run `awkwardly` too, and it asks where your mail is.")


@app.command()
def remove(json: Json = False) -> None:
    """Undo `install`. Your mail, and what was learned, stay."""
    from awkwardly.thunderbird import installing

    removed = installing.remove()
    if json:
        print_json([{"removed": [str(path) for path in removed]}])
    elif removed:
        print(
            "Thunderbird can no longer start Awkwardly. Remove the add-on there too, under Add-ons and Themes."
        )
    else:
        print("Nothing is installed for Thunderbird.")


@app.command(hidden=True)
def host(home: Home = None, account: Account = None) -> None:
    """What Thunderbird starts. Installed launchers name this command, so it must stay."""
    from awkwardly.thunderbird.host import Answers, Host, private_streams
    from awkwardly.thunderbird.wire import requests
    from awkwardly.web.catching_up import CatchingUp

    incoming, outgoing = private_streams()
    answers = Answers(outgoing)
    try:
        assistant = open_assistant(home, account)
        catching_up = CatchingUp(assistant)
        answering = Host(assistant, answers, lambda: catching_up.troubles.values())
        with catching_up.running():
            for request in requests(incoming):
                answering.take(request)
    except AwkwardlyError as error:
        answers.fail(0, error)  # The user sees the add-on, and not standard error.
        raise
