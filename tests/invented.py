"""Invented conversations, for tests of the store, triage and the commands."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import count

from mailbox_tools import as_mbox

ME = "Sam Rivera <sam@example.com>"
DANA = "Dana Okafor <dana@example.org>"
IVO = "Ivo Brandt <ivo@example.net>"
START = datetime(2024, 3, 4, 9, tzinfo=UTC)
THINGS = ["budget", "roster", "invoice", "floor plan", "survey", "contract", "agenda", "sample", "estimate"]
_numbers = count()


@dataclass
class Mail:
    body: str = "Could you send me the budget?"
    subject: str = "Budget"
    sender: str = DANA
    to: str = ME
    hours: float = 0
    headers: dict = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"m{next(_numbers)}@example.org")

    @property
    def raw(self):
        headers = {
            "From": self.sender,
            "To": self.to,
            "Subject": self.subject,
            "Date": format_datetime(START + timedelta(hours=self.hours)),
            "Message-ID": f"<{self.id}>",
        } | self.headers
        head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value is not None)
        return f"{head}\n{self.body}\n".encode()

    def answer(self, body="Will do.", *, by="header", after=1, prefix="Re", **changes):
        """A reply whose only evidence of its parent is a "header", a "quote" or its "subject"."""
        headers = {"In-Reply-To": f"<{self.id}>"} if by == "header" else {}
        if by == "quote":
            quoted = "".join(f"> {line}\n" for line in self.body.splitlines())
            body = f"{body}\n\nOn Mon, 4 Mar 2024 at 09:00, {self.sender} wrote:\n{quoted}"
        headers |= changes.pop("headers", {})
        fields = {"sender": self.to, "to": self.sender, "subject": f"{prefix}: {self.subject}"} | changes
        return Mail(body, hours=self.hours + after, headers=headers, **fields)


def write_mailbox(folder, mails):
    folder.mkdir(parents=True, exist_ok=True)
    for name, sent in (("Inbox", False), ("Sent", True)):
        if chosen := [mail.raw for mail in mails if (mail.sender == ME) == sent]:
            (folder / f"{name}.mbox").write_bytes(as_mbox(*chosen))
    return folder


def history(seed=0, days=60, each_day=3):
    """Dana is nearly always answered and Ivo never, though they write alike. Returns the mail and who was answered."""
    chance = random.Random(seed)
    mails, answered = [], set()
    for number in range(days * each_day):
        sender, thing = chance.choice([DANA, IVO]), chance.choice(THINGS)
        mail = Mail(
            f"Hi Sam,\n\nCould you look at {thing} number {number} for me?",
            f"{thing} {number}",
            sender,
            hours=24 * number / each_day,
            id=f"{seed}.{number}@example.org",
        )
        mails.append(mail)
        if sender == DANA and chance.random() < 0.9:
            by, after = chance.choice(["header", "quote", "subject"]), chance.uniform(0.1, 30)
            mails.append(mail.answer(by=by, after=after, id=f"re.{mail.id}"))
            answered.add(mail.id)
    return sorted(mails, key=lambda mail: mail.hours), answered
