"""What the model is told of the owner's mail. This is the one place that decides what may leave the store."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median

from awkwardly.derive.account import Account
from awkwardly.derive.results import Results
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError
from awkwardly.inbox.belief import warnings_of
from awkwardly.inbox.owed import Owed
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.drafts import answering_address, private_recipients, recipients
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.text import one_line
from awkwardly.replies.answered import answered_before
from awkwardly.replies.letters import Manner
from awkwardly.replies.secrets import holds_secret
from awkwardly.store import answers, contents, conversations, links
from awkwardly.store.envelope import arriving, letters

# These keep a prompt short: a server may have room for only 4,096 tokens, and a CPU reads slowly.
MESSAGE_CHARACTERS, EARLIER_CHARACTERS, ANSWER_CHARACTERS = 2400, 500, 300
MOST_EARLIER, MOST_ASKS, MOST_ANSWERS = 3, 4, 2
_CANDIDATES = 9  # messages that are looked at, for each of the thread, the matter and the person
_USUAL_WORDS = 40  # for an owner who has written no reply yet
_NAME_CHARACTERS, _SUBJECT_CHARACTERS = 60, 200
_IN_ENGLISH = Manner()


@dataclass(frozen=True, slots=True)
class Turn:
    who: str
    text: str


@dataclass(frozen=True, slots=True)
class Brief:
    owner: str  # first names
    to: str
    subject: str
    message: Turn
    follows_up: bool = False  # The message is the owner's own.
    asks: tuple[str, ...] = ()
    thread: tuple[Turn, ...] = ()  # before the message, oldest first
    on_this_matter: tuple[str, ...] = ()  # the owner's earlier answers
    to_this_person: tuple[str, ...] = ()
    usual_words: int = _USUAL_WORDS
    manner: Manner = _IN_ENGLISH

    def mail(self) -> list[str]:
        """All the text that comes from mail."""
        turns = (each.text for each in (*self.thread, self.message))
        return [self.subject, *turns, *self.asks, *self.on_this_matter, *self.to_this_person]


@dataclass(frozen=True, slots=True)
class _Audience:
    """Who may come to read the draft. It counts everyone, since the owner may choose "reply to all" afterwards."""

    account: Account
    message: Message
    to: frozenset[str]
    everyone: frozenset[str]

    def had(self, other: Message, readers: frozenset[str]) -> bool:
        """Whether these readers wrote or were sent that message. A forged sender is nobody whom we know."""
        return readers <= _people_of(other) and not self.account.known.is_forged(self.message)

    def was_open_to_recipient(self, other: Message) -> bool:
        """Who writes to a list is taken to read it. That is too little for a secret, since anybody may write."""
        if self.account.known.is_on_list(self.message):
            return canonical(self.message.list_address) in _people_of(other)
        return self.had(other, self.to)

    def may_see(self, other: Message, before: Iterable[str]) -> bool:
        """A question in any message `before` it can show that a bare word or number is a secret."""
        question = "\n".join((other.subject, *before))
        return self.had(other, self.everyone) or not holds_secret(question, _core(other))

    def is_warned(self, other: Message) -> bool:
        account = self.account
        return not account.wrote(other) and bool(
            Results(account).warner.of(other, read(other, account.row.owner))
        )

    def fit_to_repeat(self, exchanges: Iterable[Exchange]) -> Iterable[Exchange]:
        """An answer to a scam may repeat it, so that is left out too."""
        return (
            each
            for each in exchanges
            if self.may_see(each.reply, [each.received.text, each.earlier()])
            and not self.is_warned(each.received)
        )


def brief_for(account: Account, message: Message, row: int | None, days: float) -> Brief:
    """`row` is the message's own, if it is stored."""
    owner, sql = account.row.owner, account.sql
    reading = read(message, owner)
    results = Results(account)
    if warnings := results.warner.of(message, reading):
        raise InputError(f"this message may be a scam ({warnings[0]}), so it goes to no language model")
    if row is not None and account.wrote(message) and (warnings := warnings_of(results, [row])[row]):
        raise InputError(f"this answers what may be a scam ({warnings[0]}), so it goes to no language model")
    to_all, cc = recipients(message, owner, reply_all=True)
    to = private_recipients(message, owner) or to_all
    audience = _Audience(account, message, _addresses(to), _addresses((*to, *to_all, *cc)))
    me = _name(answering_address(message, owner), "Me")

    def who(each: Message) -> str:
        return me if account.wrote(each) else _name(each.sender, "Somebody")

    earlier = _earlier(audience, row)
    replies = list(answers.to_person(sql, account.row.id, canonical(to[0].email), _CANDIDATES))
    alike = audience.fit_to_repeat(answers.like(sql, account.row.id, message, _CANDIDATES))
    told = {_core(each) for each in (*earlier, message)}
    past = answered_before(message, reading, alike, account.row.addresses)
    on_matter = [each.text for each in past if each.text not in told]
    others = (each for each in replies if _core(each.reply) not in (*told, *on_matter))
    to_person = (_core(each.reply) for each in audience.fit_to_repeat(others))
    asks = [split_courtesies(each.text)[1] for each in reading.asks] + _open_asks(account, row, earlier, days)
    return Brief(
        owner=me,
        to=_name(to[0], "the sender"),
        subject=one_line(message.subject)[:_SUBJECT_CHARACTERS],
        message=Turn(who(message), _both_ends(_core(message))),
        follows_up=account.wrote(message),
        asks=tuple(dict.fromkeys(asks))[:MOST_ASKS],
        thread=tuple(Turn(who(each), _clipped(_core(each), EARLIER_CHARACTERS)) for each in earlier),
        on_this_matter=tuple(_clipped(each, EARLIER_CHARACTERS) for each in on_matter[:MOST_ANSWERS]),
        to_this_person=tuple(each for each in to_person if len(each) <= ANSWER_CHARACTERS)[:MOST_ANSWERS],
        usual_words=_usual_words(account, [each.reply for each in replies]),
        manner=account.manner(message),
    )


