"""Timing whole processes."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

AWKWARDLY = str(Path(sys.executable).with_name("awkwardly"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak memory


def cost(*command: object, stdin: Path | None = None, env: dict[str, str] | None = None) -> Cost:
    # As after an ordinary install, Python may use its compiled files.
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    os.sync()  # or it would wait for the disk to take what the one before it wrote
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


def cost_with_helpers(*command: object) -> Cost:
    """The same, with the peak memory of the processes that it starts added to its own. It needs Linux."""
    peaks: dict[str, float] = {}
    with ThreadPoolExecutor(1) as aside:
        running = aside.submit(cost, *command)
        while not wait([running], timeout=0.05).done:
            with suppress(OSError, TypeError):  # one has just ended
                for helper in (each for child in _children("self") for each in _children(child)):
                    status = Path(f"/proc/{helper}/status").read_text()
                    peaks[helper] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
    seconds, megabytes = running.result()
    return Cost(seconds, megabytes + sum(peaks.values()))


def _children(process: str) -> list[str]:
    return [
        each for path in Path(f"/proc/{process}/task").glob("*/children") for each in path.read_text().split()
    ]


def median_seconds(runs: int, *contestants: Callable[[], Cost]) -> Sequence[float]:
    """They take turns, so that a change in the machine's load falls on all."""
    rounds = [[contestant().seconds for contestant in contestants] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
