"""The lasting record of what `watch` wrote where, and the lock that allows one writer for each source.

The record holds ids and digests, and no text of any mail.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from awkwardly.assistant import Assistant
from awkwardly.errors import InputError
from awkwardly.mailboxes.copies import digest
from awkwardly.mailboxes.source import Place
from awkwardly.store.watch_state import WatchState
from awkwardly.watching.locks import try_lock

DRAFT = "draft"


class State(StrEnum):
    INTENDED = "intended"  # noted before the write, so after a crash it may or may not be there
    WRITTEN = "written"
    THEIRS = "theirs"  # the owner's own flag or draft was there first
    ASTRAY = "astray"  # to be cleared, but the marked copy is in no folder that is read
    DISCARDED = "discarded"  # the owner deleted or edited our draft, so this message gets no other


class Entry(NamedTuple):
    state: State
    place: Place
    digest: str  # for a mark, of the Message-ID; for a draft, its fingerprint
    others: tuple[Place, ...] = ()  # where the message's other copies lay when it was flagged


def _entry(state: str, place: list[str], digest: str, others: Sequence[list[str]] = ()) -> Entry:
    return Entry(State(state), Place(*place), digest, tuple(map(Place._make, others)))


@dataclass(frozen=True, slots=True)
class Record:
    """One kind of writing (a tag, a flag or a draft) in one source, by the message's id."""

    stored: WatchState

    def entries(self) -> dict[str, Entry]:
        stored = self.stored.items().items()
        return {id: _entry(*fields) for id, fields in stored}

    def put(self, id: str, entry: Entry) -> None:
        self.stored.put(id, entry)

    def remove(self, id: str) -> None:
        self.stored.remove(id)


def record_of(assistant: Assistant, kind: str, location: str) -> Record:
    return Record(assistant.watch_state(f"{kind} {digest(location.encode(errors='replace'))}"))


@contextlib.contextmanager
def sole_writer(home: Path, location: str) -> Iterator[None]:
    with try_lock(home / f"watch-{digest(location.encode(errors='replace'))}.lock") as held:
        if not held:
            raise InputError(
                f"another `awkwardly watch` is writing to {location}: stop it, or the service, first"
            )
        yield
