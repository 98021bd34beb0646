import json
import subprocess
import sys
import tempfile
from email import message_from_bytes
from pathlib import Path

import pytest
from invented import DANA, Mail, history, write_mailbox
from mailbox_tools import make_maildir
from typer.testing import CliRunner

from awkwardly.cli.app import app
from awkwardly.cli.reply import editor_command
from awkwardly.errors import InputError, NotFoundError

ASKED = Mail("Hi Sam,\n\nCould you send me the timetable?", "Timetable", hours=24 * 21)


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, [*map(str, arguments)], input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def lines(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def process(*arguments, stdin=b"", code="from awkwardly.cli import main; main()"):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], input=stdin, capture_output=True
    )


@pytest.fixture
def learned(tmp_path):
    return run("learn", write_mailbox(tmp_path / "mail", [*history(days=20)[0], ASKED])).stdout


def test_learn_says_what_it_found(learned):
    assert "sam@example.com" in learned
    assert "61, of which you answered" in learned
    assert "nothing new" in run("learn").stdout


def test_an_inbox_line_has_the_documented_fields(learned):
    line = next(line for line in lines("inbox") if line["message_id"] == ASKED.id)
    assert (line["from"], line["subject"], line["needs_reply"]) == ("dana@example.org", "Timetable", True)
    assert line["date"] == "2024-03-25T09:00:00+00:00"
    assert 0 < line["forward"] < line["reply"] < 1 and line["reasons"]
    assert "will_do" in [each["act"] for each in line["suggestions"] if each["text"]]
    assert {each["needs_reply"] for each in lines("inbox")} == {True}
    assert {each["needs_reply"] for each in lines("inbox", "--all")} == {True, False}
    run("dismiss", line["id"][:6])
    assert ASKED.id not in [each["message_id"] for each in lines("inbox", "--all")]


