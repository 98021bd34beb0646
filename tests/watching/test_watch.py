import contextlib
import itertools
import json
import queue
import re
import shutil
import subprocess
import sys
import threading

import pytest
from gmail_front import ALL_MAIL, FOLDERS, gmail_front
from imap_fixtures import on_both_servers
from mailbox_tools import ME, as_mbox, letter, make_maildir

from awkwardly import Assistant
from awkwardly.errors import InputError, MailboxError
from awkwardly.mail.parse import parse_message
from awkwardly.mailboxes import maildir_writing
from awkwardly.mailboxes.imap import connection, idle
from awkwardly.mailboxes.source import Mark
from awkwardly.watching import written
from awkwardly.watching.events import Orders
from awkwardly.watching.watch import undo, watch

TAG, FLAG, DRAFTS = Orders((Mark.TAG,)), Orders((Mark.FLAG,)), Orders(drafts=True)
EVERYTHING = Orders((Mark.TAG, Mark.FLAG), drafts=True)


def question(name, **options):
    return letter(
        name, f"Hi,\n\nCould you send me the {name} figures by Friday?\n\nThanks,\nDana\n", **options
    )


def under(subject, raw):
    return re.sub(rb"(?m)^Subject: .*", f"Subject: {subject}".encode(), raw)


def newsletter():
    headers = "List-Unsubscribe: <https://example.net/u>\nPrecedence: bulk\n"
    return letter("news", "Our spring sale is on.\n", sender="no-reply@example.net", headers=headers)


def answer(name):
    headers = f"In-Reply-To: <{name}@example.org>\n"
    return letter(
        f"Re-{name}", "Here they are.\n", sender=ME, to="dana@example.org", days_ago=0, headers=headers
    )


@pytest.fixture
def assistant(home):
    with Assistant(home, me=[ME]) as opened:
        yield opened


@pytest.fixture
def account(account):
    account.append("INBOX", question("budget"), newsletter())
    return account


@pytest.fixture
def once(assistant, account):
    """Catches up, and gives the kinds of change that were made."""

    def run(orders):
        events = watch(assistant, [account.url], orders, login=account.login, once=True)
        return [event.event for event in events if event.event != "judged"]

    return run


def drafts(account):
    return [parse_message(raw) for raw, _ in account.messages("Drafts").values()]


def everything_in(account):
    return {folder: account.messages(folder) for folder in ("INBOX", "Drafts", "Archive", "Junk")}


def move(account, uid, folder):
    with account.client("INBOX") as client:
        client.move([uid], folder)


def deliver(maildir, name, raw):
    """As a mail server does it, so that no reader sees half a file."""
    (maildir / "tmp" / name).write_bytes(raw)
    (maildir / "tmp" / name).rename(maildir / "new" / name)


@contextlib.contextmanager
def following(assistant, location, orders, **options):
    """Watches in a thread, and gives a function that waits for an event."""
    events, stop = queue.SimpleQueue(), threading.Event()

    def run():
        try:
            for event in watch(assistant, [location], orders, stop=stop, **options):
                events.put(event)
        except Exception as error:
            events.put(error)

    def wait_for(kind, text=""):
        while True:
            event = events.get(timeout=30)
            if isinstance(event, Exception):
                raise event
            if event.event == kind and text in event.text:
                return event

    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait_for("watching")
        yield wait_for
    finally:
        stop.set()
        thread.join()


def test_by_default_and_in_a_dry_run_nothing_is_written(account, once):
    before = everything_in(account)
    assert once(Orders()) == []
    assert once(Orders(dry_run=True)) == ["tag", "draft"]
    assert everything_in(account) == before
    assert once(TAG) == ["tag"]


@on_both_servers
def test_marks_and_a_draft_come_once_and_go_with_the_answer(account, once, assistant):
    assert once(EVERYTHING) == ["tag", "flag", "draft"]
    assert once(EVERYTHING) == []
    assert account.flags() == {1: {"awkwardly", "\\Flagged"}, 2: set()}
    (draft,), (item,) = drafts(account), assistant.inbox(only_needed=True)
    assert draft.in_reply_to == "budget@example.org"
    assert len(item.suggestions) > 1 and {each.text for each in item.suggestions} <= set(
        draft.body.splitlines()
    )
    account.append("Sent", answer("budget"))
    assert once(EVERYTHING) == ["untag", "unflag", "undraft"]
    assert account.flags() == {1: set(), 2: set()} and not drafts(account)


