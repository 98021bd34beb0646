"""When a message was sent. The sender's clock may be wrong, so Date is checked against the Received headers."""

import re

from awkwardly.mail.headers import Headers, parse_date
from awkwardly.mail.text import decode

EARLIEST, LATEST = -7 * 86400, 2 * 86400  # A Date is believed within these seconds of the arrival.

_RECEIVED = re.compile(r"(?im)^received:(.*+(?:\n[ \t].*+)*+)")
# These lines tell when old mail was downloaded or imported, not when it arrived.
_FETCHED = re.compile(r"(?i)\bwith\s+(?:POP3|IMAP|HTTPREST)|fetchmail|getmail")


def date_of(head: bytes, headers: Headers) -> tuple[int, int] | None:
    """Seconds since 1970 and the UTC offset in minutes: from Date, else Received, else the mbox "From " line."""
    written, arrived = parse_date(headers.get("date", "")), _stamp(headers.get("received", ""))
    if written and arrived and not _agree(written, arrived):
        lines = [line for line in _RECEIVED.findall(decode(head)) if not _FETCHED.search(line)]
        stamps = list(filter(None, map(_stamp, lines[:100])))
        # One server may share the sender's clock. If two agree with it, the message was only held up.
        if stamps and not _agree(written, stamps[0]) and sum(_agree(written, each) for each in stamps) < 2:
            return stamps[0]
    if written or arrived or not head.startswith(b"From "):
        return written or arrived
    return parse_date(decode(head[:200].partition(b"\n")[0]).split(" ", 2)[-1])


def _stamp(received: str) -> tuple[int, int] | None:
    return parse_date(received.rpartition(";")[2]) if received else None


def _agree(written: tuple[int, int], arrived: tuple[int, int]) -> bool:
    return EARLIEST <= written[0] - arrived[0] <= LATEST
