"""A message's warnings: its own, or else those of the message that it follows up."""

from collections.abc import Callable
from functools import cache

from awkwardly.derive.account import Account
from awkwardly.derive.chain import unanswered_before
from awkwardly.encoder.reading import Reading
from awkwardly.mail.message import Message

FOLLOWS = "it follows a message from this address that may be a scam"


class Warner:
    """`message` and `reading` give those of a stored row."""

    def __init__(
        self, account: Account, message: Callable[[int], Message], reading: Callable[[int], Reading]
    ) -> None:
        self._account, self._message = account, message
        self._own = cache(lambda row: account.own_warnings(message(row), reading(row)))

    def of_stored(self, row: int) -> tuple[str, ...]:
        return self._own(row) or self._inherited(self._message(row), row)

    def of(self, message: Message, reading: Reading) -> tuple[str, ...]:
        return self._account.own_warnings(message, reading) or self._inherited(message, None)

    def _inherited(self, message: Message, stored_as: int | None) -> tuple[str, ...]:
        if self._account.wrote(message):
            return ()
        for row in unanswered_before(self._account, message, stored_as):
            if self._is_same_writer(self._message(row), message) and (warnings := self._own(row)):
                return (FOLLOWS, *warnings)
        return ()

    def _is_same_writer(self, earlier: Message, later: Message) -> bool:
        """Two may share an address: a forger and its holder, or the people for whom a tracker writes."""
        if later.machine and earlier.sender.name != later.sender.name:
            return False
        return later.dmarc_failed or not self._account.known.is_forged(earlier)
