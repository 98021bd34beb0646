"""Makes a home and a Maildir with a dismissal, a choice, what `watch` wrote, and a forgotten sender.

Run it with a release's `src` and this repository's `tests` on PYTHONPATH:

    python tests/stores/make_watched.py tests/stores/format-N-watched.tar.xz
"""

import sys
import tarfile
from pathlib import Path
from shutil import rmtree

from invented import IVO, ME, Mail
from mailbox_tools import make_maildir

from awkwardly import Assistant
from awkwardly.watching.watch import Mark, Orders, watch

FOLDER = Path("/tmp/sam-watched")
PAT = "Pat Quill <pat@example.net>"
SECRET = Mail("The code for the walnut cabinet is in my drawer.", "Cabinet", PAT, id="secret@example.net")
RECEIVED = [
    Mail("Could you send me the budget by Friday?", "Budget", id="open@example.org"),
    Mail("Can you join the raffle committee?", "Raffle", IVO, hours=1, id="dismissed@example.org"),
    Mail("Could you sign the lease today?", "Lease", hours=2, id="chosen@example.org"),
    SECRET,
]
SENT = [SECRET.answer("Thanks, found it.", by="quote", id="answer@example.com")]


def main(archive):
    FOLDER.mkdir()
    for folder, mails in (("Maildir", RECEIVED), ("Maildir/.Sent", SENT)):
        make_maildir(FOLDER / folder, {f"cur/{mail.id}:2,S": mail.raw for mail in mails})
    with Assistant(FOLDER / "home", me=ME) as assistant:
        assistant.learn(FOLDER / "Maildir")
        assistant.add(Mail("Is the hall free on Monday?", "Hall", hours=3, id="added@example.org").raw)
        assistant.dismiss("dismissed@example.org")
        assistant.choose("chosen@example.org", 1)
        assistant.forget("pat@example.net")
        list(watch(assistant, orders=Orders((Mark.FLAG,), drafts=True), once=True))
    with tarfile.open(archive, "w:xz") as tar:
        tar.add(FOLDER, ".")
    rmtree(FOLDER)


if __name__ == "__main__":
    main(sys.argv[1])
