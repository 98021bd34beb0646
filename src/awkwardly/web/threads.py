"""Everything that the page needs to show one message and to answer it, in one record."""

from dataclasses import dataclass

from awkwardly.assistant import Assistant
from awkwardly.errors import InputError
from awkwardly.mail.parse import parse_message
from awkwardly.records import Highlight, Identity, InboxItem, Question, Suggestions, ThreadMessage

SHOWN_MESSAGES = 100


@dataclass(frozen=True, slots=True)
class Addressing:
    """The headers that a draft will have."""

    sender: str
    to: list[str]
    cc: list[str]
    subject: str
    in_reply_to: str


@dataclass(frozen=True, slots=True)
class Thread:
    """The message `id` among the latest of its thread, oldest first, and the ways to answer it.

    `attachments` are its files' names, and `highlights` count code points of its `text`.
    `letters` has each suggestion, and each past answer, between the owner's usual greeting and sign-off.
    Where its row asks several things, `each_question` is a letter that quotes the `questions` and answers them in turn.
    An addressing is null where nobody would get it. `item` is the message as `inbox` would show it,
    and `is_open` says whether it is neither answered nor put away. `conversation` has the ids
    of the messages that share its row and its draft, which in most threads is all of them.
    `language_model` names the model that can `write` an answer, if one is set up and this message may go to it.
    """

    id: str
    messages: list[ThreadMessage]
    left_out: int
    attachments: tuple[str, ...]
    highlights: list[Highlight]
    suggestions: Suggestions
    letters: dict[str, str]
    questions: tuple[Question, ...]
    each_question: str | None
    warnings: tuple[str, ...]
    to_sender: Addressing | None
    to_all: Addressing | None
    takes_drafts: bool
    identities: list[Identity]
    item: InboxItem
    is_open: bool
    conversation: list[str]
    language_model: str | None


def thread_of(assistant: Assistant, id: str, uncut: bool, identities: list[Identity]) -> Thread:
    item, offers = assistant.item(id), assistant.offers(id)  # A row of promises has a nudge of its own.
    id, asked = item.id, assistant.questions(item.id)
    message, whole = assistant.message(id), assistant.thread(id)
    shown = [
        each for at, each in enumerate(whole) if uncut or each.id == id or at >= len(whole) - SHOWN_MESSAGES
    ]
    own = any(each.sent for each in shown if each.id == id)
    to_sender, to_all = (_addressing(assistant, id, reply_all) for reply_all in (False, True))
    texts = [each.text for each in offers] + [each.text for each in offers.past_answers]
    return Thread(
        id=id,
        messages=shown,
        left_out=len(whole) - len(shown),
        attachments=message.attachments,
        highlights=[] if own else assistant.highlights(message),
        suggestions=offers,
        letters={text: assistant.letter(id, text) if to_sender else text for text in texts},
        questions=asked.questions,
        each_question=assistant.letter(id, asked.text) if asked.text and to_sender else None,
        warnings=item.warnings,
        to_sender=to_sender,
        to_all=to_all,
        takes_drafts=assistant.takes_drafts(id),
        identities=identities,
        item=item,
        is_open=assistant.is_open(id),
        conversation=assistant.conversation(id),
        language_model=assistant.language_model() if to_sender and not item.warnings else None,
    )


def _addressing(assistant: Assistant, id: str, reply_all: bool) -> Addressing | None:
    """Read from a real draft, so that what the page shows is what gets saved."""
    try:
        draft = parse_message(assistant.draft(id, "", reply_all=reply_all, as_written=True))
    except InputError:
        return None
    to, cc = ([each.email for each in people] for people in (draft.to, draft.cc))
    return Addressing(draft.sender.email, to, cc, draft.subject, draft.in_reply_to)
