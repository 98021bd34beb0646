import email
import email.policy
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from dovecot import PASSWORD
from invented import ME, Mail, write_mailbox
from serving import (
    ASKED,
    BUDGET,
    CONTRACT,
    EARLIER,
    LUNCH,
    MAILS,
    NEWS,
    deliver,
    drafts_in,
    eventually,
    serving,
)

from awkwardly import Assistant
from awkwardly.records import as_json
from awkwardly.store import database
from awkwardly.web import threads
from awkwardly.web.requests import BATCH_MESSAGES

RFC822 = {"Content-Type": "message/rfc822"}


def listed(api, path="inbox", **query):
    return {item["message_id"] for item in api.get(path, params=query).json()["items"]}


def test_lists_are_the_assistants_records(api, assistant):
    assert api.get("inbox").json()["items"] == as_json(assistant.inbox(only_needed=True))
    assert api.get("waiting").json()["items"] == as_json(assistant.waiting())
    assert listed(api) == {BUDGET.id, LUNCH.id, CONTRACT.id}
    assert listed(api, all=True) - listed(api) == {NEWS.id}
    assert listed(api, "waiting") == {ASKED.id}
    assert api.get("inbox").json()["mail_ended"]


def test_the_controls_put_rows_away_and_bring_them_back(api, assistant):
    assert api.get("todo").json()["items"] == as_json(assistant.todo())
    calls = {
        "done": {"id": BUDGET.id},
        "snooze": {"id": LUNCH.id, "when": "tomorrow"},
        "mute": {"who": CONTRACT.sender},
        "vip": {"who": "elsewhere.example"},
    }
    assert all(api.post(path, json=body).is_success for path, body in calls.items())
    hidden = api.get("hidden").json()
    assert listed(api) == set() and len(hidden["standings"]) == 2
    assert {each["why"] for each in hidden["items"]} == {"done", "snoozed", "muted"}
    assert api.post("snooze", json={"id": LUNCH.id, "when": "whenever"}).status_code == 422
    assert all(api.post(path, json=body | {"undo": True}).is_success for path, body in calls.items())
    assert listed(api) == {BUDGET.id, LUNCH.id, CONTRACT.id}


@pytest.mark.parametrize("job", ["triage", "suggest"])
def test_every_form_of_a_message_singly_and_in_a_batch(api, assistant, job):
    turns = ["Lunch?", "Sure, when?", "Noon or one?"]
    bodies = [{"text": "Can you call me?"}, {"turns": turns}, {"raw": LUNCH.raw.decode()}, {"text": ""}]
    expected = [as_json(getattr(assistant, job)(each)) for each in ("Can you call me?", turns, LUNCH.raw, "")]
    assert [api.post(job, json=body).json() for body in bodies] == expected
    assert api.post(job, json={"messages": bodies}).json() == {"results": expected}
    assert api.post(job, json={"messages": []}).json() == {"results": []}
    assert api.post(job, content=LUNCH.raw, headers=RFC822).json() == expected[2]


def test_a_raw_message_keeps_its_charset_and_json_may_have_a_byte_order_mark(api):
    raw = b"From: a@example.org\nSubject: x\nContent-Type: text/plain; charset=iso-8859-1\n\nCaf\xe9 at ten?"
    assert api.post("explain", content=raw, headers=RFC822).json()["text"] == "Café at ten?"
    for encoding in ("utf-8-sig", "utf-16"):
        body = '{"text": "Café at ten?"}\r\n'.encode(encoding)
        answer = api.post("explain", content=body, headers={"Content-Type": "application/json"})
        assert answer.json()["text"] == "Café at ten?"


def test_a_message_past_a_limit_does_not_spoil_its_batch(api):
    huge = {"raw": f"From: a@example.org\nSubject: {'x' * 2**21}\n\nHello"}
    assert api.post("suggest", json=huge).status_code == 422
    refused, judged = api.post("suggest", json={"messages": [huge, {"text": "Lunch?"}]}).json()["results"]
    assert list(refused) == ["detail"]
    assert judged["suggestions"]