def _earlier(audience: _Audience, row: int | None) -> list[Message]:
    """The thread's latest messages before this one.

    Left out are what was said behind the recipient's back, warned mail, and answers to that, which may repeat it.
    """
    account, message = audience.account, audience.message
    rows = _rows_before(account, message, row)
    thread = {each: contents.load(account.sql, each) for each in rows}
    latest = rows[-_CANDIDATES:]
    members = conversations.members(account.sql, [*latest, row] if row else latest)
    near = {*latest, *(each.parent for each in members.values())}
    warned = {each for each in rows if each in near and audience.is_warned(thread[each])}
    given = [
        thread[each]
        for each in latest
        if warned.isdisjoint((each, members[each].parent))
        and audience.was_open_to_recipient(thread[each])
        and audience.may_see(thread[each], [thread[before].text for before in rows[: rows.index(each)]])
    ]
    # The recipient has what the message itself quotes or forwards, though it may be in no mailbox here.
    if (quote := message.quote) and quote.text and not warned:
        quoted = replace(message, text=quote.text, body=quote.text, quote=None, sender=quote.sender)
        is_new = all(letters(each.text) != letters(quote.text) for each in given)
        if is_new and not audience.is_warned(quoted):
            given.append(quoted)
    return [each for each in given if each.text.strip()][-MOST_EARLIER:]


def _rows_before(account: Account, message: Message, row: int | None) -> list[int]:
    sql, account_id = account.sql, account.row.id
    if row is not None:
        rows = conversations.thread(sql, account_id, row)
        return rows[: rows.index(row)]
    if not (parent := links.find_parent(sql, account_id, arriving(message))):
        return []
    rows = conversations.thread(sql, account_id, parent[0])
    return rows[: rows.index(parent[0]) + 1] if parent[0] in rows else rows  # The parent may be erased.


def _open_asks(account: Account, row: int | None, earlier: list[Message], days: float) -> list[str]:
    """Those of the earlier messages that the model is given."""
    if row is None or not earlier:
        return []
    results = Results(account)
    items = Owed(results, "inbox", days).row_of(row).items
    return [item.sentence.text for item in items if results.message(item.member.row) in earlier]


def _usual_words(account: Account, replies: list[Message]) -> int:
    """The length of the owner's replies to this person, or else to anybody."""
    replies = replies or list(map(contents.from_row, answers.latest(account.sql, account.row.id, 50)))
    return round(median(len(_core(each).split()) for each in replies)) if replies else _USUAL_WORDS


def _addresses(people: Iterable[Address]) -> frozenset[str]:
    return frozenset(canonical(each.email) for each in people)


def _people_of(message: Message) -> frozenset[str]:
    return _addresses((message.sender, *message.to, *message.cc, Address(message.list_address)))


def _name(person: Address, unknown: str) -> str:
    return first_name(person)[:_NAME_CHARACTERS] or unknown


def _core(message: Message) -> str:
    return split_courtesies(message.text)[1]


def _both_ends(text: str) -> str:
    """A long message often comes to its point at the end."""
    if len(text) <= MESSAGE_CHARACTERS:
        return text
    ending = text[-EARLIER_CHARACTERS:].split(maxsplit=1)[-1]
    return f"{_clipped(text, MESSAGE_CHARACTERS - EARLIER_CHARACTERS)} {ending}"


def _clipped(text: str, length: int) -> str:
    """It is cut between words where there are any, since half a number would pass for a known one."""
    return text if len(text) <= length else f"{text[:length].rsplit(maxsplit=1)[0]} …"
