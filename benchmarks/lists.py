"""How well the three lists agree with the labels of the written threads that training holds out.

python benchmarks/lists.py [--show]     # needs the extra `lab`; --show prints every miss
"""

import argparse
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from awkwardly import Assistant
from awkwardly.lab.encoder.labelled import ASK, PROMISE, Thread
from awkwardly.lab.encoder.threads import read_threads
from awkwardly.mail.message import Address

HELD_OUT = Path(__file__).parents[1] / "corpus" / "threads" / "held-out"
LISTS = ("inbox", "waiting", "todo")
OWNER = "owner@example.com"


def labelled_lists(thread: Thread) -> tuple[set[str], set[str]]:
    """The lists that a thread belongs on, and those on which it may or may not be."""
    on, may = set(), set()
    for number, each in enumerate(thread.messages):
        sent = each.message.sender in thread.owner
        asked_on = "todo" if each.kind == "notice" else "waiting" if sent else "inbox"
        if "maybe" in each.labels or ("needs" in each.labels and ASK not in "".join(each.marks)):
            may.add(asked_on)
        for place, marks in enumerate(each.marks):
            effects = {later.effects.get((number, place)) for later in thread.messages}
            if effects & {"settles", "withdraws"}:
                continue
            if ASK in marks:
                is_put_off = "defers" in effects and asked_on == "inbox"
                (may if is_put_off or "maybe" in each.labels else on).add(asked_on)
                may |= {"todo"} if is_put_off else set()
            if PROMISE in marks:
                # Whether another's promise is made to the owner is not labelled.
                (on if sent else may).add("todo" if sent else "waiting")
    return on, may - on


def as_mail(thread: Thread, number: int) -> list[EmailMessage]:
    def named(person: Address) -> str:
        address = OWNER if person in thread.owner else person.email.replace("@", f"@d{number}.")
        return (
            f'"{re.sub(r"[^ .A-Za-zÀ-ž-]", "", person.name)}" <{address.encode("ascii", "ignore").decode()}>'
        )

    mails = []
    for place, each in enumerate(thread.messages):
        mail, message = EmailMessage(), each.message
        mail["From"], mail["To"] = named(message.sender), ", ".join(map(named, message.to))
        if message.cc:
            mail["Cc"] = ", ".join(map(named, message.cc))
        mail["Subject"] = "Re: " * bool(place) + message.subject
        mail["Date"] = format_datetime(datetime.now(UTC) - timedelta(minutes=60 - place))
        mail["Message-ID"] = f"<{number}.{place}@example.org>"
        if place:
            mail["In-Reply-To"] = mails[-1]["Message-ID"]
        mail.set_content(message.text)
        mails.append(mail)
    return mails


def shown_lists(thread: Thread, number: int) -> set[str]:
    """Each thread has a home of its own, since each has another owner."""
    with tempfile.TemporaryDirectory() as home, Assistant(Path(home), me=[OWNER]) as assistant:
        for mail in as_mail(thread, number):
            assistant.add(mail.as_bytes(), sent=OWNER in mail["From"])
        rows = assistant.inbox(only_needed=True), assistant.waiting(), assistant.todo()
        return {name for name, found in zip(LISTS, rows, strict=True) if found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true")
    show = parser.parse_args().show
    counts: Counter[tuple[str, bool, bool]] = Counter()
    threads = [each for each in read_threads(HELD_OUT) if each.language == "en"]
    for number, thread in enumerate(threads):
        (on, may), shown = labelled_lists(thread), shown_lists(thread, number)
        for name in set(LISTS) - may:
            counts[name, name in on, name in shown] += 1
            if show and (name in on) != (name in shown):
                print("missing from" if name in on else "wrongly on", name)
                for each in thread.messages:
                    print(f"  {each.message.sender.name} ({each.kind}): {' '.join(each.sentences)[:400]}")
    print(f"{len(threads)} threads")
    for name in LISTS:
        right, missed, wrong = counts[name, True, True], counts[name, True, False], counts[name, False, True]
        recall, precision = right / (right + missed), right / (right + wrong)
        print(f"{name}: recall {recall:.2f} of {right + missed}, precision {precision:.2f}")


if __name__ == "__main__":
    main()
