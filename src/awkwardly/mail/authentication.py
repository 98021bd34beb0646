"""What the receiving server found out about a message's From (RFC 8601)."""

import re

from awkwardly.mail.headers import BETWEEN_RESULTS, Headers

# A quoted string or a comment. The bound keeps the search linear where quotation marks are left open.
_ASIDE = re.compile(r'"(?:[^"\\]|\\.){0,300}+"|\((?:[^()]|\([^()]*+\))*+\)')
_DMARC = re.compile(r"(?:^|;)\s*+dmarc\s*+=\s*+(\w++)")
_SERVER = re.compile(r"\s*+([^\s;=]++)[\s\d]*+;")


def dmarc_failed(headers: Headers) -> bool:
    """By the topmost Authentication-Results that reports DMARC, among those of the owner's own server.

    That server wrote the topmost header, and may have written one for each check, as iCloud does. A sender can forge
    those further down, so reading stops at the first that names another server (RFC 8601, 4.1 and 5).
    """
    results = headers.get("authentication-results", "").lower()
    if "dmarc" not in results:
        return False
    plain = [_ASIDE.sub(" ", each) for each in results.split(BETWEEN_RESULTS)]
    own = _operator(plain[0])
    for each in plain:
        if _operator(each) != own:
            break
        if found := _DMARC.findall(each):
            return "fail" in found
    return False


def _operator(results: str) -> list[str]:
    """The last two parts of the server's name, if it gives one. dmarc.icloud.com and spf.icloud.com share them."""
    server = _SERVER.match(results)
    return server[1].split(".")[-2:] if server else []
