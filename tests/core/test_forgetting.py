import sqlite3
import threading
import time
from contextlib import closing

import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox
from mailbox_tools import make_maildir, traces

from awkwardly import Assistant
from awkwardly.errors import InputError, LockedError, MailboxError, NotFoundError, StoreError
from awkwardly.store import database, forgetting, purging
from awkwardly.watching.watch import watch

SECRET = "The zanzibar merger closes on the ninth of May, can you confirm?"


@pytest.fixture
def conversation():
    secret = Mail(SECRET, "Project quetzal")
    reply = secret.answer("Confirmed, thanks.", by="quote")
    passed_on = reply.answer("See below.", by="quote", prefix="Fwd", sender=ME, to=IVO)
    nested = passed_on.answer("Noted, shall I file it?", by="quote")
    return [secret, reply, passed_on, nested, Mail("Is lunch still on?", "Lunch", IVO, hours=9)]


def test_a_forgotten_sender_leaves_no_text_in_any_file_and_does_not_come_back(
    assistant, learn, home, conversation
):
    learn(*conversation)
    assistant.inbox()
    words = ("zanzibar", "quetzal", "dana@example.org", "okafor")
    assert traces(home, *words) == list(words)
    assert assistant.forget("Dana@Example.org") == 1
    assert traces(home, *words) == []

    later = conversation[0].answer("One more thought.", by="quote", after=50, sender=ME, to=IVO)
    assert learn(*conversation, later, folder="again").skipped == {"forgotten": 1}
    assistant.add(conversation[0].raw)
    assistant.learn()
    assert traces(home, *words) == []
    assert assistant.message(later.id).text == "One more thought."
    assert assistant.message(conversation[-1].id).subject == "Lunch"


def test_a_forgotten_source_takes_only_its_own_mail_and_returns_when_named(
    assistant, learn, home, tmp_path, conversation
):
    secret, reply, *_, lunch = conversation
    learn(reply, lunch, folder="kept")
    learn(secret, lunch, folder="dropped")
    assert assistant.forget(source=tmp_path / "dropped") == 1
    assistant.learn()
    assert traces(home, "zanzibar", "dropped") == []
    assert [each.message_id for each in assistant.outcomes()] == [lunch.id]
    assert assistant.learn(tmp_path / "dropped").new == 1


def test_forgetting_everything_leaves_an_empty_home_that_learns_again(assistant, learn, home, conversation):
    learn(*conversation)
    assistant.dismiss(conversation[-1].id)
    assert assistant.forget(everything=True) == len(conversation)
    assert traces(home, "zanzibar", "lunch", "example.") == []
    assert assistant.status().accounts == ()
    assert learn(*conversation).new == len(conversation)


def test_corrections_of_other_mail_survive_forgetting(assistant, learn, conversation):
    learn(*conversation)
    assistant.dismiss(conversation[-1].id)
    assistant.forget(DANA)
    assert assistant.status().accounts[0].dismissed == 1


def test_forgetting_needs_one_thing_that_is_known(assistant, tmp_path):
    with pytest.raises(InputError, match="say what to forget"):
        assistant.forget()
    with pytest.raises(InputError, match="is no address"):
        assistant.forget("dana")
    with pytest.raises(NotFoundError, match="not a known source"):
        assistant.forget(source=write_mailbox(tmp_path / "never", [Mail()]))


def test_rewrapped_text_attachment_names_and_former_subjects_go_too(assistant, learn, home):
    secret = Mail(SECRET, "Private quokka")
    pasted = secret.answer(
        "You said:\nThe zanzibar merger closes on the\nninth of May, can you\nconfirm? Yes, I can."
    )
    renamed = Mail("Any news?", "Plans (was: Private quokka)", IVO, hours=3)
    attached = 'Content-Disposition: attachment; filename="biopsy.pdf"'
    passed_on = secret.answer(
        f"--b\n\nSee this.\n--b\nContent-Type: application/pdf\n{attached}\n\nx\n--b--",
        prefix="Fwd",
        to=IVO,
        headers={"Content-Type": "multipart/mixed; boundary=b"},
    )
    learn(secret, pasted, renamed, passed_on)
    assert traces(home, "zanzibar", "quokka", "biopsy") == ["zanzibar", "quokka", "biopsy"]
    assistant.forget(DANA)
    assert traces(home, "zanzibar", "quokka", "biopsy") == []
    assert assistant.message(pasted.id).text.endswith("Yes, I can.")
    assert assistant.message(renamed.id).subject == "Plans"


