"""Turns an `email.message.Message` into bytes.

Its own as_bytes() raises on non-ASCII text that was given as str.
"""

import secrets
from email.message import Message
from typing import cast

from awkwardly.errors import MessageError
from awkwardly.mail import limits


def flatten(message: Message, depth: int = 0) -> bytes:
    if depth > limits.MIME_DEPTH:
        raise MessageError(f"its MIME parts are nested more than {limits.MIME_DEPTH} deep")
    payload = message.get_payload()
    # Of a repeated header or parameter the first counts, so one put in front replaces the message's own.
    front, parameter = "", ""
    if isinstance(payload, list):
        parts = [flatten(part, depth + 1) for part in payload if isinstance(part, Message)]
        body = b"\n".join(parts)
        if message.get_content_maintype() == "multipart":
            boundary = secrets.token_hex()
            parameter = f"boundary={boundary}"
            body = b"".join(b"\n--%s\n%s" % (boundary.encode(), part) for part in parts)
    elif isinstance(payload, str) and "\ufffd" not in payload:
        parameter = "" if payload.isascii() else "charset=utf-8"
        body = payload.encode(errors="replace")
    else:  # bytes that get_payload() could not read as text
        front = "Content-Transfer-Encoding: binary\n"
        body = cast("bytes | None", message.get_payload(decode=True)) or b""
    if parameter:
        own = str(message.get("content-type", "")).partition(";")[2]
        front += f"Content-Type: {message.get_content_type()}; {parameter}; {own}\n"
    fields = "".join(f"{name}: {value}\n" for name, value in message.raw_items())
    return f"{front}{fields}\n".encode(errors="surrogateescape") + body
