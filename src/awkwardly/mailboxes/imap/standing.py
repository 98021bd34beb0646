"""What a server says beside its answers: alerts for the owner, and requests to be left alone for a while."""

import logging
import math
import re
import time
from functools import cache

from awkwardly.mailboxes.imap.address import Server
from awkwardly.mailboxes.source import OfflineError

FIRST_PAUSE = 2.0  # in seconds. It doubles each time that a server turns us away and names no time.
LONGEST_PAUSE = 900.0
_LOCK_PAUSE = 3600.0

# RFC 3501, 7.1 wants an ALERT shown to the user. The other codes say why a right password failed (RFC 5530).
_ALERT = re.compile(r"\[(ALERT|WEBALERT|EXPIRED|CONTACTADMIN|AUTHORIZATIONFAILED|PRIVACYREQUIRED)\b", re.I)
_BUSY = re.compile(
    r"\[(UNAVAILABLE|SERVERBUG|INUSE|LIMIT|OVERQUOTA|THROTTLED)\]|try (again )?later|too many|temporar", re.I
)
_BACKOFF = re.compile(r"Suggested Backoff Time: (\d{1,9}) milliseconds", re.I)


class PausedError(OfflineError):
    """The server is to be left alone for some seconds. `asked` says that it named the time itself."""

    def __init__(self, cause: str, seconds: float, *, asked: bool) -> None:
        super().__init__(cause)
        self.seconds, self.asked = seconds, asked


class Standing:
    """Whether the server has paused an account, and which alerts were shown. The account's connections share it."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: set[str] = set()
        self._next_pause = FIRST_PAUSE
        self._cause, self._until, self._asked = "", 0.0, False

    def check(self) -> None:
        """Raise for as long as the server is to be left alone."""
        if (left := self._until - time.time()) > 0:
            raise PausedError(self._cause, left, asked=self._asked)

    def heed(self, words: str) -> None:
        """Raise if the server's words concern the whole account, so that no further command would help."""
        host, user = self._server.host, self._server.user
        if backoff := _BACKOFF.search(words):
            seconds = int(backoff[1]) / 1000
            cause = f"{host} asks for a pause of {in_words(seconds)}: reading resumes after that"
            raise self._pause(cause, seconds, asked=True)
        if "exceeded command or bandwidth limits" in words:
            raise self._pause(
                f"{host} has locked IMAP for {user}, because its mail programs together asked for too much."
                " The password is not at fault, and the lock ends by itself within a day",
                _LOCK_PAUSE,
            )
        if "authenticated but not connected" in words:
            raise self._pause(
                f"{host} took the sign-in but did not open the mailbox of {user}: check that IMAP is switched"
                " on for it and that you signed in as its owner. If so, the fault is the server's and will pass"
            )

    def heed_refusal(self, words: str) -> None:
        """Raise PausedError if a sign-in failed for a temporary reason, so that the password is not blamed."""
        if _BUSY.search(words):
            raise self._pause(f"{self._server.host} takes no sign-in just now, and says: {words}")

    def show_alert(self, words: str) -> None:
        """Log an alert once, as a warning. It reaches standard error unless the program has set up its own logging."""
        if is_alert(words) and words not in self._shown:
            self._shown.add(words)
            logging.getLogger(__name__).warning("%s says: %s", self._server.host, words)

    def note_success(self) -> None:
        self._next_pause = FIRST_PAUSE

    def _pause(self, cause: str, seconds: float | None = None, *, asked: bool = False) -> PausedError:
        if seconds is None:
            seconds, self._next_pause = self._next_pause, min(2 * self._next_pause, LONGEST_PAUSE)
        self._cause, self._until, self._asked = cause, time.time() + seconds, asked
        return PausedError(cause, seconds, asked=asked)


@cache
def standing_of(server: Server) -> Standing:
    return Standing(server)


def is_alert(words: str) -> bool:
    return bool(_ALERT.match(words))


def in_words(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds <= 90 else f"{math.ceil(seconds / 60)} minutes"
