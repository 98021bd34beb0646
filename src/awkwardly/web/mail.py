"""Routes that show the stored mail, and take the owner's feedback and drafts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from awkwardly.records import InboxItem, Status, WaitingItem
from awkwardly.web.accounts import Accounts
from awkwardly.web.asking import AccountName, Draft, Feedback, Id
from awkwardly.web.catching_up import CatchingUp
from awkwardly.web.responses import respond
from awkwardly.web.shapes import shape
from awkwardly.web.threads import Thread, thread_of

Days = Annotated[float | None, Query(gt=0, description="Look back this many days.")]
Everything = Annotated[bool, Query(alias="all", description="Add the rest of the unanswered mail.")]
_EML: dict[int | str, dict[str, Any]] = {200: {"content": {"message/rfc822": {}}}}


@dataclass(frozen=True, slots=True)
class Inbox:
    """The list looks back from `as_of`: now or, if `mail_ended`, where an old export ends."""

    items: list[InboxItem]
    as_of: datetime
    mail_ended: bool


@dataclass(frozen=True, slots=True)
class Waiting:
    items: list[WaitingItem]
    as_of: datetime
    mail_ended: bool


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

    @router.get("/inbox", summary="What needs an answer, likeliest first", response_model=shape(Inbox))
    def inbox(everything: Everything = False, days: Days = None, account: AccountName = None) -> Response:
        items = accounts.within(account).inbox(days, only_needed=not everything)
        return respond(Inbox(items, items.as_of, items.mail_ended))

    @router.get("/waiting", summary="The owner's unanswered questions", response_model=shape(Waiting))
    def waiting(days: Days = None, account: AccountName = None) -> Response:
        items = accounts.within(account).waiting(days)
        return respond(Waiting(items, items.as_of, items.mail_ended))

    @router.get("/thread", summary="A stored message in its thread", response_model=shape(Thread))
    def thread(id: Id, account: AccountName = None) -> Response:
        return respond(thread_of(accounts.within(account), id))

    @router.post("/feedback", summary="Dismiss a message, or say which reply was taken", status_code=204)
    def feedback(given: Feedback, account: AccountName = None) -> None:
        if given.choice is not None:
            accounts.within(account).choose(given.id, given.choice)
        else:
            accounts.within(account).dismiss(given.id, undo=given.action == "undo")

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

    @router.get("/status", summary="The accounts, and how much is known", response_model=shape(Status))
    def status() -> Response:
        return respond(accounts.within(None).status())

    return router
