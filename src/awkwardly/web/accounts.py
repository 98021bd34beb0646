"""Connections to the store, for one kind of work."""

import time
from collections.abc import Callable
from threading import Lock
from typing import TypeVar

from awkwardly.assistant import Assistant
from awkwardly.errors import LockedError, NotFoundError

PATIENCE_SECONDS = 120  # training on a large import keeps the store locked for longer than a command waits

Value = TypeVar("Value")


class Accounts:
    """An Assistant does one thing at a time, so slow kinds of work get their own and hold up no other.

    There is one for each account that is named: a message can lie in two under one id, and a text in none.
    """

    def __init__(self, assistant: Assistant) -> None:
        self._whole = assistant.another()
        self._confined: dict[str, Assistant] = {}
        self._lock = Lock()

    def within(self, name: str | None) -> Assistant:
        """The Assistant that sees this account alone or, with no name, all that are served."""
        if name is None:
            return self._whole
        with self._lock:
            if name not in self._confined:
                if name not in (served := self._whole.accounts()):
                    raise NotFoundError(
                        f"there is no account {name!r}; served: {', '.join(served) or 'none'}"
                    )
                self._confined[name] = self._whole.another(name)
            return self._confined[name]

    def close(self) -> None:
        for assistant in (self._whole, *self._confined.values()):
            assistant.close()


def patiently(write: Callable[[], Value]) -> Value:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return write()
        except LockedError:
            if time.monotonic() > deadline:
                raise
