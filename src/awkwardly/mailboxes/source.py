"""What every kind of mailbox offers: the changes since it was last read, and a way to write to it.

Only two things are ever written to a mailbox: a mark on a message, and a draft of our own.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from enum import IntFlag, StrEnum
from threading import Event
from typing import NamedTuple, Protocol, runtime_checkable

from awkwardly.errors import MailboxError

KEYWORD = "awkwardly"  # lower case, as Thunderbird's tags are; on Gmail the label's name


# A cursor that every source takes as "compare all of this folder with the store again".
LOOK_AGAIN = "[]"
# Calls its first argument whenever a source may have changed, until the event is set.
Listener = Callable[[Callable[[], None], Event], None]


class OfflineError(MailboxError):
    """A server is out of reach just now. Unlike a wrong password, that is worth trying again."""


class RefusedError(MailboxError):
    """A server refused the password or token. Trying it again could lock the account."""


class Role(StrEnum):
    INBOX = "inbox"
    SENT = "sent"
    DRAFTS = "drafts"
    ARCHIVE = "archive"
    TRASH = "trash"  # also mail that is marked as deleted
    SPAM = "spam"
    OTHER = "other"  # a folder of the owner's own, or a file that says nothing about its role


class Flags(IntFlag):
    NONE = 0
    ANSWERED = 1
    FORWARDED = 2
    STARRED = 4

    @classmethod
    def of(cls, *, answered: bool, forwarded: bool, starred: bool = False) -> "Flags":
        return cls(answered | forwarded << 1 | starred << 2)


class Filing(NamedTuple):
    """How one copy of a message is filed."""

    role: Role
    flags: Flags = Flags.NONE

    @property
    def lasting_flags(self) -> int:
        """The flags that are stored with the message for good: answered and forwarded. A star can be taken off."""
        return int(self.flags) & ~int(Flags.STARRED)


class Outdated(Filing):
    """The filing of a copy that an older parser read. The store wants its bytes again."""


class Arrived(NamedTuple):
    """A copy that the store has not seen. `key` names it within its folder, for as long as it is there.

    A key that comes again replaces its copy. Spam and drafts may come with no bytes.
    """

    folder: str
    key: str
    filing: Filing
    raw: bytes
    received: int | None = None  # by the server's or the mbox line's clock, in seconds since 1970


class Refiled(NamedTuple):
    """A known copy whose role or flags changed."""

    folder: str
    key: str
    filing: Filing


class Gone(NamedTuple):
    """A known copy has left its folder. With no key, all of the folder's copies have."""

    folder: str
    key: str | None = None


class Skipped(NamedTuple):
    """A message or a file that could not be read. Equal reasons are counted together."""

    where: str
    reason: str


class Cursor(NamedTuple):
    """How far a folder has been read. It is stored in one transaction with the changes before it."""

    folder: str
    position: str


class CaughtUp(NamedTuple):
    """The recent mail has all been given and older mail follows, so the inbox is worth building now."""


Change = Arrived | Refiled | Gone | Skipped | Cursor | CaughtUp


class Seen(Protocol):
    """What the store holds of one source, the changes given so far included."""

    def cursors(self) -> Mapping[str, str]:
        """The latest position of each folder that has had one."""

    def copies(self, folder: str) -> Mapping[str, Filing]:
        """The copies in a folder, by key. This includes spam, drafts and files that turned out not to be mail."""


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
        """The folder's name as it is shown to the owner."""

    def read(self) -> Mapping[str, bytes]:
        """Every draft in it, by key."""

    def add(self, raw: bytes) -> bytes | None:
        """Save a draft. Returns the server's copy of it if that can be read back, or else None."""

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
        """The Drafts folders, the best for mail in folder `near` first. If none exists, one is made on saving."""


class Source(Protocol):
    @property
    def location(self) -> str:
        """An absolute path or a URL with no secret in it, which opens the same source again."""

    @property
    def owner(self) -> str:
        """The address that the source is known to belong to, or nothing."""

    def changes(self, seen: Seen) -> Iterator[Change]:
        """Stream what is new, without changing the mailbox."""

    def check(self) -> None:
        """Raise what can be known to be wrong without reading mail or contacting a server."""

    def is_writable(self) -> bool:
        """Whether `writer` would give one. No server is asked."""

    def writer(self) -> AbstractContextManager[Writer | None]:
        """The way to change the source, or None for an export. An account stays connected meanwhile."""

    def listeners(self) -> list[Listener]:
        """The functions that wait for changes to the source. Each needs a thread of its own."""

    def forget_secret(self) -> None:
        """Take the source's password or token out of the system's keyring, if it is there."""


@runtime_checkable
class HasJunk(Protocol):
    def junk_ids(self) -> set[str]:
        """The Message-IDs in a source's Junk folders, or at least the latest ones."""
