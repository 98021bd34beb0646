import json
import random
import sqlite3
from contextlib import closing

import pytest
from invented import DANA, IVO, ME, Mail, write_mailbox
from mailbox_tools import make_maildir, traces
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.errors import InputError, NotFoundError
from awkwardly.store import database
from awkwardly.store.search import index

UTF8 = {"Content-Type": "text/plain; charset=utf-8"}
ATTACHED = '--b\n\nSee this.\n--b\nContent-Disposition: attachment; filename="{}"\n\nx\n--b--'
ROOF = Mail("Could you sign the contracts for the new roof?", "Roof estimate", id="roof@x")
MAILS = [
    ROOF,
    ROOF.answer("Signed and posted.", by="quote", id="answer@x"),
    Mail(
        "The roof is not new, but the café in Tromsø is, on Große Straße.",
        "Trip",
        IVO,
        hours=48,
        headers=UTF8,
        id="trip@x",
    ),
    Mail("明日の会議は東京で行います。请确认合同。", "予定", IVO, hours=96, headers=UTF8, id="tokyo@x"),
    Mail(
        ATTACHED.format("floor_plan.pdf"),
        "Drawing",
        to=f"{ME}, {IVO}",
        hours=24 * 40,
        headers={"Content-Type": "multipart/mixed; boundary=b"},
        id="plan@x",
    ),
]


def found(assistant, query, **options):
    return [hit.message_id.removesuffix("@x") for hit in assistant.search(query, **options)]


def marked(text, matches):
    return [text[each.start : each.end] for each in matches]


def test_words_phrases_and_operators(assistant, learn):
    learn(*MAILS)
    expected = {
        "CONTRACT": ["roof", "answer"],
        "posting": ["answer"],
        "cafe tromso STRASSE": ["trip"],
        "cafe\u0301": ["trip"],
        "東京": ["tokyo"],
        "合同 会議": ["tokyo"],
        "京東": [],
        '"new roof"': ["roof", "answer"],
        "“roof is not”": ["trip"],
        "tro*": ["trip"],
        "roof from:dana": ["roof"],
        "From:example.net": ["tokyo", "trip"],
        'to:"Ivo Brandt"': ["plan"],
        "to:dana@example.org": ["answer"],
        "subject:trip roof": ["trip"],
        "subject:contract": [],
        "has:attachment": ["plan"],
        "floor_plan.pdf": ["plan"],
        "plans": ["plan"],
        "attachment": [],
        "after:2024-04": ["plan"],
        "roof after:2024/03/06 before:2025": ["trip"],
        "before:2024-03-05 from:dana": ["roof"],
        "roof before:2024-02-31": [],
        "": [],
    }
    assert {query: found(assistant, query) for query in expected} == expected


def test_the_subject_and_own_words_rank_above_a_quotation(assistant, learn):
    passing = Mail("We talked of many things, and the gutter was one of them.", "Notes", hours=5, id="own@x")
    quoting = passing.answer("Yes, we did.", by="quote", id="quote@x")
    learn(Mail("It leaks.", "Gutter", id="subject@x"), passing, quoting, *MAILS)
    assert found(assistant, "gutter") == ["subject", "own", "quote"]
    assert found(assistant, "gutter", limit=1) == ["subject"]
    with pytest.raises(InputError, match="limit"):
        assistant.search("gutter", 0)


def test_the_matching_words_are_shown(assistant, learn):
    long = Mail("Nothing of note. " * 300 + "The skylights leak. " + "Nor here. " * 50, "Long", id="long@x")
    learn(*MAILS, long)
    for query, words in {
        "contract roof": ["contracts", "roof"],
        "strasse cafe": ["café", "Straße"],
        "東京": ["東京"],
        "skylight": ["skylights"],
        "floor": ["floor"],
    }.items():
        hit = assistant.search(query)[0]
        assert marked(hit.snippet, hit.snippet_matches) == words
        assert hit.snippet_matches[0].start < 50
    hit = assistant.search("subject:estimates from:dana")[0]
    assert (marked(hit.subject, hit.subject_matches), hit.snippet) == (["estimate"], ROOF.body)


def test_any_text_is_a_valid_query(assistant, learn):
    learn(*MAILS)
    assert found(assistant, '-(trip) ^roof: "café') == ["trip"]
    pieces = [
        *"\"'*:()^-+{}\\%_\0\x01\ud800\ue000 ",
        "AND",
        "NEAR(",
        "roof",
        "from:",
        "after:",
        "0000",
        "東",
        "\u0301",
        "ก็",
    ]
    chance = random.Random(0)
    for query in ["roof " * 5000, "東" * 5000, *("".join(chance.choices(pieces, k=5)) for _ in range(300))]:
        assert set(found(assistant, query)) <= {"roof", "answer", "trip", "tokyo", "plan"}


def test_a_search_finishes_the_index_and_says_when_it_cannot(assistant, learn, home, monkeypatch):
    monkeypatch.setattr(index, "STEP", 2)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    learn(*(Mail(f"Tile {number}", "Tiles") for number in range(40)))  # all in one second
    with closing(sqlite3.connect(home / database.FILE_NAME)) as writer, Assistant() as other:
        writer.execute("BEGIN IMMEDIATE")
        hits = other.search("tile")
        assert (len(hits), hits.unfinished) == (2, True)
    assistant.add(Mail("One more tile.").raw)
    hits = assistant.search("tile")
    assert (len(hits), hits.unfinished) == (41, False)


def test_forgetting_purges_the_index(assistant, learn, home):
    learn(*MAILS)
    assert found(assistant, "contract") == ["roof", "answer"]
    assistant.forget(DANA)
    assert traces(home, "ontract", "okafor") == []
    assert (found(assistant, "contract"), found(assistant, "posted")) == ([], ["answer"])


def test_deleted_mail_is_not_found_until_it_returns(assistant, home, tmp_path):
    root = make_maildir(tmp_path / "INBOX", {"cur/1:2,": ROOF.raw})
    assistant.learn(root)
    (root / "cur/1:2,").unlink()
    assistant.learn()
    assert (
        found(assistant, "contract") == found(assistant, "from:dana") == found(assistant, "after:2020") == []
    )
    assert traces(home, "ontract") == []
    (root / "cur/2:2,").write_bytes(ROOF.raw)
    assistant.learn()
    assert found(assistant, "contract") == ["roof"]


def test_an_account_confines_the_search_and_an_empty_home_stays_empty(assistant, learn, home, tmp_path):
    assert assistant.search("roof") == [] and not (home / database.FILE_NAME).exists()
    learn(ROOF)
    with Assistant(account="club") as club:
        with pytest.raises(NotFoundError):
            club.search("roof")
        club.learn(write_mailbox(tmp_path / "club", MAILS[2:]))
        assert found(club, "roof") == ["trip"]
    assert {hit.account for hit in assistant.search("roof")} == {"default", "club"}


def test_the_command(learn):
    learn(*MAILS)

    def run(*arguments):
        return CliRunner().invoke(app, ["search", *arguments], catch_exceptions=False).stdout

    (hit,) = map(json.loads, run("new roof", "from:Dana Okafor", "--json").splitlines())
    assert (hit["message_id"], hit["from"], hit["sent"]) == ("roof@x", "dana@example.org", False)
    assert all(part in run("contract") for part in ("2 messages", hit["id"], ROOF.body, "to dana@"))
    assert "No message matches" in run("zebra")
