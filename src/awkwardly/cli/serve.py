"""`serve`: the web inbox and the HTTP API."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, open_assistant

if TYPE_CHECKING:
    from awkwardly.assistant import Assistant

LOOPBACK = "127.0.0.1"

Port = Annotated[
    int | None, typer.Option("--port", metavar="N", min=0, max=65535, help="Without: 8025, or any free one.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the link.")]


def serve(
    port: Port = None,
    no_browser: NoBrowser = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen here, where other computers may reach your mail.")
    ] = LOOPBACK,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name that requests may use, as behind a proxy."),
    ] = None,
    home: Home = None,
    account: Account = None,
) -> None:
    """Open your inbox in the browser, and serve the HTTP API. AWKWARDLY_TOKEN sets the token."""
    with open_assistant(home, account) as assistant:
        serve_inbox(assistant, port, not no_browser, host=host, names=allow_host or ())


def serve_inbox(
    assistant: "Assistant",
    port: int | None = None,
    browser: bool = True,
    *,
    host: str = LOOPBACK,
    names: Sequence[str] = (),
) -> None:
    """Serve an open Assistant until Ctrl-C."""
    from urllib.parse import quote

    from awkwardly.web import server
    from awkwardly.web.app import OPENAPI, application

    given = os.environ.get("AWKWARDLY_TOKEN", "").strip()
    with server.listen(host, port) as listener:
        access, address = server.access_to(listener, given, [host, *names]), server.address_of(listener)
        link = f"{address}/#token={quote(access.token, safe='')}"  # a browser sends no server what follows #
        # A store that cannot be read is reported here, and the first request finds the models loaded.
        assistant.inbox(only_needed=True)
        assistant.suggest("Are you ready?")
        with (
            application(assistant, access) as app,
            server.opened_in_browser(link) if browser else nullcontext(),
        ):
            # A token that was given may outlive this run, so it stays out of a service's log.
            print(f"Inbox: {address}/ (it asks for AWKWARDLY_TOKEN)" if given else f"Inbox: {link}")
            print(f"API:   {address}{OPENAPI}")
            if access.public:
                print(f"Other computers can reach {host}, unencrypted. Put a TLS proxy or a VPN in front.")
            print("Press Ctrl-C to stop.", flush=True)
            server.run(app, listener)
