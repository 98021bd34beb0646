"""What the add-on shows. Each text is plain and short, so that no mail can make an answer too long."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime

from awkwardly.assistant import Assistant
from awkwardly.mail.addresses import canonical
from awkwardly.mail.limits import HEADER_BYTES
from awkwardly.mail.message import Message
from awkwardly.mail.text import one_line
from awkwardly.records import PastAnswer, Sentence, Suggestion

MOST_ROWS = 100
_LINE_CHARACTERS = 300
_MOST_LINES = 20
_ENCRYPTED_TYPE = re.compile(rb"multipart/encrypted|pkcs7-mime", re.I)  # RFC 3156 and RFC 8551
_PGP_ARMOUR = "-----BEGIN PGP MESSAGE-----"


@dataclass(frozen=True, slots=True)
class Bar:
    """What stands above one message."""

    # "needed", "unneeded", "closed" (answered or filed), "own", "encrypted", or a `why` of `hidden`
    state: str
    asks: tuple[Sentence, ...]
    warnings: tuple[str, ...]
    written_to: tuple[str, ...]  # the addresses among which the add-on seeks the identity to answer from
    has_others: bool  # A reply to all would reach more people.
    has_home: bool  # Some mail has been learned, so a choice or a control can be kept.
    model: str | None  # the language model that may write a draft for it
    account: str = ""
    id: str = ""  # empty unless it is stored
    until: datetime | None = None  # when its snooze ends
    urgent: bool = False
    times_asked: int = 1
    suggestions: tuple[Suggestion, ...] = ()
    silent_because: str | None = None
    answered_before: PastAnswer | None = None
    each_question: str = ""  # a reply that takes several asks one by one


@dataclass(frozen=True, slots=True)
class Row:
    account: str
    id: str
    message_id: str
    who: str
    address: str  # only where the name is not to be trusted, since anybody can choose any name
    subject: str
    ask: str
    due: date | None
    urgent: bool
    times_asked: int
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Inbox:
    rows: list[Row]
    total: int
    notes: tuple[str, ...]  # why the list may be incomplete
    is_failing: bool  # Some source cannot be read, as the first notes say.


def bar(assistant: Assistant, message: Message) -> Bar:
    """From the message alone. Nothing is stored."""
    verdict, own = assistant.triage(message), {canonical(each.address) for each in assistant.identities()}
    offers = assistant.suggest(message)
    people = [each.email for each in (*message.to, *message.cc)]
    is_own = canonical(message.sender.email) in own and not verdict.warnings
    return Bar(
        state="own" if is_own else "needed" if verdict.needs_reply else "unneeded",
        asks=_sentences(verdict.asks),
        warnings=_lines(verdict.warnings),
        written_to=_lines(
            sorted(
                filter(None, [*people, *message.envelope_to, message.delivered_to]),
                key=lambda email: canonical(email) not in own,
            )
        ),
        has_others=bool(message.list_address) or len(people) > 1,
        has_home=bool(assistant.accounts()),
        model=None if verdict.warnings or message.machine else assistant.language_model(),
        suggestions=offers.replies,
        silent_because=offers.silent_because,
        answered_before=offers.answered_before,
    )


def stored_bar(assistant: Assistant, message: Message, id: str) -> Bar:
    """With what the store adds: all that is open in its conversation, and what the owner has done about it.

    The message is judged afresh, since it may have other headers or more text than the copy that is stored.
    """
    alone, item = bar(assistant, message), assistant.item(id)
    shown = replace(alone, account=item.account, id=id)
    if alone.state == "own":
        return shown
    if assistant.is_open(id):
        if alone.warnings:  # What is open in its conversation was asked by somebody else.
            return shown
        return replace(
            shown,
            state="needed" if item.needs_reply else "unneeded",
            asks=_sentences(item.asks) or alone.asks,
            urgent=item.urgent,
            times_asked=item.times_asked,
            each_question=assistant.questions(id).text,
        )
    hidden, conversation = {each.id: each for each in assistant.hidden()}, assistant.conversation(id)
    # A snooze on a later message covers this one too, and only that message's id can undo it.
    later = (hidden[each] for each in conversation[conversation.index(id) :] if each in hidden)
    if aside := next((each for each in later if each.id == id or each.why == "snoozed"), None):
        return replace(shown, id=aside.id, state=aside.why, until=aside.until)
    return replace(shown, state="muted" if item.kept_out == "muted" else "closed")


def unless_encrypted(shown: Bar, message: Message, raw: bytes) -> Bar:
    """Thunderbird shows such mail decrypted. A verdict on its empty outside would pass for one on its words."""
    words = message.body.strip()
    is_sealed = words.startswith(_PGP_ARMOUR) if words else _ENCRYPTED_TYPE.search(raw, 0, HEADER_BYTES)
    return replace(shown, state="encrypted") if is_sealed and shown.state in ("needed", "unneeded") else shown


def inbox(assistant: Assistant, troubles: Iterable[str]) -> Inbox:
    items, notes = assistant.inbox(only_needed=True), list(troubles)
    is_failing = bool(notes)
    if not assistant.accounts():
        notes.append("No mail is known yet. Run `awkwardly` in a terminal, and it asks where your mail is.")
    if items.unfinished:
        notes.append("Your mail is still being read, so some of this may be answered already.")
    if items.mail_ended:
        notes.append(f"The mail that is known ends on {items.as_of.astimezone():%Y-%m-%d}.")
    causes = {"cold": "cold outreach", "fraud": "likely fraud"}
    if named := [f"{count} {causes.get(why, why)}" for why, count in asdict(items.left_out).items() if count]:
        notes.append(f"Not listed: {', '.join(named)}. `awkwardly inbox` says how to see them.")
    rows = [
        Row(
            account=item.account,
            id=item.id,
            message_id=item.message_id[:998],
            who=_line(item.sender_name or item.sender),
            address=_line(item.sender) if item.sender_name and (item.stranger or item.warnings) else "",
            subject=_line(item.subject),
            ask=_line(item.asks[0].text if item.asks else item.preview),
            due=item.due,
            urgent=item.urgent,
            times_asked=item.times_asked,
            warnings=_lines(item.warnings[:1]),
        )
        for item in items[:MOST_ROWS]
    ]
    return Inbox(rows, len(items), _lines(notes), is_failing)


def _line(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]}…"


def _lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(_line, list(texts)[:_MOST_LINES]))


def _sentences(sentences: tuple[Sentence, ...]) -> tuple[Sentence, ...]:
    return tuple(replace(each, text=_line(each.text)) for each in sentences[:_MOST_LINES])
