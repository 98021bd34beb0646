"""Why a message may be a scam. Each sign has a weight, and the owner hears of them only if they add up to ALARM."""

import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

from awkwardly import traits
from awkwardly.encoder.reading import Reading
from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.addresses import canonical, domain_of, first_address
from awkwardly.mail.message import Message
from awkwardly.ranking.lookalikes import (
    WORDS,
    imitates_address,
    imitates_domain,
    is_provider,
    organisation,
    same_holder,
)
from awkwardly.store import contacts
from awkwardly.store.accounts import BEGINNING, AccountRow
from awkwardly.store.contacts import Contact, name_words
from awkwardly.store.timeline import DAY

SLIGHT, DOUBTFUL, GRAVE, ALARM = 1, 2, 3, 4
NEW_FOR = 30 * DAY  # One answer to a forger must not make their address a trusted one.
_LOOKED_AT = 3000  # characters


class Sign(NamedTuple):
    weight: int
    text: str = ""


_NO_SIGN = Sign(0)


def warnings(
    sql: sqlite3.Connection, account: AccountRow, message: Message, reading: Reading
) -> tuple[str, ...]:
    known = _Known(sql, account, message.date or int(time.time()))
    sender = known.contact(message.sender.email)
    trusted = bool(sender and sender.written)
    signs = [
        _forgery(message, trusted, known),
        _diversion(message, trusted, known),
        _wording(message, reading, trusted),
    ]
    signs.insert(0, _imitation(message, sender, known, ALARM - sum(sign.weight for sign in signs)))
    if sum(sign.weight for sign in signs) < ALARM:
        return ()
    return tuple(sign.text for sign in signs if sign.text)


def is_diverted(sql: sqlite3.Connection, account: AccountRow, message: Message) -> bool:
    """Whether it is in a known person's name, and a reply would go to a stranger. That alone is no alarm."""
    known = _Known(sql, account, message.date or int(time.time()))
    sender = known.contact(message.sender.email)
    return bool(sender and sender.written) and _diversion(message, True, known).weight > SLIGHT


@dataclass(frozen=True, slots=True)
class _Known:
    """The owner's contacts, and the owner, who has always been one."""

    sql: sqlite3.Connection
    account: AccountRow
    now: int

    def contact(self, email: str) -> Contact | None:
        if canonical(email) in self.account.addresses:
            return Contact(canonical(email), True, BEGINNING)
        return contacts.contact(self.sql, self.account.id, email)

    def named(self, name: str) -> list[Contact]:
        words = name_words(name)
        own = [each.email for each in self.account.owner if words and name_words(each.name) == words]
        return [*filter(None, map(self.contact, own)), *contacts.named(self.sql, self.account.id, name)]

    def imitated_domain(self, domain: str) -> str | None:
        known = [
            *map(domain_of, self.account.addresses),
            *contacts.domains_written_to(self.sql, self.account.id),
        ]
        if organisation(domain) in map(organisation, known):
            return None
        return next((each for each in known if imitates_domain(domain, each)), None)


def _imitation(message: Message, sender: Contact | None, known: _Known, lacking: int) -> Sign:
    """`lacking` is the weight that the other signs lack for an alarm."""
    address, name = canonical(message.sender.email), message.sender.name
    since = min(sender.since, known.now) if sender else known.now
    answered, is_new = bool(sender and sender.written), known.now - since < NEW_FOR
    if not address or (answered and not is_new):
        return _NO_SIGN
    shown = known.contact(first_address(name).email) if "@" in name else None
    if shown and shown.written and not same_holder(address, shown.address):
        return Sign(
            DOUBTFUL if message.list_address else GRAVE, f"it shows {shown.address}, but is from {address}"
        )
    namesakes = [each for each in known.named(name) if each.since < since and each.address != address]
    if twin := next((each for each in namesakes if imitates_address(address, each.address)), None):
        weight = ALARM if twin.written and is_new and not (answered or message.list_address) else DOUBTFUL
        return Sign(weight, f"{address} looks like {twin.address}, but is another address")
    if (
        lacking > DOUBTFUL
    ):  # The signs below could not raise one, and comparing with every known domain is slow.
        return _NO_SIGN
    if not answered and (domain := known.imitated_domain(domain_of(address))):
        return Sign(DOUBTFUL, f"{domain_of(address)} looks like {domain}, but is another domain")
    # Lists and notifications put a person's name on an address of their own.
    if is_new and not (message.machine or message.list_address):
        usual = next((each for each in namesakes if each.written), None)
        if usual and not any(same_holder(address, each.address) for each in namesakes):
            weight = DOUBTFUL if len(name_words(name)) > 1 else SLIGHT
            return Sign(weight, f"you know {name} as {usual.address}, but this is from {address}")
    return _NO_SIGN


def _forgery(message: Message, trusted: bool, known: _Known) -> Sign:
    if not message.dmarc_failed:
        return _NO_SIGN
    address = canonical(message.sender.email)
    text = f"your mail server found that {domain_of(address)} did not send it (DMARC failed)"
    if not message.forged:
        return Sign(SLIGHT, text)
    if any(same_holder(address, own) for own in known.account.addresses):
        return Sign(ALARM, text)
    return Sign(GRAVE if trusted else DOUBTFUL, text)


def _diversion(message: Message, trusted: bool, known: _Known) -> Sign:
    address, signs = canonical(message.sender.email), [_NO_SIGN]
    readers = {canonical(each.email) for each in (*message.to, *message.cc)}
    for target in (canonical(each.email) for each in message.reply_to if each.email):
        if same_holder(target, address) or target in (message.list_address, *readers):
            continue
        if (found := known.contact(target)) and found.written:
            continue
        text = f"replies would go to {target}, not to {address}"
        if imitates_address(target, address) and trusted:
            signs.append(Sign(GRAVE, text))
        else:  # A help desk answers from one domain and listens at another, but not at a free mailbox.
            private = is_provider(domain_of(target)) and not message.machine
            signs.append(Sign(DOUBTFUL if private or (trusted and not message.machine) else SLIGHT, text))
    return max(signs)


def _wording(message: Message, reading: Reading, trusted: bool) -> Sign:
    manner = "it is worded like a scam that is after money, codes or passwords"
    if reading.scam >= (traits.SCAM_FROM_KNOWN if trusted else traits.SCAM):
        return Sign(ALARM, manner)
    if reading.scam >= traits.SCAM_LIKELY:
        return Sign(GRAVE, manner)
    words = terms(f"{message.subject} {message.text[:_LOOKED_AT]}")
    if reading.scam >= traits.SCAM_HINT or not words.isdisjoint(word_lists(WORDS)["valuables"]):
        return Sign(DOUBTFUL, "it may be after money, codes or passwords")
    return Sign(SLIGHT) if reading.asks or traits.has_stakes(reading) else _NO_SIGN
