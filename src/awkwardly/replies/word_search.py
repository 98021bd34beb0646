"""Looking for the entries of a word list in a text of any language."""

import re
from functools import cache

from awkwardly.mail.unspaced import UNSPACED

_LETTER = "[a-zß-žа-ё]"  # not \w, since Chinese and Japanese put no space beside a Latin word


def any_of(entries: frozenset[str], text: str) -> str:
    """A pattern for the entries in `text`, in lower case. An entry is whole words, but a * at either end lets it go on.

    It has only those whose first word stands in the text, since a whole list takes milliseconds to compile.
    """
    text = text.lower()
    found = [_pattern(entry) for first, entry in _by_first_word(entries) if first in text]
    return f"(?:{'|'.join(found) or '(?!)'})"


def has(entries: frozenset[str], text: str) -> bool:
    text = text.lower().replace("’", "'")
    return re.search(any_of(entries, text), text) is not None


@cache
def _by_first_word(entries: frozenset[str]) -> list[tuple[str, str]]:
    """The longest entry first, so that it wins over one that it begins with."""
    return [
        (each.strip("*").split()[0], each) for each in sorted(entries, key=lambda each: (-len(each), each))
    ]


def _pattern(entry: str) -> str:
    is_unspaced = bool(UNSPACED.search(entry))
    start = "" if is_unspaced or entry.startswith("*") else f"(?<!{_LETTER})"
    end = f"{_LETTER}{{0,20}}+" if entry.endswith("*") else "" if is_unspaced else f"(?!{_LETTER})"
    return start + re.escape(entry.strip("*")).replace(r"\ ", r"\s") + end
