"""Awkwardly and its peers side by side, as the table of docs/speed.md.

    python benchmarks/run.py [PART...] [--keep DIR] [--messages 100000]

The parts are learn, large, far, search, forget, evaluate, mcp, warm, start, changes, install, http, thunderbird and
imap; without any, all. With --keep, the large home is kept, and later runs start from a copy of it.
With AWKWARDLY_DATA it learns real mail, and otherwise invented mail. A peer that is not installed is left out.
"""

import argparse
import asyncio
import json
import lzma
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, partial
from itertools import islice
from pathlib import Path

import large_home
import synthetic
from timing import AWKWARDLY, Cost, cost, median_seconds, medians

from awkwardly import Assistant
from awkwardly.mail.parse import parse_message

HERE = Path(__file__).parent
DATA = Path(os.environ.get("AWKWARDLY_DATA", HERE / "no-data"))
ENRON = "germany-c"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BODY_LOOP = """
import email, email.policy, mailbox, sys
read = lambda file: email.message_from_binary_file(file, policy=email.policy.default)
inbox = mailbox.Maildir(sys.argv[1], factory=read)
for folder in (inbox, inbox.get_folder("Sent")):
    for message in folder:
        try:
            message.get_body(("plain", "html")).get_content()
        except (AttributeError, LookupError):
            pass
"""
# Ours, and the same in notmuch's syntax: rare and common words, phrases and operators.
QUERIES = {
    "roof": "roof",
    "contract": "contract",
    "the": "the",
    "invoice friday": "invoice friday",
    '"let me know"': '"let me know"',
    "subject:meeting": "subject:meeting",
    "report has:attachment": "report tag:attachment",
    "thanks after:2020": "thanks date:2020..",
}
Row = tuple[str, str, str]
scratch = tempfile.TemporaryDirectory()
options = argparse.Namespace(keep=Path(scratch.name))


def fresh() -> Path:
    return Path(tempfile.mkdtemp(dir=scratch.name)) / "new"


@cache
def maildirs() -> dict[str, Path]:
    found = {}
    if (DATA / "maildir").is_dir():
        files = sorted(path for path in (DATA / "maildir" / ENRON).rglob("*") if path.is_file())
        found["Enron"] = [("sent" in path.parent.name, path.read_bytes()) for path in files]
    for path in DATA.glob("bench/mailboxes/list-*.jsonl.xz"):
        with lzma.open(path, "rt") as lines:
            found["a mailing list"] = [
                (row["sent"], row["raw"].encode("latin-1")) for row in map(json.loads, lines)
            ]
    found["invented MIME"] = synthetic.messages(min(30_000, options.messages))
    return {name: synthetic.write_maildir(fresh(), iter(mail)) for name, mail in found.items()}


def large() -> Path:
    """A new copy of a home that has learned many messages."""
    return large_home.copy(options.keep, fresh(), options.messages)


def notmuch(maildir: Path, settings: Path | None = None) -> Cost:
    settings = settings or fresh()
    settings.write_text(
        f"[database]\nmail_root={maildir}\npath={settings.parent}\n[maildir]\nsynchronize_flags=false\n"
    )
    return cost("notmuch", "new", env={"NOTMUCH_CONFIG": str(settings)})


def learn() -> Iterator[Row]:
    def learn_and_index(maildir: Path) -> Cost:
        home = ("--home", fresh())
        learned, indexed = cost(AWKWARDLY, "learn", maildir, *home), cost(AWKWARDLY, "search", "roof", *home)
        ready.append(learned.seconds)
        return learned._replace(seconds=learned.seconds + indexed.seconds)

    for name, maildir in maildirs().items():
        count, ready = sum(path.is_file() for path in maildir.rglob("*")), []
        contestants = {
            "ours": partial(learn_and_index, maildir),
            "stdlib loop": partial(cost, sys.executable, "-c", BODY_LOOP, maildir),
        }
        if shutil.which("notmuch"):
            contestants["`notmuch new`"] = partial(notmuch, maildir)
        peers = dict(zip(contestants, median_seconds(3, *contestants.values()), strict=True))
        ends = {"a ready inbox": statistics.median(ready), "a finished index": peers.pop("ours")}
        for end, ours in ends.items():
            against = "; ".join(
                f"{peer} {count / took:,.0f}/s ({took / ours:.1f}×)" for peer, took in peers.items()
            )
            yield f"`learn` to {end}, {name}, {count:,} files", f"{count / ours:,.0f}/s", against


