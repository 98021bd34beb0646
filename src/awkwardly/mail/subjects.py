"""Reply and forward prefixes in subjects."""

import re
from functools import lru_cache
from typing import Literal

from awkwardly.mail.words import words

Kind = Literal["", "reply", "forward"]

_KINDS: dict[str, Kind] = {}
_KINDS.update(dict.fromkeys(words("reply_prefixes"), "reply"))
_KINDS.update(dict.fromkeys(words("forward_prefixes"), "forward"))
_PREFIX = re.compile(r"([^:：\[(\d*^]{1,14}+)(?:[\[(*^]?\d{1,3}[\])]?)? ?[:：] ?")
_TAG = re.compile(r"\[[^\[\]]{0,80}\] ?")


def split_subject(subject: str) -> tuple[Kind, str]:
    """The kind of the outermost prefix, and the base subject, normalised for comparison (RFC 5256, 2.1)."""
    return _split(subject[:1000])


def as_written(subject: str) -> str:
    """The base subject, with its capitals."""
    plain, base = " ".join(subject[:1000].split()), split_subject(subject)[1]
    found = re.search(re.escape(base), plain, re.I)
    return found[0] if found else base


@lru_cache(maxsize=1024)
def _split(subject: str) -> tuple[Kind, str]:
    base = " ".join(subject.lower().split())
    kind: Kind = ""
    while True:
        if base.endswith("(fwd)"):
            kind, base = kind or "forward", base[:-5].rstrip()
        elif base.startswith("[fwd:") and base.endswith("]"):
            base = base[1:-1].rstrip()
        elif (prefix := _PREFIX.match(base)) and (found := _KINDS.get(prefix[1].rstrip(". "))):
            kind, base = kind or found, base[prefix.end() :]
        elif (tag := _TAG.match(base)) and tag.end() < len(base):
            base = base[tag.end() :]
        else:
            return kind, base
