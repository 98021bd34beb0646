"""Lists that look far back, or have much mail to read."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from invented import DANA, IVO, ME, START, Mail, history
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.derive import readings
from awkwardly.inbox import lists
from awkwardly.records import Suggestions

DAYS = 3650


class StopError(Exception):
    pass


@pytest.fixture(autouse=True)
def mail(learn):
    """Forty days of it, up to this week."""
    mails, _ = history(days=40, each_day=1)
    asked = [Mail("Could you send me the lease?", f"Lease {n}", ME, IVO, 24 * n) for n in range(0, 40, 4)]
    promised = [Mail("I will send you the plan.", f"Plan {n}", ME, DANA, 24 * n) for n in range(0, 40, 4)]
    every = [*mails, *asked, *promised]
    # The odd hour keeps mail off the edge of the usual window, which moves while a test runs.
    shift = (datetime.now(UTC) - START) / timedelta(hours=1) - 24 * 42 - 1
    learn(*(replace(each, hours=each.hours + shift) for each in every))


@pytest.fixture
def in_small_batches(monkeypatch):
    monkeypatch.setattr(lists, "BATCH", 3)
    monkeypatch.setattr(lists, "MANY_OLDER", 3)


@pytest.mark.parametrize("name", ["inbox", "waiting", "todo"])
def test_the_recent_rows_come_ahead_and_the_whole_list_is_the_same(assistant, request, name):
    told = []
    at_once = getattr(assistant, name)(DAYS, progress=told.append)
    assert not told
    request.getfixturevalue("in_small_batches")
    whole = getattr(assistant, name)(DAYS, progress=told.append)
    assert whole == at_once and whole.left_out == at_once.left_out
    (recent,) = (each.recent for each in told if each.recent is not None)
    assert 0 < len(recent) < len(whole)
    assert [row for row in whole if row.date >= recent.since] == [r for r in recent if r.date >= recent.since]
    done = [each.done for each in told]
    assert done == sorted(done) and done[-1] == told[-1].total - 1


def test_a_list_that_is_given_up_keeps_what_it_has_read(assistant, in_small_batches, monkeypatch):
    read, of = [], readings.Readings.of
    monkeypatch.setattr(readings.Readings, "of", lambda *given: read.append(given[-1]) or of(*given))

    def stop_late(progress):
        if progress.done > 0.8 * progress.total:
            raise StopError

    with pytest.raises(StopError):
        assistant.inbox(DAYS, progress=stop_late)
    at_first = len(read)
    assistant.inbox(DAYS)
    assert len(read) - len(set(read)) < lists.BATCH < at_first


def test_mail_can_be_forgotten_while_a_long_list_is_made(assistant, in_small_batches):
    def forget_ivo(progress):
        if progress.recent is not None:
            with Assistant() as other:
                other.forget(IVO)

    before = assistant.inbox(DAYS)
    rows = assistant.inbox(DAYS, progress=forget_ivo)
    oldest = min(row.date for row in before if row.sender == "ivo@example.net")
    assert rows and oldest not in [row.date for row in rows]


def test_the_command_prints_each_row_once_with_the_recent_ones_first(assistant, in_small_batches):
    run = CliRunner().invoke
    done = run(app, ["inbox", "--all", "--days", str(DAYS), "--json"])
    ids = [json.loads(line)["id"] for line in done.stdout.splitlines()]
    recent = [row.id for row in assistant.inbox(14)]
    assert ids[: len(recent)] == recent and sorted(ids) == sorted(row.id for row in assistant.inbox(DAYS))
    assert "Reading older mail… 90%" in done.stderr
    shown = run(app, ["inbox", "--all", "--days", str(DAYS)]).stdout
    assert shown.startswith("Since ") and "\nBefore " in shown and all(shown.count(id) == 1 for id in ids)


def test_suggestions_can_be_left_out_for_mail_that_needs_no_answer(assistant):
    brief, whole = assistant.inbox(DAYS, suggest_for_all=False), assistant.inbox(DAYS)
    assert any(row.needs_reply for row in whole) and brief != whole
    assert brief == [row if row.needs_reply else replace(row, suggestions=Suggestions()) for row in whole]


def test_waiting_does_not_wait_for_mail_that_it_never_reads(assistant, learn, monkeypatch):
    now = (datetime.now(UTC) - START) / timedelta(hours=1)
    learn(Mail("Ivo, here is the plan.", "Only copied", DANA, IVO, now - 5, {"Cc": ME}), folder="more")
    expected = []
    monkeypatch.setattr(readings.Readings, "expect", lambda _, account, rows: expected.extend(rows))
    assistant.add(Mail("Ivo, here is the map.", "Not mine", DANA, IVO, now - 4).raw)
    assistant.waiting()
    assert expected
    expected.clear()
    assistant.waiting()
    assert expected == []
