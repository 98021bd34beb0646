"""Answers with a fact in them that the owner has given several times: a booking link, a day rate, an address."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from awkwardly.encoder.language import language_of
from awkwardly.encoder.reading import Reading
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.signoff import split_courtesies
from awkwardly.records import Suggestion
from awkwardly.replies.answered import describe, question_in, topic_of
from awkwardly.replies.audience import is_private
from awkwardly.replies.facts import AMOUNT, INTERNATIONAL_PHONE, PHONE, STREET
from awkwardly.replies.links import LINK
from awkwardly.replies.phrasings import load_phrasings, plain_words
from awkwardly.replies.standing import (
    asks_in_general,
    is_standing,
    tells_of_change,
    tells_of_move,
    wants_something_else,
)
from awkwardly.replies.wording import example_reading

SNIPPET = "snippet"  # the intent of each
TIMES, PEOPLE = 3, 2  # An answer is a snippet once it was given this often, and to this many people.
MOST_SNIPPETS, _EXAMPLES = 20, 4
# The least cosine of a request and an earlier one: if it shares any of their words; one that several of them had;
# or such a word, and brings none of its own.
_WITH_ANY_WORD, _WITH_KEY_WORD, _WITH_NO_NEW_WORD = 0.8, 0.63, 0.4
_FOR_A_PRICE = 0.7  # in place of the second, since a word added often asks for the price of another thing
_LOOKED_AT, _LONGEST = 600, 240  # characters of a reply, and of a snippet

_SORTS = {"link": LINK, "amount": AMOUNT, "street": STREET, "phone": f"{INTERNATIONAL_PHONE}|{PHONE}"}
# A line break divides nothing, since an address has several, and neither does a colon before a link.
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z0-9)]{2}[.!?])(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z])|(?<!:)\n\n+")
_MAY_HAVE_FACT = re.compile(r"[\d/]")
_NUMBER = re.compile(r"\d[\d,.]*")


class Snippet(NamedTuple):
    text: str
    times: int
    asks: tuple[str, ...]  # the latest requests that it answered
    lists: tuple[str, ...] = ()  # those on which it was said


class _Fact(NamedTuple):
    sort: str
    value: str


class _Use(NamedTuple):
    sentence: str
    facts: frozenset[_Fact]
    exchange: Exchange
    age: int  # 0 is the newest

    @property
    def ask(self) -> str:
        received = self.exchange.received
        return (question_in(received).text or split_courtesies(received.text)[1])[:_LONGEST]


def learn_snippets(exchanges: Iterable[Exchange]) -> tuple[Snippet, ...]:
    """The exchanges come newest first."""
    every = [use for age, exchange in enumerate(exchanges) for use in _uses(exchange, age)]
    by_fact: dict[_Fact, dict[int, _Use]] = defaultdict(dict)
    for use in every:
        for fact in sorted(use.facts):
            by_fact[fact].setdefault(use.age, use)
    recurring = {fact for fact, uses in by_fact.items() if len(uses) >= TIMES}
    snippets: dict[str, Snippet] = {}
    for fact, found in by_fact.items():
        uses = [use for use in found.values() if use.facts <= recurring]
        if len(uses) < TIMES or not _is_habit(fact, uses := list(filter(_fits_anybody, uses))):
            continue
        counts = Counter(use.sentence for use in uses)
        chosen = min(uses, key=lambda use: (-counts[use.sentence], len(use.sentence)))
        asks = tuple(dict.fromkeys(use.ask for use in uses))[:_EXAMPLES]
        lists = {canonical(use.exchange.received.list_address) for use in uses if use.facts >= chosen.facts}
        snippet = Snippet(chosen.sentence, len(uses), asks, tuple(sorted(lists - {""})))
        if not any(_is_replaced(each, min(by_fact[each]), snippet, every) for each in chosen.facts):
            snippets.setdefault(snippet.text, snippet)
        if len(snippets) == MOST_SNIPPETS:
            break
    return tuple(snippets.values())


def _uses(exchange: Exchange, age: int) -> Iterator[_Use]:
    """Each of a reply's first sentences that has a fact."""
    core = split_courtesies(exchange.reply.text)[1][:_LOOKED_AT]
    for sentence in _BETWEEN_SENTENCES.split(core)[:_EXAMPLES]:
        facts, rest = set(), sentence
        for sort, shape in _SORTS.items() if _MAY_HAVE_FACT.search(sentence) else ():
            if found := re.findall(shape, rest):
                facts |= {_Fact(sort, re.sub(r"^https?://|\W", "", each.lower())) for each in found}
                rest = re.sub(shape, " ", rest)
        if facts:
            yield _Use(sentence.strip(), frozenset(facts), exchange, age)


