"""Another Python that does what it is sent.

`multiprocessing` would either fork, which can deadlock beside threads, or run the caller's main script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any

_PIPE_BYTES = 2**20
# It ends when its input does, and so with its parent. It sees the parent's modules, not the current folder's.
_PROGRAM = """
import gc, pickle, sys
sys.path[:] = sys.argv[2:]
gc.set_threshold(200_000)
__import__(sys.argv[1])
while True:
    sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)()))
    sys.stdout.buffer.flush()
"""


class Helper:
    def __init__(self, preload: str) -> None:
        if not sys.executable or hasattr(sys, "frozen"):
            raise FileNotFoundError("this program has no Python that it could start")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-S", "-c", _PROGRAM, preload, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=_PIPE_BYTES,
            pipesize=_PIPE_BYTES,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._tasks, self._results = self._process.stdin, self._process.stdout
        self._sending, self._receiving = Lock(), Lock()

    def do(self, work: Callable[[], Any]) -> Any:
        """For two threads at once. Work that raises ends the helper."""
        with self._sending:
            self._tasks.write(pickle.dumps(work))
            self._tasks.flush()
            self._receiving.acquire()  # before the next is sent, so that results are taken in order
        try:
            return pickle.load(self._results)
        except BaseException:
            self.kill()  # or the other thread would take the rest of this result for its own
            raise
        finally:
            self._receiving.release()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass
