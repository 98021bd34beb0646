import os
import re
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import pytest

from awkwardly.errors import InputError
from awkwardly.web import server

SERVE = [sys.executable, "-m", "awkwardly", "serve", "--no-browser"]


@contextmanager
def started(token=""):
    environment = os.environ | {"AWKWARDLY_TOKEN": token}
    with subprocess.Popen(
        [*SERVE, "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


def status_of_inbox(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.get(f"{address}/api/v1/inbox", headers=headers, trust_env=False, timeout=30).status_code


def test_it_listens_on_loopback_with_a_random_token_and_stops_quietly():
    with started() as (process, line):
        address, token = re.fullmatch(r"Inbox: (http://127\.0\.0\.1:\d+)/#token=([\w-]{32})\n", line).groups()
        assert (status_of_inbox(address, token), status_of_inbox(address, token[:-1])) == (200, 401)
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith("Press Ctrl-C to stop.\n")
        assert process.wait() == 0


def test_a_given_token_is_used_and_never_printed():
    with started("from-the-environment") as (process, line):
        assert status_of_inbox(re.search(r"http://[\d.:]+", line)[0], "from-the-environment") == 200
        process.terminate()
        assert "from-the-environment" not in line + process.stdout.read()
        assert process.wait() == 0


def test_a_port_in_use_gets_one_line():
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run([*SERVE, "--port", str(port)], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert (
        done.stderr == f"awkwardly: port {port} is in use; stop what uses it, or choose another with --port\n"
    )


def test_with_no_port_named_a_busy_usual_one_is_passed_over(monkeypatch):
    with server.listen("127.0.0.1", 0) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        with server.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != server.USUAL_PORT


def test_a_token_that_no_header_can_hold_is_refused():
    with server.listen("127.0.0.1", 0) as listener, pytest.raises(InputError, match="AWKWARDLY_TOKEN"):
        server.access_to(listener, "two wörds", ())


def test_the_browser_gets_a_private_file_and_not_the_token(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with server.opened_in_browser("http://127.0.0.1:8025/#token=secret"):
        argument = opened.get(timeout=10)
        file = Path(url2pathname(urlsplit(argument).path))
        assert "secret" not in argument
        assert "#token=secret" in file.read_text()
        assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    assert not file.parent.exists()
