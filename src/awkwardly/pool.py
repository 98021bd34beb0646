"""Work on spare cores. Helper processes take tasks in order, and the caller does those that they have not begun.

    with pool.allowed():
        pool.start(__name__)
        tasks = [pool.offer(partial(work, each)) for each in inputs]
        results = [task.result() for task in tasks]

Outside `allowed`, or with one core, the caller does all the work. The helpers are plain subprocesses, because
`ProcessPoolExecutor` would either fork, which can deadlock beside threads, or run the caller's main script again.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")

MOST_HELPERS = 2  # more would only wait for the one process that writes the store
_THREADS = 2  # for each helper, so that its next task is already there when it ends one
_PIPE_BYTES = 2**20
# A helper ends when its parent's pipes close. An error ends it too, and is printed on the parent's standard error.
_PROGRAM = """
import gc, os, pickle, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[2:]
gc.set_threshold(200_000)
__import__(sys.argv[1])
while True:
    try:
        work = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(work()))
        sys.stdout.buffer.flush()
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        os._exit(0)
"""


class Helper:
    def __init__(self, preload: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _PROGRAM, preload, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=_PIPE_BYTES,
            pipesize=_PIPE_BYTES,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._sending, self._receiving = Lock(), Lock()
        self.threads = ThreadPoolExecutor(_THREADS)
        for _ in range(
            _THREADS
        ):  # These keep real tasks within the caller's reach until the helper has started.
            self.threads.submit(self.do, int)

    def do(self, work: Callable[[], Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        with self._sending:
            self.process.stdin.write(pickle.dumps(work))
            self.process.stdin.flush()
            self._receiving.acquire()  # Taken before the next task is sent, so that results are read in order.
        try:
            return pickle.load(self.process.stdout)
        except BaseException:
            self.process.kill()  # Otherwise the other thread would read the rest of this result as its own.
            raise
        finally:
            self._receiving.release()

    def close(self) -> None:
        self.process.kill()
        self.threads.shutdown(cancel_futures=True)
        with suppress(OSError), self.process:  # closes the pipes, and waits
            pass


class Task(Generic[Result]):
    def __init__(
        self, work: Callable[[], Result], future: Future[Result], others: "deque[Task[Any]]"
    ) -> None:
        self._work: Callable[[], Result] | None = work
        self._future, self._others = future, others
        self._result: Result

    @property
    def ended(self) -> bool:
        """Whether `result` would wait for no helper."""
        return self._future.done()

    def result(self) -> Result:
        """While a helper works on this task, the caller does others. It also repeats one that a helper lost."""
        self._future.cancel()
        while not self.ended and self._others:
            if (other := self._others.popleft())._future.cancel():
                other.result()
        if self._work is not None:
            lost = self._future.cancelled() or self._future.exception()
            self._result, self._work = self._work() if lost else self._future.result(), None
        return self._result


@dataclass
class _Pool:
    vacancies: int
    cleanup: ExitStack
    helpers: deque[Helper] = field(default_factory=deque)
    offered: deque[Task[Any]] = field(default_factory=deque)


_current: ContextVar[_Pool | None] = ContextVar("pool", default=None)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@contextmanager
def allowed(most: int = MOST_HELPERS) -> Iterator[None]:
    """Within this block, the thread may start helpers. The outermost block sets their number, and ends them."""
    with ExitStack() as cleanup:
        if not _current.get():
            cleanup.callback(_current.reset, _current.set(_Pool(min(most, cores() - 1), cleanup)))
        yield


def start(preload: str) -> None:
    """Start the helpers, unless that has been done. They import the module `preload` before they take any work."""
    pool = _current.get()
    while pool and pool.vacancies > 0 and sys.executable and not hasattr(sys, "frozen"):
        pool.vacancies -= 1
        with suppress(OSError):
            pool.helpers.append(Helper(preload))
            pool.cleanup.callback(pool.helpers[-1].close)


def is_started() -> bool:
    pool = _current.get()
    return bool(pool and pool.helpers)


def offer(work: Callable[[], Result]) -> Task[Result]:
    """`work` must be something that can be pickled, and done twice without harm."""
    pool = _current.get()
    if not pool or not pool.helpers:
        untaken: Future[Result] = Future()
        untaken.cancel()
        return Task(work, untaken, deque())
    while pool.offered and pool.offered[0].ended:
        pool.offered.popleft()
    pool.helpers.rotate()
    helper = pool.helpers[0]
    pool.offered.append(task := Task(work, helper.threads.submit(helper.do, work), pool.offered))
    return task
