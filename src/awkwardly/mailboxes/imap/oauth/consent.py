"""Asking the owner's consent: in a browser on this computer (RFC 8252), or on another device (RFC 8628)."""

import contextlib
import os
import secrets
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qs, urlencode, urlsplit

from oauthlib.oauth2 import DeviceClient, OAuth2Error, WebApplicationClient

from awkwardly.mail.text import one_line
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.imap.oauth.service import Answer, Service
from awkwardly.mailboxes.login import Prompt
from awkwardly.mailboxes.source import OfflineError, RefusedError

WAIT_SECONDS = 600.0
SLOWER_SECONDS = 5.0  # RFC 8628, 3.5


@dataclass(frozen=True, slots=True, repr=False)
class Consent:
    server: Server
    service: Service
    endpoints: dict[str, str]
    client_id: str
    client_secret: str | None

    def ask(self, prompt: Prompt) -> Answer:
        """The tokens that the owner's consent brings."""
        has_codes = self.server.provider.device_codes and "device_authorization_endpoint" in self.endpoints
        try:
            return self._by_code() if has_codes and not _has_browser() else self._by_redirect(prompt)
        except OAuth2Error as error:
            raise self.service.refusal(error) from None

    def _by_redirect(self, prompt: Prompt) -> Answer:
        """PKCE (RFC 7636) makes the code useless to any other program that gets to see it."""
        client, provider, user = WebApplicationClient(self.client_id), self.server.provider, self.server.user
        state, verifier = secrets.token_urlsafe(), client.create_code_verifier(64)
        with _listening(state) as (port, arrivals):
            redirect = f"http://{provider.redirect_host}:{port}"
            page = client.prepare_request_uri(
                self.endpoints["authorization_endpoint"],
                redirect,
                provider.scope,
                state,
                client.create_code_challenge(verifier, "S256"),
                "S256",
                login_hint=user,
            )
            if _has_browser():
                _say(f"Sign in as {user} in your browser. If none opens, go to:", page)
                # Some browsers' commands return only when their window is closed.
                threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
            else:
                _say(f"Sign in as {user} at this address, on any computer:", page)
                arrivals.put(prompt("You will end at a page that does not load. Paste its address here: "))
            try:
                query = arrivals.get(timeout=WAIT_SECONDS).strip().partition("?")[2]
            except Empty:
                raise _unfinished(self.server) from None
        # oauthlib takes https:// addresses only, but reads nothing except the query.
        client.parse_request_uri_response(f"https://localhost/?{query}", state)
        form = client.prepare_request_body(
            redirect_uri=redirect, code_verifier=verifier, client_secret=self.client_secret
        )
        return self.service.tokens(self.endpoints["token_endpoint"], form)

    def _by_code(self) -> Answer:
        request = urlencode({"client_id": self.client_id, "scope": self.server.provider.scope})
        offer = self.service.ask(self.endpoints["device_authorization_endpoint"], request)
        _say(
            f"To sign in as {self.server.user}, enter the code {offer['user_code']} at this address, on any device:",
            offer["verification_uri"],
        )
        form = DeviceClient(self.client_id).prepare_request_body(offer["device_code"], include_client_id=True)
        interval, deadline = float(offer.get("interval", 5)), time.time() + float(offer["expires_in"])
        while time.time() < deadline:
            time.sleep(interval)
            try:
                return self.service.tokens(self.endpoints["token_endpoint"], form)
            except OfflineError:
                interval += SLOWER_SECONDS
            except OAuth2Error as error:
                if error.error == "slow_down":
                    interval += SLOWER_SECONDS
                elif error.error != "authorization_pending":
                    raise
        raise _unfinished(self.server)


@contextlib.contextmanager
def _listening(state: str) -> Iterator[tuple[int, SimpleQueue[str]]]:
    """Listen on a loopback port. Yields the port, and a queue of the requested paths that have the right `state`."""
    arrivals: SimpleQueue[str] = SimpleQueue()

    class Landing(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if parse_qs(urlsplit(self.path).query).get("state") != [state]:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"You can close this page. Awkwardly goes on in the terminal.\n")
            arrivals.put(self.path)

        def log_message(self, *_: object) -> None:
            """The address holds the code, which belongs in no log."""

    # With threads, because browsers open spare connections and send nothing on them.
    with ThreadingTCPServer(("127.0.0.1", 0), Landing) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1], arrivals
        finally:
            server.shutdown()


def _has_browser() -> bool:
    """`webbrowser` would also settle for a text browser, in which no provider's sign-in page works."""
    if any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")):
        return True
    return sys.platform in ("darwin", "win32") and "SSH_CONNECTION" not in os.environ


def _say(*lines: str) -> None:
    print(*map(one_line, lines), sep="\n", file=sys.stderr, flush=True)


def _unfinished(server: Server) -> RefusedError:
    return RefusedError(f"the sign-in of {server.user} was not finished in time: run again")
