"""The records that the public API returns. `as_json` gives the form that `--json` and HTTP show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, TypeVar, overload

Action = Literal["reply", "forward", "none"]
Day = date  # for records that have a field of that name
KeptOut = Literal["cold", "fraud", "muted"]
# What last became of a draft's present text: nothing, or it went to Drafts, to a file, or failed to reach Drafts.
DraftState = Literal["", "saved", "downloaded", "failed"]
GapKind = Literal["number", "date", "address", "link"]
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Sentence:
    """An ask or a promise."""

    text: str  # the writer's own words
    due: date | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    reply: float  # the chance that this owner answers
    forward: float
    needs_reply: bool
    reasons: tuple[str, ...]
    asks: tuple[Sentence, ...] = ()  # up to twelve things that it asks of its reader, the main one first
    promises: tuple[Sentence, ...] = ()  # what its writer commits to do
    warnings: tuple[str, ...] = ()  # why it may be a scam, in plain words; usually none
    kept_out: KeptOut | None = None  # why it is on no list, whatever it asks


@dataclass(frozen=True, slots=True)
class Highlight:
    start: int  # in the message's own text
    end: int
    weight: float  # from -1, against an answer, to 1


@dataclass(frozen=True, slots=True)
class Suggestion:
    text: str
    act: str
    intent: str = ""


@dataclass(frozen=True, slots=True)
class PastAnswer:
    """What the owner wrote in answer to a message much like this one."""

    text: str
    date: datetime
    to: str
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Suggestions(Sequence[Suggestion]):
    """Up to three replies, best first."""

    replies: tuple[Suggestion, ...] = ()
    silent_because: str | None = None
    answered_before: PastAnswer | None = None
    language: str = "en"  # of the message and so of the replies, in ISO 639-1
    also_answered: tuple[PastAnswer, ...] = ()  # on a list, up to two more answers to the same problem

    @property
    def past_answers(self) -> tuple[PastAnswer, ...]:
        return (self.answered_before, *self.also_answered) if self.answered_before else ()

    def with_past(self, answers: Sequence[PastAnswer]) -> "Suggestions":
        return replace(self, answered_before=next(iter(answers), None), also_answered=tuple(answers[1:]))

    def __len__(self) -> int:
        return len(self.replies)

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.replies)

    @overload
    def __getitem__(self, index: int) -> Suggestion: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Suggestion]: ...
    def __getitem__(self, index: int | slice) -> Suggestion | Sequence[Suggestion]:
        return self.replies[index]


@dataclass(frozen=True, slots=True)
class Question:
    """One of several things that a message asks."""

    text: str
    answer: str | None  # None where only the owner can say
    replies: tuple[Suggestion, ...]  # the answers to choose from


@dataclass(frozen=True, slots=True)
class Questions:
    """A reply that takes the asks of a message's row one by one. It is empty unless there are several."""

    questions: tuple[Question, ...] = ()
    text: str = ""  # each question quoted, with its answer or a marked gap below it


@dataclass(frozen=True, slots=True)
class Written:
    """A letter from the owner's language model."""

    text: str  # with the owner's greeting and sign-off
    gaps: tuple[
        GapKind, ...
    ]  # one for each mark such as [date?], which stands where the model made something up
    finished: bool  # False if it was stopped, or reached max_tokens
    model: str


@dataclass(frozen=True, slots=True)
class InboxItem:
    """The latest unanswered message of a conversation, with all that is still asked in it."""

    id: str
    account: str
    message_id: str
    sender: str  # the address; "from" in JSON
    sender_name: str
    subject: str
    date: datetime
    preview: str
    reply: float
    forward: float
    needs_reply: bool
    reasons: tuple[str, ...]
    suggestions: Suggestions
    usual_delay: float | None  # seconds that the owner usually takes to answer this sender
    overdue: bool
    warnings: tuple[str, ...] = ()  # for the owner's own message, those of the mail that it answers
    asks: tuple[Sentence, ...] = ()
    due: Day | None = None  # the earliest day that an ask names
    urgent: bool = False
    sensitive: bool = False  # such as a complaint or a legal threat
    times_asked: int = 1
    stranger: bool = False  # the owner has never written to this address
    vip: bool = False
    kept_out: KeptOut | None = None
    warned_senders: tuple[str, ...] = ()  # the addresses of other mail in its conversation that may be a scam


