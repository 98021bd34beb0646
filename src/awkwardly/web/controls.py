"""Routes for the owner's controls and feedback."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from fastapi import APIRouter, Response

from awkwardly.errors import LockedError
from awkwardly.web.accounts import Accounts
from awkwardly.web.requests import AccountName, Choice, Done, Feedback, Sender, Snooze
from awkwardly.web.responses import respond, shape

PATIENCE_SECONDS = 120  # training on a large import keeps the store locked for longer than a command waits

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Snoozed:
    """`until` is null for a snooze that ends only when somebody writes, and after `undo`."""

    until: datetime | None


def control_routes(accounts: Accounts) -> APIRouter:
    router = APIRouter()

    @router.post("/feedback", summary="Dismiss a message, or say which reply was taken", status_code=204)
    def feedback(given: Feedback, account: AccountName = None) -> None:
        if isinstance(given, Choice):
            _patiently(lambda: accounts.within(account).choose(given.id, given.choice))
        else:
            _patiently(lambda: accounts.within(account).dismiss(given.id, undo=given.action == "undo"))

    @router.post("/done", summary="Say that a row is dealt with", status_code=204)
    def done(given: Done, account: AccountName = None) -> None:
        _patiently(lambda: accounts.within(account).done(given.id, undo=given.undo))

    @router.post("/snooze", summary="Hide a row for a while", response_model=shape(Snoozed))
    def snooze(given: Snooze, account: AccountName = None) -> Response:
        until = _patiently(lambda: accounts.within(account).snooze(given.id, given.when, undo=given.undo))
        return respond(Snoozed(until))

    @router.post("/vip", summary="Put a sender, a domain or a list first", status_code=204)
    def vip(given: Sender) -> None:
        _patiently(lambda: accounts.within(None).vip(given.who, undo=given.undo))

    @router.post("/mute", summary="Keep a sender, a domain or a list off the lists", status_code=204)
    def mute(given: Sender) -> None:
        _patiently(lambda: accounts.within(None).mute(given.who, undo=given.undo))

    return router


def _patiently(write: Callable[[], Value]) -> Value:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return write()
        except LockedError:
            if time.monotonic() > deadline:
                raise
