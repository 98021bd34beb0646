"""Mail on disk: one file, or a folder of any mix of mail files, Maildirs and archives.

The store's folders are named by their path below the source: "a/" for the single messages in folder a,
"a/cur/" for a Maildir, "a/Inbox" for a file that holds many messages.
"""

import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from awkwardly.errors import MailboxError, MissingExtraError
from awkwardly.mailboxes import bundles
from awkwardly.mailboxes.apple_labels import envelope_index, labelled_roles
from awkwardly.mailboxes.bundle_files import BundleFile, is_fresh
from awkwardly.mailboxes.copies import (
    MAX_MESSAGE_BYTES,
    NOT_A_MESSAGE,
    NOT_MAIL,
    Copy,
    compare,
    digest,
    nameless,
    unreadable,
)
from awkwardly.mailboxes.following import poll
from awkwardly.mailboxes.junk import junk_ids
from awkwardly.mailboxes.kinds import HEAD_BYTES, Kind, kind_of
from awkwardly.mailboxes.layout import directories, folder_name, role_in
from awkwardly.mailboxes.maildir import is_maildir, maildir_changes, read_file, storable
from awkwardly.mailboxes.maildir_writing import MaildirWriter
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import (
    LOOK_AGAIN,
    Arrived,
    Change,
    Cursor,
    Filing,
    Gone,
    Listener,
    Outdated,
    Role,
    Seen,
    Skipped,
    Writer,
)
from awkwardly.mailboxes.thunderbird import index_stamp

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
            # Changes are held back until the first message, so that a source with no mail is never stored.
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

    def junk_ids(self) -> set[str]:
        return junk_ids(self.path)

    def is_writable(self) -> bool:
        return bool(MaildirWriter(self.path).maildirs())

    def writer(self) -> AbstractContextManager[Writer | None]:
        return nullcontext(MaildirWriter(self.path) if self.is_writable() else None)

    def listeners(self) -> list[Listener]:
        return [partial(poll, self.path)]

    def forget_secret(self) -> None:
        """Files have no secret."""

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
    labels: dict[Path, Mapping[str, Role]] = field(default_factory=dict)  # by Apple Mail's index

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
                yield unreadable(storable(str(path)), error)
        for folder, position in self.cursors.items():
            # A name that is not valid UTF-8 was stored with \x escapes, so it cannot be looked up on disk.
            if position and "\\x" not in folder and _is_gone(self.root / folder):
                yield Gone(folder)
                yield Cursor(folder, "")

    def _loose_files(self, path: Path, files: list[str]) -> Iterator[Change]:
        folder = folder_name(self.root, path) + "/"
        labelled = yield from self._labelled(path)
        is_imap = "ImapMail" in path.parts
        # A key holds the file's size, time and entry in the mail program's index. If one changes, it is read again.
        keys, times, prefix = [], {}, f"{path}{os.sep}"
        for name in sorted(files):
            try:
                status = os.stat(prefix + name)  # noqa: PTH116 - a Path for each of 100,000 names is slow
            except FileNotFoundError:
                continue
            indexed = labelled.get(name.partition(".")[0]) or (index_stamp(path / name) if is_imap else "")
            keys.append(f"{name}/{status.st_size}/{status.st_mtime_ns}{indexed}")
            times[keys[-1]] = status.st_mtime_ns
        position = digest(os.fsencode("/".join([str(self.since), *keys])))
        if position == self.cursors.get(folder) or not (keys or folder in self.cursors):
            return
        named = {nameless(key): key for key in map(storable, keys)}
        known = {named.get(key, key): filing for key, filing in self.seen.copies(folder).items()}
        folder_role = role_in(self.root, path)
        again = self.cursors.get(folder) == LOOK_AGAIN  # Then the newest files are read first.
        settled = True

        def found() -> Iterator[Copy | Change]:
            nonlocal settled
            for stamp in sorted(keys, key=times.__getitem__, reverse=True) if again else keys:
                key, file = storable(stamp), prefix + stamp.partition("/")[0]
                role = labelled.get(stamp.partition(".")[0], folder_role)
                if role in UNREAD or (key in known and not isinstance(known[key], Outdated)):
                    yield Copy(key, known.get(key, Filing(role)), b"")
                    continue
                try:
                    settled &= yield from self._loose_file(file, key, role)
                except OSError as error:
                    settled = False
                    yield unreadable(storable(file), error)
                except (MailboxError, MissingExtraError) as error:
                    settled = False
                    yield Skipped(storable(file), str(error).removeprefix(f"{storable(file)} "))

        yield from compare(folder, found(), known, self.since)
        yield Cursor(folder, position if settled else LOOK_AGAIN)

    def _labelled(self, path: Path) -> Generator[Skipped, None, Mapping[str, Role]]:
        index = envelope_index(path)
        if index is None or role_in(self.root, path) is not Role.ARCHIVE:
            return {}
        if index not in self.labels:
            try:
                self.labels[index] = labelled_roles(index)
            except MailboxError as error:
                self.labels[index] = {}
                yield Skipped(str(index), str(error))
        return self.labels[index]

    def _loose_file(self, file: str, key: str, role: Role) -> Generator[Copy | Change, None, bool]:
        """Yields what a file holds. Returns False if the file is so fresh that its time might hide a later change."""
        content = read_file(file, HEAD_BYTES)
        kind = kind_of(content)
        if kind in bundles.SINGLE:
            if len(content) == HEAD_BYTES:
                content = read_file(file, MAX_MESSAGE_BYTES + 1)
            copy = bundles.single_copy(kind, content, role, storable(file))
            yield copy._replace(key=key) if isinstance(copy, Copy) else copy
            return True
        if kind is Kind.OTHER:
            yield Skipped(storable(file), NOT_MAIL)
            return True
        yield from self._bundle(Path(file))
        return not is_fresh(Path(file).stat())

    def _bundle(self, path: Path) -> Iterator[Change]:
        bundle = BundleFile(self.root, path, self.since)
        return bundle.changes(self.seen, self.cursors.get(bundle.folder, ""))


def _is_gone(path: Path) -> bool:
    """Unlike `not exists()`, this is false for a folder that only cannot be read just now."""
    try:
        (path.parent if path.name == "cur" else path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
