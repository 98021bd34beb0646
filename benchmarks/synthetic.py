"""Invented present-day mailboxes of any size, for measuring speed and scale.

    python benchmarks/synthetic.py OUT 100000 [--format maildir] [--shape one-thread] [--seed 1] [--end 2026-06-30]

The same seed and end give the same bytes. Sentences are drawn from the model-written mail in corpus/messages, which
the encoder was trained on, so these mailboxes say nothing about quality.
"""

import argparse
import base64
import binascii
import heapq
import html
import json
import random
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, date, datetime
from email.utils import formatdate
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

CORPUS = Path(__file__).parents[1] / "corpus" / "messages"
SHAPES = ("ordinary", "one-thread", "equal-subjects", "one-sender", "many-recipients")
PER_DAY = 100
SHAPED = {"one-thread": 10_000, "equal-subjects": 50_000, "many-recipients": 100}  # messages, spread evenly
RECIPIENTS = 5_000
QUOTED_CHARACTERS = 6_000
KEPT_REFERENCES = 20
REPLIES = ("Thanks!", "Will do.", "Sounds good.", "Cheers!", "Works for me.", "Let me check.", "Done.")
SYLLABLES = (
    "an",
    "bel",
    "cor",
    "da",
    "el",
    "fin",
    "ga",
    "hal",
    "is",
    "jo",
    "ka",
    "lin",
    "mar",
    "no",
    "ri",
    "ta",
)


class Person(NamedTuple):
    name: str
    email: str
    answered: float  # how much of their mail the owner answers
    machine: bool = False

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


OWNER = Person("Robin Hale", "robin@work.example", 0)


class Mail(NamedTuple):
    date: float
    id: str
    sender: Person
    to: Person
    cc: tuple[Person, ...]
    subject: str
    body: str
    references: tuple[str, ...] = ()


