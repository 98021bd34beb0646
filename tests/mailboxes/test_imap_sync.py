import contextlib
import os
import threading
from dataclasses import replace
from datetime import timedelta
from email.message import EmailMessage

import pytest
from imap_fixtures import on_dovecot
from mailbox_tools import NOW, Ledger, arrivals, letter

from awkwardly.errors import MailboxError, MessageError
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes.imap import bodies, connection, source, survey
from awkwardly.mailboxes.imap.address import Provider
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import Arrived, CaughtUp, Filing, Flags, Gone, Refiled, Role, Skipped

WITHOUT_CONDSTORE = "protocol imap {\nimap_capability = IMAP4rev1 LITERAL+ IDLE\n}"


def read(ledger, account, **options):
    return ledger.read(account.url, login=account.login, **options)


def from_provider(account, **traits):
    source = open_source(account.url, login=account.login)
    source.connection.server = replace(source.connection.server, provider=Provider(**traits))
    return source


def test_a_first_sync_reads_all_and_changes_no_flag(account):
    account.append("INBOX", letter("unread"))
    account.append("INBOX", letter("answered"), flags=["\\Answered", "$Forwarded", "\\Seen"])
    account.append("INBOX", letter("deleted"), flags=["\\Deleted"])
    account.append("INBOX", letter("junked"), flags=["$Junk"])
    for folder in ("Sent", "Drafts", "Junk", "Archive/2020", "Projects"):
        account.append(folder, letter(folder))
    before, ledger = account.flags(), Ledger()
    read(ledger, account)
    assert ledger.filed() == {
        "unread": Filing(Role.INBOX),
        "answered": Filing(Role.INBOX, Flags.ANSWERED | Flags.FORWARDED),
        "deleted": Filing(Role.TRASH),
        "Sent": Filing(Role.SENT),
        "Archive/2020": Filing(Role.ARCHIVE),
        "Projects": Filing(Role.OTHER),
    }
    assert account.flags() == before
    with account.client() as client:
        assert client.folder_status("INBOX")[b"RECENT"] == 4


@pytest.fixture
def without_condstore(start_dovecot):
    return start_dovecot(extra=WITHOUT_CONDSTORE)


@pytest.mark.parametrize("server", ["dovecot", "without_condstore", "cyrus_server"], indirect=True)
def test_only_changes_come_the_next_time(account):
    ledger = Ledger()
    account.append("INBOX", letter("one"), letter("two"), letter("three"))
    account.append("Old", letter("old"))
    read(ledger, account)
    assert read(ledger, account) == []  # although "UID 4:*" would give the third

    with account.client("INBOX") as client:
        client.add_flags([1], ["\\Answered"])
    assert [(type(each), each.filing.flags) for each in read(ledger, account)] == [(Refiled, Flags.ANSWERED)]

    account.append("INBOX", letter("four"))
    with account.client("INBOX") as client:  # the count stays at three
        client.add_flags([2], ["\\Deleted"])
        client.expunge()
        client.delete_folder("Old")
    assert arrivals(read(ledger, account)) == ["four"]
    assert set(ledger.filed()) == {"one", "three", "four"}

    with account.client("INBOX") as client:
        client.add_flags([1, 3, 4], ["\\Deleted"])
        client.expunge()
    read(ledger, account)
    assert ledger.filed() == {}


def test_mail_that_was_taken_for_junk_is_read_once_it_is_not(account):
    account.append("INBOX", letter("good"), flags=["Junk"])
    ledger = Ledger()
    assert arrivals(read(ledger, account)) == []
    with account.client("INBOX") as client:
        client.set_flags([1], ["NonJunk"])
    assert arrivals(read(ledger, account)) == ["good"]


def test_german_folder_names_without_special_use(start_dovecot):
    account, ledger = start_dovecot(folders={}).account(), Ledger()
    for name, folder in enumerate(["Gesendete Elemente", "Entwürfe", "Gelöschte Elemente", "Junk-E-Mail"]):
        account.append(folder, letter(name))
    account.append('Büro "A" & Co', letter("own"))
    read(ledger, account)
    assert ledger.filed() == {"0": Filing(Role.SENT), "2": Filing(Role.TRASH), "own": Filing(Role.OTHER)}