def test_mail_that_a_forgotten_person_only_received_keeps_its_subject_and_its_answer(
    assistant, learn, actions
):
    shared = Mail("Shall we move the offsite to June?", "Offsite", IVO, f"{ME}, {DANA}")
    answers = [
        shared.answer("June is fine.", by="quote", sender=each, to=f"{IVO}, {DANA}") for each in (ME, DANA)
    ]
    learn(shared, answers[0], Mail("Not for me.", "Re: Offsite", hours=2))
    assistant.forget(DANA)
    assert actions() == {shared.id: "reply"}
    assert assistant.message(shared.id).subject == "Offsite"


def test_a_forgotten_source_harms_neither_its_moved_self_nor_mail_that_reads_alike(
    assistant, learn, tmp_path
):
    old, new = (
        Mail("Could you send me your timesheet for this week?", "Timesheet", hours=at) for at in (0, 168)
    )
    answer = old.answer(by="quote")
    learn(old, answer, folder="old")
    learn(new, folder="new")
    assistant.forget(source=tmp_path / "old")
    learn(old, answer, folder="moved")
    assert [(each.subject, each.text) for each in map(assistant.message, (old.id, new.id))] == [
        (old.subject, old.body)
    ] * 2
    assert assistant.message(answer.id).quote.text == old.body


def test_forgetting_never_reaches_further_than_was_meant(assistant, learn, conversation):
    learn(*conversation)
    with pytest.raises(InputError, match="is no address"):
        assistant.forget([])
    with pytest.raises(InputError, match="your own address"):
        assistant.forget(ME)
    with Assistant(account="club") as club, pytest.raises(InputError, match="every account"):
        club.forget(everything=True)
    assert len(assistant.outcomes()) == 3


def test_a_running_watch_leaves_a_forgotten_source_alone(assistant, home, tmp_path):
    root = make_maildir(tmp_path / "INBOX", {"cur/1:2,": Mail(SECRET).raw})
    stop = threading.Event()
    (timer := threading.Timer(60, stop.set)).start()
    events = watch(assistant, [root], stop=stop)
    next(each for each in events if each.event == "watching")
    with Assistant() as other:
        other.forget(source=root)
    (root / "new/2").write_bytes(Mail("Is lunch still on?", "Lunch", IVO).raw)
    assert [each.text for each in events] == [f"{root} has been forgotten, so it is no longer read"]
    assert timer.is_alive()  # The watch ended by itself.
    timer.cancel()
    assert assistant.sources() == [] and traces(home, "zanzibar", "lunch") == []


def test_a_program_that_keeps_running_purges_once_the_disk_has_room(
    assistant, learn, home, tmp_path, conversation, monkeypatch
):
    def refuse(self):
        raise StoreError("the disk is full")

    learn(*conversation)
    with monkeypatch.context() as full:
        full.setattr(database.Database, "purge", refuse)
        full.setattr(database, "PURGE_PAUSE_SECONDS", 0)
        with pytest.raises(StoreError):
            assistant.forget(source=tmp_path / "mail")
        assistant.status()
    assistant.status()
    assert traces(home, "zanzibar") == []


def test_a_forget_that_meets_a_slow_reader_is_finished_by_any_later_command(
    learn, home, tmp_path, conversation, monkeypatch
):
    learn(*conversation)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(home / database.FILE_NAME)) as reader, Assistant() as other:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM contents").fetchone()
        with pytest.raises(LockedError, match="still holds the erased text"):
            other.forget(source=tmp_path / "mail")
        assert other.sources() == []
        reader.rollback()
        with Assistant() as later:
            later.status()
        assert traces(home, "zanzibar") == []
        assert other.forget(source=tmp_path / "mail") == 0


