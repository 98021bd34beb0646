"""The only two changes that are ever made to a mailbox: a mark on a message, and a draft of our own."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol

KEYWORD = "awkwardly"  # lower case, as Thunderbird's tags are; on Gmail the label's name


class Mark(StrEnum):
    TAG = "tag"
    FLAG = "flag"


class Place(NamedTuple):
    """Where a copy lies, as its source names it."""

    folder: str
    key: str


class DraftFolder(Protocol):
    @property
    def name(self) -> str:
        """For the owner to find it by."""

    def read(self) -> Mapping[str, bytes]:
        """Every draft in it, by key."""

    def add(self, raw: bytes) -> None: ...

    def remove(self, key: str) -> None:
        """Delete this draft for good, and nothing else."""


class Writer(Protocol):
    def refusal(self, mark: Mark) -> str:
        """Why this mark cannot be kept here; nothing if it can."""

    def marks(self, mark: Mark, places: Collection[Place]) -> Mapping[Place, bool]:
        """Whether each copy has the mark right now. Those that are gone are left out."""

    def set_mark(self, mark: Mark, place: Place, *, on: bool) -> None:
        """Change this one mark. A copy that is gone is passed over."""

    def marked(self, mark: Mark) -> Mapping[Place, str]:
        """The Message-ID of every copy with the mark, in any folder."""

    def draft_folders(self, near: str = "") -> list[DraftFolder]:
        """At least one, which is made when first written to. The best for mail in folder `near` is first."""