def large_store() -> Iterator[Row]:
    """Whole processes. The first use of a list or of `search` has mail to read or to index."""
    with Assistant(home := large()) as assistant:
        row = assistant.inbox(only_needed=True)[0].id
    for command in ("learn", "inbox", "waiting", "todo", "search contract", f"snooze {row} monday"):
        run = partial(cost, AWKWARDLY, *command.split(), "--home", home)
        first, (later,) = run(), medians(7, run)
        yield (
            f"`{command.replace(row, 'ID')}`, large home",
            f"{later}; the first time {first.seconds:.2f} s",
            "",
        )


def far() -> Iterator[Row]:
    """The time until the usual window's rows appear, before and after that window has been listed once."""
    home = ("--home", large())
    for command in ("inbox --all", "waiting"):
        run = partial(cost, AWKWARDLY, *command.split(), "--days", 3650, *home, to_first_output=True)
        first, (later,) = run(), medians(5, run)
        result = f"{later.first_output:.2f} s; the first time {first.first_output:.2f} s"
        yield f"first rows of `{command} --days 3650`, large home", result, ""


def forget() -> Iterator[Row]:
    """Senders by how much they write, while another writer changes a row ten times a second."""
    for rank in (20, min(500, options.messages // 20)):
        home, waits = large(), []
        cost(AWKWARDLY, "search", "roof", "--home", home)
        with closing(sqlite3.connect(home / "awkwardly.db")) as sql:
            by_count = "SELECT sender, count(*) FROM messages GROUP BY sender ORDER BY 2 DESC"
            sender, count = sql.execute(by_count).fetchall()[rank]
        with Assistant(home) as other, ThreadPoolExecutor(1) as aside:
            row = next(each.id for each in other.inbox() if each.sender != sender)
            forgetting = aside.submit(cost, AWKWARDLY, "forget", sender, "--home", home)
            while not forgetting.done():
                waits.append(timeit.timeit(partial(other.done, row), number=1))
                time.sleep(0.1)
        result = f"{forgetting.result()}; another writer waits {max(waits):.1f} s at most"
        yield f"`forget` the sender of {count} messages, large home", result, ""


def evaluate() -> Iterator[Row]:
    yield "`evaluate`, large home", str(cost(AWKWARDLY, "evaluate", "--json", "--home", large())), ""


def mcp() -> Iterator[Row]:
    """Over standard input and output, as an agent calls them."""
    from mcp import Client, StdioServerParameters

    async def timed(home: Path) -> list[Row]:
        command = ["mcp", "--allow-drafts", "--home", str(home)]
        started = time.perf_counter()
        async with Client(
            StdioServerParameters(command=AWKWARDLY, args=command, env=dict(os.environ))
        ) as agent:
            rows = [("`mcp`, until it answers", f"{time.perf_counter() - started:.2f} s", "")]
            for tool, arguments in calls.items():
                times = []
                for _ in range(8):
                    started = time.perf_counter()
                    answer = await agent.call_tool(tool, arguments)
                    times.append(1000 * (time.perf_counter() - started))
                    if answer.is_error:
                        sys.exit(f"{tool} failed: {answer.content}")
                result = f"{statistics.median(times[1:]):.0f} ms; the first time {times[0]:,.0f} ms"
                rows.append((f"MCP `{tool}`, large home", result, ""))
        return rows

    with Assistant(home := large()) as assistant:
        row = {"id": assistant.inbox(only_needed=True)[0].id}
    calls = {
        "inbox": {},
        "waiting": {},
        "todo": {},
        "search": {"query": "contract"},
        "thread": row,
        "suggest": row,
    }
    calls |= {"snooze": row | {"when": "monday"}, "done": row}
    yield from asyncio.run(timed(home))


def search() -> Iterator[Row]:
    settings = fresh()
    has_peer = shutil.which("notmuch") and notmuch(
        large_home.maildir(options.keep, options.messages), settings
    )
    with Assistant(large()) as assistant:
        assistant.search("roof")  # It finishes the index.
        for ours, theirs in QUERIES.items():
            took = statistics.median(timeit.repeat(partial(assistant.search, ours), number=1, repeat=15))
            against = ""
            if has_peer:
                command = ("notmuch", "search", "--limit=50", theirs)
                (peer,) = median_seconds(5, partial(cost, *command, env={"NOTMUCH_CONFIG": str(settings)}))
                against = f"`notmuch search --limit=50`, whole process, {1000 * peer:.0f} ms"
            yield (
                f"`search`, warm, {len(assistant.search(ours))} hits of `{ours}`",
                f"{1000 * took:.1f} ms",
                against,
            )


def changes() -> Iterator[Row]:
    """What follows an answer or a dismissal of the owner's."""
    with Assistant(large()) as assistant:
        home = ("--home", assistant.home)
        sent = Path(assistant.sources()[0].location, ".Sent", "cur")
        ids = (item.id for item in assistant.inbox(only_needed=True))

        def after_answer() -> Cost:
            id = next(ids)
            (sent / f"answer.{id}:2,S").write_bytes(assistant.draft(id, "Will do, thanks."))
            return cost(AWKWARDLY, "learn", *home)

        def after_dismissal() -> Cost:
            assistant.dismiss(next(ids))
            return cost(AWKWARDLY, "inbox", *home)

        learned, listed = median_seconds(5, after_answer, after_dismissal)
        for answer in list(sent.glob("answer.*")):  # The Maildir may be kept.
            answer.unlink()
    yield "`learn` after one more answer, large home", f"{learned:.2f} s", ""
    yield "`inbox` after a dismissal, large home", f"{listed:.2f} s", ""


def warm() -> Iterator[Row]:
    maildir = next(iter(maildirs().values()))
    unseen = [
        raw for sent, raw in synthetic.messages(1500, seed=7) if not sent and not parse_message(raw).machine
    ]
    times = []
    with Assistant(fresh()) as assistant:
        assistant.learn(maildir)
        for raw in unseen:
            started = time.perf_counter()
            assistant.triage(raw), assistant.suggest(raw)
            times.append(1000 * (time.perf_counter() - started))
    median, tail = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    peer = statistics.median(language_model([parse_message(raw).text for raw in islice(unseen, 7)]))
    against = f"SmolLM2-135M, three replies in a batch: {peer:,.0f} ms ({peer / median:.0f}×)"
    yield "triage and suggest, warm", f"median {median:.1f} ms, p99 {tail:.1f} ms", against


def language_model(texts: list[str]) -> Iterator[float]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(LANGUAGE_MODEL)
    model = AutoModelForCausalLM.from_pretrained(LANGUAGE_MODEL, dtype=torch.float32)
    for text in texts:
        started = time.perf_counter()
        turns = [{"role": "user", "content": f"Write a short reply to this email.\n\n{text}"}]
        prompt = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        model.generate(**prompt, max_new_tokens=24, do_sample=True, num_return_sequences=3)
        yield 1000 * (time.perf_counter() - started)


def start() -> Iterator[Row]:
    message = fresh()
    message.write_bytes(next(raw for sent, raw in synthetic.messages(50, seed=7) if not sent))
    home = ("--home", large())
    floor, helped, *ours = median_seconds(
        9,
        lambda: cost(sys.executable, "-c", "import numpy, onnxruntime"),
        lambda: cost(AWKWARDLY, "--help"),
        lambda: cost(AWKWARDLY, "suggest", "--text", "Could you send me the slides by Friday?", *home),
        lambda: cost(AWKWARDLY, "suggest", "--text", "Kannst du mir bis Freitag die Folien schicken?", *home),
        lambda: cost(AWKWARDLY, "filter", *home, stdin=message),
    )
    for name, took in zip(("`suggest --text`", "the same in German", "`filter`"), ours, strict=True):
        against = f"`import numpy, onnxruntime` {floor:.2f} s (ours takes {took / floor:.1f} times that)"
        yield f"{name}, whole process, large home", f"{took:.2f} s", against
    yield "`--help`", f"{helped:.2f} s", ""


def install() -> Iterator[Row]:
    target = fresh()
    cost(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--target",
        target,
        "-c",
        HERE.parent / "constraints.txt",
        HERE.parent,
    )
    size = sum(path.stat().st_size for path in target.rglob("*") if path.is_file())
    yield "default install", f"{size / 1e6:.0f} MB", ""


def main() -> None:
    rows = {
        "learn": learn,
        "large": large_store,
        "far": far,
        "search": search,
        "forget": forget,
        "evaluate": evaluate,
        "mcp": mcp,
        "warm": warm,
        "start": start,
        "changes": changes,
        "install": install,
    }
    scripts = {
        "http": lambda: ["http_load.py", "--keep", options.keep, "--messages", str(options.messages)],
        "thunderbird": lambda: ["thunderbird_host.py"],
        "imap": lambda: ["imap_sync.py", next(iter(maildirs().values()))],
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--messages", type=int, default=large_home.SIZE, help="in the large home")
    chosen = parser.parse_args(namespace=options).parts or [*rows, *scripts]
    if not set(chosen) <= {*rows, *scripts}:
        sys.exit(__doc__)
    print(f"The large home has {options.messages:,} messages.\n")
    print("| work | Awkwardly | peer, and how much faster we are |\n|---|---|---|")
    for part in filter(rows.__contains__, chosen):
        for row in rows[part]():
            print(f"| {' | '.join(row)} |", flush=True)
    for part in filter(scripts.__contains__, chosen):
        script, *arguments = scripts[part]()
        print(flush=True)
        subprocess.run([sys.executable, HERE / script, *arguments], check=False)


if __name__ == "__main__":
    with scratch:
        main()
