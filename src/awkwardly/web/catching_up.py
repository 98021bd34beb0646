"""Taking new mail from the known sources while the server runs. It only reads, and never prompts."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from threading import Event, Thread

from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, MailboxError
from awkwardly.mailboxes.opening import is_remote
from awkwardly.mailboxes.source import OfflineError
from awkwardly.web.accounts import Accounts

ROUND_SECONDS = 1.5
LOCAL_SECONDS = 5
ACCOUNT_SECONDS = 60
REFUSED_SECONDS = 30 * 60  # servers lock an account after a run of wrong passwords
REST = 20  # The pause is this many times as long as the last look, so that no core stays busy.
LONGEST_REST_SECONDS = 5 * 60


class _Stopped(BaseException):
    """Ends a long import at its next step, as Ctrl-C would."""


class CatchingUp:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._accounts = Accounts(assistant)
        self._stop = Event()
        self.troubles: dict[str, str] = {}  # by source; replaced whole, as other threads read it

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = Thread(target=self._run, name="catching up", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(timeout=3)  # a silent mail server must not hold up the exit

    def _run(self) -> None:
        due: dict[str, float] = {}
        revision = None
        with closing(self._accounts), suppress(_Stopped):
            while not self._stop.wait(ROUND_SECONDS):
                with suppress(AwkwardlyError):  # every request reports a store that cannot be read
                    before, revision = revision, self._assistant.revision()
                    if revision == before:  # else `learn` may be at work, and the mail would be read twice
                        self._round(due)

    def _round(self, due: dict[str, float]) -> None:
        sources = self._assistant.sources()
        self.troubles = {
            each.location: text for each in sources if (text := self.troubles.get(each.location))
        }
        source = min(sources, key=lambda each: due.get(each.location, 0), default=None)
        if source is not None and due.get(source.location, 0) <= time.monotonic():
            pause = self._look(source.account, source.location)
            due[source.location] = time.monotonic() + pause

    def _look(self, account: str, location: str) -> float:
        """Learn what is new in one source, and say how long to leave it alone."""
        started, remote, trouble = time.monotonic(), is_remote(location), ""
        pause: float = ACCOUNT_SECONDS if remote else LOCAL_SECONDS
        try:
            learned = self._accounts.within(account).learn(location, progress=self._go_on, only_known=True)
            if remote:
                trouble = "; ".join(f"{where}: skipped {why}" for why, where in learned.troubles().items())
            pause = max(pause, min(REST * (time.monotonic() - started), LONGEST_REST_SECONDS))
        except MailboxError as error:
            trouble = str(error)
            if remote and not isinstance(error, OfflineError):
                pause = REFUSED_SECONDS
        except AwkwardlyError as error:
            trouble = str(error)
        except Exception:  # the other sources must go on, and the owner must know that this one does not
            logging.getLogger(__name__).exception("reading %s failed", location)
            trouble, pause = f"reading {location} failed; the server's terminal says why", REFUSED_SECONDS
        self.troubles = {name: text for name, text in (self.troubles | {location: trouble}).items() if text}
        return pause

    def _go_on(self, _progress: object) -> None:
        if self._stop.is_set():
            raise _Stopped
