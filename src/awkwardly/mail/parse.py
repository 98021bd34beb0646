"""Makes a Message from raw mail, the standard library's message, plain text or the turns of a chat."""

import codecs
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from awkwardly.errors import InputError, MessageError
from awkwardly.mail import limits
from awkwardly.mail.addresses import domain_of, first_address, parse_addresses, without_via
from awkwardly.mail.authentication import dmarc_failed
from awkwardly.mail.dates import date_of
from awkwardly.mail.forms import visitor
from awkwardly.mail.headers import Headers, from_base64, header_text, message_ids, parse_date, read_headers
from awkwardly.mail.machine import is_draft, is_spam, is_urgent, machine_kind
from awkwardly.mail.message import Address, Machine, Message, Quote, Scheduling
from awkwardly.mail.subjects import split_subject
from awkwardly.mail.text import decode, is_garbled, printable

if TYPE_CHECKING:
    import email.message

# Raise this when stored mail should be read again: after a change to what mail/ or store/envelope.py makes of it.
VERSION = 8

_MAIL_HEADERS = frozenset(
    ("from", "to", "subject", "date", "message-id", "received", "return-path", "mime-version", "content-type")
)
_FIRST_LINE = re.compile(rb"\s{0,100}+(?=>?From |[!-9;-~]{1,100}+[ \t]*+:)")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# Servers note the address that the sender gave under these names, and the mailbox behind it as Delivered-To.
_ALIAS_HEADERS = (
    *("x-delivered-to", "x-original-to", "x-original-delivered-to", "x-gm-original-to", "original-recipient"),
    *("x-envelope-to", "envelope-to", "x-rcpt-to", "x-real-to", "x-apparently-to", "apparently-to"),
    *("x-simplelogin-envelope-to", "x-anonaddy-original-to"),
)
_RECEIVED_FOR = re.compile(r"\sfor\s++<?([^\s<>@;]++@[^\s<>;]++)")
_POSTING_HEADERS = ("list-post", "x-mailing-list", "x-beenthere", "mailing-list")
_POSTING_ADDRESS = re.compile(r"(?:list |<?mailto:|<)?([^\s<>@:]++@[^\s<>?;,]++)")


def parse_message(raw: bytes) -> Message:
    """Read one RFC 5322 message. Raises MessageError for what is no mail, or is past a limit."""
    raw = _normalised(raw)
    found = _mail_headers(raw)
    if found is None:
        raise MessageError("it is not mail: it has no mail headers" if raw.strip() else "it is empty")
    return _read(raw, *found, outermost=True)


def to_message(x: "bytes | email.message.Message | str | Sequence[str] | Message") -> Message:
    """A Message from raw mail, the standard library's message, plain text, or the turns of a chat."""
    if isinstance(x, Message):
        return x
    if isinstance(x, bytes | bytearray | memoryview):
        return _from_bytes(bytes(x))
    if isinstance(x, str):
        body = printable(x[: limits.TEXT_BYTES])
        from awkwardly.mail.quotes import separate

        return Message(body, *separate(body))
    if isinstance(x, Sequence):
        return _chat(x)

    import email.message

    from awkwardly.mail.flatten import flatten

    if not isinstance(x, email.message.Message):
        raise InputError(f"{type(x).__name__} is not a message: give bytes, text or a list of chat turns")
    raw = flatten(x)
    return _read(raw, *read_headers(raw), outermost=True)


@lru_cache(maxsize=1)  # triage and suggest, called in turn, share one parse
def _from_bytes(raw: bytes) -> Message:
    raw = _normalised(raw)
    if (found := _mail_headers(raw)) and not _is_prose(found[0]):
        return _read(raw, *found, outermost=True)
    return to_message(decode(raw))


def _chat(turns: Sequence[object]) -> Message:
    texts = [turn for turn in turns if isinstance(turn, str)]
    if len(texts) < len(turns):
        odd = next(turn for turn in turns if not isinstance(turn, str))
        raise InputError(f"{type(odd).__name__} is not a chat turn: give each turn as text")
    *earlier, last = [printable(text[: limits.TEXT_BYTES]) for text in texts[-2:]] or [""]
    return Message(last, last.strip(), Quote(earlier[0].strip()) if earlier else None)


