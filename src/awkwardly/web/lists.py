"""Routes that list mail."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from awkwardly.records import HiddenItem, InboxItem, LeftOut, Listing, Standing, Status, TodoItem, WaitingItem
from awkwardly.settings import LONGEST_LOOK_BACK
from awkwardly.web.accounts import Accounts
from awkwardly.web.requests import AccountName
from awkwardly.web.responses import respond, shape

Days = Annotated[float | None, Query(gt=0, le=LONGEST_LOOK_BACK, description="Look back this many days.")]
Everything = Annotated[bool, Query(alias="all", description="Add the rest of the unanswered mail.")]


@dataclass(frozen=True, slots=True)
class Inbox:
    """The list looks back from `as_of`: now or, if `mail_ended`, where an old export ends.

    It is `unfinished` while a `learn` runs or after one was cut short, and may then hold answered mail.
    """

    revision: int
    items: list[InboxItem]
    as_of: datetime
    mail_ended: bool
    unfinished: bool
    left_out: LeftOut
    since: datetime


@dataclass(frozen=True, slots=True)
class Waiting:
    revision: int
    items: list[WaitingItem]
    as_of: datetime
    mail_ended: bool
    unfinished: bool
    left_out: LeftOut
    since: datetime


@dataclass(frozen=True, slots=True)
class Todo:
    revision: int
    items: list[TodoItem]
    as_of: datetime
    mail_ended: bool
    unfinished: bool
    left_out: LeftOut
    since: datetime


@dataclass(frozen=True, slots=True)
class Hidden:
    revision: int
    items: list[HiddenItem]
    standings: list[Standing]


class Shared:
    """Requests that wait for the same list share one result, whose making began after all of them arrived."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._latest: tuple[object, float, object] = (None, 0, None)

    def get(self, key: object, make: Callable[[], object]) -> object:
        came = time.monotonic()
        with self._lock:
            made_for, begun, _ = self._latest
            if made_for != key or begun <= came:
                self._latest = (key, time.monotonic(), make())
            return self._latest[2]


def list_routes(accounts: Accounts) -> APIRouter:
    router, inboxes, waitings, todos = APIRouter(), Shared(), Shared(), Shared()

    @router.get("/inbox", summary="What needs an answer, most pressing first", response_model=shape(Inbox))
    def inbox(everything: Everything = False, days: Days = None, account: AccountName = None) -> Response:
        def make() -> Inbox:
            revision = accounts.within(None).revision()
            items = accounts.within(account).inbox(days, only_needed=not everything)
            return Inbox(revision, items, *_about(items))

        return respond(inboxes.get((everything, days, account), make))

    @router.get("/waiting", summary="What others owe the owner", response_model=shape(Waiting))
    def waiting(days: Days = None, account: AccountName = None) -> Response:
        def make() -> Waiting:
            revision = accounts.within(None).revision()
            items = accounts.within(account).waiting(days)
            return Waiting(revision, items, *_about(items))

        return respond(waitings.get((days, account), make))

    @router.get("/todo", summary="The owner's promises, and notices", response_model=shape(Todo))
    def todo(days: Days = None, account: AccountName = None) -> Response:
        def make() -> Todo:
            revision = accounts.within(None).revision()
            items = accounts.within(account).todo(days)
            return Todo(revision, items, *_about(items))

        return respond(todos.get((days, account), make))

    @router.get("/hidden", summary="What the owner's controls put away", response_model=shape(Hidden))
    def hidden(account: AccountName = None) -> Response:
        everything = accounts.within(None)
        return respond(
            Hidden(everything.revision(), accounts.within(account).hidden(), everything.standings())
        )

    @router.get("/status", summary="The accounts, and how much is known", response_model=shape(Status))
    def status() -> Response:
        return respond(accounts.within(None).status())

    return router


def _about(items: Listing[Any]) -> tuple[datetime, bool, bool, LeftOut, datetime]:
    return items.as_of, items.mail_ended, items.unfinished, items.left_out, items.since
