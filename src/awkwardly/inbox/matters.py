"""What plain words show about an item and a later message: the same matter or another, a new day, who must answer."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from awkwardly.encoder.due import due_in
from awkwardly.encoder.reading import day_of
from awkwardly.encoder.sentences import sentences
from awkwardly.encoder.wordlists import WORD, terms, word_lists
from awkwardly.mail.message import Message

WORDS = Path(__file__).with_name("words.toml")
READ, _STEM = 600, 5  # characters
_NUMBER = re.compile(r"\d[\d.,/-]+\d")  # an amount or a reference; shorter ones count days
_LINK = re.compile(r"https?://\S+")


def stems(text: str) -> set[str]:
    """The beginnings of a text's telling words."""
    common = word_lists(WORDS)["common"]
    return {word[:_STEM] for word in WORD.findall(text.lower()) if len(word) > 2 and word not in common}


def repeats_notice(first: Message, later: Message) -> bool:
    """Whether a notice under the same subject is a reminder, and not the next invoice or another document."""
    old, new = (_LINK.sub("", f"{each.subject}\n{each.text}")[:READ] for each in (first, later))
    if _differ(set(_NUMBER.findall(old)), set(_NUMBER.findall(new))):
        return False
    return _has(new, "reminding") or not _differ(stems(old), stems(new))


def _differ(old: set[str], new: set[str]) -> bool:
    """Whether something stands in the place of something else. More detail, or less, is no difference."""
    return bool(old - new and new - old)


def is_about_another(item: str, others: Iterable[str], later: str) -> bool:
    """Whether a later text has words of the other items of a message, and none of this one's."""
    said, own = stems(later[:READ]), stems(item)
    return said.isdisjoint(own) and any(said & stems(each) for each in others)


def moved_day(later: Message, language: str) -> date | None:
    """The day to which a message moves a deadline or an event."""
    moving = (each for each in sentences(later.text[:READ]) if _has(each, "moving"))
    return next(filter(None, (due_in(each, day_of(later), language) for each in moving)), None)


def asks_everyone(ask: str) -> bool:
    """Whether each of its readers owes an answer of their own."""
    return _has(ask, "everyone")


def _has(text: str, kind: str) -> bool:
    return not terms(text).isdisjoint(word_lists(WORDS)[kind])
