"""Listening on a port, and opening the page in a browser."""

import errno
import html
import re
import secrets
import shutil
import signal
import socket
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread, Timer

import uvicorn
from starlette.types import ASGIApp

from awkwardly.errors import InputError
from awkwardly.web.guard import Access

USUAL_PORT = 8025
LAUNCH_SECONDS = 60
_TOKEN = re.compile(r"[!-~]+")


def listen(host: str, port: int | None) -> socket.socket:
    """With no port named: the usual one or, if that is taken, any."""
    try:
        family, *_, address = socket.getaddrinfo(host, USUAL_PORT if port is None else port)[0]
        listener = socket.create_server(address, family=family)
    except UnicodeError:
        raise InputError(f"{host!r} is no address; give --host one of this computer's") from None
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(f"cannot listen on {host}: {error.strerror}; check --host and --port") from None
        if port is not None:
            raise InputError(
                f"port {port} is in use; stop what uses it, or choose another with --port"
            ) from None
        return listen(host, 0)
    # Connections inherit this. asyncio leaves it unset on a socket that it did not make.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def access_to(listener: socket.socket, token: str, names: Iterable[str]) -> Access:
    """Without a token given, a random one."""
    if token and not _TOKEN.fullmatch(token):
        raise InputError(
            "AWKWARDLY_TOKEN cannot go in a header; use ASCII letters, digits and marks, and no spaces"
        )
    public = not ip_address(listener.getsockname()[0]).is_loopback
    return Access(token or secrets.token_urlsafe(24), frozenset(name.lower() for name in names), public)


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
    )


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM, and then return, so that the caller can clean up."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again when done
    try:
        with suppress(KeyboardInterrupt):
            server_for(app).run([listener])
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def opened_in_browser(link: str) -> Iterator[None]:
    """Other users can read a program's arguments, so the browser gets a private file that leads to the link."""
    # A browser from a snap, as on Ubuntu, sees neither /tmp nor hidden folders.
    place = Path.home() if Path("/snap").is_dir() else None
    with TemporaryDirectory(prefix="awkwardly-opening-", dir=place) as folder:
        page = Path(folder, "open.html")
        page.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}">', "utf-8"
        )
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()  # some browsers block
        removal = Timer(LAUNCH_SECONDS, shutil.rmtree, [folder, True])
        removal.start()
        try:
            yield
        finally:
            removal.cancel()
