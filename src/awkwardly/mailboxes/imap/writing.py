"""Keywords, labels, flags and drafts in an IMAP account."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial

from imapclient.exceptions import IMAPClientError

from awkwardly.errors import MailboxError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.copies import message_id_of
from awkwardly.mailboxes.imap.bodies import download
from awkwardly.mailboxes.imap.client import Client, Row, uid_set
from awkwardly.mailboxes.imap.connection import Connection
from awkwardly.mailboxes.imap.folders import list_folders
from awkwardly.mailboxes.imap.survey import key_of, uid_of
from awkwardly.mailboxes.source import KEYWORD, DraftFolder, Mark, Place

_BATCH = 200
_APPENDED = re.compile(rb"\[APPENDUID (\d+) (\d+)\]", re.IGNORECASE)  # RFC 4315
_WORDS = re.compile(rb'"(?:[^"\\]|\\.)*+"|[^ ]++')


def _open(connection: Connection, folder: str, *, writable: bool = False) -> int:
    """Open a folder, and give its UIDVALIDITY. Under EXAMINE a STORE succeeds and stores nothing."""
    validity: int = connection.retrying(partial(connection.select, folder, writable=writable)).get(
        b"UIDVALIDITY", 0
    )
    return validity


def _batches(client: Client, uids: list[int], item: str) -> Iterator[dict[int, Row]]:
    for start in range(0, len(uids), _BATCH):
        rows = client.rows(uid_set(uids[start : start + _BATCH]), item)
        yield {uid: row for uid, row in rows.items() if item.replace(".PEEK", "").encode() in row}


class ImapDrafts:
    def __init__(self, connection: Connection, name: str, *, exists: bool) -> None:
        self._connection, self._name, self._exists = connection, name, exists

    @property
    def name(self) -> str:
        return f"{one_line(self._name)} of {self._connection.server.url}"

    def read(self) -> dict[str, bytes]:
        if not self._exists:
            return {}
        with self._connection.explained():
            validity, client = _open(self._connection, self._name), self._connection.client
            raws: dict[int, bytes] = {}
            for rows in _batches(client, client.matching("UNDELETED"), "RFC822.SIZE"):
                raws |= download(
                    client, {uid: int(row.get(b"RFC822.SIZE") or 0) for uid, row in rows.items()}
                )
        return {key_of(validity, uid): raw for uid, raw in raws.items()}

    def add(self, raw: bytes) -> bytes | None:
        """Append a draft. It is never retried, since the first try may have arrived before the connection dropped."""
        with self._connection.explained():
            client = self._connection.client
            if not self._exists:
                client.create_folder(self._name)
                client.subscribe_folder(self._name)
                self._exists = True
            answer = client.append(self._name, raw, flags=[b"\\Draft", b"\\Seen"])
        # The draft is saved by now, so a failure to read it back is no failure to save it.
        with contextlib.suppress(MailboxError), self._connection.explained():
            place = _APPENDED.match(answer)
            if place and _open(self._connection, self._name) == int(place[1]):
                return download(self._connection.client, {int(place[2]): len(raw)}).get(int(place[2]))
        return None

    def remove(self, key: str) -> None:
        with self._connection.explained():
            if uid := uid_of(key, _open(self._connection, self._name, writable=True)):
                client = self._connection.client
                client.add_flags([uid], [b"\\Deleted"], silent=True)
                # A bare EXPUNGE would also destroy what other programs have marked as deleted.
                if client.has_capability("UIDPLUS"):
                    client.uid_expunge([uid])


class ImapWriter:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def refusal(self, mark: Mark) -> str:
        with self._connection.explained():
            if mark is Mark.FLAG or self._is_label(mark):
                return ""
            state = self._connection.retrying(partial(self._connection.select, "INBOX", writable=True))
        # With no such list, all flags are kept (RFC 3501, 7.1).
        kept = {flag.lower() for flag in state.get(b"PERMANENTFLAGS", [b"\\*"])}
        return "" if kept & {b"\\*", KEYWORD.encode()} else "its server keeps no keywords"

    def marks(self, mark: Mark, places: Collection[Place]) -> dict[Place, bool]:
        keys = defaultdict(list)
        for place in places:
            keys[place.folder].append(place.key)
        found = {}
        with self._connection.explained():
            item = "X-GM-LABELS" if self._is_label(mark) else "FLAGS"
            for folder in keys:
                try:
                    validity = _open(self._connection, folder)
                except IMAPClientError:
                    if self._connection.client.folder_exists(folder):
                        raise
                    continue  # it was deleted or renamed
                uids = [uid for key in keys[folder] if (uid := uid_of(key, validity))]
                for rows in _batches(self._connection.client, uids, item):
                    for uid, row in rows.items():
                        words = {word.strip(b'"') for word in _WORDS.findall(row[item.encode()].lower())}
                        found[Place(folder, key_of(validity, uid))] = _word(mark).lower().encode() in words
        return {place: found[place] for place in places if place in found}

    def set_mark(self, mark: Mark, place: Place, *, on: bool) -> None:
        with self._connection.explained():
            if uid := uid_of(place.key, _open(self._connection, place.folder, writable=True)):
                client = self._connection.client
                if self._is_label(mark):
                    store = client.add_gmail_labels if on else client.remove_gmail_labels
                else:
                    store = client.add_flags if on else client.remove_flags
                store([uid], [_word(mark)], silent=True)

    def marked(self, mark: Mark) -> dict[Place, str]:
        found = {}
        with self._connection.explained():
            criteria = (
                ["X-GM-LABELS" if self._is_label(mark) else "KEYWORD", KEYWORD]
                if mark is Mark.TAG
                else ["FLAGGED"]
            )
            for folder in self._connection.retrying(partial(list_folders, self._connection)):
                validity, client = _open(self._connection, folder.name), self._connection.client
                for rows in _batches(client, client.matching(*criteria), "BODY.PEEK[HEADER]"):
                    for uid, row in rows.items():
                        found[Place(folder.name, key_of(validity, uid))] = message_id_of(row[b"BODY[HEADER]"])
        return found

    def draft_folders(self, near: str = "") -> list[DraftFolder]:
        connection = self._connection
        with connection.explained():
            names = [
                each.name
                for each in connection.retrying(partial(list_folders, connection))
                if each.takes_drafts
            ]
            if names:
                return [ImapDrafts(connection, name, exists=True) for name in names]
            own = (
                connection.client.namespace().personal
                if connection.client.has_capability("NAMESPACE")
                else None
            )
            return [ImapDrafts(connection, f"{own[0][0] if own else ''}Drafts", exists=False)]

    def _is_label(self, mark: Mark) -> bool:
        return mark is Mark.TAG and self._connection.client.has_capability("X-GM-EXT-1")


def _word(mark: Mark) -> str:
    return KEYWORD if mark is Mark.TAG else "\\Flagged"
