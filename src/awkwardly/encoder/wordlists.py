"""Word lists kept as data: a TOML file of texts whose entries are divided by commas or line ends."""

import re
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path

WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


@cache
def word_lists(path: Path) -> dict[str, frozenset[str]]:
    return {
        name: frozenset(filter(None, map(str.strip, re.split("[,\n]", text))))
        for name, text in tomllib.loads(path.read_text("utf-8")).items()
    }


def terms(text: str) -> set[str]:
    """A text's words and pairs of neighbouring words, in lower case, to look up in such lists."""
    words = WORD.findall(text.lower())
    return {*words, *map(" ".join, pairwise(words))}
