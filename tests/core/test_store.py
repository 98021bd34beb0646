import sqlite3
from contextlib import closing

import pytest
from invented import Mail, history, write_mailbox

from awkwardly import Assistant
from awkwardly.errors import InputError, MailboxError, StoreError
from awkwardly.store import database


@pytest.fixture
def store(home, tmp_path):
    with Assistant() as assistant:
        assistant.learn(write_mailbox(tmp_path / "mail", history(days=10)[0]))
    return home / "awkwardly.db"


def run(store, statement):
    with closing(sqlite3.connect(store)) as sql, sql:
        return sql.execute(statement).fetchall()


def test_only_the_owner_can_read_the_store(store, assistant):
    assistant.add(Mail().raw)
    assert {path.stat().st_mode & 0o077 for path in (store.parent, *store.parent.iterdir())} == {0}


def test_learning_again_takes_only_what_is_new(learn):
    mails, _ = history(days=10)
    learn(*mails[:-1])
    assert [(again.new, again.duplicates) for again in (learn(*mails), learn(*mails))] == [(1, 0), (0, 0)]


def test_a_broken_message_is_counted_and_the_rest_is_learned(assistant, tmp_path):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail/good.eml").write_bytes(Mail().raw)
    (tmp_path / "mail/bad.eml").write_bytes(b"\x00\x01 not mail")
    learned = assistant.learn(tmp_path / "mail")
    assert (learned.new, sum(learned.skipped.values())) == (1, 1)
    assert "bad.eml" in str(learned.examples)


def test_a_source_that_has_gone_is_named_and_the_others_are_still_learned(assistant, learn, tmp_path):
    learn(Mail(), folder="gone")
    learn(kept := Mail(subject="Kept"), folder="kept")
    (tmp_path / "gone").rename(tmp_path / "moved")
    write_mailbox(tmp_path / "kept", [kept, Mail(subject="New")])
    with pytest.raises(MailboxError, match="gone"):
        assistant.learn()
    assert len(assistant.outcomes()) == 3


def test_a_newer_store_is_refused_untouched(store):
    run(store, "PRAGMA user_version = 99")
    before = store.read_bytes()
    with Assistant() as assistant, pytest.raises(StoreError, match=r"format 99.*upgrade"):
        assistant.inbox()
    assert store.read_bytes() == before


def test_a_migration_is_all_or_nothing(store, monkeypatch, tmp_path):
    step = tmp_path / "2.sql"
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, step))
    step.write_text("ALTER TABLE accounts ADD COLUMN colour;\nSELECT nothing FROM nowhere;\n")
    with Assistant() as assistant, pytest.raises(sqlite3.Error):
        assistant.status()
    assert run(store, "SELECT count(*) FROM pragma_table_info('accounts') WHERE name = 'colour'") == [(0,)]
    step.write_text("CREATE TABLE colours (name);\n")
    with Assistant() as assistant:
        assert assistant.outcomes()
    assert run(store, "PRAGMA user_version") == [(len(database.MIGRATIONS),)]


def test_a_migration_can_hold_a_trigger_of_several_lines(store, monkeypatch, tmp_path):
    (step := tmp_path / "next.sql").write_text(
        "CREATE TABLE colours (name);\n"
        "CREATE TRIGGER paint AFTER UPDATE ON accounts BEGIN\n"
        "    INSERT INTO colours VALUES ('red;');\n"
        "    INSERT INTO colours VALUES ('blue');\n"
        "END;\n"
        "UPDATE accounts SET name = name"
    )
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, step))
    with Assistant() as assistant:
        assistant.status()
    assert run(store, "SELECT name FROM colours") == [("red;",), ("blue",)]


def test_derived_data_of_another_version_is_rebuilt_and_corrections_stay(store):
    with Assistant() as assistant:
        assistant.dismiss(assistant.inbox()[0].id)
        before = assistant.inbox()
    run(store, "UPDATE examples SET features = x'00'")
    run(store, "UPDATE stages SET version = 1")
    with Assistant() as assistant:
        assert assistant.inbox() == before


@pytest.mark.parametrize("sqlite", [False, True])
def test_a_file_that_is_no_store_is_refused(home, sqlite):
    home.mkdir()
    if sqlite:
        run(home / "awkwardly.db", "CREATE TABLE recipes (name)")
    else:
        (home / "awkwardly.db").write_text("My shopping list, and a long one too. " * 9)
    with Assistant() as assistant, pytest.raises(StoreError, match="not an Awkwardly store"):
        assistant.status()


def test_a_locked_store_can_be_read_and_says_why_it_cannot_be_written(store, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(store)) as other, Assistant() as assistant:
        other.execute("BEGIN IMMEDIATE")
        assert assistant.inbox(days=99)
        with pytest.raises(StoreError, match="locked by another program"):
            assistant.add(Mail().raw)


def test_a_full_disk_loses_nothing_and_learning_resumes(store, assistant, tmp_path):
    more = write_mailbox(tmp_path / "more", history(seed=1)[0])
    before = assistant.outcomes()
    assistant._home.database.sql.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="disk is full"):
        assistant.learn(more)
    assert assistant.outcomes() == before
    assistant.close()
    assert assistant.learn(more).new > 200


@pytest.mark.parametrize(
    "saved",
    [
        b'me = ["Sam <sam@example.com>"]\ndays = 3\n',
        b'\xef\xbb\xbfme = "sam@example.com"\r\ndays = 3\r\n',
        'me = ["sam@example.com"]\r\ndays = 3'.encode("utf-16"),
        '# für mich\nme = "sam@example.com"\ndays = 3'.encode("cp1252"),
    ],
)
def test_settings_are_read_as_people_save_them(home, tmp_path, saved):
    home.mkdir()
    (home / "config.toml").write_bytes(saved)
    with Assistant() as assistant:
        assert not assistant.triage(Mail(sender="sam@example.com").raw).needs_reply
        assistant.learn(write_mailbox(tmp_path / "mail", [Mail(), Mail(subject="Late", hours=100)]))
        assert [item.subject for item in assistant.inbox()] == ["Late"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("days = ", "(line 1|end of document).*mend that line"),
        ("dayz = 3", "'dayz'"),
        ('days = "3"', "without quotes"),
        ('me = "sam"', "config.toml: under me, 'sam' is no address"),
        ('me = "Zoë <zoe@example.com>"', "save it as UTF-8"),
    ],
)
def test_a_bad_setting_is_named(home, saved, cause):
    home.mkdir()
    (home / "config.toml").write_text(saved, "cp1252")
    with pytest.raises(InputError, match=cause):
        Assistant()
