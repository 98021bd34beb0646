"""The lists that an owner looks at. What the models said of each message is stored, so listing is instant."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from typing import Any

from awkwardly.account.account import Account, derivation
from awkwardly.account.readings import Readings
from awkwardly.encoder.reading import ASKS
from awkwardly.history import accounts, contents, derived, lookup, timeline
from awkwardly.history.derived import Judgement
from awkwardly.history.envelope import short_id
from awkwardly.history.timeline import DAY
from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.ranking.judge import Priors
from awkwardly.ranking.starter import Cues
from awkwardly.records import (
    InboxItem,
    PastAnswer,
    Suggestion,
    Suggestions,
    ThreadMessage,
    Verdict,
    WaitingItem,
    as_json,
)
from awkwardly.replies.silence import SENSITIVE
from awkwardly.starter import FOLDER

JUDGED_PER_THREAD = 3  # a request still stands when a "+1" has followed it
READ_AHEAD = 1500  # threads; a reading takes 15 KB
SURELY_ASKS = 0.9  # an answer with no question in it seldom waits for another
PREVIEW_CHARACTERS = 200
DEFAULT_DELAY = 3 * DAY
LEAST_DELAY = DAY // 2  # someone who answers in minutes is not overdue after an hour


@dataclass
class Lister:
    """Lists one account's mail from the last `days`. What it had to work out is left in `fresh`, to be stored."""

    account: Account
    days: float
    wordings: str  # changes when the owner edits their reply set
    readings: Readings = field(default_factory=Readings)
    fresh: dict[int, Judgement] = field(default_factory=dict)
    _known: dict[int, Judgement] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._message = lru_cache(maxsize=JUDGED_PER_THREAD)(partial(contents.load, self.account.sql))
        now = int(time.time())
        _, last = timeline.span(self.account.sql, self.account.row.id) or (now, now)
        self.mail_ended = last < now - self.days * DAY
        self.as_of = last if self.mail_ended else now
        self._since = int(self.as_of - self.days * DAY)

    def inbox(self, only_needed: bool) -> list[InboxItem]:
        items = []
        threads = lookup.unanswered(self.account.sql, self.account.row.id, self._since)
        for place, rows in enumerate(threads):
            if place % READ_AHEAD == 0:
                self._read_ahead(threads[place:], only_needed)
            needed = next((row for row in rows[:JUDGED_PER_THREAD] if self._verdict(row).needs_reply), None)
            if needed or not only_needed:
                items.append(self.item(needed or rows[0]))
        return items

    def begin_inbox(self) -> None:
        """Start on the part of `inbox` that needs the links between messages, and nothing else."""
        self._read_ahead(
            lookup.unanswered(self.account.sql, self.account.row.id, self._since), only_needed=False
        )

    def item(self, row: int) -> InboxItem:
        message, head = self._message(row), timeline.head_of(self.account.sql, row)
        verdict = self._verdict(row)
        delicate = (
            Cues(*self._judgement(row).cues).sensitive >= SENSITIVE
        )  # no time to be told about lateness
        delay = self.account.ranker.habits.usual_delay(head.sender, mine=True)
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
            suggestions=self._suggestions(row, message),
            usual_delay=delay,
            overdue=verdict.needs_reply
            and not delicate
            and delay is not None
            and self._is_late(head.date, delay),
        )

    def offers(self, row: int) -> Suggestions:
        if timeline.head_of(self.account.sql, row).sent:
            return Suggestions((_nudge(),))
        return self._suggestions(row, self._message(row))

    def waiting(self) -> list[WaitingItem]:
        account, items = self.account, []
        for row in lookup.last_words(account.sql, account.row.id, self._since):
            message, head = self._message(row), timeline.head_of(account.sql, row)
            to = next(
                (each for each in message.to if canonical(each.email) not in account.row.addresses), None
            )
            least = SURELY_ASKS if head.prefix == "reply" and not head.asks else ASKS
            if to is None or not message.text or Cues(*self._judgement(row).cues).asks <= least:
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
                    nudge=_nudge().text,
                )
            )
        return items

    def save(self) -> None:
        """Store what is `fresh`, in a later transaction. If the account has changed, only the lasting part."""
        sql, then = self.account.sql, self.account.row
        now = accounts.named(sql, then.name)
        if now is None or now.derived_by != derivation():
            return
        for row, judged in self.fresh.items():
            if now == then:
                derived.save_judgement(sql, row, judged)
            elif derived.judgement(sql, row).cues is None:
                derived.save_judgement(sql, row, Judgement(judged.cues, judged.priors))

    def _is_late(self, date: int, delay: float) -> bool:
        return self.as_of - date > max(delay, LEAST_DELAY)

    def _read_ahead(self, threads: list[list[int]], only_needed: bool) -> None:
        def is_unread(rows: list[int]) -> bool:
            judged = list(map(self._stored, rows))
            return not judged[0].cues or not (only_needed or any(each.suggestions for each in judged))

        unread = filter(is_unread, (rows[:JUDGED_PER_THREAD] for rows in threads[:READ_AHEAD]))
        self.readings.expect(self.account.sql, [row for rows in unread for row in rows])

    def _stored(self, row: int) -> Judgement:
        if row not in self._known:
            ours = self.account.row.derived_by == derivation()  # not before a first `learn` has finished
            self._known[row] = derived.judgement(self.account.sql, row) if ours else Judgement()
        return self.fresh.get(row) or self._known[row]

    def _judgement(self, row: int) -> Judgement:
        judged = self._stored(row)
        if judged.cues is None:
            judged = self.fresh[row] = Judgement(Cues.of(self.readings.of(self.account.sql, row)))
        return judged

    def _verdict(self, row: int) -> Verdict:
        judged = self._judgement(row)
        if judged.verdict is None:
            known = judged.priors and Priors(*judged.priors)
            verdict, priors = self.account.triage(self._message(row), Cues(*judged.cues), row, known)
            judged = self.fresh[row] = judged._replace(priors=priors, verdict=as_json(verdict))
        return Verdict(**judged.verdict | {"reasons": tuple(judged.verdict["reasons"])})

    def _suggestions(self, row: int, message: Message) -> Suggestions:
        judged = self._judgement(row)
        if judged.suggestions is None or judged.suggestions["wordings"] != self.wordings:
            plain = as_json(self.account.suggest(message, self.readings.of(self.account.sql, row))) | {
                "wordings": self.wordings
            }
            judged = self.fresh[row] = judged._replace(suggestions=plain)
        return _suggestions_from(judged.suggestions)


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


@cache
def _nudge() -> Suggestion:
    return Suggestion((FOLDER / "nudge.txt").read_text("utf-8").strip(), "other", "nudge")


def _preview(message: Message) -> str:
    text = split_courtesies(message.text)[1] or (message.quote.text if message.quote else "")
    return " ".join(text[: 2 * PREVIEW_CHARACTERS].split())[:PREVIEW_CHARACTERS]


def _suggestions_from(plain: dict[str, Any]) -> Suggestions:
    before = plain["answered_before"]
    return Suggestions(
        tuple(Suggestion(**each) for each in plain["suggestions"]),
        plain["silent_because"],
        PastAnswer(**before | {"date": datetime.fromisoformat(before["date"])}) if before else None,
    )
