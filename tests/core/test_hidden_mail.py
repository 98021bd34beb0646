"""Mail that must be listed, once, and answered from the right address."""

import sqlite3
from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

import pytest
from invented import DANA, IVO, ME, THINGS, Mail, write_mailbox
from mailbox_tools import NOW, letter, make_maildir

from awkwardly import Assistant
from awkwardly.errors import StoreError
from awkwardly.mail.parse import parse_message

SENT = Mail("Here are the photos.", "Photos", ME, IVO, hours=-5)
TEMPLATE = "A new request has come in through the booking page of the village hall.\n" * 5


def listed(assistant):
    return sorted(item.message_id for item in assistant.inbox(only_needed=True))


def test_mail_that_differs_only_far_down_is_two_messages(assistant, learn):
    first, second = (Mail(f"{TEMPLATE}Is the hall free on {day}?", "Booking") for day in ("Monday", "Friday"))
    assert learn(first, second, first.answer()).new == 3
    assert [item.message_id for item in assistant.inbox()] == [second.id]


@pytest.mark.parametrize(
    ("hours", "body", "messages"),
    [(1 / 3600, "Monday?", 1), (-8, "Monday?\n\nThe hall list", 1), (1, "Friday?", 2), (48, "Monday?", 2)],
)
def test_copies_with_one_id_may_differ_a_little_in_their_dates(learn, hours, body, messages):
    mail = Mail(f"{TEMPLATE}Monday?")
    assert learn(mail, replace(mail, hours=hours, body=TEMPLATE + body)).new == messages


def test_spam_that_the_owner_moves_to_the_inbox_is_listed(assistant, tmp_path):
    root, mail = make_maildir(tmp_path / "Maildir"), Mail(headers={"X-Spam-Flag": "YES"})
    make_maildir(root / ".Sent", {"cur/0": SENT.raw})
    make_maildir(root / ".Junk", {"cur/1": mail.raw})
    make_maildir(root / ".Filtered", {"cur/2": Mail("Cheap pills?", headers=mail.headers).raw})
    assert assistant.learn(root).new == 1
    (root / ".Junk/cur/1").rename(root / "cur/1")
    assistant.learn(root)
    assert listed(assistant) == [mail.id]


def received(*ages, how="ESMTP"):
    stamps = (format_datetime(NOW - timedelta(days=age)) for age in ages)
    return "".join(f"Received: by mx.example.com with {how};\n {stamp}\n" for stamp in stamps)


@pytest.mark.parametrize(
    ("days_ago", "headers", "shown"),
    [
        (365, received(0), True),
        (365, received(0, 0, 365), True),
        (-26000, received(0), True),
        (-26000, "", True),
        (365, received(0, how="POP3") + received(365), False),
        (365, received(0, 365, 365), False),
    ],
)
def test_mail_that_arrived_today_is_listed_whatever_its_date(assistant, tmp_path, days_ago, headers, shown):
    files = {"new/odd": letter("odd", days_ago=days_ago, headers=headers), "new/usual": letter("usual")}
    assistant.learn(make_maildir(tmp_path / "Maildir", files), since=NOW - timedelta(days=30))
    assert ("odd" in [item.subject for item in assistant.inbox()]) is shown


@pytest.mark.parametrize(
    ("sender", "to", "headers"),
    [
        ("Hall <sam@example.com>", ME, {}),
        (ME, "info@example.com", {"X-Mailer": "PHPMailer 6.9", "Auto-Submitted": "auto-generated"}),
        ("Contact form <no-reply@hall.example>", ME, {}),
    ],
)
def test_a_contact_forms_mail_is_the_visitors(assistant, tmp_path, sender, to, headers):
    form = Mail(
        "Could you tell me if the hall is free?", "Hall", sender, to, headers={"Reply-To": DANA} | headers
    )
    make_maildir(tmp_path / "mail/Inbox", {"cur/1": form.raw})
    assistant.learn(write_mailbox(tmp_path / "mail", [SENT]))
    assert listed(assistant) == [form.id]
    assert parse_message(assistant.draft(form.id, "It is.")).to[0].email == "dana@example.org"


