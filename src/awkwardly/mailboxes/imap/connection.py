"""A signed-in connection that is made when needed, and made again when it drops."""

import contextlib
import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from awkwardly.errors import MailboxError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.imap.client import Client
from awkwardly.mailboxes.imap.secrets import Secret, ask_password, find_secret, remember_password
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.source import OfflineError, RefusedError

Result = TypeVar("Result")

DROPPED = (OSError, IMAPClientAbortError)
TIMEOUT_SECONDS = 60
_PAUSES = (0.0, 0.3, 1.0, 2.0, 4.0, 8.0)  # before each try to reach a server that was there a moment ago
_TEMPORARY = (
    "UNAVAILABLE",
    "INUSE",
    "LIMIT",
    "TOO MANY",
    "EOF",
    "SOCKET ERROR",
)  # RFC 5530, and imaplib's own


class Connection:
    def __init__(self, server: Server, login: Login, secret: Secret | None = None) -> None:
        self.server, self.login = server, login
        self._secret = secret  # one that has worked
        self._client: Client | None = None
        self._open: tuple[str, int] | None = None

    def twin(self) -> "Connection":
        """Another connection to the account, for another thread, which asks the owner nothing."""
        return Connection(self.server, Login.from_json(self.login.to_json()), self._secret)

    @property
    def client(self) -> Client:
        if self._client is None:
            self._client = self._connect()
        return self._client

    def close(self) -> None:
        """LOGOUT, never CLOSE: that would expunge what another program has marked as deleted."""
        if self._client is not None:
            with contextlib.suppress(OSError, IMAPClientError):
                self._client.socket().settimeout(2)
                self._client.logout()
        self.drop()

    def drop(self) -> None:
        client, self._client, self._open = self._client, None, None
        if client is not None:
            with contextlib.suppress(OSError):
                client.shutdown()

    def reconnect(self) -> None:
        self.drop()
        for pause in _PAUSES[:-1]:
            time.sleep(pause)
            with contextlib.suppress(OfflineError):
                self._client = self._connect()
                return
        time.sleep(_PAUSES[-1])
        self._client = self._connect()

    def retrying(self, action: Callable[[], Result]) -> Result:
        """For commands that are safe to repeat."""
        try:
            return action()
        except DROPPED:
            self.reconnect()
            return action()

    def select(self, folder: str, *, writable: bool = False) -> dict[bytes, Any]:
        """Open a folder afresh, by default with EXAMINE, under which nothing can change."""
        self._open = None
        state: dict[bytes, Any] = self.client.select_folder(folder, readonly=not writable)
        self._open = (folder, state.get(b"UIDVALIDITY", 0))
        return state

    def is_in(self, folder: str) -> bool:
        return self._open is not None and self._open[0] == folder

    def stay_in(self, folder: str, validity: int) -> None:
        """Make sure that UIDs still mean what they meant when the folder was listed."""
        if self._open != (folder, validity) and self.select(folder).get(b"UIDVALIDITY", 0) != validity:
            raise OfflineError(
                f"{self.server.url} renumbered {one_line(folder)} just now: run again to read it anew"
            )

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the library's errors into one line."""
        try:
            yield
        except DROPPED as error:
            self.drop()
            raise OfflineError(
                f"lost the connection to {self.server.url}: run again, and it resumes"
            ) from error
        except UnicodeError as error:
            raise MailboxError(
                f"{self.server.url} has a folder whose name is not valid: rename it"
            ) from error
        except IMAPClientError as error:
            raise MailboxError(
                f"{self.server.url} refused a request: {one_line(str(error))[:200]}"
            ) from error

    def _connect(self) -> Client:
        server = self.server
        context = _tls_context(self.login.ca_file)
        # A token lasts an hour or so, so its command is asked each time.
        secret = (
            self._secret
            if self._secret and self._secret.origin != "token"
            else find_secret(server, self.login)
        )
        try:
            with contextlib.ExitStack() as cleanup:
                secure = server.scheme == "imaps"
                client = Client(
                    server.host, server.port, ssl=secure, ssl_context=context, timeout=TIMEOUT_SECONDS
                )
                cleanup.callback(client.socket().close)
                if not secure and client.has_capability("STARTTLS"):
                    client.starttls(context)
                elif not secure and not server.is_loopback:
                    raise MailboxError(
                        f"{server.host} offers no STARTTLS, so no password was sent: use imaps://"
                    )
                self._sign_in(client, secret)
                cleanup.pop_all()
        except ssl.SSLCertVerificationError as error:
            raise MailboxError(
                f"the certificate of {server.host} is not trusted ({error.verify_message}): "
                "check the host's name, or name a private authority with --ca-file"
            ) from None
        except (OSError, IMAPClientError) as error:
            if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
                raise MailboxError(
                    f"{server.host} has no TLS on port {server.port}: use imap:// for STARTTLS"
                ) from None
            cause = one_line(getattr(error, "strerror", None) or str(error))[:200]
            raise OfflineError(
                f"cannot reach {server.url} ({cause}): check the host, the port and the network"
            ) from None
        return client

    def _sign_in(self, client: Client, secret: Secret) -> None:
        server = self.server
        try:
            _authenticate(client, server.user, secret)
        except LoginError as error:
            if any(word in str(error).upper() for word in _TEMPORARY):
                raise IMAPClientAbortError("it takes no sign-in just now") from None
            if secret.origin == "keyring" and self.login.prompt:
                return self._sign_in(client, ask_password(server, self.login))
            self._secret = None
            what, advice = "password", server.provider.advice
            if secret.origin == "token":
                what, advice = "token", "check that it is fresh, and has the scope for IMAP"
            raise RefusedError(f"{server.host} refused the {what} of {server.user}: {advice}") from None
        if secret.origin == "prompt" and secret != self._secret:
            remember_password(server, secret.value)
        self._secret = secret
        return None


def _authenticate(client: Client, user: str, secret: Secret) -> None:
    if secret.origin == "token":
        # A refusal comes as a second challenge, which wants an empty answer.
        answers = iter([f"user={user}\1auth=Bearer {secret.value}\1\1"])
        client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
    elif client.has_capability("AUTH=PLAIN"):
        client.plain_login(user, secret.value)
    elif (user + secret.value).isascii() and secret.value.isprintable():
        client.login(user, secret.value)
    else:
        raise LoginError("LOGIN can carry ASCII only")


def _tls_context(ca_file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        cause = (
            "is not a PEM certificate"
            if isinstance(error, ssl.SSLError)
            else f"cannot be read ({error.strerror})"
        )
        raise MailboxError(f"{ca_file} {cause}: check --ca-file") from None
