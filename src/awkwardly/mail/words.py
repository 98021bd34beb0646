"""The word lists of words.toml."""

import re
import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def words(name: str) -> frozenset[str]:
    """One list's entries, in lower case."""
    return frozenset(filter(None, map(str.strip, re.split("[,\n]", _LISTS[name]))))


def any_of(name: str) -> str:
    """A pattern for any one entry of a list, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words(name), key=lambda word: (-len(word), word)))) + ")"
