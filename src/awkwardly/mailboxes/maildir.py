"""Maildir folders: one file a message, with its flags in its name (https://cr.yp.to/proto/maildir.html)."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from awkwardly.mailboxes.copies import (
    MAX_MESSAGE_BYTES,
    TOO_LARGE,
    Copy,
    compare,
    digest,
    is_known,
    unreadable,
)
from awkwardly.mailboxes.kinds import HEAD_BYTES, without_preamble
from awkwardly.mailboxes.marks import marked_copy
from awkwardly.mailboxes.roles import UNREAD
from awkwardly.mailboxes.source import LOOK_AGAIN, Change, Cursor, Filing, Flags, Role, Seen, Skipped
from awkwardly.mailboxes.thunderbird import Index, index_stamp, is_thunderbird_folder

_INFO = re.compile(r"[:;!]2,")  # Windows allows no colon in a name
_DELIVERED = re.compile(r"\d{9,10}(?=\.)")
_WRITING_SECONDS = 60


def is_maildir(path: Path) -> bool:
    return (path / "cur").is_dir() or ((path / "new").is_dir() and (path / "tmp").is_dir())


def listing(path: Path) -> list[str]:
    """Each message's file, as "new/NAME" or "cur/NAME"."""
    # new/ comes first, so that a message on its way to cur/ is seen twice rather than never.
    return [
        f"{part}/{name}"
        for part in ("new", "cur")
        if (path / part).is_dir()
        for name in os.listdir(path / part)  # noqa: PTH208 - a Path for each of 100,000 names is slow
        if name[0] != "."
    ]


def key_and_letters(file: str) -> tuple[str, str]:
    """Splits a file's name into the part that never changes and its flag letters."""
    key, *letters = _INFO.split(file.rpartition("/")[2], maxsplit=1)
    # mbsync adds ",U=17" once it has uploaded a message.
    return storable(key.partition(",U=")[0]), "".join(letters)


def with_letters(file: str, letters: str) -> str:
    """A file's name with other flags. It stays in new/ or cur/, so that new mail still shows as new."""
    info = _INFO.search(file)
    base, separator = (file[: info.start()], info[0]) if info else (file, ";2," if os.name == "nt" else ":2,")
    if not letters and file.startswith("new/") and ",U=" not in base:
        return base
    return base + separator + "".join(sorted(letters))


def storable(name: str) -> str:
    """A file name that can be stored as text, whatever its bytes."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


@lru_cache(maxsize=1024)
def filing_of(letters: str, role: Role) -> Filing:
    if role not in UNREAD and ("D" in letters or "T" in letters):
        role = Role.DRAFTS if "D" in letters else Role.TRASH
    return Filing(role, Flags.of(answered="R" in letters, forwarded="P" in letters, starred="F" in letters))


def maildir_changes(
    path: Path, folder: str, role: Role, seen: Seen, cursor: str, since: int | None
) -> Iterator[Change]:
    """A Maildir's changes, found by comparing file names. On some disks a folder's time is too coarse for that."""
    files = sorted(listing(path), key=lambda file: file[4:])
    # Thunderbird keeps flags inside the files, or in its index.
    thunderbird = role not in UNREAD and is_thunderbird_folder(path)
    times = [index_stamp(path), *_times_of_change(path / "cur")] if thunderbird else []
    position = digest(os.fsencode("/".join([str(since), *files, *times])))
    if position == cursor:
        return
    index = Index(path, role) if thunderbird else None
    known = seen.copies(folder)
    complete = True

    def copies() -> Iterator[Copy | Skipped]:
        nonlocal complete
        # A name begins with its time of delivery, so a folder that is read again gives its newest mail first.
        for file in reversed(files) if cursor == LOOK_AGAIN else files:
            key, letters = key_and_letters(file)
            filing = filing_of(letters, role)
            try:
                if index:
                    filing = index.refiled(marked_copy(read_file(f"{path}/{file}", HEAD_BYTES), role)).filing
                if filing.role in UNREAD or is_known(known.get(key), filing):
                    yield Copy(key, filing, b"")
                    continue
                copy = _read(f"{path}/{file}", key, filing)
                if isinstance(copy, Copy) and not copy.raw and _is_fresh(path / file):
                    complete = False  # A program that copies mail in may not have written it yet.
                    copy = Skipped(storable(f"{path}/{file}"), "it is empty")
                yield copy
            except (FileNotFoundError, IsADirectoryError):  # renamed just now, so the next listing differs
                continue
            except OSError as error:
                complete = False
                yield unreadable(storable(f"{path}/{file}"), error)

    yield from compare(folder, copies(), known, since)
    yield Cursor(folder, position if complete else LOOK_AGAIN)


def _is_fresh(file: Path) -> bool:
    return time.time() - file.stat().st_mtime < _WRITING_SECONDS


def _times_of_change(folder: Path) -> list[str]:
    times = []
    with suppress(FileNotFoundError), os.scandir(folder) as scan:  # if one goes, the next listing differs
        times = sorted(str(entry.stat().st_mtime_ns) for entry in scan)
    return times


def read_file(path: str, limit: int) -> bytes:
    """At most `limit` bytes of a file, with fewer system calls than `open` makes."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0))
    try:
        wanted = min(limit, os.fstat(descriptor).st_size)
        content = os.read(descriptor, wanted)
        while len(content) < wanted and (more := os.read(descriptor, wanted - len(content))):
            content += more
        return content
    finally:
        os.close(descriptor)


def _read(path: str, key: str, filing: Filing) -> Copy | Skipped:
    raw = without_preamble(read_file(path, MAX_MESSAGE_BYTES + 1))
    if len(raw) > MAX_MESSAGE_BYTES:
        return Skipped(storable(path), TOO_LARGE)
    if raw.startswith(b"From "):  # procmail leaves the envelope line in
        raw = raw.partition(b"\n")[2]
    delivered = _DELIVERED.match(key)
    received = delivered[0] if delivered else os.stat(path).st_mtime  # noqa: PTH116 - a Path is slow to make
    return Copy(key, filing, raw, int(received))