def test_bad_requests_get_one_line_that_names_the_cause(api):
    too_many = {"messages": [{"text": "Hi"}] * (BATCH_MESSAGES + 1)}
    for response, status, words in [
        (api.post("suggest", json={}), 422, "exactly one of text, turns, raw"),
        (api.post("suggest", json={"text": "a", "raw": "b"}), 422, "exactly one"),
        (api.post("suggest", json={"txet": "a"}), 422, "txet"),
        (api.post("suggest", json={"messages": [{"text": "a"}, {"turns": [1]}]}), 422, "messages.1.turns.0"),
        (api.post("suggest", json=too_many), 422, str(BATCH_MESSAGES)),
        (api.post("suggest", content=b"{", headers={"Content-Type": "application/json"}), 422, "JSON"),
        (api.post("suggest", data={"text": "a"}), 415, "Content-Type"),
        (api.post("feedback", data={"id": "a"}), 415, "Content-Type"),
        (api.post("suggest?account=other", json={"text": "a"}), 404, "no account 'other'"),
        (api.get("inbox?days=0"), 422, "days"),
        (api.get("inbox?days=1e99"), 422, "days"),
        (api.get("thread?id=nothing"), 404, "no message"),
        (api.post("feedback", json={"id": LUNCH.id, "action": "choose"}), 422, "choice"),
        (api.post("feedback", json={"id": LUNCH.id, "action": "choose", "choice": 9}), 422, "suggestion 9"),
    ]:
        assert response.status_code == status
        assert words in response.json()["detail"]


def test_dismissal_and_undo(api):
    before = api.get("changes").json()["revision"]
    assert api.post("feedback", json={"id": LUNCH.id, "action": "dismiss"}).status_code == 204
    assert LUNCH.id not in listed(api, all=True)
    assert api.get("changes").json()["revision"] != before
    api.post("feedback", json={"id": LUNCH.id, "action": "undo"})
    assert LUNCH.id in listed(api)


def test_feedback_outwaits_a_long_write_and_holds_up_no_other_request(assistant, home, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with serving(assistant) as site, ThreadPoolExecutor() as pool:
        with closing(sqlite3.connect(home / database.FILE_NAME)) as other:
            other.execute("BEGIN IMMEDIATE")
            dismissal = pool.submit(site.api.post, "feedback", json={"id": LUNCH.id, "action": "dismiss"})
            time.sleep(0.5)
            assert site.api.post("suggest", json={"text": "Lunch?"}).status_code == 200
            assert LUNCH.id in listed(site.api)
            assert not dismissal.done()
        assert dismissal.result().status_code == 204
        assert LUNCH.id not in listed(site.api)


def test_a_thread_comes_with_all_that_an_answer_needs(api):
    thread = api.get("thread", params={"id": BUDGET.id}).json()
    assert [each["text"] for each in thread["messages"]] == [EARLIER.body, BUDGET.body.split("\n\nOn ")[0]]
    assert thread["messages"][1]["id"] == thread["id"]
    assert thread["highlights"]
    assert all(each["text"] in thread["letters"][each["text"]] for each in thread["suggestions"])
    assert thread["to_sender"] == {
        "from": "sam@example.com",
        "to": ["dana@example.org"],
        "cc": [],
        "subject": "Re: Budget",
        "in_reply_to": BUDGET.id,
    }
    assert thread["to_all"]["cc"] == ["ivo@example.net"]
    assert thread["takes_drafts"]


def test_a_long_thread_is_cut_but_keeps_the_message_that_was_asked_for(api, assistant, monkeypatch):
    monkeypatch.setattr(threads, "SHOWN_MESSAGES", 1)
    assistant.add(BUDGET.answer("Here it is.").raw, sent=True)
    thread = api.get("thread", params={"id": EARLIER.id}).json()
    assert [each["text"] for each in thread["messages"]] == [EARLIER.body, "Here it is."]
    assert thread["left_out"] == 1
    assert len(api.get("thread", params={"id": EARLIER.id, "whole": True}).json()["messages"]) == 3


@pytest.mark.parametrize("line", ["Date: Friday at noon, does that work?", "To: whom do I send this?"])
def test_a_line_that_only_looks_like_a_header_is_text(api, line):
    assert api.post("explain", json={"raw": f"{line}\n\nThanks"}).json()["text"] == f"{line}\n\nThanks"


def test_a_draft_is_saved_only_when_asked_and_never_twice(api, maildir):
    body = {"id": BUDGET.id, "text": "Voilà.", "reply_all": True}
    draft = email.message_from_bytes(api.post("draft", json=body).content, policy=email.policy.default)
    assert (draft["In-Reply-To"], draft["Cc"]) == (f"<{BUDGET.id}>", "Ivo Brandt <ivo@example.net>")
    assert draft.get_content().startswith("Voilà.\n")
    assert drafts_in(maildir) == []
    for _ in range(2):
        assert "Drafts" in api.post("draft/save", json=body).json()["saved_in"]
    [saved] = drafts_in(maildir)
    assert "Voilà.".encode() in saved


def test_an_export_takes_no_drafts(tmp_path):
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "export", MAILS))
        with serving(assistant) as site:
            assert not site.api.get("thread", params={"id": LUNCH.id}).json()["takes_drafts"]
            assert site.api.post("draft/save", json={"id": LUNCH.id, "text": "Yes."}).status_code == 409


