"""Routes that list mail."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Annotated, Generic, TypeVar

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from awkwardly.records import HiddenItem, InboxItem, LeftOut, Standing, Status, TodoItem, WaitingItem
from awkwardly.settings import LONGEST_LOOK_BACK
from awkwardly.web.accounts import Accounts
from awkwardly.web.latest import Latest, Wanted
from awkwardly.web.requests import AccountName
from awkwardly.web.responses import respond, shape

Value = TypeVar("Value")
Days = Annotated[float | None, Query(gt=0, le=LONGEST_LOOK_BACK, description="Look back this many days.")]
Everything = Annotated[bool, Query(alias="all", description="Add the rest of the unanswered mail.")]


@dataclass(frozen=True, slots=True)
class _Listed:
    revision: int
    as_of: datetime
    mail_ended: bool
    unfinished: bool
    left_out: LeftOut
    since: datetime


@dataclass(frozen=True, slots=True)
class Inbox(_Listed):
    """The list looks back from `as_of`: now or, if `mail_ended`, where an old export ends.

    It is `unfinished` while a `learn` runs or after one was cut short, and may then hold answered mail.
    It is too while much new mail is being read. It is then the list of its older `revision`, and more is coming.
    """

    items: list[InboxItem]


@dataclass(frozen=True, slots=True)
class Waiting(_Listed):
    items: list[WaitingItem]


@dataclass(frozen=True, slots=True)
class Todo(_Listed):
    items: list[TodoItem]


@dataclass(frozen=True, slots=True)
class Hidden:
    revision: int
    items: list[HiddenItem]
    standings: list[Standing]


class Shared(Generic[Value]):
    """Requests that wait for the same thing share one result, whose making began after all of them arrived."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make, self._lock = make, Lock()
        self._latest: tuple[float, Value] | None = None

    def get(self) -> Value:
        came = time.monotonic()
        with self._lock:
            if self._latest is None or self._latest[0] <= came:
                self._latest = time.monotonic(), self._make()
            return self._latest[1]


def list_routes(latest: Latest, polling: Accounts, counting: Accounts, hiding: Accounts) -> APIRouter:
    router = APIRouter()
    pulses, statuses = Shared(polling.within(None).pulse), Shared(counting.within(None).status)

    async def listed(request: Request, wanted: Wanted) -> Response:
        return await latest.answer(request, wanted, await run_in_threadpool(pulses.get))

    @router.get("/inbox", summary="What needs an answer, most pressing first", response_model=shape(Inbox))
    async def inbox(
        request: Request, everything: Everything = False, days: Days = None, account: AccountName = None
    ) -> Response:
        return await listed(request, Wanted("inbox", days, account, everything))

    @router.get("/waiting", summary="What others owe the owner", response_model=shape(Waiting))
    async def waiting(request: Request, days: Days = None, account: AccountName = None) -> Response:
        return await listed(request, Wanted("waiting", days, account))

    @router.get("/todo", summary="The owner's promises, and notices", response_model=shape(Todo))
    async def todo(request: Request, days: Days = None, account: AccountName = None) -> Response:
        return await listed(request, Wanted("todo", days, account))

    @router.get("/hidden", summary="What the owner's controls put away", response_model=shape(Hidden))
    def hidden(account: AccountName = None) -> Response:
        everything = hiding.within(None)
        return respond(Hidden(everything.revision(), hiding.within(account).hidden(), everything.standings()))

    @router.get("/status", summary="The accounts, and how much is known", response_model=shape(Status))
    def status() -> Response:
        return respond(statuses.get())

    return router