@on_both_servers
def test_a_removed_tag_is_a_dismissal(account, once, assistant):
    once(EVERYTHING)
    with account.client("INBOX") as client:
        client.remove_flags([1], ["awkwardly"])
    assert once(EVERYTHING) == ["dismiss", "unflag", "undraft"]
    assert once(EVERYTHING) == []
    assert assistant.status().accounts[0].dismissed == 1
    assert account.flags()[1] == set()


def test_a_tag_lost_in_a_servers_rebuild_is_no_dismissal(account, once, assistant):
    once(Orders((Mark.TAG,), drafts=True))
    with account.client("INBOX") as client:
        client.remove_flags([1], ["awkwardly"])
    account.renumber("INBOX")
    account.renumber("Drafts")
    assert once(Orders((Mark.TAG,), drafts=True)) == ["tag"]
    status = assistant.status().accounts[0]
    assert (status.received, status.dismissed, len(drafts(account))) == (2, 0, 1)


def test_an_archived_message_loses_its_tag_and_an_old_one_keeps_it(account, once, home):
    account.append("INBOX", question("travel", days_ago=5))
    assert once(TAG) == ["tag", "tag"]
    move(account, 1, "Archive")
    (home / "config.toml").write_text("days = 3\n")
    assert once(TAG) == ["untag"]
    assert (account.flags("Archive"), account.flags()[3]) == ({1: set()}, {"awkwardly"})


def test_the_owners_own_flag_is_left_alone(account, once):
    with account.client("INBOX") as client:
        client.add_flags([1], ["\\Flagged"])
    assert once(FLAG) == []
    account.append("Sent", answer("budget"))
    assert once(FLAG) == []
    assert account.flags()[1] == {"\\Flagged"}


def test_a_thread_has_one_draft_which_follows_its_latest_question(account, once):
    once(DRAFTS)
    final = question("final", days_ago=0.5, headers="References: <budget@example.org>\n")
    account.append("INBOX", under("Re: budget", final))
    assert once(DRAFTS) == ["draft"]
    assert [draft.in_reply_to for draft in drafts(account)] == ["final@example.org"]


def test_a_draft_that_gave_way_to_a_later_one_returns(account, once):
    once(DRAFTS)
    tent = {
        "sender": "Bob <bob@example.net>",
        "days_ago": 0.5,
        "headers": "In-Reply-To: <budget@example.org>\n",
    }
    account.append("INBOX", under("Re: budget", letter("tent", "Can you lend me a tent?\n", **tent)))
    once(DRAFTS)
    assert [draft.in_reply_to for draft in drafts(account)] == ["tent@example.org"]
    move(account, 3, "Archive")
    assert once(DRAFTS) == ["undraft", "draft"]
    assert [draft.in_reply_to for draft in drafts(account)] == ["budget@example.org"]


def test_each_row_of_a_thread_keeps_its_draft(account, once):
    once(DRAFTS)
    other = {"sender": "Bob <bob@example.net>", "headers": "In-Reply-To: <budget@example.org>\n"}
    account.append("INBOX", letter("camping", "Can you lend me a tent?\n", days_ago=0.5, **other))
    assert once(DRAFTS) == ["draft"]
    assert once(DRAFTS) == []
    assert [draft.to[0].email for draft in drafts(account)] == ["dana@example.org", "bob@example.net"]


def test_the_tag_and_the_draft_go_when_a_message_turns_out_to_be_a_scam(account, once):
    account.append("INBOX", question("client", sender="Dora Finch <dora@larkfie1d.example>"))
    once(EVERYTHING)
    assert len(drafts(account)) == 2
    account.append("Sent", letter("hello", sender=ME, to="Dora Finch <dora@larkfield.example>", days_ago=3))
    assert once(EVERYTHING) == ["untag", "unflag", "undraft"]
    assert [draft.to[0].email for draft in drafts(account)] == ["dana@example.org"]


@pytest.mark.parametrize("watch_between", [False, True])
def test_no_draft_awaits_somebody_whose_follow_up_is_a_scam(account, once, watch_between):
    sender = "Ann Moss <ann.moss77@gmail.com>"
    account.append("INBOX", letter("favour", "Are you available?\n", sender=sender))
    if watch_between:
        assert once(DRAFTS) == ["draft", "draft"]
    words = "I need you to buy five gift cards and send me the codes. I am in a meeting and cannot talk.\n"
    scam = letter("cards", words, sender=sender, days_ago=0.5, headers="In-Reply-To: <favour@example.org>\n")
    account.append("INBOX", under("Re: favour", scam))
    once(DRAFTS)
    assert once(DRAFTS) == []
    assert [draft.to[0].email for draft in drafts(account)] == ["dana@example.org"]


