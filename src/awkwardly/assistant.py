"""The one facade: every command is a method here."""

import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Self, TypeAlias

from awkwardly.derive import stages
from awkwardly.derive.results import Results
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError, NotFoundError
from awkwardly.home import Home
from awkwardly.inbox import controls, kept_drafts, lists
from awkwardly.inbox.owed import Owed
from awkwardly.inbox.rows import inbox_item, thread
from awkwardly.inbox.when import snoozed_until
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message, to_message
from awkwardly.mailboxes.login import Login
from awkwardly.ranking.highlights import highlights
from awkwardly.records import (
    DraftState,
    HiddenItem,
    Highlight,
    Hits,
    Identity,
    InboxItem,
    KeptDraft,
    Learned,
    Listing,
    Outcome,
    Pulse,
    Questions,
    Standing,
    Status,
    Suggestion,
    Suggestions,
    ThreadMessage,
    TodoItem,
    Verdict,
    WaitingItem,
)
from awkwardly.settings import home_folder, load_settings, own_addresses
from awkwardly.store import contents, corrections, database, derived, lookup, timeline
from awkwardly.store.controls import digest_of_sweeps, ended_snoozes, put_away, standings
from awkwardly.store.envelope import digest, origin_of
from awkwardly.store.intake import Intake
from awkwardly.store.lookup import Copy
from awkwardly.store.sources import KnownSource, known_sources
from awkwardly.store.watch_state import WatchState

# What only a few commands need is imported by their methods, since it would add a tenth to the start of all.
if TYPE_CHECKING:
    import email.message

    from awkwardly.evaluation import Evaluation
    from awkwardly.inbox.drafts import Drafter, IdOrMessage
    from awkwardly.learning import Location
    from awkwardly.replies.voice import Cluster
    from awkwardly.writing.stream import Writing

AnyMessage: TypeAlias = "bytes | email.message.Message | str | Sequence[str] | Message"


