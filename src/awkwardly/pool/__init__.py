"""Spare cores. Work is offered to helper processes, and what they have not begun is done by whoever wants it.

    with crew.on_call():
        crew.hire(__name__)
        tasks = [crew.offer(partial(work, each)) for each in inputs]
        results = [task.result() for task in tasks]

Outside `on_call`, or with one core, the same code does all the work itself.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Thread

from awkwardly.pool.helper import Helper
from awkwardly.pool.tasks import Offers, Result, Task

__all__ = ["Task", "at_work", "cores", "hire", "offer", "on_call"]

MOST_HELPERS = 2  # more would only wait for the one process that writes the store


class _Crew:
    def __init__(self, vacancies: int) -> None:
        self.vacancies = vacancies
        self.offers = Offers()
        self.helpers: list[Helper] = []
        self.feeders: list[Thread] = []

    def hire(self, preload: str) -> None:
        vacancies, self.vacancies = self.vacancies, 0
        with suppress(OSError):
            for _ in range(vacancies):
                self.helpers.append(helper := Helper(preload))
                for _ in range(2):  # so that its next task is there when it ends one
                    feeder = Thread(target=self.offers.feed, args=(helper.do,), daemon=True)
                    feeder.start()
                    self.feeders.append(feeder)

    def dismiss(self) -> None:
        self.offers.close()
        for helper in self.helpers:
            helper.kill()
        for feeder in self.feeders:
            feeder.join()
        for helper in self.helpers:
            helper.close()


_current: ContextVar[_Crew | None] = ContextVar("crew", default=None)


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def on_call(most: int = MOST_HELPERS) -> Iterator[None]:
    """Within this, the thread may hire helpers. They end with the outermost block, which sets their number."""
    if _current.get():
        yield
        return
    crew = _Crew(min(most, cores() - 1))
    token = _current.set(crew)
    try:
        yield
    finally:
        _current.reset(token)
        crew.dismiss()


def hire(preload: str) -> None:
    """Start the helpers, unless that has been done. They import this module before they take any work."""
    if crew := _current.get():
        crew.hire(preload)


def at_work() -> bool:
    """Whether anyone but the caller will do what is offered."""
    crew = _current.get()
    return crew is not None and any(feeder.is_alive() for feeder in crew.feeders)


def offer(work: Callable[[], Result], *, can_wait: bool = False) -> Task[Result]:
    """`work` can be pickled, and done twice without harm: what fails in a helper is done again here."""
    crew = _current.get()
    return crew.offers.add(work, can_wait) if crew and at_work() else Task(work)