def test_mail_that_is_moved_among_many_folders_is_not_taken_for_deleted(account, assistant):
    for number in range(9):
        account.append(f"Project {number}")
    with following(assistant, account.url, DRAFTS, login=account.login) as wait_for:
        with Assistant(assistant.home) as web:
            web.keep_draft("budget@example.org", "Words that I typed.")
        move(account, 1, "Project 3")
        account.append("INBOX", question("later"))
        wait_for("draft", "later")
    assert [draft.text for draft in assistant.kept_drafts()] == ["Words that I typed."]
    assert [draft.subject for draft in drafts(account)] == ["Re: budget", "Re: later"]


def test_a_source_is_not_watched_as_another_accounts(home, tmp_path):
    maildir = make_maildir(tmp_path / "INBOX", {"new/1": question("budget")})
    with Assistant(home, me=[ME], account="private") as private, Assistant(home, account="work") as work:
        private.learn(maildir)
        with pytest.raises(InputError, match="belongs to the account private"):
            list(watch(work, [maildir], DRAFTS, once=True))
        assert work.sources() == []


@on_both_servers
def test_an_edited_draft_survives_everything_and_gets_no_twin(account, once, assistant):
    once(DRAFTS)
    edited = account.messages("Drafts")[1][0].replace(b"\r\n\r\n", b"\r\n\r\nOne more thing.\r\n", 1)
    with account.client("Drafts") as client:
        client.append("Drafts", edited)
        client.delete_messages([1])
        client.expunge()
    account.append("INBOX", question("final", days_ago=0.5, headers="References: <budget@example.org>\n"))
    assert once(DRAFTS) == []
    account.append("Sent", answer("final"))
    assert once(DRAFTS) == [] == list(undo(assistant))
    assert [raw for raw, _ in account.messages("Drafts").values()] == [edited]


def test_a_draft_that_was_thrown_away_does_not_come_back(account, once):
    once(DRAFTS)
    with account.client("Drafts") as client:
        client.delete_messages([1])
        client.expunge()
    assert once(DRAFTS) == [] == drafts(account)


def test_a_draft_that_the_owner_asked_for_is_not_replaced(account, once, assistant):
    once(Orders())
    (item,) = assistant.inbox(only_needed=True)
    assistant.save_draft(item.id, assistant.draft(item.id, 2))
    assert once(DRAFTS) == []
    assert [draft.text for draft in drafts(account)] == [assistant.letter(item.id, 2)]


def test_a_typed_draft_is_never_replaced_undone_or_doubled(account, once, assistant):
    once(DRAFTS)
    (item,) = assistant.inbox(only_needed=True)
    for reply in (1, "On Friday, then.", "On Friday, then.", 1, 2):
        assistant.save_draft(item.id, assistant.draft(item.id, reply))
    assert [draft.text for draft in drafts(account)] == ["On Friday, then.", assistant.letter(item.id, 2)]
    list(undo(assistant))
    assert [draft.text for draft in drafts(account)] == ["On Friday, then."]


@on_both_servers
def test_undo_removes_what_was_written_wherever_it_went_and_nothing_else(account, once, assistant):
    account.append("INBOX", question("travel"), question("rent"))
    account.append("INBOX", question("theirs"), flags=["\\Flagged", "work"])
    account.append("Drafts", letter("their draft"))
    account.append("Drafts", letter("their deleted draft"), flags=["\\Deleted"])
    before = everything_in(account)
    once(EVERYTHING)
    move(account, 3, "Junk")
    once(EVERYTHING)
    move(account, 4, "Archive")
    written = everything_in(account)
    assert list(undo(assistant, dry_run=True)) and everything_in(account) == written
    list(undo(assistant))
    before["Junk"], before["Archive"] = {1: before["INBOX"].pop(3)}, {1: before["INBOX"].pop(4)}
    assert everything_in(account) == before
    assert "dismiss" not in once(TAG)


@pytest.mark.parametrize("orders", [TAG, FLAG])
def test_undo_goes_on_when_a_folder_was_renamed_or_deleted(account, once, assistant, orders):
    account.append("Clients", question("travel"))
    account.append("Old", question("rent"))
    assert len(once(orders)) == 3
    with account.client() as client:
        client.rename_folder("Clients", "Customers")
        client.delete_folder("Old")
    assert len(list(undo(assistant))) == 2
    assert account.flags()[1] == account.flags("Customers")[1] == set()


