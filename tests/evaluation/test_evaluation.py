import json
import random
import re
import sqlite3
import stat
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from invented import ME, Mail, history, write_mailbox
from mailbox_tools import make_maildir
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from awkwardly import Assistant, pool
from awkwardly.cli.app import app
from awkwardly.encoder.reading import UNREAD
from awkwardly.errors import InputError
from awkwardly.evaluation import past
from awkwardly.evaluation.figures import auc_range, top_quarter
from awkwardly.evaluation.report import report_page, write_report
from awkwardly.evaluation.suggesting import acts_of
from awkwardly.mail.message import Message
from awkwardly.ranking import personal
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.research.metrics import auc

HOSTILE = "<script>alert(1)</script><img src=x>"


def learned(folder, mails, **options):
    assistant = Assistant(folder / "home", **options)
    assistant.learn(write_mailbox(folder / f"mail{options.get('account', '')}", mails))
    return assistant


def evaluated(folder, mails):
    with learned(folder, mails) as assistant:
        return assistant.evaluate()


def invoke(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    """Dana is answered and Ivo is not; and once, against all habit, so is a stranger's mass mailing."""
    odd = Mail(
        f"Our autumn catalogue is out. {HOSTILE}",
        f"Sale {HOSTILE}",
        '"<b>Shop</b>" <news@shop.example>',
        "list@shop.example",
        hours=24 * 50,
        headers={"Precedence": "bulk"},
    )
    with learned(
        tmp_path_factory.mktemp("evaluated"), [*history()[0], odd, odd.answer(sender=ME)]
    ) as assistant:
        yield assistant


@pytest.fixture(scope="module")
def found(assistant):
    return assistant.evaluate()


def test_it_finds_a_habit_that_the_words_do_not_show(found):
    assert found.too_thin is None and 80 <= found.judged <= 90
    assert found.reply_auc_range[0] < found.reply_auc < found.reply_auc_range[1]
    assert found.reply_auc > 0.85 and [round(each.auc, 1) for each in found.baselines] == [0.9, 0.5]
    counts = found.confusion
    assert counts.flagged_answered + counts.unflagged_answered == found.answered
    assert counts.flagged_unanswered + counts.unflagged_unanswered == found.judged - found.answered
    assert sum(each.count for each in found.calibration) == found.judged
    assert sum(each.judged for each in found.growth) > found.judged
    assert found.forward_auc is None
    assert [each.act for each in found.suggestions.acts] == ["will_do"]
    assert found.suggestions.replies == found.answered and found.suggestions.fixed_three == 1


def test_answers_that_nothing_foretells_are_not_predicted(tmp_path):
    """Each message has words of its own, so a model that had seen its outcome would recall it."""
    chance, mails = random.Random(1), []
    for number in range(400):
        words = " ".join("".join(chance.choices("abcdefghij", k=7)) for _ in range(8))
        mails.append(Mail(f"Could you look at {words}?", words, hours=8 * number))
        if chance.random() < 0.5:
            mails.append(mails[-1].answer())
    assert 0.38 < evaluated(tmp_path, mails).reply_auc < 0.62


def test_it_agrees_with_judging_each_message_as_it_arrives(tmp_path):
    mails, answered = history(3)
    found = evaluated(tmp_path / "whole", mails)
    arrivals = [mail for mail in mails if mail.sender != ME]
    start = mails.index(next(mail for mail in arrivals if f"{found.first:%d %b %Y %H}" in mail.raw.decode()))
    truth, chances = [], []
    with learned(tmp_path / "live", mails[:start]) as live:
        for mail in mails[start:]:
            if mail.sender != ME and len(truth) < found.judged:
                truth.append(mail.id in answered)
                chances.append(live.triage(mail.raw).reply)
            live.add(mail.raw, sent=mail.sender == ME)
    assert sum(truth) == found.answered
    assert auc(truth, chances) == pytest.approx(found.reply_auc, abs=0.02)


def test_the_store_is_left_as_it_was(assistant, found):
    def dump():
        with closing(sqlite3.connect(assistant.home / "awkwardly.db")) as store:
            return list(store.iterdump())

    before = dump()
    assert assistant.evaluate() == found
    assert dump() == before


def test_a_large_mailbox_is_judged_on_its_latest_mail(assistant, found, monkeypatch):
    monkeypatch.setattr(past, "MOST_JUDGED", 60)
    monkeypatch.setattr(past, "WINDOW", 30)
    steps = []
    bounded = assistant.evaluate(lambda *step: steps.append(step))
    assert (bounded.judged, bounded.last, steps[-1]) == (60, found.last, (60, 60))
    assert bounded.growth[0].history > 120


def test_a_long_replay_is_refitted_less_often_with_nearly_the_same_figures(assistant, found, monkeypatch):
    fits, fit = [], personal.fit_personal
    monkeypatch.setattr(personal, "fit_personal", lambda *given: fits.append(given) or fit(*given))
    assistant.evaluate()
    usual = len(fits)
    monkeypatch.setattr(past, "FULLY_REFITTED", 30)
    rarer = assistant.evaluate()
    assert len(fits) - usual < usual
    assert (rarer.judged, rarer.reply_auc) == (found.judged, pytest.approx(found.reply_auc, abs=0.02))


def test_automated_mail_that_is_never_answered_is_left_unread_without_moving_the_figures(tmp_path):
    def notice(hours, sender):
        text = f"Please confirm your booking number {hours} by Friday."
        return Mail(text, f"Booking {hours}", sender, hours=hours, headers={"Precedence": "bulk"})

    ignored = [notice(hours, "news@shop.example") for hours in range(5, 1400, 40)]
    desk = [notice(hours, "help@desk.example") for hours in range(7, 1400, 100)]
    with learned(tmp_path, [*history()[0], *ignored, *desk, *(each.answer() for each in desk)]) as assistant:
        with assistant._home.reading():
            (account,) = assistant._home.in_view()
            known = past.read_past(account)
        unread = {case.head.sender for case in known.scored if known.readings.get(case.fate.row) is UNREAD}
        assert unread == {"news@shop.example"}
        quick, whole = (
            past.replay(account.ranker.starter, each, lambda *_: None)
            for each in (known, replace(known, readings={}))
        )
    assert [each.needs_reply for each in quick] == [each.needs_reply for each in whole]
    assert [each.reply for each in quick] == pytest.approx([each.reply for each in whole], abs=0.02)


def test_spare_cores_are_given_mail_to_read_before_the_habits_are_replayed(tmp_path, monkeypatch):
    steps, offer, walk = [], pool.offer, past._walk
    with learned(tmp_path, history()[0]) as assistant:
        monkeypatch.setattr(pool, "offer", lambda work: steps.append("offer") or offer(work))
        monkeypatch.setattr(past, "_walk", lambda *given: steps.append("walk") or walk(*given))
        assistant.evaluate()
    assert steps[0] == "offer" and "walk" in steps


def test_mail_that_was_deleted_is_not_judged_by_its_missing_text(tmp_path):
    mails, answered = history()
    files = {f"{'.Sent/' * (mail.sender == ME)}cur/{n}:2,": mail.raw for n, mail in enumerate(mails)}
    for folder in ("Maildir", "Maildir/.Sent"):
        make_maildir(tmp_path / folder)
    root = make_maildir(tmp_path / "Maildir", files)
    unanswered = [n for n, mail in enumerate(mails) if mail.sender != ME and mail.id not in answered]
    with Assistant(tmp_path / "home") as assistant:
        assistant.learn(root)
        for number in unanswered[-30:-20]:
            (root / f"cur/{number}:2,").unlink()
        assistant.learn()
        with assistant._home.reading():
            cases = past.read_past(assistant._home.in_view()[0]).cases
    assert len(cases) > 100 and all(case.message.text for case in cases)


def test_the_voice_knows_only_replies_from_before_the_judged_mail(assistant, found):
    with assistant._home.reading():
        replies = past.read_past(assistant._home.in_view()[0]).earlier_replies
    assert replies and max(reply.date for reply in replies) < found.first.timestamp()


@pytest.mark.parametrize(
    ("mails", "cause"),
    [
        (history(days=10)[0], "a fair test needs 50"),
        ([mail for mail in history()[0] if mail.sender != ME], "no sent mail"),
        ([Mail(), Mail().answer()], "that half has 0, of which you answered 0"),
    ],
)
def test_too_little_history_is_said_in_place_of_figures(tmp_path, monkeypatch, mails, cause):
    found = evaluated(tmp_path, mails)
    assert cause in found.too_thin and found.reply_auc is None
    monkeypatch.chdir(tmp_path)
    assert "too little history" in invoke("--home", tmp_path / "home").stdout
    assert not list(tmp_path.glob("*.html"))


def test_an_empty_home_says_to_learn_first(home):
    assert "awkwardly learn" in json.loads(invoke("--json").stdout)["too_thin"]
    assert not home.exists()


def test_the_command_writes_a_private_report_and_sums_it_up(assistant, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert f"held {found.top_quarter:.0%} of the mail" in invoke("--home", assistant.home).stdout
    assert stat.S_IMODE((tmp_path / "awkwardly-report.html").stat().st_mode) == 0o600


def test_json_has_the_figures_and_no_mail(assistant, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = invoke("--home", assistant.home, "--json").stdout
    assert json.loads(printed)["reply_auc"] == found.reply_auc
    assert not re.search("Dana|Shop|catalogue|@", printed) and not list(tmp_path.iterdir())


def test_the_report_stands_alone_and_mail_in_it_is_text(found):
    assert found.details.overlooked[0].subject == f"Sale {HOSTILE}"
    page = LexborHTMLParser(report_page([found]))
    assert not page.css("script, img, link, a, [src], [href]")
    assert page.text().count(HOSTILE) == 2 and "<b>Shop</b>" in page.text()
    assert len(page.css("svg")) == 4
    assert not re.search(r"\b(nan|None)\b", page.body.html)


def test_the_report_says_what_it_has_too_little_for(found):
    page = report_page([replace(found, growth=(), suggestions=None)])
    assert "too few answered messages" in page and "Too few of your replies" in page


def test_a_report_replaces_only_a_report(found, tmp_path):
    write_report([found], tmp_path / "report.html")
    write_report([found], tmp_path / "report.html")
    (tmp_path / "notes.html").write_text("mine")
    for path in (tmp_path / "notes.html", tmp_path, tmp_path / "missing" / "report.html"):
        with pytest.raises(InputError, match="--out"):
            write_report([found], path)
    assert (tmp_path / "notes.html").read_text() == "mine"


def test_accounts_are_evaluated_apart(tmp_path):
    learned(tmp_path, history()[0], account="work").close()
    learned(tmp_path, history(1, days=5)[0], account="club").close()
    with Assistant(tmp_path / "home") as both, pytest.raises(InputError, match="work, club"):
        both.evaluate()
    lines = invoke("--home", tmp_path / "home", "--json", "--out", tmp_path / "r.html").stdout.splitlines()
    assert [(each["account"], not each["too_thin"]) for each in map(json.loads, lines)] == [
        ("work", True),
        ("club", False),
    ]
    assert "in club" in (tmp_path / "r.html").read_text()


def test_ties_share_the_top_quarter():
    truth = np.array([True, True] + [False] * 6)
    assert top_quarter(truth, np.zeros(8)) == 0.25
    assert top_quarter(truth, -np.arange(8.0)) == 1
    assert top_quarter(truth, np.array([2.0, 1, 1, 0, 0, 0, 0, 0])) == 0.75


def test_the_range_of_an_auc_narrows_with_more_mail():
    def width(size):
        truth = np.arange(size) % 4 == 0
        return np.ptp(auc_range(truth, truth + np.random.default_rng(0).normal(size=size)))

    assert 0.15 < width(100) < 0.3 and width(1600) == pytest.approx(width(100) / 4, rel=0.3)


def test_a_reply_gets_the_act_of_its_opening_or_none():
    texts = ["Hi Dana,\n\nThanks! I needed that.\n\nSam", "Will do.", "The volume at Katy was 5,000.", ""]
    replies = [Message(text, text) for text in texts]
    assert acts_of(replies, load_reply_set()) == ["thanks", "will_do", None, None]
    assert acts_of([], load_reply_set()) == []


def test_it_says_what_it_would_have_caught(tmp_path):
    asked = Mail("Could you send me the lease by tomorrow?", "Lease", "lena@example.org", hours=24 * 45)
    words = "Just following up on my last email, as I have not heard back. Could you send it?"
    chaser = asked.answer(words, sender=asked.sender, to=ME, after=72)
    with learned(tmp_path, [*history()[0], asked, chaser]) as assistant:
        found = assistant.evaluate()
    assert found.figures()["caught"] == {"chased": 1, "chased_listed": 1, "past_due": 1}
    assert "What it would have caught" in report_page([found])
