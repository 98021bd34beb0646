"""Gmail's labels in Apple Mail. It keeps every message under All Mail, and its labels in the Envelope Index."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

from awkwardly.errors import MailboxError
from awkwardly.mailboxes.roles import role_of_folder, role_of_labels
from awkwardly.mailboxes.source import Role


def envelope_index(folder: Path) -> Path | None:
    """The index that belongs to a folder of .emlx files."""
    above = folder.parents if folder.name == "Messages" else ()
    return next((index for each in above if (index := each / "MailData/Envelope Index").is_file()), None)


def labelled_roles(index: Path) -> dict[str, Role]:
    """Each message's role from its labels, by the number that starts its file name. Archived mail is left out."""
    # Both options keep SQLite from creating files beside the index. The -shm file exists only while Apple Mail runs.
    options = "readonly_shm=1" if index.with_name(f"{index.name}-shm").exists() else "immutable=1"
    labels = defaultdict(list)
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?mode=ro&{options}", uri=True)) as sql:
            roles = {
                mailbox: role_of_folder([unquote(level) for level in str(url).split("/")[3:]])
                for mailbox, url in sql.execute("SELECT ROWID, url FROM mailboxes")
            }
            for message, mailbox in sql.execute("SELECT message_id, mailbox_id FROM labels"):
                labels[str(message)].append(roles.get(mailbox, Role.OTHER))
    except sqlite3.Error as error:
        raise MailboxError(
            f"Apple Mail's index cannot be read ({error}), so a Gmail inbox counts as archived: quit Mail and"
            " run again, or learn the account by IMAP"
        ) from error
    return {
        number: role for number, each in labels.items() if (role := role_of_labels(each)) is not Role.ARCHIVE
    }
