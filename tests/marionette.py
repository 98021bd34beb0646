"""Marionette, the protocol by which Firefox and Thunderbird are driven.

https://firefox-source-docs.mozilla.org/testing/marionette/Protocol.html
"""

import json
import socket
import subprocess
from contextlib import contextmanager

from waiting import eventually


class Marionette:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.call("WebDriver:NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        packet = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%s" % (len(packet), packet))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result


@contextmanager
def started(command, profile, preferences, **options):
    """Runs the program in that profile, and gives the stream for a `Marionette`."""
    preferences = preferences | {
        "marionette.port": 0,
        "network.dns.disabled": True,
    }  # any free port; no calls home
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    port = profile / "MarionetteActivePort"
    port.unlink(missing_ok=True)
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen(
        [*command, "--marionette", "--no-remote", "--profile", profile], **options
    ) as process:
        try:
            eventually(lambda: port.exists() and port.read_text(), seconds=90)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=90) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield stream
        finally:
            process.terminate()