class Assistant:
    """One person's mail in one data folder. Threads may share it, and processes may share the folder.

    `me` gives the owner's addresses, which are otherwise inferred. `account` confines it to one account.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        me: str | Sequence[str] = (),
        account: str | None = None,
    ) -> None:
        self.home = home_folder(home)
        self._settings = load_settings(self.home)
        self._home = Home(self.home, (*own_addresses(me), *self._settings.me), account)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def another(self, account: str | None = None) -> "Assistant":
        """The same home and view, or that one account, on a connection of its own."""
        other = Assistant(self.home)
        other._home = Home(self.home, self._home.me, account or self._home.only)
        return other

    def close(self) -> None:
        self._home.database.close()

    def learn(
        self,
        *sources: "Location",
        since: datetime | None = None,
        login: Login | None = None,
        progress: Callable[[Learned], None] = lambda _: None,
        only_known: bool = False,
    ) -> Learned:
        """Import what is new in these sources, or with none in all known ones, and train.

        With `only_known`, a source that has been forgotten meanwhile raises ForgottenError instead of returning.
        """
        from awkwardly import learning

        days = self._settings.days
        return learning.learn(self._home, sources, since, login or Login(), days, progress, only_known)

    def add(self, message: AnyMessage, sent: bool = False) -> None:
        """Take one new message. It counts from the next call on."""
        parsed = parse_message(message) if isinstance(message, bytes) else to_message(message)
        with self._home.writing() as sql:
            account = self._home.to_write(self._home.name_for_message(parsed))
            Intake(sql, account.row, Learned()).add(
                parsed, sent, origin_of(message) if isinstance(message, bytes) else None
            )
            stages.renew(account, added=parsed, sent=sent)

    def triage(self, message: AnyMessage) -> Verdict:
        """How likely the owner is to answer or forward it, whether it needs an answer, and why."""
        parsed = self._home.as_learned(to_message(message))
        with self._home.reading():
            account = self._home.reader_of(parsed)
            reading = read(parsed, account.row.owner)
            return account.triage(parsed, reading, Results(account).warner.of(parsed, reading))[0]

    def suggest(self, message: AnyMessage, *, model: str | os.PathLike[str] | None = None) -> Suggestions:
        """Up to three replies, best first. `model` names a generating model to use instead of the reply set."""
        parsed = self._home.as_learned(to_message(message))
        with self._home.reading():
            account = self._home.reader_of(parsed)
            results, reading = Results(account), read(parsed, account.row.owner)
            if model is None or results.warner.of(parsed, reading) or results.warner.forwards_scam(parsed):
                return results.suggestions_for(parsed, reading)
        from awkwardly.research.generated import load_generator

        return load_generator(os.fspath(model)).suggest(
            parsed, reading, account.reply_set, own=account.wrote(parsed)
        )

    def highlights(self, message: AnyMessage) -> list[Highlight]:
        """The words of its own text that weigh most for and against an answer."""
        parsed = self._home.as_learned(to_message(message))
        with self._home.reading():
            ranker = self._home.reader_of(parsed).ranker
            return highlights(parsed, ranker.account.owner, ranker.starter, ranker.personal)

    def inbox(
        self,
        days: float | None = None,
        *,
        only_needed: bool = False,
        suggest_for_all: bool = True,
        progress: lists.Progress = lambda _: None,
    ) -> Listing[InboxItem]:
        """Unanswered mail, one row a conversation: what needs an answer first, by what it costs to wait.

        Without `suggest_for_all`, mail that needs no answer gets no suggestions, which saves most of its time.
        In all three lists, what was listed, is starred or is due stays at any age, unless `days` is given.
        `progress` is called if a list takes long. An exception that it raises ends the work.
        """
        return lists.inbox(self._home, self._settings.days, days, only_needed, suggest_for_all, progress)

    def waiting(
        self, days: float | None = None, *, progress: lists.Progress = lambda _: None
    ) -> Listing[WaitingItem]:
        """The owner's open requests, and what others have promised the owner, most overdue first."""
        return lists.waiting(self._home, 2 * self._settings.days, days, progress)

    def todo(
        self, days: float | None = None, *, progress: lists.Progress = lambda _: None
    ) -> Listing[TodoItem]:
        """The owner's open promises, notices that need an act, and requests that bounced, soonest due first."""
        return lists.todo(self._home, 2 * self._settings.days, days, progress)

    def search(
        self, query: str, limit: int = 50, *, progress: Callable[[int], None] = lambda _: None
    ) -> Hits:
        """Stored mail that matches, best first. `progress` is called if much mail has to be indexed first."""
        from awkwardly import searching

        return searching.search(self._home, query, limit, progress)

    def item(self, id: str) -> InboxItem:
        """A stored message as `inbox` would show it. An id is a row's `id`, the start of one, or a Message-ID."""
        with self._home.reading():
            account, row = self._home.find(id)
            owed = Owed(Results(account), "inbox", self._settings.days)
            return inbox_item(owed, owed.row_of(row))

    def stored_as(self, message: AnyMessage) -> tuple[str, str] | None:
        """The account and the id under which a copy of this message is stored, if one is."""
        parsed = to_message(message)
        with self._home.reading():
            return self._home.copy_of(parsed)

    def is_open(self, id: str) -> bool:
        """Whether a message, of any age, is not dealt with: by the owner, by somebody else, or by a control."""
        with self._home.reading():
            account, row = self._home.find(id)
            return Owed(Results(account), "inbox", self._settings.days).is_open(row)

    def message(self, id: str) -> Message:
        with self._home.reading() as sql:
            return contents.load(sql, self._home.find(id)[1])

    def thread(self, id: str) -> list[ThreadMessage]:
        """The stored messages of its thread, oldest first."""
        with self._home.reading():
            return thread(*self._home.find(id))

    def conversation(self, id: str) -> list[str]:
        """The ids of the messages in its thread that share a row and a kept draft with it."""
        return kept_drafts.conversation(self._home, id)

    def outcomes(self) -> list[Outcome]:
        """What the owner did with each received message."""
        with self._home.reading() as sql:
            return [outcome for row in self._home.rows() for outcome in timeline.outcomes(sql, row.id)]

    def done(self, id: str, *, undo: bool = False) -> None:
        """Say that a row of any list is dealt with. Nothing is learned from it."""
        controls.put_aside(self._home, id, "done", undo=undo)

    def snooze(self, id: str, when: str | datetime = "", *, undo: bool = False) -> datetime | None:
        """Hide a row until somebody writes in its thread, or at the latest until `when`, which is returned.

        `when` may be plain words, such as "monday" or "2 hours". With "reply", there is no such time.
        """
        until = None if undo else snoozed_until(when, datetime.now())
        controls.put_aside(self._home, id, "snoozed", until, undo=undo)
        return until

    def dismiss(self, id: str, *, undo: bool = False) -> None:
        """Say that a message needs no answer. It leaves the list, and similar mail ranks lower but stays."""
        controls.dismiss(self._home, id, undo=undo)

    def vip(self, who: str, *, undo: bool = False) -> Standing:
        """Put an address, a domain or a list first, in every account. Habit never hides their requests."""
        return controls.set_standing(self._home, Standing(who, "vip"), undo=undo)

    def mute(self, who: str, *, undo: bool = False) -> Standing:
        """Keep the mail of an address, a domain or a list off the lists, in every account."""
        return controls.set_standing(self._home, Standing(who, "muted"), undo=undo)

    def hidden(self) -> list[HiddenItem]:
        """What `done`, `snooze`, `dismiss` and `mute` have put away, newest first."""
        return controls.hidden(self._home, self._settings.days)

    def standings(self) -> list[Standing]:
        """Who is a VIP, and who is muted."""
        with self._home.reading() as sql:
            return standings(sql)

    def offers(self, message: "IdOrMessage") -> Suggestions:
        """The suggestions that `choose`, `letter` and `draft` count: for the owner's own message, the nudge."""
        return self._drafter.offers(message)

    def questions(self, message: "IdOrMessage") -> Questions:
        """For a message with several asks, each with a short answer or a gap. Give its `text` to `letter`."""
        return self._drafter.questions(message)

    def choose(self, id: str, choice: int | Suggestion) -> Suggestion:
        """Say which suggestion (counted from 1) the owner took, so that similar ones are preferred."""
        chosen = self._drafter.pick(id, choice) if isinstance(choice, int) else choice
        with self._home.writing() as sql:
            account, row = self._home.find(id)
            corrections.set_chosen(sql, row, chosen)
            derived.mark_changed(sql, account.row.id, stages.VOICE.name)
        return chosen

    def letter(self, message: "IdOrMessage", reply: int | str | None = None) -> str:
        """A reply between the greeting and the sign-off that the owner usually gives this correspondent.

        `reply` is a suggestion's number or a text; with neither, it is all suggestions, one a line.
        """
        return self._drafter.letter(message, reply)

    def language_model(self) -> str | None:
        """The name of the model that `write` would use, or None if config.toml names none. No server is asked."""
        try:
            settings = load_settings(self.home).language_model
        except InputError:  # A slip in a later edit must not keep mail from being shown; `write` names it.
            settings = self._settings.language_model
        return settings.model if settings else None

    def write(self, message: "IdOrMessage", instruction: str = "") -> "Writing":
        """A whole letter from the owner's language model. Iterate over it for its pieces, or `finish` it.

        What forbids it raises InputError here, and the server's troubles raise LanguageModelError on the way.
        """
        from awkwardly.writing.stream import start_writing

        return start_writing(self._drafter, message, instruction)

    def draft(
        self,
        message: "IdOrMessage",
        reply: int | str | None = None,
        *,
        reply_all: bool = False,
        as_written: bool = False,
        sender: str = "",
    ) -> bytes:
        """A threaded draft that holds `letter(message, reply)`, or a text just `as_written`. Nothing is saved."""
        text = reply if as_written and isinstance(reply, str) else self.letter(message, reply)
        return self._drafter.draft(message, text, reply_all, sender)

    def save_draft(self, id: str, draft: bytes, *, login: Login | None = None, is_kept: bool = False) -> str:
        """Put a draft in the Drafts of the IMAP account or Maildir that holds its parent, and say where it went.

        If it `is_kept` by `keep_draft`, it replaces what that draft was last saved as, unless that was edited.
        """
        return self._drafter.save(id, draft, login or Login(), is_kept)

    def keep_draft(
        self, id: str, text: str, *, reply_all: bool = False, sender: str = "", state: DraftState = ""
    ) -> None:
        """Keep a text in the store as the one draft of this message's thread. An empty text discards the draft."""
        kept_drafts.keep(self._home, id, text, reply_all, sender, state)

    def kept_drafts(self) -> list[KeptDraft]:
        """Those that are neither sent nor discarded, the latest first."""
        return kept_drafts.listed(self._home)

    def identities(self) -> list[Identity]:
        """The addresses that `draft` takes as its `sender`."""
        return self._drafter.identities()

    def takes_drafts(self, id: str) -> bool:
        """Whether `save_draft` has somewhere to put a draft for this message. No server is asked."""
        from awkwardly.mailboxes.opening import source_at

        return any(source_at(copy.source).is_writable() for copy in self.copies(id))

    def intents(self) -> dict[str, tuple["Cluster", ...]]:
        """The owner's short replies, grouped by intent, for each account."""
        with self._home.reading():
            return {account.row.name: account.voice.clusters() for account in self._home.in_view()}

    def evaluate(self, progress: Callable[[int, int], None] = lambda done, total: None) -> "Evaluation":
        """Replay one account's history, judging each message before learning from it. Nothing is changed."""
        from awkwardly.evaluation import evaluate

        return evaluate(self._home, progress)

    def status(self) -> Status:
        return lists.status(self._home)

    def check(self) -> list[str]:
        """What is wrong with the store; normally nothing."""
        with self._home.reading() as sql:
            return database.faults(sql)

    def forget(
        self,
        sender: str | None = None,
        *,
        source: str | os.PathLike[str] | None = None,
        everything: bool = False,
    ) -> int:
        """Erase a sender, a source or everything from the whole home, and say how many messages went."""
        from awkwardly import erasing

        if (sender is not None) + (source is not None) + everything != 1:
            raise InputError("say what to forget: one sender, one source, or everything")
        location = None if source is None else self.source_named(source)
        if source is not None and location is None:
            raise NotFoundError(f"{source} is not a known source; `awkwardly status` lists them")
        return erasing.forget(self._home, () if sender is None else own_addresses([sender]), location)

    def source_named(self, typed: str | os.PathLike[str]) -> str | None:
        """The location of the source that a path or an IMAP account means, if it is known or was forgotten."""
        from awkwardly import erasing

        return erasing.source_named(self._home, typed, self.sources())

    def accounts(self) -> list[str]:
        with self._home.reading():
            return [row.name for row in self._home.rows()]

    def sources(self) -> list[KnownSource]:
        with self._home.reading() as sql:
            return [each for each in known_sources(sql) if self._home.only in (None, each.account)]

    def copies(self, id: str) -> list[Copy]:
        """Where a stored message lies in its sources."""
        with self._home.reading() as sql:
            return lookup.copies_of(sql, self._home.find(id)[1])

    def watch_state(self, topic: str) -> WatchState:
        """Where `watch` records what it wrote into a mailbox."""
        return WatchState(self._home.database, topic)

    def revision(self) -> int:
        """A number that changes whenever any process changes what the lists would show."""
        with self._home.reading() as sql:
            accounts = [row.revision for row in self._home.rows()]
            state = accounts, ended_snoozes(sql, time.time()), self._home.reply_set.checksum
        return digest(repr(state)) % 2**53  # JavaScript cannot hold a larger whole number.

    def pulse(self) -> Pulse:
        """`revision`, and what kind of change may have moved it."""
        with self._home.reading() as sql:
            learning = any(row.changed_from is not None for row in self._home.rows())
            return Pulse(self.revision(), digest_of_sweeps(sql), put_away(sql, self._home.only), learning)

    @property
    def _drafter(self) -> "Drafter":
        from awkwardly.inbox.drafts import Drafter

        return Drafter(self._home, self._settings.days)
