"""The one route that changes the store."""

import time

from fastapi import APIRouter

from awkwardly.assistant import Assistant
from awkwardly.errors import LockedError
from awkwardly.web.accounts import Accounts
from awkwardly.web.asking import AccountName, Choice, Feedback

PATIENCE_SECONDS = 120  # training on a large import keeps the store locked for longer than a command waits


def feedback_routes(accounts: Accounts) -> APIRouter:
    router = APIRouter()

    @router.post("/feedback", summary="Dismiss a message, or say which reply was taken", status_code=204)
    def feedback(given: Feedback, account: AccountName = None) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return _tell(accounts.within(account), given)
            except LockedError:
                if time.monotonic() > deadline:
                    raise

    return router


def _tell(assistant: Assistant, given: Feedback) -> None:
    if isinstance(given, Choice):
        assistant.choose(given.id, given.choice)
    else:
        assistant.dismiss(given.id, undo=given.action == "undo")
