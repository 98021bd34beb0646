"""Files that hold mail, in any wrapping: compressed, or inside a zip or tar archive."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import IO, Any, cast

from awkwardly.errors import MailboxError, MessageError
from awkwardly.mailboxes import mbox
from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES, NOT_MAIL, TOO_LARGE, Copy
from awkwardly.mailboxes.emlx import read_emlx
from awkwardly.mailboxes.kinds import HEAD_BYTES, Kind, kind_of, without_preamble
from awkwardly.mailboxes.layout import is_ignored
from awkwardly.mailboxes.maildir import filing_of, key_and_letters, storable
from awkwardly.mailboxes.marks import marked_copy
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import Role, Skipped

# Real mail unpacks to between 2 and 50 times its size, and a zip bomb to 1,000 times or more.
MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 256 << 20
MAX_WRAPPINGS = 3

_PACKED_TWICE = "packed twice: unpack it first"
SINGLE = frozenset({Kind.MESSAGE, Kind.EMLX, Kind.MSG})
DAMAGED = (
    OSError,
    EOFError,
    ValueError,
    OverflowError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)

_UNWRAP: dict[Kind, Callable[[Any], Any]] = {
    Kind.GZIP: gzip.open,
    Kind.BZIP2: bz2.open,
    Kind.XZ: lzma.open,
    Kind.UTF16: lambda stream: codecs.EncodedFile(stream, "utf-8", "utf-16"),
    Kind.CR_MBOX: lambda stream: SimpleNamespace(
        read=lambda size: re.sub(b"\r\n?", b"\n", stream.read(size))
    ),
}


class Allowance:
    """How many more bytes may be unpacked from one file."""

    def __init__(self, packed_bytes: int) -> None:
        self._left = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed_bytes)

    def spend(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise MailboxError(
                f"unpacks to over {MAX_EXPANSION} times its size; if you trust it, unpack it yourself"
            )


class _Unpacked(io.RawIOBase):
    """A stream whose bytes count against an allowance."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        # Unlike `read`, `read1` gives what lies before the cut in a truncated file.
        self._read = getattr(stream, "read1") if isinstance(stream, io.BufferedIOBase) else stream.read  # noqa: B009
        self._allowance, self._pending = allowance, b""

    def readable(self) -> bool:
        return True

    def head(self) -> bytes:
        while len(self._pending) < HEAD_BYTES and (chunk := self._read(HEAD_BYTES)):
            self._pending += chunk
        return self._pending

    def readinto(self, buffer: Any) -> int:
        ready = self._pending or self._read(len(buffer))
        count = min(len(ready), len(buffer))
        buffer[:count], self._pending = ready[:count], ready[count:]
        self._allowance.spend(count)
        return count


def _peek(stream: IO[bytes], allowance: Allowance) -> tuple[Kind, IO[bytes]]:
    unpacked = _Unpacked(stream, allowance)
    return kind_of(unpacked.head()), cast(IO[bytes], io.BufferedReader(unpacked))


def unwrap(kind: Kind, stream: IO[bytes], allowance: Allowance) -> tuple[Kind, IO[bytes]]:
    """What lies inside a compressed stream; any other stream as it is."""
    for _ in range(MAX_WRAPPINGS):
        if kind in _UNWRAP:
            kind, stream = _peek(_UNWRAP[kind](stream), allowance)
    return kind, stream


def single_copy(kind: Kind, content: bytes, role: Role, where: str) -> Copy | Skipped:
    """The message in a file that holds one."""
    if len(content) > MAX_MESSAGE_BYTES:
        return Skipped(where, TOO_LARGE)
    if kind is Kind.EMLX:
        return read_emlx(content, role)
    if kind is Kind.MESSAGE:
        return marked_copy(without_preamble(content), role)
    from awkwardly.mailboxes.outlook import read_msg

    try:
        return read_msg(content, role)
    except MessageError as error:
        return Skipped(where, str(error))


def copies_in(
    kind: Kind, stream: IO[bytes], role: Role, where: str, allowance: Allowance
) -> Iterator[Copy | Skipped]:
    """Every message in an unwrapped stream."""
    if kind in SINGLE:
        yield single_copy(kind, stream.read(MAX_MESSAGE_BYTES + 1), role, where)
    elif kind is Kind.MBOX:
        yield from (copy for _, copy in mbox.copies(stream, role, where))
    elif kind is Kind.PST and stream.seekable():
        from awkwardly.mailboxes.outlook import read_pst

        yield from read_pst(stream, where)
    elif kind is Kind.TAR or (kind is Kind.ZIP and stream.seekable()):
        for name, member in _tar_members(stream) if kind is Kind.TAR else _zip_members(stream):
            yield from _member_copies(PurePosixPath(storable(name)).parts, member, where, allowance)
    elif kind is not Kind.EMPTY:
        yield Skipped(where, _PACKED_TWICE if kind in (Kind.PST, Kind.ZIP) else NOT_MAIL)


def _member_copies(
    parts: Sequence[str], member: IO[bytes], archive: str, allowance: Allowance
) -> Iterator[Copy | Skipped]:
    if not parts or is_ignored(parts[-1]) or "Attachments" in parts[:-2]:
        return
    *folders, name = parts
    where = "/".join([archive, *parts])
    in_maildir = folders[-1:] in (["cur"], ["new"])
    folders = folders[:-1] if in_maildir else folders
    kind, stream = unwrap(*_peek(member, allowance), allowance)
    role = role_of_path([*folders, name] if kind is Kind.MBOX and not in_maildir else folders)
    if kind in (Kind.TAR, Kind.ZIP, Kind.PST):
        yield Skipped(where, _PACKED_TWICE)
        return
    for copy in copies_in(kind, stream, role, where, allowance):
        if isinstance(copy, Copy):
            filing = filing_of(key_and_letters(name)[1], role) if in_maildir else copy.filing
            yield copy._replace(key=f"{role}/{copy.key}", filing=filing)
        else:
            yield copy


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for entry in archive.infolist():
            try:
                member = archive.open(entry)
            except RuntimeError as error:  # NotImplementedError is one too
                raise MailboxError("is encrypted, or packed by a rare method; unpack it yourself") from error
            with member:
                yield entry.filename, member


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # else it keeps an entry for each file
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield entry.name, member
