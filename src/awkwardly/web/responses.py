"""Records and refusals as JSON."""

import json
from collections.abc import Mapping

from starlette.responses import Response

from awkwardly.records import as_json


def respond(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(as_json(value), separators=(",", ":")), status, headers, "application/json")


def refuse(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    return respond({"detail": reason}, status, headers)
