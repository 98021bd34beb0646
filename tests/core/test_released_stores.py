"""Stores as released versions wrote them. Each holds the same invented mail and corrections, and must open whole."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from invented import Mail, history

from awkwardly import Assistant
from awkwardly.store import corrections

STORES = sorted((Path(__file__).parents[1] / "stores").glob("*.db.xz"))


@pytest.mark.parametrize("store", STORES, ids=lambda path: path.name)
def test_a_released_store_opens_whole(home, store):
    home.mkdir()
    (home / "awkwardly.db").write_bytes(lzma.decompress(store.read_bytes()))
    mails, answered = history(days=8)
    with Assistant() as assistant:
        assert assistant.check() == []
        default, club = assistant.status().accounts
        assert (default.owner, default.sources) == (("sam@example.com",), ("/tmp/sam/mail",))
        assert (default.received, default.sent, default.dismissed) == (27, len(answered), 1)
        assert (club.account, club.received) == ("club", 1)
        assert {each.message_id for each in assistant.outcomes() if each.action == "reply"} == answered
        assert assistant.message(mails[0].id).text == mails[0].body
        listed = {item.message_id for item in assistant.inbox()}
        assert {"open@example.org", "club@example.org"} <= listed and "dismissed@example.org" not in listed
        assert assistant.watch_state("notes").items() == {"kept": [1, 2]}
        with assistant._home.reading() as sql:
            assert [each.act for each in corrections.chosen(sql, 1).values()] == ["will_do"]

        assistant.add(mails[0].raw)
        assistant.add(Mail(sender="pat@example.net").raw)  # who was forgotten
        assert assistant.status().accounts[0].received == 27


@pytest.mark.parametrize("store", STORES, ids=lambda path: path.name)
def test_a_released_store_whose_first_learn_was_cut_short_lists_its_mail(home, store):
    home.mkdir()
    (home / "awkwardly.db").write_bytes(lzma.decompress(store.read_bytes()))
    with closing(sqlite3.connect(home / "awkwardly.db")) as sql, sql:
        cues = "[0.9, 0.0, 0.0, 0.3, 0.1]"  # as 0.1.0 stored them when it listed the inbox meanwhile
        sql.execute("INSERT OR REPLACE INTO judgements SELECT id, ?, NULL, NULL FROM messages", (cues,))
        sql.execute("UPDATE accounts SET derived_by = '', changed_from = 0")
    with Assistant() as assistant:
        inbox = assistant.inbox()
        assert inbox.unfinished and "open@example.org" in {item.message_id for item in inbox}
