import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from invented import Mail, history, write_mailbox
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.batch import cluster, find_jobs, processes, run, summarise, workers
from awkwardly.batch.job import FIGURES, work
from awkwardly.cli.app import app
from awkwardly.errors import InputError, MailboxError, MissingExtraError

OWNERS = ("ana", "ben", "cy")


@pytest.fixture
def mail(tmp_path):
    for seed, name in enumerate(OWNERS):
        write_mailbox(tmp_path / "mail" / name, history(seed, days=4 + seed)[0])
    return tmp_path / "mail"


@pytest.fixture
def homes(tmp_path):
    return tmp_path / "homes"


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running.scheduler_address


def by_name(results):
    results = list(results)
    assert len({each.mailbox for each in results}) == len(results)
    return {each.mailbox: each for each in results}


def assert_learned(mail, homes, names=OWNERS):
    for name in names:
        with Assistant(homes / name) as assistant:
            assert [each.location for each in assistant.sources()] == [str(mail / name)]
            seed = OWNERS.index(name)
            answered = {
                each.message_id.strip("<>") for each in assistant.outcomes() if each.action == "reply"
            }
            assert answered == history(seed, days=4 + seed)[1]
            assert not assistant.check()


def dies_once_while_learning_ben(job):
    mark = job.home.with_name("died")
    if job.mailbox.name == "ben" and not mark.exists():
        mark.touch()

        def die(report):
            if report.step == "learning":
                os.kill(os.getpid(), signal.SIGKILL)

        Assistant(job.home).learn(job.mailbox, progress=die)
    return work(job)


def always_dies_on_ben(job):
    if job.mailbox.name == "ben":
        os.kill(os.getpid(), signal.SIGKILL)
    return work(job)


def test_a_bad_mailbox_fails_alone_and_a_second_run_takes_only_what_is_new(mail, homes):
    (mail / "broken.mbox.gz").write_bytes(b"\x1f\x8b\x08\x00 not really")
    command = ["batch", "learn", str(mail), "--out", str(homes), "--jobs", "2", "--json"]
    first = CliRunner().invoke(app, command)
    assert isinstance(first.exception, MailboxError) and "1 of 4" in str(first.exception)
    lines = {line["mailbox"]: line for line in map(json.loads, first.stdout.splitlines())}
    assert "broken.mbox.gz" in lines["broken.mbox.gz"]["error"]
    assert all(lines[name]["new"] == lines[name]["received"] + lines[name]["sent"] > 0 for name in OWNERS)
    assert_learned(mail, homes)

    (mail / "broken.mbox.gz").unlink()
    (mail / "cy" / "late.eml").write_bytes(Mail(hours=200).raw)
    second = CliRunner().invoke(app, command[:-1], catch_exceptions=False)
    assert "3 done, 0 failed" in second.stdout and "1 new message " in second.stdout


def test_a_killed_process_loses_nothing(mail, homes):
    results = by_name(run(find_jobs(mail, homes), processes(2), dies_once_while_learning_ben))
    assert (homes / "died").exists() and not any(each.error for each in results.values())
    assert_learned(mail, homes)


def test_only_the_mailbox_that_keeps_killing_its_process_is_given_up(mail, homes):
    results = by_name(run(find_jobs(mail, homes), processes(2), always_dies_on_ben))
    assert {name for name, each in results.items() if each.error} == {"ben"}
    assert_learned(mail, homes, ("ana", "cy"))


def test_a_cluster_survives_a_bad_mailbox_and_a_killed_worker_and_resumes(mail, homes, scheduler):
    (mail / "empty").mkdir()
    results = by_name(run(find_jobs(mail, homes), cluster(scheduler), dies_once_while_learning_ben))
    assert (homes / "died").exists()
    assert {name for name, each in results.items() if each.error} == {"empty"}
    assert_learned(mail, homes)

    (mail / "empty" / "one.eml").write_bytes(Mail().raw)
    command = ["batch", "evaluate", str(mail), "--out", str(homes), "--scheduler", scheduler, "--json"]
    lines = map(json.loads, CliRunner().invoke(app, command, catch_exceptions=False).stdout.splitlines())
    assert {line["mailbox"]: line["new"] for line in lines} == {"ana": 0, "ben": 0, "cy": 0, "empty": 1}


def test_workers_end_with_a_killed_command_and_the_next_run_finishes(mail, homes):
    psutil = pytest.importorskip("psutil")
    command = [sys.executable, "-m", "awkwardly", "batch", "learn", mail, "--out", homes, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as batch:
        assert batch.stderr.readline().startswith(b"1/3 ana")
        children = psutil.Process(batch.pid).children()
        batch.kill()
    deadline = time.monotonic() + 30
    while any(each.is_running() and each.status() != "zombie" for each in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert [work(job).error for job in find_jobs(mail, homes)] == [None] * 3
    assert_learned(mail, homes)


def test_an_evaluation_is_kept_until_the_mail_changes(mail, homes):
    write_mailbox(mail / "dee", history(9)[0])
    jobs = find_jobs(mail, homes, evaluate=True)
    results = [work(job) for job in jobs]
    summary = summarise(results)
    assert (summary.evaluated, summary.too_thin, summary.failed) == (1, 3, ())
    assert summary.means["reply_auc"] == results[-1].evaluation["reply_auc"] > 0.8

    kept = homes / "dee" / FIGURES
    before = kept.stat().st_ino
    assert work(jobs[-1]).evaluation == results[-1].evaluation and kept.stat().st_ino == before
    (mail / "dee" / "late.eml").write_bytes(Mail(hours=24 * 70).raw)
    assert work(jobs[-1]).evaluation["judged"] > results[-1].evaluation["judged"]


def test_two_owners_of_one_name_never_share_a_home(mail, homes, tmp_path):
    work(find_jobs(mail, homes)[0])
    write_mailbox(tmp_path / "other" / "ana", history(7, days=2)[0])
    assert "holds the mail of" in work(find_jobs(tmp_path / "other", homes)[0]).error
    assert_learned(mail, homes, ["ana"])


def test_a_folder_that_is_no_set_of_mailboxes_is_refused(mail, homes, tmp_path):
    for part in ("maildir/cur", "maildir/new", "nothing"):
        (tmp_path / part).mkdir(parents=True)
    for folder, out, cause in (
        (tmp_path / "missing", homes, "no folder"),
        (tmp_path / "nothing", homes, "is empty"),
        (tmp_path / "maildir", homes, "single Maildir"),
        (mail, mail / "homes", "among the mailboxes"),
    ):
        with pytest.raises(InputError, match=cause):
            find_jobs(folder, out)
    assert not homes.exists()


@pytest.mark.parametrize("accepts", [False, True])
def test_a_scheduler_that_does_not_answer_is_named(mail, homes, monkeypatch, accepts):
    pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if accepts:
            closed.listen()
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at {address}"):
            list(run(find_jobs(mail, homes), cluster(address)))


def test_a_cluster_needs_its_extra(mail, homes, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match="cluster"):
        list(run(find_jobs(mail, homes), cluster("tcp://scheduler.invalid")))
