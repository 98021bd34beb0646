import operator
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from invented import history, write_mailbox

from awkwardly import Assistant, pool
from awkwardly.pool import Helper
from awkwardly.sync import changes, pending


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(pool, "cores", lambda: 3)


def left_to_helpers(task):
    deadline = time.monotonic() + 30
    while not task.ended:
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return task.result()


def is_running(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return (
        "Z" not in subprocess.run(["ps", "-o", "stat=", str(process)], capture_output=True, text=True).stdout
    )


def test_each_task_gets_its_own_result_however_large():
    with pool.allowed():
        pool.start("os")
        tasks = [pool.offer(partial(operator.mul, bytes([n]) * 30_000 * n, 2)) for n in range(60)]
        assert [left_to_helpers(task) for task in tasks] == [bytes([n]) * 60_000 * n for n in range(60)]
        helper = left_to_helpers(pool.offer(os.getpid))
    assert helper != os.getpid() and not is_running(helper)


def test_without_helpers_the_caller_does_the_work():
    pool.start("os")
    assert not pool.is_started() and pool.offer(os.getpid).result() == os.getpid()


def test_the_outermost_block_sets_the_number_of_helpers():
    with pool.allowed(most=0), pool.allowed():
        pool.start("os")
        assert not pool.is_started()


def test_an_error_in_a_helper_alone_is_shown(capfd):
    with pool.allowed(most=1):
        pool.start("no_such_module")
        assert left_to_helpers(pool.offer(os.getpid)) == os.getpid()
    assert "No module named 'no_such_module'" in capfd.readouterr().err


def test_an_error_reaches_the_caller_and_other_work_goes_on():
    with pool.allowed():
        pool.start("os")
        bad, good = pool.offer(partial(int, "x")), pool.offer(partial(int, "7"))
        time.sleep(0.3)
        with pytest.raises(ValueError, match="'x'"):
            bad.result()
        assert good.result() == 7


def test_a_killed_helper_loses_no_work():
    with pool.allowed():
        pool.start("os")
        helper = left_to_helpers(pool.offer(os.getpid))
        slow = [pool.offer(partial(time.sleep, 0.05)) for _ in range(6)]
        tasks = [pool.offer(partial(abs, -n)) for n in range(50)]
        os.kill(helper, signal.SIGKILL)
        assert [task.result() for task in slow + tasks] == [None] * 6 + list(range(50))


@pytest.mark.parametrize("python", ["/no/such/python", "/bin/false", ""])
def test_a_python_that_does_not_start_leaves_the_work_to_the_caller(monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    with pool.allowed():
        pool.start("os")
        assert pool.offer(os.getpid).result() == os.getpid()


def test_helpers_end_with_a_killed_parent_and_neither_rerun_it_nor_import_from_its_folder(tmp_path):
    (tmp_path / "mail").mkdir()
    (tmp_path / "mail/pickle.py").write_text("raise SystemExit")
    (tmp_path / "script.py").write_text(
        "import os, time\n"
        "from awkwardly import pool\n"
        "pool.cores = lambda: 2\n"
        "with pool.allowed():\n"
        "    pool.start('os')\n"
        "    task = pool.offer(os.getpid)\n"
        "    while pool.is_started() and not task.ended: time.sleep(0.01)\n"
        "    print(task.result(), flush=True)\n"
        "    time.sleep(60)\n"
    )
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], cwd=tmp_path / "mail", stdout=subprocess.PIPE
    ) as parent:
        helper = int(parent.stdout.readline())
        assert helper != parent.pid and is_running(helper)
        parent.kill()
    deadline = time.monotonic() + 30
    while is_running(helper):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_mail_is_stored_step_by_step_after_one_of_two_helpers_dies(tmp_path, monkeypatch):
    do, doomed = Helper.do, []

    def dying(helper, work):
        if not doomed and getattr(work, "func", None) is pending.pack_arrivals:
            doomed.append(helper)
            helper.kill()
        return do(helper, work)

    monkeypatch.setattr(Helper, "do", dying)
    monkeypatch.setattr(pending, "BATCH_MESSAGES", 5)
    monkeypatch.setattr(changes, "STEP_SECONDS", 0)
    mails, stored = history(days=200)[0], []
    with pool.allowed(), Assistant() as assistant:
        pool.start("awkwardly.store.intake")
        left_to_helpers(pool.offer(os.getpid))
        learned = assistant.learn(
            write_mailbox(tmp_path / "mail", mails),
            progress=lambda report: report.step == "reading" and stored.append(report.new),
        )
    assert doomed and learned.new == len(mails)
    assert stored[-1] > len(mails) - 2 * pending.OFFERED_BATCHES


def test_learning_with_helpers_ends_as_without_them(tmp_path, monkeypatch):
    mail = write_mailbox(tmp_path / "mail", history(days=200)[0])

    def learned(name):
        with Assistant(tmp_path / name) as assistant:
            assistant.learn(mail)
            return assistant.inbox(days=100), assistant.outcomes(), assistant.intents()

    with monkeypatch.context() as patch:
        result = pool.Task.result
        helped = []

        def patient(task):
            helped.append(task)
            while not task.ended and pool.is_started():
                time.sleep(0.001)
            return result(task)

        patch.setattr(pool.Task, "result", patient)
        shared = learned("shared")
    monkeypatch.setattr(pool, "cores", lambda: 1)
    assert len(helped) > 10 and learned("alone") == shared
