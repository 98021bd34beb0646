"""Downloading messages without their attachments' bytes."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from imapclient.exceptions import ProtocolError

from awkwardly.errors import MessageError
from awkwardly.mail.headers import parameters, read_headers
from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES
from awkwardly.mailboxes.imap.client import Client, Row, uid_set

WHOLE_BYTES = 32 << 10  # A message up to this size is fetched whole, which is cheaper than part by part.
_MAX_PARTS = 100  # more would make the command too long


class Part(NamedTuple):
    """Which sections make up a part (RFC 3501, 6.4.5). An attachment has its header only."""

    header: str
    text: str = ""
    children: tuple["Part", ...] = ()
    multipart: bool = False

    def sections(self) -> Iterator[str]:
        yield from filter(None, (self.header, self.text))
        for child in self.children:
            yield from child.sections()


def download(client: Client, sizes: Mapping[int, int]) -> dict[int, bytes]:
    """Messages by UID. BODY.PEEK leaves them unread. One that is gone, or too large, is left out."""
    large = [uid for uid, size in sizes.items() if size > WHOLE_BYTES]
    by_shape: dict[Part, list[int]] = defaultdict(list)
    if large:
        # A structure that the server or the library gets wrong only means that the message comes whole.
        with contextlib.suppress(
            IndexError, TypeError, AttributeError, ValueError, RecursionError, ProtocolError
        ):
            for uid, structure in client.structures(uid_set(large)).items():
                shape = _shape(structure, "HEADER", "", top=True)
                if uid in sizes and _leaves_out(shape) and len(list(shape.sections())) <= _MAX_PARTS:
                    by_shape[shape].append(uid)
    raws = {}
    for shape, uids in by_shape.items():
        items = " ".join(f"BODY.PEEK[{section}]" for section in shape.sections())
        for uid, row in client.rows(uid_set(uids), items).items():
            if uid in uids and row.get(b"BODY[HEADER]"):
                with contextlib.suppress(KeyError, MessageError):
                    raws[uid] = _assemble(shape, row)
    if whole := [uid for uid, size in sizes.items() if uid not in raws and size <= MAX_MESSAGE_BYTES]:
        for uid, row in client.rows(uid_set(whole), "BODY.PEEK[]").items():
            if uid in sizes and (raw := row.get(b"BODY[]")):
                raws[uid] = raw
    return raws


def _shape(structure: Sequence[Any], header: str, number: str, *, top: bool = False) -> Part:
    """`top` marks a whole message, whose body is "TEXT" rather than a numbered part."""
    prefix = f"{number}." if number else ""
    if isinstance(structure[0], list | tuple):
        # The library lists a multipart's children, except inside an attached message.
        nested = structure[0] if isinstance(structure[0], list) else takewhile(_is_tuple, structure)
        children = (_shape(each, f"{prefix}{n}.MIME", f"{prefix}{n}") for n, each in enumerate(nested, 1))
        return Part(header, children=tuple(children), multipart=True)
    kind, subtype = structure[0].lower() or b"text", structure[1].lower()  # a broken type means text
    if (kind, subtype) == (b"message", b"rfc822") and not top and isinstance(structure[8], tuple):
        return Part(header, children=(_shape(structure[8], f"{prefix}HEADER", number, top=True),))
    disposition = structure[9] if kind == b"text" and len(structure) > 9 else None
    attached = isinstance(disposition, tuple) and disposition[0].lower() == b"attachment"
    wanted = kind == b"message" or (kind == b"text" and (not attached or subtype == b"calendar"))
    wanted |= subtype.endswith(b"pkcs7-mime")  # S/MIME can hold the text inside its signature
    return Part(
        header, (f"{prefix}TEXT" if top else number) if wanted and structure[6] <= MAX_MESSAGE_BYTES else ""
    )


def _is_tuple(value: object) -> bool:
    return isinstance(value, tuple)


def _leaves_out(part: Part) -> bool:
    return any(map(_leaves_out, part.children)) if part.children else not part.text


def _assemble(part: Part, row: Row) -> bytes:
    header = (row[f"BODY[{part.header}]".encode()].rstrip(b"\r\n") + b"\r\n").lstrip() + b"\r\n"
    inner = [_assemble(child, row) for child in part.children]
    if not part.multipart:
        return b"".join([header, row[f"BODY[{part.text}]".encode()] if part.text else b"", *inner])
    line = b"--" + parameters(read_headers(header)[0]["content-type"])[1]["boundary"].encode()
    return b"".join([header, *(b"%s\r\n%s\r\n" % (line, each) for each in inner), line, b"--\r\n"])
