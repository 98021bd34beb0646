"""A message's warnings: its own, or else those of its writer's mail before or after it in the thread."""

from collections.abc import Callable
from functools import cache

from awkwardly.derive.account import Account
from awkwardly.derive.chain import unanswered_after, unanswered_before
from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.mail.subjects import split_subject
from awkwardly.ranking.warnings import is_diverted
from awkwardly.store.envelope import arriving
from awkwardly.store.intake import find_copy

FOLLOWS = "it follows a message from this address that may be a scam"
FOLLOWED = "this address followed it with a message that may be a scam"
FORWARDS_SCAM = "what it forwards may be a scam"


class Warner:
    """`message` and `reading` give those of a stored row."""

    def __init__(
        self, account: Account, message: Callable[[int], Message], reading: Callable[[int], Reading]
    ) -> None:
        self._account, self._message = account, message
        self._own = cache(lambda row: account.own_warnings(message(row), reading(row)))

    def of_stored(self, row: int) -> tuple[str, ...]:
        return self._own(row) or self._inherited(self._message(row), row) or self._led_to(row)

    def of(self, message: Message, reading: Reading) -> tuple[str, ...]:
        account = self._account
        if warnings := account.own_warnings(message, reading) or self._inherited(message, None):
            return warnings
        copy = find_copy(account.sql, account.row.id, arriving(message), message.message_id, message.text)
        return self._led_to(copy.row) if copy else ()

    def forwards_scam(self, message: Message) -> bool:
        """That is no warning of the message itself, whose writer may well need an answer."""
        quote, account = message.quote, self._account
        if not quote or not (quote.forwarded or split_subject(message.subject)[0] == "forward"):
            return False
        text, subject = quote.text, quote.subject or message.subject
        inner = Message(text, text, subject=subject, sender=quote.sender, to=message.to, date=message.date)
        return bool(account.own_warnings(inner, read(inner, account.row.owner)))

    def _inherited(self, message: Message, stored_as: int | None) -> tuple[str, ...]:
        if self._account.wrote(message):
            return ()
        for row in unanswered_before(self._account, message, stored_as):
            if self._is_same_writer(self._message(row), message) and (warnings := self._own(row)):
                return (FOLLOWS, *warnings)
        return ()

    def _led_to(self, row: int) -> tuple[str, ...]:
        """A harmless "Are you there?" comes before the request for gift cards."""
        message = self._message(row)
        for later in () if self._account.wrote(message) else unanswered_after(self._account, row):
            if not (warnings := self._own(later)):
                continue
            scam = self._message(later)
            # Whoever sends a known person's replies elsewhere need not have written that person's earlier mail.
            is_intruder = scam.reply_to != message.reply_to and is_diverted(self._account.known, scam)
            if self._is_same_writer(scam, message) and not is_intruder:
                return (FOLLOWED, *warnings)
        return ()

    def _is_same_writer(self, warned: Message, other: Message) -> bool:
        """Two may share an address: a forger and its holder, or the people for whom a tracker writes."""
        if other.machine and warned.sender.name != other.sender.name:
            return False
        return other.dmarc_failed or not self._account.known.is_forged(warned)