@cache
def _texts() -> tuple[list[str], list[str], list[str]]:
    """Subjects, statements and questions."""
    files = sorted([*CORPUS.glob("work-*.jsonl"), *CORPUS.glob("personal-*.jsonl")])
    rows = [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
    found = {each for row in rows for each in re.split(r"(?<=[.?!]) |\n", row["body"]) if len(each) > 25}
    subjects = {row["subject"] for row in rows if row["subject"].isascii() and ":" not in row["subject"]}
    statements, questions = (sorted(each for each in found if each.endswith(mark)) for mark in ".?")
    return sorted(subjects - {""}), statements, questions


def person(number: int) -> Person:
    """Low numbers write most. Every third is a machine, and of the others every second is a colleague."""
    first, last = (
        "".join(SYLLABLES[digits >> shift & 15] for shift in (0, 4, 8))
        for digits in (number * 2_654_435_761 >> 7, number * 40_503 >> 3)
    )
    if number % 3 == 2:
        return Person(f"{last.title()} News", f"no-reply@{last}{number}.example", 0, machine=True)
    domain = "work.example" if number % 2 else f"{last}.example"
    answered = (0.02, 0.05, 0.1, 0.25, 0.6)[number % 5]
    return Person(f"{first.title()} {last.title()}", f"{first}.{number}@{domain}", answered)


class Writer:
    def __init__(self, size: int, shape: str, seed: int, end: float) -> None:
        self.size, self.shape, self.end = size, shape, end
        self.chance = random.Random(seed)
        self.ids = (f"<{seed}.{number}@synthetic.example>" for number in count())
        self.subjects, self.statements, self.questions = _texts()

    def mails(self) -> Iterator[Mail]:
        """In the order of their dates. Only the answers that are still to come are held in memory."""
        step, shaped = 86400 / PER_DAY, min(SHAPED.get(self.shape, 0), self.size)
        pending: list[Mail] = []
        long_thread = None
        for number in range(self.size):
            now = self.end - (self.size - number - self.chance.random()) * step
            if (number + 1) * shaped // self.size > number * shaped // self.size:
                mail = long_thread = self._shaped(now, long_thread)
                yield mail
                continue
            mail = (
                heapq.heappop(pending)._replace(date=now)
                if pending and pending[0].date <= now
                else self._new(now)
            )
            yield mail
            answered = (
                0.45 if mail.sender is OWNER else mail.sender.answered * (0.6 + ("?" in mail.body[:600]))
            )
            if self.chance.random() < answered and not mail.to.machine:
                heapq.heappush(pending, self._answer(mail, now + self.chance.lognormvariate(8.5, 1.5)))

    def raw(self, mail: Mail) -> bytes:
        headers = [
            f"From: {mail.sender}",
            f"To: {mail.to}",
            f"Subject: {mail.subject}",
            f"Date: {formatdate(mail.date, usegmt=True)}",
            f"Message-ID: {mail.id}",
            "MIME-Version: 1.0",
        ]
        if mail.sender is not OWNER:
            signature = base64.encodebytes(self.chance.randbytes(256)).decode().strip().replace("\n", "\n\t")
            headers[:0] = [
                f"Delivered-To: {OWNER.email}",
                f"Received: from out.synthetic.example by in.work.example;\n\t{formatdate(mail.date)}",
                f"DKIM-Signature: v=1; a=rsa-sha256; d=synthetic.example; s=mail;\n\tb={signature}",
            ]
        if mail.cc:
            headers.append("Cc: " + ",\n ".join(map(str, mail.cc)))
        if mail.references:
            headers += f"In-Reply-To: {mail.references[-1]}", "References: " + "\n ".join(mail.references)
        if mail.sender.machine:
            headers.append("List-Unsubscribe: <https://synthetic.example/leave>")
        return "\n".join([*headers, self._content(mail)]).encode()

    def _content(self, mail: Mail) -> str:
        """Plain text; with HTML beside it in most mail, HTML alone from some machines, and now and then a file."""
        plain, luck = _text_part("plain", mail.body), self.chance.random()
        if luck < 0.3 and not mail.sender.machine:
            return plain
        style = ' style="margin:0 0 12px;font:15px/1.5 Arial,sans-serif;color:#222"' * mail.sender.machine
        paragraphs = (html.escape(each).replace("\n", "<br>") for each in mail.body.split("\n\n"))
        page = _text_part("html", "".join(f"<p{style}>{each}</p>\n" for each in paragraphs))
        if luck < 0.3:
            return page
        both = _multipart("alternative", plain, page)
        if luck < 0.96:
            return both
        file = (
            'Content-Type: application/pdf\nContent-Disposition: attachment; filename="notes.pdf"\n'
            f"Content-Transfer-Encoding: base64\n\n{base64.encodebytes(self.chance.randbytes(20_000)).decode()}"
        )
        return _multipart("mixed", both, file)

    def _someone(self) -> Person:
        """A long tail: a few write daily, and one message in ten is from somebody who hardly ever does."""
        if self.shape == "one-sender":
            return person(3)
        if self.chance.random() < 0.1:
            return person(self.chance.randrange(self.size))
        return person(int(2000 ** self.chance.random()))

    def _text(self, sender: Person, to: Person, sentences: float) -> str:
        chosen = self.chance.choices(self.statements, k=min(int(sentences) + 1, 120))
        if self.chance.random() < 0.4:
            chosen.insert(self.chance.randint(0, len(chosen)), self.chance.choice(self.questions))
        paragraphs = (" ".join(chosen[start : start + 3]) for start in range(0, len(chosen), 3))
        return "\n\n".join([f"Hi {to.name.split()[0]},", *paragraphs, f"Best,\n{sender.name.split()[0]}"])

    def _new(self, now: float) -> Mail:
        other = self._someone()
        sender, to = (OWNER, other) if self.chance.random() < 0.1 and not other.machine else (other, OWNER)
        cc = tuple(
            self._someone() for _ in range(0 if other.machine else self.chance.choice((0, 0, 0, 1, 2, 6)))
        )
        subject = f"{self.chance.choice(self.subjects)} {self.chance.randrange(10_000)}"
        body = self._text(sender, to, self.chance.lognormvariate(2.6 if sender.machine else 1.2, 0.8))
        return Mail(now, next(self.ids), sender, to, cc, subject, body)

    def _answer(self, parent: Mail, when: float) -> Mail:
        short = self.chance.random() < 0.3
        text = (
            self.chance.choice(REPLIES)
            if short
            else self._text(parent.to, parent.sender, self.chance.random() * 4)
        )
        quote = "".join(f"> {line}\n" for line in parent.body[:QUOTED_CHARACTERS].splitlines())
        return Mail(
            when,
            next(self.ids),
            parent.to,
            parent.sender,
            parent.cc,
            f"Re: {parent.subject.removeprefix('Re: ')}",
            f"{text}\n\nOn {formatdate(parent.date)[:22]}, {parent.sender} wrote:\n{quote}",
            (*parent.references[:1], *parent.references[1:][-KEPT_REFERENCES:], parent.id),
        )

    def _shaped(self, now: float, previous: Mail | None) -> Mail:
        if self.shape == "one-thread":
            return (
                self._answer(previous, now)
                if previous
                else self._new(now)._replace(sender=person(3), to=OWNER)
            )
        if self.shape == "equal-subjects":  # half of them claim to be replies, and name no parent
            return self._new(now)._replace(subject=self.chance.choice(("Status", "Re: Status")))
        return self._new(now)._replace(cc=tuple(islice(map(person, count(10)), RECIPIENTS)))


def _text_part(kind: str, text: str) -> str:
    head = f"Content-Type: text/{kind}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable"
    return f"{head}\n\n{binascii.b2a_qp(text.encode()).decode()}\n"


def _multipart(kind: str, *parts: str) -> str:
    inside = "".join(f"--=_{kind}\n{part}" for part in parts)
    return f'Content-Type: multipart/{kind}; boundary="=_{kind}"\n\n{inside}--=_{kind}--\n'


def messages(
    size: int, shape: str = "ordinary", seed: int = 0, end: float | None = None
) -> Iterator[tuple[bool, bytes]]:
    """Whether the owner sent it, and its bytes. The mail ends at `end` (seconds since 1970), or now."""
    writer = Writer(size, shape, seed, time.time() if end is None else end)
    return ((mail.sender is OWNER, writer.raw(mail)) for mail in writer.mails())


def write_mbox(folder: Path, mail: Iterator[tuple[bool, bytes]]) -> Path:
    folder.mkdir(parents=True)
    with ExitStack() as stack:
        files = [stack.enter_context((folder / name).open("wb")) for name in ("Inbox.mbox", "Sent.mbox")]
        for sent, raw in mail:
            files[sent].write(b"From - Thu Jan  1 00:00:00 2026\n%b\n" % raw.replace(b"\nFrom ", b"\n>From "))
    return folder


def write_maildir(folder: Path, mail: Iterator[tuple[bool, bytes]]) -> Path:
    for part in ("cur", "new", "tmp", ".Sent/cur", ".Sent/new", ".Sent/tmp"):
        (folder / part).mkdir(parents=True)
    for number, (sent, raw) in enumerate(mail):
        (folder / (".Sent/cur" if sent else "cur") / f"{number}.synthetic:2,S").write_bytes(raw)
    return folder


def main() -> None:
    writers = {"mbox": write_mbox, "maildir": write_maildir}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("size", type=int, help="messages, received and sent together")
    parser.add_argument("--format", choices=writers, default="mbox")
    parser.add_argument("--shape", choices=SHAPES, default="ordinary")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--end", type=date.fromisoformat, help="the day before which the mail ends; else now")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists; name a new folder")
    end = args.end and datetime.combine(args.end, datetime.min.time(), UTC).timestamp()
    writers[args.format](args.out, messages(args.size, args.shape, args.seed, end))


if __name__ == "__main__":
    main()
