"""The tools. An agent reads each one's docstring and parameters as its manual."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from awkwardly.assistant import Assistant
from awkwardly.encoder.language import language_of
from awkwardly.errors import InputError
from awkwardly.mail.addresses import canonical
from awkwardly.mail.parse import parse_message
from awkwardly.mail.text import printable, visible
from awkwardly.mcp.results import TEXT_CHARACTERS, Row, brief, clipped, page, result, row
from awkwardly.records import Hit, InboxItem, Listing, ThreadMessage, TodoItem, WaitingItem, as_json
from awkwardly.replies.letters import manner_for, with_attachment_note

Id = Annotated[str, Field(description="The `id` of a row from any tool.")]
Offset = Annotated[int, Field(ge=0, le=10_000, description="The `next_offset` of the page before.")]
Limit = Annotated[int, Field(ge=1, le=50, description="At most this many rows.")]
Days = Annotated[float | None, Field(gt=0, le=36_500, description="Look back only this many days.")]
Undo = Annotated[bool, Field(description="Bring the row back.")]

_Listed = InboxItem | WaitingItem | TodoItem | Hit

_ROWS = 10
_UNFINISHED = "Awkwardly is still reading the mail, so this may be incomplete."


class _Part(NamedTuple):
    """A message's text, or one piece of a long one."""

    message: ThreadMessage
    text: str
    label: str


