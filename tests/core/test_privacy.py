"""The default commands, watched from outside, where a library's native code shows too."""

import os
import shutil
import subprocess
import sys

import pytest
from invented import history, write_mailbox

COMMANDS = """
import sys
def watch(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("NETWORK", event, file=sys.stderr)
sys.addaudithook(watch)
from awkwardly.cli.app import app
for line in (["learn", sys.argv[1]], ["inbox"], ["waiting"], ["intents"], ["status"], ["demo"],
             ["suggest", "--text", "Lunch?"], ["triage", "--text", "Lunch?"], ["forget", "ivo@example.net"]):
    app(line, standalone_mode=False)
assert "torch" not in sys.modules
"""


def run_commands(tmp_path, *wrapper):
    """With a user's environment: some libraries keep quiet when they see that of a test or of CI."""
    user = tmp_path / "user"
    user.mkdir()
    settings = {"HOME": str(user), "PATH": os.environ["PATH"], "AWKWARDLY_HOME": str(tmp_path / "home")}
    mail = write_mailbox(tmp_path / "mail", history(days=60)[0])
    done = subprocess.run([*wrapper, sys.executable, "-c", COMMANDS, mail], env=settings, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"Forgot" in done.stdout
    return done.stderr, user


def test_python_opens_no_connection_and_no_library_keeps_a_file_of_its_own(tmp_path):
    errors, user = run_commands(tmp_path)
    assert b"NETWORK" not in errors
    assert list(user.rglob("*")) == []  # such as a device id, or a queue of usage reports


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_no_process_or_thread_makes_an_internet_socket(tmp_path):
    trace = tmp_path / "trace"
    run_commands(tmp_path, "strace", "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", trace)
    calls = trace.read_text()
    assert "execve(" in calls and "AF_INET" not in calls
