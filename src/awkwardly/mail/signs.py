"""Quotations that are marked with another sign than ">", such as "|" or the author's initials."""

import re

from awkwardly.mail.attributions import attribution

_SIGN = r"(?:[|:}\]%#!~»›¦│┃]|[A-Z][\w.-]{0,15}+>)(?=[ \t\xa0\n>|]|\Z)"
_INTRODUCED = re.compile(rf":[ \t]*+\n\s*+({_SIGN})")
# A paragraph with one "|" before each line is a quotation even with no "wrote:". A table has more bars in a line.
_BARRED = re.compile(r"(?:\A|\n\n)\| [^\W\d][^|\n]*+\n(?:\|(?: [^|\n]*+)?\n)*+(?!\|)")
_MOST_TRIED = 10


def with_usual_sign(body: str) -> str:
    """The body with ">" in place of the sign that it quotes with. Each line keeps its length."""
    start, sign = _other_sign(body)
    if not sign:
        return body
    marks = re.compile(rf"(?m)^([ \t]*+){re.escape(sign)}(?=[ \t\xa0>|]|$)(?![^\w\n]*+\w.*\|[ \t]*+$)")
    return body[:start] + marks.sub(lambda found: found[1] + ">".rjust(len(sign)), body[start:])


def _other_sign(body: str) -> tuple[int, str]:
    """Where such a quotation begins, and its sign. A "wrote:" above tells it from a shell prompt or a list."""
    for _, found in zip(range(_MOST_TRIED), _INTRODUCED.finditer(body), strict=False):
        above = body[max(0, found.start() - 1000) : found.start() + 1].split("\n")
        if attribution([line.lstrip("> ") for line in above], len(above) - 1, 0, marked=True):
            return found.start() + 1, found[1]
    barred = _BARRED.search(body) if body.startswith("| ") or "\n\n| " in body else None
    return (barred.start(), "|") if barred else (0, "")
