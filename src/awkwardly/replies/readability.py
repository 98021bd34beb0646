"""Flesch reading ease (Flesch 1948), with the syllables of the CMU Pronouncing Dictionary."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from awkwardly.replies.phrasings import written_words

EXCEPTIONS_FILE = Path(__file__).parents[1] / "starter" / "syllables" / "exceptions.txt"
EASY = 60
# The formula is meant for passages. It gives "Approved." 37 and "Thanks for the information." 55.
TOO_SHORT_TO_JUDGE = 4

_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(r"(?:(?:[^aeiouyl]|[aeiouyl]l)e|[^aeiouytd]ed|(?:[^aeiouyscgxzhl]|[aeiouyl]l)e'?s)$")
_SENTENCE_END = re.compile(r"[.!?…]\s+(?=\w)")


def syllables_by_spelling(word: str) -> int:
    """A rule of thumb for a lower-case word. The starter lists only the words where CMUdict differs."""
    return max(1, len(_VOWELS.findall(word)) - bool(_SILENT_E.search(word[-5:])))


def syllables(word: str) -> int:
    word = word.lower()
    return _exceptions().get(word) or syllables_by_spelling(word)


def reading_ease(text: str) -> float:
    """About 100 for the plainest text and under 30 for the hardest."""
    words = written_words(text) or ["a"]
    sentences = 1 + len(_SENTENCE_END.findall(text))
    return 206.835 - 1.015 * len(words) / sentences - 84.6 * sum(map(syllables, words)) / len(words)


def is_readable(text: str) -> bool:
    words = len(written_words(text))
    return words > 0 and (words <= TOO_SHORT_TO_JUDGE or reading_ease(text) > EASY)


@cache
def _exceptions() -> Mapping[str, int]:
    """Line n of the file holds the words of n syllables."""
    lines = EXCEPTIONS_FILE.read_text("utf-8").splitlines()
    return {word: count for count, line in enumerate(lines, 1) for word in line.split()}
