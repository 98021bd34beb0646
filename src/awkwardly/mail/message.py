"""What the rest of the product knows about one message."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Address(NamedTuple):
    email: str  # lower case; empty where only a name is known
    name: str = ""


NOBODY = Address("")


class Machine(StrEnum):
    """Why the headers say that no person wrote a message."""

    NO = ""
    BULK = "bulk"  # newsletters and notifications, but not people writing to a discussion list
    NO_REPLY = "no-reply"
    AUTO_REPLY = "auto-reply"  # vacation notices, read receipts
    BOUNCE = "bounce"
    CALENDAR = "calendar"  # accepted, declined, tentative; an invitation is not one


class Method(StrEnum):
    """What a calendar's message does (RFC 5546, 3.2)."""

    REQUEST = "request"  # an invitation, or an update of one
    REPLY = "reply"
    CANCEL = "cancel"
    COUNTER = "counter"  # a guest proposes another time
    DECLINE_COUNTER = "declinecounter"


class Event(NamedTuple):
    """Which meeting a calendar's message is about. Of what it says, only digests are kept."""

    uid: str  # a digest, or empty if it names no one meeting; the store's index needs it first
    method: Method
    sequence: int = 0
    stamp: int = 0  # DTSTAMP, as YYYYMMDDhhmmss
    start: str = ""  # a digest
    occurrences: tuple[str, ...] = ()  # digests; none where it is about a whole series or a single meeting
    organisers: tuple[str, ...] = ()  # the organiser's address, and that of whoever sends for them

    @property
    def invites(self) -> bool:
        return self.method in (Method.REQUEST, Method.COUNTER)


class Scheduling(NamedTuple):
    """All that is read from a calendar part."""

    event: Event | None = None
    starts: str = ""  # as Message.invites_on
    ends: str = ""  # as Message.invites_until
    is_bare_reply: bool = False  # a guest's yes or no, without words of their own


ENDLESS = "9999-12-31"


@dataclass(frozen=True, slots=True)
class Quote:
    """The first message that another one quotes or forwards."""

    text: str  # its own words, without quote marks, its header block or what it quotes in turn
    forwarded: bool = False  # a forward marker introduces it
    sender: Address = NOBODY
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    """One message. A chat line or a draft has `body` and `text` only; its previous turn is `quote`."""

    body: str = ""  # all of the readable text, with "\n" line ends and no control codes
    text: str = ""  # the sender's own words, greeting and sign-off included, without quotes and signature
    quote: Quote | None = None
    subject: str = ""
    sender: Address = NOBODY
    reply_to: tuple[Address, ...] = ()
    to: tuple[Address, ...] = ()
    cc: tuple[Address, ...] = ()  # includes the Bcc recipients
    delivered_to: str = ""
    date: int | None = None  # seconds since 1970
    utc_offset: int = 0  # of the sender's clock, in minutes
    message_id: str = ""  # ids come without angle brackets
    in_reply_to: str = ""
    references: tuple[str, ...] = ()
    thread_index: str = ""  # Outlook's, in hexadecimal
    list_address: str = ""  # where posts to its discussion list go
    attachments: tuple[str, ...] = ()  # names
    machine: Machine = Machine.NO
    html: bool = False
    urgent: bool = False
    spam: bool = False  # a filter's header says so
    draft: bool = False  # a header says that it is unsent
    bcc: tuple[Address, ...] = ()  # those of `cc` whom the others cannot see
    followup_to: tuple[Address, ...] = ()  # whom the sender wants a reply to all to reach
    envelope_to: tuple[str, ...] = ()  # every address that servers delivered it to, aliases first
    form: Address | None = None  # the From of a contact form's mail; its `sender` is then the visitor
    dmarc_failed: bool = False  # the receiving server found that From's domain did not send it
    relayed: bool = False  # `sender` is not its From, but the author that its list names
    event: Event | None = None
    invites_until: str = ""  # the end of a series or of a meeting of several days, in ISO 8601; or ENDLESS
    invites_on: str = ""  # the day or the time of the event, in ISO 8601, if it is a calendar's invitation

    @property
    def invites(self) -> bool:
        """Whether it is a calendar's invitation, or a proposal of another time, even if its day cannot be read."""
        return bool(self.invites_on or (self.event and self.event.invites))

    @property
    def forged(self) -> bool:
        """As far as its headers show. Whether its list is a real one, only an account can tell: `Known.is_forged`."""
        return self.dmarc_failed and not self.list_address
