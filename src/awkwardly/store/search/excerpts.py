"""Showing why a message matched: its best passage, and where the matching words stand.

The index holds no text. So a few likely passages go into a small index of their own, which marks the same words.
"""

import re
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import accumulate, islice
from typing import NamedTuple

from awkwardly.mail.message import Message
from awkwardly.records import Span
from awkwardly.store.search.folding import TOKENIZER, fold, origins
from awkwardly.store.search.index import rest_of
from awkwardly.store.search.query import Query, Term

WEIGHED_PASSAGES, MARKED_PASSAGES = 12, 3  # of one message
LEAD = 40  # characters that are shown before the first match
_PASSAGE = re.compile(r"\S.{0,199}(?=\s|$)|\S{200}", re.DOTALL)
_MARK = "\x01"
_LONGEST_ENDING = 5


class Excerpt(NamedTuple):
    text: str
    matches: tuple[Span, ...] = ()


def subjects(query: Query, messages: Sequence[Message]) -> list[Excerpt]:
    terms = [term for term in query.terms if term.column in ("", "subject")]
    return _marked(terms, [message.subject for message in messages])


def snippets(query: Query, messages: Sequence[Message]) -> list[Excerpt]:
    """Each message's passage with the most different matches, or else its opening."""
    terms = [term for term in query.terms if not term.column]
    stems = [word[: max(3, len(word) - _LONGEST_ENDING)] for word in (max(t.words, key=len) for t in terms)]
    passages = [_likely_passages(message, stems) for message in messages]
    marked = iter(_marked(terms, [passage for each in passages for passage in each]))
    return [_from_first_match(max(islice(marked, len(each)), key=_variety)) for each in passages]


def _likely_passages(message: Message, stems: list[str]) -> list[str]:
    """The opening, and those that hold the most beginnings of the words."""
    texts = (message.text, ", ".join(message.attachments), rest_of(message))
    opening = next((passage for text in texts for passage in _passages(text)), "")

    def count(text: str) -> int:
        return sum(map(fold(text).lower().__contains__, stems))

    with_any = (passage for text in texts if count(text) for passage in filter(count, _passages(text)))
    best = sorted(islice(with_any, WEIGHED_PASSAGES), key=count, reverse=True)[:MARKED_PASSAGES]
    likely = dict.fromkeys([opening, *best])
    return [" ".join(passage.split()) for passage in likely]


def _passages(text: str) -> Iterator[str]:
    return (found[0] for found in _PASSAGE.finditer(text))


def _marked(terms: list[Term], texts: list[str]) -> list[Excerpt]:
    if not terms:
        return [Excerpt(text) for text in texts]
    with closing(sqlite3.connect(":memory:")) as sql:
        sql.execute(f"CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = '{TOKENIZER}', columnsize = 0)")
        folded = (fold(text).replace(_MARK, " ") for text in texts)
        sql.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(folded))
        any_term = " OR ".join(term.phrase for term in terms)
        found = dict(
            sql.execute("SELECT rowid, highlight(texts, 0, ?1, ?1) FROM texts(?2)", (_MARK, any_term))
        )
    return [Excerpt(text, _spans(text, found[at]) if at in found else ()) for at, text in enumerate(texts)]


def _spans(text: str, highlighted: str) -> tuple[Span, ...]:
    """Where the marked parts of a folded text stand in the text itself."""
    *edges, _ = accumulate(map(len, highlighted.split(_MARK)))
    pairs = zip(edges[::2], edges[1::2], strict=True)
    if text.isascii():
        return tuple(Span(start, end) for start, end in pairs)
    ends = origins(text)
    return tuple(Span(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in pairs)


def _variety(excerpt: Excerpt) -> int:
    return len({excerpt.text[each.start : each.end].lower()[:4] for each in excerpt.matches})


def _from_first_match(excerpt: Excerpt) -> Excerpt:
    """Cut so that the first match is seen even where only one line is shown."""
    first = excerpt.matches[0].start if excerpt.matches else 0
    if first <= LEAD:
        return excerpt
    cut = excerpt.text.find(" ", first - LEAD, first) + 1 or first - LEAD // 2
    moved = tuple(Span(each.start - cut + 1, each.end - cut + 1) for each in excerpt.matches)
    return Excerpt(f"…{excerpt.text[cut:]}", moved)
