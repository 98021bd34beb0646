"""The Message-IDs in the Junk folders of mail on disk."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from awkwardly.errors import AwkwardlyError
from awkwardly.mailboxes import bundles
from awkwardly.mailboxes.bundle_files import from_start
from awkwardly.mailboxes.copies import Copy, message_id_of
from awkwardly.mailboxes.layout import directories, role_in
from awkwardly.mailboxes.maildir import listing
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import Role


def junk_ids(root: Path) -> set[str]:
    found: set[str] = set()
    for path in _junk_files(root):
        with suppress(AwkwardlyError, *bundles.DAMAGED), path.open("rb") as file:
            allowance = bundles.Allowance(path.stat().st_size)
            copies = bundles.copies_in(*from_start(file, allowance), Role.OTHER, "", allowance)
            found.update(message_id_of(copy.raw) for copy in copies if isinstance(copy, Copy))
    return found


def _junk_files(root: Path) -> Iterator[Path]:
    for path, files in directories(root):
        if isinstance(files, OSError):
            continue
        if role_in(root, path) is Role.SPAM:
            with suppress(OSError):
                yield from (path / name for name in (*files, *listing(path)))
        else:
            yield from (path / name for name in files if role_of_path([name]) is Role.SPAM)
