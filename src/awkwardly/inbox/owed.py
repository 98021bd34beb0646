"""One list of one account: which conversations it looks at, and which of their open items it shows."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from typing import Literal

from awkwardly.derive.account import Account
from awkwardly.derive.chain import last_answer
from awkwardly.derive.results import Results
from awkwardly.inbox.asides import Asides
from awkwardly.inbox.elsewhere import Elsewhere
from awkwardly.inbox.items import Item, Kind
from awkwardly.inbox.opening import Opening, asked_in, may_owe_owner
from awkwardly.inbox.walking import Walker
from awkwardly.ranking.verdict import ANSWERABLE
from awkwardly.records import KeptOut, LeftOut
from awkwardly.store import controls, conversations, timeline
from awkwardly.store.conversations import IN_INBOX, PERSONAL, SENT, UNANSWERED_PERSONAL, Member
from awkwardly.store.links import NO_ANSWER
from awkwardly.store.timeline import DAY

ListName = Literal["inbox", "waiting", "todo"]
Conversation = list[Member]
Walk = Callable[[Callable[[Member], list[Item]]], list[Item]]

# Before the window, the newest MOST_OLDER messages within REACH are read, to count what is still open there.
REACH, MOST_OLDER = 90 * DAY, 100
MOST_STARRED = 500
LOOK_BEHIND = 28 * DAY  # A new message brings back what was left open so long before it.
MOST_OPENERS = 6  # messages of one conversation, since a "+1" or a detail may follow the request
MOST_ADDRESSED = 30  # earlier ones that have the owner in To or Cc
BATCH = 1500  # messages that a list starts from in one transaction; it bounds the readings in memory
_END_OF_TIME = 2**62
# For each list, the messages that it starts from within its window, and before that.
_STARTS = {
    "inbox": (IN_INBOX, UNANSWERED_PERSONAL),
    "waiting": (PERSONAL, SENT),
    "todo": (f"({SENT} OR {IN_INBOX})", SENT),
}


@dataclass(frozen=True, slots=True)
class Row:
    """One conversation's open items for one list."""

    head: Member  # the message whose id the row bears
    items: list[Item]
    conversation: Conversation
    bounced: Sequence[str] = ()
    kept_out: KeptOut | None = None

    @property
    def due(self) -> date | None:
        return min((item.sentence.due for item in self.items if item.sentence.due), default=None)


