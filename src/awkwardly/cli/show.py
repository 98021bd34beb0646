"""Writing to the terminal. Text from mail is never read as markup."""

import json
import sys
from collections.abc import Iterable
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
    console.width = min(console.width, WIDEST)
    return console


def out() -> "Console":
    return _console(False)


def err() -> "Console":
    return _console(True)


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
