"""A folder's role, from its name."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from awkwardly.mailboxes.source import Role

# Spam and drafts are not learned from, so they are not read. This has nothing to do with a message's "seen" flag.
UNREAD = frozenset({Role.SPAM, Role.DRAFTS})

_SUFFIXES = re.compile(r"(\.(mbox|mbx|mbs|imapmbox|sbd|directory|gz|bz2|xz|txt)){1,3}$", re.IGNORECASE)
_BUNDLE = (".mbox", ".imapmbox")
_STRONGEST_FIRST = (Role.SPAM, Role.DRAFTS, Role.TRASH, Role.SENT, Role.INBOX)


def _plain(name: str) -> str:
    """The letters of a name, so that "_sent_mail", "Sent-1" and "sent-mail-2019" say the same."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name).casefold()))


@cache
def _groups() -> dict[str, str]:
    names = tomllib.loads(files(__package__).joinpath("folder_names.toml").read_text(encoding="utf-8"))
    return {_plain(name): group for group in names for name in names[group]}


@lru_cache(maxsize=4096)
def _group_of(name: str) -> str:
    if "&" in name and name.isascii():
        # Servers and sync tools name folders on disk in IMAP's modified UTF-7 (RFC 3501, 5.1.3).
        utf7 = name.replace("&", "+").replace(",", "/")
        name = utf7.encode().decode("utf-7", "replace")
    return _groups().get(_plain(name), Role.OTHER)


def role_of_name(name: str) -> Role:
    group = _group_of(name)
    return Role.DRAFTS if group == "unsent" else Role(group)


def is_drafts_name(name: str) -> bool:
    """Whether a folder of this name is the place for a new draft."""
    return _group_of(name) == Role.DRAFTS


def role_of_folder(levels: Sequence[str]) -> Role:
    """The role of the innermost level that has one. A folder under the inbox is no inbox, though."""
    for depth, name in enumerate(reversed(levels)):
        role = role_of_name(name)
        if role is not Role.OTHER:
            return Role.OTHER if role is Role.INBOX and depth else role
    return Role.OTHER


def role_of_path(parts: Sequence[str]) -> Role:
    """The role of a folder or an mbox file on disk, where dots can also divide levels (".Archive.2024")."""
    # Apple Mail's directories inside "Inbox.mbox" are not mail folders, so their names are ignored.
    bundles = [depth for depth, part in enumerate(parts, 1) if part.endswith(_BUNDLE)]
    named = parts[: max(bundles, default=len(parts))]
    levels = []
    for part in (_SUFFIXES.sub("", each) for each in named):
        levels += part.split(".") if part.lower().startswith((".", "inbox.", "[")) else [part]
    return role_of_folder(list(filter(None, levels)))


def role_of_labels(labels: Iterable[str]) -> Role:
    """Gmail has labels for folders, and mail without any of the special ones is archived."""
    roles = {role_of_name(label) for label in labels}
    return next((role for role in _STRONGEST_FIRST if role in roles), Role.ARCHIVE)
