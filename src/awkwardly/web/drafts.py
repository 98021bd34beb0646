"""Routes for drafts: keeping one as it is typed, and giving it as a file or to the mailbox."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response

from awkwardly.errors import InputError
from awkwardly.mail.addresses import canonical
from awkwardly.records import KeptDraft
from awkwardly.web.accounts import Accounts, patiently
from awkwardly.web.requests import AccountName, Draft, DraftToKeep
from awkwardly.web.responses import respond, shape

_EML: dict[int | str, dict[str, Any]] = {200: {"content": {"message/rfc822": {}}}}


@dataclass(frozen=True, slots=True)
class Saved:
    saved_in: str


@dataclass(frozen=True, slots=True)
class Drafts:
    items: list[KeptDraft]


def draft_routes(reading: Accounts, saving: Accounts, writing: Accounts) -> APIRouter:
    router = APIRouter()

    def composed(given: Draft, account: str | None) -> bytes:
        # `serve --account` must not reach the other accounts through their addresses.
        if given.sender and canonical(given.sender) not in (
            canonical(each.address) for each in reading.within(None).identities()
        ):
            raise InputError(f"{given.sender!r} is no address of the accounts that are served")
        return reading.within(account).draft(
            given.id, given.text, reply_all=given.reply_all, as_written=True, sender=given.sender
        )

    @router.post(
        "/draft", summary="A threaded draft, as an .eml file", response_class=Response, responses=_EML
    )
    def draft(given: Draft, account: AccountName = None) -> Response:
        return Response(composed(given, account), media_type="message/rfc822")

    @router.post("/draft/save", summary="Put that draft in the account's Drafts", response_model=shape(Saved))
    def save_draft(given: Draft, account: AccountName = None) -> Response:
        raw, assistant = composed(given, account), saving.within(account)
        # Only the text that is kept may take the place of the kept draft's last save.
        is_kept = any(each.text == given.text for each in assistant.kept_drafts())
        return respond(Saved(assistant.save_draft(given.id, raw, is_kept=is_kept)))

    @router.post("/draft/keep", summary="Keep a thread's draft in the store, or discard it", status_code=204)
    def keep_draft(given: DraftToKeep, account: AccountName = None) -> None:
        patiently(
            lambda: writing.within(account).keep_draft(
                given.id, given.text, reply_all=given.reply_all, sender=given.sender, state=given.state
            )
        )

    @router.get("/drafts", summary="The kept drafts, the latest first", response_model=shape(Drafts))
    def drafts(account: AccountName = None) -> Response:
        return respond(Drafts(reading.within(account).kept_drafts()))

    return router
