import json
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError, ModelError
from awkwardly.mail.message import Machine, Message
from awkwardly.replies.readability import is_readable
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.research.folder import find_model
from awkwardly.research.generated import load_generator
from awkwardly.research.generated.pipeline import by_expander


def suggest(text, own=False, **fields):
    message = Message(text, text, **fields)
    return load_generator("seq2seq").suggest(message, read(message), load_reply_set(), own=own)


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("How are you?", "doing_well"),
        ("Thanks so much for your help!", "welcome"),
        ("I got the job!", "congrats"),
    ],
)
def test_the_shipped_model_answers_everyday_chat(text, act):
    with Assistant() as assistant:
        replies = assistant.suggest(text, model="seq2seq")
    assert replies[0].act == act
    assert len(replies) <= 3 and all(is_readable(reply.text) and "<" not in reply.text for reply in replies)


def test_it_is_small():
    assert sum(path.stat().st_size for path in find_model("seq2seq").iterdir()) <= 12_000_000


def test_it_runs_without_the_lab():
    code = (
        "import sys; from awkwardly import Assistant; assert Assistant().suggest('Hi!', model='seq2seq'); "
        "assert not {'torch', 'scipy', 'sklearn', 'awkwardly.lab'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "case",
    [
        {"text": "How are you?", "own": True},
        {"text": "How are you?", "machine": Machine.BULK},
        {"text": ""},
    ],
)
def test_the_silence_rules_hold(case):
    replies = suggest(**case)
    assert not replies and replies.silent_because


def test_another_language_gets_that_languages_stock_replies():
    replies = suggest(text="Können wir uns morgen um zehn Uhr im Büro treffen?")
    assert replies.language == "de" and replies[0].act == "attend"


def test_grief_is_not_left_to_the_model():
    message = Message(text="My father died last night.")
    reading = replace(read(message), sensitive=1.0, grief=1.0)
    replies = load_generator("seq2seq").suggest(message, reading, load_reply_set())
    assert {reply.act for reply in replies} == {"sympathy"}


def test_a_free_reply_claims_no_act():
    assert {reply.act for reply in suggest("Where do you live?") if "live in" in reply.text} == {"other"}


def test_twins_share_a_cluster():
    groups = by_expander(
        ["Thanks a lot, friend.", "Thanks a lot!", "Sorry, I can't make it."], load_reply_set()
    )
    assert [group.replies for group in groups] == [
        ("Thanks a lot!", "Thanks a lot, friend."),
        ("Sorry, I can't make it.",),
    ]


def test_explain_shows_each_step():
    result = CliRunner().invoke(
        app, ["suggest", "--model", "seq2seq", "--text", "How are you?", "--explain", "--json"]
    )
    steps, shown = map(json.loads, result.stdout.splitlines())
    assert len(steps["similar"]) == 3 and len(steps["pool"]) > 3 and steps["clusters"]
    assert steps["shown"] == shown["suggestions"]


def test_a_wrong_model_or_speaker_is_named(tmp_path):
    with pytest.raises(ModelError, match="no model at"):
        load_generator(tmp_path)
    with pytest.raises(InputError, match="no speaker 'kit'"):
        load_generator("seq2seq", "kit")


def test_mail_that_may_be_sensitive_is_not_left_to_the_model():
    text = "had to have Tilly put to sleep this morning. cant stop crying"
    with Assistant() as assistant:
        replies = assistant.suggest(text, model="seq2seq")
        assert replies == assistant.suggest(text)
    assert {each.act for each in replies} <= {"sympathy"}
