"""What every kind of mailbox gives the store: the changes since it was last read."""

from collections.abc import Iterator, Mapping
from enum import IntFlag, StrEnum
from typing import NamedTuple, Protocol

from awkwardly.errors import MailboxError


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

    @classmethod
    def of(cls, *, answered: bool, forwarded: bool) -> "Flags":
        return cls(answered | forwarded << 1)


class Filing(NamedTuple):
    """How one copy of a message is filed."""

    role: Role
    flags: Flags = Flags.NONE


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
    """A known copy left its folder (no key: all did). What was learned from it stays."""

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
        """The copies in a folder, by key; those whose bytes were spam, drafts or no mail too."""


class Source(Protocol):
    @property
    def location(self) -> str:
        """An absolute path or a URL with no secret in it, which opens the same source again."""

    @property
    def owner(self) -> str:
        """The address that the source is known to belong to, or nothing."""

    def changes(self, seen: Seen) -> Iterator[Change]:
        """Stream what is new, without changing the mailbox."""
