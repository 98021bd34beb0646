"""Flags and drafts in the Maildirs below a path."""

import contextlib
import os
import secrets
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.copies import MAX_MESSAGE_BYTES, message_id_of
from awkwardly.mailboxes.kinds import HEAD_BYTES
from awkwardly.mailboxes.layout import directories, folder_name, is_private_store
from awkwardly.mailboxes.maildir import is_maildir, key_and_letters, listing, read_file, with_letters
from awkwardly.mailboxes.roles import is_drafts_name, role_of_name
from awkwardly.mailboxes.source import DraftFolder, Mark, Place, Role


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MailboxError(
            f"{path} cannot be changed ({error.strerror}): check its permissions and the disk"
        ) from None


def _files(maildir: Path) -> dict[str, str]:
    return {key_and_letters(file)[0]: file for file in listing(maildir)}


def _read_each(maildir: Path, files: dict[str, str], limit: int) -> Iterator[tuple[str, bytes]]:
    for key, file in files.items():
        with contextlib.suppress(FileNotFoundError):
            yield key, read_file(f"{maildir}/{file}", limit)


@dataclass(frozen=True, slots=True)
class MaildirDrafts:
    path: Path

    @property
    def name(self) -> str:
        return str(self.path)

    def read(self) -> dict[str, bytes]:
        with _explained(self.path):
            kept = {
                key: file for key, file in _files(self.path).items() if "T" not in key_and_letters(file)[1]
            }
            return dict(_read_each(self.path, kept, MAX_MESSAGE_BYTES))

    def add(self, raw: bytes) -> None:
        """Written under tmp/ and then renamed, so that no reader ever sees half of it."""
        name = f"{int(time.time())}.R{secrets.token_hex(8)}.awkwardly"
        partial = self.path / "tmp" / name
        if is_private_store(self.path):
            raise MailboxError(
                f"{self.path} is a mail program's own store: save the draft as a file, and open that"
            )
        with _explained(self.path):
            for folder in (self.path, *(self.path / part for part in ("tmp", "new", "cur"))):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(raw)
                    file.flush()
                    os.fsync(file.fileno())
                partial.rename(self.path / with_letters(f"cur/{name}", "DS"))
            finally:
                partial.unlink(missing_ok=True)

    def remove(self, key: str) -> None:
        with _explained(self.path):
            if file := _files(self.path).get(key):
                (self.path / file).unlink(missing_ok=True)


class MaildirWriter:
    def __init__(self, root: Path) -> None:
        self.root = root

    def maildirs(self) -> list[Path]:
        return [path for path, _ in directories(self.root) if is_maildir(path) and not is_private_store(path)]

    def refusal(self, mark: Mark) -> str:
        return "a Maildir has no keywords" if mark is Mark.TAG else ""

    def marks(self, mark: Mark, places: Collection[Place]) -> dict[Place, bool]:
        files = {folder: self._files_of(folder) for folder in {place.folder for place in places}}
        return {
            place: "F" in key_and_letters(file)[1]
            for place in places
            if (file := files[place.folder].get(place.key))
        }

    def set_mark(self, mark: Mark, place: Place, *, on: bool) -> None:
        maildir = (self.root / place.folder).parent
        with _explained(maildir):
            # A mail program may rename the file at any moment; then its new name is looked up.
            for _ in range(5):
                file = self._files_of(place.folder).get(place.key)
                if file is None:
                    return
                letters = key_and_letters(file)[1].replace("F", "") + "F" * on
                with contextlib.suppress(FileNotFoundError):
                    (maildir / file).rename(maildir / with_letters(file, letters))
                    return

    def marked(self, mark: Mark) -> dict[Place, str]:
        found = {}
        for maildir in self.maildirs() if mark is Mark.FLAG else ():
            with _explained(maildir):
                flagged = {
                    key: file for key, file in _files(maildir).items() if "F" in key_and_letters(file)[1]
                }
                for key, head in _read_each(maildir, flagged, 4 * HEAD_BYTES):
                    found[Place(folder_name(self.root, maildir / "cur") + "/", key)] = message_id_of(head)
        return found

    def draft_folders(self, near: str = "") -> list[DraftFolder]:
        paths = self.existing_drafts()
        if is_maildir(self.root) and role_of_name(self.root.name) is Role.INBOX:
            paths += [
                path for path in sorted(self.root.parent.iterdir()) if _is_drafts(path) and is_maildir(path)
            ]
        # One folder can hold several accounts, and a draft must not stray into another's.
        above = filterfalse(is_private_store, (self.root / near).parents)
        account = next(
            (path for path in above if path.is_relative_to(self.root) and _is_account(path)), self.root
        )
        own = [path for path in paths if account == self.root or path.is_relative_to(account)]
        if _is_account(account):  # a folder such as Clients/Acme/Drafts is one of the owner's own
            own = [path for path in own if _depth(path) <= _depth(account) + 1]
        best = min(
            own,
            key=_depth,
            default=account / (".Drafts" if is_maildir(account) else "Drafts"),
        )
        return [MaildirDrafts(path) for path in dict.fromkeys([best, *paths])]

    def existing_drafts(self) -> list[Path]:
        """The Drafts folders below the root, the least deeply nested first."""
        return sorted(filter(_is_drafts, self.maildirs()), key=_depth)

    def _files_of(self, folder: str) -> dict[str, str]:
        maildir = (self.root / folder).parent
        with _explained(maildir):
            return _files(maildir) if folder.endswith("cur/") and not is_private_store(maildir) else {}


def _is_drafts(path: Path) -> bool:
    return is_drafts_name(path.name.rpartition(".")[2])


def _depth(path: Path) -> int:
    """How deep a folder lies, by slashes and dots. INBOX and [Gmail] do not count: some servers put all below them."""
    levels = [*path.parts[:-1], *path.name.strip(".").split(".")] if _is_drafts(path) else path.parts
    return sum(level.upper() != "INBOX" and not level.startswith("[") for level in levels)


def _is_account(path: Path) -> bool:
    """Whether it has an inbox below it, or the hidden folders of a Maildir++."""
    with _explained(path):
        below = [each for each in path.glob("*") if is_maildir(each)]
        return any(each.name[0] == "." or role_of_name(each.name) is Role.INBOX for each in below)
