"""Kills at seeded random moments. AWKWARDLY_KILLS sets how many; the long run uses 200."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest
from invented import ME, Mail, history, write_mailbox
from mailbox_tools import make_maildir

from awkwardly import Assistant

KILLS = int(os.environ.get("AWKWARDLY_KILLS", "9"))
# It says when it is ready, so that the kill falls on the work and not on the imports.
VICTIM = """
import sys
from awkwardly import Assistant
from awkwardly.cli import main
from awkwardly.history import sync
sync.STEP_SECONDS = 0.005
Assistant("no-home").triage("Ready?")
print(flush=True)
main()
"""


def start(*arguments):
    victim = subprocess.Popen(
        [sys.executable, "-c", VICTIM, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    victim.stdout.readline()
    return victim


def kill(arguments, after, how=signal.SIGKILL):
    victim = start(*arguments)
    time.sleep(after)
    victim.send_signal(how)
    assert b"Traceback" not in victim.communicate(timeout=60)[1]


def seconds_for(*arguments):
    victim, started = start(*arguments), time.monotonic()
    errors = victim.communicate(timeout=120)[1]
    assert victim.returncode == 0, errors
    return time.monotonic() - started


def moments(longest):
    chance = random.Random(0)
    return [chance.uniform(0, longest) for _ in range(-(-KILLS // 3))]


def state(home):
    with Assistant(home) as assistant:
        assert assistant.check() == []
        return assistant.inbox(), assistant.outcomes(), assistant.status().accounts


@pytest.fixture
def maildir(tmp_path):
    root = make_maildir(tmp_path / "mail")
    make_maildir(root / ".Drafts")
    for number in range(6):
        mail = Mail(f"Could you send me report {number}?", f"Report {number}", hours=number)
        (root / f"cur/{number}:2,").write_bytes(mail.raw)
    with Assistant(me=ME) as assistant:
        assistant.learn(root)
        assistant.dismiss(assistant.inbox()[0].id)
    return root


def drafts(root):
    return sorted(path for part in ("cur", "new") for path in (root / ".Drafts" / part).iterdir())


def test_a_killed_learn_resumes_and_ends_as_an_undisturbed_one(tmp_path):
    mails, _ = history(days=150)
    first, rest = write_mailbox(tmp_path / "first", mails[:9]), write_mailbox(tmp_path / "rest", mails[9:])

    def begun(name):
        with Assistant(tmp_path / name) as assistant:
            assistant.learn(first)
            assistant.dismiss(mails[0].id)
        return tmp_path / name

    whole = seconds_for("learn", rest, "--home", begun("calm"))
    for number, moment in enumerate(moments(whole)):
        home = begun(str(number))
        kill(("learn", rest, "--home", home), moment, signal.SIGINT if number % 3 == 1 else signal.SIGKILL)
        assert state(home)[2][0].dismissed == 1
        with Assistant(home) as assistant:
            assistant.learn(rest)
        assert state(home) == state(tmp_path / "calm")


def test_a_killed_save_never_doubles_a_draft(maildir, home):
    before = state(home)
    arguments = ("reply", before[0][0].id, "--save")
    for moment in moments(seconds_for(*arguments)):
        kill(arguments, moment)
        assert len(drafts(maildir)) <= 1
    seconds_for(*arguments)
    assert len(drafts(maildir)) == 1
    assert state(home) == before


def test_a_killed_watch_doubles_no_draft_and_dismisses_nothing(maildir, home):
    before = state(home)
    arguments = ("watch", "--tag", "--drafts", "--once")
    for moment in moments(seconds_for(*arguments)):
        seconds_for("watch", "--undo")
        kill(arguments, moment)
        seconds_for(*arguments)
        assert len(drafts(maildir)) == sum(item.needs_reply for item in before[0]) == 5
        assert state(home) == before


def test_two_learns_and_a_filter_at_once_end_as_one_learn(tmp_path, home):
    mail = write_mailbox(tmp_path / "mail", history(days=150)[0])
    learners = [start("learn", mail) for _ in range(2)]
    raw = Mail().raw
    passed = subprocess.run([sys.executable, "-m", "awkwardly", "filter"], input=raw, capture_output=True)
    assert b"X-Awkwardly-Reply" in passed.stdout and not passed.stderr
    for learner in learners:
        errors = learner.communicate(timeout=120)[1]
        assert learner.returncode == 0, errors
    seconds_for("learn", mail, "--home", tmp_path / "calm")
    assert state(home) == state(tmp_path / "calm")
