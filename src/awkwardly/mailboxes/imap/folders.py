"""An account's folders, and how a message in one is filed."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from awkwardly.mailboxes.imap.connection import Connection
from awkwardly.mailboxes.roles import is_drafts_name, role_of_folder, role_of_labels
from awkwardly.mailboxes.source import Filing, Flags, Role

# RFC 6154
_SPECIAL_USE = {
    b"\\sent": Role.SENT,
    b"\\drafts": Role.DRAFTS,
    b"\\junk": Role.SPAM,
    b"\\trash": Role.TRASH,
    b"\\archive": Role.ARCHIVE,
}
_VIEWS = {b"\\all", b"\\flagged", b"\\important"}  # these show mail that lies in other folders
_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_SYSTEM_LABEL = re.compile(rb'(?:^| )"?\\++(\w++)')
_FIRST = (Role.SENT, Role.INBOX)


class Folder(NamedTuple):
    name: str
    role: Role
    labelled: bool = False  # Gmail's All Mail, where each message's labels give its role
    takes_drafts: bool = False


def list_folders(connection: Connection) -> list[Folder]:
    """The owner's mail folders, without shared ones and without views that repeat other folders' mail."""
    client = connection.client
    foreign: tuple[str, ...] = ()
    if client.has_capability("NAMESPACE"):
        _, others, shared = client.namespace()
        foreign = tuple(prefix for prefix, _ in (*(others or ()), *(shared or ())) if prefix)
    folders, everything = [], ""
    listed = client.list_folders()
    not_mail = (
        _exchange_extras({name for *_, name in listed}) if "Microsoft Exchange" in client.greeting else ()
    )
    for attributes, delimiter, name in listed:
        uses = {attribute.lower() for attribute in attributes}
        levels = name.split(delimiter.decode()) if delimiter else [name]
        everything = name if b"\\all" in uses else everything
        if uses & (_VIEWS | _NO_MAIL) or name.startswith(foreign) or levels[0].casefold() in not_mail:
            continue
        declared = next((role for use, role in _SPECIAL_USE.items() if use in uses), None)
        role = Role.INBOX if name.upper() == "INBOX" else declared or role_of_folder(levels)
        folder = Folder(
            name, role, takes_drafts=declared is Role.DRAFTS or (not declared and is_drafts_name(levels[-1]))
        )
        folders.append((role not in _FIRST, not declared, len(levels), folder))
    if everything and client.has_capability("X-GM-EXT-1"):
        # Gmail's folders are labels. All Mail holds each message once, but for those in Trash and Spam.
        apart = [folder for _, guessed, _, folder in folders if not guessed and folder.role is not Role.SENT]
        return [Folder(everything, Role.ARCHIVE, labelled=True), *apart]
    return [folder for *_, folder in sorted(folders)]


def _exchange_extras(names: set[str]) -> set[str]:
    """What Exchange calls its folders that hold no mail, in the language that fits this account best."""
    present = {name.casefold() for name in names}
    return max(_exchange_languages(), key=lambda language: len(language & present))


@cache
def _exchange_languages() -> list[set[str]]:
    table = tomllib.loads(files(__package__).joinpath("exchange_folders.toml").read_text(encoding="utf-8"))
    return [{name.casefold() for name in names} for names in table.values()]


@lru_cache(maxsize=4096)
def filing_of(folder: Folder, flags: bytes, labels: bytes) -> Filing:
    marks, role = flags.lower().split(), folder.role
    if folder.labelled:
        role = role_of_labels(label.decode() for label in _SYSTEM_LABEL.findall(labels))
    if b"\\draft" in marks and role is not Role.SENT:
        role = Role.DRAFTS
    elif (b"$junk" in marks or b"junk" in marks) and not (b"$notjunk" in marks or b"nonjunk" in marks):
        role = Role.SPAM
    elif b"\\deleted" in marks and role is not Role.SPAM:
        role = Role.TRASH
    answered, forwarded, starred = (mark in marks for mark in (b"\\answered", b"$forwarded", b"\\flagged"))
    return Filing(role, Flags.of(answered=answered, forwarded=forwarded, starred=starred))
