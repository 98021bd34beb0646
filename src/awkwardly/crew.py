"""Spare cores: work is offered to helper processes, and what they have not begun is done by whoever wants it.

`multiprocessing` would either fork, which can deadlock beside threads, or run the caller's main script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, Generic, Self, TypeVar

Result = TypeVar("Result")

MOST_HELPERS = 2  # more would only wait for the one process that writes the store
_PIPE_BYTES = 2**20
# It ends when its input does, and so with its parent. It sees the parent's modules, not the current folder's.
_HELPER = """
import gc, pickle, sys
sys.path[:] = sys.argv[1:]
gc.set_threshold(200_000)
while True:
    sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)()))
    sys.stdout.buffer.flush()
"""


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Task(Generic[Result]):
    """Work that can be pickled and changes nothing outside itself, since what fails in a helper is done again."""

    def __init__(self, work: Callable[[], Result], crew: "Crew") -> None:
        self._work: Callable[[], Result] | None = work
        self._crew, self._claim, self._ended = crew, Lock(), Event()
        self._result: Result

    @property
    def done(self) -> bool:
        return self._work is None

    def result(self) -> Result:
        """Do it, or else other work until the helper that began it has ended."""
        self.attempt()
        while not self._ended.is_set() and (other := self._crew.next_task()):
            other.attempt()
        self._ended.wait()
        if self._work is not None:  # its helper was killed, or it raises: here the error can be seen
            self._result, self._work = self._work(), None
        return self._result

    def attempt(self, do: Callable[[Callable[[], Result]], Result] = lambda work: work()) -> bool:
        """Do it unless somebody has begun it, and say whether all went well."""
        if (work := self._work) is None or not self._claim.acquire(blocking=False):
            return True
        try:
            with suppress(Exception):
                self._result, self._work = do(work), None
        finally:
            self._ended.set()
        return self.done


class Crew:
    """For one thread. Until it hires, it costs nothing and needs no closing."""

    def __init__(self) -> None:
        self._tasks: SimpleQueue[Task[Any] | None] = SimpleQueue()
        self._helpers: list[_Helper] = []
        self._feeders: list[Thread] = []
        self._may_hire = False

    def __enter__(self) -> Self:
        self._may_hire = bool(sys.executable) and not hasattr(
            sys, "frozen"
        )  # else there is no Python to start
        return self

    def __exit__(self, *error: object) -> None:
        while self.next_task():
            pass
        for _ in self._feeders:
            self._tasks.put(None)
        for helper in self._helpers:
            helper.process.kill()
        for feeder in self._feeders:
            feeder.join()
        for helper in self._helpers:
            helper.process.communicate()

    def hire(self, warm_up: Callable[[], object]) -> None:
        """Start the helpers, once, inside `with`. They get no work before they have done `warm_up`."""
        if not self._may_hire:
            return
        self._may_hire = False
        with suppress(OSError):
            for _ in range(min(cores() - 1, MOST_HELPERS)):
                self._helpers.append(_Helper())
        for helper in 2 * self._helpers:  # so that its next task is there when it ends one
            self._feeders.append(Thread(target=self._feed, args=(helper, warm_up), daemon=True))
            self._feeders[-1].start()

    @property
    def at_work(self) -> bool:
        """Whether anyone but the caller will do what is offered."""
        return any(feeder.is_alive() for feeder in self._feeders)

    def offer(self, work: Callable[[], Result]) -> Task[Result]:
        task = Task(work, self)
        if self.at_work:
            self._tasks.put(task)
        return task

    def next_task(self) -> Task[Any] | None:
        try:
            return self._tasks.get_nowait()
        except Empty:
            return None

    def _feed(self, helper: "_Helper", warm_up: Callable[[], object]) -> None:
        task: Task[Any] | None = Task(warm_up, self)
        while task and task.attempt(helper.do):
            task = self._tasks.get()


class _Helper:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _HELPER, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=_PIPE_BYTES,
            pipesize=_PIPE_BYTES,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._sending, self._receiving = Lock(), Lock()

    def do(self, work: Callable[[], Result]) -> Result:
        assert self.process.stdin and self.process.stdout
        with self._sending:
            self.process.stdin.write(pickle.dumps(work))
            self.process.stdin.flush()
            self._receiving.acquire()  # before the next is sent, so that results are taken in order
        try:
            result: Result = pickle.load(self.process.stdout)
        finally:
            self._receiving.release()
        return result