@pytest.mark.parametrize("watch_between", [False, True])
@pytest.mark.parametrize("ours_goes_to", ["Archive", "Junk"])
def test_the_owners_star_on_another_copy_stays(account, once, assistant, ours_goes_to, watch_between):
    account.append("Clients", question("budget"))
    assert once(FLAG) == ["flag"]
    with account.client("Clients") as client:
        client.add_flags([1], ["\\Flagged"])
    move(account, 1, ours_goes_to)
    if watch_between:
        once(FLAG)
    list(undo(assistant))
    assert (account.flags("Clients"), account.flags(ours_goes_to)) == ({1: {"\\Flagged"}}, {1: set()})


@pytest.mark.parametrize("deleted", [False, True])
def test_only_a_draft_that_was_not_deleted_returns_with_its_message(account, once, deleted):
    once(DRAFTS)
    with account.client("Drafts") as client:
        client.delete_messages([1] * deleted)
        client.expunge()
    move(account, 1, "Archive")
    once(DRAFTS)
    with account.client("Archive") as client:
        client.move([1], "INBOX")
    once(DRAFTS)
    assert len(drafts(account)) == (not deleted)


@pytest.mark.parametrize("inbox", ["profile/Mail/pop/Inbox", "share/evolution/mail/local/Inbox"])
def test_another_programs_own_store_is_never_written_to(tmp_path, assistant, inbox):
    root = make_maildir(tmp_path / "all" / inbox, {"cur/123.eml": question("budget")})
    (root.parents[2] / "prefs.js").touch()
    before = sorted(root.parent.rglob("*"))
    orders = Orders((Mark.FLAG,), drafts=True)
    for source in (root, root.parent):
        with pytest.raises(InputError, match="a mail program's own store"):
            list(watch(assistant, [source], orders, once=True))
    make_maildir(tmp_path / "all/other")
    list(watch(assistant, [tmp_path / "all"], orders, once=True))
    assert sorted(root.parent.rglob("*")) == before


@on_both_servers
def test_new_mail_and_sent_mail_are_noticed_by_idle(account, assistant, monkeypatch):
    monkeypatch.setattr(idle, "RENEW_SECONDS", 0.7)
    with following(assistant, account.url, TAG, login=account.login) as wait_for:
        account.append("INBOX", question("travel"))
        assert wait_for("judged", "travel").item.needs_reply
        wait_for("tag", "travel")
        account.append("Sent", answer("travel"))
        wait_for("untag", "travel")
    assert account.flags() == {1: {"awkwardly"}, 2: set(), 3: set()}


@pytest.mark.skipif(not shutil.which("pgrep"), reason="needs pgrep")
def test_a_line_that_goes_silent_is_given_up_and_made_anew(start_dovecot, assistant, monkeypatch):
    monkeypatch.setattr(idle, "RENEW_SECONDS", 0.5)
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 2)
    server = start_dovecot()
    account = server.account()
    with following(assistant, account.url, TAG, login=account.login) as wait_for:
        account.append("INBOX", question("before"))
        wait_for("tag", "before")
        server.freeze_sessions()
        account.append("INBOX", question("after"))
        wait_for("tag", "after")


def test_a_server_restart_during_idle(start_dovecot, assistant):
    server = start_dovecot()
    account = server.account()
    with following(assistant, account.url, TAG, login=account.login) as wait_for:
        for name in ("before", "during", "after"):
            if name == "during":
                server.restart()
            account.append("INBOX", question(name))
            wait_for("tag", name)


def test_a_password_that_stops_working_ends_the_watch(start_dovecot, assistant):
    server = start_dovecot()
    account = server.account()
    with following(assistant, account.url, TAG, login=account.login) as wait_for:
        (server.root / "users").write_text(f"{account.user}:{{PLAIN}}changed\n")
        server.restart()
        with pytest.raises(MailboxError, match="refused the password"):
            wait_for("tag")


def test_on_gmail_the_label_goes_when_the_message_is_archived(start_dovecot, assistant):
    account = start_dovecot(folders=FOLDERS, tls=False).account()
    account.append(ALL_MAIL, question("budget"), flags=["L_Inbox"])
    with gmail_front(account) as url, following(assistant, url, TAG, login=account.login) as wait_for:
        assert account.flags(ALL_MAIL) == {1: {"L_Inbox", "L_awkwardly"}}
        with account.client(ALL_MAIL) as client:
            client.remove_flags([1], ["L_Inbox"])
        wait_for("untag")
    assert account.flags(ALL_MAIL) == {1: set()}