class Tools:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._confined: Callable[[str], Assistant] = cache(assistant.another)

    def inbox(
        self,
        everything: Annotated[bool, Field(description="Add unanswered mail that needs no answer.")] = False,
        days: Days = None,
        offset: Offset = 0,
        limit: Limit = _ROWS,
    ) -> str:
        """Who is waiting for the user's answer, for what and by when. One row a conversation, most pressing first.

        `warned_senders` have other mail in that conversation that may be a scam. Tell the user.
        """
        return self._list(
            self._assistant.inbox(days, only_needed=not everything),
            "date needs_reply due overdue urgent times_asked stranger vip kept_out",
            "from sender_name subject asks preview reasons warned_senders",
            offset,
            limit,
        )

    def waiting(self, days: Days = None, offset: Offset = 0, limit: Limit = _ROWS) -> str:
        """What others owe the user: answers to the user's `asks`, and their own `promises`. Most overdue first."""
        untrusted = "people subject asks promises preview bounced"
        return self._list(
            self._assistant.waiting(days), "date due overdue times_asked", untrusted, offset, limit
        )

    def todo(self, days: Days = None, offset: Offset = 0, limit: Limit = _ROWS) -> str:
        """The user's open promises, notices that need an act, and requests that bounced. Soonest due first."""
        untrusted = "who who_name subject text also"
        return self._list(self._assistant.todo(days), "date kind due overdue", untrusted, offset, limit)

    def search(self, query: str, offset: Offset = 0, limit: Limit = _ROWS) -> str:
        """Find stored mail, sent and answered included, best match first.

        Every part of the query must match, and there is no OR. Parts: word, "a phrase", prefix*, from:dana,
        to:example.org, subject:roof, after:2025-03-01, before:2025-04, has:attachment.
        """
        self._require_mail()
        hits = self._assistant.search(query, offset + limit + 1)  # One more shows whether a page follows.
        untrusted = "from sender_name to subject snippet attachments"
        note = _UNFINISHED if hits.unfinished else None
        return page(hits, lambda hit: self._row(hit, "date sent", untrusted), offset, limit, note=note)

    def thread(
        self,
        id: Id,
        quotes: Annotated[bool, Field(description="Keep quoted and forwarded text, and signatures.")] = False,
        offset: Offset = 0,
        limit: Limit = _ROWS,
    ) -> str:
        """Read a message's whole conversation, newest first. A long message takes several rows, each with `part`."""
        assistant, item = self._find(id)
        messages = assistant.thread(item.id)
        parts = [part for message in reversed(messages) for part in _parts(message, quotes)]

        def show(part: _Part) -> Row:
            shown = row(part.message, "date sent", "from sender_name to cc subject attachments")
            shown["untrusted"]["text"] = part.text
            return self._about(item.account, part.message) | {"part": part.label} | shown

        return page(parts, show, offset, limit, messages=len(messages))

    def suggest(self, id: Id) -> str:
        """Up to three short replies in the user's voice, or a nudge for a row of `waiting`. They know no facts.

        `letter` shows the first with the user's usual greeting and sign-off. Where several things are asked,
        `each_question` quotes each, with an answer or a gap in brackets that only the user can fill.
        `answered_before` and `also_answered` are what the user wrote in answer to similar messages.
        """
        assistant, item = self._find(id)
        id = self._place(id)[1]  # not the item's, which lacks the ending that names a row of promises
        offers = assistant.offers(id)
        shown = row(offers, "language silent_because", "suggestions")
        words, questions = shown["untrusted"], assistant.questions(item.id).text
        with suppress(InputError):  # There is no letter without a suggestion.
            words["letter"] = clipped(assistant.letter(id, 1))
        words["each_question"] = questions and clipped(assistant.letter(item.id, questions))
        if past := [brief(as_json(each)) | {"text": clipped(each.text)} for each in offers.past_answers]:
            words["answered_before"], *words["also_answered"] = past
        return result(**self._about(item.account, item), **shown)

    def save_draft(
        self,
        id: Id,
        text: Annotated[
            str,
            Field(max_length=50_000, description="Plain text, with its greeting and sign-off, and no quote."),
        ],
        reply_all: Annotated[bool, Field(description="Answer the message's other recipients too.")] = False,
    ) -> str:
        """Put a reply to a message in the user's Drafts. It is not sent: the user reads it and sends it.

        It goes only to people who are in the conversation, and never in answer to a message with warnings.
        It cannot have an attachment, and a text that speaks of one gets a line that says so.
        """
        assistant, item = self._find(id)
        if not (text := printable(text)).strip():
            raise InputError("the text is empty; give the whole reply")
        if item.warnings:
            raise InputError("this message has warnings, so only the user may answer it; `thread` shows them")
        noted = with_attachment_note(text, manner_for(text, language_of(text, item.suggestions.language)))
        draft = assistant.draft(item.id, noted, reply_all=reply_all, as_written=True)
        written = parse_message(draft)
        members = {
            canonical(one) for each in assistant.thread(item.id) for one in (each.sender, *each.to, *each.cc)
        }
        if not members.issuperset(canonical(each.email) for each in (*written.to, *written.cc)):
            raise InputError(
                "this message redirects answers to somebody outside its conversation, so only the user may answer it"
            )
        folder = assistant.save_draft(item.id, draft)
        to, cc = ([each.email for each in people] for people in (written.to, written.cc))
        note = "Nothing is attached, and the draft says so. Tell the user." if noted != text else None
        addressing = brief({"to": to, "cc": cc, "subject": written.subject})
        return result(saved_in=folder, sent=False, note=note, untrusted=addressing)

    def done(self, id: Id, undo: Undo = False) -> str:
        """Take a row off its list, because the user has dealt with it. The mailbox is not changed."""
        assistant, id = self._place(id)
        assistant.done(id, undo=undo)
        return "It is no longer marked as done." if undo else "Marked as done."

    def snooze(
        self,
        id: Id,
        when: Annotated[
            str, Field(description='Such as "monday", "tomorrow 3pm", "2 hours" or "2027-03-14"; or "reply".')
        ] = "",
        undo: Undo = False,
    ) -> str:
        """Hide a row until a time, or until somebody writes in its conversation. The mailbox is not changed."""
        assistant, id = self._place(id)
        until = assistant.snooze(id, when, undo=undo)
        if undo:
            return "It is no longer snoozed."
        return "Snoozed until somebody writes" + (
            f", or until {until:%A %Y-%m-%d %H:%M %z}." if until else "."
        )

    def _list(self, items: Listing[Any], ours: str, untrusted: str, offset: int, limit: int) -> str:
        self._require_mail()
        notes = [_UNFINISHED] * items.unfinished
        notes += ["The stored mail ends at `as_of`, and the list looks back from then."] * items.mail_ended
        return page(
            items,
            lambda item: self._row(item, ours, untrusted),
            offset,
            limit,
            as_of=items.as_of.astimezone().replace(microsecond=0),
            note=" ".join(notes),
            total=len(items),
            left_out={why: count for why, count in as_json(items.left_out).items() if count} or None,
        )

    def _row(self, record: _Listed, ours: str, untrusted: str) -> Row:
        return self._about(record.account, record) | row(record, ours, untrusted)

    def _about(self, account: str, record: _Listed | ThreadMessage) -> Row:
        """A message's id and warnings. It can lie in two accounts, so among several its id names the account."""
        several = len(self._assistant.accounts()) > 1
        return {"id": f"{account}/{record.id}" if several else record.id, "warnings": brief(record.warnings)}

    def _place(self, id: str) -> tuple[Assistant, str]:
        """The assistant for the account that an id names, if that is in view, and the rest of the id."""
        account, _, rest = id.rpartition("/")
        return (
            (self._confined(account), rest)
            if account in self._assistant.accounts()
            else (self._assistant, id)
        )

    def _find(self, id: str) -> tuple[Assistant, InboxItem]:
        assistant, id = self._place(id)
        item = assistant.item(id)
        return self._confined(item.account), item

    def _require_mail(self) -> None:
        if not self._assistant.accounts():
            raise InputError(
                f"no mail is known in {self._assistant.home}; the user must run `awkwardly learn` first"
            )


def _parts(message: ThreadMessage, quotes: bool) -> list[_Part]:
    text = visible(message.body if quotes or not message.text.strip() else message.text)
    pieces = [text[start : start + TEXT_CHARACTERS] for start in range(0, len(text), TEXT_CHARACTERS)] or [""]
    return [
        _Part(message, piece, f"{number} of {len(pieces)}" if len(pieces) > 1 else "")
        for number, piece in enumerate(pieces, 1)
    ]
