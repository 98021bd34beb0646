"""Timing whole processes."""

import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

AWKWARDLY = str(Path(sys.executable).with_name("awkwardly"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak memory
    cpu: float  # seconds, with those of its helpers
    first_output: float  # seconds until it printed something

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s (CPU {self.cpu:.2f} s)"


def cost(
    *command: object,
    stdin: Path | None = None,
    env: dict[str, str] | None = None,
    to_first_output: bool = False,
) -> Cost:
    """With `to_first_output`, it is ended as soon as it has printed something."""
    # As after an ordinary install, Python may use its compiled files.
    settings = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    os.sync()  # or it would wait for the disk to take what the one before it wrote
    with Path(stdin or os.devnull).open("rb") as source, TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=subprocess.PIPE, stderr=errors, env=settings
        )
        with child.stdout:
            child.stdout.read(1)
            first_output = time.perf_counter() - started
            if to_first_output:
                os.kill(child.pid, signal.SIGTERM)
            child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode and not to_first_output:
            errors.seek(0)
            sys.exit(f"{command} failed: {errors.read().decode()}")
    took = time.perf_counter() - started
    return Cost(took, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, first_output)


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
    alone = running.result()
    return alone._replace(megabytes=alone.megabytes + sum(peaks.values()))


def _children(process: str) -> list[str]:
    return [
        each for path in Path(f"/proc/{process}/task").glob("*/children") for each in path.read_text().split()
    ]


def medians(runs: int, *contestants: Callable[[], Cost]) -> Sequence[Cost]:
    """They take turns, so that a change in the machine's load falls on all."""
    rounds = [[contestant() for contestant in contestants] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def median_seconds(runs: int, *contestants: Callable[[], Cost]) -> Sequence[float]:
    return [each.seconds for each in medians(runs, *contestants)]
