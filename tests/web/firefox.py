"""Debian's Firefox, which Playwright cannot drive, over its own protocol, Marionette."""

import shutil
from contextlib import contextmanager

from marionette import Marionette, started
from waiting import eventually

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
ESCAPE, ENTER, DOWN = "\ue00c", "\ue007", "\ue015"  # WebDriver's codes


class Firefox(Marionette):
    def _call(self, command, **parameters):
        return self.call(f"WebDriver:{command}", **parameters)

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
    with started([PROGRAM, "--headless"], profile, {}) as stream:
        yield Firefox(stream)
