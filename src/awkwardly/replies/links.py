"""Links in an answer, and which of them anybody may have."""

import re
from pathlib import Path

from awkwardly.encoder.wordlists import word_lists

_LABELS = r"(?:[a-z0-9-]{1,63}\.)"
LINK = (
    rf"(?i:(?<![\w@.-])(?:[a-z][a-z0-9+]{{1,15}}://\S+|{_LABELS}{{1,5}}[a-z]{{2,12}}/\S+"
    rf"|{_LABELS}{{1,5}}(?:com|org|net|io|dev|app|example|uk|de|fr|nl)\b(?![.@]\w))(?<![.,;:!?)>]))"
)
_WORDS = Path(__file__).with_suffix(".toml")
_PARTS = r"(?i:https?://)?(?i:www\.)?([A-Za-z0-9.-]+)(/[^?#]*)?(?:\?([^#]*))?(?:#(.*))?"
_PLAIN_SETTING = r"(?:page|p|lang|hl|tab|month|utm_\w+)=[\w-]{1,20}|"
_OPAQUE = (
    r"(?i:[a-z]\d+[a-z]+\d|\d[a-z]+\d|[b-df-hj-np-tv-xz]{7}|[a-z0-9]{24})|[A-Z][a-z0-9]?[A-Z]+[a-z]+[A-Z]|="
)


def is_public(link: str) -> bool:
    """Whether it plainly leads to a site's front page, a page for all visitors, documentation or a booking form."""
    if not (parts := re.fullmatch(_PARTS, link)):  # It has a user's name or a port, or is not for the web.
        return False
    lists = word_lists(_WORDS)
    host, path, query, fragment = parts.groups("")
    labels = host.lower().split(".")
    domains = {".".join(labels[start:]) for start in range(len(labels))}
    steps = re.findall(r"[a-z]+", path.lower())
    if not all(re.fullmatch(_PLAIN_SETTING, each) for each in query.split("&")):
        return False
    if domains & lists["booking_sites"]:
        return True
    if domains & lists["sharing_sites"] or re.search(_OPAQUE, f"{path} {fragment}"):
        return False
    if domains & lists["public_sites"] or (labels[0] in lists["public_hosts"] and len(labels) > 1):
        return True
    is_main_site = len(labels) == 2 or (len(labels) == 3 and labels[1] in ("co", "com", "org", "ac", "gov"))
    if not is_main_site or lists["private_pages"].intersection(steps) or re.search(r"\d{5}", path):
        return False
    return not path.strip("/") or not lists["public_pages"].isdisjoint(steps[:2])
