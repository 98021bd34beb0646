"""The route that searches all stored mail."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from awkwardly.records import Hit
from awkwardly.web.accounts import Accounts
from awkwardly.web.requests import AccountName
from awkwardly.web.responses import respond, shape

Typed = Annotated[str, Query(description="Any text, with the operators of `awkwardly search`.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="This many messages at most.")]


@dataclass(frozen=True, slots=True)
class Found:
    """It is `unfinished` if another process kept the store locked, so that some mail could not be indexed."""

    items: list[Hit]
    unfinished: bool


def search_routes(accounts: Accounts) -> APIRouter:
    router = APIRouter()

    @router.get("/search", summary="Stored mail that matches, best first", response_model=shape(Found))
    def search(q: Typed, limit: Limit = 50, account: AccountName = None) -> Response:
        hits = accounts.within(account).search(q, limit)
        return respond(Found(hits, hits.unfinished))

    return router