def test_mail_reaches_the_terminal_as_plain_text_within_80_columns(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    subject = "=?utf-8?q?=1B]0;owned=07=1B[2J[bold]Hi[/bold]_=C2=9B31m?= " + "長い件名" * 30
    run(
        "learn",
        write_mailbox(tmp_path / "mail", [Mail(subject=subject, sender='"\x1b[31mEve" <eve@example.org>')]),
    )
    shown = process("inbox", "--all").stdout.decode()
    assert "[bold]Hi[/bold]" in shown and "Eve" in shown
    assert not set(shown) & set("\x1b\x07\x9b")
    assert max(map(len, shown.splitlines())) <= 80


def test_one_message_comes_from_a_file_a_pipe_or_the_command_line(tmp_path):
    (tmp_path / "one.eml").write_bytes(ASKED.raw)
    assert run("triage", tmp_path / "one.eml").stdout == run("triage", "-", stdin=ASKED.raw).stdout
    assert lines("triage", "--text", "Could you sign this by Friday?")[0]["needs_reply"]
    assert (
        "Thursday works for me."
        in run("suggest", "--text", "Lunch?", "--text", "Tuesday or Thursday?").stdout
    )
    assert "No suggestions: " in run("suggest", "-", stdin=Mail(sender="no-reply@example.org").raw).stdout


def test_reply_writes_a_threaded_draft_and_never_over_a_file(learned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = next(line for line in lines("inbox") if line["message_id"] == ASKED.id)
    for _ in range(2):
        run("reply", line["id"], 2)
    for name in ("reply.eml", "reply-2.eml"):
        draft = message_from_bytes((tmp_path / name).read_bytes())
        assert (draft["To"], draft["In-Reply-To"], draft["Subject"]) == (
            DANA,
            f"<{ASKED.id}>",
            "Re: Timetable",
        )
        assert line["suggestions"][1]["text"] in draft.get_payload()
    with pytest.raises(InputError, match="exists already"):
        run("reply", line["id"], 1, "--out", "reply.eml")
    with pytest.raises(InputError, match="no suggestion 7"):
        run("reply", line["id"], 7)


def test_reply_works_from_a_pipe_with_an_editor_and_into_a_maildir(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "VISUAL", f"{sys.executable} -c \"import sys; open(sys.argv[1], 'w').write('Edited.')\""
    )
    draft = message_from_bytes(run("reply", "-", 1, "--edit", stdin=ASKED.raw).stdout_bytes)
    assert draft.get_payload().startswith("Edited.") and draft["To"] == DANA
    drafts = make_maildir(tmp_path / "Drafts")
    for _ in range(2):
        run("reply", "-", 1, "--out", drafts, stdin=ASKED.raw)
    assert len([path for path in drafts.rglob("*") if path.is_file()]) == 1


def test_filter_adds_its_headers_drops_forged_ones_and_changes_nothing_else():
    raw = ASKED.raw.replace(b"\n", b"\r\n") + b"\xff\x00"
    done = process("filter", stdin=b"X-Awkwardly-Reply: 9.99\r\n" + raw)
    ours = [line for line in done.stdout.splitlines(keepends=True) if line.startswith(b"X-Awkwardly-")]
    assert [line.split(b":")[0][12:] for line in ours] == [b"Needs-Reply", b"Reply", b"Forward"]
    assert b"9.99" not in done.stdout
    assert done.stdout.replace(b"".join(ours), b"") == raw


@pytest.mark.parametrize("raw", [ASKED.raw, b"", b"\x00\x01 no mail"])
def test_filter_passes_the_message_whole_when_anything_fails(home, raw):
    home.mkdir()
    (home / "awkwardly.db").write_text("broken " * 99)
    done = process("filter", stdin=raw)
    assert (done.returncode, done.stdout) == (0, raw)
    assert b"unjudged" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(("cap", "attached"), [(90, 0), (230, 0), (256, 8), (90, 100)])
def test_filter_passes_the_message_under_a_memory_cap(cap, attached):
    raw = ASKED.raw + (b"A" * 63 + b"\n") * (attached << 14)
    command = ["sh", "-c", f'ulimit -v {cap << 10}; exec "$0" -m awkwardly filter', sys.executable]
    done = subprocess.run(command, input=raw, capture_output=True, check=True)
    assert done.stdout.endswith(raw)
    assert done.stdout.startswith(b"X-Awkwardly-Needs-Reply") or b"unjudged" in done.stderr


@pytest.mark.parametrize(
    ("editor", "words"),
    [
        (r"C:\tools\vim.exe -n", [r"C:\tools\vim.exe", "-n"]),
        (r'"C:\Program Files\Editor\edit.exe" --wait', [r"C:\Program Files\Editor\edit.exe", "--wait"]),
    ],
)
def test_an_editors_path_keeps_its_backslashes_on_windows(editor, words):
    assert editor_command(editor, windows=True) == words


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["learn", "missing"], "missing"),
        (["learn", "empty"], "empty"),
        (["learn", "photo.jpg"], "photo.jpg"),
        (["inbox", "--home", "photo.jpg"], "is a file"),
        (["learn", "one.eml", "--home", "photo.jpg/home"], "cannot keep data"),
        (["triage", "missing"], "--text"),
        (["dismiss", "abcdef"], "no message has the id"),
        (["done", "9e5"], "first four characters"),
        (["inbox", "--days", "0"], "look back"),
        (["forget", "--all"], "--yes"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(tmp_path, monkeypatch, home, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0\x00\x10JFIF" * 9)
    (tmp_path / "one.eml").write_bytes(ASKED.raw)
    done = process(*arguments)
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 1 and cause in line
    assert not home.exists()


def test_help_loads_no_heavy_library():
    code = "import sys, awkwardly.cli.app; print(sorted({'numpy', 'rich', 'sqlite3', 'torch'} & set(sys.modules)))"
    assert process(code=code).stdout.strip() == b"[]"


def test_a_list_loads_nothing_that_makes_replies_or_parses_mail(home):
    unneeded = {f"awkwardly.{each}" for each in ("replies.suggest", "replies.voice", "mail.mime", "cli.lab")}
    code = (
        "import sys; from awkwardly.cli.commands import application;"
        f"application('todo')(['todo'], standalone_mode=False); print({unneeded} & set(sys.modules))"
    )
    assert process(code=code).stdout.strip() == b"set()"


def test_a_suggestion_loads_nothing_that_only_other_commands_need(home):
    unneeded = {"awkwardly.learning", "awkwardly.mailboxes.files", "email.message", "numpy.ma"}
    code = (
        "import sys, awkwardly; assert awkwardly.Assistant().suggest('Could you send me the slides by Friday?');"
        f"print(sorted({unneeded} & set(sys.modules)))"
    )
    assert process(code=code).stdout.strip() == b"[]"


def test_what_was_typed_is_kept_when_the_draft_cannot_be_saved(learned, monkeypatch, tmp_path):
    monkeypatch.setenv(
        "VISUAL", f"{sys.executable} -c \"import sys; open(sys.argv[1], 'w').write('Typed.')\""
    )
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError, match="what you wrote is kept in") as failure:
        run("reply", ASKED.id, 1, "--edit", "--save")
    assert b"Typed." in Path(str(failure.value).rpartition(" ")[2]).read_bytes()


def test_a_mistyped_account_a_missing_time_and_a_missing_editor_are_named(learned, monkeypatch):
    for command in (["triage", "--text", "Lunch?"], ["suggest", "--text", "Lunch?"], ["done", ASKED.id]):
        with pytest.raises(NotFoundError, match="there is no account 'wrok'"):
            run(*command, "--account", "wrok")
    with pytest.raises(InputError, match="say until when"):
        run("snooze", ASKED.id)
    monkeypatch.setenv("VISUAL", "no-such-editor")
    with pytest.raises(InputError, match="mend VISUAL or EDITOR"):
        run("reply", ASKED.id, 1, "--edit")