@pytest.mark.parametrize("order", [("Inbox", "Sent"), ("Sent", "Inbox")])
def test_the_owners_circular_with_a_reply_address_stays_the_owners(assistant, tmp_path, order):
    circular = Mail("Can you all come?", "Party", ME, ME, headers={"Reply-To": IVO})
    for folder in order:
        raw = b"Bcc: dana@example.org\n" * (folder == "Sent") + circular.raw
        assistant.learn(make_maildir(tmp_path / folder, {"cur/1": raw}))
    status = assistant.status().accounts[0]
    assert (status.owner, status.sent, status.received) == (("sam@example.com",), 1, 0)


def series(ending, senders, **headers):
    return [
        Mail(f"Here is the {thing}.\n\n{ending}", thing, senders[n % len(senders)], hours=n, headers=headers)
        for n, thing in enumerate(THINGS)
    ]


@pytest.mark.parametrize(
    "mails",
    [
        series(
            "Allotment society, founded in 1921.\n\nPlease keep to the rules: https://example.org/rules",
            [DANA, IVO],
            **{"List-Post": "<mailto:plots@example.org>"},
        ),
        series("A garden is never so good as it will be next year.", [DANA]),
    ],
)
def test_a_repeated_ending_is_learned_in_any_order(assistant, learn, mails):
    *earlier, last = mails
    learn(*earlier[4:], folder="later")
    learn(*earlier[:4], folder="earlier")
    assert [assistant.message(mail.id).text for mail in earlier[6:]] == [
        f"Here is the {each}." for each in THINGS[6:8]
    ]
    assert assistant.message(earlier[7].id).body.strip() == earlier[7].body
    assert assistant._home.as_learned(parse_message(last.raw)).text == "Here is the estimate."
    assert learn(*earlier, folder="again").new == 0


@pytest.mark.parametrize(
    "ending",
    [
        "Is that the way that you wanted it?",
        "Please sign it and send it back today.",
        "Kind regards,\nDana of the third plot",
    ],
)
def test_a_repeated_request_or_sign_off_stays(assistant, learn, ending):
    *_, last = mails = series(ending, [DANA])
    learn(*mails)
    assert assistant.message(last.id).text == parse_message(last.raw).text


@pytest.mark.parametrize("sources", [["home", "work"], ["."]])
def test_a_blind_copy_is_answered_from_its_own_maildirs_address(tmp_path, sources):
    addresses, mails = {"home": "sam@example.com", "work": "sam@work.example"}, {}
    for name, address in addresses.items():
        mails[name] = Mail(subject=name, to="team@example.net")
        root = make_maildir(tmp_path / "mail" / name, {"cur/1": mails[name].raw})
        make_maildir(root / ".Sent", {"cur/2": replace(SENT, sender=f"Sam Rivera <{address}>").raw})
    with Assistant() as assistant:
        assistant.learn(*(tmp_path / "mail" / each for each in sources))
        drafts = {name: parse_message(assistant.draft(mail.id, "Yes.")) for name, mail in mails.items()}
    assert {name: draft.sender.email for name, draft in drafts.items()} == addresses


def test_a_failed_dmarc_check_is_stored(assistant, learn):
    learn(mail := Mail(headers={"Authentication-Results": "mx.example.com; dmarc=fail"}))
    assert assistant.message(mail.id).dmarc_failed


def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35 or later"), Assistant() as assistant:
        assistant.inbox()


def test_a_file_that_was_still_empty_when_first_seen_is_read_later(assistant, tmp_path):
    root = make_maildir(tmp_path / "Maildir", {"cur/old": letter("old"), "new/copied": b""})
    assert assistant.learn(root).skipped == {"it is empty": 1}
    (root / "new/copied").write_bytes(letter("copied"))
    assert assistant.learn(root).new == 1
