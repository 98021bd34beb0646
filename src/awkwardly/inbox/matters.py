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
    is_reminder = (terms(new) - terms(old)) & word_lists(WORDS)["reminding"]
    return bool(is_reminder) or not _differ(stems(old), stems(new))


def _differ(old: set[str], new: set[str]) -> bool:
    """Whether something stands in the place of something else. More detail, or less, is no difference."""
    return bool(old - new and new - old)


def is_about_another(item: str, others: Iterable[str], later: str) -> bool:
    """Whether a later text has words of the other items of a message, and none of this one's."""
    said = stems(later[:READ])
    names_another = said.isdisjoint(stems(item)) and any(said & stems(each) for each in others)
    return names_another and not _has(later[:READ], "all_items")


def moved_day(ask: str, later: Message, language: str) -> date | None:
    """The day to which a message moves the deadline or the event of an ask."""
    matter, vague = stems(f"{ask} {later.subject}"), stems(" ".join(word_lists(WORDS)["deadline"]))
    for sentence in sentences(later.text[:READ]):
        if moving := terms(sentence) & word_lists(WORDS)["moving"]:
            # What has moved is named before the verb: "it", "the deadline", but not "my flight".
            moved = stems(sentence[: min(map(sentence.lower().find, moving))].rpartition(", ")[2]) - vague
            if (not moved or moved & matter) and (day := due_in(sentence, day_of(later), language)):
                return day
    return None


def asks_everyone(ask: str) -> bool:
    """Whether each of its readers owes an answer of their own."""
    return _has(ask, "everyone") and not _has(ask, "anyone")


def _has(text: str, kind: str) -> bool:
    return not terms(text).isdisjoint(word_lists(WORDS)[kind])
