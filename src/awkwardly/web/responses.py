"""Records and refusals as JSON, and their OpenAPI descriptions, which are derived from the records."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from functools import cache, reduce
from inspect import cleandoc
from operator import or_
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import create_model
from starlette.responses import Response

from awkwardly.records import Suggestions, as_json


def respond(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(as_json(value), separators=(",", ":")), status, headers, "application/json")


def refuse(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    return respond({"detail": reason}, status, headers)


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a request failed, in one line."""

    detail: str


@cache
def shape(kind: Any) -> Any:
    """A type that Pydantic describes as the JSON form of `kind`."""
    if get_origin(kind) is UnionType:
        return reduce(or_, map(shape, get_args(kind)))
    if get_origin(kind) in (tuple, list):
        return list[shape(get_args(kind)[0])]  # type: ignore[misc]
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return kind
    about = cleandoc(kind.__doc__ or "")
    if about.startswith(f"{kind.__name__}("):  # a dataclass without a docstring is given its signature
        about = ""
    return create_model(kind.__name__, __doc__=about, **_fields(kind))


def _fields(record: type) -> dict[str, Any]:
    renamed = {"sender": "from"} | ({"replies": "suggestions"} if record is Suggestions else {})
    fields: dict[str, Any] = {}
    for name, kind in get_type_hints(record).items():
        fields |= _fields(kind) if kind is Suggestions else {renamed.get(name, name): (shape(kind), ...)}
    return fields
