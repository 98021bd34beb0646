"""Routes about stored mail: one message in its thread, and whether any has changed."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from awkwardly.web.accounts import Accounts
from awkwardly.web.catching_up import CatchingUp
from awkwardly.web.requests import AccountName, Id
from awkwardly.web.responses import respond, shape
from awkwardly.web.threads import Thread, thread_of

Whole = Annotated[bool, Query(description="Leave out no message of a long thread.")]


@dataclass(frozen=True, slots=True)
class Changes:
    """`revision` changes whenever the lists may have. `troubles` says which sources cannot be read."""

    revision: int
    troubles: list[str]


def mail_routes(accounts: Accounts, catching_up: CatchingUp) -> APIRouter:
    router = APIRouter()

    @router.get("/thread", summary="A stored message in its thread", response_model=shape(Thread))
    def thread(id: Id, whole: Whole = False, account: AccountName = None) -> Response:
        return respond(thread_of(accounts.within(account), id, whole, accounts.within(None).identities()))

    @router.get("/changes", summary="Whether to list again", response_model=shape(Changes))
    def changes() -> Response:
        return respond(Changes(accounts.within(None).revision(), list(catching_up.troubles.values())))

    return router