def test_special_use_names_what_no_word_list_knows(start_dovecot):
    account = start_dovecot(folders={"Imetumwa": "\\Sent", "Zote": "\\All"}).account()
    account.append("Imetumwa", letter("sent"))
    account.append("Zote", letter("sent again"))
    ledger = Ledger()
    read(ledger, account)
    assert ledger.filed() == {"sent": Filing(Role.SENT)}


@on_dovecot
def test_a_new_uidvalidity_gives_the_folder_anew(account):
    account.append("INBOX", letter("one"), letter("two"))
    ledger = Ledger()
    read(ledger, account)
    account.renumber("INBOX")
    changes = read(ledger, account)
    assert changes[0] == Gone("INBOX")
    assert sorted(arrivals(changes)) == ["one", "two"]
    assert sorted(ledger.copies("INBOX")) == ["42:1", "42:2"]


def test_newest_first_with_a_signal_after_ninety_days(account):
    for folder, days in [("INBOX", 400), ("Sent", 2), ("INBOX", 1), ("Sent", 200), ("INBOX", 30)]:
        account.append(folder, letter(days), when=NOW - timedelta(days=days))
    changes = read(Ledger(), account)
    signal = changes.index(CaughtUp())
    assert (arrivals(changes[:signal]), arrivals(changes[signal:])) == (["1", "30", "2"], ["200", "400"])
    assert changes[0].received == (NOW - timedelta(days=1)).timestamp()


def test_since_bounds_the_sync_and_can_be_widened(account):
    for days in (1, 400):
        account.append("INBOX", letter(days), when=NOW - timedelta(days=days))
    account.append("INBOX", letter("moved here today", days_ago=500))
    ledger = Ledger()
    assert arrivals(read(ledger, account, since=NOW - timedelta(days=30))) == ["1"]
    assert read(ledger, account, since=NOW - timedelta(days=30)) == []
    assert arrivals(read(ledger, account)) == ["moved here today", "400"]


def test_an_interrupted_sync_resumes(account, monkeypatch):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(survey, "_PAGE", 4)
    account.append("INBOX", *map(letter, range(9)))
    ledger = Ledger()
    for change in open_source(account.url, login=account.login).changes(ledger):
        ledger.note(change)
        if len(ledger.raws) == 5:
            break
    assert len(read(ledger, account)) == 4
    assert len(ledger.filed()) == 9


def test_a_server_restart_during_sync_loses_and_repeats_nothing(start_dovecot, monkeypatch):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 3)
    server = start_dovecot()
    account, ledger, changes = server.account(), Ledger(), []
    account.append("INBOX", *map(letter, range(9)))
    for change in open_source(account.url, login=account.login).changes(ledger):
        changes.append(ledger.note(change))
        if isinstance(change, Arrived) and len(ledger.raws) == 2:
            server.stop()
            threading.Timer(0.2, server.start).start()
    assert sorted(arrivals(changes)) == list("012345678")
    assert not any(isinstance(change, Skipped) for change in changes)


def test_a_server_that_stays_down_is_one_line_and_the_next_run_resumes(start_dovecot, monkeypatch):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(connection, "_PAUSES", (0, 0))
    server = start_dovecot()
    account, ledger = server.account(), Ledger()
    account.append("INBOX", *map(letter, range(5)))
    with pytest.raises(MailboxError, match="cannot reach imaps://"):
        for change in open_source(account.url, login=account.login).changes(ledger):
            if isinstance(ledger.note(change), Arrived):
                server.stop()
    server.start()
    assert len(arrivals(read(ledger, account))) == 3


@pytest.mark.parametrize("manner", ["disconnect-immediately", "no-after"])
def test_one_unfetchable_message_blocks_no_other(start_dovecot, monkeypatch, manner):
    account, ledger = start_dovecot(extra=f"imap_fetch_failure = {manner}").account(), Ledger()
    account.append("INBOX", *map(letter, range(5)))
    broken = next(
        path for path in account.path.glob("*/*") if path.is_file() and b"Subject: 2" in path.read_bytes()
    )
    broken.chmod(0)
    changes = read(ledger, account)
    assert sorted(arrivals(changes)) == list("0134")
    assert [each for each in changes if isinstance(each, Skipped)] == [
        Skipped("INBOX, UID 3", "a message that the server would not give")
    ]
    broken.chmod(0o600)
    monkeypatch.setattr(survey, "_RETRY_SECONDS", -1)
    assert arrivals(read(ledger, account)) == ["2"]


