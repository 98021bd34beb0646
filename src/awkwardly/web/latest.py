"""The latest of each list, made aside, so that a request waits neither for an import nor for another's list."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from queue import Empty, LifoQueue
from threading import Event
from typing import Any, Literal, NamedTuple

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from awkwardly.assistant import Assistant
from awkwardly.errors import NotFoundError
from awkwardly.records import Listing, ListProgress, Pulse
from awkwardly.store.lookup import PROMISED
from awkwardly.web.accounts import Accounts
from awkwardly.web.responses import refuse, respond

KEPT_LISTS = 12
MOST_AT_ONCE = 16
FRESH_SECONDS = 10  # So long a list is given again while nothing has changed but the time.
LOOK_SECONDS = 0.01  # between two looks at whether a list is made, and whether its client is still there
_ABOUT = ("as_of", "mail_ended", "unfinished", "left_out", "since")


class Wanted(NamedTuple):
    name: Literal["inbox", "waiting", "todo"]
    days: float | None = None
    account: str | None = None
    everything: bool = False

    def made_by(self, assistant: Assistant, progress: Callable[[ListProgress], None]) -> Listing[Any]:
        if self.name == "inbox":
            return assistant.inbox(self.days, only_needed=not self.everything, progress=progress)
        return (assistant.waiting if self.name == "waiting" else assistant.todo)(self.days, progress=progress)


@dataclass(frozen=True, slots=True)
class _Made:
    body: bytes
    pulse: Pulse  # just before it was begun
    begun: float
    ended: float

    def is_current(self, now: Pulse, asked: float) -> bool:
        return self.begun > asked or (self.pulse == now and asked - self.ended < FRESH_SECONDS)


@dataclass(slots=True)
class _Slot:
    """One list: its last answer, and the making of the next."""

    last: _Made | None = None
    making: Future[None] | None = None
    unwanted: Event = field(default_factory=Event)  # ends that making
    waiting: int = 0  # requests
    is_behind: bool = False  # Much mail has to be learned or read before the list is current again.


class _Unwanted(BaseException):
    """Ends a list at its next conversation, as Ctrl-C would."""


class Latest:
    """Requests for the same list share its making, which has a thread and a connection of its own."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._slot = lru_cache(KEPT_LISTS)(lambda wanted: _Slot())
        self._threads = ThreadPoolExecutor(MOST_AT_ONCE, "listing")
        self._idle: LifoQueue[Accounts] = LifoQueue()
        self._closed = Event()

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()

    def begin(self, wanted: Wanted) -> None:
        """Make a list before it is asked for, so that there is one to give if an import comes first."""
        self._making(wanted, self._slot(wanted))

    async def answer(self, request: Request, wanted: Wanted, now: Pulse) -> Response:
        """The current list or, while that is far off, the last one. That never shows what the owner has put away."""
        asked, slot = time.monotonic(), self._slot(wanted)
        slot.is_behind |= now.learning
        slot.waiting += 1
        try:
            while not ((last := slot.last) and last.is_current(now, asked)):
                making = self._making(wanted, slot)
                if last and slot.is_behind and last.pulse.sweeps == now.sweeps:
                    with suppress(NotFoundError):  # Mail has been erased just now.
                        return await run_in_threadpool(self._for_now, last, now)
                await asyncio.sleep(LOOK_SECONDS)
                if making.done():
                    making.result()
                if await request.is_disconnected():
                    raise ClientDisconnect
            return _as_response(last.body)
        except ClientDisconnect:
            if slot.waiting == 1:
                slot.unwanted.set()
            raise
        except asyncio.CancelledError:  # Otherwise Ctrl-C would print a traceback.
            return refuse(503, "the server is stopping")
        finally:
            slot.waiting -= 1

    def _for_now(self, last: _Made, now: Pulse) -> Response:
        """An earlier list, marked as unfinished, without the conversations that have been put away since."""
        # Within a JSON string each quotation mark is escaped, so no mail can hold these bytes.
        body = last.body.replace(b'"unfinished":false', b'"unfinished":true')
        if not (since := now.put_away - last.pulse.put_away):
            return _as_response(body)
        with self._connected() as accounts:
            gone = {
                (each.account, id)
                for each in since
                for id in accounts.within(each.account).conversation(each.id)
            }
        listed = json.loads(body)
        rows = [row for row in listed["items"] if (row["account"], row["id"].rstrip(PROMISED)) not in gone]
        return respond(listed | {"items": rows})

    @contextmanager
    def _connected(self) -> Iterator[Accounts]:
        try:
            accounts = self._idle.get_nowait()
        except Empty:
            accounts = Accounts(self._assistant)
        try:
            yield accounts
        finally:
            self._idle.put(accounts)

    def _making(self, wanted: Wanted, slot: _Slot) -> Future[None]:
        if slot.making is None or slot.making.done():
            slot.unwanted.clear()
            slot.making = self._threads.submit(self._make, wanted, slot)
        return slot.making

    def _make(self, wanted: Wanted, slot: _Slot) -> None:
        def go_on(_: ListProgress) -> None:
            slot.is_behind = True
            if slot.unwanted.is_set() or self._closed.is_set():
                raise _Unwanted

        try:
            with self._connected() as accounts, suppress(_Unwanted):
                begun, pulse = time.monotonic(), accounts.within(None).pulse()
                items = wanted.made_by(accounts.within(wanted.account), go_on)
                about = {name: getattr(items, name) for name in _ABOUT}
                body = bytes(respond({"revision": pulse.revision, "items": items} | about).body)
                slot.last, slot.is_behind = _Made(body, pulse, begun, time.monotonic()), items.unfinished
        except Exception:
            slot.last = None  # So the next request gets the error, and not an old list for ever.
            raise


def _as_response(body: bytes) -> Response:
    return Response(body, media_type="application/json")
