"""Answers with a fact in them that the owner has given several times: a booking link, a day rate, an address."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from awkwardly.encoder.language import language_of
from awkwardly.encoder.reading import Reading
from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.records import Suggestion
from awkwardly.replies.answered import describe, question_in, topic_of
from awkwardly.replies.phrasings import load_phrasings, plain_words
from awkwardly.replies.secrets import LINK, holds_secret
from awkwardly.replies.wording import example_reading

SNIPPET = "snippet"  # the intent of each
TIMES, PEOPLE = 3, 2  # An answer is a snippet once it was given this often, and to this many people.
MOST_SNIPPETS, _EXAMPLES = 20, 4
# The least cosine of a request and an earlier one: with a word that several of those had, with any of their words.
_WITH_KEY_WORD, _WITH_ANY_WORD = 0.7, 0.8
_LOOKED_AT, _LONGEST = 600, 240  # characters of a reply, and of a snippet

_AMOUNT = r"[$£€] ?\d[\d,.]*(?<![,.])|\d[\d,.]{0,12} ?(?:[$£€]|(?i:eur|usd|gbp|chf|euros?|dollars|pounds)\b)"
_STREET = r"\b\d{1,5}[a-z]? [A-Z][a-z]+ [A-Z][a-z]+|\b[A-Z][a-zäöüß]+(?:straße|strasse|weg|straat|laan) \d+"
_PHONE = r"\+?\d[\d ()-]{8,16}\d"
_FACT = re.compile(f"{_AMOUNT}|{_STREET}|{_PHONE}")
# A line break divides nothing, since an address has several, and neither does a colon before a link.
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z0-9)]{2}[.!?])(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z])|(?<!:)\n\n+")
_NUMBER = re.compile(r"\d[\d,.]*")


class Snippet(NamedTuple):
    text: str
    times: int
    asks: tuple[str, ...]  # the latest requests that it answered


class _Use(NamedTuple):
    sentence: str
    person: str
    ask: str
    age: int  # 0 is the newest


def learn_snippets(exchanges: Iterable[tuple[Message, Message]]) -> tuple[Snippet, ...]:
    """From (received, reply) pairs, newest first. One that holds a secret never counts."""
    by_fact: dict[str, list[_Use]] = defaultdict(list)
    newest: dict[str, str] = {}  # by a sentence without its numbers, the fact that it last had
    for age, (received, reply) in enumerate(exchanges):
        for fact, sentence in dict(_facts(reply)).items():
            ask = (question_in(received).text or split_courtesies(received.text)[1])[:_LONGEST]
            if ask and not holds_secret(f"{received.subject}\n{received.text}", sentence):
                by_fact[fact].append(_Use(sentence, canonical(received.sender.email), ask, age))
                newest.setdefault(_NUMBER.sub("", sentence), fact)
    snippets = {}
    for fact, uses in by_fact.items():
        if len(uses) < TIMES or len({use.person for use in uses}) < PEOPLE or not _is_one_answer(fact, uses):
            continue
        if newest[_NUMBER.sub("", uses[0].sentence)] != fact:  # The owner has changed their rate since.
            continue
        counts = Counter(use.sentence for use in uses)
        text = min(counts, key=lambda each: (-counts[each], len(each)))
        snippets[text] = Snippet(text, len(uses), tuple(dict.fromkeys(use.ask for use in uses))[:_EXAMPLES])
    return tuple(snippets.values())[:MOST_SNIPPETS]


def _facts(reply: Message) -> Iterator[tuple[str, str]]:
    """Each fact with its sentence, unless that names its reader or a day, and so fits one occasion only."""
    passing = load_phrasings().facts | {first_name(each).lower() for each in reply.to}
    for sentence in _BETWEEN_SENTENCES.split(split_courtesies(reply.text)[1][:_LOOKED_AT])[:_EXAMPLES]:
        prose = LINK.sub(" ", sentence)
        facts = [*LINK.findall(sentence), *_FACT.findall(prose)]
        if facts and len(sentence) <= _LONGEST and passing.isdisjoint(plain_words(prose)):
            yield from ((re.sub(r"^https?://|\W", "", fact.lower()), sentence.strip()) for fact in facts)


def _is_one_answer(fact: str, uses: list[_Use]) -> bool:
    """The same amount turns up by chance, so its sentences must also share a word."""
    return (
        not fact.isdigit() or len(fact) > 8 or bool(_key_words(_NUMBER.sub("", use.sentence) for use in uses))
    )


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
    least = _WITH_KEY_WORD if new.topic & _key_words(snippet.asks) else _WITH_ANY_WORD
    meaning = example_reading(ask, language).embedding
    return any(meaning @ example_reading(each, language).embedding >= least for each in examples)
