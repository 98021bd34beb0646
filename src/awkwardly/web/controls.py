"""Routes for the owner's controls and feedback."""

from dataclasses import dataclass
from datetime import datetime

from fastapi import APIRouter, Response

from awkwardly.web.accounts import Accounts, patiently
from awkwardly.web.requests import AccountName, Choice, Done, Feedback, Sender, Snooze
from awkwardly.web.responses import respond, shape


@dataclass(frozen=True, slots=True)
class Snoozed:
    """`until` is null for a snooze that ends only when somebody writes, and after `undo`."""

    until: datetime | None


def control_routes(accounts: Accounts) -> APIRouter:
    router = APIRouter()

    @router.post("/feedback", summary="Dismiss a message, or say which reply was taken", status_code=204)
    def feedback(given: Feedback, account: AccountName = None) -> None:
        if isinstance(given, Choice):
            patiently(lambda: accounts.within(account).choose(given.id, given.choice))
        else:
            patiently(lambda: accounts.within(account).dismiss(given.id, undo=given.action == "undo"))

    @router.post("/done", summary="Say that a row is dealt with", status_code=204)
    def done(given: Done, account: AccountName = None) -> None:
        patiently(lambda: accounts.within(account).done(given.id, undo=given.undo))

    @router.post("/snooze", summary="Hide a row for a while", response_model=shape(Snoozed))
    def snooze(given: Snooze, account: AccountName = None) -> Response:
        until = patiently(lambda: accounts.within(account).snooze(given.id, given.when, undo=given.undo))
        return respond(Snoozed(until))

    @router.post("/vip", summary="Put a sender, a domain or a list first", status_code=204)
    def vip(given: Sender) -> None:
        patiently(lambda: accounts.within(None).vip(given.who, undo=given.undo))

    @router.post("/mute", summary="Keep a sender, a domain or a list off the lists", status_code=204)
    def mute(given: Sender) -> None:
        patiently(lambda: accounts.within(None).mute(given.who, undo=given.undo))

    return router
