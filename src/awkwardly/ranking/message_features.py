"""Features of a message by itself: whom it is addressed to, and the form of its text."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Address, Message
from awkwardly.store.envelope import Envelope

READ_CHARACTERS = 3000
_ME = b"<me>"
_COUNTED = frozenset((_ME, b"you", b"your", b"i", b"me", b"my", b"we", b"our"))
_NAME_PART = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class Reader:
    """The owner, as a message would address them."""

    addresses: frozenset[str]
    first_names: tuple[str, ...]
    domains: frozenset[str]

    @classmethod
    @lru_cache(maxsize=16)
    def of(cls, owner: tuple[Address, ...]) -> "Reader":
        addresses = frozenset(canonical(address.email) for address in owner)
        names = {first_name(address).lower() for address in owner} - {""}
        return cls(addresses, tuple(sorted(names)), frozenset(each.rpartition("@")[2] for each in addresses))

    def as_anyone(self, words: list[bytes]) -> list[bytes]:
        """The words with one stand-in for the owner's names, so that what is learned holds for every owner."""
        for name in map(str.encode, self.first_names):
            if name in words:
                words = [_ME if word == name else word for word in words]
        return words

    def is_called(self, word: str) -> bool:
        """Whether a word begins like the owner's name, as most short forms such as Chris and Matt do."""
        return len(word) > 1 and any(word[:3] == name[:3] for name in self.first_names)


class Form(NamedTuple):
    to_me: float
    copied_to_me: float
    my_place: float  # among the To addresses, from 1
    to_count: float
    copied_count: float
    colleague: float
    outsiders: float  # share of the readers at another domain than the owner's
    sender_reads: float  # senders who address themselves hide the real readers
    sender_person: float
    sender_length: float
    other_reply_address: float
    to_list: float
    machine: float
    html: float
    urgent: float
    attachments: float
    is_reply: float
    is_forward: float
    subject_length: float
    subject_asks: float
    subject_digits: float
    subject_capitals: float
    greets_me: float
    greets_other: float
    names_me: float  # where, from 0 to 1
    length: float
    lines: float
    paragraphs: float
    questions: float
    first_question: float
    last_question: float
    question_to_you: float
    exclamations: float
    you: float
    first_person: float
    we: float
    links: float
    digits: float
    capitals: float
    trailing: float  # characters of signature and quotes
    quote_length: float
    quotes_me: float
    quote_asks: float
    quote_names_me: float
    depth: float
    hour: float
    weekday: float


def form(message: Message, head: Envelope, words: list[bytes], reader: Reader) -> Form:
    to, copied = head.recipients.split(), head.copied.split()
    everyone = to[:50] + copied[:50]
    text, subject, quote = message.text[:READ_CHARACTERS], message.subject[:200], message.quote
    size, count = len(text) + 1, len(words) + 1
    place = next((place for place, each in enumerate(to, 1) if each in reader.addresses), 0)
    local, _, domain = head.sender.partition("@")
    counted = list(filter(_COUNTED.__contains__, words)).count
    last_question = text.rfind("?")
    quoted = quote.text[:READ_CHARACTERS].lower() if quote else ""
    clock = head.date + 60 * message.utc_offset
    encoded = text[:500].encode()
    return Form(
        to_me=place > 0,
        copied_to_me=not reader.addresses.isdisjoint(copied),
        my_place=place,
        to_count=len(to),
        copied_count=len(copied),
        colleague=domain in reader.domains,
        outsiders=sum(each.rpartition("@")[2] not in reader.domains for each in everyone)
        / (len(everyone) or 1),
        sender_reads=head.sender in everyone,
        sender_person=len(_NAME_PART.findall(local[:60])) if local.replace(".", "").isalpha() else -1,
        sender_length=len(head.sender),
        other_reply_address=any(canonical(each.email) != head.sender for each in message.reply_to),
        to_list=bool(message.list_address),
        machine=bool(message.machine),
        html=message.html,
        urgent=message.urgent,
        attachments=len(message.attachments),
        is_reply=head.prefix == "reply",
        is_forward=head.prefix == "forward",
        subject_length=len(subject),
        subject_asks="?" in subject,
        subject_digits=_share(subject.encode(), b"0123456789"),
        subject_capitals=_share(subject.encode(), _CAPITALS),
        greets_me=reader.is_called(head.named),
        greets_other=bool(head.named) and not reader.is_called(head.named),
        names_me=words.index(_ME) / count if counted(_ME) else -1,
        length=len(text),
        lines=text.count("\n"),
        paragraphs=text.count("\n\n"),
        questions=text.count("?"),
        first_question=text.find("?"),
        last_question=-1 if last_question < 0 else size - last_question,
        question_to_you=last_question > 0 and "you" in text[max(last_question - 100, 0) : last_question],
        exclamations=text.count("!"),
        you=(counted(b"you") + counted(b"your")) / count,
        first_person=(counted(b"i") + counted(b"me") + counted(b"my")) / count,
        we=(counted(b"we") + counted(b"our")) / count,
        links=text.count("://"),
        digits=_share(encoded, b"0123456789"),
        capitals=_share(encoded, _CAPITALS),
        trailing=min(len(message.body), 3 * READ_CHARACTERS) - len(text),
        quote_length=len(quoted) if quote else -1,
        quotes_me=quote is not None and _is_reader(quote.sender, reader),
        quote_asks=quoted.count("?"),
        quote_names_me=any(name in quoted for name in reader.first_names),
        depth=len(message.references),
        hour=clock % 86400 / 3600,
        weekday=(clock // 86400 + 3) % 7,
    )


_CAPITALS = bytes(range(ord("A"), ord("Z") + 1))


def _share(text: bytes, kind: bytes) -> float:
    return 1 - len(text.translate(None, kind)) / len(text) if text else 0


def _is_reader(person: Address, reader: Reader) -> bool:
    return canonical(person.email) in reader.addresses or first_name(person).lower() in reader.first_names
