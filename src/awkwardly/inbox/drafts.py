"""From a suggestion or a text to a draft, and into the mailbox that its parent came from."""

import email.message
from collections import defaultdict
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
from awkwardly.inbox.items import sentences_of
from awkwardly.inbox.owed import Owed, Row
from awkwardly.inbox.rows import nudges
from awkwardly.mail.addresses import canonical
from awkwardly.mail.drafts import address_written_to, answering_address, compose, private_recipients
from awkwardly.mail.message import Address, Message
from awkwardly.mail.parse import parse_message, to_message
from awkwardly.mailboxes.drafts import fingerprint, save_draft
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import is_remote, source_at
from awkwardly.records import Identity, Questions, Suggestion, Suggestions
from awkwardly.replies.audience import readers_of_reply
from awkwardly.replies.letters import Manner, manner_for, with_attachment_note
from awkwardly.store import accounts, contents, drafts, lookup, owner, timeline
from awkwardly.store.accounts import AccountRow
from awkwardly.store.sources import known_sources
from awkwardly.store.watch_state import DRAFT_RECEIPTS, WatchState

IdOrMessage: TypeAlias = str | bytes | email.message.Message  # here a string is the id of a stored message
_OWN_PROMISE = Suggestions(silent_because="the promise is yours, so there is nobody to nudge")


@dataclass(frozen=True, slots=True)
class Drafter:
    home: Home
    days: float

    def offers(self, message: IdOrMessage) -> Suggestions:
        with self.home.reading():
            if isinstance(message, str):
                account, row = self.home.find(message)
                sent, promises = timeline.head_of(account.sql, row).sent, lookup.names_promises(message)
                if sent and promises:
                    return _OWN_PROMISE
                if sent or promises:
                    return self._nudges(account, row)
                return Results(account).suggestions(row)
            account, parent = self.placed(message)
            return Results(account).suggestions_for(parent, read(parent, account.row.owner))

    def _nudges(self, account: Account, message: int) -> Suggestions:
        owed = Owed(results := Results(account), "waiting", self.days)
        row, reading = owed.row_of(message), results.reading(message)
        if owed.has_bounced(row):
            return Suggestions(silent_because="it bounced, so a nudge would too; check the address")
        if row.head.sent and reading.promises and not (reading.asks or row.items):
            return _OWN_PROMISE
        return nudges(results, row)

    def questions(self, message: IdOrMessage) -> Questions:
        with self.home.reading():
            account, parent = self.placed(message)
            results, asks = Results(account), {}
            if isinstance(message, str):
                row = Owed(results, "inbox", self.days).row_of(self.home.find(message)[1])
                asks = _asks_to_quote(row, readers_of_reply(parent, account.row.addresses))
            return results.questions(parent, read(parent, account.row.owner), asks)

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
            account, parent = self.placed(message)
            to = private_recipients(parent, account.row.owner)
            sender = answering_address(parent, account.row.owner)
            manner = _manner(account, parent, reply)
            reply = with_attachment_note(reply, manner)
            return account.voice.letter(reply, to[0], manner, sender) if to else reply

    def draft(self, message: IdOrMessage, text: str, reply_all: bool, sender: str = "") -> bytes:
        with self.home.reading():
            account, parent = self.placed(message)
            addresses = account.row.owner
            if (
                isinstance(message, str)
                and len(addresses) > 1
                and address_written_to(parent, addresses) is None
            ):
                addresses = owner.nearest_first(account.sql, account.row, self.home.find(message)[1])
            key = "attribution_without_date" if parent.date is None else "attribution"
            attribution = _manner(account, parent, text).phrase(key)
            chosen = self._own_address(sender, account.row)[0] if sender else None
            return compose(
                parent, text, addresses, reply_all=reply_all, attribution=attribution, sender=chosen
            )

    def identities(self) -> list[Identity]:
        with self.home.reading() as sql:
            writable = {each.account for each in known_sources(sql) if source_at(each.location).is_writable()}
            return [
                Identity(each.email, row.name, row.name in writable)
                for row in self.home.rows()
                for each in row.owner
            ]

    def save(self, id: str, draft: bytes, login: Login, is_kept: bool) -> str:
        """A draft from another account's address goes to that account. The kept draft replaces its last save."""
        with self.home.reading() as sql:
            options = {each.location: each.options for each in known_sources(sql)}
            account, row = self.home.find(id)
            places = [(copy.source, copy.folder) for copy in lookup.copies_of(sql, row)]
            with suppress(InputError):
                home_of_sender = self._own_address(parse_message(draft).sender.email, account.row)[1]
                if home_of_sender != account.row.name:
                    places = [
                        (each.location, "") for each in known_sources(sql) if each.account == home_of_sender
                    ]
            kept = drafts.for_message(sql, account.row, row) if is_kept else None
        failure = MailboxError("this message came from no account or Maildir; save the draft as a file")
        suggested = self._is_suggested(id, draft)
        receipts = WatchState(self.home.database, DRAFT_RECEIPTS)
        for source, folder in sorted(places, key=lambda place: not is_remote(place[0])):
            try:
                saved = save_draft(
                    draft,
                    source,
                    near=folder,
                    login=Login.from_json(options[source], login.prompt),
                    suggested=suggested,
                    receipts=receipts,
                    replaces=kept.saved_as if kept else "",
                )
            except MailboxError as error:
                failure = error
                continue
            if kept:
                with self.home.writing() as sql:
                    drafts.set_saved_as(sql, kept.message, saved.name)
            return saved.folder
        raise failure

    def _own_address(self, email: str, nearest: AccountRow) -> tuple[Address, str]:
        """The address with the owner's name, and the account that has it: `nearest` if that one does."""
        for row in (nearest, *accounts.every(self.home.database.sql)):
            if canonical(email) in row.addresses:
                return answering_address(Message(sender=Address(email)), row.owner), row.name
        raise InputError(f"{email!r} is no address of yours; add it to `me` in config.toml, and run `learn`")

    def _is_suggested(self, id: str, draft: bytes) -> bool:
        """Whether a draft holds only suggested words. Any other is the owner's, and is never replaced or removed."""
        ours = set()
        for reply, reply_all in product([None, *range(1, len(self.offers(id)) + 1)], (False, True)):
            with suppress(InputError):  # There is no draft where only a list could be answered.
                ours.add(fingerprint(parse_message(self.draft(id, self.letter(id, reply), reply_all))))
        return fingerprint(parse_message(draft)) in ours

    def placed(self, message: IdOrMessage) -> tuple[Account, Message]:
        if isinstance(message, str):
            account, row = self.home.find(message)
            return account, contents.load(account.sql, row)
        parsed = self.home.as_learned(to_message(message))
        return self.home.reader_of(parsed), parsed


def _asks_to_quote(row: Row, readers: set[str]) -> dict[int, list[str]]:
    """By their messages, without bare chasers. What one of the reply's `readers` was never sent is not quoted."""
    shown, asks = sentences_of(row.items), defaultdict(list)
    for item in row.items:
        is_bare_chaser = item.repeats and not item.others
        is_seen = item.member is row.head or readers <= {item.member.sender, *item.member.readers}
        if item.sentence in shown and is_seen and not is_bare_chaser:
            asks[item.member.row].append(item.sentence.text)
    return asks


def _manner(account: Account, parent: Message, text: str) -> Manner:
    """That of the parent, unless the owner answers English in another language, or another language in English."""
    manner = account.manner(parent)
    language = language_of(text, manner.language)
    return manner if (language == ENGLISH) == (manner.language == ENGLISH) else manner_for(text, language)
