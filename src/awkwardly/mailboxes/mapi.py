"""Outlook's message properties (MS-OXPROPS), written out as an Internet message."""

import base64
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from email.utils import encode_rfc2231, format_datetime
from typing import NamedTuple

from awkwardly.errors import MessageError, MissingExtraError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.copies import NOT_A_MESSAGE, Copy, digest
from awkwardly.mailboxes.source import Filing, Flags, Role

Properties = Mapping[int, tuple[int, bytes]]  # by id: the type, and the value's bytes

_UNICODE = 0x001F
_CLASS, _SUBJECT, _HEADERS, _BODY, _HTML = 0x001A, 0x0037, 0x007D, 0x1000, 0x1013
_RTF = 0x1009
_SUBMITTED, _DELIVERED, _IMPORTANCE, _MESSAGE_FLAGS, _LAST_VERB = 0x0039, 0x0E06, 0x0017, 0x0E07, 0x1081
_CONVERSATION_INDEX, _BODY_CODEPAGE, _MESSAGE_CODEPAGE, _RECIPIENT_TYPE = 0x0071, 0x3FDE, 0x3FFD, 0x0C15
_ID_HEADERS = {"Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_FILE_NAMES = (0x3707, 0x3704, 0x3001)
# A person is a name, an SMTP address, and an address that may be Exchange's own ("/O=...").
_AUTHOR, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (0x3001, 0x39FE, 0x3003)
_RECEIVER = (0x0040, 0x5D07, 0x0076)
_UNSENT, _REPLY_VERBS, _FORWARD_VERB = 0x8, (102, 103), 104

USED = frozenset(
    {
        _CLASS,
        _SUBJECT,
        _HEADERS,
        _BODY,
        _HTML,
        _RTF,
        _SUBMITTED,
        _DELIVERED,
        _IMPORTANCE,
        _MESSAGE_FLAGS,
        _LAST_VERB,
    }
    | {_CONVERSATION_INDEX, _BODY_CODEPAGE, _MESSAGE_CODEPAGE, _RECIPIENT_TYPE, *_ID_HEADERS.values()}
    | {*_FILE_NAMES, *_AUTHOR, *_SENDER, *_RECIPIENT, *_RECEIVER}
)

_MAIL_CLASSES = ("ipm.note", "ipm.post", "ipm.schedule.meeting", "report.")
_MACHINE_CLASSES = ("ipm.schedule.meeting.resp", "ipm.note.rules.", "report.")
_ADDRESS = re.compile(r'[^\s<>@,;"]++@[^\s<>@,;"]++')
_FIELD = re.compile(r"^([!-9;-~]++):(.*+(?:\n[ \t].*+)*+)", re.MULTILINE)
_BOUNDARY = "=_part"  # base64 has no line like it


class Item(NamedTuple):
    message: Properties
    recipients: Sequence[Properties]
    attachments: Sequence[Properties]


def copy_of(item: Item, role: Role, directory: dict[str, str]) -> Copy:
    """`directory` gathers the SMTP address of each Exchange name, for the messages that give only that."""
    message = item.message
    codec = _codec(_number(message, _MESSAGE_CODEPAGE) or _number(message, _BODY_CODEPAGE))
    kind = _text(message, _CLASS, codec).lower()
    if kind != "ipm" and not kind.startswith(_MAIL_CLASSES):
        raise MessageError(NOT_A_MESSAGE)

    # Where Outlook kept the original Internet headers, they are used. Its properties supply the missing ones.
    transit = _FIELD.findall(_text(message, _HEADERS, codec).replace("\r\n", "\n").replace("\r", " "))
    fields = [(name, value) for name, value in transit if not name.lower().startswith(("content-", "mime-"))]
    given = {name.lower() for name, value in fields if value.strip()}
    made = _headers(item, codec, directory) | {
        "Auto-Submitted": "auto-replied" * kind.startswith(_MACHINE_CLASSES)
    }
    lines = [f"{name}:{value}" for name, value in fields if value.strip()]
    lines += [
        f"{name}: {one_line(value)}" for name, value in made.items() if value and name.lower() not in given
    ]
    raw = "\n".join([*lines, _content(item, codec)]).encode()

    verb = _number(message, _LAST_VERB)
    flags = Flags.of(answered=verb in _REPLY_VERBS, forwarded=verb == _FORWARD_VERB)
    if _number(message, _MESSAGE_FLAGS) & _UNSENT and role is not Role.SENT:
        role = Role.DRAFTS
    delivered = _time(message, _DELIVERED)
    return Copy(digest(raw), Filing(role, flags), raw, int(delivered.timestamp()) if delivered else None)


def _headers(item: Item, codec: str, directory: dict[str, str]) -> dict[str, str]:
    def person(properties: Properties, ids: tuple[int, int, int]) -> tuple[str, str]:
        name, smtp, other = (_text(properties, each, codec).strip(" '") for each in ids)
        address = next(filter(_ADDRESS.fullmatch, (smtp, other, directory.get(other.lower(), ""), name)), "")
        if address and other.startswith("/"):
            directory[other.lower()] = address
        return name, address

    def mailbox(name: str, address: str) -> str:
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{quoted}" <{address}>' if name or address else ""

    message = item.message
    person(message, _RECEIVER)
    listed: dict[int, dict[str, None]] = {1: {}, 2: {}, 3: {}}
    for recipient in item.recipients:
        listed.get(_number(recipient, _RECIPIENT_TYPE) & 3, listed[1])[
            mailbox(*person(recipient, _RECIPIENT))
        ] = None
    sender, author = person(message, _SENDER), person(message, _AUTHOR)
    if not author[1] and author[0] in ("", sender[0]):
        author = sender
    date = _time(message, _SUBMITTED) or _time(message, _DELIVERED)
    subject = _text(message, _SUBJECT, codec)
    return {
        "From": mailbox(*author),
        **{
            name: ", ".join(filter(None, listed[number]))
            for number, name in enumerate(("To", "Cc", "Bcc"), 1)
        },
        # In a .pst, two marker characters give the length of a prefix such as "RE: " (MS-PST, 2.5.3.1.1.1).
        "Subject": subject[2:] if subject.startswith("\x01") else subject,
        "Date": format_datetime(date) if date else "",
        **{name: _text(message, number, codec) for name, number in _ID_HEADERS.items()},
        "Thread-Index": base64.b64encode(message.get(_CONVERSATION_INDEX, (0, b""))[1]).decode(),
        "Importance": "high" if _number(message, _IMPORTANCE) == 2 else "",
    }


def _content(item: Item, codec: str) -> str:
    """The MIME headers and the body. Attachments keep their names only."""
    body_codec = _codec(_number(item.message, _BODY_CODEPAGE))
    plain, html = _text(item.message, _BODY, codec), _text(item.message, _HTML, body_codec)
    if not (plain.strip() or html) and _RTF in item.message:
        plain = _rtf_text(item.message[_RTF][1], codec)
    kind, text = ("html", html) if html and not plain.strip() else ("plain", plain)
    parts = [
        f"Content-Type: text/{kind}; charset=utf-8\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(text.encode()).decode()
    ]
    for attachment in item.attachments:
        name = next(filter(None, (_text(attachment, each, codec) for each in _FILE_NAMES)), "")
        parts.append(
            "Content-Type: application/octet-stream\n"
            f"Content-Disposition: attachment; filename*={encode_rfc2231(name, 'utf-8')}\n\n"
        )
    if len(parts) == 1:
        return f"MIME-Version: 1.0\n{parts[0]}"
    opening = f'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="{_BOUNDARY}"\n'
    return f"\n--{_BOUNDARY}\n".join([opening, *parts]) + f"\n--{_BOUNDARY}--\n"


def _rtf_text(compressed: bytes, codec: str) -> str:
    """The text of a compressed RTF body (MS-OXRTFCP). A damaged one has none."""
    try:
        from compressed_rtf import decompress
        from striprtf.striprtf import rtf_to_text
    except ImportError:
        raise MissingExtraError("Reading Outlook's RTF mail", "outlook") from None
    try:
        rtf = decompress(compressed).decode(codec, "replace")
        return str(rtf_to_text(rtf, codec, "replace"))  # type: ignore[no-untyped-call]
    except Exception:  # the libraries raise bare Exceptions
        return ""


def _codec(codepage: int) -> str:
    from oxmsg.domain.encodings import encoding_from_codepage

    try:
        # Outlook writes its Windows code page where it says ASCII or Latin-1.
        return "cp1252" if codepage in (0, 20127, 28591) else encoding_from_codepage(codepage)
    except Exception:  # the library's errors for an unknown page have no common base
        return "cp1252"


def _text(properties: Properties, number: int, codec: str) -> str:
    kind, value = properties.get(number, (0, b""))
    return value.decode("utf-16-le" if kind == _UNICODE else codec, "replace").rstrip("\0")


def _number(properties: Properties, number: int) -> int:
    return int.from_bytes(properties.get(number, (0, b""))[1][:4], "little")


def _time(properties: Properties, number: int) -> datetime | None:
    ticks = int.from_bytes(properties.get(number, (0, b""))[1][:8], "little")  # 100 ns each, since 1601
    date = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=min(ticks // 10**7, 10**11))
    return date if 1970 <= date.year < 4000 else None  # Outlook's "none" is the year 4501