@pytest.mark.parametrize("sender", [IVO, DANA])
def test_others_may_write_while_traces_are_looked_for_and_their_mail_loses_them_too(
    assistant, learn, home, conversation, monkeypatch, sender
):
    """A further message of the forgotten sender can be quoted in mail that has been looked at already."""
    further = Mail("The okapi account is overdrawn again, sad to say.", "Account", sender)
    quoting = further.answer("Oh dear.", by="quote", sender=ME, to=IVO)
    late = conversation[0].answer("One more thought.", by="quote", after=50, sender=ME, to=IVO)
    learn(*conversation, quoting)
    rewrites, waiting = forgetting.rewrites, [further, late]

    def looked_for(*given):
        with Assistant() as other:
            while waiting:
                other.add(waiting.pop().raw)
        return rewrites(*given)

    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    monkeypatch.setattr(forgetting, "rewrites", looked_for)
    assistant.forget(DANA)
    assert traces(home, "zanzibar", "quetzal", "okapi") == ["okapi"] * (sender == IVO)
    assert assistant.message(late.id).text == "One more thought."


@pytest.mark.parametrize(
    ("body", "by"),
    [
        ("Got it.\n\n> Password: hunter2", "header"),
        ("Got it.\n\n> Password: hunter2", "subject"),
        ("Got it.\n\nDana wrote:\n> Password: hunter2", "header"),
        ("Got it.\n\nDana wrote:\nPassword: hunter2", "subject"),
        ("Got it.\n\nOkafor, Dana wrote:\n> Password: hunter2\n\nThanks", "subject"),
        ("Got it.\n\nIvo wrote:\n> Look:\n>\n> Dana wrote:\n>> Password: hunter2", "subject"),
    ],
)
def test_short_quotes_and_attributions_go_with_their_sender(assistant, learn, home, body, by):
    secret = Mail("Here is the login for the portal.\nPassword: hunter2\nThanks", "Portal")
    reply = secret.answer(body, by=by, sender=IVO, to=ME)
    unrelated = Mail("Thanks\n\nDana Lindqvist wrote:\n> Lunch?", "Re: Lunch", IVO)
    learn(secret, reply, unrelated)
    assistant.forget(DANA)
    assert traces(home, "hunter2", "dana wrote", "okafor", '"dana"') == []
    assert assistant.message(reply.id).text.startswith("Got it.")
    assert assistant.message(unrelated.id).body.strip() == unrelated.body


def test_names_of_files_and_attachments_keep_no_subject_or_address(assistant, home, tmp_path):
    secret = Mail(SECRET, "Project quetzal")
    parts = "".join(
        f'--b\nContent-Type: application/pdf\nContent-Disposition: attachment; filename="{name}"\n\nx\n'
        for name in ("Project quetzal.pdf", "cv_dana@example.org_2024.pdf", "menu.pdf")
    )
    other = Mail(
        f"--b\n\nFiles.\n{parts}--b--", "Files", IVO, headers={"Content-Type": "multipart/mixed; boundary=b"}
    )
    (root := tmp_path / "saved").mkdir()
    names = {
        "Project quetzal.eml": secret,
        "Re Project quetzal to dana@example.org.eml": secret.answer(),
        "x.eml": other,
    }
    for name, mail in names.items():
        (root / name).write_bytes(mail.raw)
    assistant.learn(root)
    assistant.forget(DANA)
    (root / "y.eml").write_bytes(Mail("Lunch?", "Lunch", IVO).raw)
    learned = assistant.learn()
    assert (learned.new, learned.duplicates, learned.skipped) == (1, 0, {})
    assert traces(home, "quetzal", "dana@") == []
    assert assistant.message(other.id).attachments == ("menu.pdf",)


@pytest.fixture
def maildir(assistant, tmp_path, conversation):
    secret, *_, lunch = conversation
    root = make_maildir(tmp_path / "Maildir", {"cur/secret:2,": secret.raw, "cur/lunch:2,": lunch.raw})
    for name in (".Junk", ".Trash", ".Sent"):
        make_maildir(root / name)
    assistant.learn(root)
    return root


