"""What large providers are reported to do, played in front of Dovecot."""

import time
from dataclasses import replace
from datetime import timedelta

import pytest
from dovecot import PASSWORD
from fronts import Exchange, Front, Yahoo
from gmail_front import ALL_MAIL, FOLDERS, Gmail
from mailbox_tools import NOW, Ledger, arrivals, letter

from awkwardly.mailboxes.imap import source, survey
from awkwardly.mailboxes.imap.address import Provider
from awkwardly.mailboxes.login import Login
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.source import Flags, Gone, Mark, OfflineError, RefusedError, Skipped

BANDWIDTH = "Account exceeded command or bandwidth limits. (Failure)"


def read(ledger, account, login=None, **traits):
    opened = open_source(account.url, login=login or account.login)
    opened.connection.server = replace(opened.connection.server, provider=Provider(**traits))
    return [ledger.note(change) for change in opened.changes(ledger)]


def expunge(account, folder, *uids):
    with account.client(folder) as client:
        client.delete_messages(uids)
        client.expunge()


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on by some seconds."""
    return lambda seconds: monkeypatch.setattr(time, "time", lambda now=time.time: now() + seconds)


@pytest.mark.parametrize(
    "notice",
    [
        "TAG OK [MESSAGELIMIT {limit} {lowest}] partial results",
        "TAG OK [MESSAGELIMIT {limit}] partial results",
        "* NO [MESSAGELIMIT {limit} {lowest}] partial results\r\nTAG OK [EXPUNGEISSUED] done",
        "TAG OK done",
    ],
)
def test_yahoo_gives_all_its_mail_and_each_later_change(behind, notice):
    account, ledger = behind(Yahoo(notice)), Ledger()
    account.append("INBOX", *map(letter, range(8)), flags=["\\Flagged"])
    assert sorted(arrivals(read(ledger, account))) == list("01234567")
    account.append("INBOX", letter("new"))
    assert arrivals(read(ledger, account)) == ["new"]
    with account.client("INBOX") as client:
        client.add_flags([1], ["\\Answered"])
    expunge(account, "INBOX", 2)
    read(ledger, account)
    assert set(ledger.filed()) == {*"0234567", "new"}
    assert ledger.filed()["0"].flags == Flags.ANSWERED | Flags.STARRED
    with open_source(account.url, login=account.login).writer() as writer:
        assert len(writer.marked(Mark.FLAG)) == 7


def test_an_answer_that_is_cut_to_nothing_loses_no_mail(behind):
    account, ledger = behind(front := Front()), Ledger()
    account.append("INBOX", letter("one"))
    front.answer("UID FETCH", "TAG OK [MESSAGELIMIT 1000] partial results", times=1)
    assert [each.where for each in read(ledger, account) if isinstance(each, Skipped)] == ["INBOX"]
    assert arrivals(read(ledger, account)) == ["one"]


def test_mail_that_slides_out_of_yahoos_window_is_not_taken_for_deleted(behind):
    account, ledger = behind(Yahoo()), Ledger()
    account.append("INBOX", *map(letter, range(4)))
    read(ledger, account, folder_limit=4)
    account.append("INBOX", letter(4), letter(5))
    expunge(account, "INBOX", 1, 3)  # the first stands for the one that is no longer shown
    read(ledger, account, folder_limit=4)
    assert set(ledger.filed()) == set("01345")


def test_a_server_that_announces_condstore_and_refuses_it_is_listed_whole(behind):
    account, ledger = behind(front := Front()), Ledger()
    front.answer("CHANGEDSINCE", "TAG BAD no")
    for name in ("one", "two"):
        account.append("INBOX", letter(name))
        assert arrivals(read(ledger, account)) == [name]
    assert front.count("CHANGEDSINCE") == 1


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        (["TAG NO [ALERT] Application-specific password required"], "Application-specific password"),
        (["* NO [WEBALERT https://example.com/a] Web login required", "TAG NO No"], "https://example.com/a"),
        (["TAG NO [EXPIRED] That password \x1b[2Jis too old"], "is too old"),
    ],
)
def test_a_refusal_shows_the_servers_alert(behind, lines, shown):
    account = behind(front := Front())
    front.answer("AUTHENTICATE", *lines)
    with pytest.raises(RefusedError, match=f"refused the password .* It says: .*{shown}") as caught:
        read(Ledger(), account)
    assert str(caught.value).isprintable()


def test_an_alert_after_signing_in_is_shown_once(behind, caplog):
    account = behind(front := Front())
    front.answer(
        "NAMESPACE", '* NAMESPACE (("" "/")) NIL NIL', "* OK [ALERT] Mailbox is 95% full", "TAG OK Done"
    )
    for _ in range(2):
        read(Ledger(), account)
    assert caplog.messages == ["127.0.0.1 says: [ALERT] Mailbox is 95% full"]


@pytest.mark.parametrize(
    ("command", "line", "explanation"),
    [
        ("AUTHENTICATE", "TAG NO [SERVERBUG] AUTHENTICATE Server error", "no sign-in just now.*Server error"),
        ("AUTHENTICATE", "TAG NO [UNAVAILABLE] Backend down", "no sign-in just now"),
        ("AUTHENTICATE", "TAG NO Please try again later", "no sign-in just now"),
        ("AUTHENTICATE", "TAG NO [ALERT] Too many simultaneous connections.", "Too many simultaneous"),
        ("AUTHENTICATE", "TAG NO User is authenticated but not connected.", "IMAP is switched on"),
        ("NAMESPACE", "TAG BAD User is authenticated but not connected.", "IMAP is switched on"),
        ("AUTHENTICATE", f"TAG NO [ALERT] {BANDWIDTH}", "lock ends by itself"),
        ("UID FETCH", f"* BYE [OVERQUOTA] {BANDWIDTH}", "lock ends by itself"),
    ],
)
def test_a_servers_trouble_is_no_wrong_password_and_it_is_left_alone_meanwhile(
    behind, keyring_passwords, later, command, line, explanation
):
    account = behind(front := Front())
    account.append("INBOX", letter("hello"))
    keyring_passwords[account.url] = PASSWORD
    login = Login(prompt=pytest.fail)
    front.answer(command, line, times=1)
    for _ in range(2):
        with pytest.raises(OfflineError, match=explanation):
            read(Ledger(), account, login)
    assert front.count("AUTHENTICATE") == 1
    later(3600)
    assert arrivals(read(Ledger(), account, login)) == ["hello"]


@pytest.mark.parametrize("status", ["NO", "BAD"])
def test_nothing_is_sent_during_microsofts_backoff_and_no_message_is_blamed(behind, later, status):
    account, ledger = behind(front := Exchange()), Ledger()
    account.append("INBOX", *map(letter, range(6)))
    front.answer("BODY.PEEK", f"TAG {status} {Exchange.THROTTLED.format(299910)}", times=1)
    for _ in range(2):
        with pytest.raises(OfflineError, match="a pause of 5 minutes"):
            read(ledger, account)
        assert "BODY.PEEK" in front.commands[-1] and front.count("BODY.PEEK") == 1
        later(151)
    assert len(arrivals(read(ledger, account))) == 6


def test_at_a_terminal_learn_sits_out_the_backoff(behind, monkeypatch, caplog):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 2)
    account = behind(front := Exchange())
    account.append("INBOX", *map(letter, range(6)))
    front.answer("BODY.PEEK", f"TAG NO {Exchange.THROTTLED.format(200)}", after=1, times=2)
    changes = read(Ledger(), account, replace(account.login, prompt=pytest.fail))
    assert sorted(arrivals(changes)) == list("012345")
    assert caplog.text.count("asks for a pause of 1 s") == 2


@pytest.mark.parametrize(
    ("front", "passed_over", "own"),
    [
        (Exchange, ["Kalender", "Kalender/Geburtstage", "Kontakte", "Aufgaben"], ["Projekte", "Contacts"]),
        (Exchange, ["Calendrier", "Contacts", "Tâches"], ["Agenda"]),
        (Exchange, ["予定表", "連絡先"], ["Notes"]),
        (Exchange, ["Notes"], ["Agenda"]),
        (Front, [], ["Calendar", "Contacts"]),
    ],
)
def test_exchanges_calendar_and_contacts_are_passed_over_in_its_own_language(behind, front, passed_over, own):
    account = behind(front())
    for folder in (*passed_over, *own):
        account.append(folder, letter(folder))
    assert sorted(arrivals(read(Ledger(), account))) == sorted(own)


@pytest.fixture
def gmail(start_dovecot):
    account, front = start_dovecot(folders=FOLDERS, tls=False).account(), Gmail()
    with account.client() as client:
        old = NOW - timedelta(days=200)
        client.multiappend(ALL_MAIL, [{"msg": letter(number), "date": old} for number in range(300)])
    with front.before(account) as account.url:
        yield account, front


def test_deletions_in_all_mail_are_found_without_listing_it(gmail, monkeypatch):
    monkeypatch.setattr(survey, "_FIRST_SEARCH", 10)
    (account, front), ledger = gmail, Ledger()
    read(ledger, account)
    for uids, searches in [((299,), 1), ((1, 150, 300), 3)]:
        expunge(account, ALL_MAIL, *uids)
        account.append(ALL_MAIL, letter("new"))
        front.commands.clear()
        front.sent = 0
        gone = [int(each.key.split(":")[1]) for each in read(ledger, account) if isinstance(each, Gone)]
        assert sorted(gone) == list(uids)
        assert front.count("UID SEARCH") == searches and front.sent < 5000  # a listing takes 14,000 bytes


def test_listings_count_as_gmails_daily_bytes_and_are_not_repeated_at_the_limit(gmail, monkeypatch, later):
    monkeypatch.setattr(source, "BATCH_MESSAGES", 20)
    (account, front), ledger = gmail, Ledger()
    first = read(ledger, account, daily_bytes=90_000)
    assert 0 < len(arrivals(first)) < 300 and front.sent < 90_000
    account.append(ALL_MAIL, letter("new"), flags=["L_Inbox"])
    front.sent = 0
    second = read(ledger, account, daily_bytes=90_000)
    assert arrivals(second) == ["new"] and front.sent < 4000
    for changes in (first, second):
        assert ["tomorrow" in each.reason for each in changes if isinstance(each, Skipped)] == [True]
    later(26 * 3600)
    read(ledger, account, daily_bytes=150_000)
    assert len(ledger.filed()) == 301
