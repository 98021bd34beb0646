"""The system's keyring, the only place where a password or a token is ever written."""

import contextlib
import uuid
from typing import Any

_SERVICE = "awkwardly"
_PIECE = 1000  # Windows keeps 1,280 characters an entry, and Microsoft's refresh tokens can be longer


def load(name: str) -> str:
    return _ask("get_password", name) or ""


def save(name: str, value: str) -> None:
    _ask("set_password", name, value)


def delete(name: str) -> None:
    _ask("delete_password", name)


def load_long(name: str) -> str:
    pieces = [load(each) for each in _pieces_of(name)]
    return "".join(pieces) if all(pieces) else ""


def save_long(name: str, value: str) -> None:
    """The entry `name` lists the pieces. It is written after them, so a crash leaves the old value whole."""
    old = _pieces_of(name)
    pieces = {uuid.uuid4().hex: value[start : start + _PIECE] for start in range(0, len(value), _PIECE)}
    for label, piece in pieces.items():
        save(f"{name} {label}", piece)
    save(name, " ".join(pieces))
    for each in old:
        delete(each)


def delete_long(name: str) -> None:
    for each in (*_pieces_of(name), name):
        delete(each)


def _pieces_of(name: str) -> list[str]:
    return [f"{name} {label}" for label in load(name).split()]


def _ask(action: str, *arguments: str) -> Any:
    """Call a method of the keyring. A missing or locked one gives None, and the owner is then asked each time."""
    import keyring

    with contextlib.suppress(Exception):  # each backend lets errors of its own system through
        chosen = keyring.get_keyring()
        best = getattr(chosen, "backends", [chosen])[0]
        if best.priority >= 1:  # those below keep passwords in a plain file
            return getattr(best, action)(_SERVICE, *arguments)
    return None
