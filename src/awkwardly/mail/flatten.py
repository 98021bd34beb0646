"""The standard library's message as bytes.

Its own as_bytes() raises on non-ASCII text that was given as str, and hides non-ASCII addresses in encoded words.
"""

import secrets
from email.message import Message

from awkwardly.errors import MessageError
from awkwardly.mail import limits


def flatten(message: Message, depth: int = 0) -> bytes:
    if depth > limits.MIME_DEPTH:
        raise MessageError(f"its MIME parts are nested more than {limits.MIME_DEPTH} deep")
    fields = [f"{name}: {value}" for name, value in message.raw_items()]
    payload = message.get_payload()
    # Of a repeated header the first counts, so one put in front replaces the message's own.
    if isinstance(payload, list):
        parts = [flatten(part, depth + 1) for part in payload if isinstance(part, Message)]
        body = b"\n".join(parts)
        if message.get_content_maintype() == "multipart":
            boundary = secrets.token_hex()
            fields.insert(
                0, f"Content-Type: {message.get_content_type()}; boundary={boundary}; {_report(message)}"
            )
            body = b"".join(b"\n--%s\n%s" % (boundary.encode(), part) for part in parts)
    elif isinstance(payload, str) and not payload.isascii():
        fields.insert(0, f"Content-Type: {message.get_content_type()}; charset=utf-8")
        body = payload.encode(errors="replace")
    else:
        body = str(payload or "").encode()
    return "".join(f"{field}\n" for field in fields).encode(errors="surrogateescape") + b"\n" + body


def _report(message: Message) -> str:
    return f"report-type={message.get_param('report-type', '')}"