def _fits_anybody(use: _Use) -> bool:
    """Not if it names its reader or a day, reports or promises something, or holds a secret."""
    passing = load_phrasings().facts | {first_name(each).lower() for each in use.exchange.reply.to}
    return (
        len(use.sentence) <= _LONGEST
        and passing.isdisjoint(plain_words(re.sub(LINK, " ", use.sentence)))
        and bool(ask := use.ask)
        and is_standing(use.sentence, ask)
        and not is_private(use.exchange, use.sentence)
    )


def _is_habit(fact: _Fact, uses: list[_Use]) -> bool:
    """The same amount turns up by chance, so its sentences must also share a word."""
    people = {canonical(use.exchange.received.sender.email) for use in uses}
    if len(uses) < TIMES or len(people) < PEOPLE:
        return False
    wordings = [_NUMBER.sub("", use.sentence) for use in uses]
    return fact.sort != "amount" or len(set(wordings)) == 1 or bool(_key_words(wordings))


def _is_replaced(fact: _Fact, age: int, snippet: Snippet, every: list[_Use]) -> bool:
    """Whether the owner has since given another fact of this sort in its place. It was last given at this `age`."""
    later = takewhile(lambda use: use.age < age, every)
    return any(_replaces(use, fact, snippet) for use in later if fact.sort in dict(use.facts))


def _replaces(use: _Use, fact: _Fact, snippet: Snippet) -> bool:
    reply = use.exchange.reply.text[:_LOOKED_AT]
    if _NUMBER.sub("", use.sentence) == _NUMBER.sub("", snippet.text):
        return True
    if fact.sort in ("street", "phone") and tells_of_move(reply):
        return True
    asked, earlier = topic_of(use.ask), list(map(topic_of, snippet.asks))
    # With a word added it is still the same question. With one replaced, it may ask for the price of another thing.
    if asked and any(asked <= each or (each < asked and len(each) > 1) for each in earlier):
        return True
    about = _key_words([*snippet.asks, snippet.text]) or frozenset().union(*earlier)
    shared = about & (asked | topic_of(use.sentence))
    return len(shared) >= min(2, len(about)) > 0 or (bool(shared) and tells_of_change(reply))


def _key_words(texts: Iterable[str]) -> set[str]:
    topics = list(map(topic_of, texts))
    counts = Counter(word for topic in topics for word in topic)
    return {word for word, count in counts.items() if count >= max(2, len(topics) / 2)}


def snippet_for(reading: Reading, snippets: Sequence[Snippet]) -> Suggestion | None:
    """The latest snippet that has answered requests like one of this message's."""
    for ask in reading.asks if snippets else ():
        for snippet in snippets:
            if _answers(snippet, ask.text, reading.language):
                return Suggestion(snippet.text, "other", SNIPPET)
    return None


def _answers(snippet: Snippet, ask: str, language: str) -> bool:
    new = describe([ask])
    examples = [each for each in snippet.asks if not new.is_about_another(describe([each]))]
    if new.topic.isdisjoint(topic_of(" ".join(examples))) or language_of(" ".join(examples)) != language:
        return False
    if wants_something_else(ask, " ".join(snippet.asks)):
        return False
    least = _WITH_ANY_WORD
    if new.topic & _key_words(snippet.asks):
        known = topic_of(" ".join((snippet.text, *snippet.asks))) | load_phrasings().ways_of_asking
        least = _FOR_A_PRICE if re.search(AMOUNT, snippet.text) else _WITH_KEY_WORD
        if new.topic <= known and asks_in_general(ask):
            least = _WITH_NO_NEW_WORD
    meaning = example_reading(ask, language).embedding
    return any(meaning @ example_reading(each, language).embedding >= least for each in examples)
