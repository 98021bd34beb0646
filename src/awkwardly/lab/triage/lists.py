"""A public mailing list as the mailbox of one who often answers on it: their posts are its sent mail."""

import csv
import re
from bisect import bisect_left
from collections import defaultdict
from email.utils import parseaddr
from pathlib import Path

from awkwardly.lab.datafiles import read_text

MOST_OWNERS = 5  # of one list, since their mailboxes overlap
POSTS = 1500  # in one mailbox
_MBOX_LINE = re.compile(rb"(?m)^(?=From \S+ .*\d{4}.*\n)")
_SENDER = re.compile(rb"(?m)^From: (.*(?:\n[ \t].*)*)")


def posts_in(mbox: Path) -> list[bytes]:
    """Each with its "From " line."""
    return _MBOX_LINE.split(mbox.read_bytes())[1:]


def write_mailboxes(lists: Path, out: Path) -> list[Path]:
    """`lists` has NAME.mbox for each list, oldest post first, and owners.tsv with the columns `list` and `owner`."""
    owners = defaultdict(list)
    for row in csv.DictReader(read_text(lists / "owners.tsv").splitlines(), delimiter="\t"):
        owners[row["list"]].append(row["owner"])
    folders = []
    for name, addresses in owners.items():
        posts = posts_in(lists / f"{name}.mbox")
        senders = [_sender(post) for post in posts]
        for number, address in enumerate(addresses[:MOST_OWNERS], 1):
            start = _busiest([place for place, sender in enumerate(senders) if sender == address])
            folders.append(out / f"{name}-{number}")
            folders[-1].mkdir(parents=True, exist_ok=True)
            for file, sent in (("Inbox.mbox", False), ("Sent.mbox", True)):
                chosen = zip(posts[start : start + POSTS], senders[start:], strict=False)
                (folders[-1] / file).write_bytes(
                    b"".join(post for post, by in chosen if (by == address) == sent)
                )
    return folders


def _sender(post: bytes) -> str:
    found = _SENDER.search(post)
    return parseaddr(found[1].decode("latin-1"))[1].lower() if found else ""


def _busiest(places: list[int]) -> int:
    """Where the stretch of posts begins that holds most of these."""
    return max(
        places, key=lambda start: bisect_left(places, start + POSTS) - bisect_left(places, start), default=0
    )
