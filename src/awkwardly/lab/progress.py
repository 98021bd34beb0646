"""Progress and time left, on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_LOG_SECONDS = 30


@contextmanager
def progress_bar() -> Iterator[Callable[[float, float, str, bool], None]]:
    """Gives `show(share done, seconds spent, note, whether the line stays)`."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    task = bar.add_task("", total=1)
    logged = time.monotonic()

    def show(done: float, seconds: float, note: str, stays: bool) -> None:
        nonlocal logged
        done = min(done, 1)
        line = f"{done:4.0%} {note}, {timedelta(seconds=round(seconds * (1 - done) / done))} left"
        bar.update(task, completed=done, description=line)
        if stays or (not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS):
            console.print(line)
            logged = time.monotonic()

    if console.is_terminal:
        with bar:
            yield show
    else:
        yield show
