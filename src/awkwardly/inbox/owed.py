"""Which conversations each list looks at, which items it opens in them, and which of those it shows."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Literal

from awkwardly import traits
from awkwardly.derive.account import Account
from awkwardly.derive.results import Results
from awkwardly.inbox.elsewhere import Elsewhere
from awkwardly.inbox.items import Item, Kind, Walker
from awkwardly.mail.machine import is_no_reply
from awkwardly.records import LeftOut, Sentence
from awkwardly.store import controls, conversations, timeline
from awkwardly.store.controls import Aside
from awkwardly.store.conversations import IN_INBOX, PERSONAL, SENT, UNANSWERED_PERSONAL, Member
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.timeline import DAY

ListName = Literal["inbox", "waiting", "todo"]
Conversation = list[Member]

# Before the window, the newest MOST_OLDER messages within REACH are read, to count what is still open there.
REACH, MOST_OLDER = 90 * DAY, 100
LOOK_BEHIND = 28 * DAY  # A new message brings back what was left open so long before it.
MOST_OPENERS = 6  # messages of one conversation, since a "+1" or a detail may follow the request
READ_AHEAD = 1500  # conversations; it bounds the readings in memory
_END_OF_TIME = 2**62
_NO_SENTENCE = Sentence("")
# For each list, the messages that it starts from within its window, and before that.
_STARTS = {"inbox": (IN_INBOX, UNANSWERED_PERSONAL), "waiting": (PERSONAL, SENT), "todo": ("1", SENT)}


@dataclass(frozen=True, slots=True)
class Row:
    """One conversation's open items for one list."""

    head: Member  # the message whose id the row bears
    items: list[Item]
    conversation: Conversation
    bounced: Sequence[str] = ()

    @property
    def due(self) -> date | None:
        return min((item.sentence.due for item in self.items if item.sentence.due), default=None)


