"""Fuzz the readers of days, addresses, search queries, the time of a snooze, calendars and replies, with atheris.

python fuzz/short_texts.py days|lookalikes|queries|snoozes|calendars|replies [-max_total_time=120] [CORPUS_FOLDER]

Inputs are made of any text and of the words that the reader knows. Now and then one is repeated to LONG characters,
on which a reader that takes more than linear time runs into the timeout.
"""

import re
import sqlite3
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

import atheris

with atheris.instrument_imports(include=["awkwardly"]):
    from awkwardly.encoder.addressee import is_to_others
    from awkwardly.encoder.due import alternative_days, due_in
    from awkwardly.encoder.passage import passage_of
    from awkwardly.encoder.reading import UNREAD
    from awkwardly.errors import InputError
    from awkwardly.inbox.when import snoozed_until
    from awkwardly.mail.addresses import first_address
    from awkwardly.mail.calendar import read_scheduling
    from awkwardly.mail.message import Address, Message
    from awkwardly.ranking.lookalikes import imitates_address, imitates_domain, same_holder
    from awkwardly.replies.english.options import offered
    from awkwardly.replies.english.premises import bears_out
    from awkwardly.replies.reply_set import load_reply_set
    from awkwardly.replies.secrets import gives_secret_to_list, holds_secret
    from awkwardly.starter import FOLDER
    from awkwardly.store import database
    from awkwardly.store.contacts import name_words
    from awkwardly.store.search import excerpts, index
    from awkwardly.store.search.query import parse

LONG, LONG_ONE_IN, TIMEOUT_SECONDS = 50_000, 256, 3
SIGNS = [*" ,.:/-@\"*'0123456789", "12", "30", "2027", "9999"]
DAY_WORDS = {
    path.parent.name: sorted(set(re.findall(r"[^\W\d_]+", path.read_text("utf-8"))))
    for path in sorted(FOLDER.glob("languages/*/dates.toml"))
}
ADDRESS_WORDS = ["xn--", "example", "examp1e", "gmail.com", "co.uk", "rn", "а", "例", "<", ">", "(", " via "]
QUERY_WORDS = [
    "from:",
    "to:",
    "subject:",
    "before:",
    "after:",
    "has:",
    "attachment",
    "OR",
    "NEAR(",
    "屋",
    "é",
]
SNOOZE_WORDS = [
    "at ",
    "in ",
    "pm",
    "noon",
    "tonight",
    "hours",
    "monday",
    "march",
    "next week",
    "9999-12-31",
    "0001-01-01",
    "t",
    "23:59",
    "z",
    "+",
]
CALENDAR_WORDS = [
    *(f"\n{edge}:{name}\n" for edge in ("BEGIN", "END") for name in ("VEVENT", "VTIMEZONE", "STANDARD")),
    "\nMETHOD:", "REQUEST", "CANCEL", "REPLY", "\nUID:", "\nSEQUENCE:", "\nATTENDEE;PARTSTAT=", "\nRECURRENCE-ID",
    "\nDTSTART", "\nDTSTART:20270301T090000Z\n", "\nDTSTART;TZID=Z:99991231T235959\n", ":00010101", "\nDTEND",
    "\nTZID:Z\n", ";TZID=Europe/Berlin", "\nTZOFFSETTO:+", "\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=", ";UNTIL=",
]  # fmt: skip
REPLY_WORDS = [
    "or",
    "is it",
    "I can't",
    "between",
    "Friday",
    "when",
    "ever",
    "Ines",
    "password",
    "Street",
    "?",
    "\n",
]

Chance = atheris.FuzzedDataProvider
STORE = sqlite3.connect(":memory:")
STORE.create_function("nameless", 1, str)
STORE.executescript("".join(step.read_text("utf-8") for step in database.MIGRATIONS))


def text_of(chance: Chance, words: list[str]) -> str:
    pieces: list[Callable[[], str]] = [
        lambda: chance.PickValueInList(words),
        lambda: chance.PickValueInList(words) + " ",
        lambda: chance.PickValueInList(SIGNS),
        lambda: chance.ConsumeUnicodeNoSurrogates(4),
    ]
    text = "".join(chance.PickValueInList(pieces)() for _ in range(chance.ConsumeIntInRange(1, 16)))
    return text * (LONG // len(text)) if text and zlib.crc32(text.encode()) % LONG_ONE_IN == 0 else text


def days(chance: Chance) -> None:
    language = chance.PickValueInList(list(DAY_WORDS))
    written = date(1970, 1, 1) + timedelta(chance.ConsumeIntInRange(0, 99_000))
    sentence = text_of(chance, DAY_WORDS[language])
    assert (due_in(sentence, written, language) or written) >= written
    assert all(each in sentence for each in alternative_days(sentence, language))


def lookalikes(chance: Chance) -> None:
    one, change = text_of(chance, ADDRESS_WORDS), text_of(chance, ADDRESS_WORDS)[:20]
    name_words(one), first_address(one)
    for other in (change + one, one + change, "example.com"):
        imitates_domain(one, other), imitates_address(one, other), imitates_address(f"a@{other}", f"a@{one}")
    assert same_holder(one, one) and not imitates_domain(one, one) and not imitates_address(one, one)


def queries(chance: Chance) -> None:
    typed = text_of(chance, QUERY_WORDS)
    query, messages = parse(typed), [Message(body=typed, text=typed, subject=typed[:1000])]
    assert index.best(STORE, query, None, 10) == []
    for shown in (*excerpts.subjects(query, messages), *excerpts.snippets(query, messages)):
        assert all(0 <= each.start < each.end <= len(shown.text) for each in shown.matches)


def snoozes(chance: Chance) -> None:
    now = datetime(2027, 1, 1) + timedelta(minutes=chance.ConsumeIntInRange(0, 10**6))
    with suppress(InputError):
        until = snoozed_until(text_of(chance, SNOOZE_WORDS), now)
        assert until is None or until > now.astimezone()


def calendars(chance: Chance) -> None:
    parts = "".join(text_of(chance, CALENDAR_WORDS) for _ in range(4))
    read_scheduling(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{parts}\nEND:VEVENT\nEND:VCALENDAR".encode(), "", "")


def replies(chance: Chance) -> None:
    text, readers = text_of(chance, REPLY_WORDS), (Address("ines@example.org"), Address("sam@example.com"))
    holds_secret(text, text), gives_secret_to_list(text, text)
    is_to_others(passage_of(Message(text=text, to=readers), readers[1:]))
    assert sum(bears_out(text, each.name) for each in load_reply_set())
    assert len(offered(replace(UNREAD, text=text[:380]), 1.0)) != 1


if __name__ == "__main__":
    target = {each.__name__: each for each in (days, lookalikes, queries, snoozes, calendars, replies)}[
        sys.argv.pop(1)
    ]
    atheris.Setup(
        [sys.argv[0], f"-timeout={TIMEOUT_SECONDS}", *sys.argv[1:]], lambda data: target(Chance(data))
    )
    atheris.Fuzz()
