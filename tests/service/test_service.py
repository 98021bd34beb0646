"""`service`, against stand-ins for the three managers' programs. No test reaches a real one."""

import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import time
from functools import partial
from xml.etree import ElementTree

import keyring
import pytest
from dovecot import PASSWORD
from mailbox_tools import letter
from typer.testing import CliRunner

from awkwardly import Assistant
from awkwardly.cli.app import app
from awkwardly.errors import AwkwardlyError, InputError, ServiceError
from awkwardly.service import control, running
from awkwardly.service.control import Service
from awkwardly.service.managers import manager_for

STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$(basename "$0") $*" >>"$here/calls"
if [ -f "$here/refuses" ] && echo "$*" | grep -qf "$here/refuses"; then echo "Access denied" >&2; exit 1; fi
case "$*" in
  *"enable --now"* | bootstrap* | /Create*) touch "$here/on"; [ ! -f "$here/start" ] || sh "$here/start" ;;
  *"disable --now"* | bootout* | /Delete*) [ ! -f "$here/pid" ] || kill "$(cat "$here/pid")"; rm -f "$here/pid"; rm "$here/on" ;;
  *is-enabled* | "print gui/"*/* | /Query*) test -f "$here/on" ;;
esac
"""  # noqa: E501


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("systemctl", "launchctl", "schtasks"):
        (folder / name).write_text(STAND_IN)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(control, "manager_for", partial(manager_for, platform="linux"))
    monkeypatch.setattr(control, "WAIT_SECONDS", 0)  # A stand-in starts nothing unless a test tells it to.
    yield folder
    subprocess.run([folder / "systemctl", "disable", "--now"], capture_output=True)


def service(*arguments):
    return CliRunner().invoke(app, ["service", *map(str, arguments)], catch_exceptions=False)


def status():
    return json.loads(service("status", "--json").stdout)


def command():
    return [sys.executable, "-P", "-m", "awkwardly", "service", "run", str(Service().folder)]


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_installed_service_flags_new_mail_until_it_is_removed(maildir, programs, monkeypatch, user):
    (programs / "start").write_text(f"{shlex.join(command())} >/dev/null 2>&1 &\necho $! >{programs}/pid\n")
    monkeypatch.setattr(control, "WAIT_SECONDS", 120)
    monkeypatch.chdir(user)
    installed = service("install", "My Mail", "--flag")
    assert installed.exit_code == 0
    assert "running; started by systemd at every login" in installed.stdout

    eventually(lambda: status()["log"])
    (maildir / "new/2").write_bytes(letter("Roster", "Can you sign the roster today?\n"))
    eventually(lambda: len(list(maildir.glob("*/*:2,F"))) == 2)
    assert [line.split(" ", 2)[2] for line in status()["log"]] == [f"Watching {maildir}"]
    with pytest.raises(ServiceError, match="running already"):
        running.run(Service())

    assert "Removed" in service("remove").stdout
    assert list(Service().folder.iterdir()) == []
    assert not Service().manager.file.exists()
    assert service("status").exit_code == 3
    assert "No service is installed" in service("remove").stdout


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_reads_the_unit_and_its_command_as_meant(tmp_path):
    unit = tmp_path / "awkwardly.service"
    unit.write_text(Service().definition())
    verify = ["systemd-analyze", "verify", "--man=no", "--generators=no", unit]
    checked = subprocess.run(
        verify, capture_output=True, text=True, env={**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    )
    assert checked.returncode == 0
    assert f"{unit}:" not in checked.stderr  # how a complaint about a line begins
    (line,) = [
        line for line in checked.stdout.splitlines() if "Command Line:" in line and "awkwardly" in line
    ]
    assert shlex.split(line.partition("Command Line:")[2].replace("\\$", "$")) == command()


def test_launchd_gets_a_valid_agent(maildir, programs, monkeypatch, user):
    monkeypatch.setattr(control, "manager_for", partial(manager_for, platform="darwin"))
    service("install", maildir)
    file = user / "Library/LaunchAgents/local.awkwardly.plist"
    job = plistlib.loads(file.read_bytes())
    assert (job["ProgramArguments"], job["KeepAlive"]) == (command(), {"SuccessfulExit": False})
    assert f"launchctl bootstrap gui/{os.getuid()} {file}" in (programs / "calls").read_text()
    assert status()["installed"]
    service("remove")
    assert not (programs / "on").exists()
    assert list(file.parent.iterdir()) == []


def test_task_scheduler_gets_a_task_with_no_time_limit(maildir, programs, monkeypatch):
    monkeypatch.setattr(control, "manager_for", partial(manager_for, platform="win32"))
    service("install", maildir)
    task = ElementTree.parse(Service().manager.file)
    assert task.findtext(".//{*}Arguments") == subprocess.list2cmdline(command()[1:])
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert "schtasks /Run" in (programs / "calls").read_text()
    assert status()["installed"]
    service("remove")
    assert not (programs / "on").exists()
    assert list(Service().folder.iterdir()) == []


def test_a_dry_run_and_a_failed_trial_install_nothing(maildir, programs):
    shown = service("install", maildir, "--flag", "--dry-run")
    assert "would flag" in shown.stdout
    assert "ExecStart=" in shown.stderr
    assert not (programs / "calls").exists()
    with pytest.raises(InputError, match="use --flag"):
        service("install", maildir, "--tag")
    assert not Service().exists()
    assert [path.name for path in maildir.glob("*/1*")] == ["1"]


@pytest.mark.parametrize(
    ("refused", "said"), [("daemon-reload", "have cron run"), ("enable --now", "Access denied")]
)
def test_a_manager_that_refuses_is_quoted_and_nothing_stays(maildir, programs, refused, said):
    (programs / "refuses").write_text(refused)
    with pytest.raises(ServiceError, match=said):
        service("install", maildir)
    assert not Service().exists()


def test_a_second_install_replaces_the_first_and_a_unit_of_the_owner_is_kept(maildir):
    file = Service().manager.file
    file.parent.mkdir(parents=True)
    file.write_text("[Service]\nExecStart=/bin/true\n")
    assert "is kept as" in service("install", maildir, "--flag").stderr
    service("install", "--drafts")
    assert [old.read_text() for old in file.parent.glob("*.old")] == ["[Service]\nExecStart=/bin/true\n"]
    assert [status()["plan"][name] for name in ("sources", "flag", "drafts")] == [[], False, True]


def test_status_tells_why_it_failed_and_a_forgotten_source_stays_away(maildir):
    service("install", maildir)
    away = maildir.rename(maildir.with_name("Moved"))
    with pytest.raises(AwkwardlyError):
        running.run(Service())
    shown = service("status")
    assert (shown.exit_code, "not running" in shown.stdout, "Failed:" in shown.stdout) == (3, True, True)

    away.rename(maildir)
    with Assistant() as assistant:
        assistant.forget(source=maildir)
        running.run(Service())
        assert assistant.sources() == []
    assert "Stopped" in status()["log"][-1]


def test_an_account_is_installed_only_if_the_service_can_sign_in_alone(plain_dovecot, monkeypatch):
    account = plain_dovecot.account()
    monkeypatch.setattr(keyring, "get_keyring", lambda: None)
    monkeypatch.setenv("AWKWARDLY_PASSWORD", PASSWORD)
    with pytest.raises(ServiceError, match="needs a keyring or --password-command"):
        service("install", account.plain_url)
    assert not Service().exists()

    service("install", account.plain_url, "--password-command", f"echo {shlex.quote(PASSWORD)}")
    assert status()["installed"]
    assert PASSWORD not in json.dumps(status()) + Service().manager.file.read_text()