def test_a_server_that_gives_nothing_is_not_asked_for_each_message(start_dovecot, monkeypatch):
    monkeypatch.setattr(source, "_MOST_FAILURES", 5)
    account = start_dovecot(extra="imap_fetch_failure = no-after").account()
    account.append("INBOX", *map(letter, range(20)))
    for path in [*account.path.glob("new/*"), *account.path.glob("cur/*")]:
        path.chmod(0)
    with pytest.raises(MailboxError, match="gives no mail just now"):
        read(Ledger(), account)


def test_attachments_stay_on_the_server_and_their_names_come(account):
    inner = EmailMessage()
    inner["From"], inner["Subject"] = "eli@example.net", "Quote"
    inner.set_content("Here is our quote.")
    inner.add_attachment(os.urandom(200_000), "image", "png", filename="scan.png")
    outer = EmailMessage()
    outer["From"], outer["Subject"] = "dana@example.org", "Plans"
    outer.set_content("Könntest du das prüfen?")
    outer.add_alternative("<p>Könntest du das prüfen?</p>", subtype="html")
    outer.add_attachment(os.urandom(500_000), "application", "pdf", filename="Pläne.pdf")
    outer.add_attachment("a,b\n" * 50_000, subtype="csv", filename="figures.csv")
    outer.add_attachment(inner)
    account.append("INBOX", outer.as_bytes())
    (arrived,) = read(Ledger(), account)
    assert len(arrived.raw) < 2000
    assert parse_message(arrived.raw) == parse_message(account.messages("INBOX")[1][0])
    assert "Pläne.pdf" in parse_message(arrived.raw).attachments
    assert account.flags() == {1: set()}


def test_public_mail_reads_the_same_without_its_attachments(account, data, monkeypatch):
    monkeypatch.setattr(bodies, "WHOLE_BYTES", 0)
    found = [
        each for name in ("mikel-mail", "mimekit") for each in Ledger().read(data / "mail-fixtures" / name)
    ]
    with account.client() as client:
        for raw in (each.raw for each in found if isinstance(each, Arrived)):
            with contextlib.suppress(client.Error):  # Cyrus takes no message with a broken header
                client.append("INBOX", raw)
    whole, compared = account.messages("INBOX"), 0
    for change in read(Ledger(), account):
        try:
            expected = parse_message(whole[int(change.key.split(":")[1])][0])
        except MessageError:
            continue
        assert parse_message(change.raw) == expected
        compared += 1
    assert compared > 100


def test_a_daily_limit_stops_old_mail_and_lets_new_mail_through(account, monkeypatch):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 1)
    for days in range(100, 110):
        account.append("INBOX", letter(days, "x" * 8500), when=NOW - timedelta(days=days))
    ledger = Ledger()

    def today():
        return [ledger.note(change) for change in from_provider(account, daily_bytes=56_000).changes(ledger)]

    changes = today()
    assert arrivals(changes) == ["100", "101", "102", "103", "104"]
    assert any(isinstance(each, Skipped) and "tomorrow" in each.reason for each in changes)
    account.append("INBOX", letter("new"))
    assert arrivals(today()) == ["new"]
    tomorrow = source.time.time() + 26 * 3600
    monkeypatch.setattr(source.time, "time", lambda: tomorrow)
    assert arrivals(today()) == ["105", "106", "107", "108", "109"]


def test_a_folder_cut_off_by_its_provider_is_named(account):
    account.append("INBOX", *map(letter, range(3)))
    changes = list(from_provider(account, folder_limit=3).changes(Ledger()))
    assert Skipped("INBOX", "older mail, since the provider shows only 3 messages a folder") in changes
    assert len(arrivals(changes)) == 3
