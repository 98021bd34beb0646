"""Where mail programs keep mail among their other files."""

import fnmatch
import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from pathlib import Path

from awkwardly.mailboxes.maildir import is_maildir

_THUNDERBIRD_MAIL = ("Mail", "ImapMail")


@cache
def _ignored() -> re.Pattern[str]:
    lines = files(__package__).joinpath("ignored_files.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(fnmatch.translate(line) for line in lines if line[0] != "#"), re.IGNORECASE)


def is_ignored(name: str) -> bool:
    return _ignored().match(name) is not None


def is_thunderbird_profile(path: Path) -> bool:
    return (path / "prefs.js").is_file() and any((path / name).is_dir() for name in _THUNDERBIRD_MAIL)


def mail_folders(path: Path, names: Collection[str]) -> list[str]:
    """Those of a folder's subfolders that can hold mail."""
    if is_thunderbird_profile(path):
        return [name for name in _THUNDERBIRD_MAIL if name in names]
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
