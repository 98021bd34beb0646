"""One writer a source: two would each add their own draft."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from awkwardly.errors import InputError
from awkwardly.mailboxes.copies import digest


@contextlib.contextmanager
def sole_writer(home: Path, location: str) -> Iterator[None]:
    """The system lets go of the lock when the process ends, however it ends."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (home / f"watch-{digest(location.encode(errors='replace'))}.lock").open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another `awkwardly watch` is writing to {location}: stop it first") from None
        yield
