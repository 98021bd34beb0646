"""Routes about one stored message: showing it, drafts for it, and the owner's feedback on it."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from awkwardly.web.accounts import Accounts
from awkwardly.web.catching_up import CatchingUp
from awkwardly.web.requests import AccountName, Draft, Id
from awkwardly.web.responses import respond, shape
from awkwardly.web.threads import Thread, thread_of

_EML: dict[int | str, dict[str, Any]] = {200: {"content": {"message/rfc822": {}}}}


@dataclass(frozen=True, slots=True)
class Changes:
    """`revision` changes whenever the lists may have. `troubles` says which sources cannot be read."""

    revision: int
    troubles: list[str]


@dataclass(frozen=True, slots=True)
class Saved:
    saved_in: str


def mail_routes(accounts: Accounts, catching_up: CatchingUp) -> APIRouter:
    router = APIRouter()

    @router.get("/thread", summary="A stored message in its thread", response_model=shape(Thread))
    def thread(id: Id, account: AccountName = None) -> Response:
        return respond(thread_of(accounts.within(account), id))

    def composed(given: Draft, account: str | None) -> bytes:
        return accounts.within(account).draft(
            given.id, given.text, reply_all=given.reply_all, as_written=True
        )

    @router.post(
        "/draft", summary="A threaded draft, as an .eml file", response_class=Response, responses=_EML
    )
    def draft(given: Draft, account: AccountName = None) -> Response:
        return Response(composed(given, account), media_type="message/rfc822")

    @router.post("/draft/save", summary="Put that draft in the account's Drafts", response_model=shape(Saved))
    def save_draft(given: Draft, account: AccountName = None) -> Response:
        return respond(Saved(accounts.within(account).save_draft(given.id, composed(given, account))))

    @router.get("/changes", summary="Whether to list again", response_model=shape(Changes))
    def changes() -> Response:
        return respond(Changes(accounts.within(None).revision(), list(catching_up.troubles.values())))

    return router
