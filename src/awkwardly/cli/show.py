"""Writing to the terminal. Text from mail is never read as markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from awkwardly.records import as_json

if TYPE_CHECKING:
    from rich.console import Console

WIDEST = 100
PAST_ANSWER_KEYS = ("a", "b", "c")
UNFINISHED = "Learning has not finished, so some answers are not yet known. If it was cut short, run `awkwardly learn`."


@cache
def _console(stderr: bool) -> "Console":
    from rich.console import Console

    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    console.size = min(console.width, WIDEST), console.height  # or it would ask the terminal for every line
    return console


def out() -> "Console":
    return _console(False)


def err() -> "Console":
    return _console(True)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """On a terminal one line that is rewritten, which leaves room for a password prompt; else a line for each text."""
    shown = ""

    def say(text: str) -> None:
        nonlocal shown
        if text != shown and sys.stderr.isatty():
            print(f"\r\x1b[K{text}\r", end="", file=sys.stderr, flush=True)
        elif text != shown and text:
            print(text, file=sys.stderr)
        shown = text

    try:
        yield say
    finally:
        say("")


def print_json(records: Iterable[object]) -> None:
    for record in records:
        sys.stdout.write(json.dumps(as_json(record)) + "\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    for unit, size, most in (("minute", 60, 90), ("hour", 3600, 36), ("day", 86400, 730)):
        if seconds < most * size:
            return counted(max(round(seconds / size), 1), unit)
    return counted(round(seconds / (365 * 86400)), "year")


def percent(chance: float) -> str:
    return "<1%" if chance < 0.005 else f"{min(chance, 0.99):.0%}"