@dataclass(frozen=True, slots=True)
class Person:
    address: str
    name: str


@dataclass(frozen=True, slots=True)
class WaitingItem:
    """What others owe the owner in one conversation: answers to the owner's asks, and their own promises."""

    id: str
    account: str
    message_id: str
    to: str
    to_name: str
    subject: str
    date: datetime
    preview: str
    usual_delay: float | None  # seconds that this correspondent usually takes to answer
    overdue: bool
    nudge: str
    asks: tuple[Sentence, ...] = ()  # the owner's
    promises: tuple[Sentence, ...] = ()  # theirs
    due: Day | None = None
    times_asked: int = 1
    people: tuple[Person, ...] = ()  # everyone who was asked and reached; `to` is the first
    bounced: tuple[str, ...] = ()  # the addresses that were not reached
    warnings: tuple[str, ...] = ()  # of their mail that led to it


@dataclass(frozen=True, slots=True)
class TodoItem:
    """A promise of the owner's, a notice that needs an act, or a request of the owner's that reached nobody."""

    id: str
    account: str
    message_id: str
    kind: Literal["promise", "notice", "bounce"]
    who: str  # the address that was promised, that sent the notice, or that bounced
    who_name: str
    subject: str
    date: datetime
    text: str
    due: Day | None
    overdue: bool
    also: tuple[Sentence, ...]  # the conversation's other open promises, or what else the notice wants
    warnings: tuple[str, ...] = ()  # of the mail that the owner was answering


@dataclass(frozen=True, slots=True)
class HiddenItem:
    """A message that one of the owner's controls keeps off the lists."""

    id: str
    account: str
    message_id: str
    sender: str
    sender_name: str
    subject: str
    date: datetime
    why: Literal["done", "snoozed", "dismissed", "muted"]
    until: datetime | None  # when a snooze ends; without it, when somebody writes
    to: tuple[str, ...] = ()
    sent: bool = False  # The owner wrote it, so `to` tells whom the row is about.
    warnings: tuple[str, ...] = ()  # for the owner's own message, those of the mail that it answers


@dataclass(frozen=True, slots=True)
class Standing:
    """The owner's word on an address, a domain or a list."""

    who: str
    kind: Literal["vip", "muted"]


@dataclass(slots=True)
class LeftOut:
    """How many rows a list does not show, for each cause."""

    older: int = 0
    cold: int = 0
    fraud: int = 0
    muted: int = 0
    snoozed: int = 0
    bounced: int = 0  # these are in `todo`


class Listing(list[Item]):
    """Rows, and the time from which they look back: now, or where the mail of an old export ends."""

    def __init__(
        self,
        items: Iterable[Item],
        as_of: datetime,
        mail_ended: bool,
        unfinished: bool,
        left_out: LeftOut,
        since: datetime,
    ) -> None:
        super().__init__(items)
        self.left_out = left_out
        self.as_of = as_of
        self.since = since  # where its window begins
        self.mail_ended = mail_ended
        self.unfinished = unfinished  # a `learn` is running or was cut short, so answered mail may be listed


@dataclass(frozen=True, slots=True)
class ListProgress:
    """How far a list has come that takes long, because it has much mail to read or looks far back."""

    done: int  # messages
    total: int
    # Once, before much older mail is read: the rows of the usual window. The finished list holds the same records.
    recent: Listing[Any] | None = None


@dataclass(frozen=True, slots=True)
class PutAway:
    """One `done`, `snooze` or `dismiss`."""

    account: str
    id: str
    how: str  # tells it from another control on the same message