def test_one_message_in_two_accounts(tmp_path):
    for name in ("home", "work"):
        with Assistant(me=ME, account=name) as assistant:
            assistant.learn(deliver(tmp_path / name, LUNCH))
    with Assistant() as assistant, serving(assistant) as site:
        site.api.post("feedback?account=home", json={"id": LUNCH.id, "action": "dismiss"}).raise_for_status()
        assert [item["account"] for item in site.api.get("inbox").json()["items"]] == ["work"]
    with Assistant(account="home") as assistant, serving(assistant) as site:
        assert site.api.get("inbox?account=work").status_code == 404


def test_sources_are_followed_and_their_troubles_told(api, maildir):
    moved = maildir.rename(maildir.with_name("elsewhere"))
    eventually(lambda: str(maildir) in "".join(api.get("changes").json()["troubles"]))
    assert LUNCH.id in listed(api)
    new = Mail("Could you call me today?", "Call", hours=6)
    deliver(moved, new).rename(maildir)
    eventually(lambda: new.id in listed(api) and not api.get("changes").json()["troubles"])


def test_an_imap_account_is_followed_and_takes_drafts(account):
    account.append("INBOX", LUNCH.raw)
    with Assistant(me=ME) as assistant:
        assistant.learn(account.url, login=account.login)
        with serving(assistant) as site:
            account.append("INBOX", CONTRACT.raw)
            eventually(lambda: CONTRACT.id in listed(site.api))
            site.api.post("draft/save", json={"id": CONTRACT.id, "text": "Signed."}).raise_for_status()
    [(draft, _)] = account.messages("Drafts").values()
    assert b"Signed." in draft
    assert not any(account.flags().values())


def test_a_refused_password_is_told_and_not_tried_again_soon(account, tmp_path):
    account.append("INBOX", LUNCH.raw)
    password, tries = tmp_path / "password", tmp_path / "tries"
    password.write_text(PASSWORD)
    login = replace(account.login, password_command=f"echo >> {tries}; cat {password}")
    with Assistant(me=ME) as assistant:
        assistant.learn(account.url, login=login)
        password.write_text("changed")
        tries.unlink()
        with serving(assistant) as site:
            eventually(lambda: site.api.get("changes").json()["troubles"])
            time.sleep(1)  # several rounds
    assert tries.read_text() == "\n"


def test_an_empty_home_is_served_and_left_untouched(home):
    with Assistant() as assistant, serving(assistant) as site:
        assert site.api.get("inbox").json()["items"] == []
        assert site.api.post("suggest", json={"text": "Lunch?"}).json()["suggestions"]
    assert not home.exists()
