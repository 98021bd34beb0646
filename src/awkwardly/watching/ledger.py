"""The lasting record of what was written where. It holds ids and digests, and no text of any mail."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from awkwardly.assistant import Assistant
from awkwardly.history.shelf import Shelf
from awkwardly.mailboxes.copies import digest
from awkwardly.mailboxes.writing import Place

DRAFT = "draft"


class State(StrEnum):
    INTENDED = "intended"  # noted before the write, so after a crash it may or may not be there
    WRITTEN = "written"
    THEIRS = "theirs"  # the owner's own flag or draft was there first
    ASTRAY = "astray"  # to be cleared, but the message is in no folder that is read


class Entry(NamedTuple):
    state: State
    place: Place
    digest: str  # for a mark, of the Message-ID; for a draft, its fingerprint


@dataclass(frozen=True, slots=True)
class Ledger:
    """One kind of writing (a tag, a flag or a draft) in one source, by the message's id."""

    shelf: Shelf

    def entries(self) -> dict[str, Entry]:
        stored = self.shelf.items().items()
        return {id: Entry(State(state), Place(*place), digest) for id, (state, place, digest) in stored}

    def put(self, id: str, entry: Entry) -> None:
        self.shelf.put(id, entry)

    def remove(self, id: str) -> None:
        self.shelf.remove(id)


def ledger_of(assistant: Assistant, kind: str, location: str) -> Ledger:
    return Ledger(assistant.shelf(f"{kind} {digest(location.encode(errors='replace'))}"))
