"""Routes that judge the messages they are given. They store nothing."""

from asyncio import get_running_loop
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, make_dataclass
from email.utils import quote
from typing import Any

from fastapi import APIRouter, Request, Response

from awkwardly.assistant import AnyMessage, Assistant
from awkwardly.errors import MessageError
from awkwardly.mail.message import Quote
from awkwardly.mail.parse import to_message
from awkwardly.records import Highlight, Suggestions, Verdict
from awkwardly.web.accounts import Accounts
from awkwardly.web.requests import MESSAGE_BODY, AccountName, messages_in
from awkwardly.web.responses import Refusal, respond, shape

Judge = Callable[[Assistant, AnyMessage], object]


@dataclass(frozen=True, slots=True)
class Explanation:
    """`highlights` count code points of `text`: the sender's own words, without quotes and signature.

    `forwarded` is the text of a message that it forwards, which is not judged with it.
    `forwarded_from` is that message's From header, if the forward shows its address.
    """

    text: str
    highlights: list[Highlight]
    verdict: Verdict
    suggestions: Suggestions
    forwarded: str
    forwarded_from: str


def explain(assistant: Assistant, message: AnyMessage) -> Explanation:
    parsed = to_message(message)
    forwarded = parsed.quote if parsed.quote and parsed.quote.forwarded else Quote("")
    sender = forwarded.sender
    return Explanation(
        parsed.text,
        assistant.highlights(parsed),
        assistant.triage(parsed),
        assistant.suggest(parsed),
        forwarded.text,
        f'"{quote(sender.name)}" <{sender.email}>' if sender.email else "",
    )


def judging_routes(accounts: Accounts, workers: Executor) -> APIRouter:
    router = APIRouter()

    def add(judge: Judge, record: Any, summary: str) -> None:
        async def route(request: Request, account: AccountName = None) -> Response:
            given = await messages_in(request)

            def work() -> Response:
                assistant = accounts.within(account)
                if isinstance(given, tuple):
                    return respond(
                        {"results": [_or_refusal(judge, assistant, one.content()) for one in given]}
                    )
                return respond(judge(assistant, given))

            return await get_running_loop().run_in_executor(workers, work)

        batch = make_dataclass(f"{record.__name__}Batch", [("results", list[record | Refusal])])
        router.add_api_route(
            f"/{judge.__name__}",
            route,
            methods=["POST"],
            name=judge.__name__,
            summary=summary,
            response_model=shape(record | batch),
            openapi_extra=MESSAGE_BODY,
        )

    add(Assistant.triage, Verdict, "Whether a message needs an answer, and why")
    add(Assistant.suggest, Suggestions, "Up to three replies, best first")
    add(explain, Explanation, "Both of those, and the words that weighed most")
    return router


def _or_refusal(judge: Judge, assistant: Assistant, message: AnyMessage) -> object:
    """One message that is past a limit does not spoil its batch."""
    try:
        return judge(assistant, message)
    except MessageError as error:
        return Refusal(str(error))