class Owed:
    """It looks back `days`. With `keeps`, what was shown, is starred or is due stays at any age.

    A list is made in batches, newest first. Each batch may have a transaction of its own, which begins with `resume`.
    """

    def __init__(self, results: Results, name: ListName, days: float, keeps: bool = True) -> None:
        self._name, self._keeps = name, keeps
        now = int(time.time())
        _, last = timeline.span(results.account.sql, results.account.row.id) or (now, now)
        self.mail_ended = last < now - days * DAY
        self.as_of = last if self.mail_ended else now
        self.today = date.fromtimestamp(self.as_of)
        self._last_mails_day = date.fromtimestamp(min(last, now))
        self.left_out = LeftOut()
        self.since = self.start_of(days)
        self.unfinished = False  # A `learn` was running or cut short, so a row may only seem unanswered.
        self._newly_shown: set[int] = set()
        self._no_longer_shown: set[int] = set()
        self._use(results)

    def _use(self, results: Results) -> None:
        self.results, self._sql, self._account = results, results.account.sql, results.account.row
        self.unfinished |= self._account.changed_from is not None
        self.asides = Asides(results)
        self._elsewhere = Elsewhere(results, self.since, self.as_of - REACH)
        # An event has passed only once later mail is stored, since mail that moves it may not be learned yet.
        self._walker = Walker(results, self._elsewhere, self._last_mails_day, self.asides.done)

    def resume(self, now: Account) -> None:
        """Go on in a later transaction, before which the account may have changed."""
        if now is not self.results.account or now.row != self._account:
            self._use(Results(now, self.results.readings))

    def start_of(self, days: float) -> int:
        return max(int(self.as_of - days * DAY), 0)

    def pending_within(self, days: float) -> list[int]:
        """Those of the `pending` messages that came in the last so many days."""
        since, (condition, _) = self.start_of(days), _STARTS[self._name]
        found = conversations.between(self._sql, self._account.id, since, _END_OF_TIME, condition)
        return [row for row in found if row in self.pending]

    def take(self, messages: Sequence[int]) -> list[Conversation]:
        """The conversations of those messages that are still `pending`. No conversation is given twice."""
        batch = self._conversations_of([row for row in messages if row in self.pending])
        for row in (*messages, *(member.row for each in batch for member in each)):
            self.pending.pop(row, None)
        return batch

    def read_ahead(self, batch: list[Conversation], everything: bool = False) -> int:
        """Have spare cores begin to encode what the list will look at, and say how many messages that is."""

        def is_read(member: Member) -> bool:
            if self._name == "waiting":
                return may_owe_owner(member, self._account.addresses)
            if self._name == "todo":
                return member.sent or member.listed
            return everything or not member.machine

        openers = (reversed(self._openers(each, self._starts)) for each in batch)
        wanted = ([each.row for each in found if is_read(each)] for found in openers)
        return self.results.read_ahead(filter(None, wanted))

    def rows(self, conversation: Conversation, everything: bool = False) -> list[Row]:
        """With `everything`, the inbox's unanswered mail that needs no answer comes too, in rows with no items."""
        rows = self._open_rows(conversation, self._starts)
        shown = [row for each in rows if (row := self._not_put_aside(each)) and self._stays(row)]
        if self._keeps:
            heads = {row.head.row for row in shown}
            self._newly_shown |= heads - self._shown
            if len(shown) == len(rows):  # What is only put aside stays known, so that it can come back.
                self._no_longer_shown |= self._shown.intersection(each.row for each in conversation) - heads
        if self._name == "waiting":
            return shown
        unneeded = [] if rows else self._unanswered(conversation)[-1:]
        if self._name == "inbox":
            unneeded += [each for each in self._warned(conversation, self.since) if each not in unneeded]
        return shown + [row for head in unneeded for row in self._unneeded(head, conversation, everything)]

    def warned_beside(self, row: Row) -> list[Member]:
        """The mail in a row's conversation that may be a scam, and so has a row of its own."""
        return self._warned(row.conversation, min(self.since, row.head.date))

    def row_of(self, message: int) -> Row:
        """What is open in a message's conversation, at any age."""
        (conversation,) = self._conversations_of([message])
        head = next(member for member in conversation if member.row == message)
        rows = filter(None, map(self._not_put_aside, self._open_rows(conversation, {message})))
        kept_out = self._opening(conversation).kept_out(head)
        items = [] if kept_out == "fraud" else [item for row in rows for item in row.items]
        return Row(head, items, conversation, kept_out=kept_out)

    def has_bounced(self, row: Row) -> bool:
        """Whether its message is the owner's, and reached none of the people whom it asks."""
        bounced = self._elsewhere.bounced(row.head) if row.head.sent else ()
        return self._reached_nobody(replace(row, bounced=bounced))

    def is_open(self, message: int) -> bool:
        """Whether a received message is not dealt with: by an answer, by somebody else, or by a control."""
        row = self.row_of(message)
        if row.kept_out == "muted" or not row.head.listed:
            return False
        if row.kept_out == "fraud":
            return not self._is_dealt_with(row.head, row.conversation)
        if any(item.member.date <= row.head.date for item in row.items):
            return True
        had_asks = bool(self._opening(row.conversation).asks_of_owner(row.head))
        return not had_asks and row.head in self._unanswered(row.conversation)

    def unanswered(self) -> list[Member]:
        """The received mail of the window that is neither answered nor put aside."""
        members = (
            member for each in self._conversations_of(self._starts) for member in self._unanswered(each)
        )
        return [member for member in members if member.date >= self.since]

    @property
    def has_news(self) -> bool:
        return bool(self.results.unsaved or self._newly_shown or self._no_longer_shown)

    def save(self, now: Account) -> None:
        """Store what was made, and note which rows were shown, in a later transaction."""
        self.results.save(now)
        if not self.unfinished:
            controls.note_shown(now.sql, self._name, self._newly_shown, self._no_longer_shown)
        self._newly_shown, self._no_longer_shown = set(), set()

    # What the list starts from

    @cached_property
    def _shown(self) -> set[int]:
        return controls.shown(self._sql, self._account.id, self._name)

    @cached_property
    def _kept(self) -> set[int]:
        if not self._keeps:
            return set()
        snoozed = {each.row for each in self.asides.all if each.kind == "snoozed"}
        starred = controls.starred(self._sql, self._account.id, MOST_STARRED)
        return set(conversations.not_dealt_with(self._sql, self._shown | snoozed | starred))

    @cached_property
    def _starts(self) -> dict[int, None]:
        """A set of rows, in the order in which they are looked at."""
        between = partial(conversations.between, self._sql, self._account.id)
        recent, older = _STARTS[self._name]
        within = between(self.since, _END_OF_TIME, recent)
        before = between(self.as_of - REACH, self.since, older, MOST_OLDER)
        return dict.fromkeys([*within, *sorted(self._kept), *before])

    @cached_property
    def pending(self) -> dict[int, None]:
        """The messages that it starts from and that are in no batch yet."""
        return dict(self._starts)

    def _conversations_of(self, rows: Collection[int]) -> list[Conversation]:
        return conversations.conversations(self._sql, self._account.id, self._account.addresses, rows)

    def _openers(self, conversation: Conversation, starts: Collection[int]) -> list[Member]:
        """The messages that are read for items."""
        first = min(member.date for member in conversation if member.row in starts)
        fitting = [
            member
            for member in conversation
            if member.date >= first - LOOK_BEHIND and not member.erased and member.machine not in NO_ANSWER
        ]
        if self._name == "inbox":  # Older mail that the owner has answered is not read again.
            answered = max((member.date for member in conversation if member.is_owners_answer), default=0)
            since = min(first, answered)
            fitting = [
                member for member in fitting if member.listed and not member.sent and member.date >= since
            ]
        if len(fitting) <= MOST_OPENERS:
            return fitting
        earlier, latest = fitting[:-MOST_OPENERS], fitting[-MOST_OPENERS:]
        # The first one from or to the owner is read too, since that is where the request mostly stands.
        owner = self._account.addresses
        own = [each for each in earlier if each.sent or not owner.isdisjoint(each.readers)]
        # In the inbox, chatter among the others must not bury a request in the middle.
        wanted = {*own[:1], *(own[-MOST_ADDRESSED:] if self._name == "inbox" else ())}
        return [member for member in earlier if member in wanted or member.row in self._kept] + latest

    # Its open items

    def _opening(self, conversation: Conversation) -> Opening:
        return Opening(self.results, conversation, self._shown if self._name == "inbox" else ())

    def _open_rows(self, conversation: Conversation, starts: Collection[int]) -> list[Row]:
        opening = self._opening(conversation)
        openers = self._openers(conversation, starts)
        if self._name == "inbox":
            openers = list(filter(self._may_be_answered, openers))
        walk = partial(self._walker.open_items, conversation, openers)
        if self._name == "waiting":
            return self._waited_for(conversation, walk(opening.owed_to_owner))
        if self._name == "inbox":
            groups = [[item for item in walk(opening.asks_of_owner) if not item.put_off_in]]
        else:
            groups = [
                walk(opening.owners_promises) + self._put_off(conversation, walk),
                walk(opening.notices),
            ]
        rows = [
            Row(max((item.member for item in items), key=conversation.index), items, conversation)
            for items in groups
            if items
        ]
        return rows + self._undelivered(conversation, walk) if self._name == "todo" else rows

    def _put_off(self, conversation: Conversation, walk: Walk) -> list[Item]:
        """An ask that the owner has put off counts as promised, even if their reply does not say so."""
        if not any(member.is_owners_answer for member in conversation):
            return []
        asks = walk(self._opening(conversation).asks_of_owner)
        return [Item(Kind.PROMISE, item.put_off_in, item.sentence) for item in asks if item.put_off_in]

    def _waited_for(self, conversation: Conversation, items: list[Item]) -> list[Row]:
        if not items:
            return []
        head = ([item for item in items if item.kind is Kind.ASK] or items)[-1].member
        row = Row(head, items, conversation, self._elsewhere.bounced(head) if head.sent else ())
        if not self._reached_nobody(row):
            return [row]
        self.left_out.bounced += head.date >= self.since and self._not_put_aside(row) is not None
        return []

    def _undelivered(self, conversation: Conversation, walk: Walk) -> list[Row]:
        head = next((member for member in reversed(conversation) if member.sent), None)
        if head is None or not (bounced := self._elsewhere.bounced(head)):
            return []
        asks = [item for item in walk(self._opening(conversation).owed_to_owner) if item.member is head]
        row = Row(head, asks, conversation, bounced)
        return [row] if asks and self._reached_nobody(row) else []

    def _reached_nobody(self, row: Row) -> bool:
        return bool(row.bounced) and set(asked_in(row.head, self._account.addresses)).issubset(row.bounced)

    # What it shows

    def _not_put_aside(self, row: Row) -> Row | None:
        covers = [self.asides.covering(item, row.conversation) for item in row.items]
        if not (items := [item for item, cover in zip(row.items, covers, strict=True) if not cover]):
            self.left_out.snoozed += any(cover and cover.kind == "snoozed" for cover in covers)
            return None
        head = row.head if any(item.member is row.head for item in items) else items[-1].member
        return replace(row, head=head, items=items)

    def _stays(self, row: Row) -> bool:
        if any(member.date >= self.since for member in row.conversation):
            return True
        is_due = row.due is not None and row.due >= date.fromtimestamp(self.since)
        if self._keeps and (is_due or any(member.row in self._kept for member in row.conversation)):
            return True
        self.left_out.older += 1
        return False

    def _unneeded(self, head: Member, conversation: Conversation, everything: bool) -> list[Row]:
        """The row of a message with nothing open, if it is wanted. Otherwise, what is kept out is counted."""
        if head.date < self.since:
            return []
        opening = self._opening(conversation)
        if everything:
            return [Row(head, [], conversation, kept_out=opening.kept_out(head))]
        belongs = opening.is_notice(head) if self._name == "todo" else self._is_personal(conversation)
        if belongs and (cause := opening.kept_out(head)):
            setattr(self.left_out, cause, getattr(self.left_out, cause) + 1)
        return []

    def _warned(self, conversation: Conversation, since: int) -> list[Member]:
        """Each address's latest warned message that is not dealt with, among the mail that the inbox reads."""
        if len(conversation) == 1 or not self._is_personal(conversation):
            return []
        recent = [each for each in conversation if each.date >= since and each.listed]
        recent = [each for each in recent if not (each.sent or each.erased or each.machine in NO_ANSWER)]
        addressed = [
            each for each in recent[:-MOST_OPENERS] if not self._account.addresses.isdisjoint(each.readers)
        ]
        read = addressed[-MOST_ADDRESSED:] + recent[-MOST_OPENERS:]
        warned = {each.sender: each for each in read if self.results.screened(each.row).kept_out == "fraud"}
        return [each for each in warned.values() if not self._is_dealt_with(each, conversation)]

    def _is_dealt_with(self, warned: Member, conversation: Conversation) -> bool:
        """Answering or putting away the honest mail of its conversation does not deal with it."""
        theirs = (each for each in conversation[conversation.index(warned) :] if each.sender == warned.sender)
        asides = (aside for each in theirs for aside in self.asides.holding(each, conversation))
        return (
            any(each.part == "asks" for each in asides)
            or last_answer(conversation, warned.sender) >= warned.date
        )

    def _is_personal(self, conversation: Conversation) -> bool:
        return any(self._may_be_answered(each) for each in conversation if not each.sent)

    def _may_be_answered(self, member: Member) -> bool:
        """Other mail needs no answer whatever it says, so the inbox saves the time of reading it."""
        return (
            not member.machine or self.results.account.ranker.habits.answers_to(member.sender) >= ANSWERABLE
        )

    def _unanswered(self, conversation: Conversation) -> list[Member]:
        """The listed mail that came after the owner last answered or put aside anything in the conversation."""
        found: list[Member] = []
        for member in conversation:
            is_put_aside = any(each.part == "asks" for each in self.asides.holding(member, conversation))
            if member.is_owners_answer or member.flagged_answered or is_put_aside:
                found = []
            elif member.listed and not member.sent:
                found.append(member)
        return found
