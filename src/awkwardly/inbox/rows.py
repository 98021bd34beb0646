"""From a list's open items to the records that the owner sees."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from awkwardly.derive.account import Account
from awkwardly.derive.results import Results
from awkwardly.derive.stages import MANNER
from awkwardly.inbox.belief import MOST_JUDGED, warnings_behind
from awkwardly.inbox.items import Item, Kind, sentences_of
from awkwardly.inbox.opening import asked_in
from awkwardly.inbox.owed import Owed, Row
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Address, Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.records import (
    InboxItem,
    Person,
    Sentence,
    Suggestions,
    ThreadMessage,
    TodoItem,
    WaitingItem,
)
from awkwardly.replies.nudge import nudge
from awkwardly.replies.silence import WARNED
from awkwardly.store import conversations, timeline
from awkwardly.store.envelope import short_id
from awkwardly.store.lookup import PROMISED
from awkwardly.store.timeline import DAY

PREVIEW_CHARACTERS = 200
BARE_PROMISE = 16  # bytes, so that a few Chinese or Japanese characters count for more
DEFAULT_DELAY = 3 * DAY
LEAST_DELAY = DAY // 2  # someone who answers in minutes is not overdue after an hour


def inbox_item(owed: Owed, row: Row, always_suggest: bool = True) -> InboxItem:
    results, head, habits = owed.results, row.head, owed.results.account.ranker.habits
    message, verdict = results.message(head.row), results.verdict(head.row)
    outlines = [results.outline(each) for each in {item.member.row for item in row.items}]
    delay = habits.usual_delay(head.sender, mine=True)
    late = bool(row.items) and delay is not None and _is_late(owed, head.date, delay)
    sensitive = any(each.sensitive for each in outlines)
    return InboxItem(
        id=short_id(head.key),
        account=results.account.row.name,
        message_id=message.message_id,
        sender=message.sender.email,
        sender_name=message.sender.name,
        subject=message.subject,
        date=moment(head.date),
        preview=_preview(message),
        reply=verdict.reply,
        forward=verdict.forward,
        needs_reply=bool(row.items),
        reasons=verdict.reasons,
        suggestions=results.suggestions(head.row) if row.items or always_suggest else Suggestions(),
        warnings=warnings_behind(results, head, row.conversation) if head.sent else verdict.warnings,
        usual_delay=delay,
        overdue=late and not sensitive,  # Sensitive mail is never late.
        asks=sentences_of(row.items),
        due=row.due,
        urgent=any(each.urgent for each in outlines),
        sensitive=sensitive,
        times_asked=max(_times_asked(row.items), 1 + any(each.chaser for each in outlines)),
        stranger=not habits.has_written_to(head.sender),
        vip=results.account.standing(message) == "vip",
        kept_out=row.kept_out,
        warned_senders=() if verdict.warnings else tuple(each.sender for each in owed.warned_beside(row)),
    )


def waiting_item(owed: Owed, row: Row) -> WaitingItem:
    account, head, message = owed.results.account, row.head, owed.results.message(row.head.row)
    people = [message.sender]
    if head.sent:
        asked = set(asked_in(head, account.row.addresses)).difference(row.bounced)
        people = [each for each in message.to if canonical(each.email) in asked]
    delay = account.ranker.habits.usual_delay(canonical(people[0].email), mine=False)
    promises = [item for item in row.items if item.kind is Kind.PROMISE]
    # A day that they have promised replaces the day that was asked for.
    due = min((item.sentence.due for item in promises if item.sentence.due), default=row.due)
    last_word = max(item.member.date for item in row.items)
    return WaitingItem(
        id=short_id(head.key) + PROMISED * (not head.sent),
        account=account.row.name,
        message_id=message.message_id,
        to=people[0].email,
        to_name=people[0].name,
        subject=message.subject,
        date=moment(head.date),
        preview=_preview(message),
        usual_delay=delay,
        overdue=due < owed.today if due else _is_late(owed, last_word, delay or DEFAULT_DELAY),
        nudge=next((each.text for each in nudges(owed.results, row)), ""),
        asks=sentences_of(item for item in row.items if item.kind is Kind.ASK),
        promises=sentences_of(promises),
        due=due,
        times_asked=max(
            [
                _times_asked(row.items),
                *(1 + _follow_ups(row, each) for each in row.items if each.kind is Kind.ASK),
            ]
        ),
        people=tuple(Person(*each) for each in people),
        bounced=tuple(row.bounced),
        warnings=warnings_behind(owed.results, head, row.conversation),
    )


def todo_item(owed: Owed, row: Row) -> TodoItem:
    head, message, kind = row.head, owed.results.message(row.head.row), row.items[0].kind
    who = next(iter(message.to), Address("")) if head.sent else message.sender
    owed_in_words = sentences_of(replace(item, sentence=_in_full(owed, row, item)) for item in row.items)
    soonest_first = sorted(owed_in_words, key=lambda each: (each.due is None, each.due))
    first, *also = soonest_first or [Sentence(message.subject)]
    return TodoItem(
        id=short_id(head.key) + PROMISED * (kind is Kind.PROMISE),
        account=owed.results.account.row.name,
        message_id=message.message_id,
        kind="promise" if kind is Kind.PROMISE else "notice" if kind is Kind.NOTICE else "bounce",
        who=who.email,
        who_name=who.name,
        subject=message.subject,
        date=moment(head.date),
        text=first.text,
        due=first.due,
        overdue=first.due is not None and first.due < owed.today,
        also=tuple(also),
        warnings=warnings_behind(owed.results, head, row.conversation) if head.sent else (),
    )


def _in_full(owed: Owed, row: Row, item: Item) -> Sentence:
    """A bare "Will do." does not say what is to be done, so the request that it answers stands in for it."""
    is_bare = item.kind is Kind.PROMISE and len(item.sentence.text.encode()) <= BARE_PROMISE
    asked = (each for each in row.conversation if each.row == item.member.parent and not each.erased)
    for ask in (ask for each in asked if is_bare for ask in owed.results.outline(each.row).asks):
        return Sentence(ask.text, item.sentence.due or ask.due)
    return item.sentence


def thread(account: Account, row: int) -> list[ThreadMessage]:
    results, members = Results(account), conversations.thread(account.sql, account.row.id, row)
    judged = {row, *members[-MOST_JUDGED:]}
    warned = results.warnings_at_hand(set(members) - judged)
    shown = []
    for member in members:
        message, head = results.message(member), timeline.head_of(account.sql, member)
        shown.append(
            ThreadMessage(
                id=short_id(head.key),
                sender=message.sender.email,
                sender_name=message.sender.name,
                to=tuple(each.email or each.name for each in message.to),
                subject=message.subject,
                date=moment(head.date),
                sent=bool(head.sent),
                text=message.text,
                body=message.body,
                cc=tuple(each.email or each.name for each in message.cc),
                attachments=message.attachments,
                warnings=warned[member] if member in warned else results.warner.of_stored(member),
            )
        )
    return shown


def moment(date: int) -> datetime:
    return datetime.fromtimestamp(date, UTC)


def nudges(results: Results, row: Row) -> Suggestions:
    """For a row of `waiting`. It names the latest promise, or else the oldest ask, which later ones may only chase."""
    if warnings_behind(results, row.head, row.conversation):
        return Suggestions(silent_because=WARNED)
    items = sorted(row.items, key=lambda each: each.member.date)
    if not items:
        return nudge(results.message(row.head.row), results.get(MANNER, row.head.row))
    item = next((each for each in reversed(items) if each.kind is Kind.PROMISE), items[0])
    message, manner = results.message(item.member.row), results.get(MANNER, item.member.row)
    chasers = max(item.chased, _follow_ups(row, item))
    return nudge(message, manner, item.sentence.text, chasers, promised=item.kind is Kind.PROMISE)


def _follow_ups(row: Row, item: Item) -> int:
    """How often the owner has broken a silence since the item was opened, in whatever words."""
    since = [member for member in row.conversation if member.date >= item.member.date]
    return sum(
        later.sent and not later.aside and later.date - earlier.date > LEAST_DELAY
        for earlier, later in pairwise(since)
        if earlier.sent or earlier is item.member  # Otherwise the owner is answering.
    )


def _times_asked(items: list[Item]) -> int:
    return 1 + max((item.chased for item in items), default=0)


def _is_late(owed: Owed, date: int, delay: float) -> bool:
    return owed.as_of - date > max(delay, LEAST_DELAY)


def _preview(message: Message) -> str:
    text = split_courtesies(message.text)[1] or (message.quote.text if message.quote else "")
    return " ".join(text[: 2 * PREVIEW_CHARACTERS].split())[:PREVIEW_CHARACTERS]
