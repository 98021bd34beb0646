"""mbox files (RFC 4155), split as a stream."""

import re
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES, TOO_LARGE, Copy, seconds
from awkwardly.mailboxes.marks import marked_copy
from awkwardly.mailboxes.source import Role, Skipped

CHUNK_BYTES = 1 << 20
_LOOKAHEAD = 1024  # more than _ENVELOPE can match

# Not every program escapes "From " in a body, so a line divides messages only if it has a date and a header
# follows, or if it is a single word (Thunderbird's "From -", Gmail's id) and a usual first header follows.
_ENVELOPE = re.compile(
    rb"""From[ ](?:
        [^\n]{,300}?(?P<date>(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?[ ]{1,3}
            (?:[A-Z][a-z]{2}[ ]{1,3}\d\d?|\d\d?[ ][A-Z][a-z]{2}[ ]\d{4})[ ]{1,3}\d\d?:\d\d[^\n]{,80})\n
        (?=[!-9;-~]{1,100}[ ]?:|>From[ ])
      | [^\s]{,300}[ \t\r]{,8}\n
        (?=(?i:from|date|subject|received|return-path|delivered-to|message-id|mime-version|x-[\w-]{1,80}):)
    )""",
    re.VERBOSE,
)
# A second envelope line comes from a forwarding host.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?P<line>.*+)\n?(?:>From .*+\n)?")
_ZONE_BEFORE_YEAR = re.compile(rb"([+-]\d{4}) (\d{4})")  # Takeout's order, which the date parser misreads
_ESCAPED_AGAIN = re.compile(rb"\n>(?=>++From )")
# `git format-patch` starts with this made-up date, and such patches are pasted into mail.
_PATCH_DATE = b"Mon Sep 17 00:00:00 2001"


class Piece(NamedTuple):
    """One message as it lies in the file."""

    start: int
    checksum: int  # CRC-32 of all that lies before `start`
    content: bytes | None  # from its "From " line on; None when it is too large


def split(stream: IO[bytes], start: int = 0, checksum: int = 0) -> Iterator[Piece]:
    """Cut a stream that stands at offset `start` into messages, holding one at a time."""
    buffer = bytearray(stream.read(CHUNK_BYTES))
    patches = _PATCH_DATE in buffer[:100]
    position, running = start, checksum  # of the buffer's first byte
    scanned, ended = 0, False
    while buffer:
        hit = buffer.find(b"\nFrom ", scanned)
        if not ended and (hit < 0 or hit + _LOOKAHEAD > len(buffer)):
            scanned = hit if hit >= 0 else max(scanned, len(buffer) - len(b"\nFrom "))
            if scanned > MAX_MESSAGE_BYTES:
                position, running = position + scanned, zlib.crc32(memoryview(buffer)[:scanned], running)
                del buffer[:scanned]
                scanned = 0
            chunk = stream.read(CHUNK_BYTES)
            buffer += chunk
            ended = not chunk
            continue
        if hit >= 0:
            envelope = _ENVELOPE.match(buffer, hit + 1)
            if not envelope or (not patches and _PATCH_DATE in envelope[0]):
                scanned = hit + 1
                continue
        end = hit + 1 if hit >= 0 else len(buffer)
        content = bytes(memoryview(buffer)[:end])
        del buffer[:end]
        yield Piece(start, checksum, content if position == start and end <= MAX_MESSAGE_BYTES else None)
        start = position = position + end
        checksum = running = zlib.crc32(content, running)
        scanned = 0


def starts_with(stream: IO[bytes], length: int, checksum: int) -> bool:
    """Read `length` bytes, and say whether they are still those that were read before."""
    running = 0
    while length and (chunk := stream.read(min(length, CHUNK_BYTES))):
        running = zlib.crc32(chunk, running)
        length -= len(chunk)
    return not length and running == checksum


def unwrap(content: bytes) -> tuple[bytes, int | None]:
    """A message without its "From " line, escapes and closing blank line, and the time on that line."""
    opening = _OPENING.match(content)
    assert opening is not None  # every part of it is optional
    closing = 1 if content.endswith(b"\n\n") else 2 if content.endswith(b"\n\r\n") else 0
    raw = content[opening.end() : len(content) - closing]
    if b">From " in raw:
        raw = raw.replace(b"\n>From ", b"\nFrom ")  # unlike the pattern, this makes one copy rather than two
        raw = _ESCAPED_AGAIN.sub(b"\n", raw)
    envelope = _ENVELOPE.match(opening["line"] + b"\nFrom:")
    if not envelope or not envelope["date"]:
        return raw, None
    return raw, seconds(_ZONE_BEFORE_YEAR.sub(rb"\2 \1", envelope["date"]))


def copies(
    stream: IO[bytes], role: Role, where: str, start: int = 0, checksum: int = 0
) -> Iterator[tuple[Piece, Copy | Skipped]]:
    for piece in split(stream, start, checksum):
        if piece.content is None:
            yield piece, Skipped(f"{where} at byte {piece.start}", TOO_LARGE)
            continue
        raw, received = unwrap(piece.content)
        if raw:
            yield piece, marked_copy(raw, role, received)
