"""A message is seen with only what came before it, however the mail came in."""

import random
import sqlite3
from contextlib import closing

import pytest
from invented import ME, history, write_mailbox

from awkwardly import Assistant
from awkwardly.derive import counting


@pytest.fixture(autouse=True)
def many_checkpoints(monkeypatch):
    monkeypatch.setattr(counting, "STRIDE", 16)


def seen(assistant):
    with closing(sqlite3.connect(assistant.home / "awkwardly.db")) as sql:
        query = "SELECT message_id, features, terms, prior FROM examples JOIN contents USING (message)"
        return {name: parts for name, *parts in sql.execute(query)}


def learned(folder, *parts):
    with Assistant(folder / "home", me=ME) as assistant:
        for number, mails in enumerate(parts):
            assistant.learn(write_mailbox(folder / str(number), mails))
        # Not whole rows: a request that an earlier list has shown stays, whatever is learned later.
        return seen(assistant), {row.id: (row.reply, row.reasons) for row in assistant.inbox(days=14)}


@pytest.mark.parametrize("seed", range(3))
def test_later_mail_never_changes_an_earlier_messages_features(tmp_path, seed):
    mails, _ = history(seed, days=30)
    early, _ = learned(tmp_path / "early", mails[: random.Random(seed).randrange(30, 100)])
    whole, _ = learned(tmp_path / "whole", mails)
    assert 10 < len(early) < len(whole)
    assert early == {name: whole[name] for name in early}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_import_changes_nothing(tmp_path, seed):
    mails, _ = history(seed, days=30)
    shuffled = random.Random(seed).sample(mails, len(mails))
    at_once = learned(tmp_path / "once", mails)
    assert at_once[1]
    assert learned(tmp_path / "parts", shuffled[:50], shuffled[50:60], shuffled[60:]) == at_once


def test_adding_one_by_one_sees_what_learning_at_once_sees(tmp_path):
    mails, _ = history(days=20)
    mails[20], mails[60] = mails[60], mails[20]
    with Assistant(tmp_path / "added", me=ME) as assistant:
        for mail in mails:
            assistant.add(mail.raw, sent=mail.sender == ME)
        assert seen(assistant) == learned(tmp_path / "once", mails)[0]


def test_a_fresh_process_judges_as_the_one_that_learned(tmp_path):
    mails, _ = history(days=30)
    last = next(mail for mail in reversed(mails) if mail.sender != ME)
    with Assistant() as first, Assistant() as second:
        second.triage(last.raw)
        first.learn(write_mailbox(tmp_path / "mail", mails[: mails.index(last)]))
        assert second.triage(last.raw) == first.triage(last.raw)
