"""The application: the API, the page's files and the guard around both."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect
from starlette.routing import Route
from starlette.types import ASGIApp

from awkwardly import __version__
from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, InputError, MailboxError, NotFoundError
from awkwardly.pool import cores
from awkwardly.web.accounts import Accounts
from awkwardly.web.catching_up import CatchingUp
from awkwardly.web.controls import control_routes
from awkwardly.web.drafts import draft_routes
from awkwardly.web.guard import REQUEST_BYTES, Access, Guard
from awkwardly.web.judging import judging_routes
from awkwardly.web.latest import Latest, Wanted
from awkwardly.web.lists import list_routes
from awkwardly.web.mail import mail_routes
from awkwardly.web.requests import first_fault, media_type
from awkwardly.web.responses import Refusal, refuse, respond, shape
from awkwardly.web.search import search_routes
from awkwardly.web.writing import writing_routes

API = "/api/v1"
HEALTH, OPENAPI = f"{API}/health", f"{API}/openapi.json"
_STATUSES = {NotFoundError: 404, InputError: 422, MailboxError: 409, AwkwardlyError: 503}  # narrowest first

STATIC = Path(__file__).with_name("static")
# Not left to `mimetypes`: Windows' registry often calls .js plain text, and then no module loads.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LASTING = {"Cache-Control": "max-age=31536000, immutable"}


@dataclass(frozen=True, slots=True)
class Health:
    status: str
    version: str
    request_limit_bytes: int


@contextmanager
def application(assistant: Assistant, access: Access) -> Iterator[ASGIApp]:
    """The ASGI application. While it is open, new mail is taken from the known sources."""
    catching_up = CatchingUp(assistant)
    with (
        closing(Accounts(assistant)) as quick,
        closing(Accounts(assistant)) as polling,
        closing(Accounts(assistant)) as counting,
        closing(Accounts(assistant)) as hiding,
        closing(Latest(assistant)) as latest,
        closing(Accounts(assistant)) as writing,
        closing(Accounts(assistant)) as searching,
        closing(Accounts(assistant)) as drafting,
        ThreadPoolExecutor(cores(), "judging") as workers,
        catching_up.running(),
    ):
        latest.begin(Wanted("inbox"))
        app = _described_app()
        app.include_router(judging_routes(quick, workers), prefix=API)
        app.include_router(list_routes(latest, polling, counting, hiding), prefix=API)
        app.include_router(search_routes(searching), prefix=API)
        app.include_router(control_routes(writing), prefix=API)
        app.include_router(mail_routes(quick, catching_up), prefix=API)
        app.include_router(draft_routes(quick, drafting, writing), prefix=API)
        app.include_router(writing_routes(quick), prefix=API)
        files = page_files()
        app.router.routes += [Route(path, file, methods=["GET"]) for path, file in files.items()]
        description = app.openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
        yield Guard(app, access, {*files, HEALTH, OPENAPI})


def _described_app() -> FastAPI:
    app = FastAPI(
        title="Awkwardly",
        summary="Which messages need an answer, and what could I say?",
        description=f"A request may be {REQUEST_BYTES >> 20} MiB at most. Nothing here sends mail.",
        version=__version__,
        openapi_url=OPENAPI,
        docs_url=None,  # both of FastAPI's viewers load their code from another site
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
        responses={
            "4XX": {"model": shape(Refusal), "description": "The request was refused."},
            503: {"model": shape(Refusal), "description": "The store is locked or cannot be used."},
        },
    )

    @app.get(HEALTH, summary="Whether it is up", response_model=shape(Health), openapi_extra={"security": []})
    async def health() -> Response:
        return respond(Health("ok", __version__, REQUEST_BYTES))

    @app.exception_handler(AwkwardlyError)
    async def explained(_: Request, error: AwkwardlyError) -> Response:
        return refuse(
            next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error)
        )

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):  # it was not read as JSON, as when curl is given no type
            media_type(request, "application/json")
        return refuse(422, first_fault(error.errors()))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, error: ClientDisconnect) -> Response:
        return refuse(400, "the connection was closed in the middle of the request")

    return app


def page_files() -> dict[str, Response]:
    """By path. Scripts and styles lie under a digest of them all, so a browser may keep them for good."""
    contents = {path: path.read_bytes() for path in sorted(STATIC.iterdir()) if path.suffix in _MEDIA_TYPES}
    place = f"static/{sha256(b''.join(contents.values())).hexdigest()[:12]}/"
    page = (STATIC / "index.html").read_text("utf-8").replace('"static/', f'"{place}')
    return {"/": Response(page, media_type="text/html")} | {
        f"/{place}{path.name}": Response(content, headers=_LASTING, media_type=_MEDIA_TYPES[path.suffix])
        for path, content in contents.items()
    }
