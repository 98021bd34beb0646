"""What the encoder is shown of a message: its sentences, what they follow, and who is who."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from awkwardly.encoder.sentences import sentences
from awkwardly.mail.addresses import canonical, first_name, without_via
from awkwardly.mail.message import Address, Message
from awkwardly.mail.subjects import as_written, split_subject

# Of a very long text, only so many characters of its start and of its end are read.
HEAD, TAIL = 6000, 2000
_CONTEXT = 70  # characters
_FEW = 6  # recipients
_MOST_NAMED = 40  # recipients
_LINK_ADDRESS = re.compile(
    r"(?<=\S) ?<https?://[^\s<>]*+>"
)  # after its label, where it would crowd out words
_SHORTEST_ASKING_SUBJECT = 3  # words
_BRIEF_TEXT = 80  # characters; so short a text may leave its request to the subject
_ASKING = re.compile(r"[?？]|\b(?:please|pls|bitte)\b")
_NAME_WORD = re.compile(r"[^\W\d_]{2,}")


class Role(IntEnum):
    """How the owner stands to a message. The numbers are rows of the encoder's weights."""

    ALONE = 0  # the only one in To, or the reader of plain text
    AMONG_FEW = 1
    AMONG_MANY = 2
    COPIED = 3
    UNNAMED = 4  # reached through Bcc or a group's address
    ON_LIST = 5
    WRITER = 6
    # A later message is read against one ask or promise, and these say how its writer stands to that.
    SAID_IT = 7
    WAS_TOLD_IT = 8
    BYSTANDER = 9


class Names(NamedTuple):
    """Lower-case words. The encoder is told whose name a word is, since it cannot know."""

    owner: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()  # of the other recipients
    writer: frozenset[str] = frozenset()


class Passage(NamedTuple):
    sentences: tuple[str, ...]
    context: str = ""  # the subject; in a chat the turn before; or the ask or promise that it follows
    role: Role = Role.ALONE
    names: Names = Names()


def passage_of(message: Message, owner: Sequence[Address] = ()) -> Passage:
    """With no `owner`, the message is read as its first recipient would read it."""
    mine = {canonical(each.email) for each in owner or message.to[:1]}
    recipients = (*message.to, *message.cc)
    as_addressed = [each for each in recipients if canonical(each.email) in mine]
    others = [each for each in recipients[:_MOST_NAMED] if each not in as_addressed]
    role = _role(message, mine, knows_owner=bool(owner))
    own_names = frozenset() if role == Role.WRITER else _names([*owner, *as_addressed])
    names = Names(own_names, _names(others), _names([message.sender]))
    return Passage(_own_sentences(message), _context(message), role, names)


def _role(message: Message, mine: set[str], knows_owner: bool) -> Role:
    if knows_owner and canonical(message.sender.email) in mine:
        return Role.WRITER
    if message.list_address:
        return Role.ON_LIST
    if not message.to and not message.cc:
        return Role.UNNAMED if message.sender.email and knows_owner else Role.ALONE
    to = [canonical(each.email) in mine for each in message.to]
    if any(to):
        return Role.ALONE if all(to) else Role.AMONG_FEW if len(to) <= _FEW else Role.AMONG_MANY
    return Role.COPIED if any(canonical(each.email) in mine for each in message.cc) else Role.UNNAMED


def _names(people: Iterable[Address]) -> frozenset[str]:
    written = (f"{first_name(each)} {without_via(each.name[:80]).partition('@')[0]}" for each in people)
    return frozenset(word for name in written for word in _NAME_WORD.findall(name.lower()))


def _own_sentences(message: Message) -> tuple[str, ...]:
    text = _LINK_ADDRESS.sub("", message.text)
    if len(text) > HEAD + TAIL:
        text = f"{text[:HEAD]}\n\n{text[-TAIL:]}"
    if found := _sentences(text):
        return found
    if "?" in text:
        return ("?",)
    # With no words of its own, a message says what such mail says when it does have some.
    kind = split_subject(message.subject)[0]
    if kind == "forward" or (message.quote and message.quote.forwarded):
        return ("FYI, see below.",)
    if message.attachments:
        return ("See attached.",)
    return () if kind else tuple(sentences(as_written(message.subject)))


@lru_cache(maxsize=4)  # triage and suggest, called in turn, each make the passage
def _sentences(text: str) -> tuple[str, ...]:
    return tuple(sentences(text))


def with_subject(passage: Passage, message: Message) -> Passage | None:
    """With the subject as its first sentence, if that may be where the request stands."""
    kind, base = split_subject(message.subject)
    is_too_short = len(base.split()) < _SHORTEST_ASKING_SUBJECT
    if kind == "reply" or message.machine or message.list_address or is_too_short:
        return None
    said = tuple(sentences(as_written(message.subject)))
    if said == passage.sentences or not (len(message.text) <= _BRIEF_TEXT or _ASKING.search(base)):
        return None
    return passage._replace(sentences=said + passage.sentences, context="")


def _context(message: Message) -> str:
    if not message.subject and message.quote and not message.quote.forwarded:
        return " ".join(message.quote.text[-_CONTEXT:].split())
    return split_subject(message.subject)[1][:_CONTEXT]


def following(item: str, earlier: Message, later: Message) -> Passage:
    """A later message, to be read against an ask or promise in an earlier one. No owner comes into it."""
    writer = canonical(later.sender.email)
    if writer == canonical(earlier.sender.email):
        role = Role.SAID_IT
    elif earlier.list_address or any(canonical(each.email) == writer for each in earlier.to):
        role = Role.WAS_TOLD_IT
    else:
        role = Role.BYSTANDER
    names = Names(others=_names([earlier.sender]), writer=_names([later.sender]))
    return Passage(_own_sentences(later), item, role, names)
