"""A small invented Maildir, and a real server on loopback in front of it."""

from contextlib import contextmanager
from itertools import count
from threading import Thread
from types import SimpleNamespace

import httpx
import pytest
from invented import DANA, IVO, ME, Mail
from mailbox_tools import make_maildir
from waiting import eventually as eventually

from awkwardly.web import server
from awkwardly.web.app import application

TOKEN = "a-token-for-tests"
ZOE = "=?utf-8?q?Zo=C3=AB_Laurent?= <zoe@example.org>"
_numbers = count()

EARLIER = Mail("Hi Dana,\n\nThe draft budget is in the shared folder.\n\nSam", "Budget", ME, DANA)
BUDGET = EARLIER.answer(
    "Hi Sam,\n\nCould you send me the final budget by Friday?\n\nDana", by="quote", headers={"Cc": IVO}
)
BUDGET.headers["In-Reply-To"] = f"<{EARLIER.id}>"
LUNCH = Mail("🙂🙂 Are you free for lunch on Thursday?", "Lunch", ZOE, hours=2)
CONTRACT = Mail("Hi Sam,\n\nCan you sign the contract today, please?", "Contract", IVO, hours=3)
NEWS = Mail("This week's offers.", "Offers", "shop@example.net", hours=4, headers={"Precedence": "bulk"})
ASKED = Mail("Hi Ivo,\n\nCould you send me the floor plan?\n\nSam", "Floor plan", ME, IVO, hours=5)
MAILS = (EARLIER, BUDGET, LUNCH, CONTRACT, NEWS, ASKED)


def deliver(maildir, *mails):
    for folder in ("", ".Sent", ".Drafts"):
        make_maildir(maildir / folder)
    for mail in mails:
        folder = maildir / (".Sent" if mail.sender == ME else "")
        name = f"{next(_numbers)}.test"
        (folder / "tmp" / name).write_bytes(mail.raw)
        (folder / "tmp" / name).rename(folder / "new" / name)
    return maildir


def drafts_in(maildir):
    return [path.read_bytes() for part in ("cur", "new") for path in (maildir / ".Drafts" / part).iterdir()]


on_both_mailboxes = pytest.mark.parametrize("mailbox", ["maildir", "imap"], indirect=True)


@contextmanager
def serving(assistant, names=()):
    with server.listen("127.0.0.1", 0) as listener:
        address = server.address_of(listener)
        with application(assistant, server.access_to(listener, TOKEN, names)) as app:
            running = server.server_for(app)
            thread = Thread(target=running.run, args=[[listener]])
            thread.start()
            try:
                with httpx.Client(
                    base_url=f"{address}/api/v1",
                    headers={"Authorization": f"Bearer {TOKEN}"},
                    timeout=30,
                    trust_env=False,
                    verify=False,  # plain HTTP; loading the authorities would take longer than the test
                ) as api:
                    yield SimpleNamespace(address=address, api=api)
            finally:
                running.should_exit = True
                thread.join()
