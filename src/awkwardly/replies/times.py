"""Days and times as a message words them."""

import re
from itertools import pairwise

from awkwardly.encoder.wordlists import WORD, terms, word_lists
from awkwardly.replies.yes_no import DETAILS

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thurs?|weds|fri"
_MONTH = r"(?:jan|feb)(?:r?uary)?|march|april|may|june|july|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"{_NUMBER} (?:of )?(?:{_MONTH})|(?:{_MONTH}) {_NUMBER}|the {_ORDINAL}"
_DAY_PART = "morning|afternoon|evening|night|lunchtime"
_NAMED_DAY = rf"(?:this |next )?(?:{_WEEKDAY})(?:,? (?:{_DATE}|{_ORDINAL}))?|{_DATE}|today|tomorrow"
_DAY = rf"(?:{_NAMED_DAY})(?: (?:{_DAY_PART}))?|tonight|this (?:{_DAY_PART})|(?:this|next) week(?:end)?"
_CLOCK = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m|[ap]\.m\.?|o'clock)|\d\d?:\d\d|noon|midday"
_HOUR = r"\d\d?(?:[:.]\d\d)?(?![\d-])"
_DAY_FIRST = rf"(?:{_DAY})(?:,? (?:at )?(?:{_CLOCK})| at {_HOUR})?"
_WHEN = re.compile(rf"(?<![\w:.-])(?:{_DAY_FIRST}|(?:{_CLOCK})(?: (?:on )?(?:{_DAY}))?)(?![\w'-])", re.I)
_BETWEEN_CHOICES = re.compile(r"(?:,|,? or)(?: on| at| maybe| perhaps)? ", re.I)


def times_in(text: str) -> list[str]:
    return _WHEN.findall(text)


def proposed_time(sentence: str) -> str | None:
    """The one day or time that a sentence puts forward."""
    lists = word_lists(DETAILS)
    moving = not terms(sentence).isdisjoint(lists["rescheduling"])
    proposed = []
    for found in _WHEN.finditer(sentence):
        before = ["", *WORD.findall(sentence[: found.start()].lower())][-1]
        if before == "to" if moving else before not in lists["not_proposing"]:
            proposed.append(found[0])
    return proposed[0] if len(proposed) == 1 and " or " not in sentence else None


def alternative_times(sentence: str) -> tuple[str, ...]:
    """The days or times of a plain list that has an "or": "Monday, Tuesday or Friday"."""
    found = list(_WHEN.finditer(sentence))
    gaps = [sentence[one.end() : other.start()] for one, other in pairwise(found)]
    if gaps and "or" in gaps[-1] and all(_BETWEEN_CHOICES.fullmatch(gap) for gap in gaps):
        return tuple(each[0] for each in found)
    return ()