class Owed:
    """One list of one account. With `keeps`, what was shown, is starred or is due stays on it at any age."""

    def __init__(self, results: Results, name: ListName, days: float, keeps: bool = True) -> None:
        """Mail that ended more than `days` ago is listed as on its last day."""
        self.results, self.name, self._keeps = results, name, keeps
        self._sql, self._account = results.account.sql, results.account.row
        now = int(time.time())
        _, last = timeline.span(self._sql, self._account.id) or (now, now)
        self.mail_ended = last < now - days * DAY
        self.as_of = last if self.mail_ended else now
        self.today = date.fromtimestamp(self.as_of)
        self.since = max(int(self.as_of - days * DAY), 0)
        self.left_out = LeftOut()
        self.newly_shown: set[int] = set()
        self.no_longer_shown: set[int] = set()
        self._elsewhere = Elsewhere(results, min(self.since, self.as_of - REACH))
        self._walker = Walker(results, self._elsewhere, self.today)

    def rows(self) -> Iterator[Row]:
        """For `inbox`, a row with no items is unanswered mail that needs no answer."""
        for place, conversation in enumerate(self._conversations):
            if place % READ_AHEAD == 0:
                self.read_ahead(place)
            rows = self._open_rows(conversation, self._starts)
            shown = [row for each in rows if (row := self._not_put_aside(each)) and self._stays(row)]
            if self._keeps:
                self.newly_shown |= {row.head.row for row in shown} - self._shown
                if len(shown) == len(rows):  # What is only put aside stays known, so that it can come back.
                    members = {member.row for member in conversation}
                    self.no_longer_shown |= (members & self._shown) - {row.head.row for row in shown}
            yield from shown
            if self.name == "inbox" and not rows:
                yield from self._unneeded(conversation)

    def read_ahead(self, start: int = 0) -> None:
        """Have spare cores begin to encode what the list will look at."""
        batch = self._conversations[start : start + READ_AHEAD]
        openers = ([member.row for member in reversed(self._openers(each, self._starts))] for each in batch)
        self.results.read_ahead(filter(None, openers))

    def row_of(self, message: int) -> Row:
        """What is open in a message's conversation, at any age."""
        (conversation,) = self._conversations_of([message])
        head = next(member for member in conversation if member.row == message)
        rows = filter(None, map(self._not_put_aside, self._open_rows(conversation, {message})))
        return Row(head, [item for row in rows for item in row.items], conversation)

    def is_open(self, message: int) -> bool:
        """Whether a received message is not dealt with: by an answer, by somebody else, or by a control."""
        row = self.row_of(message)
        if any(item.member.row <= message for item in row.items):
            return self.results.verdict(message).kept_out != "muted" and bool(row.head.listed)
        return row.head in self._unanswered(row.conversation) and not self._asks_in(row.head)

    def unanswered(self) -> list[Member]:
        """The received mail of the window that is neither answered nor put aside."""
        members = (member for each in self._conversations for member in self._unanswered(each))
        return [member for member in members if member.date >= self.since]

    def save(self, now: Account) -> None:
        """Store what was made, and note which rows were shown, in a later transaction."""
        self.results.save(now)
        if now.row.changed_from is None:  # While `learn` runs, a row may only seem unanswered.
            controls.note_shown(now.sql, self.name, self.newly_shown, self.no_longer_shown)

    # What a list starts from

    @cached_property
    def _shown(self) -> set[int]:
        return controls.shown(self._sql, self._account.id, self.name)

    @cached_property
    def _kept(self) -> set[int]:
        if not self._keeps:
            return set()
        snoozed = {each.row for found in self._asides.values() for each in found if each.kind == "snoozed"}
        done = {each.row for found in self._asides.values() for each in found if self._is_done(each)}
        kept = (self._shown - done) | snoozed | controls.starred(self._sql, self._account.id)
        return set(conversations.not_dealt_with(self._sql, kept))

    def _is_done(self, aside: Aside) -> bool:
        """A message may have a row of asks and one of promises. Only the inbox can tell which was meant."""
        return self.name == "inbox" and (aside.kind, aside.part) == ("done", "asks")

    @cached_property
    def _starts(self) -> set[int]:
        between, (recent, older) = (
            partial(conversations.between, self._sql, self._account.id),
            _STARTS[self.name],
        )
        return self._kept.union(
            between(self.since, _END_OF_TIME, recent),
            between(self.as_of - REACH, self.since, older, MOST_OLDER),
        )

    @cached_property
    def _conversations(self) -> list[Conversation]:
        return self._conversations_of(sorted(self._starts))

    def _conversations_of(self, rows: list[int]) -> list[Conversation]:
        return conversations.conversations(self._sql, self._account.id, self._account.addresses, rows)

    def _openers(self, conversation: Conversation, starts: set[int]) -> list[Member]:
        """The messages that are read for items."""
        first = min(member.date for member in conversation if member.row in starts)
        answered = max((member.date for member in conversation if member.is_owners_answer), default=0)
        fitting = [
            member
            for member in conversation
            if member.date >= first - LOOK_BEHIND and not member.erased and member.machine not in NO_ANSWER
            if self.name != "inbox"
            or (member.listed and not member.sent and member.date >= min(first, answered))
        ]
        latest = fitting[-MOST_OPENERS:]
        return [member for member in fitting if member in latest or member.row in self._kept]

    # The items

    def _open_rows(self, conversation: Conversation, starts: set[int]) -> list[Row]:
        openers = self._openers(conversation, starts)

        def walk(find: Callable[[Member], list[Item]]) -> list[Item]:
            found = self._walker.walk(conversation, lambda each: find(each) if each in openers else [])
            return [item for item in found if item.is_open]

        if self.name == "inbox":
            asked = [item for item in walk(self._asks_in) if not (item.repeats or item).put_off_in]
            return [Row(asked[-1].member, asked, conversation)] if asked else []
        if self.name == "waiting":
            return self._waited_for(walk(self._owed_to_owner_in), conversation)
        rows = [row for row in self._bounced(conversation, walk) if not self._reached(row)]
        promises = walk(self._owners_promises_in)
        if any(member.is_owners_answer for member in conversation):
            put_off = [(item.put_off_in, item) for item in walk(self._asks_in) if item.put_off_in]
            promises += [Item(Kind.PROMISE, reply, item.sentence) for reply, item in put_off]
        for items in (promises, walk(self._notices_in)):
            rows += [Row(items[-1].member, items, conversation)] if items else []
        return rows

    def _waited_for(self, items: list[Item], conversation: Conversation) -> list[Row]:
        if not items:
            return []
        head = ([item for item in items if item.kind is Kind.ASK] or items)[-1].member
        row = Row(head, items, conversation, self._elsewhere.bounced(head) if head.sent else ())
        if self._reached(row):
            return [row]
        self.left_out.bounced += head.date >= self.since and self._not_put_aside(row) is not None
        return []

    def _bounced(self, conversation: Conversation, walk: Callable[..., list[Item]]) -> list[Row]:
        head = next((member for member in reversed(conversation) if member.sent), None)
        if head is None or not (bounced := self._elsewhere.bounced(head)):
            return []
        asks = [item for item in walk(self._owed_to_owner_in) if item.member is head]
        return [Row(head, asks, conversation, bounced)] if asks else []

    def _reached(self, row: Row) -> bool:
        return not row.bounced or not set(self.asked(row.head)).issubset(row.bounced)

    def asked(self, sent: Member) -> list[str]:
        """Those of its recipients who could answer."""
        people = sent.recipients.split()
        return [each for each in people if each not in self._account.addresses and not is_no_reply(each)]

    def _asks_in(self, member: Member) -> list[Item]:
        if member.sent:
            return []
        verdict = self.results.verdict(member.row)
        was_shown = self.name == "inbox" and member.row in self._shown and not verdict.kept_out
        if not (verdict.needs_reply or was_shown):
            return []
        return [Item(Kind.ASK, member, each) for each in verdict.asks or [_NO_SENTENCE]]

    def _owed_to_owner_in(self, member: Member) -> list[Item]:
        if member.sent:
            asks = self.results.reading(member.row).asks if self.asked(member) else ()
            return [Item(Kind.ASK, member, each) for each in asks]
        readers = member.recipients.split()
        if member.machine or self._account.addresses.isdisjoint(readers):
            return []
        reading = self.results.reading(member.row)
        if not reading.promises or traits.is_automated(self.results.message(member.row), reading):
            return []
        if self.results.verdict(member.row).kept_out:
            return []
        return [Item(Kind.PROMISE, member, each) for each in reading.promises]

    def _owners_promises_in(self, member: Member) -> list[Item]:
        promises = self.results.reading(member.row).promises if member.sent else ()
        return [Item(Kind.PROMISE, member, each) for each in promises]

    def _notices_in(self, member: Member) -> list[Item]:
        if member.sent or not member.listed:
            return []
        reading, message = self.results.reading(member.row), self.results.message(member.row)
        if not traits.is_notice(message, reading):
            return []
        verdict = self.results.verdict(member.row)
        if verdict.kept_out:
            self._count(verdict.kept_out, member)
        if verdict.kept_out or verdict.needs_reply:
            return []
        return [Item(Kind.NOTICE, member, each) for each in reading.asks or [Sentence(message.subject)]]

    # What is shown

    def _stays(self, row: Row) -> bool:
        if any(member.date >= self.since for member in row.conversation):
            return True
        is_due = row.due is not None and row.due >= date.fromtimestamp(self.since)
        if self._keeps and (is_due or any(member.row in self._kept for member in row.conversation)):
            return True
        self.left_out.older += 1
        return False

    def _unneeded(self, conversation: Conversation) -> list[Row]:
        latest = [member for member in self._unanswered(conversation) if member.date >= self.since][-1:]
        for member in latest:
            if cause := self.results.verdict(member.row).kept_out:
                self._count(cause, member)
        return [Row(member, [], conversation) for member in latest]

    def _count(self, cause: str, member: Member) -> None:
        if member.date >= self.since:
            setattr(self.left_out, cause, getattr(self.left_out, cause) + 1)

    def _unanswered(self, conversation: Conversation) -> list[Member]:
        """The listed mail that came after the owner last answered or put aside anything in the conversation."""
        found: list[Member] = []
        for member in conversation:
            asides = [each for each in self._asides.get(member.row, ()) if each.part == "asks"]
            put_aside = any(holds(each, conversation) for each in asides)
            if member.is_owners_answer or member.flagged_answered or put_aside:
                found = []
            elif member.listed and not member.sent:
                found.append(member)
        return found

    @cached_property
    def _asides(self) -> dict[int, list[Aside]]:
        found = defaultdict(list)
        for each in controls.asides(self._sql, self._account.id):
            found[each.row].append(each)
        return found

    def _not_put_aside(self, row: Row) -> Row | None:
        """A control covers what its row held: the items up to its own message, and the promises made by then."""
        items = row.items
        for place, member in enumerate(row.conversation):
            for aside in self._asides.get(member.row, ()):
                is_of_promises = aside.part == "promises"
                if (bool(member.sent) == is_of_promises) != row.items[0].is_owners:
                    continue  # It is about what the other side owes.
                if self.name == "todo" and is_of_promises != (row.items[0].kind is Kind.PROMISE):
                    continue
                if holds(aside, row.conversation):
                    covered = partial(_covers, aside, row.conversation[: place + 1])
                    self.left_out.snoozed += (
                        aside.kind == "snoozed" and bool(items) and all(map(covered, items))
                    )
                    items = [item for item in items if not covered(item)]
        if not items:
            return None
        head = row.head if any(item.member is row.head for item in items) else items[-1].member
        return Row(head, items, row.conversation, row.bounced)


def holds(aside: Aside, conversation: Conversation) -> bool:
    """A snooze ends at its time, or as soon as somebody else writes."""
    if aside.kind != "snoozed":
        return True
    news = (each for each in conversation if each.row > aside.newest and not each.sent)
    moved = any(each.machine not in NO_ANSWER for each in news)
    return not moved and (aside.until is None or time.time() < aside.until)


def _covers(aside: Aside, up_to: Conversation, item: Item) -> bool:
    theirs = item.kind is Kind.PROMISE and not item.is_owners
    return item.member in up_to or (theirs and item.member.row <= aside.newest)