@dataclass(frozen=True, slots=True)
class Pulse:
    """What a program that keeps a list needs to know, to tell whether it may still show that."""

    revision: int  # changes whenever any process changes what the lists would show
    sweeps: int  # changes with what can take any row away: `vip`, `mute`, and erasing mail
    put_away: frozenset[PutAway]
    learning: bool  # a `learn` is running or was cut short


@dataclass(frozen=True, slots=True)
class Span:
    start: int  # in code points
    end: int


@dataclass(frozen=True, slots=True)
class Hit:
    """A stored message that matches a search."""

    id: str
    account: str
    message_id: str
    sender: str
    sender_name: str
    to: tuple[str, ...]
    subject: str
    date: datetime
    sent: bool
    attachments: tuple[str, ...]
    snippet: str  # the passage that matches best
    subject_matches: tuple[Span, ...]
    snippet_matches: tuple[Span, ...]
    warnings: tuple[str, ...] = ()  # as far as they show without the encoder


class Hits(list[Hit]):
    def __init__(self, hits: Iterable[Hit], unfinished: bool) -> None:
        super().__init__(hits)
        self.unfinished = unfinished  # Another process kept the store locked, so some mail is not indexed.


@dataclass(frozen=True, slots=True)
class ThreadMessage:
    id: str
    sender: str
    sender_name: str
    to: tuple[str, ...]
    subject: str
    date: datetime
    sent: bool
    text: str  # the sender's own words
    body: str  # with quotes and signature
    cc: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()  # their names
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class KeptDraft:
    """What the owner has written so far in answer to the message `id`."""

    id: str
    account: str
    thread: tuple[str, ...]  # the ids of the messages that share it
    to: str
    to_name: str
    subject: str
    date: datetime  # of its last change
    text: str
    reply_all: bool
    sender: str  # the address that the owner chose, or nothing for the usual one
    state: DraftState
    warnings: tuple[str, ...] = ()  # those of the message that it answers


@dataclass(frozen=True, slots=True)
class Identity:
    """An address of the owner's, which a draft can come from."""

    address: str
    account: str
    takes_drafts: bool  # The account has a Maildir or an IMAP login.


@dataclass(frozen=True, slots=True)
class Outcome:
    id: str
    message_id: str
    action: Action


@dataclass(frozen=True, slots=True)
class AccountStatus:
    account: str
    owner: tuple[str, ...]
    sources: tuple[str, ...]
    received: int
    sent: int
    replied: int
    forwarded: int
    dismissed: int
    first: datetime | None
    last: datetime | None
    unfinished: bool  # a `learn` is running or was cut short


@dataclass(frozen=True, slots=True)
class Status:
    home: str
    store_bytes: int
    accounts: tuple[AccountStatus, ...]


@dataclass(slots=True)
class Learned:
    """What one `learn` did. While it runs, the same record is its progress."""

    step: str = "reading"
    new: int = 0
    duplicates: int = 0
    read_again: int = 0  # stored messages that a newer parser has read
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    examples: dict[str, str] = field(default_factory=dict)  # for each reason, the first place where it arose
    accounts: tuple[AccountStatus, ...] = ()

    def troubles(self) -> dict[str, str]:
        """The first place for each reason to skip mail that the owner would not expect."""
        expected = ("spam", "drafts", "forgotten")
        return {reason: where for reason, where in self.examples.items() if reason not in expected}


def as_json(value: object) -> Any:
    """A record as plain dicts, lists, strings and numbers."""
    if value is None or type(value) in (str, float, int, bool):
        return value
    if isinstance(value, Suggestions):
        return {
            "suggestions": as_json(value.replies),
            "silent_because": value.silent_because,
            "answered_before": as_json(value.answered_before),
            "also_answered": as_json(value.also_answered),
            "language": value.language,
        }
    if is_dataclass(value):
        plain: dict[str, Any] = {}
        for name in (each.name for each in fields(value)):
            part = getattr(value, name)
            if isinstance(part, Suggestions):
                plain |= as_json(part)
            else:
                plain["from" if name == "sender" else name] = as_json(part)
        return plain
    if isinstance(value, dict):
        return {name: as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    return value.isoformat() if isinstance(value, date) else value
