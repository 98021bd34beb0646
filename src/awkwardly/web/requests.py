"""What requests may hold."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from fastapi import Body, HTTPException, Query, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from awkwardly.errors import InputError
from awkwardly.mail.text import decode
from awkwardly.records import DraftState, Suggestion

BATCH_MESSAGES = 1000

AccountName = Annotated[str | None, Query(description="One account only.")]
Id = Annotated[str, Field(min_length=1, description="A row's `id`, the start of one, or a Message-ID.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Dismissal(_Body):
    id: Id
    action: Literal["dismiss", "undo"]


class Choice(_Body):
    id: Id
    action: Literal["choose"]
    choice: Annotated[int, Field(ge=1)] | Suggestion = Field(
        description="The suggestion that was taken, or its number from 1."
    )


Feedback = Annotated[Dismissal | Choice, Body(discriminator="action")]


class Done(_Body):
    id: Id
    undo: bool = False


class Snooze(Done):
    when: str = Field("", description='Like "monday", "tomorrow 3pm", "2 hours", ISO 8601, or "reply".')


class Sender(_Body):
    who: str = Field(description="An address, a domain, or a list's address.")
    undo: bool = False


class Draft(_Body):
    id: Id
    text: str = Field(description="The whole reply. The message that it answers is quoted below it.")
    reply_all: bool = False
    sender: str = Field("", alias="from", description="An address of the owner's, in place of the usual one.")


class DraftToKeep(Draft):
    """An empty text discards the thread's draft."""

    state: DraftState = ""


class Instruction(_Body):
    id: Id
    instruction: str = Field(
        "", description='What the reply should say, such as "yes, but not before Thursday".'
    )


class OneMessage(_Body):
    """Exactly one of the three."""

    model_config = ConfigDict(json_schema_extra={"minProperties": 1, "maxProperties": 1})

    text: str = Field(default_factory=str, description="Plain text: a chat line, or a mail's body.")
    turns: list[str] = Field(
        default_factory=list, min_length=1, description="A chat. Its last turn is answered."
    )
    raw: str = Field(default_factory=str, description="A whole mail, with its headers.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError(f"give exactly one of {', '.join(type(self).model_fields)}")
        return self

    def content(self) -> bytes | str | list[str]:
        return self.raw.encode() or self.turns or self.text


class _OneOrMany(OneMessage):
    messages: list[OneMessage] = Field(default_factory=list, max_length=BATCH_MESSAGES)


_ONE = OneMessage.model_json_schema()
_MANY = {
    "title": "Batch",
    "type": "object",
    "properties": {"messages": {"type": "array", "items": _ONE, "maxItems": BATCH_MESSAGES}},
    "required": ["messages"],
    "additionalProperties": False,
}
# FastAPI reads one media type a route, so these two are read and described by hand.
MESSAGE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": {"oneOf": [_ONE, _MANY]}, "example": {"text": "Lunch on Friday?"}},
            "message/rfc822": {"schema": {"type": "string", "format": "binary"}},
        },
    }
}


def media_type(request: Request, *known: str) -> str:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind not in known:
        raise HTTPException(
            415, f"cannot read a body of type {kind!r}; set Content-Type to {' or '.join(known)}"
        )
    return kind


async def messages_in(request: Request) -> bytes | str | list[str] | tuple[OneMessage, ...]:
    """One message, or a batch as a tuple."""
    if media_type(request, "application/json", "message/rfc822") == "message/rfc822":
        return await request.body()
    try:
        body = _OneOrMany.model_validate_json(decode(await request.body()))
    except ValidationError as error:
        raise InputError(first_fault(error.errors())) from None
    return tuple(body.messages) if "messages" in body.model_fields_set else body.content()


def first_fault(faults: Sequence[ErrorDetails]) -> str:
    """Where it lies and what it is, but not the value, which may be a whole mail."""
    place = ".".join(map(str, faults[0]["loc"])) or "body"
    return f"{place}: {faults[0]['msg'].removeprefix('Value error, ')}"
