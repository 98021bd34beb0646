"""Where mail programs keep mail among their other files."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from itertools import filterfalse
from pathlib import Path

from awkwardly.mailboxes.maildir import is_maildir, storable
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import Role
from awkwardly.mailboxes.thunderbird import MAIL_FOLDERS, is_thunderbird_folder, is_thunderbird_profile

_PRIVATE_MAILDIRS = re.compile(
    r"/(?:evolution/mail|share/local-mail|akonadi_maildir_resource_\d+)/"
)  # Evolution's and KMail's


@cache
def _ignored() -> re.Pattern[str]:
    lines = files(__package__).joinpath("ignored_files.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(fnmatch.translate(line) for line in lines if line[0] != "#"), re.IGNORECASE)


def is_ignored(name: str) -> bool:
    return _ignored().match(name) is not None


def is_private_store(path: Path) -> bool:
    """Whether a mail program keeps this folder for itself. Any change to it would break that program's index."""
    real = path.resolve()
    return is_thunderbird_folder(real) or _PRIVATE_MAILDIRS.search(f"{real.as_posix()}/") is not None


def mail_folders(path: Path, names: Collection[str]) -> list[str]:
    """Those of a folder's subfolders that can hold mail."""
    if is_thunderbird_profile(path):
        return [name for name in MAIL_FOLDERS if name in names]
    other = {"MailData", "__MACOSX", "Feeds" if path.name == "Mail" else ""}
    if "Messages" in names:  # Apple Mail
        other.add("Attachments")
    if is_maildir(path):
        other |= {"cur", "new", "tmp"}
    return sorted(
        name
        for name in names
        if name not in other
        and not name.endswith(".mozmsgs")
        # Maildir++ and KMail hide their folders; other hidden folders are indexes and version control.
        and (name[0] != "." or name.endswith(".directory") or is_maildir(path / name))
    )


def directories(root: Path) -> Iterator[tuple[Path, list[str] | OSError]]:
    """Each folder that can hold mail, with its files' names. Links are followed, and no folder comes twice."""
    visited = set()
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            if (real := path.resolve()) in visited:
                continue
            visited.add(real)
            files, folders = [], set()
            with os.scandir(path) as scan:
                for entry in scan:
                    if entry.is_file():
                        files.append(entry.name)
                    elif entry.is_dir():
                        folders.add(entry.name)
            below = mail_folders(path, folders)
            files = [] if is_thunderbird_profile(path) else list(filterfalse(_ignored().match, files))
        except OSError as error:
            yield path, error
        else:
            yield path, files
            waiting.extend(path / name for name in reversed(below))


def role_in(root: Path, path: Path) -> Role:
    """The role of `path`. Names above `root` are ignored, since ~/Archive/export holds more than archived mail."""
    role = role_of_path(path.relative_to(root).parts or root.parts[-1:])
    if role is Role.ARCHIVE and path == root and root.name.islower() and not is_maildir(root):
        return Role.OTHER  # "archive.mbox" is what people call a whole export; programs write "Archive"
    if role is Role.OTHER and path != root and root.suffix == ".mbox":  # Apple Mail's folder, not a file
        return role_of_path([root.name])
    if (
        role is Role.OTHER
        and is_maildir(path)
        and (path.name.lower() in ("maildir", ".maildir") or any(path.glob(".*/cur")))
    ):
        return Role.INBOX  # the top of a Maildir++
    return role


def folder_name(root: Path, path: Path) -> str:
    return storable(path.relative_to(root).as_posix())
