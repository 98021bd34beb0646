"""Routes that list mail."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, Query, Response

from awkwardly.records import InboxItem, Status, WaitingItem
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


@dataclass(frozen=True, slots=True)
class Waiting:
    revision: int
    items: list[WaitingItem]
    as_of: datetime
    mail_ended: bool
    unfinished: bool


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
    router, inboxes, waitings = APIRouter(), Shared(), Shared()

    @router.get("/inbox", summary="What needs an answer, likeliest first", response_model=shape(Inbox))
    def inbox(everything: Everything = False, days: Days = None, account: AccountName = None) -> Response:
        def make() -> Inbox:
            revision = accounts.within(None).revision()
            items = accounts.within(account).inbox(days, only_needed=not everything)
            return Inbox(revision, items, items.as_of, items.mail_ended, items.unfinished)

        return respond(inboxes.get((everything, days, account), make))

    @router.get("/waiting", summary="The owner's unanswered questions", response_model=shape(Waiting))
    def waiting(days: Days = None, account: AccountName = None) -> Response:
        def make() -> Waiting:
            revision = accounts.within(None).revision()
            items = accounts.within(account).waiting(days)
            return Waiting(revision, items, items.as_of, items.mail_ended, items.unfinished)

        return respond(waitings.get((days, account), make))

    @router.get("/status", summary="The accounts, and how much is known", response_model=shape(Status))
    def status() -> Response:
        return respond(accounts.within(None).status())

    return router
