"""`awkwardly serve` on loopback: how soon the page is ready, what HTTP costs, and errors under load.

python benchmarks/http_load.py [--messages 100000] [--seconds 60] [--keep DIR]

It learns an invented mailbox first. With --keep, that store is kept, and later runs start from a copy of it.
The page's time needs Playwright and Chromium.
"""

import argparse
import json
import os
import random
import re
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

from synthetic import CORPUS, messages, write_mbox

from awkwardly import Assistant

CLIENTS = 16
RATE_ROUNDS = 3
PAGE_LOADS = 7
LEARNED_MEANWHILE = 5000  # messages in each of the runs of `learn` that follow one another
TOKEN = secrets.token_urlsafe()
COMMAND = [sys.executable, "-m", "awkwardly"]
WHEN_SHOWN = """
window.shown = Promise.all([".row", ".message"].map((selector) => new Promise((resolve) => {
  const look = () => document.querySelector(selector) && requestAnimationFrame(() => resolve(performance.now()));
  new MutationObserver(look).observe(document, { childList: true, subtree: true });
})));
"""


class Client:
    """One connection, kept open."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=180)

    def call(self, path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            self._connection.request(method, f"/api/v1/{path}", content, headers)
            response = self._connection.getresponse()
            answer = response.read()
        except (OSError, HTTPException):
            self._connection.close()
            raise
        if response.status >= 300:
            raise HTTPException(f"{response.status} {answer.decode()}")
        return answer


@contextmanager
def served(home: Path) -> Iterator[int]:
    command = [*COMMAND, "serve", "--home", home, "--port", "0", "--no-browser"]
    environment = os.environ | {"AWKWARDLY_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield int(re.search(r":(\d+)/", server.stdout.readline())[1])
        finally:
            server.terminate()


def learn(home: Path, mail: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*COMMAND, "learn", "--home", home, mail], capture_output=True, text=True)


def page_ready(port: int) -> str:
    """From the start of navigation to the frames that show the list and its first message."""
    if (chromium := shutil.which("chromium") or shutil.which("google-chrome")) is None:
        return "not measured: Chromium is not on PATH"
    from playwright.sync_api import sync_playwright

    times = []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.add_init_script(WHEN_SHOWN)
        for _ in range(PAGE_LOADS):
            page.goto("about:blank")
            time.sleep(1)
            page.goto(f"http://127.0.0.1:{port}/#token={TOKEN}", wait_until="commit")
            times.append(page.wait_for_function("window.shown", polling=500).json_value())
    listed, opened = map(statistics.median, zip(*times, strict=True))
    return (
        f"list {listed:.0f} ms, first message {opened:.0f} ms (medians of {PAGE_LOADS}); "
        f"list on a new browser's first visit {times[0][0]:.0f} ms"
    )


def rate(callers: list[Callable[[str], object]], texts: list[str], seconds: float) -> float:
    """Calls a second, with a thread for each caller."""
    following, start = cycle(texts), time.perf_counter()

    def work(call: Callable[[str], object]) -> int:
        done = 0
        while time.perf_counter() < start + seconds:
            call(next(following))
            done += 1
        return done

    with ThreadPoolExecutor(len(callers)) as pool:
        return sum(pool.map(work, callers)) / (time.perf_counter() - start)


def suggest_rates(home: Path, port: int, texts: list[str], seconds: float) -> dict[str, str]:
    def over_http() -> Callable[[str], object]:
        client = Client(port)
        return lambda text: client.call("suggest", {"text": text})

    with Assistant(home) as assistant:
        assistant.suggest(texts[0])
        rounds = [  # in turn, so that a busy spell falls on all of them
            [
                rate(callers, texts, seconds)
                for callers in (
                    [assistant.suggest],
                    [assistant.suggest] * CLIENTS,
                    [over_http() for _ in range(CLIENTS)],
                )
            ]
            for _ in range(RATE_ROUNDS)
        ]
    alone, threads, http = map(statistics.median, zip(*rounds, strict=True))
    return {
        "suggest in process": f"{alone:.0f} a second on one thread, {threads:.0f} on {CLIENTS}",
        f"suggest over HTTP, {CLIENTS} clients": (
            f"{http:.0f} a second: {http / max(alone, threads):.0%} of the better of those"
        ),
    }


def under_load(home: Path, port: int, texts: list[str], seconds: float) -> tuple[str, Counter[str]]:
    """Every kind of request, writes included, while other processes learn new mail into the same store."""
    ids = [item["id"] for item in json.loads(Client(port).call("inbox"))["items"]]
    mailboxes = (
        write_mbox(home.with_name(f"more-{seed}"), messages(LEARNED_MEANWHILE, seed=seed))
        for seed in count(1)
    )
    mail, deadline = next(mailboxes), time.monotonic() + seconds

    def work(seed: int) -> list[tuple[str, float, str]]:
        client, chance, results = Client(port), random.Random(seed), []
        while (start := time.monotonic()) < deadline:
            text, id = {"text": chance.choice(texts)}, chance.choice(ids)
            requests = [
                *[("suggest", text), ("triage", text)] * 40,
                *[(f"thread?id={id}", None), ("changes", None)] * 8,
                ("inbox", None),
                ("waiting", None),
                *(("feedback", {"id": id, "action": action}) for action in ("dismiss", "undo")),
            ]
            (path, body), error = chance.choice(requests), ""
            try:
                client.call(path, body)
            except (OSError, HTTPException) as raised:
                error = repr(raised)
            results.append((path.partition("?")[0], time.monotonic() - start, error))
        return results

    errors: Counter[str] = Counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(work, range(CLIENTS))
        while time.monotonic() < deadline:
            if (done := learn(home, mail)).returncode:
                errors[f"learn: {done.stderr.splitlines()[-1]}"] += 1
            mail = next(mailboxes)
        results = [result for each in clients for result in each]
    errors.update(error for _, _, error in results if error)
    kinds = sorted({kind for kind, _, _ in results})
    times = {kind: [1000 * took for each, took, _ in results if each == kind] for kind in kinds}
    spread = "; ".join(
        f"{kind} {statistics.median(took):.0f}, {max(took):.0f}" for kind, took in times.items()
    )
    return f"{len(results):,} requests, {errors.total()} errors. Median and longest, in ms: {spread}", errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    lines = (CORPUS / "general.jsonl").read_text("utf-8").splitlines()
    texts = random.Random(0).sample([json.loads(line)["body"] for line in lines], 1000)

    def report(name: str, result: str) -> None:
        print(f"| {name} | {result} |", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        kept = (options.keep or Path(scratch)).absolute() / str(options.messages)
        if not kept.exists():
            write_mbox(kept / "mail", messages(options.messages))
        learn(kept / "home", kept / "mail").check_returncode()
        home = shutil.copytree(kept / "home", Path(scratch, "home"))
        print("| work | result |\n|---|---|")
        with served(home) as port:
            rows = len(json.loads(Client(port).call("inbox"))["items"])
            report(f"page ready, {options.messages:,} messages, {rows} to answer", page_ready(port))
            for name, result in suggest_rates(home, port, texts, options.seconds / 20).items():
                report(name, result)
            result, errors = under_load(home, port, texts, options.seconds)
            report(f"{CLIENTS} clients for {options.seconds:g} s during `learn`", result)
    if errors:
        sys.exit("\n".join(f"{times} times: {error}" for error, times in errors.most_common()))


if __name__ == "__main__":
    main()
