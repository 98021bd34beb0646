"""The add-on in the real Thunderbird, with the real host, installed as a user does it."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import driving
import pytest
from invented import ME
from mails import (
    AT_WORK,
    BUDGET,
    LEARNED,
    MARKED_UP,
    MARKUP,
    NEWSLETTER,
    ROOM,
    SCAM,
    UNLEARNED,
    WORK,
    learn_into,
)
from model_server import PAUSE, ModelServer
from waiting import eventually

from awkwardly import Assistant
from awkwardly.store import corrections

pytestmark = pytest.mark.skipif(not driving.IS_PRESENT, reason="needs thunderbird and Xvfb on PATH")


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= {"HOME": str(folder), "AWKWARDLY_HOME": str(folder / "Sam's home")}
    learn_into(folder / "Sam's home")

    def run(action):
        command = [sys.executable, "-m", "awkwardly", "thunderbird", action, "--json"]
        return json.loads(subprocess.run(command, env=environment, check=True, capture_output=True).stdout)

    with Assistant(folder / "Sam's home") as assistant:
        yield SimpleNamespace(environment=environment, run=run, assistant=assistant)


@pytest.fixture(scope="module")
def thunderbird(user, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    inboxes = {ME: [each.raw for each in (*LEARNED, UNLEARNED, NEWSLETTER, SCAM)], WORK: [AT_WORK.raw]}
    preferences = driving.accounts_in(profile, inboxes) | {
        "mail.identity.id2.compose_html": False,
        "mail.identity.id2.reply_on_top": 1,
        "mail.identity.id2.htmlSigText": "Sam at work",
    }
    with driving.running(profile, preferences, user.environment) as running:
        assert running.run("install(...args)", user.run("install")["addon"]) == []  # the manifest's warnings
        yield running


def first_suggestion(thunderbird):
    return eventually(lambda: thunderbird.texts("bar", ".reply"))[0]


def test_one_click_opens_a_threaded_reply_in_the_owners_manner_and_is_learned(thunderbird, user):
    thunderbird.open(BUDGET.id)
    thunderbird.expect("bar", "header", "Needs an answer")
    thunderbird.expect("bar", ".asks li", "Could you send me the budget by tomorrow?Due to")
    offered = user.assistant.offers(BUDGET.id)
    offers = [each.text for each in offered]
    assert thunderbird.texts("bar", ".reply") == offers
    assert thunderbird.texts("bar", ".writer") == []  # No language model is set up.
    thunderbird.click("bar", ".reply", offers[-1])
    reply = thunderbird.take_reply(offers[-1])
    assert f"Hi Dana,\n\n{offers[-1]}\n\nSam" in reply["text"]
    assert "> Could you send me the budget" in reply["text"] and "Needs an answer" not in reply["text"]
    assert (reply["from"], reply["to"]) == ("sam@example.com", "Dana Okafor <dana@example.org>")
    assert (reply["subject"], reply["references"]) == ("Re: Budget", f"<{BUDGET.id}>")
    with closing(sqlite3.connect(user.assistant.home / "awkwardly.db")) as sql:
        chosen = eventually(lambda: corrections.chosen(sql, account=1))
    assert list(chosen.values()) == [offered[-1]]


def test_a_reply_to_all_comes_from_the_identity_that_was_written_to_and_keeps_its_settings(thunderbird):
    thunderbird.open(AT_WORK.id)
    text = first_suggestion(thunderbird)
    thunderbird.click("bar", "label", "Reply to all")
    thunderbird.click("bar", ".reply", text)
    reply = thunderbird.take_reply(text)
    assert reply["from"] == "sam@work.example" and "ivo@example.net" in reply["cc"]
    assert not reply["html"]
    assert reply["text"].index(text) < reply["text"].index("the roster?") < reply["text"].index("Sam at work")


def test_a_message_that_is_not_learned_is_stored_only_once_the_owner_acts_on_it(thunderbird, user):
    thunderbird.open(UNLEARNED.id)
    thunderbird.expect("bar", ".asks", "Could you send me the floor plan?")
    assert user.assistant.stored_as(UNLEARNED.raw) is None
    thunderbird.click("bar", ".snooze")
    thunderbird.click("bar", ".when", "Until tomorrow")
    thunderbird.expect("bar", "header", "Snoozed until")
    assert (UNLEARNED.id, "snoozed") in [(each.message_id, each.why) for each in user.assistant.hidden()]
    thunderbird.click("bar", ".undo")
    thunderbird.click("bar", ".done")
    thunderbird.expect("bar", "header", "Marked as done")
    assert not user.assistant.is_open(UNLEARNED.id)


def test_the_toolbar_button_counts_and_lists_and_its_rows_can_be_put_away_and_opened(thunderbird, user):
    def badge():
        return thunderbird.run("toolbarButton().getAttribute('badge')")

    thunderbird.open(ROOM.id)
    thunderbird.run("toolbarButton().click()")
    subjects = [each.subject for each in user.assistant.inbox(only_needed=True)]
    thunderbird.expect("list", "h1", f"{len(subjects)} need an answer")
    assert thunderbird.texts("list", ".line span.cut") == subjects and MARKUP in subjects
    assert thunderbird.texts("list", "img, b") == []
    assert "mo@example.net" in thunderbird.texts("list", ".address")
    eventually(lambda: badge() == str(len(subjects)))
    room = f"li:nth-child({subjects.index('Room') + 1})"
    thunderbird.click("list", f"{room} .done", "Done")
    thunderbird.expect("bar", "header", "Marked as done")
    eventually(lambda: badge() == str(len(subjects) - 1))
    thunderbird.click("list", f"{room} .done", "Undo")
    thunderbird.expect("bar", "header", "Needs an answer")
    thunderbird.click("list", ".open", "Budget")
    thunderbird.expect("bar", ".asks", "the budget")


def test_mail_stays_text_in_the_bar(thunderbird):
    thunderbird.open(MARKED_UP.id)
    thunderbird.expect("bar", ".asks", "<b>bold</b>")
    assert thunderbird.texts("bar", "img, b") == []


def test_a_scam_gets_a_warning_that_its_styles_cannot_hide_and_no_suggestion(thunderbird):
    thunderbird.open(SCAM.id)
    thunderbird.expect("bar", ".warned", "looks like dana@example.org")
    assert thunderbird.texts("bar", ".reply") == []
    seen = """([bar]) => bar.checkVisibility({opacityProperty: true})
        && bar.ownerDocument.elementFromPoint(30, 20) === bar.getRootNode().host"""
    assert thunderbird.run(f"within('bar', 'section', {seen})")


@pytest.mark.parametrize(("theme", "is_dark"), [("dark", True), ("light", False)])
def test_the_bar_follows_the_theme_and_leaves_the_mail_uncovered(thunderbird, theme, is_dark):
    thunderbird.run("useTheme(...args)", theme)
    thunderbird.open(BUDGET.id)
    first_suggestion(thunderbird)
    red = "([bar]) => +bar.ownerDocument.defaultView.getComputedStyle(bar).backgroundColor.match(/\\d+/)[0]"
    eventually(lambda: (thunderbird.run(f"within('bar', 'section', {red})") < 128) == is_dark)
    above = "([bar]) => bar.getBoundingClientRect().bottom <= bar.ownerDocument.body.getBoundingClientRect().top + 1"
    eventually(lambda: thunderbird.run(f"within('bar', 'section', {above})"))


@pytest.fixture
def model(user):
    with ModelServer(f"Yes, it is {MARKUP} now. It will{PAUSE} be free on 14 March.") as server:
        server.set_up(user.assistant.home)
        yield server
    (user.assistant.home / "config.toml").unlink()


def test_a_draft_streams_in_as_text_and_opens_as_a_reply(thunderbird, model):
    thunderbird.open(ROOM.id)
    thunderbird.click("bar", ".writer input")
    thunderbird.type(
        "Delete", "Backspace", *"jam, n", "Enter"
    )  # Outside a field, these delete, junk or archive it.
    thunderbird.expect("bar", ".draft", "Yes, it is")
    assert "jam, n" in model.prompt and "free" not in thunderbird.texts("bar", ".draft")[0]
    model.go_on.set()
    thunderbird.expect("bar", ".note", "Fill in the gaps")
    thunderbird.click("bar", ".open")
    reply = thunderbird.take_reply("It will be free on [date?].")
    assert MARKUP in reply["text"] and reply["text"].count("Hi Ivo") == 1
    assert not {"img", "b"} & set(reply["tags"]) and thunderbird.texts("bar", "img, b") == []


@pytest.mark.parametrize("by", ["button", "leaving"])
def test_a_draft_can_be_stopped(thunderbird, model, by):
    thunderbird.open(AT_WORK.id)
    thunderbird.click("bar", ".write")
    thunderbird.expect("bar", ".draft", "Yes, it is")
    if by == "button":
        thunderbird.click("bar", ".write", "Stop")
        thunderbird.expect("bar", ".note", "not finished")
    else:
        thunderbird.open(SCAM.id)
        thunderbird.expect("bar", ".warned", "scam")
        assert thunderbird.texts("bar", ".writer") == []
    eventually(model.hung_up.is_set)


def test_without_the_host_it_says_what_to_do_and_then_recovers(thunderbird, user):
    user.run("remove")
    thunderbird.run("restartAddon()")
    thunderbird.open(NEWSLETTER.id)
    thunderbird.expect("bar", "header", "run awkwardly thunderbird install")
    thunderbird.run("extension().terminateBackground()")  # as Thunderbird does when it has been idle
    thunderbird.open(NEWSLETTER.id)
    thunderbird.expect("bar", "header", "run awkwardly thunderbird install")
    user.run("install")
    thunderbird.click("bar", ".again")
    eventually(lambda: not thunderbird.texts("bar", "section"))  # A newsletter has no bar.
    thunderbird.open(BUDGET.id)
    thunderbird.expect("bar", "header", "Needs an answer")
