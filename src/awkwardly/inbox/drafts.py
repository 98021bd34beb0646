"""From a suggestion or a text to a draft, and into the mailbox that its parent came from."""

import email.message
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

from awkwardly.derive.account import Account
from awkwardly.derive.results import Results
from awkwardly.encoder.language import ENGLISH, language_of
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError, MailboxError
from awkwardly.home import Home
from awkwardly.inbox.owed import Owed
from awkwardly.inbox.rows import nudges
from awkwardly.mail.drafts import address_written_to, answering_address, compose, recipients
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message, to_message
from awkwardly.mailboxes.drafts import fingerprint, save_draft
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import is_remote
from awkwardly.records import Questions, Suggestion, Suggestions
from awkwardly.replies.letters import Manner, manner_for, with_attachment_note
from awkwardly.store import contents, lookup, owner, timeline
from awkwardly.store.sources import known_sources
from awkwardly.store.watch_state import DRAFT_RECEIPTS, WatchState

IdOrMessage: TypeAlias = str | bytes | email.message.Message  # here a string is the id of a stored message


@dataclass(frozen=True, slots=True)
class Drafter:
    home: Home
    days: float

    def offers(self, message: IdOrMessage) -> Suggestions:
        with self.home.reading():
            if isinstance(message, str):
                account, row = self.home.find(message)
                if timeline.head_of(account.sql, row).sent or lookup.names_promises(message):
                    return nudges(Results(account), Owed(Results(account), "waiting", self.days).row_of(row))
                return Results(account).suggestions(row)
            account, parent = self._placed(message)
            return account.suggest(parent, read(parent, account.row.owner))

    def questions(self, message: IdOrMessage) -> Questions:
        with self.home.reading():
            account, parent = self._placed(message)
            return account.questions(parent, read(parent, account.row.owner))

    def pick(self, message: IdOrMessage, number: int) -> Suggestion:
        if not (offered := self.offers(message)):
            raise InputError(f"there is no suggestion for this message: {offered.silent_because}")
        if not 1 <= number <= len(offered):
            raise InputError(f"there is no suggestion {number}; choose from 1 to {len(offered)}")
        return offered[number - 1]

    def letter(self, message: IdOrMessage, reply: int | str | None) -> str:
        if reply is None:
            reply = "\n".join(each.text for each in self.offers(message))
        elif isinstance(reply, int):
            reply = self.pick(message, reply).text
        with self.home.reading():
            account, parent = self._placed(message)
            to, _ = recipients(parent, account.row.owner)
            sender = answering_address(parent, account.row.owner)
            manner = _manner(account, parent, reply)
            reply = with_attachment_note(reply, manner)
            return account.voice.letter(reply, to[0], manner, sender) if to else reply

    def draft(self, message: IdOrMessage, text: str, reply_all: bool) -> bytes:
        with self.home.reading():
            account, parent = self._placed(message)
            addresses = account.row.owner
            if (
                isinstance(message, str)
                and len(addresses) > 1
                and address_written_to(parent, addresses) is None
            ):
                addresses = owner.nearest_first(account.sql, account.row, self.home.find(message)[1])
            key = "attribution_without_date" if parent.date is None else "attribution"
            attribution = _manner(account, parent, text).phrase(key)
            return compose(parent, text, addresses, reply_all=reply_all, attribution=attribution)

    def save(self, id: str, draft: bytes, login: Login) -> str:
        with self.home.reading() as sql:
            options = {each.location: each.options for each in known_sources(sql)}
            copies = lookup.copies_of(sql, self.home.find(id)[1])
        failure = MailboxError("this message came from no account or Maildir; save the draft as a file")
        suggested = self._is_suggested(id, draft)
        receipts = WatchState(self.home.database, DRAFT_RECEIPTS)
        for copy in sorted(copies, key=lambda copy: not is_remote(copy.source)):
            try:
                stored = Login.from_json(options[copy.source], login.prompt)
                return save_draft(
                    draft, copy.source, near=copy.folder, login=stored, suggested=suggested, receipts=receipts
                )
            except MailboxError as error:
                failure = error
        raise failure

    def _is_suggested(self, id: str, draft: bytes) -> bool:
        """Whether a draft holds only suggested words. Any other is the owner's, and is never replaced or removed."""
        ours = set()
        for reply, reply_all in product([None, *range(1, len(self.offers(id)) + 1)], (False, True)):
            with suppress(InputError):  # There is no draft where only a list could be answered.
                ours.add(fingerprint(parse_message(self.draft(id, self.letter(id, reply), reply_all))))
        return fingerprint(parse_message(draft)) in ours

    def _placed(self, message: IdOrMessage) -> tuple[Account, Message]:
        if isinstance(message, str):
            account, row = self.home.find(message)
            return account, contents.load(account.sql, row)
        parsed = self.home.as_learned(to_message(message))
        return self.home.reader_of(parsed), parsed


def _manner(account: Account, parent: Message, text: str) -> Manner:
    """That of the parent, unless the owner answers English in another language, or another language in English."""
    manner = account.manner(parent)
    language = language_of(text, manner.language)
    return manner if (language == ENGLISH) == (manner.language == ENGLISH) else manner_for(text, language)
