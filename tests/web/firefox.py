"""Debian's Firefox, which Playwright cannot drive, over its own protocol, Marionette.

https://firefox-source-docs.mozilla.org/testing/marionette/Protocol.html
"""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

from serving import eventually

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}  # any free port, and no calls home
ESCAPE, ENTER, DOWN = "\ue00c", "\ue007", "\ue015"  # WebDriver's codes


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self._call("NewSession")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def _call(self, command, **parameters):
        packet = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(packet), packet))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result

    def open(self, address):
        for url in ("about:blank", address):
            self._call("Navigate", url=url)

    def reload(self):
        self._call("Refresh")

    def evaluate(self, expression, *arguments):
        return self._call("ExecuteScript", script=f"return {expression}", args=arguments)["value"]

    def text(self, selector):
        """Of the visible elements that match, one a line."""
        seen = "[...document.querySelectorAll(arguments[0])].filter((each) => each.checkVisibility())"
        return self.evaluate(f"{seen}.map((each) => each.value || each.textContent).join('\\n')", selector)

    def expect(self, selector, words):
        eventually(lambda: words in self.text(selector))

    def click(self, selector):
        eventually(lambda: self.evaluate("document.querySelector(arguments[0])?.checkVisibility()", selector))
        [element] = self._call("FindElement", using="css selector", value=selector)["value"].values()
        self._call("ElementClick", id=element)

    def type(self, keys):
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self._call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])


@contextmanager
def running(profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [PROGRAM, "--headless", "--marionette", "--no-remote", "--profile", profile]
    port = profile / "MarionetteActivePort"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: port.exists() and port.read_text(), seconds=90)
            with (
                socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=90) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
