"""Bytes, or whatever else a caller holds, to a Message."""

import email.message
from collections.abc import Sequence

from awkwardly.errors import InputError, MessageError
from awkwardly.mail.addresses import parse_addresses
from awkwardly.mail.headers import header_text, message_ids, parse_date, read_headers
from awkwardly.mail.machine import machine_kind
from awkwardly.mail.message import NOBODY, Message, Quote
from awkwardly.mail.mime import read_content
from awkwardly.mail.quotes import separate
from awkwardly.mail.text import decode, printable


def parse_message(raw: bytes) -> Message:
    headers, start = read_headers(raw)
    if headers.keys().isdisjoint(("from", "to", "subject", "date", "message-id", "content-type")):
        raise MessageError("not mail: it has no headers")
    get = headers.get
    content = read_content(raw, headers, start)
    body = "\n".join(content.texts)
    text, quote = separate(body)
    sender = (*parse_addresses(get("from", "")), NOBODY)[0]
    if not sender.name:
        sender = sender._replace(name=header_text(get("x-from", "").partition("<")[0]).strip('"'))
    subject = header_text(get("subject", ""))
    date, offset = parse_date(get("date", "")) or (None, 0)
    list_address = (*parse_addresses(get("list-post", "")), NOBODY)[0].email
    return Message(
        body=body,
        text=text,
        quote=quote,
        subject=subject,
        sender=sender,
        date=date,
        utc_offset=offset,
        reply_to=parse_addresses(get("reply-to", "")),
        to=parse_addresses(get("to", "")),
        cc=parse_addresses(get("cc", "")),
        message_id=(*message_ids(get("message-id", "")), "")[0],
        in_reply_to=(*message_ids(get("in-reply-to", "")), "")[0],
        references=message_ids(get("references", "")),
        list_address=list_address,
        attachments=tuple(content.attachments),
        html=content.html,
        machine=machine_kind(headers, sender, subject, list_address),
    )


def to_message(x: bytes | email.message.Message | str | Sequence[str] | Message) -> Message:
    if isinstance(x, Message):
        return x
    if isinstance(x, email.message.Message):
        x = x.as_bytes()
    if isinstance(x, bytes):
        try:
            return parse_message(x)
        except MessageError:
            x = decode(x)
    if isinstance(x, str):
        body = printable(x)
        return Message(body, *separate(body))
    if isinstance(x, Sequence) and all(isinstance(turn, str) for turn in x):
        body = printable(x[-1]) if x else ""
        return Message(body, body.strip(), Quote(printable(x[-2])) if len(x) > 1 else None)
    raise InputError(f"a {type(x).__name__} is not a message: give bytes, text or a list of chat turns")
