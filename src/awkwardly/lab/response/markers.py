"""The report's labelling: the text after a reply or forward marker was acted on; other bodies were not."""

import re

from awkwardly.mail.message import Message
from awkwardly.mail.quotes import quote_offset
from awkwardly.mail.subjects import split_subject
from awkwardly.records import Action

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


def label_by_marker(message: Message, first_only: bool) -> tuple[str, Action] | None:
    """A text and what was done with it, or None where its header block cannot be parsed.

    Markers and quote marks would give the label away, so none is left in the text. With `first_only` it also
    ends at the next marker, since the header blocks of older messages give it away nearly as well.
    """
    body = _QUOTE_MARKS.sub("", message.body)
    marker = _MARKER.search(body) if any(hint in body for hint in _HINTS) else None
    if marker is None:
        return body, "none"
    if (text := _after_headers(body[marker.start() :])) is None:
        return None
    if first_only and (following := _MARKER.search(text)):
        text = text[: following.start()]
    forwarded = marker[1] or marker[2] or split_subject(message.subject)[0] == "forward"
    return _MARKER.sub("", text), "forward" if forwarded else "reply"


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
