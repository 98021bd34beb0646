"""The lists that an owner looks at."""

import time
from datetime import UTC, datetime

from awkwardly import traits
from awkwardly.derive.account import Account
from awkwardly.derive.readings import Readings
from awkwardly.derive.results import Results
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.records import (
    InboxItem,
    Suggestions,
    ThreadMessage,
    WaitingItem,
)
from awkwardly.store import contents, lookup, timeline
from awkwardly.store.envelope import short_id
from awkwardly.store.timeline import DAY

JUDGED_PER_THREAD = 3  # More than the newest is judged, since a "+1" may follow a request.
AT_ONCE = 25  # threads that get their verdicts before their suggestions, which keeps each model in the cache
READ_AHEAD = 60 * AT_ONCE  # it bounds the readings in memory
PREVIEW_CHARACTERS = 200
DEFAULT_DELAY = 3 * DAY
LEAST_DELAY = DAY // 2  # someone who answers in minutes is not overdue after an hour


class Lister:
    """Lists one account's mail from the last `days`."""

    def __init__(self, account: Account, days: float, begun: Readings | None = None) -> None:
        self.results, self.account = Results(account, begun), account
        now = int(time.time())
        _, last = timeline.span(self.account.sql, self.account.row.id) or (now, now)
        self.mail_ended = last < now - days * DAY
        self.as_of = last if self.mail_ended else now
        self._since = int(self.as_of - days * DAY)

    def inbox(self, only_needed: bool) -> list[InboxItem]:
        items, threads, verdict = [], self._open_threads(), self.results.verdict
        for start in range(0, len(threads), AT_ONCE):
            if start % READ_AHEAD == 0:
                self.results.read_ahead(threads[start : start + READ_AHEAD])
            batch = threads[start : start + AT_ONCE]
            needed = [next((row for row in rows if verdict(row).needs_reply), None) for rows in batch]
            items += [
                self.item(row or rows[0])
                for row, rows in zip(needed, batch, strict=True)
                if row or not only_needed
            ]
        return items

    def read_ahead(self) -> None:
        """Have spare cores begin to encode what `inbox` will list."""
        self.results.read_ahead(self._open_threads()[:READ_AHEAD])

    def item(self, row: int) -> InboxItem:
        message, head = self.results.message(row), timeline.head_of(self.account.sql, row)
        verdict = self.results.verdict(row)
        delay = self.account.ranker.habits.usual_delay(head.sender, mine=True)
        late = verdict.needs_reply and delay is not None and self._is_late(head.date, delay)
        return InboxItem(
            id=short_id(head.key),
            account=self.account.row.name,
            message_id=message.message_id,
            sender=message.sender.email,
            sender_name=message.sender.name,
            subject=message.subject,
            date=moment(head.date),
            preview=_preview(message),
            reply=verdict.reply,
            forward=verdict.forward,
            needs_reply=verdict.needs_reply,
            reasons=verdict.reasons,
            suggestions=self.results.suggestions(row),
            warnings=verdict.warnings,
            usual_delay=delay,
            overdue=late
            and not traits.is_sensitive(self.results.reading(row)),  # Sensitive mail is never late.
        )

    def offers(self, row: int) -> Suggestions:
        if timeline.head_of(self.account.sql, row).sent:
            asks = self.results.reading(row).asks
            return self.account.nudge(self.results.message(row), asks[0].text if asks else "")
        return self.results.suggestions(row)

    def waiting(self) -> list[WaitingItem]:
        account, items = self.account, []
        for row in lookup.last_words(account.sql, account.row.id, self._since):
            message, head = self.results.message(row), timeline.head_of(account.sql, row)
            to = next(
                (each for each in message.to if canonical(each.email) not in account.row.addresses), None
            )
            if to is None or not message.text:
                continue
            if not self.results.reading(row).asks:
                continue
            delay = account.ranker.habits.usual_delay(canonical(to.email), mine=False)
            items.append(
                WaitingItem(
                    id=short_id(head.key),
                    account=account.row.name,
                    message_id=message.message_id,
                    to=to.email,
                    to_name=to.name,
                    subject=message.subject,
                    date=moment(head.date),
                    preview=_preview(message),
                    usual_delay=delay,
                    overdue=self._is_late(head.date, delay or DEFAULT_DELAY),
                    nudge="".join(each.text for each in self.offers(row)),
                )
            )
        return items

    def _open_threads(self) -> list[list[int]]:
        threads = lookup.unanswered(self.account.sql, self.account.row.id, self._since)
        return [rows[:JUDGED_PER_THREAD] for rows in threads]

    def _is_late(self, date: int, delay: float) -> bool:
        return self.as_of - date > max(delay, LEAST_DELAY)


def lateness(item: WaitingItem, as_of: datetime) -> float:
    return (as_of - item.date).total_seconds() / max(item.usual_delay or DEFAULT_DELAY, LEAST_DELAY)


def thread(account: Account, row: int) -> list[ThreadMessage]:
    shown = []
    for member in lookup.thread(account.sql, account.row.id, row):
        message, head = contents.load(account.sql, member), timeline.head_of(account.sql, member)
        shown.append(
            ThreadMessage(
                id=short_id(head.key),
                sender=message.sender.email,
                sender_name=message.sender.name,
                to=tuple(each.email or each.name for each in (*message.to, *message.cc)),
                subject=message.subject,
                date=moment(head.date),
                sent=bool(head.sent),
                text=message.text,
                body=message.body,
            )
        )
    return shown


def moment(date: int) -> datetime:
    return datetime.fromtimestamp(date, UTC)


def _preview(message: Message) -> str:
    text = split_courtesies(message.text)[1] or (message.quote.text if message.quote else "")
    return " ".join(text[: 2 * PREVIEW_CHARACTERS].split())[:PREVIEW_CHARACTERS]
