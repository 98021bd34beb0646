"""A home that has learned much invented mail. It takes a minute to make, so benchmarks can keep it and copy it."""

import shutil
from pathlib import Path

import synthetic
from timing import AWKWARDLY, cost

SIZE = 100_000


def maildir(kept: Path, size: int = SIZE) -> Path:
    folder = kept.absolute() / str(size) / "Maildir"
    return folder if folder.exists() else synthetic.write_maildir(folder, synthetic.messages(size))


def copy(kept: Path, to: Path, size: int = SIZE) -> Path:
    """The home as `learn` leaves it: `waiting`, `todo` and `search` have not been used yet."""
    home = maildir(kept, size).with_name("home")
    if not home.exists():  # Each further `learn` would index more of it.
        cost(AWKWARDLY, "learn", maildir(kept, size), "--home", home)
    shutil.copytree(home, to)
    cost(AWKWARDLY, "learn", maildir(kept, size), "--home", to)  # in case an older version made it
    return to
