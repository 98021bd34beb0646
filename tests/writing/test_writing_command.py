"""`reply --write`."""

import json

import pytest
from invented import Mail
from model_server import MODEL
from typer.testing import CliRunner

from awkwardly.cli.app import app
from awkwardly.errors import InputError, LanguageModelError
from awkwardly.mail.parse import parse_message

ASKED = Mail("Could we meet about the roof?", "Roof")
LETTER = "Yes, on Thursday. Come at [number?]."


@pytest.fixture(autouse=True)
def learned(learn, server, tmp_path, monkeypatch):
    learn(ASKED)
    server.reply = "Yes, on Thursday. Come at 4 pm."
    monkeypatch.chdir(tmp_path)


def reply(*arguments, stdin=None):
    return CliRunner().invoke(app, ["reply", *arguments], input=stdin, catch_exceptions=False)


def test_the_letter_is_shown_as_it_comes_and_becomes_a_threaded_draft(tmp_path):
    done = reply(ASKED.id, "--write", "yes, Thursday")
    assert LETTER in done.stderr and "1 gap to fill" in done.stderr
    assert done.stdout == "Wrote the draft to reply.eml\n"
    draft = parse_message((tmp_path / "reply.eml").read_bytes())
    assert (draft.text, draft.in_reply_to) == (LETTER, ASKED.id)
    piped = reply("-", "--write", "yes, Thursday", stdin=ASKED.raw)
    assert parse_message(piped.stdout_bytes).text == LETTER


def test_json_gives_the_pieces_and_then_the_whole(tmp_path):
    *pieces, whole = map(json.loads, reply(ASKED.id, "--write", "Thursday", "--json").stdout.splitlines())
    assert pieces == [{"piece": "Yes, on Thursday."}, {"piece": " Come at [number?]."}]
    assert whole == {"text": LETTER, "gaps": ["number"], "finished": True, "model": MODEL, "saved_in": None}
    assert not list(tmp_path.glob("*.eml"))
    suggested = json.loads(reply(ASKED.id, "1", "--json", "--out", "one.eml").stdout)
    assert suggested == {
        "text": parse_message((tmp_path / "one.eml").read_bytes()).text,
        "saved_in": "one.eml",
    }


def test_a_failure_leaves_no_half_draft(server, tmp_path):
    server.finish = None
    with pytest.raises(LanguageModelError, match="broke off"):
        reply(ASKED.id, "--write", "yes")
    with pytest.raises(InputError, match="in quotes"):
        reply(ASKED.id, "--write", "yes", "gladly")
    assert not list(tmp_path.glob("*.eml")) and len(server.requests) == 1


@pytest.mark.parametrize("way", [["--write", "yes"], ["--edit"]])
def test_a_draft_with_nobody_to_go_to_is_refused_before_anything_is_written(server, monkeypatch, way):
    monkeypatch.setattr("awkwardly.cli.reply._edited", lambda text: pytest.fail("the editor was opened"))
    everyone = "all@lists.example.org"
    mail = Mail(sender=everyone, to=everyone, headers={"List-Post": f"<mailto:{everyone}>"})
    with pytest.raises(InputError, match="reply to all"):
        reply("-", *way, stdin=mail.raw)
    assert not server.requests
