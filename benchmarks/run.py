"""Awkwardly and its peers side by side, as the table of docs/speed.md.

    python benchmarks/run.py [PART...]     # learn, large, search, warm, start, changes, install, http, imap; or all

With AWKWARDLY_DATA it learns real mail, and otherwise invented mail. A peer that is not installed is left out.
"""

import json
import lzma
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path

import synthetic
from timing import AWKWARDLY, Cost, cost, median_seconds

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
first_search: list[Cost] = []  # of the large home, which finishes its index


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
    found["invented MIME"] = synthetic.messages(30_000)
    return {name: synthetic.write_maildir(fresh(), iter(mail)) for name, mail in found.items()}


@cache
def large_maildir() -> Path:
    return synthetic.write_maildir(fresh(), synthetic.messages(100_000))


@cache
def large() -> Path:
    """A home that has learned and indexed 100,000 messages."""
    home = fresh()
    cost(AWKWARDLY, "learn", large_maildir(), "--home", home)
    first_search.append(cost(AWKWARDLY, "search", "roof", "--home", home))
    return home


def notmuch(maildir: Path, settings: Path | None = None) -> Cost:
    settings = settings or fresh()
    settings.write_text(
        f"[database]\nmail_root={maildir}\npath={settings.parent}\n[maildir]\nsynchronize_flags=false\n"
    )
    return cost("notmuch", "new", env={"NOTMUCH_CONFIG": str(settings)})


def learn() -> Iterator[Row]:
    for name, maildir in maildirs().items():
        count = sum(path.is_file() for path in maildir.rglob("*"))
        contestants = {
            "ours": lambda maildir=maildir: cost(AWKWARDLY, "learn", maildir, "--home", fresh()),
            "stdlib loop": lambda maildir=maildir: cost(sys.executable, "-c", BODY_LOOP, maildir),
        }
        if shutil.which("notmuch"):
            contestants["`notmuch new`"] = partial(notmuch, maildir)
        peers = dict(zip(contestants, median_seconds(5, *contestants.values()), strict=True))
        ours = peers.pop("ours")
        against = "; ".join(
            f"{peer} {count / took:,.0f}/s ({took / ours:.1f}×)" for peer, took in peers.items()
        )
        yield f"`learn`, {name}, {count:,} files", f"{count / ours:,.0f}/s", against


def large_store() -> Iterator[Row]:
    for label, command in (("`learn` with nothing new", "learn"), ("`inbox`", "inbox")):
        (took,) = median_seconds(5, lambda command=command: cost(AWKWARDLY, command, "--home", large()))
        yield f"{label}, 100,000 messages", f"{took:.2f} s", ""


def search() -> Iterator[Row]:
    settings = fresh()
    has_peer = shutil.which("notmuch") and notmuch(large_maildir(), settings)
    with Assistant(large()) as assistant:
        yield "the first `search` after importing 100,000 messages", f"{first_search[0].seconds:.1f} s", ""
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
    (whole,) = median_seconds(5, partial(cost, AWKWARDLY, "search", "contract", "--home", large()))
    yield "`search contract`, whole process, 100,000 messages", f"{whole:.2f} s", ""


def changes() -> Iterator[Row]:
    """What follows an answer or a dismissal of the owner's. Each run changes the large home a little."""
    home = ("--home", large())
    with Assistant(large()) as assistant:
        sent = Path(assistant.sources()[0].location, ".Sent", "cur")
        ids = (item.id for item in assistant.inbox(only_needed=True))

        def after_answer() -> Cost:
            id = next(ids)
            (sent / f"{id}:2,S").write_bytes(assistant.draft(id, "Will do, thanks."))
            return cost(AWKWARDLY, "learn", *home)

        def after_dismissal() -> Cost:
            assistant.dismiss(next(ids))
            return cost(AWKWARDLY, "inbox", *home)

        learned, listed = median_seconds(5, after_answer, after_dismissal)
    yield "`learn` after one more answer, 100,000 messages", f"{learned:.2f} s", ""
    yield "`inbox` after a dismissal, 100,000 messages", f"{listed:.2f} s", ""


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
        lambda: cost(AWKWARDLY, "filter", *home, stdin=message),
    )
    for name, took in zip(("`suggest --text`", "`filter`"), ours, strict=True):
        against = f"`import numpy, onnxruntime` {floor:.2f} s (ours takes {took / floor:.1f} times that)"
        yield f"{name}, whole process, 100,000 messages", f"{took:.2f} s", against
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
        "search": search,
        "warm": warm,
        "start": start,
        "changes": changes,
        "install": install,
    }
    scripts = {
        "http": lambda: ["http_load.py"],
        "imap": lambda: ["imap_sync.py", next(iter(maildirs().values()))],
    }
    chosen = sys.argv[1:] or [*rows, *scripts]
    if not set(chosen) <= {*rows, *scripts}:
        sys.exit(__doc__)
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
