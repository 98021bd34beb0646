"""Drafts in the store, and their copies in a mailbox."""

import pytest
from invented import DANA, ME, Mail
from serving import ASKED, BUDGET, LUNCH, deliver, drafts_in, serving

from awkwardly import Assistant
from awkwardly.store.database import FILE_NAME

WORK = "Sam Rivera <sam@work.example>"


def texts(assistant):
    return [each.text for each in assistant.kept_drafts()]


def save(api, text, id=BUDGET.id, **more):
    body = {"id": id, "text": text, **more}
    api.post("draft/keep", json=body).raise_for_status()
    return api.post("draft/save", json=body)


def test_a_thread_has_one_draft_which_outlives_a_restart(assistant):
    chaser = BUDGET.answer("Any news?", sender=DANA, to=ME)
    assistant.keep_draft(BUDGET.id, "Near")
    assistant.add(chaser.raw)
    assistant.keep_draft(chaser.id, "Nearly done. ", reply_all=True)
    with Assistant() as restarted:
        [draft] = restarted.kept_drafts()
    assert (draft.text, draft.reply_all, draft.to) == ("Nearly done. ", True, "dana@example.org")
    assert draft.thread == tuple(each.id for each in assistant.thread(BUDGET.id))
    assistant.keep_draft(BUDGET.id, "")
    assert texts(assistant) == []


@pytest.mark.parametrize(
    ("state", "answer", "left"),
    [("saved", "Other words.", []), ("", "Here\nit is. Sam", []), ("", "Other words.", ["Here it is."])],
)
def test_a_draft_goes_only_once_it_was_sent(assistant, state, answer, left):
    assistant.keep_draft(BUDGET.id, "Here it is.", state=state)
    assert texts(assistant) == ["Here it is."]
    assistant.add(BUDGET.answer(answer).raw, sent=True)
    assert texts(assistant) == left


def test_forget_takes_drafts_and_their_quotes_out_of_the_file(assistant, home):
    assistant.keep_draft(BUDGET.id, "The marmalade figures follow.")
    assistant.keep_draft(ASKED.id, "Ivo, can you help?\n> Could you send me the final budget by Friday?")
    assistant.forget("dana@example.org")
    assert [text.strip("\n>") for text in texts(assistant)] == ["Ivo, can you help?"]
    assert not any(b"marmalade" in path.read_bytes() for path in home.glob(f"{FILE_NAME}*"))
    assistant.forget(everything=True)
    assert not any(b"can you help" in path.read_bytes() for path in home.glob(f"{FILE_NAME}*"))


def test_a_draft_stays_with_what_is_left_of_its_thread(assistant, maildir):
    assistant.keep_draft(BUDGET.id, "For Dana.")
    assistant.keep_draft(LUNCH.id, "For Zoë.")
    for path in (maildir / "new").iterdir():
        if path.read_bytes() in (BUDGET.raw, LUNCH.raw):
            path.unlink()
    assistant.learn()
    assert texts(assistant) == ["For Dana."]


def test_saving_again_replaces_our_copy_unless_it_was_edited_elsewhere(api, maildir):
    for text in ("One. Two.", "One.\nTwo.", "One.\nTwo. Three."):
        save(api, text).raise_for_status()
        [saved] = drafts_in(maildir)
        assert f"\n\n{text}\n".encode() in saved
    [path] = (maildir / ".Drafts").glob("*/*")
    path.write_bytes(saved.replace(b"Three.", b"Three, on my phone."))
    for text in ("Four.", "Five."):
        save(api, text).raise_for_status()
    assert sorted((b"Five." in raw, b"my phone" in raw) for raw in drafts_in(maildir)) == [
        (False, True),
        (True, False),
    ]


def test_a_draft_from_another_account_goes_to_its_drafts(assistant, maildir, tmp_path):
    with Assistant(me=WORK, account="work") as work:
        work.learn(deliver(tmp_path / "Work", Mail(to=WORK)))
    with serving(assistant) as site:
        offered = site.api.get("thread", params={"id": BUDGET.id}).json()["identities"]
        assert {"address": "sam@work.example", "account": "work", "takes_drafts": True} in offered
        save(site.api, "From work.", **{"from": "sam@work.example"}).raise_for_status()
    [saved] = drafts_in(tmp_path / "Work")
    assert f"From: {WORK}\n".encode() in saved
    assert drafts_in(maildir) == []
    with Assistant(account="default") as confined, serving(confined) as site:
        assert save(site.api, "From work.", **{"from": "sam@work.example"}).status_code == 422
