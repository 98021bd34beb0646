"""Discussion lists: where posts go, and who really wrote one."""

import re

from awkwardly.mail.addresses import parse_addresses, without_via
from awkwardly.mail.headers import Headers
from awkwardly.mail.message import Address

_POSTING_HEADERS = ("list-post", "x-mailing-list", "x-beenthere", "mailing-list")
_POSTING_ADDRESS = re.compile(r"(?:list |<?mailto:|<)?([^\s<>@:]++@[^\s<>?;,]++)")


def list_address(headers: Headers, recipients: tuple[Address, ...]) -> str:
    """Where posts go (RFC 2369), or "" for mail that came by no list that takes them."""
    if headers.get("list-post", "").upper().startswith("NO"):
        return ""
    for name in _POSTING_HEADERS:
        if name in headers and (found := _POSTING_ADDRESS.match(headers[name].lower())):
            return found[1] if found[1].isprintable() else ""
    # A newsletter has a List-Id too (RFC 2919), but is not addressed to it. Majordomo sets only Sender.
    name = headers.get("list-id") or headers.get("sender", "").partition("owner-")[2]
    if not name:
        return ""
    name = name.rpartition("<")[2].rstrip(">").lower().replace("@", ".")
    return next((one.email for one in recipients if one.email.replace("@", ".") == name), "")


def real_author(headers: Headers, sender: Address, posts_to: str) -> Address:
    """The author, where a list put its own address into From to pass DMARC (RFC 7960, 4.1.3.1)."""
    name = without_via(sender.name)
    if sender.email != posts_to and name == sender.name:
        return sender
    for header in ("x-original-from", "x-original-sender", "reply-to", "cc"):
        for one in parse_addresses(headers.get(header, "")):
            stated = header.startswith("x-") or one.name == name != ""
            if one.email not in ("", posts_to) and (stated or (header == "reply-to" and name != sender.name)):
                return Address(one.email, one.name or name)
    return sender
