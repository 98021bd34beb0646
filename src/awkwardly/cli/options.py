"""Arguments that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.errors import InputError

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant
    from awkwardly.mailboxes.login import Login

Home = Annotated[
    Path | None, typer.Option("--home", envvar="AWKWARDLY_HOME", metavar="DIR", help="The data folder.")
]
Account = Annotated[
    str | None,
    typer.Option("--account", envvar="AWKWARDLY_ACCOUNT", metavar="NAME", help="One account only."),
]
Me = Annotated[
    list[str] | None,
    typer.Option("--me", metavar="ADDRESS", help="An address of yours; otherwise it is inferred."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Days = Annotated[float | None, typer.Option("--days", metavar="N", help="Look back this many days.")]
PasswordCommand = Annotated[str, typer.Option(metavar="COMMAND", help="Prints the IMAP password.")]
TokenCommand = Annotated[str, typer.Option(metavar="COMMAND", help="Prints an OAuth 2 access token.")]
ClientId = Annotated[
    str, typer.Option(metavar="ID", help="Sign in through a browser, with your own app registration.")
]
Issuer = Annotated[str, typer.Option(metavar="URL", help="The sign-in service, if it is not the usual one.")]
CaFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A private certificate authority.")]


def open_assistant(home: Path | None, account: str | None = None, me: list[str] | None = None) -> "Assistant":
    from awkwardly.assistant import Assistant

    return Assistant(home, me or (), account)


def terminal_login(
    password_command: str = "",
    token_command: str = "",
    ca_file: Path | None = None,
    client_id: str = "",
    issuer: str = "",
) -> "Login":
    """A login that may ask for a password or open a browser, where there is a terminal to ask at."""
    from getpass import getpass

    from awkwardly.mailboxes.login import Login

    authority = str(ca_file.absolute()) if ca_file else ""
    prompt = getpass if sys.stdin.isatty() else None
    return Login(password_command, token_command, authority, prompt, client_id.strip(), issuer.strip())


def read_input(file: Path) -> bytes:
    """A file's bytes, or with `-` those of standard input."""
    if str(file) == "-":
        return sys.stdin.buffer.read()
    if not file.exists():
        raise InputError(f"there is no file {file}; to give the text itself, use --text")
    if file.is_dir():
        raise InputError(f"{file} is a folder; give one message, or read the folder with `awkwardly learn`")
    return file.read_bytes()
