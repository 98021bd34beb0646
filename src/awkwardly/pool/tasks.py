"""Pieces of work, each done once, by whoever comes to it first."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import call
from threading import Condition, Event, Lock
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")
Doer = Callable[[Callable[[], Any]], Any]


class Task(Generic[Result]):
    def __init__(
        self, work: Callable[[], Result], other: Callable[[], "Task[Any] | None"] = lambda: None
    ) -> None:
        self._work: Callable[[], Result] | None = work
        self._other, self._claim, self._ended = other, Lock(), Event()
        self._result: Result

    @property
    def ended(self) -> bool:
        """Whether it is done, or has failed, so that `result` waits for nobody."""
        return self._ended.is_set()

    def result(self) -> Result:
        """Do it; or, if a helper has begun it, do other work meanwhile."""
        if not self._claim.acquire(blocking=False):
            while not self._ended.is_set() and (other := self._other()):
                other.attempt(call)
            self._ended.wait()
        self._ended.set()
        if self._work is not None:  # also where an attempt failed, so that its error is raised here
            self._result, self._work = self._work(), None
        return self._result

    def attempt(self, do: Doer) -> bool:
        """Have it done, unless somebody has begun it. False if that fails."""
        if not self._claim.acquire(blocking=False) or self._work is None:
            return True
        try:
            with suppress(Exception):
                self._result, self._work = do(self._work), None
        finally:
            self._ended.set()
        return self._work is None


def _nothing() -> None:
    pass


class Offers:
    """Tasks in the order in which they were offered, with those that can wait after all others."""

    def __init__(self) -> None:
        self._urgent: deque[Task[Any]] = deque()
        self._later: deque[Task[Any]] = deque()
        self._changed, self._closed = Condition(), False

    def add(self, work: Callable[[], Result], can_wait: bool) -> Task[Result]:
        task = Task(work, partial(self._take, can_wait))
        with self._changed:
            (self._later if can_wait else self._urgent).append(task)
            self._changed.notify()
        return task

    def feed(self, do: Doer) -> None:
        """Hand out tasks until one fails or all is closed."""
        task: Task[Any] | None = Task(_nothing)  # no real work waits for a helper that is still starting
        while task and task.attempt(do):
            with self._changed:
                self._changed.wait_for(lambda: self._urgent or self._later or self._closed)
                task = None if self._closed else self._take(can_wait=True)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _take(self, can_wait: bool) -> Task[Any] | None:
        with self._changed:
            tasks = self._urgent or (self._later if can_wait else None)
            return tasks.popleft() if tasks else None
