"""Whether suggestions after `learn` are nearer the owner's real wording than before it.

    python benchmarks/voice.py MAILBOX.jsonl.xz ...

A mailbox has one message a line: `raw` (bytes as Latin-1), `sent`, `history` (true for the part to learn),
`id`, and on a reply `parent`. Each later message that got a short reply is given to an assistant that has
learned the history, and to one with an empty home.
"""

import json
import lzma
import mailbox
import sys
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from awkwardly import Assistant
from awkwardly.encoder.sentences import sentences
from awkwardly.mail.parse import parse_message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.replies.phrasings import rewords, written_words
from awkwardly.replies.reply_set import load_reply_set

SHORT = 10  # words in the reply's first sentence


def nearness(real, suggestions):
    """The best suggestion's likeness to the real words, from 0 to 1. Padding lowers it."""
    ratios = (SequenceMatcher(None, real, written_words(each.text.lower())).ratio() for each in suggestions)
    return max(ratios, default=0)


def replay(path):
    with lzma.open(path, "rt") as lines:
        rows = [row | {"raw": row["raw"].encode("latin-1")} for row in map(json.loads, lines)]
    later = {row["id"]: row["raw"] for row in rows if not row["history"] and not row["sent"]}
    with (
        TemporaryDirectory() as folder,
        Assistant(Path(folder, "a")) as before,
        Assistant(Path(folder, "b")) as after,
    ):
        (mail := Path(folder, "mail")).mkdir()
        for name, sent in (("Inbox", False), ("Sent", True)):
            box = mailbox.mbox(mail / f"{name}.mbox")
            for row in rows:
                if row["history"] and row["sent"] == sent:
                    box.add(row["raw"])
            box.close()
        after.learn(mail)
        for row in rows:
            if row["sent"] and (message := later.get(row.get("parent"))):
                core = split_courtesies(parse_message(row["raw"]).text)[1]
                real = written_words("".join(sentences(core)[:1]).lower())
                if 0 < len(real) <= SHORT:
                    yield " ".join(real), *(nearness(real, each.suggest(message)) for each in (before, after))


def report(title, pairs):
    gains = [after - before for before, after in pairs]
    print(f"{len(pairs)} {title}: {sum(g > 0 for g in gains)} nearer, {sum(g < 0 for g in gains)} further")
    for name, column in zip(("before", "after"), zip(*pairs, strict=True), strict=True):
        print(f"  {name}: nearness {fmean(column):.3f}, word for word {column.count(1) / len(column):.1%}")
    print(f"  gain {fmean(gains):.4f}, standard error {stdev(gains) / len(gains) ** 0.5:.4f}")


if __name__ == "__main__":
    results = [result for path in sys.argv[1:] for result in replay(path)]
    report("short replies", [pair for _, *pair in results])
    # With any other reply, a suggestion shares words by chance only.
    stock = [pair for real, *pair in results if any(rewords(real, intent) for intent in load_reply_set())]
    report("of them that reword an intent", stock)
