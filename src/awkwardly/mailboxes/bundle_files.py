"""Finds what has changed in a file of many messages, such as an mbox or an archive. The store treats it as a folder."""

import errno
import json
import os
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from awkwardly.errors import MailboxError
from awkwardly.mailboxes import bundles, mbox
from awkwardly.mailboxes.copies import Copy, compare
from awkwardly.mailboxes.kinds import HEAD_BYTES, Kind, kind_of
from awkwardly.mailboxes.layout import folder_name, role_in
from awkwardly.mailboxes.maildir import storable
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Change, Cursor, Filing, Flags, Role, Seen, Skipped
from awkwardly.mailboxes.thunderbird import Index, index_stamp

CLOCK_TICK = 2.0  # FAT's step, in seconds. A file younger than this can change again and keep its time.
_CHECKPOINT_BYTES = 4 << 20


class _Position(NamedTuple):
    since: int | None = None
    stamp: str = ""  # size, time and inode, once the file has been read to its end
    # An mbox resumes at the start of its last known message, which may have been half written.
    start: int = 0
    checksum: int = 0
    last: tuple[str, Role, Flags] | None = None
    indexed: str = ""  # the digest of Thunderbird's index for it


def is_fresh(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) < CLOCK_TICK


@dataclass(frozen=True, slots=True)
class BundleFile:
    root: Path
    path: Path
    since: int | None

    @property
    def folder(self) -> str:
        return folder_name(self.root, self.path)

    @property
    def where(self) -> str:
        return storable(str(self.path))

    def changes(self, seen: Seen, cursor: str) -> Iterator[Change]:
        was = _Position(*json.loads(cursor or "[]"))
        if was.since != self.since:
            was = _Position(self.since)
        try:
            with self.path.open("rb") as file:
                status = os.fstat(file.fileno())
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ino}{index_stamp(self.path)}"
                if stamp == was.stamp or not (cursor or status.st_size):
                    return
                stamp = "" if is_fresh(status) else stamp
                reached = yield from self._read(file, status.st_size, seen, was._replace(stamp=""))
        except MailboxError as error:
            raise MailboxError(f"{self.where} {error}") from error
        except bundles.DAMAGED as error:
            cause = "is cut short or damaged: download or export it again"
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                cause = f"cannot be read ({error.strerror}): check its permissions and the disk"
            raise MailboxError(f"{self.where} {cause}") from error
        yield Cursor(self.folder, json.dumps(reached._replace(stamp=stamp)))

    def _read(
        self, file: IO[bytes], size: int, seen: Seen, was: _Position
    ) -> Generator[Change, None, _Position]:
        allowance = bundles.Allowance(size)
        kind, stream = from_start(file, allowance)
        role = self._role(kind)
        if kind is not Kind.MBOX:
            found = bundles.copies_in(kind, stream, role, self.where, allowance)
            yield from compare(self.folder, found, seen.copies(self.folder), self.since)
            return _Position(self.since)
        if role in UNREAD:
            yield Skipped(self.where, f"a {role} folder")
            return _Position(self.since)
        index = Index(self.path, role)
        if was.last and was.indexed == index.digest and mbox.starts_with(stream, was.start, was.checksum):
            known = {was.last[0]: Filing(Role(was.last[1]), Flags(was.last[2]))}
            return (yield from self._mbox(stream, role, index, was, known, checkpoints=True))
        # A rewritten file must be read to its end to learn which messages are gone, so it gets no checkpoints.
        known = dict(seen.copies(self.folder))
        stream = from_start(file, bundles.Allowance(size))[1]
        start = _Position(self.since, indexed=index.digest)
        return (yield from self._mbox(stream, role, index, start, known, checkpoints=not known))

    def _role(self, kind: Kind) -> Role:
        """An mbox takes its role from its own name, such as "Sent". Other files take it from their folder's name."""
        if self.path == self.root:
            return role_in(self.root, self.root) if kind is Kind.MBOX else Role.OTHER
        role = role_in(self.root, self.path if kind is Kind.MBOX else self.path.parent)
        return role_in(self.root, self.root) if role is Role.OTHER and self.path.parent == self.root else role

    def _mbox(
        self,
        stream: IO[bytes],
        role: Role,
        index: Index,
        reached: _Position,
        known: dict[str, Filing],
        *,
        checkpoints: bool,
    ) -> Generator[Change, None, _Position]:
        folder, where = self.folder, self.where

        def found() -> Iterator[Copy | Change]:
            nonlocal reached
            saved = reached.start
            for piece, copy in mbox.copies(stream, role, where, reached.start, reached.checksum):
                if isinstance(copy, Copy):
                    copy = index.refiled(copy)
                    reached = reached._replace(
                        start=piece.start, checksum=piece.checksum, last=(copy.key, *copy.filing)
                    )
                yield copy
                if checkpoints and reached.start - saved > _CHECKPOINT_BYTES:
                    saved = reached.start
                    yield Cursor(folder, json.dumps(reached))

        yield from compare(folder, found(), known, self.since)
        return reached


def from_start(file: IO[bytes], allowance: bundles.Allowance) -> tuple[Kind, IO[bytes]]:
    file.seek(0)
    kind = kind_of(file.read(HEAD_BYTES))
    file.seek(0)
    return bundles.unwrap(kind, file, allowance)
