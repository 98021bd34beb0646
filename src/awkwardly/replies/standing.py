"""Whether a sentence states what stays true, and whether a request asks for that."""

import re
from pathlib import Path

from awkwardly.encoder.wordlists import word_lists
from awkwardly.replies.facts import AMOUNT
from awkwardly.replies.links import LINK
from awkwardly.replies.phrasings import load_phrasings, plain_words
from awkwardly.replies.word_search import has

_WORDS = Path(__file__).with_suffix(".toml")
_OWNERS_VERB = r"\b(?:i|we) (?:(?:am|are|can be|usually|normally|currently|generally|now|also) )?(\w+)"
_ASKED_VERB = (
    r"\b(?:can|could|shall|should|would|will|may) (?:i|we|you) (?:(?:please|just|maybe|also) )?(\w+)"
)
_ASKS_ABOUT_DEED = r"\b(?:have|has|did) (?:you|we|it|the)\b"
_ONE_CALL = r"\b(?:the|our|that) (?:call|meeting)\b|\b(?:call|ring|talk)(?: me)?(?: right)? now\b"


def is_standing(sentence: str, ask: str) -> bool:
    """A rate, a link or an address, and no deed, pledge, agreement or attachment."""
    lists, prose = word_lists(_WORDS), re.sub(LINK, " ", sentence)
    words = " ".join(plain_words(prose))
    if has(lists["occasions"], f"{prose}\n{words}") or re.match(_ASKS_ABOUT_DEED, ask.lower()):
        return False
    verbs = {*re.findall(_OWNERS_VERB, words), *re.findall(r"(?:^[A-Z]|\b)[a-z]{2,}[^e\W]ed\b", prose)}
    if not lists["standing_verbs"].issuperset(map(str.lower, verbs)):
        return False
    if not re.search(AMOUNT, prose) or has(lists["prices"], prose):
        return True
    rest = set(plain_words(re.sub(AMOUNT, " ", prose)))  # "It's £40." is a price only if one was asked for.
    return rest <= lists["around_prices"] and has(lists["prices"], ask)


def asks_in_general(ask: str) -> bool:
    """Whether it is about the owner, and not about one matter, as "Could we talk about it?" is."""
    lists = word_lists(_WORDS)
    return has(lists["the_owner"], ask) and not has(lists["one_matter"], ask)


def tells_of_change(text: str) -> bool:
    return has(word_lists(_WORDS)["changes"], text)


def tells_of_move(text: str) -> bool:
    return has(word_lists(_WORDS)["moves"], text)


def wants_something_else(ask: str, earlier: str) -> bool:
    """Whether it asks to do another thing than the `earlier` requests did: to cancel a call, and not to set one up."""
    lists = word_lists(_WORDS)
    if has(lists["undoing"], ask) and not has(lists["undoing"], earlier):
        return True
    if re.search(f"^{_ASKS_ABOUT_DEED}|{_ONE_CALL}", ask.lower()):
        return True
    known = lists["asking_verbs"] | load_phrasings().function_words | set(plain_words(earlier))
    return not known.issuperset(re.findall(_ASKED_VERB, " ".join(plain_words(ask))))
