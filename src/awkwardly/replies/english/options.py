"""The choices that a message offers. The encoder marks them; these rules mend and complete its marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from awkwardly.encoder.reading import Reading
from awkwardly.encoder.sentences import sentences
from awkwardly.encoder.wordlists import WORD, terms, word_lists
from awkwardly.replies.english.premises import bears_out
from awkwardly.replies.english.yes_no import DETAILS

Span = tuple[int, int]

_LONGEST = 7  # words
_CERTAIN = 0.5  # the chance of a choice, above which rules may look for what the encoder did not mark
_OTHER_SIDE = {
    "my": "your",
    "your": "my",
    "mine": "yours",
    "yours": "mine",
    "our": "your",
    "ours": "yours",
    "me": "you",
}
_DIVIDES = re.compile(r"[,;?!()\"]|[.:] |\s[-/*•]\s|\b(?:or|and|vs|versus|but)\b", re.I)
_PLAIN = re.compile(r"[\w$£€#][\w $£€#%&+:.,'/()–-]*")
_LEADING = re.compile(r"^(?:on|at|by|via|for|with|either|or|to) ", re.I)
_TO_CLAUSE_END = re.compile(r"(?:[\w'-]*)(?: [\w'-]+){0,2}(?= or |[.,?!;](?!\d)|$)")
_RULED_OUT = re.compile(
    r"\b(?:I|we)(?: (?:can'?t|cannot|won'?t) (?:do|make|manage|come|be)|(?:'m| am|'re| are) (?:not free|away|busy))\b"
    r"(?:(?! but | so | until )[^.?!,;:—–]){0,80}",
    re.I,
)
_LIST_GOES_ON = re.compile(r"[^.?!]*(?:,|\bor\b)[^.?!]*")
_TO_QUESTION_MARK = re.compile(r"[^.!?]*\?")
_OWNED = re.compile(r"\b(?:your|my|our) $", re.I)
_OPEN_QUESTION = re.compile(r"(?:^|[.!?,] )(?:Which|What|Where|When|Who) [^,:.?!-]*[,:]$")
_ROUGHLY = re.compile(r" or (?:so|two|more|less|thereabouts)\b")
_DETERMINER = r"(?:the|an?|my|your|our)"
_NAME = r"[\w$£€](?:[\w'-]|(?<=\d)[.,:](?=\d))*+"
_A_OR_B = re.compile(
    rf"(?<![\w'$£€-])(?<!\d[.,:])((?:{_DETERMINER} (?:{_NAME} ){{0,2}}?)?{_NAME}),? (?:or|vs\.?) "
    rf"((?:{_DETERMINER} )?({_NAME})(?: {_NAME}){{0,2}})",
    re.I,
)
_NAME_BEGUN = re.compile(rf"\b(?:({_DETERMINER} )|on |in |with |for )([a-z-]+) $")
_QUOTED = re.compile(r'"([^"]{2,40})"')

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
# It takes 3 ms to compile, which `re` does on first use.
_WHEN = rf"(?i)(?<![\w:.-])(?:{_DAY_FIRST}|(?:{_CLOCK})(?: (?:on )?(?:{_DAY}))?)(?![\w'-])"
_BETWEEN_CHOICES = re.compile(r"(?:,|,? or)(?: on| at| maybe| perhaps)? ", re.I)


def offered(reading: Reading, chance: float) -> tuple[str, ...]:
    """The options as a reply would name them, if there are several. `chance` is that the message offers a choice."""
    reading = _without_ruled_out(reading)
    found = sentences(reading.text)
    if not bears_out(reading.text, "pick_option") or _is_estimate(reading.text):
        return ()
    for candidates in _candidates(reading, found, chance >= _CERTAIN):
        options = list({option.lower(): option for option in map(_as_answered, candidates)}.values())
        if len(options) > 1 and all(map(_names_something, options)):
            return tuple(options)
    return ()


def _without_ruled_out(reading: Reading) -> Reading:
    """The days in "I can't do Thursday or Friday" are not on offer."""
    text = _RULED_OUT.sub(lambda clause: "~" * len(clause[0]), reading.text)
    return replace(
        reading, text=text, options=tuple(each for each in reading.options if text[each[0]] != "~")
    )


def _is_estimate(text: str) -> bool:
    """Whether its "or" gives a rough amount, as in "a mile or so", and nothing is asked."""
    return "?" not in text and _ROUGHLY.search(text) is not None


def from_the_other_side(phrase: str) -> str:
    return WORD.sub(lambda word: _OTHER_SIDE.get(word[0].lower(), word[0]), phrase)


def _candidates(reading: Reading, found: list[str], certain: bool) -> Iterator[Sequence[str]]:
    """The surest first."""
    text = reading.text
    found = sorted(found, key=lambda sentence: "?" not in sentence)
    spans = [(start, _completed(text, end)) for start, end in _joined(text, reading.options)]
    spans = _listed(text, spans)
    if len(spans) > 2 and _OPEN_QUESTION.search(text, 0, spans[0][1] + 1):
        del spans[0]  # In "Which do you want for lunch, soup or salad?", the options follow the comma.
    marked = [text[start:end] for start, end in spans]
    if len(marked) > 1:
        marked[0] = _in_parallel(text[: spans[0][0]], marked[0], marked[-1])
    # A plain list of times is read better by rule, if it is what the encoder marked a part of.
    yield from (times for times in map(alternative_times, found) if _cover(times, marked))
    yield marked
    yield from map(alternative_times, found)
    if certain:
        yield _QUOTED.findall(text)
        yield from map(times_in, found)
        asks = {each.text for each in reading.asks}
        asking = [sentence for sentence in found if "?" in sentence or sentence in asks]
        for pair in filter(None, map(_A_OR_B.search, asking)):
            addresses_someone = pair.string[: pair.start()].endswith(", ") and pair[1].istitle()
            stops = word_lists(DETAILS)["function_words"]
            if not addresses_someone and stops.isdisjoint((pair[1].lower(), pair[3].lower())):
                yield pair[1], _before_function_word(pair[2])
        yield times_in(text)


def _cover(times: Sequence[str], marked: Sequence[str]) -> bool:
    return bool(marked) and all(any(each in time for time in times) for each in marked)


def _joined(text: str, spans: Sequence[Span]) -> list[Span]:
    """Marks with nothing between them that could divide two options are parts of one."""
    joined: list[Span] = []
    for start, end in spans:
        gap = text[joined[-1][1] - 1 : start] if joined else ","
        if _DIVIDES.search(gap) or gap.endswith("/") or gap.count(" ") > 2:
            joined.append((start, end))
        else:
            joined[-1] = (joined[-1][0], end)
    return joined


def _listed(text: str, spans: list[Span]) -> list[Span]:
    """Where an "or" joins marks, its list alone: the encoder also marks other days and things near it."""
    lists: list[list[Span]] = []
    start = 0
    for place, gap in enumerate(text[one[1] : other[0]] for one, other in pairwise(spans)):
        if not _LIST_GOES_ON.fullmatch(gap):
            if re.search(r"\bOr\b", gap):  # The options are sentences of their own.
                return spans
            start = place + 1
        elif re.search(r"\bor\b", gap):
            lists.append(spans[start : place + 2])
    return max(
        lists, key=lambda each: (bool(_TO_QUESTION_MARK.match(text, each[-1][1])), len(each)), default=spans
    )


def _completed(text: str, end: int) -> int:
    """A mark that stops a word or two short of the end of its clause takes them in, if they name something."""
    rest = _TO_CLAUSE_END.match(text, end)
    if not rest or not text[end - 1].isalnum():
        return end
    words = rest[0].lower().split()
    return (
        rest.end() if words == ["after"] or word_lists(DETAILS)["function_words"].isdisjoint(words) else end
    )


def _in_parallel(before: str, first: str, last: str) -> str:
    """The first option in the shape of the last: "recycled paper" beside "glossy stock"."""
    if times_in(first):
        return first
    if owned := _OWNED.search(before[-40:]):
        return owned[0] + first
    if not before or before.endswith((". ", "? ", "! ")):
        return first[0].lower() + first[1:] if last.islower() and first[1:].islower() else first
    lead = _NAME_BEGUN.search(before[-40:])
    lists = word_lists(DETAILS)
    if (
        lead
        and " " not in first
        and " " in last
        and not {lead[2]} & (lists["function_words"] | lists["verbs"])
    ):
        return (lead[1] or "") + f"{lead[2]} {first}"
    return first


def is_action(option: str) -> bool:
    return option.partition(" ")[0].lower() in word_lists(DETAILS)["verbs"]


def _before_function_word(phrase: str) -> str:
    words, stops = phrase.split(), word_lists(DETAILS)["function_words"]
    length = next((place for place, word in enumerate(words) if place and word.lower() in stops), len(words))
    return " ".join(words[: length + (words[length : length + 1] == ["one"])])


def _as_answered(option: str) -> str:
    option = _LEADING.sub("", option.strip(" ,.?!:;\"'"))
    option += "." * option.endswith(("a.m", "p.m"))
    if option.startswith(("The ", "A ", "An ")):
        option = option[0].lower() + option[1:]
    return from_the_other_side(option)


def _names_something(option: str) -> bool:
    words = option.split()
    return (
        bool(_PLAIN.fullmatch(option))
        and len(words) <= _LONGEST
        and words[-1] not in word_lists(DETAILS)["unfinished"]
        and ("between" not in words or "and" in words)
    )


def times_in(text: str) -> list[str]:
    return re.findall(_WHEN, text)


def proposed_time(sentence: str) -> str | None:
    """The one day or time that a sentence puts forward."""
    lists = word_lists(DETAILS)
    moving = not terms(sentence).isdisjoint(lists["rescheduling"])
    proposed = []
    for found in re.finditer(_WHEN, sentence):
        before = ["", *WORD.findall(sentence[: found.start()].lower())][-1]
        if before == "to" if moving else before not in lists["not_proposing"]:
            proposed.append(found[0])
    return proposed[0] if len(proposed) == 1 and " or " not in sentence else None


def alternative_times(sentence: str) -> tuple[str, ...]:
    """The days or times of a plain list that has an "or": "Monday, Tuesday or Friday"."""
    found = list(re.finditer(_WHEN, sentence))
    gaps = [sentence[one.end() : other.start()] for one, other in pairwise(found)]
    if gaps and "or" in gaps[-1] and all(_BETWEEN_CHOICES.fullmatch(gap) for gap in gaps):
        return tuple(each[0] for each in found)
    return ()
