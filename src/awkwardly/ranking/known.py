"""The people, domains and lists that the owner knows. A message cannot vouch for itself, so warnings ask here."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from awkwardly.mail.addresses import canonical, domain_of
from awkwardly.mail.message import Message
from awkwardly.mailboxes.source import Role
from awkwardly.ranking import lookalikes
from awkwardly.ranking.habits import Habits
from awkwardly.store import contacts, contents, intake, lookup, timeline
from awkwardly.store.accounts import BEGINNING, AccountRow
from awkwardly.store.contacts import Contact, name_words
from awkwardly.store.counters import Counters
from awkwardly.store.envelope import arriving

LIST_POSTS = 3  # received posts that show an address to be a list's
_NAME_LENGTH = 80  # characters


@dataclass(frozen=True)
class Known:
    """The owner counts as a contact, and has always been one. Make a new one when the contacts change."""

    sql: sqlite3.Connection
    account: AccountRow
    habits: Callable[[], Habits[Counters]]  # They are loaded only for mail that names a list.

    def contact(self, email: str) -> Contact | None:
        if canonical(email) in self.account.addresses:
            return Contact(canonical(email), True, BEGINNING)
        return contacts.contact(self.sql, self.account.id, email)

    def trusts(self, email: str) -> bool:
        found = self.contact(email)
        return bool(found and found.written)

    def is_colleague(self, email: str) -> bool:
        return any(lookalikes.same_holder(canonical(email), own) for own in self.account.addresses)

    def named(self, name: str) -> list[Contact]:
        """Those who bear this name, and those whose full name stands in it, as beside a title or a firm."""
        latin = lookalikes.in_latin_letters(name[:_NAME_LENGTH])
        pairs = map(" ".join, pairwise(word for word in latin.split() if name_words(word)))
        variants = {name_words(each): each for each in (name, latin, *pairs)}
        return [each for variant in variants.values() for each in self._named(variant)]

    def _named(self, name: str) -> list[Contact]:
        words = name_words(name)
        own = [each.email for each in self.account.owner if words and name_words(each.name) == words]
        return [*filter(None, map(self.contact, own)), *contacts.named(self.sql, self.account.id, name)]

    def imitated_domains(self, domain: str, even_if_known: bool = False) -> tuple[str, ...]:
        return lookalikes.imitated_among(domain, self._domains - {domain} if even_if_known else self._domains)

    @cached_property
    def _domains(self) -> frozenset[str]:
        written_to = contacts.domains_written_to(self.sql, self.account.id)
        return frozenset([*map(domain_of, self.account.addresses), *written_to])

    def with_like_mailbox(self, address: str, domains: tuple[str, ...]) -> Iterator[Contact]:
        """The contacts at these domains whose part before the @ reads the same."""
        mailboxes = lookalikes.readings_of(address.rpartition("@")[0])
        addresses = (f"{mailbox}@{domain}" for domain in domains for mailbox in mailboxes)
        return filter(None, (self.contact(each) for each in addresses if each != address))

    def is_on_list(self, message: Message) -> bool:
        """Whether its list is one that the owner reads or has written to. Any sender can add a list's headers."""
        address = canonical(message.list_address)
        if not address or address in self.account.addresses:
            return False
        habits = self.habits()
        if habits.posts_to(address) >= LIST_POSTS:
            return True
        found = self.contact(address)
        wrote_before = found and found.written and found.since < arriving(message).date
        return bool(wrote_before and not habits.has_heard_from(address))

    def is_forged(self, message: Message) -> bool:
        """A list changes the mail that it passes on, so on a known one a failed DMARC shows little."""
        return message.dmarc_failed and not self.is_on_list(message)

    def is_owners(self, message: Message) -> bool:
        if canonical(message.sender.email) not in self.account.addresses or message.forged:
            return False
        if not (message.dmarc_failed or message.relayed):
            return True
        return self.is_on_list(message) or self._was_sent(message)

    def _was_sent(self, message: Message) -> bool:
        """Whether the owner's own copy is stored too, as it is of a first post that a list sends back."""
        copy = intake.find_copy(
            self.sql, self.account.id, arriving(message), message.message_id, message.text
        )
        if copy is None or not timeline.head_of(self.sql, copy.row).sent:
            return False
        is_filed = any(each.role == Role.SENT for each in lookup.copies_of(self.sql, copy.row))
        return is_filed or not contents.load(self.sql, copy.row).list_address
