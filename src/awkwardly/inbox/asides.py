"""What `done`, `snooze` and `dismiss` cover."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from awkwardly.derive.results import Results
from awkwardly.inbox.items import Item, Kind
from awkwardly.store import controls, conversations
from awkwardly.store.controls import Aside
from awkwardly.store.conversations import Member
from awkwardly.store.links import NO_ANSWER


class Asides:
    """Those of one account."""

    def __init__(self, results: Results) -> None:
        self._results, self._sql = results, results.account.sql
        self.all = controls.asides(self._sql, results.account.row.id)
        self.done = {each.row for each in self.all if each.part == "asks" and each.kind != "snoozed"}
        self._by_row = defaultdict(list)
        for each in self.all:
            self._by_row[each.row].append(each)

    def holding(self, member: Member, conversation: Sequence[Member]) -> Iterator[Aside]:
        """Those on one message. A snooze ends at its time, or as soon as somebody else writes."""
        for aside in self._by_row.get(member.row, ()):
            if aside.kind != "snoozed" or not self._has_ended(aside, conversation):
                yield aside

    def _has_ended(self, snooze: Aside, conversation: Sequence[Member]) -> bool:
        if snooze.until is not None and snooze.until <= time.time():
            return True
        # A reply under a new subject begins another conversation, but is news all the same.
        later = (*conversation, *conversations.replies_to(self._sql, conversation))
        return any(
            each.row > snooze.newest and not each.sent and each.machine not in NO_ANSWER for each in later
        )

    def covering(self, item: Item, conversation: Sequence[Member]) -> Aside | None:
        """A control covers what its row held, and nothing that was asked later."""
        for member in conversation:
            for aside in self.holding(member, conversation):
                if _covers(aside, member, item, conversation) and not self._is_beside(member, item):
                    return aside
        return None

    def _is_beside(self, member: Member, item: Item) -> bool:
        """Warned mail has a row of its own, so putting that away leaves what others ask of the owner."""
        if member is item.member or member.sent or member.erased or not item.is_owners:
            return False
        return self._results.screened(member.row).kept_out == "fraud"


def _covers(aside: Aside, member: Member, item: Item, conversation: Sequence[Member]) -> bool:
    is_of_promises = aside.part == "promises"
    if (bool(member.sent) == is_of_promises) != item.is_owners:
        return False  # It is about what the other side owes.
    if item.kind is Kind.PROMISE and not item.is_owners and item.member.row <= aside.newest:
        return True  # A row of `waiting` holds the owner's asks, and the promises that came after them.
    is_same_row = not item.is_owners or is_of_promises == (item.kind is Kind.PROMISE)
    return is_same_row and conversation.index(item.member) <= conversation.index(member)
