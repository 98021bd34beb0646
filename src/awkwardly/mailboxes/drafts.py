"""Saves a draft in place of our earlier one for its thread. One that the owner has edited there is never removed.

A suggested draft has a seal: a header with its fingerprint, which no longer matches once somebody edits it.
The folder is chosen by `draft_folders`, in maildir_writing.py and imap/writing.py.
"""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from awkwardly.errors import MailboxError, MessageError
from awkwardly.mail.headers import read_headers
from awkwardly.mail.machine import DRAFT_HEADER
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message
from awkwardly.mail.subjects import split_subject
from awkwardly.mailboxes.copies import digest
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.maildir_writing import MaildirDrafts, MaildirWriter
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import DraftFolder

_OUR_HEADER = re.compile(rb"(?im)^%s:.*\n" % DRAFT_HEADER.encode())
_BRIDGES_OWN = "@protonmail.internalid"  # Proton Bridge puts a draft's own id in place of its References


class Receipts(Protocol):
    """Stores the seals that servers stripped from our drafts, each under a digest of the server's copy."""

    def items(self) -> dict[str, Any]: ...

    def put(self, key: str, value: object) -> None: ...


class Draft(NamedTuple):
    key: str
    message: Message
    seal: str  # its fingerprint if we wrote it and nobody has changed it, or else nothing

    @property
    def untouched(self) -> bool:
        return bool(self.seal)


class Saved(NamedTuple):
    folder: str  # for the owner to find it by
    name: str  # It stays the same until somebody edits the draft.


def fingerprint(message: Message) -> str:
    """A digest of all that a person can edit. It is not of the bytes, since servers rewrite line ends and encodings."""
    said = [_first_fingerprint(message), message.body.rstrip("\n"), _additions(message)]
    return digest(json.dumps(said).encode())


def _first_fingerprint(message: Message) -> str:
    """The fingerprint as version 0.1 computed it. Drafts from that version may still be in mailboxes."""
    people = [[one.email for one in group] for group in ([message.sender], message.to, message.cc)]
    said = [people, message.subject, message.body.split(), message.attachments]
    return digest(json.dumps(said).encode())


def _additions(message: Message) -> list[object]:
    """Fields that our drafts never set, so a value in one means that somebody has edited the draft."""
    return [message.reply_to, message.followup_to, message.bcc, message.html, message.urgent]


def sealed(raw: bytes) -> bytes:
    """The draft with its fingerprint in a header, so that we can recognise it later without a stored record."""
    return f"{DRAFT_HEADER}: {fingerprint(parse_message(raw))}\n".encode() + _unsealed(raw)


def _unsealed(raw: bytes) -> bytes:
    body = read_headers(raw)[1]
    return _OUR_HEADER.sub(b"", raw[:body]) + raw[body:]


def _seal_of(raw: bytes, message: Message) -> str:
    seal = read_headers(raw)[0].get(DRAFT_HEADER.lower(), "")
    intact = seal in (fingerprint(message), _first_fingerprint(message)) and not any(_additions(message))
    return seal if intact else ""


def _receipt_name(message: Message) -> str:
    """A lasting name for a draft. Its UID would not do: that changes whenever Proton Bridge reloads the account."""
    return digest(f"{message.message_id} {fingerprint(message)}".encode())


def drafts_in(folder: DraftFolder, receipts: Receipts | None = None) -> Iterator[Draft]:
    lost_seals = receipts.items() if receipts else {}
    for key, raw in folder.read().items():
        with contextlib.suppress(MessageError):
            message = parse_message(raw)
            yield Draft(key, message, _seal_of(raw, message) or lost_seals.get(_receipt_name(message), ""))


def add_sealed(folder: DraftFolder, raw: bytes, receipts: Receipts | None) -> Message:
    """Add a sealed draft. If the server breaks the seal, as Proton Bridge does, store the seal in `receipts`."""
    kept, message = _add(folder, sealed(raw))
    if receipts and not _seal_of(kept, message):
        receipts.put(_receipt_name(message), fingerprint(parse_message(raw)))
    return message


def _add(folder: DraftFolder, raw: bytes) -> tuple[bytes, Message]:
    """Gives the draft as the folder has kept it or, where that cannot be read, as it was given."""
    kept = folder.add(raw) or raw
    try:
        return kept, parse_message(kept)
    except MessageError:
        return raw, parse_message(raw)


def same_thread(one: Message, other: Message) -> bool:
    ancestors = [
        {id for id in (*each.references, each.in_reply_to) if id and not id.endswith(_BRIDGES_OWN)}
        for each in (one, other)
    ]
    if all(ancestors):
        return not ancestors[0].isdisjoint(ancestors[1])
    subjects = [split_subject(each.subject) for each in (one, other)]
    return subjects[0] == subjects[1] and {each.email for each in one.to} == {each.email for each in other.to}


def put_draft(
    folder: DraftFolder, raw: bytes, *, suggested: bool, receipts: Receipts | None = None, replaces: str = ""
) -> str:
    """Save a draft in place of our earlier one for its thread, and give its name.

    Only a `suggested` one, with no word that the owner typed, counts as ours and may be removed again.
    Any other goes only when a later draft `replaces` it by name.
    """
    message = parse_message(raw)
    in_thread = [draft for draft in drafts_in(folder, receipts) if same_thread(draft.message, message)]
    # Our old suggestion is removed first: a crash in between then leaves none rather than two.
    for draft in in_thread:
        if draft.untouched:
            folder.remove(draft.key)
    typed = [draft for draft in in_thread if not draft.untouched]
    kept = next(
        (draft.message for draft in typed if fingerprint(draft.message) == fingerprint(message)), None
    )
    kept = kept or (add_sealed(folder, raw, receipts) if suggested else _add(folder, _unsealed(raw))[1])
    # A draft with the owner's words is removed last: a crash in between then leaves two drafts rather than none.
    for draft in typed:
        if draft.message is not kept and _receipt_name(draft.message) == replaces:
            folder.remove(draft.key)
    return _receipt_name(kept)


def save_draft(
    raw: bytes,
    location: str,
    *,
    near: str = "",
    login: Login | None = None,
    suggested: bool = False,
    receipts: Receipts | None = None,
    replaces: str = "",
) -> Saved:
    """Save a draft with the source that holds its parent in folder `near`, and say where it went."""
    with open_source(location, login=login).writer() as writer:
        if writer is None:
            raise MailboxError(
                f"{location} is an export or a mail program's own store, and takes no drafts:"
                " name a Maildir, or save it as a file"
            )
        folder = writer.draft_folders(near)[0]
        name = put_draft(folder, raw, suggested=suggested, receipts=receipts, replaces=replaces)
        return Saved(folder.name, name)


def save_draft_in_maildir(raw: bytes, path: str | os.PathLike[str], *, suggested: bool = False) -> str:
    """Save a draft in this Maildir, which is made if need be, or in the Drafts below it if it has one."""
    maildir = Path(path).expanduser().absolute()
    folder = MaildirDrafts(next(iter(MaildirWriter(maildir).existing_drafts()), maildir))
    put_draft(folder, raw, suggested=suggested)
    return folder.name