def test_mail_deleted_for_good_loses_its_text_and_regains_it_if_it_returns(
    assistant, home, maildir, conversation, actions
):
    secret = conversation[0]
    (maildir / "cur/secret:2,").rename(trashed := maildir / ".Trash/cur/secret:2,")
    assistant.learn()
    assert assistant.message(secret.id).text == SECRET
    trashed.unlink()
    assistant.learn()
    assert traces(home, "zanzibar", "quetzal") == []
    assert secret.id in actions()
    with pytest.raises(NotFoundError, match="was deleted"):
        assistant.draft(secret.id, "Yes.")
    (maildir / "new/restored").write_bytes(secret.raw)
    assert assistant.learn().new == 0
    assert assistant.message(secret.id).text == SECRET


def test_mail_that_was_added_before_its_source_gave_it_is_erased_with_that_copy(assistant, home, maildir):
    early = Mail("Is the kumquat deal still on?", "Kumquat", hours=20)
    assistant.add(early.raw)
    (copy := maildir / "cur/early:2,").write_bytes(early.raw)
    assert assistant.learn().duplicates == 1
    assert assistant.stored_as(early.raw) == ("default", assistant.item(early.id).id)
    copy.unlink()
    assistant.learn()
    assert traces(home, "kumquat") == []
    assert assistant.stored_as(early.raw) is None


def test_a_deleted_answer_loses_its_text_and_still_counts(assistant, home, maildir, conversation, actions):
    secret = conversation[0]
    (answer := maildir / ".Sent/cur/1:2,S").write_bytes(secret.answer("Okey-dokey.", by="quote").raw)
    assistant.learn()
    answer.unlink()
    (maildir / "new/older").write_bytes(Mail("Hello.", "Hello", IVO, hours=-5).raw)
    assistant.learn()
    assert traces(home, "okey") == []
    assert actions()[secret.id] == "reply"
    assert len(assistant.thread(secret.id)) == 1


def test_a_missing_or_unmounted_source_erases_nothing(assistant, maildir, conversation):
    maildir.rename(maildir.with_name("away"))
    with pytest.raises(MailboxError, match="does not exist"):
        assistant.learn()
    maildir.mkdir()
    assistant.learn()
    assert assistant.message(conversation[0].id).text == SECRET


def test_mail_that_another_source_holds_keeps_its_text(assistant, learn, maildir, conversation):
    learn(conversation[0])
    (maildir / "cur/secret:2,").unlink()
    assistant.learn()
    assert assistant.message(conversation[0].id).text == SECRET


def test_mail_moved_to_junk_is_no_longer_learned_from(assistant, home, maildir, conversation, actions):
    (maildir / "cur/secret:2,").rename(maildir / ".Junk/cur/renamed:2,")
    assistant.learn()
    assert list(actions()) == [conversation[-1].id]
    assert traces(home, "zanzibar", "dana@") == []
    (maildir / ".Junk/cur/renamed:2,").rename(maildir / "cur/renamed:2,")
    assert assistant.learn().new == 1


def test_an_account_tells_junk_from_deleted_mail(assistant, dovecot, home, conversation, actions):
    account = dovecot.account()
    secret, *_, lunch = conversation
    account.append("INBOX", secret.raw, lunch.raw)
    assistant.learn(account.url, login=account.login)
    with account.client("INBOX") as client:
        client.move([1], "Junk")
        client.delete_messages([2])
        client.expunge()
    assistant.learn()
    assert list(actions()) == [lunch.id]
    assert traces(home, "zanzibar", "lunch") == []


def test_a_large_store_is_rewritten_for_deleted_mail_by_the_next_days_learn(
    assistant, home, maildir, monkeypatch
):
    monkeypatch.setattr(purging, "QUICK_BYTES", 0)
    (maildir / "cur/secret:2,").unlink()
    assistant.learn()
    assert traces(home, "zanzibar") == ["zanzibar"]
    tomorrow = time.time() + purging.LONGEST_DELAY + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assistant.learn()
    assert traces(home, "zanzibar") == []
