"""The program that Thunderbird starts for the add-on. It answers each request with a call of the Assistant."""

import base64
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from threading import Lock, Thread
from typing import TYPE_CHECKING, BinaryIO

from awkwardly.assistant import Assistant
from awkwardly.errors import AwkwardlyError, InputError
from awkwardly.mail.parse import parse_message
from awkwardly.mail.text import one_line, printable
from awkwardly.records import Suggestion, Written, as_json
from awkwardly.thunderbird import views
from awkwardly.thunderbird.wire import Request, frame

if TYPE_CHECKING:
    from awkwardly.writing.stream import Writing

_SLOW = ("inbox", "write")  # These can take seconds, and a message that is opened must not wait for them.
_ERROR_CHARACTERS = 500


def private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output, put out of reach of libraries and password commands. One stray byte would end all."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


class Answers:
    """The stream to Thunderbird, which threads may share. Number 0 speaks of the whole connection."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._lock = stream, Lock()

    def send(self, number: int, **fields: object) -> None:
        whole = frame({"number": number, **as_json(fields)})
        with self._lock, suppress(BrokenPipeError):  # Thunderbird has gone, and the requests end next.
            self._stream.write(whole)
            self._stream.flush()

    def fail(self, number: int, reason: object) -> None:
        self.send(number, error=one_line(str(reason))[:_ERROR_CHARACTERS])


class Host:
    """`troubles` says what is wrong with the sources of mail."""

    def __init__(
        self, assistant: Assistant, answers: Answers, troubles: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self._assistant, self._answers = assistant, answers
        self._confined: Callable[[str], Assistant] = cache(assistant.another)
        self._lister = assistant.another()
        self._writings: dict[int, Writing] = {}
        self._jobs: dict[str, Callable[[Request], object]] = {
            "read": self._read,
            "letter": self._letter,
            "write": self._write,
            "stop": self._stop,
            "choose": self._choose,
            "done": self._done,
            "snooze": self._snooze,
            "revision": lambda _: f"{assistant.revision()} {any(troubles())}",  # It changes with the badge.
            "inbox": lambda _: views.inbox(self._lister, troubles()),
        }

    def take(self, request: Request) -> None:
        with self._explained(request):
            if request.do not in self._jobs:
                raise InputError(f"there is no request {request.do!r}; there are: {', '.join(self._jobs)}")
            if request.do == "write":  # It is set up here, so that the very next request can stop it.
                assistant, message = self._named(request)
                self._writings[request.number] = assistant.write(message, request.text)
            if request.do in _SLOW:
                Thread(target=self._answer, args=[request], daemon=True).start()
            else:
                self._answer(request)

    def _answer(self, request: Request) -> None:
        with self._explained(request):
            self._answers.send(request.number, result=self._jobs[request.do](request))

    @contextmanager
    def _explained(self, request: Request) -> Iterator[None]:
        try:
            yield
        except (AwkwardlyError, OSError) as error:
            self._answers.fail(request.number, error)
        except Exception:  # The next message must still get its answer.
            logging.getLogger(__name__).exception("the request %s failed", request.do)
            self._answers.fail(
                request.number, "this failed unexpectedly; Thunderbird's Error Console says why"
            )

    def _read(self, request: Request) -> views.Bar:
        message = parse_message(raw := _raw(request))
        if stored := self._assistant.stored_as(message):
            bar = views.stored_bar(self._confined(stored[0]), message, stored[1])
        else:
            bar = views.bar(self._assistant, message)
        return views.unless_encrypted(bar, message, raw)

    def _letter(self, request: Request) -> str:
        (assistant, message), text = self._named(request), printable(request.text)
        with suppress(InputError):  # There is nobody to greet, and Thunderbird chooses the recipients.
            return assistant.letter(message, text)
        return text

    def _write(self, request: Request) -> Written:
        writing = self._writings[request.number]
        try:
            for piece in writing:
                self._answers.send(request.number, piece=piece)
        finally:
            del self._writings[request.number]
        return writing.written()

    def _stop(self, request: Request) -> None:
        if writing := self._writings.get(request.stops):  # It may just have ended.
            writing.stop()

    def _choose(self, request: Request) -> None:
        assistant, id = self._stored(request)
        assistant.choose(id, Suggestion(printable(request.text), request.act, request.intent))

    def _done(self, request: Request) -> None:
        assistant, id = self._stored(request)
        assistant.done(id, undo=request.undo)

    def _snooze(self, request: Request) -> None:
        assistant, id = self._stored(request)
        assistant.snooze(id, request.text, undo=request.undo)

    def _named(self, request: Request) -> tuple[Assistant, str | bytes]:
        if not request.id:
            return self._assistant, _raw(request)
        if request.account not in self._assistant.accounts():
            raise InputError(f"there is no account {request.account!r}; open the message again")
        return self._confined(request.account), request.id

    def _stored(self, request: Request) -> tuple[Assistant, str]:
        """A choice or a control needs a stored message, so one that `learn` has not reached is stored now."""
        assistant, message = self._named(request)
        if isinstance(message, str):
            return assistant, message
        if not assistant.accounts():
            raise InputError("no mail is known yet; run `awkwardly` in a terminal first")
        assistant.add(message)
        if not (stored := assistant.stored_as(message)):
            raise InputError(
                "nothing is kept about this message: it is spam or a draft, or you had it forgotten"
            )
        return self._confined(stored[0]), stored[1]


def _raw(request: Request) -> bytes:
    try:
        return base64.b64decode(request.raw, validate=True)
    except ValueError as error:
        raise InputError("the message is not in base 64; only the add-on should send one") from error
