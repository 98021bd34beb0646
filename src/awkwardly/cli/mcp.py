"""`mcp`."""

import sys
from typing import Annotated

import typer

from awkwardly.cli.options import Account, Home, open_assistant
from awkwardly.errors import MissingExtraError


def mcp(
    allow_drafts: Annotated[
        bool, typer.Option("--allow-drafts", help="Also let it save drafts, and mark rows done or snoozed.")
    ] = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Let an AI agent read your lists and mail, over MCP. Its provider sees what it reads."""
    try:
        from awkwardly.mcp.server import server_for
    except ModuleNotFoundError as error:
        raise MissingExtraError("the MCP server", "mcp") from error

    with open_assistant(home, account) as assistant:
        assistant.status()  # A store that cannot be read is reported here, and not at the agent's first call.
        if sys.stdin.isatty():
            print(
                "This command is for an agent to start: see docs/mcp.md. Press Ctrl-D to stop.",
                file=sys.stderr,
            )
        server_for(assistant, allow_drafts=allow_drafts).run()
