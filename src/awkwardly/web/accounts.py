"""An Assistant for each account that a request names."""

from threading import Lock

from awkwardly.assistant import Assistant
from awkwardly.errors import NotFoundError


class Accounts:
    """One message can lie in two accounts under one id, and a bare text belongs to none."""

    def __init__(self, assistant: Assistant) -> None:
        self._whole = assistant
        self._opened: dict[str, Assistant] = {}
        self._lock = Lock()

    def within(self, name: str | None) -> Assistant:
        """The Assistant that sees this account alone or, with no name, all that are served."""
        if name is None:
            return self._whole
        with self._lock:
            if name not in self._opened:
                served = self._whole.accounts()
                if name not in served:
                    raise NotFoundError(
                        f"there is no account {name!r}; served: {', '.join(served) or 'none'}"
                    )
                self._opened[name] = Assistant(self._whole.home, account=name)
            return self._opened[name]

    def close(self) -> None:
        for assistant in self._opened.values():
            assistant.close()
