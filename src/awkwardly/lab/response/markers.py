"""The report's labelling: the text after a reply or forward marker was acted on; other bodies were not."""

import re
from typing import Literal

from awkwardly.mail.message import Message
from awkwardly.mail.quotes import quote_offset
from awkwardly.mail.subjects import split_subject
from awkwardly.records import Action

Rule = Literal["verbatim", "markers", "first-quote"]

# The report's two banners, and what present-day clients write in their place. The product knows many more
# markers, but each one moves texts between the classes, and the figures would no longer compare.
_MARKER = re.compile(
    r"^.{0,200}?-- ?(?:Original Message|(Forwarded) (?:by|message)).*\n?(?:.{0,40}-{5} *$)?"
    r"|^ {0,9}Begin (forwarded) message:"
    r"|^On .{5,200}wrote: ?$",
    re.MULTILINE,
)
_HINTS = ("Original Message", "orwarded ", "wrote:")
_QUOTE_MARKS = re.compile(r"^(?: {0,3}> ?)++", re.MULTILINE)
_HEADER = re.compile(r"\s*+(?:(?:From|Sent|To|[Cc]c|Subject):|(?:.++\n){0,2}?.{0,80}?\bTo:)")
_SUBJECT = re.compile(r"\bSubject:.*")
_DEEPEST = 10  # forwards of forwards that add no word of their own


def label_by_marker(message: Message, rule: Rule) -> tuple[str, Action] | None:
    """A text and what was done with it, or None where its header block cannot be parsed.

    Only a quoted text can hold a further marker, which thus gives the label away. The rule `verbatim` leaves
    those in, as the report does. `markers` takes them out, with all quote marks. `first-quote` ends the text
    there, since the header block after a marker tells nearly as much.
    """
    body = _QUOTE_MARKS.sub("", message.body)
    marker = _MARKER.search(body) if any(hint in body for hint in _HINTS) else None
    if marker is None:
        return message.body if rule == "verbatim" else body, "none"
    if (text := _after_headers(body[marker.start() :])) is None:
        return None
    if rule == "verbatim":
        text = message.body.split("\n", body.count("\n") - text.count("\n"))[-1] if text else ""
    else:
        following = _MARKER.search(text) if rule == "first-quote" else None
        text = text[: following.start()] if following else _MARKER.sub("", text)
    forwarded = marker[1] or marker[2] or split_subject(message.subject)[0] == "forward"
    return text, "forward" if forwarded else "reply"


def _after_headers(text: str) -> str | None:
    """What follows the markers and header blocks that a text opens with."""
    for _ in range(_DEEPEST):
        if marker := _MARKER.match(text):
            offset = None if marker[0].startswith("On ") else quote_offset(text)
            text = text[offset or marker.end() :].lstrip()
        elif not _HEADER.match(text):
            return text
        elif subject := _SUBJECT.search(text):
            text = text[subject.end() :].lstrip()
        else:
            break
    return None
