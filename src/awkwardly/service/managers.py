"""systemd, launchd and Task Scheduler. Each starts one command at login, and again after it has failed."""

import getpass
import os
import plistlib
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol
from xml.sax.saxutils import escape

from platformdirs import user_config_path

from awkwardly.errors import ServiceError

RETRY_MINUTES = 15  # so that a refused password is tried no more than four times an hour
NOTE = "Written by `awkwardly service install`"
_ANSWER_SECONDS = 120


class Manager(Protocol):
    name: str
    file: Path  # where the definition lies
    encoding: str

    def check(self) -> None:
        """Raise if this user has no such manager."""

    def definition(self, command: Sequence[str]) -> str: ...

    def start(self) -> None:
        """Register the file's command for every login, and start it now."""

    def stop(self) -> None:
        """Stop the command and unregister it. It is no error if it is neither running nor registered."""

    def is_registered(self) -> bool: ...


class Systemd:
    name, encoding = "systemd", "utf-8"
    _UNIT = "awkwardly.service"

    def __init__(self) -> None:
        self.file = user_config_path("systemd") / "user" / self._UNIT

    def check(self) -> None:
        try:
            self._ask("daemon-reload")
        except ServiceError as error:
            raise ServiceError(
                f"no systemd runs for this user ({error}); have cron run `awkwardly watch --once` instead"
            ) from error

    def definition(self, command: Sequence[str]) -> str:
        # The quoting is that of systemd.syntax(7). The colon before the program turns off $ expansion.
        words = " ".join(
            '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"' for word in command
        )
        return (
            f"# {NOTE}\n[Unit]\nDescription=Awkwardly\n\n"
            f'[Service]\nExecStart=":{words[1:]}\nRestart=on-failure\nRestartSec={RETRY_MINUTES}min\nNice=10\n\n'
            "[Install]\nWantedBy=default.target\n"
        )

    def start(self) -> None:
        self._ask("daemon-reload")
        self._ask("enable", "--now", self._UNIT)

    def stop(self) -> None:
        self._ask("disable", "--now", self._UNIT, may_fail=True)

    def is_registered(self) -> bool:
        return self._ask("is-enabled", self._UNIT, may_fail=True)

    def _ask(self, *words: str, may_fail: bool = False) -> bool:
        return _run("systemctl", "--user", *words, may_fail=may_fail)


class Launchd:
    name, encoding = "launchd", "utf-8"
    _LABEL = "local.awkwardly"

    def __init__(self) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"  # the desktop session, in which the keychain is unlocked
        self._job = f"{self._domain}/{self._LABEL}"

    def check(self) -> None:
        if not _run("launchctl", "print", self._domain, may_fail=True):
            raise ServiceError("launchd has no desktop session for this user; log in at the Mac itself first")

    def definition(self, command: Sequence[str]) -> str:
        job = {
            "Label": self._LABEL,
            "ProgramArguments": list(command),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": 60 * RETRY_MINUTES,
            "Nice": 10,
        }
        return plistlib.dumps(job).decode().replace("<plist ", f"<!-- {NOTE} -->\n<plist ", 1)

    def start(self) -> None:
        _run("launchctl", "enable", self._job)
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        _run("launchctl", "bootout", self._job, may_fail=True)

    def is_registered(self) -> bool:
        return _run("launchctl", "print", self._job, may_fail=True)


class TaskScheduler:
    name, encoding = "Task Scheduler", "utf-16"

    def __init__(self, folder: Path) -> None:
        self.file = folder / "service.xml"
        self._user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        self._task = f"Awkwardly for {getpass.getuser()}"  # All users' tasks share one list.

    def check(self) -> None:
        if not shutil.which("schtasks"):
            raise ServiceError("schtasks is not on the PATH; it belongs to Windows, in System32")

    def definition(self, command: Sequence[str]) -> str:
        windowless = Path(command[0]).with_name("pythonw.exe")
        return (
            Path(__file__)
            .with_name("task.xml")
            .read_text("utf-8")
            .format(
                note=NOTE,
                user=escape(self._user),
                minutes=RETRY_MINUTES,
                program=escape(str(windowless) if windowless.exists() else command[0]),
                arguments=escape(subprocess.list2cmdline(command[1:])),
            )
        )

    def start(self) -> None:
        self._ask("/Create", "/XML", str(self.file), "/F")
        self._ask("/Run")

    def stop(self) -> None:
        self._ask("/End", may_fail=True)
        self._ask("/Delete", "/F", may_fail=True)

    def is_registered(self) -> bool:
        return self._ask("/Query", may_fail=True)

    def _ask(self, action: str, *words: str, may_fail: bool = False) -> bool:
        return _run("schtasks", action, "/TN", self._task, *words, may_fail=may_fail)


def manager_for(folder: Path, platform: str = sys.platform) -> Manager:
    if platform == "win32":
        return TaskScheduler(folder)
    return Launchd() if platform == "darwin" else Systemd()


def _run(*command: str, may_fail: bool = False) -> bool:
    """Whether a command succeeded. Only its status counts, since its words depend on the user's language."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_ANSWER_SECONDS
        )
        failure = done.returncode and (done.stderr.strip() or f"status {done.returncode}")
    except FileNotFoundError:
        failure = "there is no such program"
    except subprocess.TimeoutExpired:
        failure = f"it did not end within {_ANSWER_SECONDS} s"
    if failure and not may_fail:
        raise ServiceError(f"`{' '.join(command)}` failed: {failure}")
    return not failure