def _normalised(raw: bytes) -> bytes:
    """Undo what saving a message from an editor may have done to it."""
    if len(raw) > limits.MESSAGE_BYTES:
        raise MessageError(f"it is larger than {limits.MESSAGE_BYTES >> 20} MB")
    raw = decode(raw).encode() if raw.startswith(_BYTE_ORDER_MARKS) else raw.removeprefix(codecs.BOM_UTF8)
    return raw if b"\n" in raw else raw.replace(b"\r", b"\n")


def _mail_headers(raw: bytes) -> tuple[Headers, int] | None:
    if not (first := _FIRST_LINE.match(raw)):
        return None
    headers, start = read_headers(raw, first.end())
    known = len(_MAIL_HEADERS.intersection(headers))
    # "Date: Friday?" alone is a line of text, unless an empty line ends it as it does headers.
    if known > 1 or (known and raw.endswith((b"\n\n", b"\n\r\n"), 0, start)):
        return headers, start
    return None


def _is_prose(headers: Headers) -> bool:
    """Whether the only mail header is a line of somebody's text, such as "Date: Friday at noon, does that work?"."""
    name, *others = _MAIL_HEADERS.intersection(headers)
    if others:
        return False
    return (
        parse_date(headers[name]) is None
        if name == "date"
        else name in ("from", "to") and "@" not in headers[name]
    )


def _read(raw: bytes, headers: Headers, start: int, *, outermost: bool) -> Message:
    # Their patterns take long to compile, and most commands parse no mail.
    from awkwardly.mail.mime import read_content
    from awkwardly.mail.quotes import separate

    content = read_content(raw, headers, start)
    # Older programs write all of a message in one charset, and name it in one place only.
    if (content.garbled or is_garbled("".join(headers.values()))) and (charset := content.named_charset()):
        headers = read_headers(raw[:start].lstrip(), charset=charset)[0]
        content = read_content(raw, headers, start, charset)
    get = headers.get
    to = parse_addresses(get("to", ""))
    cc = parse_addresses(get("cc", ""))
    bcc = parse_addresses(get("bcc", ""))
    if bcc:
        seen = {one.email or one.name for one in to + cc}
        bcc = tuple([one for one in bcc if (one.email or one.name) not in seen])
    in_from, failed = _sender(headers), dmarc_failed(headers)
    posts_to = list_address(headers, to + cc)
    if failed and not _came_through(posts_to, headers, to + cc):
        posts_to = ""
    sender = real_author(headers, in_from, posts_to) if posts_to else in_from
    subject = header_text(get("subject", ""))
    reply_to, form = parse_addresses(get("reply-to", "")), None
    if not posts_to and (author := visitor(headers, sender, to + cc, reply_to, subject)):
        sender, form = author, sender
    parents = message_ids(get("in-reply-to", ""))

    body = "\n".join(content.texts)
    text, quote = separate(body, sender, split_subject(subject)[0] or ("reply" if parents else ""))
    scheduling = Scheduling()
    if part := content.calendar:
        from awkwardly.mail.calendar import read_scheduling

        scheduling = read_scheduling(part.data(limits.CALENDAR_BYTES), part.options.get("method", ""), text)
    machine = machine_kind(
        headers,
        sender=sender.email,
        subject=subject,
        text=text,
        on_list=bool(posts_to),
        scheduling=scheduling,
    )
    if form and machine is Machine.BULK:  # a program sent it, but a person wrote it
        machine = Machine.NO
    if content.enclosed and outermost and quote is None and machine is not Machine.BOUNCE:
        quote = _enclosed_quote(content.data(content.enclosed))
    date, utc_offset = date_of(raw[:start], headers) or (None, 0)
    return Message(
        body=body,
        text=text,
        quote=quote,
        subject=subject,
        sender=sender,
        reply_to=reply_to,
        to=to,
        cc=cc + bcc,
        delivered_to=first_address(
            get("x-original-to") or get("delivered-to") or get("envelope-to", "")
        ).email,
        date=date,
        utc_offset=utc_offset,
        message_id=next(iter(message_ids(get("message-id", ""))), ""),
        in_reply_to=parents[0] if parents else "",
        references=message_ids(get("references", "")),
        thread_index=from_base64(headers["thread-index"].encode()).hex() if "thread-index" in headers else "",
        list_address=posts_to,
        attachments=tuple(content.attachments),
        machine=machine,
        html=content.html,
        urgent=is_urgent(headers),
        spam=is_spam(headers),
        draft=is_draft(headers),
        bcc=bcc,
        followup_to=parse_addresses(get("mail-followup-to", "")),
        envelope_to=_envelope_recipients(headers),
        form=form,
        dmarc_failed=failed,
        relayed=bool(posts_to) and sender.email != in_from.email,
        event=scheduling.event,
        invites_until=scheduling.ends,
        invites_on=scheduling.starts,
    )


