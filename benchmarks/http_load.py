"""`awkwardly serve` on loopback: how soon the page is ready, what HTTP costs, and how it answers under load.

python benchmarks/http_load.py [PART...] [--messages 100000] [--seconds 60] [--keep DIR]

The parts are page, rates, arriving, learning, leaving and load; without any, all.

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
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle
from pathlib import Path
from threading import Event
from timeit import timeit
from typing import Any, NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import large_home
from synthetic import CORPUS, messages, write_maildir, write_mbox

from awkwardly import Assistant

PARTS = ("page", "rates", "arriving", "learning", "leaving", "load")
CLIENTS = 16
RATE_ROUNDS = 3
PAGE_LOADS = 7
LEARNED_MEANWHILE = 5000  # messages in each of the runs of `learn` that follow one another
NEW_MESSAGES, POLLERS, POLL_PAUSE = 3000, 8, 0.1
TEN_YEARS = "inbox?all=true&days=3650"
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

    def __init__(self, port: int, patience: float = 180) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=patience)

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


class Site(NamedTuple):
    home: Path
    port: int
    server: subprocess.Popen[str]

    def cpu_seconds(self) -> float:
        """Of the server and of its helpers that have ended. It needs Linux."""
        fields = Path(f"/proc/{self.server.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def served(home: Path) -> Iterator[Site]:
    command = [*COMMAND, "serve", "--home", home, "--port", "0", "--no-browser"]
    environment = os.environ | {"AWKWARDLY_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield Site(home, int(re.search(r":(\d+)/", server.stdout.readline())[1]), server)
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


def suggest_latency(port: int, texts: list[str]) -> str:
    client = Client(port)
    first, *later = (
        1000 * timeit(partial(client.call, "suggest", {"text": each}), number=1) for each in texts
    )
    tail = statistics.quantiles(later, n=100)[-1]
    return f"median {statistics.median(later):.1f} ms, p99 {tail:.1f} ms; the first time {first:.0f} ms"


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


def polled(port: int, meanwhile: Callable[[], object]) -> str:
    """How long `inbox` and `status` take for clients that ask for them in turn, until `meanwhile` returns."""
    times: dict[str, list[float]] = {"inbox": [], "status": []}
    over = Event()

    def poll(_: int) -> None:
        client = Client(port)
        while not over.wait(POLL_PAUSE):
            for path, took in times.items():
                start = time.perf_counter()
                client.call(path)
                took.append(time.perf_counter() - start)

    with ThreadPoolExecutor(POLLERS) as pool:
        polling = pool.map(poll, range(POLLERS))
        try:
            meanwhile()
        finally:
            over.set()
        list(polling)
    return "; ".join(
        f"`{path}` median {statistics.median(took):.2f} s,"
        f" p99 {statistics.quantiles(took, n=100, method='inclusive')[-1]:.2f} s, longest {max(took):.2f} s"
        for path, took in times.items()
    )


def while_learning(home: Path, by_server: bool) -> Iterator[tuple[str, str]]:
    """From the arrival of new mail until the inbox has all of it. The server finds it, or `learn` is given it."""
    watched = write_maildir(home.with_name("watched"), messages(1, seed=100))
    arriving = write_maildir(home.with_name("arriving"), messages(NEW_MESSAGES, seed=101))
    learn(home, watched).check_returncode()

    def get(path: str) -> Any:
        return json.loads(Client(site.port).call(path))

    def known() -> int:
        return sum(each["received"] + each["sent"] for each in get("status")["accounts"])

    def until_listed() -> None:
        wanted = known() + NEW_MESSAGES
        if by_server:
            for path in list(arriving.rglob("*:2,S")):
                path.rename(watched / path.relative_to(arriving).with_name(f"new.{path.name}"))
        else:
            learn(home, arriving).check_returncode()
        while known() < wanted or get("inbox")["unfinished"]:
            time.sleep(0.5)

    with served(home) as site:
        get("inbox")
        start = time.perf_counter()
        result = polled(site.port, until_listed)
        who = "the server" if by_server else "`learn`"
        yield (
            f"{POLLERS} clients while {who} takes in {NEW_MESSAGES:,} new messages",
            f"{result}. The list is whole after {time.perf_counter() - start:.0f} s",
        )


def after_leaving(site: Site) -> Iterator[tuple[str, str]]:
    def ask_and_leave(patience: float) -> None:
        with suppress(OSError, HTTPException):
            Client(site.port, patience).call(TEN_YEARS)

    Client(site.port).call("inbox")
    yield (
        f"{POLLERS} clients while another waits for ten years of mail",
        polled(site.port, lambda: ask_and_leave(5)),
    )
    time.sleep(1)
    before = site.cpu_seconds()
    time.sleep(3)
    yield (
        "the server's CPU time from 1 to 4 s after that client has left",
        f"{site.cpu_seconds() - before:.2f} s",
    )
    with ThreadPoolExecutor(1) as aside:
        aside.submit(ask_and_leave, 60)
        time.sleep(2)
        start = time.perf_counter()
        site.server.send_signal(signal.SIGINT)
        site.server.wait()
        yield "Ctrl-C while it is still there", f"{time.perf_counter() - start:.1f} s"


def measure(part: str, home: Path, seconds: float) -> Iterator[tuple[str, str]]:
    lines = (CORPUS / "general.jsonl").read_text("utf-8").splitlines()
    texts = random.Random(0).sample([json.loads(line)["body"] for line in lines], 1000)
    if part in ("arriving", "learning"):
        yield from while_learning(home, by_server=part == "arriving")
        return
    start = time.perf_counter()
    with served(home) as site:
        if part == "page":
            rows = len(json.loads(Client(site.port).call("inbox"))["items"])
            yield "`serve`, from its start to its first list", f"{time.perf_counter() - start:.2f} s"
            yield f"page ready, {rows} to answer", page_ready(site.port)
        elif part == "rates":
            yield "suggest over HTTP, one client", suggest_latency(site.port, texts[:300])
            yield from suggest_rates(home, site.port, texts, seconds / 20).items()
        elif part == "leaving":
            yield from after_leaving(site)
        else:
            result, errors = under_load(home, site.port, texts, seconds)
            yield f"{CLIENTS} clients for {seconds:g} s during `learn`", result
            if errors:
                sys.exit("\n".join(f"{times} times: {error}" for error, times in errors.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--messages", type=int, default=large_home.SIZE)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    print(f"| over HTTP, with {options.messages:,} messages | result |\n|---|---|")
    with tempfile.TemporaryDirectory() as kept:
        for part in options.parts or PARTS:
            with tempfile.TemporaryDirectory() as scratch:
                home = large_home.copy(options.keep or Path(kept), Path(scratch, "home"), options.messages)
                for work, result in measure(part, home, options.seconds):
                    print(f"| {work} | {result} |", flush=True)


if __name__ == "__main__":
    main()
