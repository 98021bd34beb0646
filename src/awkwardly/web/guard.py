"""What every request must pass, and the headers that every response carries."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import ip_address
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from awkwardly.web.responses import refuse

REQUEST_BYTES = 25 * 2**20
TOO_LARGE = f"the request is larger than the limit of {REQUEST_BYTES >> 20} MiB; send less at a time"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"  # so no string can ever become markup
)
_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


@dataclass(frozen=True, slots=True)
class Access:
    token: str
    names: frozenset[str] = frozenset()  # of this server, besides localhost
    public: bool = False  # it listens on more than loopback

    def is_called(self, host: str) -> bool:
        """An unknown name may be a stranger's that was pointed here (DNS rebinding). A number cannot be.

        Any port will do, as a tunnel or a container changes it.
        """
        if not (found := _HOST.fullmatch(host)):
            return False
        name = found[1] or found[2]
        if name in ("127.0.0.1", "localhost") or name in self.names:
            return True
        try:
            return ip_address(name).is_loopback or self.public
        except ValueError:
            return False


@dataclass(frozen=True, slots=True)
class Guard:
    """The token is asked for on every path but the `open_paths`, so a new route is closed from the start."""

    app: ASGIApp
    access: Access
    open_paths: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > REQUEST_BYTES:  # a chunked body states no length beforehand
                raise HTTPException(413, TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                MutableHeaders(scope=message).setdefault("cache-control", "no-store")
            await send(message)

        handle = self._refusal(scope["path"], Headers(scope=scope)) or self.app
        await handle(scope, receive_within_limit, send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self.access.is_called(host):
            return refuse(403, f"this server is not called {host!r}; to allow a name, use --allow-host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refuse(403, f"a page from {origin!r} may not call this server")
        if path not in self.open_paths and not self._has_token(headers):
            reason = "the token is missing or wrong; send the header `Authorization: Bearer TOKEN`"
            return refuse(401, reason, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > REQUEST_BYTES:
            return refuse(413, TOO_LARGE)
        return None

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and compare_digest(
            token.strip().encode(), self.access.token.encode()
        )
