"""Days and times as a message words them."""

import re

from awkwardly.encoder.wordlists import WORD, terms, word_lists
from awkwardly.replies.echo import DETAILS

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thurs?|weds|fri"
_MONTH = r"(?:jan|feb)(?:r?uary)?|march|april|may|june|july|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_DATE = rf"\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|(?:{_MONTH}) \d\d?(?:st|nd|rd|th)?|the {_ORDINAL}"
_DAY_PART = "morning|afternoon|evening|night|lunchtime"
_DAY = (
    rf"(?:(?:this |next )?(?:{_WEEKDAY})(?:,? (?:{_DATE}|{_ORDINAL}))?|{_DATE}|today|tomorrow)(?: (?:{_DAY_PART}))?"
    rf"|tonight|this (?:{_DAY_PART})|(?:this|next) week(?:end)?"
)
_CLOCK = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m|[ap]\.m\.?|o'clock)|\d\d?:\d\d|noon|midday"
_HOUR = r"\d\d?(?:[:.]\d\d)?(?![\d-])"
_WHEN = re.compile(
    rf"(?<![\w:.-])(?:(?:{_DAY})(?:,? (?:at )?(?:{_CLOCK})| at {_HOUR})?|(?:{_CLOCK})(?: (?:on )?(?:{_DAY}))?)"
    r"(?![\w'-])",
    re.I,
)
_BETWEEN_CHOICES = re.compile(r"(?:,|,? or)(?: on| at| maybe| perhaps)? ", re.I)


def is_time(text: str) -> bool:
    return bool(_WHEN.search(text))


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
    gaps = [sentence[one.end() : other.start()] for one, other in zip(found, found[1:], strict=False)]  # noqa: RUF007
    if gaps and "or" in gaps[-1] and all(_BETWEEN_CHOICES.fullmatch(gap) for gap in gaps):
        return tuple(each[0] for each in found)
    return ()
