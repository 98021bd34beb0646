"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

AWKWARDLY = str(Path(sys.executable).with_name("awkwardly"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak memory


def cost(*command: object, stdin: Path | None = None, env: dict[str, str] | None = None) -> Cost:
    # As after an ordinary install, Python may use its compiled files.
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    with Path(stdin or os.devnull).open("rb") as source:
        started = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=settings,
        )
        errors = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"{command} failed: {errors.decode()}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def median_seconds(runs: int, *contestants: Callable[[], Cost]) -> Sequence[float]:
    """They take turns, so that a change in the machine's load falls on all."""
    rounds = [[contestant().seconds for contestant in contestants] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
