"""Noticing that mail on disk has changed. Nothing here reads mail."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event

from awkwardly.mailboxes.bundle_files import CLOCK_TICK
from awkwardly.mailboxes.layout import directories
from awkwardly.mailboxes.maildir import is_maildir

_POLL_SECONDS = 0.3
_CPU_SHARE = 0.02  # a tree of thousands of folders is looked at less often
# In a folder with at most this many files, each is polled too: an mbox grows without changing its folder's time.
_FEW_FILES = 100


def poll(root: Path, notify: Callable[[], None], stop: Event) -> None:
    """Calls `notify` when mail below `root` changes. It polls, since change notifications do not work on all disks."""
    paths = list(_telling_paths(root))
    last: list[int | None] = []
    settles: float | None = None
    while True:
        started = time.thread_time()
        times = [_changed_at(path) for path in paths]
        pause = max(_POLL_SECONDS, (time.thread_time() - started) / _CPU_SHARE)
        if times != last:
            last, settles = times, time.monotonic() + CLOCK_TICK
            notify()
        elif settles and time.monotonic() > settles:
            # A second change within one tick of the disk's clock leaves the time as it was.
            settles, paths = None, list(_telling_paths(root))
            notify()
        if stop.wait(pause):
            return


def _telling_paths(root: Path) -> Iterator[Path]:
    for path, files in directories(root):
        yield path
        with contextlib.suppress(OSError):
            if is_maildir(path):
                yield from (path / "new", path / "cur")
            elif isinstance(files, list) and len(files) <= _FEW_FILES:
                yield from (path / name for name in files)


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
