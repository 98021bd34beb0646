"""`watch` and its undoing."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from queue import Empty, SimpleQueue

from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, ForgottenError, InputError, MailboxError
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import is_remote, open_source, open_with_options
from awkwardly.mailboxes.source import Mark, OfflineError, RefusedError, Source, Writer
from awkwardly.records import Learned
from awkwardly.watching.events import Event, Orders
from awkwardly.watching.reconcile import Reconciler
from awkwardly.watching.written import sole_writer

Location = str | os.PathLike[str]

LOOK_SECONDS = 60.0  # even with no news: quiet folders, and dismissals made elsewhere, send none
_RETRY_SECONDS = 10.0
_NO_ORDERS, _STORED_LOGIN = Orders(), Login()


@dataclass
class _Follower:
    """Everything about one source. After its first round, only its own thread touches it."""

    assistant: Assistant
    source: Source
    reconciler: Reconciler | None
    orders: Orders
    offline: str = ""  # why it could not be reached at the start, until it has been
    wake: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    told: set[tuple[str, str]] = field(default_factory=set)

    def round(self, writable: Sequence[str], *, first: bool = False) -> Iterator[Event]:
        location = self.source.location
        items = self.assistant.inbox()
        for item in items:
            if self._is_news("judged", item.id):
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
        for event in self.reconciler.keep_drafts(needed, writable) if self.orders.drafts else ():
            if not event.dry_run or self._is_news(event.event, event.id):
                yield event

    def skips(self, learned: Learned) -> Iterator[Event]:
        """Whatever could not be read, once for each cause and place."""
        for reason, where in learned.troubles().items():
            if self._is_news(reason, where):
                yield Event("notice", self.source.location, text=f"{where}: skipped {reason}")

    def _catch_up(self, writable: Sequence[str]) -> Iterator[Event]:
        yield from self.skips(self.assistant.learn(self.source, only_known=True))
        if self.offline and self.reconciler:
            self.orders, refusal = _possible(self.orders, self.source.location, self.reconciler.writer)
            yield from [Event("notice", "", text=refusal)] if refusal else []
        yield from self.round(writable, first=bool(self.offline))
        self.offline = ""

    def _is_news(self, kind: str, id: str) -> bool:
        is_new = (kind, id) not in self.told
        self.told.add((kind, id))
        return is_new

    def run(self, writable: Sequence[str], tell: Callable[[Event | Exception], None]) -> None:
        problem, stop = self.offline, self.ended
        while not stop.is_set():
            self.wake.wait(_RETRY_SECONDS if problem else LOOK_SECONDS)
            self.wake.clear()
            if stop.is_set():
                return
            try:
                for event in self._catch_up(writable):
                    tell(event)
                if problem:
                    tell(Event("watching", self.source.location))
                problem = ""
            except ForgottenError as error:
                tell(Event("notice", self.source.location, text=str(error)))
                stop.set()
            except Exception as error:
                if isinstance(error, RefusedError) or not isinstance(error, AwkwardlyError):
                    tell(error)
                    return
                if not problem:
                    tell(Event("problem", self.source.location, text=str(error)))
                problem = str(error)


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
        for source in (yield from _opened(assistant, sources, login)):
            learned, offline = Learned(), ""
            try:
                writer = held.enter_context(source.writer())
                learned = assistant.learn(source, login=login, progress=progress, only_known=not sources)
            except OfflineError as error:
                # An account that has worked before is waited for. A new one may just be misspelt.
                if once or all(each.location != source.location for each in assistant.sources()):
                    raise
                offline = str(error)
                yield Event("problem", source.location, text=f"{error}. Trying until it answers.")
            except MailboxError as error:
                if sources or len(assistant.sources()) == 1:
                    raise
                yield Event("problem", source.location, text=str(error))
                continue
            own = held.enter_context(_confined(assistant, source.location))
            reconciler = Reconciler(own, source.location, writer, orders.dry_run) if writer else None
            possible, refusal = (orders, "") if offline else _possible(orders, source.location, writer)
            refusals += filter(None, [refusal])
            followers.append(_Follower(own, source, reconciler, possible, offline))
            yield from followers[-1].skips(learned)
        if not followers:
            raise MailboxError("no source can be watched: mend one of the problems above")
        writing = [each for each in followers if each.orders.marks or each.orders.drafts]
        if refusals and not writing:
            raise InputError(refusals[0])
        yield from (Event("notice", "", text=refusal) for refusal in refusals)
        for each in () if orders.dry_run else writing:
            held.enter_context(sole_writer(assistant.home, each.source.location))
        writable = [each.source.location for each in writing]
        for each in followers:
            yield from () if each.offline else each.round(writable, first=True)
        if not once:
            yield from _follow(followers, writable, stop)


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


def _follow(followers: list[_Follower], writable: list[str], stop: threading.Event) -> Iterator[Event]:
    """A thread for each source, so that a slow server holds up no other."""
    news: SimpleQueue[Event | Exception] = SimpleQueue()
    threads = []
    try:
        for each in followers:
            offline = each.offline  # read before its own thread can change it
            jobs = [partial(listen, each.wake.set, each.ended) for listen in each.source.listeners()]
            for job in (*jobs, partial(each.run, writable, news.put)):
                threads.append(threading.Thread(target=job, daemon=True))
                threads[-1].start()
            if not offline:
                yield Event("watching", each.source.location)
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
    for source in (yield from _opened(assistant, sources, login)):
        with source.writer() as writer:
            if writer is None:
                continue
            with sole_writer(assistant.home, source.location), _confined(assistant, source.location) as own:
                yield from Reconciler(own, source.location, writer, dry_run).undo()


def _opened(
    assistant: Assistant, sources: Sequence[Location], login: Login
) -> Generator[Event, None, list[Source]]:
    """Each with the options that it was learned with."""
    known = {each.location: each.options for each in assistant.sources()}
    if not sources and not known:
        raise InputError("no mail is known yet: give an IMAP account or a Maildir to watch")
    opened = {}
    for location in sources or known:
        try:
            location = open_source(location).location
        except MailboxError as error:
            if sources or len(known) == 1:
                raise
            yield Event("problem", str(location), text=str(error))
            continue
        options = known.get(location, {}) | login.to_json()
        opened[location] = open_with_options(location, options, login.prompt)
    return list(opened.values())


def _confined(assistant: Assistant, location: str) -> Assistant:
    """The same message can lie in two accounts, so an id names one only within its account."""
    account = next((each.account for each in assistant.sources() if each.location == location), None)
    return assistant.another(account)
