"""The last paragraph of a text, which is a footer or a signature if a list or a sender keeps repeating it."""

import re
from dataclasses import replace

from awkwardly.mail.addresses import canonical
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import is_closing, split_courtesies
from awkwardly.mail.words import words

_LONGEST, _SHORTEST = 1500, 25  # characters; a shorter paragraph is a name or a sign-off
_THROUGH_LAST_BREAK = re.compile(r"(?s:.*)\n[-_=*~ \t\xa0]*+\n")
_REQUESTS = words("request_words")
_WORD = re.compile(r"[^\W\d_]++")
_QUESTION = re.compile(r"[?？](?!\w)")


def ending_of(message: Message) -> str:
    """A key for counting repeats of the last paragraph: its list or sender, and its words. "" if it must stay.

    People repeat their requests too, so a paragraph that sounds like a request stays. The exception is list mail
    whose paragraph holds a link or an address, as in "Please unsubscribe at ...".
    """
    start = _last_paragraph(message.text)
    paragraph = message.text[start:]
    if not start or len(paragraph) < _SHORTEST or message.machine or _QUESTION.search(paragraph):
        return ""
    said = _WORD.findall(paragraph.lower())
    has_address = bool(message.list_address) and ("://" in paragraph or "@" in paragraph)
    if not (has_address or _REQUESTS.isdisjoint(said)) or is_closing(paragraph.partition("\n")[0]):
        return ""
    if start < 60 and not split_courtesies(message.text[:start])[1]:  # it is all that follows the greeting
        return ""
    if message.list_address:  # a footer may count the list's messages, so numbers are left out
        return " ".join([message.list_address, *said])
    return " ".join([canonical(message.sender.email), *paragraph.split()])


def without_ending(message: Message) -> Message:
    """The message without its last paragraph, and without the signature that this may have hidden."""
    from awkwardly.mail.signature import without_signature

    lines = message.text[: _last_paragraph(message.text)].split("\n")
    return replace(message, text=without_signature(lines, message.sender))


def _last_paragraph(text: str) -> int:
    found = _THROUGH_LAST_BREAK.match(text, max(0, len(text) - _LONGEST))
    return found.end() if found else 0
