"""`search`."""

import re
import sys
from functools import cache
from typing import Annotated

import typer

from awkwardly.cli.lists import knows_nothing
from awkwardly.cli.options import Account, Home, Json, open_assistant
from awkwardly.cli.show import print_json

_WITH_SPACES = re.compile(r'(from|to|subject):([^":]* [^":]*)', re.IGNORECASE)


def search(
    query: Annotated[
        list[str],
        typer.Argument(
            metavar="QUERY...",
            help='Words, "a phrase", from:, to:, subject:, before:2025-03-01, after: and has:attachment.',
        ),
    ],
    limit: Annotated[int, typer.Option(metavar="N", help="Show this many messages at most.")] = 50,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Find stored mail, answered and sent included."""
    # Among several arguments, the shell has taken the quotation marks off from:"Dana Okafor" and "new roof".
    typed = query[0] if len(query) == 1 else " ".join(map(_quoted_again, query))
    with open_assistant(home, account) as assistant:
        hits = assistant.search(typed, limit, progress=lambda _: _say_indexing())
        if not hits and knows_nothing(assistant):
            return
    if hits.unfinished:
        print("The store is in use or its disk is full, so some mail was not searched.", file=sys.stderr)
    if json:
        print_json(hits)
    else:
        from awkwardly.cli.rows import show_hits

        show_hits(hits, limit)


def _quoted_again(argument: str) -> str:
    if found := _WITH_SPACES.fullmatch(argument):
        return f'{found[1]}:"{found[2]}"'
    return f'"{argument}"' if " " in argument and not re.search('[":]', argument) else argument


@cache
def _say_indexing() -> None:
    print("Indexing your mail. Later searches will be quick.", file=sys.stderr)
