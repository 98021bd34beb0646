"""Looking for the entries of a word list in a text of any language."""

import re
from functools import cache

from awkwardly.mail.unspaced import UNSPACED

_LETTER = "[a-zß-žа-ё]"  # not \w, since Chinese and Japanese put no space beside a Latin word


@cache
def any_of(entries: frozenset[str]) -> str:
    """A pattern for lower-case text. An entry is whole words, but a * at either end lets the word go on."""
    starting: list[str] = []
    anywhere: list[str] = []
    for entry in sorted(entries, key=lambda each: (-len(each), each)):
        is_unspaced = bool(UNSPACED.search(entry))
        pattern = re.escape(entry.strip("*")).replace(r"\ ", r"\s")
        if entry.endswith("*"):
            pattern += f"{_LETTER}{{0,20}}+"
        elif not is_unspaced:
            pattern += f"(?!{_LETTER})"
        (anywhere if is_unspaced or entry.startswith("*") else starting).append(pattern)
    at_start = f"(?<!{_LETTER})(?:{'|'.join(starting)})"
    return f"(?:{'|'.join([at_start, *anywhere])})"


def has(entries: frozenset[str], text: str) -> bool:
    return re.search(any_of(entries), text.lower().replace("’", "'")) is not None
