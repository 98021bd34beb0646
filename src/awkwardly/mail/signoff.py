"""The greeting and the sign-off around what a message says."""

import re

from awkwardly.mail.words import any_of

_GREETING = re.compile(rf"{any_of('greetings')}\b[^\n,!:.?]{{0,30}}(?:[,!:.]|\n)\s*", re.I)
_CLOSING = re.compile(
    rf"\n\s*(?:{any_of('closings')}|{any_of('thanks')})[,.! ]*(?:\n\s*[\w .-]{{1,30}})?\Z", re.I
)


def split_courtesies(text: str) -> tuple[str, str, str]:
    """Own text as greeting, core and sign-off."""
    text = text.strip()
    start = found.end() if (found := _GREETING.match(text)) and found.end() < len(text) else 0
    end = found.start() if (found := _CLOSING.search(text, max(start, len(text) - 100))) else len(text)
    return text[:start].strip(), text[start:end].strip(), text[end:].strip()
