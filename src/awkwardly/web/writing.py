"""The route for a whole draft from the owner's language model, which it streams as JSON Lines."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from awkwardly.errors import AwkwardlyError
from awkwardly.records import as_json
from awkwardly.web.accounts import Accounts
from awkwardly.web.requests import AccountName, Instruction
from awkwardly.writing.stream import Writing

_LINES = "application/x-ndjson"
_STREAM: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {_LINES: {}},
        "description": "One line with `piece` for each part of the letter. The last line has `text`, `gaps`,"
        " `finished` and `model` or, if the model's server failed, `detail`. Close the connection to stop it.",
    }
}


def writing_routes(accounts: Accounts) -> APIRouter:
    router = APIRouter()

    @router.post(
        "/write",
        summary="A letter from the owner's language model",
        response_class=Response,
        responses=_STREAM,
    )
    def write(given: Instruction, account: AccountName = None) -> Response:
        writing = accounts.within(account).write(given.id, given.instruction)
        lines = (json.dumps(as_json(each)) + "\n" async for each in _records(writing))
        return StreamingResponse(lines, media_type=_LINES)

    return router


async def _records(writing: Writing) -> AsyncIterator[object]:
    """When the client hangs up, this is cancelled. It must not wait for the model's next word before it stops it."""
    pieces = iter(writing)
    try:
        while piece := await asyncio.to_thread(next, pieces, ""):
            yield {"piece": piece}
        yield writing.written()
    except AwkwardlyError as error:
        yield {"detail": str(error)}
    finally:
        writing.stop()
