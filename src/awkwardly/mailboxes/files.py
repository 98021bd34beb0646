"""Mail on disk: one file, or a folder of any mix of mail files, Maildirs and archives.

The store's folders are named by their path below the source: "a/" for the single messages in folder a,
"a/cur/" for a Maildir, "a/Inbox" for a file that holds many messages.
"""

import json
import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from awkwardly.errors import MailboxError, MissingExtraError
from awkwardly.mailboxes import bundles, mbox
from awkwardly.mailboxes.copies import (
    MAX_MESSAGE_BYTES,
    NOT_A_MESSAGE,
    NOT_MAIL,
    Copy,
    compare,
    digest,
    unreadable,
)
from awkwardly.mailboxes.kinds import HEAD_BYTES, Kind, kind_of
from awkwardly.mailboxes.layout import directories, folder_name, is_ignored, role_in
from awkwardly.mailboxes.maildir import is_maildir, maildir_changes, printable, read_file
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import Arrived, Change, Cursor, Filing, Flags, Gone, Role, Seen, Skipped

CLOCK_TICK = 2.0  # FAT's, the coarsest: a file this fresh can change again and keep its time
_CHECKPOINT_BYTES = 4 << 20
_FORMATS = "give an mbox, a Maildir, .eml, .emlx, .msg or .pst files, or a folder or archive of them"


@dataclass(frozen=True, slots=True)
class FileSource:
    path: Path
    since: int | None = None
    owner: str = ""

    @property
    def location(self) -> str:
        return str(self.path)

    def check(self) -> None:
        """Raise what can be known to be wrong without reading the mail."""
        try:
            if self.path.is_dir():
                os.scandir(self.path).close()
            elif self.path.exists() and not self.path.is_file():
                raise MailboxError(f"{self.path} is a pipe or a device: save the mail to a file first")
            elif kind_of(read_file(self.location, HEAD_BYTES)) is Kind.OTHER:
                raise MailboxError(f"{self.path} is not mail: {_FORMATS}")
        except (FileNotFoundError, NotADirectoryError):
            raise MailboxError(f"{self.path} does not exist: check the path") from None
        except OSError as error:
            remedy = "check its permissions"
            if "/Library/" in self.location:
                remedy = "give your terminal Full Disk Access in System Settings, Privacy & Security"
            raise MailboxError(f"{self.path} cannot be read ({error.strerror}): {remedy}") from None

    def changes(self, seen: Seen) -> Iterator[Change]:
        self.check()
        cursors = dict(seen.cursors())
        changes = _Scan(self.path, self.since, seen, cursors).changes()
        if not cursors and not is_maildir(self.path):
            # Nothing is given before the first message, so that a source without any leaves no trace.
            held: list[Change] = []
            for change in changes:
                held.append(change)
                if isinstance(change, Arrived) or (
                    isinstance(change, Skipped) and change.reason == NOT_A_MESSAGE
                ):
                    break
            else:
                raise MailboxError(self._no_mail(held))
            yield from held
        yield from changes

    def _no_mail(self, changes: Iterable[Change]) -> str:
        for change in changes:
            if isinstance(change, Skipped) and change.reason != NOT_MAIL:
                return f"{self.path} gave no mail: {change.where}: {change.reason}"
        if self.since is not None:
            day = time.strftime("%Y-%m-%d", time.localtime(self.since))
            return f"{self.path} holds no mail from {day} on: give an earlier date"
        return f"{self.path} holds no mail: {_FORMATS}"


