"""One streamed request to a server that has OpenAI's chat completions, such as Ollama, llama.cpp or LM Studio.

It uses http.client, which knows no proxy and follows no redirect, so mail reaches only the host that was checked.
"""

import http.client
import json
import socket
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from awkwardly.errors import InputError, LanguageModelError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.imap.tls import tls_context
from awkwardly.settings import LanguageModel

Chat = list[dict[str, str]]  # each turn has a role and a content

CONNECTING = 5  # seconds
_TEMPERATURE = 0.2  # low, since a draft should keep to what it was told
_LONGEST_LINE = 2**20  # bytes
_TOKEN = 20  # characters, at most; it ends the answer of a server that ignores max_tokens
_QUOTED = 200  # characters of a server's complaint


def check_allowed(settings: LanguageModel) -> None:
    """A name is not looked up to see whether it means this computer, since the answer could change."""
    host = urlsplit(settings.url).hostname or ""
    allowed = {each.lower() for each in settings.allow_hosts}
    if not _is_this_computer(host) and host not in allowed:
        raise InputError(
            f"{host} is another computer, and would see your mail;"
            f' to allow that, add allow_hosts = ["{host}"] under [language_model] in config.toml'
        )
    # Ollama passes requests for these on to its maker's servers (https://docs.ollama.com/cloud).
    if settings.model.lower().endswith(("-cloud", ":cloud")) and "ollama.com" not in allowed:
        raise InputError(
            f"{settings.model} runs at ollama.com, which would see your mail;"
            ' to allow that, add allow_hosts = ["ollama.com"] under [language_model] in config.toml'
        )


def _is_this_computer(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Completion:
    """The model's answer, as it arrives. Nothing is sent until `pieces` is read, and any thread may `stop` it."""

    def __init__(self, settings: LanguageModel, chat: Chat) -> None:
        check_allowed(settings)
        self._settings, self._chat, self._url = settings, chat, urlsplit(settings.url)
        self._server = f"the language model at {self._url.netloc}"
        self._socket: socket.socket | None = None
        self.stopped = False
        self.cut_short = False  # by max_tokens

    def stop(self) -> None:
        """Closing the connection is also what tells the server to stop working."""
        self.stopped = True
        if self._socket:
            with suppress(OSError):  # It may be closed already.
                # Not a TLS socket's own method, which turns encryption off under the thread that is using it.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def pieces(self) -> Generator[str, None, None]:
        try:
            with closing(self._connect()) as connection:
                if not self.stopped:
                    with self._ask(connection) as response:
                        yield from self._read(response)
        except (OSError, http.client.HTTPException) as error:
            if not self.stopped:
                raise LanguageModelError(self._trouble(error)) from error

    def _connect(self) -> http.client.HTTPConnection:
        connection = (
            http.client.HTTPSConnection(self._url.netloc, timeout=CONNECTING, context=tls_context(""))
            if self._url.scheme == "https"
            else http.client.HTTPConnection(self._url.netloc, timeout=CONNECTING)
        )
        try:
            connection.connect()
        except OSError as error:
            raise LanguageModelError(
                f"cannot reach {self._server} ({error.strerror or error}); start it, or mend url in config.toml"
            ) from error
        connection.sock.settimeout(self._settings.timeout)
        self._socket = connection.sock
        return connection

    def _ask(self, connection: http.client.HTTPConnection) -> http.client.HTTPResponse:
        settings = self._settings
        request = {
            "model": settings.model,
            "messages": self._chat,
            "stream": True,
            "max_tokens": settings.max_tokens,
            "temperature": _TEMPERATURE,
        }
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        if settings.api_key:
            headers["Authorization"] = f"Bearer {settings.api_key}"
        path = self._url.path.rstrip("/") or "/v1"
        connection.request("POST", f"{path}/chat/completions", json.dumps(request).encode(), headers)
        return connection.getresponse()

    def _read(self, response: http.client.HTTPResponse) -> Iterator[str]:
        """Server-sent events, one `data:` line each. A comment or an empty event does not count as progress."""
        if response.status != http.client.OK:
            raise LanguageModelError(self._refusal(response))
        if response.headers.get_content_type() != "text/event-stream":
            raise LanguageModelError(self._other_kind())
        room, heard = _TOKEN * self._settings.max_tokens, time.monotonic()
        while (line := response.readline(_LONGEST_LINE)) and not self.stopped:
            field, _, data = (part.strip() for part in line.partition(b":"))
            if data == b"[DONE]":
                return
            if field in (b"data", b"error") and data:
                text, thought, finish = self._event(data)
                room -= len(text) + len(thought)
                if text or thought:
                    yield text
                    heard = time.monotonic()
                if finish or room < 0:
                    self.cut_short = finish == "length" or room < 0
                    return
            if time.monotonic() - heard > self._settings.timeout:
                raise TimeoutError
        raise http.client.IncompleteRead(b"")

    def _event(self, data: bytes) -> tuple[str, str, str]:
        """Its text, any reasoning, which is not part of the draft, and why the answer ends here if it does."""
        try:
            event = json.loads(data)
            if "choices" not in event:
                raise LanguageModelError(f"{self._server} failed ({_complaint(data)}); see its log")
            choice: dict[str, Any] = next(iter(event["choices"]), {})
            delta = choice.get("delta") or {}
            thought = delta.get("reasoning_content") or delta.get("reasoning")
            return str(delta.get("content") or ""), str(thought or ""), str(choice.get("finish_reason") or "")
        except (ValueError, TypeError, AttributeError) as error:
            raise LanguageModelError(self._other_kind()) from error

    def _refusal(self, response: http.client.HTTPResponse) -> str:
        status, said = response.status, _complaint(response.read(_LONGEST_LINE))
        if 300 <= status < 400:
            return (
                f"{self._server} redirects, and mail follows no redirect; give the final url in config.toml"
            )
        if status in (401, 403):
            return f"{self._server} refuses access; check api_key under [language_model] in config.toml"
        if status in (400, 404) and "model" in said.lower() and "context" not in said.lower():
            return (
                f"the server at {self._url.netloc} has no model {self._settings.model!r} ({said});"
                " install it there, or mend model in config.toml"
            )
        if status in (404, 405, 501):
            return self._other_kind()
        remedy = "try again in a moment" if status in (429, 503) else "see its log"
        return f"{self._server} failed ({said or f'status {status}'}); {remedy}"

    def _trouble(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return (
                f"{self._server} wrote nothing for {self._settings.timeout:g} s;"
                " try again, choose a smaller model, or raise timeout in config.toml"
            )
        if isinstance(error, OSError | http.client.IncompleteRead):
            return f"{self._server} broke off before the draft was finished; see its log, and try again"
        return self._other_kind()

    def _other_kind(self) -> str:
        return f"{self._settings.url} is no OpenAI-compatible server; mend url in config.toml, which mostly ends in /v1"


def _complaint(body: bytes) -> str:
    """Servers put it at error.message, at error, or at message."""
    try:
        said = json.loads(body)
    except ValueError:
        return ""
    for key in ("error", "message"):
        said = said.get(key, said) if isinstance(said, dict) else said
    return one_line(str(said))[:_QUOTED]
