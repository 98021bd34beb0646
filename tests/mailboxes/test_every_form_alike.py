"""One mailbox, in each form that it can be learned from."""

import zipfile
from email.message import EmailMessage
from email.parser import BytesParser

from mailbox_tools import ME, as_emlx, as_mbox, labelled, letter, make_maildir

from awkwardly import Assistant
from awkwardly.records import as_json


def with_attachment(raw):
    message = BytesParser(EmailMessage, policy=EmailMessage().policy).parsebytes(raw)
    message.add_attachment(bytes(range(256)) * 400, "application", "pdf", filename="contract.pdf")
    return message.as_bytes()


def mailbox():
    inbox = [letter(f"week{n}", f"Can you check report {n}?\n", days_ago=7 * n) for n in range(1, 12)]
    sent = [
        letter(
            f"Re-week{n}",
            "Looks good, thanks!\n",
            sender=ME,
            to="dana@example.org",
            days_ago=7 * n - 0.5,
            headers=f"In-Reply-To: <week{n}@example.org>\n",
        )
        for n in range(1, 10)
    ]
    inbox += [
        letter("lunch", "Lunch on Tuesday?\n\nFrom noon I am free.\n>From you, no word yet. Grüße\n"),
        with_attachment(letter("contract", "Could you sign this by Friday?\n", sender="eli@example.net")),
        letter("sale", "Our sale is on.\n", sender="no-reply@example.net", days_ago=2),
    ]
    return {
        "Inbox": inbox,
        "Sent": sent,
        "Archive": [letter("archived", "Any news?\n")],
        "Trash": [letter("binned", "Are you there?\n")],
        "Spam": [letter("prize", "Will you claim your prize?\n", sender="win@example.net")],
        "Drafts": [
            letter("Re-lunch", "Yes\n", sender=ME, days_ago=0, headers="In-Reply-To: <lunch@example.org>\n")
        ],
    }


def test_six_forms_give_one_inbox(tmp_path, account):
    def put(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)

    takeout = []
    for folder, messages in mailbox().items():
        put(f"mbox/{folder}.mbox", as_mbox(*messages))
        make_maildir(tmp_path / "maildir" / folder, {f"cur/{n}:2,S": raw for n, raw in enumerate(messages)})
        for number, raw in enumerate(messages):
            put(f"eml/{folder}/{number}.eml", raw)
            put(f"emlx/{folder}.mbox/STORE/Data/Messages/{number}.emlx", as_emlx(raw, flags=1))
        takeout += [labelled(raw, f"{folder},Opened").replace(b"\n", b"\r\n") for raw in messages]
        account.append(folder, *messages)
    with zipfile.ZipFile(tmp_path / "takeout", "w") as archive:
        archive.writestr("Takeout/Mail/All mail Including Spam and Trash.mbox", as_mbox(*takeout))

    inboxes = []
    for number, source in enumerate(
        [*(tmp_path / name for name in ("mbox", "maildir", "eml", "emlx", "takeout")), account.url]
    ):
        with Assistant(tmp_path / f"home{number}", me=[ME], account="mine") as assistant:
            assistant.learn(source, login=account.login)
            inboxes.append(as_json(assistant.inbox()))
    assert sorted(row["subject"] for row in inboxes[0]) == ["contract", "lunch", "sale"]
    assert inboxes[1:] == [inboxes[0]] * 5