def _envelope_recipients(headers: Headers) -> tuple[str, ...]:
    named = [
        one.email for name in _ALIAS_HEADERS if name in headers for one in parse_addresses(headers[name])
    ]
    delivered = [one.email for one in reversed(parse_addresses(headers.get("delivered-to", "")))]
    if found := _RECEIVED_FOR.search(headers.get("received", "")):
        delivered.insert(-1, first_address(found[1]).email)
    return tuple(dict.fromkeys(filter(None, named + delivered)))[:20]


def _sender(headers: Headers) -> Address:
    sender = first_address(headers.get("from") or headers.get("sender", ""))
    if sender.name or "x-from" not in headers:
        return sender
    # Exports from Exchange and Notes keep the name here: Dana Smith <Dana Smith/Sales/Example@Example>
    name = header_text(headers["x-from"].partition("<")[0]).replace('"', "").strip("' ")
    return sender if "@" in name else Address(sender.email, name)


def _enclosed_quote(raw: bytes) -> Quote | None:
    """A message forwarded as an attachment. A fault in it does not spoil the message around it."""
    try:
        inner = _read(raw, *read_headers(raw), outermost=False)
    except MessageError:
        return None
    return Quote(inner.text, True, inner.sender, inner.subject)


def list_address(headers: Headers, recipients: tuple[Address, ...]) -> str:
    """The posting address of the message's list (RFC 2369), or "" if there is no list or it takes no posts."""
    if headers.get("list-post", "").upper().startswith("NO"):
        return ""
    for name in _POSTING_HEADERS:
        if name in headers and (found := _POSTING_ADDRESS.match(headers[name].lower())):
            return found[1] if found[1].isprintable() else ""
    # A newsletter has a List-Id too (RFC 2919), but is not addressed to it. Majordomo sets only Sender.
    name = headers.get("list-id") or headers.get("sender", "").partition("owner-")[2]
    if not name:
        return ""
    name = name.rpartition("<")[2].rstrip(">").lower().replace("@", ".")
    return next((one.email for one in recipients if one.email.replace("@", ".") == name), "")


def _came_through(posts_to: str, headers: Headers, recipients: tuple[Address, ...]) -> bool:
    """Whether more than a list's header shows it: a post is addressed to its list, and bounces go back there."""
    bounces_to = domain_of(first_address(headers.get("return-path", "")).email)
    same_host = bounces_to.split(".")[-2:] == domain_of(posts_to).split(".")[-2:]
    return same_host or any(one.email == posts_to for one in recipients)


def real_author(headers: Headers, sender: Address, posts_to: str) -> Address:
    """The author, where a list put its own address into From to pass DMARC (RFC 7960, 4.1.3.1)."""
    name = without_via(sender.name)
    if sender.email != posts_to and name == sender.name:
        return sender
    for header in ("x-original-from", "x-original-sender", "reply-to", "cc"):
        for one in parse_addresses(headers.get(header, "")):
            stated = header.startswith("x-") or one.name == name != ""
            if one.email not in ("", posts_to) and (stated or (header == "reply-to" and name != sender.name)):
                return Address(one.email, one.name or name)
    return sender
