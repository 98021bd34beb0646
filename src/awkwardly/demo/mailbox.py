"""Writing mail.toml out as a Maildir whose newest mail has just arrived."""

import random
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime, formataddr, parseaddr
from itertools import count, cycle, repeat
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).with_name("mail.toml")
SINCE, UNTIL = 150, 5  # days ago between which recurring mail arrives
SATURDAY = 5


@dataclass(frozen=True, slots=True)
class Person:
    address: str
    opens: str = ""
    closes: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # on mail from or to them

    @property
    def header(self) -> str:
        return formataddr(parseaddr(self.address))

    def letter(self, text: str, to: "Person") -> str:
        parts = (self.opens.format(name=to.address.split()[0]), text, self.closes)
        return "\n\n".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class Letter:
    sender: Person
    date: datetime
    raw: bytes


def write_mailbox(maildir: Path, now: datetime) -> Path:
    script = tomllib.loads(SCRIPT.read_text("utf-8"))
    people = {name: Person(**facts) for name, facts in script["people"].items()}
    for folder in ("", ".Sent", ".Drafts"):
        for part in ("cur", "new", "tmp"):
            (maildir / folder / part).mkdir(parents=True)
    entries = ({"to": script["owner"]} | entry for entry in script["mail"])
    letters = (each for number, entry in enumerate(entries) for each in _letters(entry, number, people, now))
    for number, letter in enumerate(letters):
        folder = ".Sent" if letter.sender == people[script["owner"]] else ""
        (maildir / folder / "new" / f"{letter.date.timestamp():.0f}.{number}.demo").write_bytes(letter.raw)
    return maildir


def _letters(entry: dict[str, Any], seed: int, people: dict[str, Person], now: datetime) -> Iterator[Letter]:
    chance, ids = random.Random(seed), (f"<{seed}.{number}@demo.example>" for number in count())
    copied = [people[name] for name in entry.get("cc", ())]
    dates = [now - timedelta(days=entry["ago"])] if "ago" in entry else _recurring(entry, now, chance)
    for date, thread, thing in zip(dates, cycle(entry["threads"]), cycle(entry.get("things", [""]))):
        subject, *texts = (part.format(thing=thing) for part in thread)
        sender, to = people[entry["from"]], people[entry["to"]]
        earlier: list[str] = []
        quote = ""
        for text, turn in zip(texts, entry.get("turns") or repeat(None), strict=False):
            if turn:
                sender, to = (people[name] for name in turn.split(" to "))
            body = sender.letter(text, to) + quote
            headers = {
                "From": sender.header,
                "To": to.header,
                "Cc": ", ".join(each.header for each in copied if each not in (sender, to)),
                "Subject": f"Re: {subject}" if earlier else subject,
                "Date": format_datetime(date),
                "Message-ID": next(ids),
                "In-Reply-To": earlier[-1] if earlier else "",
                "References": " ".join(earlier),
                "Content-Type": "text/plain; charset=utf-8",
            }
            lines = (
                f"{name}: {value}\n"
                for name, value in (headers | sender.headers | to.headers).items()
                if value
            )
            yield Letter(sender, date, f"{''.join(lines)}\n{body}\n".encode())
            earlier.append(headers["Message-ID"])
            quoted = textwrap.indent(body, "> ", lambda _: True)
            quote = f"\n\nOn {date:%a, %d %b %Y at %H:%M}, {sender.address} wrote:\n{quoted}"
            date += timedelta(hours=entry.get("hours", 3) * chance.uniform(0.5, 1.5))
            sender, to = to, sender


def _recurring(entry: dict[str, Any], now: datetime, chance: random.Random) -> Iterator[datetime]:
    """Roughly evenly spaced, on weekdays and in working hours."""
    ago = SINCE - chance.uniform(0, entry["every"])
    while ago > entry.get("until", UNTIL):
        day = now - timedelta(days=ago + 1)
        day -= timedelta(days=2 * (day.weekday() >= SATURDAY))
        yield day.replace(hour=chance.randrange(8, 16), minute=chance.randrange(60))
        ago -= entry["every"] * chance.uniform(0.6, 1.4)
