"""Own text and the first quoted message of a body."""

import re

from awkwardly.mail.message import Quote

_MARK = re.compile(
    r"^(?:[ \t]*-{3,} ?(?:Original|Forwarded).*|On .{5,200}wrote:|>|.*\n.*\d [AP]M *\n\s*To:)", re.M
)
_END = re.compile(r"Subject:.*\n")


def quote_offset(body: str) -> int | None:
    """Where the first quoted or forwarded text starts, after its marker; None if there is none."""
    if not (mark := _MARK.search(body, 0, 50000)):
        return None
    end = _END.search(body, mark.end(), mark.end() + 2000)
    return end.end() if end else mark.end()


def separate(body: str) -> tuple[str, Quote | None]:
    if not (mark := _MARK.search(body, 0, 50000)):
        return body.strip(), None
    rest = re.sub(r"(?m)^> ?", "", body[quote_offset(body) :])
    inner = _MARK.search(rest, 0, 50000)
    return body[: mark.start()].strip(), Quote(
        rest[: inner.start() if inner else None].strip(), "Forwarded" in mark[0]
    )
