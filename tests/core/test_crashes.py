"""Kills at seeded random moments. AWKWARDLY_KILLS sets how many; the long run uses 200."""

import os
import random
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from subprocess import PIPE

import httpx
import pytest
from invented import ME, Mail, history, write_mailbox
from mailbox_tools import make_maildir, traces

from awkwardly import Assistant

KILLS = int(os.environ.get("AWKWARDLY_KILLS", "12"))
# It says when it is ready, so that the kill falls on the work and not on the imports.
VICTIM = """
import sys
from awkwardly import Assistant
from awkwardly.cli import main
from awkwardly.sync import changes
changes.STEP_SECONDS = 0.005
Assistant("no-home").triage("Ready?")
print(flush=True)
main()
"""


def start(*arguments):
    victim = subprocess.Popen(
        [sys.executable, "-c", VICTIM, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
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
    return [chance.uniform(0, longest) for _ in range(-(-KILLS // 4))]


@dataclass(eq=False)
class Chance:
    """Sums over batches of other sizes can differ in their last bit."""

    value: float

    def __eq__(self, other):
        return self.value == pytest.approx(other.value, abs=1e-5)


def state(home):
    with Assistant(home) as assistant:
        assert assistant.check() == []
        rows = [
            replace(row, reply=Chance(row.reply), forward=Chance(row.forward)) for row in assistant.inbox()
        ]
        return rows, assistant.outcomes(), assistant.status().accounts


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
    mails, _ = history(days=400)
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


def test_a_killed_forget_erases_all_or_nothing_and_any_later_command_finishes_it(tmp_path):
    kept = write_mailbox(tmp_path / "kept", history(days=100)[0])
    dropped = write_mailbox(
        tmp_path / "dropped", [Mail(f"Is zanzibar {n} ready?", hours=n) for n in range(50)]
    )
    with Assistant(tmp_path / "before") as assistant:
        assistant.learn(kept, dropped)
    before = state(tmp_path / "before")
    calm = shutil.copytree(tmp_path / "before", tmp_path / "calm")
    for number, moment in enumerate(moments(seconds_for("forget", dropped, "--home", calm))):
        home = shutil.copytree(tmp_path / "before", tmp_path / str(number))
        kill(("forget", dropped, "--home", home), moment)
        found = state(home)
        assert found == before or (found == state(calm) and not traces(home, "zanzibar"))
        with Assistant(home) as assistant:
            assistant.forget(source=dropped)
        assert state(home) == state(calm) and not traces(home, "zanzibar")


@contextmanager
def served():
    """A client of `serve`, which runs as a process of its own."""
    command = [sys.executable, "-m", "awkwardly", "serve", "--port", "0", "--no-browser"]
    token = secrets.token_urlsafe()
    settings = os.environ | {"AWKWARDLY_TOKEN": token}
    with subprocess.Popen(command, stdout=PIPE, stderr=PIPE, env=settings) as server:
        address = server.stdout.readline().split()[1].decode()
        headers = {"Authorization": f"Bearer {token}"}
        try:
            with httpx.Client(base_url=f"{address}api/v1/", headers=headers, timeout=60) as client:
                yield client
        finally:
            server.send_signal(signal.SIGINT)
        assert b"Traceback" not in server.communicate(timeout=60)[1]


def test_two_learns_a_server_and_a_filter_at_once_end_as_one_after_the_other(tmp_path, home, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # as `serve` has it, or the last digits would differ
    mails, answered = history(days=400)
    first, rest = write_mailbox(tmp_path / "first", mails[:40]), write_mailbox(tmp_path / "rest", mails[40:])
    unanswered = [mail.id for mail in mails[:40] if mail.sender != ME and mail.id not in answered]
    seconds_for("learn", first)
    dismissed = []
    with served() as api:
        learners = [start("learn", rest) for _ in range(2)]
        command = [sys.executable, "-m", "awkwardly", "filter"]
        while unanswered and (not dismissed or any(each.poll() is None for each in learners)):
            with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as pipe:
                dismissed.append(unanswered.pop())
                api.post("feedback", json={"id": dismissed[-1], "action": "dismiss"}).raise_for_status()
                api.get("inbox").raise_for_status()
                assert api.post("suggest", json={"text": "Can you sign this?"}).json()["suggestions"]
                passed, errors = pipe.communicate(Mail().raw)
            assert b"X-Awkwardly-Reply" in passed and not errors
        for learner in learners:
            errors = learner.communicate(timeout=120)[1]
            assert learner.returncode == 0, errors
    for step in (("learn", first), *(("dismiss", id) for id in dismissed), ("learn", rest)):
        seconds_for(*step, "--home", tmp_path / "calm")
    assert state(home) == state(tmp_path / "calm")
    assert state(home)[2][0].dismissed == len(dismissed)