@dataclass(frozen=True, slots=True)
class _Scan:
    root: Path
    since: int | None
    seen: Seen
    cursors: Mapping[str, str]

    def changes(self) -> Iterator[Change]:
        if not self.root.is_dir():
            yield from self._bundle(self.root)
            return
        for path, files in directories(self.root):
            try:
                if isinstance(files, OSError):
                    raise files
                if is_maildir(path):
                    folder = folder_name(self.root, path / "cur") + "/"
                    cursor = self.cursors.get(folder, "")
                    yield from maildir_changes(
                        path, folder, role_in(self.root, path), self.seen, cursor, self.since
                    )
                yield from self._loose_files(path, files)
            except OSError as error:
                yield unreadable(printable(str(path)), error)
        for folder, position in self.cursors.items():
            if position and "\\x" not in folder and _is_gone(self.root / folder):
                yield Gone(folder)
                yield Cursor(folder, "")

    def _loose_files(self, path: Path, files: list[os.DirEntry[str]]) -> Iterator[Change]:
        folder = folder_name(self.root, path) + "/"
        # A file that is saved over gets a new key, and so is read again.
        keys = {}
        for file in files:
            if not is_ignored(file.name):
                status = file.stat()
                keys[f"{file.name}/{status.st_size}/{status.st_mtime_ns}"] = file
        order = sorted(keys)
        position = digest(os.fsencode("/".join([str(self.since), *order])))
        if position == self.cursors.get(folder) or not (keys or folder in self.cursors):
            return
        known, role = self.seen.copies(folder), role_in(self.root, path)
        settled = True

        def found() -> Iterator[Copy | Change]:
            nonlocal settled
            for stamp in order:
                key, file = printable(stamp), keys[stamp]
                if key in known or role in UNREAD:
                    yield Copy(key, known.get(key, Filing(role)), b"")
                    continue
                try:
                    settled &= yield from self._loose_file(file, key, role)
                except OSError as error:
                    settled = False
                    yield unreadable(printable(file.path), error)
                except (MailboxError, MissingExtraError) as error:
                    settled = False
                    yield Skipped(printable(file.path), str(error).removeprefix(f"{printable(file.path)} "))

        yield from compare(folder, found(), known, self.since)
        yield Cursor(folder, position if settled else "retry")

    def _loose_file(
        self, file: os.DirEntry[str], key: str, role: Role
    ) -> Generator[Copy | Change, None, bool]:
        """What a file holds; the result says whether the file's size and time will show any later change."""
        content = read_file(file.path, HEAD_BYTES)
        kind = kind_of(content)
        if kind in bundles.SINGLE:
            if len(content) == HEAD_BYTES:
                content = read_file(file.path, MAX_MESSAGE_BYTES + 1)
            copy = bundles.single_copy(kind, content, role, printable(file.path))
            yield copy._replace(key=key) if isinstance(copy, Copy) else copy
            return True
        if kind is Kind.OTHER:
            yield Skipped(printable(file.path), NOT_MAIL)
            return True
        yield from self._bundle(Path(file.path))
        return not _is_fresh(file.stat())

    def _bundle(self, path: Path) -> Iterator[Change]:
        """A file that is a folder of its own."""
        folder, where = folder_name(self.root, path), printable(str(path))
        was = json.loads(self.cursors.get(folder) or "{}")
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            stamp = [status.st_size, status.st_mtime_ns, status.st_ino, self.since]
            if was.get("stamp") == stamp or not (was or status.st_size):
                return
            position = {"stamp": None if _is_fresh(status) else stamp, "since": self.since}
            allowance = bundles.Allowance(status.st_size)

            def from_start() -> tuple[Kind, IO[bytes]]:
                file.seek(0)
                kind = kind_of(file.read(HEAD_BYTES))
                file.seek(0)
                return bundles.unwrap(kind, file, allowance)

            try:
                kind, stream = from_start()
                role = role_in(self.root, path) if kind is Kind.MBOX or path == self.root else Role.OTHER
                if (
                    role is Role.OTHER
                    and path != self.root
                    and (kind is not Kind.MBOX or path.parent == self.root)
                ):
                    role = role_in(self.root, path.parent)
                if kind is Kind.MBOX and role in UNREAD:
                    yield Skipped(where, f"a {role} folder")
                elif kind is Kind.MBOX:
                    resumes = "start" in was and was["since"] == self.since
                    if resumes and not mbox.starts_with(stream, was["start"], was["checksum"]):
                        resumes, stream = False, from_start()[1]
                    position |= yield from self._mbox(stream, folder, role, where, was if resumes else {})
                else:
                    found = bundles.copies_in(kind, stream, role, where, allowance)
                    yield from compare(folder, found, self.seen.copies(folder), self.since)
            except bundles.DAMAGED as error:
                raise MailboxError(f"{where} is cut short or damaged: download or export it again") from error
            except MailboxError as error:
                raise MailboxError(f"{where} {error}") from error
        yield Cursor(folder, json.dumps(position))

    def _mbox(
        self, stream: IO[bytes], folder: str, role: Role, where: str, was: dict[str, Any]
    ) -> Generator[Change, None, dict[str, Any]]:
        """Read on from the start of the last known message, which may have been half written."""
        if not was:
            known = self.seen.copies(folder)
        elif was["last"]:
            known = {was["last"][0]: Filing(Role(was["last"][1]), Flags(was["last"][2]))}
        else:
            known = {}
        reached = {
            "since": self.since,
            "start": was.get("start", 0),
            "checksum": was.get("checksum", 0),
            "last": None,
        }
        # After a rewrite, only the end of the file tells what is gone, so there is no point to resume from.
        checkpoints = bool(was) or not known

        def found() -> Iterator[Copy | Change]:
            saved = reached["start"]
            for piece in mbox.split(stream, reached["start"], reached["checksum"]):
                copy = mbox.copy_of(piece, role, where)
                yield copy
                last = [copy.key, *copy.filing] if isinstance(copy, Copy) else None
                reached.update(start=piece.start, checksum=piece.checksum, last=last)
                if checkpoints and piece.start - saved > _CHECKPOINT_BYTES:
                    saved = piece.start
                    yield Cursor(folder, json.dumps(reached))

        yield from compare(folder, found(), known, self.since)
        return reached


def _is_fresh(status: os.stat_result) -> bool:
    return abs(time.time() - status.st_mtime) < CLOCK_TICK


def _is_gone(path: Path) -> bool:
    """Unlike `not exists()`, this is false for a folder that only cannot be read just now."""
    try:
        (path.parent if path.name == "cur" else path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
