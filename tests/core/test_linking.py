import base64
import json
import random

import pytest
from invented import DANA, IVO, ME, Mail, history
from mailbox_tools import make_maildir

from awkwardly.lab.outcomes import linked
from awkwardly.store import contents
from awkwardly.store.lookup import threads_of


@pytest.mark.parametrize("by", ["header", "quote", "subject"])
@pytest.mark.parametrize("prefix", ["Re", "AW", "SV", "Antw"])
def test_a_reply_is_found_by_each_kind_of_evidence(learn, actions, by, prefix):
    asked, other = Mail(), Mail("Is the roster ready?", "Roster")
    learn(asked, other, asked.answer(by=by, prefix=prefix))
    assert actions() == {asked.id: "reply", other.id: "none"}


def test_thread_index_links_a_reply_that_changed_the_subject(learn, actions):
    def index(extra):
        return {"Thread-Index": base64.b64encode(bytes(range(22)) + extra).decode()}

    asked = Mail(headers=index(b""))
    learn(asked, asked.answer(by="subject", subject="Re: something else", headers=index(b"12345")))
    assert actions() == {asked.id: "reply"}


@pytest.mark.parametrize("by", ["header", "quote"])
def test_a_reply_whose_parent_is_absent_links_to_nothing(learn, actions, by):
    present, absent = Mail(), Mail("One more thing about the budget: is travel in it?", hours=1)
    learn(present, absent.answer(by=by))
    assert actions() == {present.id: "none"}


def test_the_quote_decides_between_messages_of_one_subject(learn, actions):
    first, second = Mail(), Mail("And please add the travel costs to it.", hours=1)
    learn(first, second, first.answer(by="quote", after=3))
    assert actions() == {first.id: "reply", second.id: "none"}


def test_equal_subjects_among_strangers_do_not_link(learn, actions):
    asked, stranger = Mail(subject="Hello"), Mail(subject="Hello", sender=IVO, hours=0.5)
    learn(asked, stranger, asked.answer(by="subject"))
    assert actions() == {asked.id: "reply", stranger.id: "none"}


@pytest.mark.parametrize("by", ["header", "quote"])
def test_a_forward_is_no_reply(learn, actions, by):
    asked = Mail()
    learn(asked, asked.answer("Yours, I think.", by=by, prefix="Fwd", to=IVO))
    assert actions() == {asked.id: "forward"}


def test_a_forward_that_keeps_the_subject_of_a_reply_is_still_a_forward(learn, actions):
    asked = Mail(subject="Re: Budget")
    banner = f"---------- Forwarded message ---------\nFrom: {DANA}\nSubject: Re: Budget\nTo: {ME}\n\n"
    learn(asked, Mail(f"Yours, I think.\n\n{banner}{asked.body}", "Re: Budget", ME, IVO, hours=1))
    assert actions() == {asked.id: "forward"}


@pytest.mark.parametrize("headers", [{"Auto-Submitted": "auto-replied"}, {"X-Autoreply": "yes"}])
def test_a_vacation_notice_is_no_answer(assistant, learn, actions, headers):
    asked = Mail()
    learn(asked, asked.answer("I am away until Monday.", headers=headers))
    assert actions() == {asked.id: "none"}
    assert [item.message_id for item in assistant.inbox()] == [asked.id]


def test_a_draft_is_no_answer_and_a_flag_is_one(assistant, actions, tmp_path):
    drafted, flagged, passed = Mail(), Mail(subject="Roster"), Mail(subject="Agenda")
    files = {"cur/1:2,S": drafted.raw, "cur/2:2,RS": flagged.raw, "cur/3:2,P": passed.raw}
    make_maildir(tmp_path / "mail", files)
    make_maildir(tmp_path / "mail/.Drafts", {"cur/4:2,D": drafted.answer().raw})
    assert assistant.learn(tmp_path / "mail").skipped == {"drafts": 1}
    assert actions() == {drafted.id: "none", flagged.id: "reply", passed.id: "forward"}


def test_a_reply_dated_before_its_parent_by_a_wrong_time_zone_still_links(learn, actions):
    asked = Mail(hours=10)
    learn(asked.answer(by="quote", after=-6), folder="first")
    learn(asked, folder="second")
    assert actions() == {asked.id: "reply"}


def test_copies_under_other_ids_are_one_message_and_a_reused_id_is_two(learn):
    learned = learn(
        Mail(), Mail(), Mail("Another text.", "Other", id="same@x"), Mail("A third.", "Third", id="same@x")
    )
    assert (learned.new, learned.duplicates) == (3, 1)


@pytest.mark.parametrize("seed", range(5))
def test_every_reply_of_a_shuffled_history_is_found_and_no_other(learn, actions, seed):
    mails, answered = history(seed, days=20)
    random.Random(seed).shuffle(mails)
    learn(*mails[::2], folder="first")
    learn(*mails[1::2], folder="second")
    assert {name for name, action in actions().items() if action == "reply"} == answered


def test_the_owner_is_found_in_one_file_without_a_sent_folder(assistant, actions, tmp_path):
    from mailbox_tools import as_mbox

    mails, answered = history(days=10)
    (tmp_path / "all").write_bytes(as_mbox(*(mail.raw for mail in mails)))
    assert assistant.learn(tmp_path / "all").accounts[0].owner == ("sam@example.com",)
    assert {name for name, action in actions().items() if action == "reply"} == answered


def test_aliases_and_plus_addresses_are_the_owner_and_a_stray_in_sent_is_not(assistant, learn):
    learn(*history(days=20)[0])
    assistant.add(Mail(sender="Sam Rivera <s.rivera@example.net>", to=DANA).raw, sent=True)
    assistant.add(Mail(sender="Pat Lee <pat@example.net>", to=DANA).raw, sent=True)
    assert assistant.status().accounts[0].owner == ("sam@example.com", "s.rivera@example.net")
    for own in ("sam+shop@example.com", "s.rivera@example.net"):
        raw = Mail(sender=own, to=ME).raw
        assert not assistant.triage(raw).needs_reply
        assert not assistant.suggest(raw)


def test_threads_come_out_as_notmuch_has_them(data):
    folder = data / "mail-fixtures/notmuch"
    for name, expected in json.loads((folder / "threads-expected.json").read_text()).items():
        with linked(folder / name) as (sql, account):
            rows = [row for (row,) in sql.execute("SELECT id FROM messages")]
            found = {
                frozenset(contents.load(sql, row).message_id for row in thread)
                for thread in threads_of(sql, account.id, rows)
            }
        assert found == set(map(frozenset, expected)), name