def test_a_maildir_is_followed(tmp_path, assistant):
    root = make_maildir(tmp_path / "Maildir")
    make_maildir(root / ".Sent")
    with following(assistant, root, Orders((Mark.FLAG,), drafts=True)) as wait_for:
        (root / "tmp/1").write_bytes(question("budget"))
        (root / "tmp/1").rename(root / "new/1")
        wait_for("draft", "budget")
        assert [path.name for path in root.glob("new/*")] == ["1:2,F"]
        assert "unflag" in [event.event for event in undo(assistant, dry_run=True)]
        with pytest.raises(InputError, match="another `awkwardly watch` is writing"):
            list(undo(assistant))
        (root / "new/1:2,F").rename(root / "cur/1:2,FRS")
        wait_for("undraft")
    assert [path.name for path in root.rglob("*") if path.is_file()] == ["1:2,RS"]


def test_where_nothing_can_be_written_it_says_so(tmp_path, assistant):
    with pytest.raises(InputError, match="a Maildir has no keywords: use --flag"):
        list(watch(assistant, [make_maildir(tmp_path / "INBOX")], TAG, once=True))
    (tmp_path / "box").write_bytes(as_mbox(question("budget")))
    with pytest.raises(InputError, match="is an export"):
        list(watch(assistant, [tmp_path / "box"], DRAFTS, once=True))


def test_an_account_and_its_mirror_get_one_draft(account, home, tmp_path):
    mirror = make_maildir(tmp_path / "INBOX", {"new/1": question("budget")})
    with Assistant(home, me=[ME], account="work") as assistant:
        list(watch(assistant, [mirror, account.url], DRAFTS, login=account.login, once=True))
    assert len(drafts(account)) == 1 and not list(mirror.glob(".Drafts/*/*"))


class Killed(BaseException):
    pass


def test_a_kill_before_or_after_any_write_doubles_nothing_and_dismisses_nothing(tmp_path, monkeypatch):
    orders, countdown = Orders((Mark.FLAG,), drafts=True), [0]

    def tick():
        countdown[0] -= 1
        if not countdown[0]:
            raise Killed

    def mortal(write):
        return lambda *arguments, **options: (tick(), write(*arguments, **options), tick())[1]

    writes = [
        (written.Record, "put"),
        (written.Record, "remove"),
        (maildir_writing.MaildirWriter, "set_mark"),
    ]
    for owner, name in [
        *writes,
        (maildir_writing.MaildirDrafts, "add"),
        (maildir_writing.MaildirDrafts, "remove"),
    ]:
        monkeypatch.setattr(owner, name, mortal(getattr(owner, name)))

    for moment in itertools.count(1):
        root, countdown[0] = make_maildir(tmp_path / f"{moment}/Maildir"), moment
        with Assistant(root.parent / "home", me=[ME]) as assistant:
            for name, headers, days in [("one", "", 2), ("two", "References: <one@example.org>\n", 1)]:
                deliver(root, name, under("figures", question(name, headers=headers, days_ago=days)))
                for _ in range(2):
                    with contextlib.suppress(Killed):
                        list(watch(assistant, [root], orders, once=True))
                    assert len(list(root.glob(".Drafts/cur/*"))) <= 1
                (draft,) = root.glob(".Drafts/cur/*")
                assert parse_message(draft.read_bytes()).in_reply_to == f"{name}@example.org"
                assert (root / f"new/{name}:2,F").exists()
            with contextlib.suppress(Killed):
                list(undo(assistant))
            survived, countdown[0] = countdown[0] > 0, 0
            list(watch(assistant, [root], orders, once=True))
            assert assistant.status().accounts[0].dismissed == 0
        if survived:
            break
    assert moment > 30


def test_the_command(account):
    def run(*arguments):
        command = [sys.executable, "-m", "awkwardly", "watch", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True, stdin=subprocess.DEVNULL)

    login = ["--password-command", account.login.password_command, "--ca-file", account.login.ca_file]
    shown = run(account.url, "--me", ME, "--dry-run", "--once", *login).stdout
    assert all(words in shown for words in ("needs answer", "would tag", "would draft", "budget"))
    lines = [json.loads(line) for line in run("--tag", "--once", "--json").stdout.splitlines()]
    assert [(line["event"], line["item"]["subject"]) for line in lines] == [
        ("judged", "budget"),
        ("tag", "budget"),
    ]
    assert "Undid 1 change." in run("--undo").stderr
    assert account.flags() == {1: set(), 2: set()}


def test_an_address_that_is_given_stays_beside_those_of_the_settings(home, tmp_path):
    home.mkdir()
    (home / "config.toml").write_text('me = "other@example.com"')
    root = make_maildir(tmp_path / "Maildir", {"cur/0:2,S": newsletter()})
    with Assistant(me=ME) as assistant:
        with following(assistant, root, Orders()) as wait_for:
            deliver(root, "1", question("budget"))
            wait_for("judged", "budget")
        assert set(assistant.status().accounts[0].owner) == {ME, "other@example.com"}
