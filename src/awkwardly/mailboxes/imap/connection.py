"""A signed-in connection that is made when needed, and made again when it drops."""

import contextlib
import re
import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from awkwardly.errors import MailboxError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.imap.client import Client
from awkwardly.mailboxes.imap.secrets import Secret, Secrets
from awkwardly.mailboxes.imap.standing import PausedError, is_alert, standing_of
from awkwardly.mailboxes.imap.tls import distrust, tls_context
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.source import OfflineError, RefusedError

Result = TypeVar("Result")

DROPPED = (OSError, IMAPClientAbortError)
_PLACE_IN_SOURCE = re.compile(r" ?\(?_ssl\.c:\d+[:)] ?")  # Python puts it into every error of TLS.
TIMEOUT_SECONDS = 60
_PAUSES = (0.0, 0.3, 1.0, 2.0, 4.0, 8.0)  # before each try to reach a server that was there a moment ago


class Connection:
    def __init__(self, server: Server, login: Login, secrets: Secrets | None = None) -> None:
        self.server, self.login = server, login
        self.standing = standing_of(server)
        self.received = 0  # bytes, for whoever counts them against a provider's limit
        self._secrets = secrets or Secrets(server, login)
        self._prompt = login.prompt  # cleared after the first sign-in, since the owner may then be away
        self._client: Client | None = None
        self._open: tuple[str, int] | None = None

    def twin(self) -> "Connection":
        """Another connection to the account, for another thread, which asks the owner nothing."""
        return Connection(self.server, Login.from_json(self.login.to_json()), self._secrets)

    @property
    def client(self) -> Client:
        self.standing.check()
        if self._client is None:
            self._client = self._connect()
        return self._client

    def close(self) -> None:
        """LOGOUT, never CLOSE: that would expunge what another program has marked as deleted."""
        if self._client is not None:
            with contextlib.suppress(OSError, IMAPClientError, PausedError):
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
        for tries, pause in enumerate(_PAUSES, 1):
            time.sleep(pause)
            try:
                self.standing.check()
                self._client = self._connect()
                return
            except OfflineError as error:
                is_long = isinstance(error, PausedError) and error.seconds > sum(_PAUSES[tries:])
                if is_long or tries == len(_PAUSES):
                    raise

    def retrying(self, action: Callable[[], Result]) -> Result:
        """Run `action`, and run it once more if the connection drops. It must be safe to repeat."""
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
        except PausedError:
            self.drop()  # it may have been raised in the middle of an answer
            raise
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
        context = tls_context(self.login.ca_file)
        secret = self._secrets.current(self._prompt)
        while True:
            try:
                client = self._signed_in(context, secret)
                break
            except RefusedError:
                if (another := self._secrets.instead_of(secret, self._prompt)) is None:
                    raise
                secret = another
        self._secrets.confirm(secret)
        self._prompt = None
        return client

    def _signed_in(self, context: ssl.SSLContext, secret: Secret) -> Client:
        server = self.server
        try:
            with contextlib.ExitStack() as cleanup:
                secure = server.scheme == "imaps"
                client = Client(
                    server.host, server.port, ssl=secure, ssl_context=context, timeout=TIMEOUT_SECONDS
                )
                cleanup.callback(lambda: client.socket().close())
                if secure:  # before TLS, anyone on the way could have written the greeting (RFC 9051, 7.1)
                    self.standing.show_alert(client.greeting)
                elif client.has_capability("STARTTLS"):
                    client.starttls(context)
                elif not server.is_loopback:
                    raise MailboxError(
                        f"{server.host} offers no STARTTLS, so no password was sent: use imaps://"
                    )
                self._sign_in(client, secret)
                client.on_status, client.on_bytes = self._hear, self._count
                if secret.kind == "token":  # Exchange takes another user's token, and fails only afterwards
                    client.list_folders(pattern="INBOX")
                _enable_condstore(client)
                cleanup.pop_all()
        except ssl.SSLCertVerificationError as error:
            raise distrust(server.host, error) from None
        except (OSError, IMAPClientError) as error:
            if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
                raise MailboxError(
                    f"{server.host} has no TLS on port {server.port}: use imap:// for STARTTLS"
                ) from None
            cause = one_line(_PLACE_IN_SOURCE.sub("", getattr(error, "strerror", None) or str(error)))[:200]
            raise OfflineError(
                f"cannot reach {server.url} ({cause}): check the host, the port and the network"
            ) from None
        self.standing.note_success()
        return client

    def _sign_in(self, client: Client, secret: Secret) -> None:
        server = self.server
        said: list[str] = []
        client.on_status = said.append
        try:
            _authenticate(client, server.user, secret)
        except LoginError as error:
            for words in said:
                self.standing.heed(words)
                self.standing.heed_refusal(words)
            if isinstance(error.__context__, DROPPED):  # the library calls a lost line a failed login
                raise error.__context__ from None
            advice = server.provider.advice
            if secret.kind == "token" and client.has_capability("AUTH=XOAUTH2"):
                advice = "check that it is this user's, is fresh, and has the scope for IMAP"
            elif secret.kind == "token":
                advice = "it takes no tokens (XOAUTH2), so use a password"
            alerts = "".join(f". It says: {words}" for words in said if is_alert(words))
            raise RefusedError(
                f"{server.host} refused the {secret.kind} of {server.user}: {advice}{alerts}"
            ) from None
        for words in said:
            self.standing.show_alert(words)

    def _hear(self, words: str) -> None:
        self.standing.heed(words)
        self.standing.show_alert(words)
        if "AccessTokenExpired" in words:  # Microsoft ends a session with its token, so a new one is needed
            raise IMAPClientAbortError(words)

    def _count(self, size: int) -> None:
        self.received += size


def _enable_condstore(client: Client) -> None:
    """A server need not report a folder's HIGHESTMODSEQ until CONDSTORE is enabled (RFC 7162, 3.1)."""
    if client.has_capability("CONDSTORE") and client.has_capability("ENABLE"):
        try:
            client.enable("CONDSTORE")
        except DROPPED:
            raise
        except IMAPClientError:
            pass  # folders are then listed whole


def _authenticate(client: Client, user: str, secret: Secret) -> None:
    if secret.kind == "token":
        # A refusal comes as a second challenge, which wants an empty answer.
        answers = iter([f"user={user}\1auth=Bearer {secret.value}\1\1"])
        client.sasl_login("XOAUTH2", lambda _: next(answers, ""))
    elif client.has_capability("AUTH=PLAIN"):
        client.plain_login(user, secret.value)
    elif (user + secret.value).isascii() and secret.value.isprintable():
        client.login(user, secret.value)
    else:
        raise LoginError("LOGIN can carry ASCII only")
