"""`watch` and its undoing."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from queue import Empty, SimpleQueue

from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, ForgottenError, InputError, MailboxError
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import is_remote, open_with_options, source_at
from awkwardly.mailboxes.source import Listener, Mark, OfflineError, RefusedError, Source, Writer
from awkwardly.records import Learned
from awkwardly.watching.events import Event, Orders
from awkwardly.watching.reconcile import Reconciler
from awkwardly.watching.written import sole_writer

Location = str | os.PathLike[str]

LOOK_SECONDS = 60.0  # even with no news: quiet folders, and dismissals made elsewhere, send none
_RETRY_SECONDS = 10.0
# For a source that could not be opened, as each try may run a password command.
_LONGEST_RETRY_SECONDS = 900.0
_NO_ORDERS, _STORED_LOGIN = Orders(), Login()


@dataclass
class _Follower:
    """Everything about one source. After its first round, only its own thread touches it."""

    assistant: Assistant
    source: Source
    orders: Orders
    held: contextlib.ExitStack
    reconciler: Reconciler | None = None
    failure: MailboxError | None = None  # why it could not begin, until it has
    begun: threading.Event = field(default_factory=threading.Event)
    wake: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    told: set[tuple[str, str]] = field(default_factory=set)

    def write_with(self, writer: Writer | None) -> None:
        if writer:
            self.reconciler = Reconciler(self.assistant, self.source.location, writer, self.orders.dry_run)

    def settle_orders(self) -> str:
        """Keep the orders that can be carried out here, and say why any cannot."""
        writer = self.reconciler.writer if self.reconciler else None
        self.orders, refusal = _possible(self.orders, self.source.location, writer)
        return refusal

    def round(self, followers: Sequence["_Follower"], *, first: bool = False) -> Iterator[Event]:
        location = self.source.location
        items = self.assistant.inbox()
        for item in items:
            if self._is_news("warned" if item.warnings else "judged", item.id):
                here = any(copy.source == location for copy in self.assistant.copies(item.id))
                if here and (item.needs_reply or item.warnings or not first):
                    yield Event("judged", location, item.id, item.subject, item)
        if self.reconciler is None:
            return
        needed = {item.id: item for item in items if item.needs_reply}
        for mark in self.orders.marks:
            for event in self.reconciler.keep_marks(mark, needed):
                if event.event == "dismiss" and not event.dry_run:
                    self.wake.set()  # its other mark and its draft go in the next round
                    needed = {id: item for id, item in needed.items() if id != event.id}
                if not event.dry_run or self._is_news(event.event, event.id):
                    yield event
        writable = [each.source.location for each in followers if each.reconciler]
        for event in self.reconciler.keep_drafts(needed, writable) if self.orders.drafts else ():
            if not event.dry_run or self._is_news(event.event, event.id):
                yield event

    def skips(self, learned: Learned) -> Iterator[Event]:
        """Whatever could not be read, once for each cause and place."""
        for reason, where in learned.troubles().items():
            if self._is_news(reason, where):
                yield Event("notice", self.source.location, text=f"{where}: skipped {reason}")

    def _catch_up(self, followers: Sequence["_Follower"]) -> Iterator[Event]:
        yield from self.skips(self.assistant.learn(self.source, only_known=True))
        if self.failure:
            if not self.reconciler:  # Only now can a folder that was missing be told from an export.
                self.write_with(self.held.enter_context(self.source.writer()))
            if refusal := self.settle_orders():
                yield Event("notice", "", text=refusal)
        yield from self.round(followers, first=bool(self.failure))
        self.failure = None
        self.begun.set()

    def _is_news(self, kind: str, id: str) -> bool:
        is_new = (kind, id) not in self.told
        self.told.add((kind, id))
        return is_new

    def listen(self, listener: Listener) -> None:
        """A listener signs in by itself, so it waits until that is known to work."""
        self.begun.wait()
        if not self.ended.is_set():
            listener(self.wake.set, self.ended)

    def run(self, followers: Sequence["_Follower"], tell: Callable[[Event | Exception], None]) -> None:
        problem, pause, stop = str(self.failure or ""), _RETRY_SECONDS, self.ended
        while not stop.is_set():
            self.wake.wait(pause if problem else LOOK_SECONDS)
            self.wake.clear()
            if stop.is_set():
                return
            try:
                for event in self._catch_up(followers):
                    tell(event)
                if problem:
                    tell(Event("watching", self.source.location))
                problem, pause = "", _RETRY_SECONDS
            except ForgottenError as error:
                tell(Event("notice", self.source.location, text=str(error)))
                stop.set()
            except Exception as error:
                if isinstance(error, RefusedError) or not isinstance(error, AwkwardlyError):
                    tell(error)
                    return
                is_offline = isinstance(error, OfflineError)
                if not problem or (str(error) != problem and not is_offline):
                    tell(Event("problem", self.source.location, text=str(error)))
                problem = str(error)
                is_stuck = self.failure and not is_offline
                pause = min(2 * pause, _LONGEST_RETRY_SECONDS) if is_stuck else _RETRY_SECONDS


def watch(
    assistant: Assistant,
    sources: Sequence[Location] = (),
    orders: Orders = _NO_ORDERS,
    *,
    login: Login = _STORED_LOGIN,
    once: bool = False,
    stop: threading.Event | None = None,
    progress: Callable[[Learned], None] = lambda _: None,
) -> Generator[Event, None, None]:
    """Follow these sources, or all known ones, and tell what happens until `stop` is set or all are forgotten."""
    stop = stop or threading.Event()
    with contextlib.ExitStack() as held:
        followers = []
        refusals: list[str] = []
        for source in _opened(assistant, sources, login):
            learned, failure, writer = Learned(), None, held.enter_context(source.writer())
            try:
                learned = assistant.learn(source, login=login, progress=progress, only_known=not sources)
            except MailboxError as error:
                # A source that has worked before is waited for. A new one may just be misspelt.
                if all(known.location != source.location for known in assistant.sources()):
                    raise
                failure = error
            own = held.enter_context(_confined(assistant, source.location))
            followers.append(follower := _Follower(own, source, orders, held, failure=failure))
            follower.write_with(writer)
            refusals += filter(None, [] if failure else [follower.settle_orders()])
            yield from follower.skips(learned)
        writing = [each for each in followers if each.orders.marks or each.orders.drafts]
        if refusals and not writing:
            raise InputError(refusals[0])
        yield from (Event("notice", "", text=refusal) for refusal in refusals)
        for each in () if orders.dry_run else writing:
            held.enter_context(sole_writer(assistant.home, each.source.location))
        for each in followers:
            try:
                yield from () if each.failure else each.round(followers, first=True)
            except MailboxError as error:
                each.failure = error
        failures = {each.source.location: each.failure for each in followers if each.failure}
        all_failed = len(failures) == len(followers)
        if once or (all_failed and not any(isinstance(each, OfflineError) for each in failures.values())):
            yield from _end_with(failures, files_count=all_failed or bool(sources))
        else:
            yield from _follow(followers, stop)


def _end_with(failures: Mapping[str, MailboxError], *, files_count: bool) -> Iterator[Event]:
    """Raise one failure, and tell the others. Unless `files_count`, an export that is gone is no error."""
    last = next((each for each in reversed(list(failures)) if files_count or is_remote(each)), None)
    yield from (Event("problem", each, text=str(error)) for each, error in failures.items() if each != last)
    if last:
        raise failures[last]


def _possible(orders: Orders, location: str, writer: Writer | None) -> tuple[Orders, str]:
    """The orders that can be carried out in a source, and why any cannot."""
    if orders.dry_run and not (orders.marks or orders.drafts):
        shown = Mark.TAG if is_remote(location) else Mark.FLAG
        return Orders((shown,), drafts=True, dry_run=True) if writer else orders, ""
    if writer is None:
        asked = orders.marks or orders.drafts
        return (
            Orders(),
            f"{location} is an export or a mail program's own store, which is never written to: watch its account"
            if asked
            else "",
        )
    # Asking a server about keywords takes a SELECT, which is more than a dry run may do.
    unasked = Mark.TAG not in orders.marks or (orders.dry_run and is_remote(location))
    if unasked or not (cause := writer.refusal(Mark.TAG)):
        return orders, ""
    others = tuple(mark for mark in orders.marks if mark is not Mark.TAG)
    return replace(orders, marks=others), f"{location} cannot be tagged, since {cause}: use --flag there"


def _follow(followers: list[_Follower], stop: threading.Event) -> Iterator[Event]:
    """A thread for each source, so that a slow server holds up no other."""
    news: SimpleQueue[Event | Exception] = SimpleQueue()
    threads = []
    try:
        for each in followers:
            location, failure = each.source.location, each.failure  # read before its own thread can change it
            if isinstance(failure, RefusedError):  # More tries could lock the account.
                each.ended.set()
                yield Event("problem", location, text=f"{failure}. It is left out until the next start.")
                continue
            if not failure:
                each.begun.set()
            jobs = [partial(each.listen, listener) for listener in each.source.listeners()]
            for job in (*jobs, partial(each.run, followers, news.put)):
                threads.append(threading.Thread(target=job, daemon=True))
                threads[-1].start()
            if failure:
                yield Event("problem", location, text=f"{failure}. Trying until it works.")
            else:
                yield Event("watching", location)
        while not (stop.is_set() or (all(each.ended.is_set() for each in followers) and news.empty())):
            with contextlib.suppress(Empty):
                event = news.get(timeout=0.2)
                if isinstance(event, Exception):
                    raise event
                yield event
    finally:
        stop.set()
        for each in followers:
            each.ended.set()
            each.begun.set()
            each.wake.set()
        deadline = time.monotonic() + 5
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def undo(
    assistant: Assistant,
    sources: Sequence[Location] = (),
    *,
    login: Login = _STORED_LOGIN,
    dry_run: bool = False,
) -> Generator[Event, None, None]:
    """Remove each tag and flag that `watch` set, and each draft of ours that nobody has edited."""
    opened, failures = _opened(assistant, sources, login), {}
    for source in opened:
        try:
            source.check()
            with source.writer() as writer, _confined(assistant, source.location) as own:
                if writer is None:
                    continue
                with contextlib.nullcontext() if dry_run else sole_writer(assistant.home, source.location):
                    yield from Reconciler(own, source.location, writer, dry_run).undo()
        except MailboxError as error:
            failures[source.location] = error
    yield from _end_with(failures, files_count=bool(sources) or len(failures) == len(opened))


def _opened(assistant: Assistant, sources: Sequence[Location], login: Login) -> list[Source]:
    """Each with the options that it was learned with. A known one may be missing just now."""
    known = {each.location: each.options for each in assistant.sources()}
    with Assistant(assistant.home) as whole_home:
        others = {each.location: each.account for each in whole_home.sources() if each.location not in known}
    if not sources and not known:
        where = " in this account" if others else ""
        raise InputError(f"no mail is known yet{where}: give an IMAP account or a Maildir to watch")
    opened = []
    for location in dict.fromkeys(source_at(each).location for each in sources) or known:
        if location in others:  # Its drafts would be written from another account's mail.
            raise InputError(f"{location} belongs to the account {others[location]}: name that one, or none")
        opened.append(open_with_options(location, known.get(location, {}) | login.to_json(), login.prompt))
        if location not in known:
            opened[-1].check()
    return opened


def _confined(assistant: Assistant, location: str) -> Assistant:
    """The same message can lie in two accounts, so an id names one only within its account."""
    account = next((each.account for each in assistant.sources() if each.location == location), None)
    return assistant.another(account)
