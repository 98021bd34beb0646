"""A change to the parser reaches stored mail, and all that the owner did survives it."""

import os
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from invented import IVO, ME, Mail, write_mailbox
from mailbox_tools import letter, make_maildir

from awkwardly import Assistant
from awkwardly.mail import parse
from awkwardly.mail.message import Address
from awkwardly.mailboxes.copies import digest
from awkwardly.mailboxes.source import Mark
from awkwardly.store import corrections
from awkwardly.sync import pending
from awkwardly.watching.watch import Orders, undo, watch

WATCHED = Path(__file__).parents[1] / "stores/format-1-watched.tar.xz"
WATCHED_AT = "/tmp/sam-watched/Maildir"


@pytest.fixture
def new_parser(monkeypatch):
    """Installs a parser that finds other words and another sender in every message, so that every key changes."""

    def changed(raw):
        message = parse.parse_message(raw)
        sender = message.sender
        if "sam" not in sender.email:
            sender = Address(f"real.{sender.email}", sender.name)
        return replace(message, text=f"Now: {message.text}", body=f"Now: {message.body}", sender=sender)

    def install():
        monkeypatch.setattr(parse, "VERSION", parse.VERSION + 1)
        monkeypatch.setattr(pending, "parse_message", changed)
        monkeypatch.setattr(pending.pool, "cores", lambda: 1)  # A helper process would have the real parser.

    return install


@pytest.fixture
def watched(tmp_path):
    """The home and the Maildir that 0.1.1 left, moved to a temporary folder."""
    with tarfile.open(WATCHED) as tar:
        tar.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    maildir = str(tmp_path.resolve() / "Maildir")
    with closing(sqlite3.connect(tmp_path / "home/awkwardly.db")) as sql, sql:
        assert sql.execute("PRAGMA user_version").fetchone() == (1,)
        sql.execute("UPDATE sources SET location = ?", (maildir,))
        names = [digest(each.encode()) for each in (WATCHED_AT, maildir)]
        sql.execute("UPDATE shelf SET topic = replace(topic, ?, ?)", names)
    with Assistant(tmp_path / "home") as assistant:
        yield assistant
        assert assistant.check() == []


def test_a_store_of_0_1_1_keeps_everything_through_a_parser_change(watched, new_parser, tmp_path):
    ids = {item.message_id: item.id for item in watched.inbox()}
    assert ids.keys() == {"open@example.org", "chosen@example.org", "added@example.org"}
    files = set((tmp_path / "Maildir").rglob("*"))
    new_parser()
    learned = watched.learn()

    assert (learned.new, learned.duplicates, learned.read_again) == (0, 0, 4)
    assert {item.message_id: item.id for item in watched.inbox()} == ids
    assert watched.item("open@example.org").preview.startswith("Now: ")
    assert watched.message("added@example.org").text == "Is the hall free on Monday?"  # It has no source.
    assert watched.status().accounts[0].dismissed == 1
    with watched._home.reading() as sql:
        assert [each.act for each in corrections.chosen(sql, 1).values()] == ["done"]
    assert "secret@example.net" not in {each.message_id for each in watched.outcomes()}
    watched.close()
    assert not any(b"walnut" in path.read_bytes() for path in (tmp_path / "home").iterdir())

    events = watch(watched, orders=Orders((Mark.FLAG,), drafts=True), once=True)
    assert {event.event for event in events} == {"judged"}
    assert set((tmp_path / "Maildir").rglob("*")) == files
    assert sorted(event.event for event in undo(watched)) == ["undraft", "undraft", "unflag", "unflag"]
    assert watched.learn().read_again == 0


def test_a_new_copy_of_what_0_1_1_stored_is_no_new_message(watched, new_parser, tmp_path):
    new_parser()
    (moved,) = (tmp_path / "Maildir/cur").glob("open@*")
    moved.rename(moved.with_name("another-name:2,S"))
    assert watched.learn().new == 0


@pytest.mark.parametrize("form", ["mbox", "maildir", "eml"])
def test_every_form_of_mail_is_read_again_once(assistant, new_parser, tmp_path, form):
    asked = Mail()
    mails, folder = (
        [asked, asked.answer(), Mail("Lunch?", "Lunch", headers={"Date": None})],
        tmp_path / "mail",
    )
    if form == "mbox":
        write_mailbox(folder, mails)
    else:
        make_maildir(folder) if form == "maildir" else (folder / "cur.d").mkdir(parents=True)
        for number, mail in enumerate(mails):
            (folder / ("cur" if form == "maildir" else "cur.d") / f"{number}.eml").write_bytes(mail.raw)
    for path in folder.rglob("*"):  # Files that were written just now would be looked at again anyway.
        os.utime(path, (1e9, 1e9))
    assistant.learn(folder)
    before = assistant.outcomes()
    new_parser()
    assert [(each.new, each.read_again) for each in (assistant.learn(), assistant.learn())] == [
        (0, 3),
        (0, 0),
    ]
    assert assistant.outcomes() == before
    assert all(assistant.message(mail.id).text.startswith("Now: ") for mail in mails)


def test_an_account_is_read_again_and_what_has_left_it_still_counts(assistant, account, new_parser):
    account.append("INBOX", letter("gone"), letter("kept"))
    assistant.learn(account.url, login=account.login)
    with account.client("INBOX") as client:
        client.delete_messages([min(account.messages("INBOX"))])
        client.expunge()
    new_parser()
    assert [(each.new, each.read_again) for each in (assistant.learn(), assistant.learn())] == [
        (0, 1),
        (0, 0),
    ]
    assert [item.preview for item in assistant.inbox()] == ["Now: Hello."]
    assert "gone@example.org" in [each.message_id for each in assistant.outcomes()]


def test_copies_are_still_one_message_under_a_new_parser(assistant, learn, new_parser, tmp_path):
    mail = Mail(headers={"Message-ID": None})
    learn(mail, folder="first")
    new_parser()
    assert learn(mail, folder="second").new == 0
    assert learn(replace(mail, headers={}), folder="third").new == 0
    assert assistant.learn().new == 0 and len(assistant.outcomes()) == 1


def test_a_forgotten_message_stays_out_when_a_new_parser_finds_another_sender(assistant, learn, new_parser):
    before, after = Mail(sender=IVO), Mail(subject="Later", sender=IVO)
    learn(Mail(sender=ME), before)
    assistant.forget("ivo@example.net")
    learn(Mail(sender=ME), before, after)
    new_parser()
    assistant.learn()
    learn(before, folder="copy")
    assert assistant.outcomes() == []
