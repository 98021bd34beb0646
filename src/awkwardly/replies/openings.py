"""How each of the owner's replies begins."""

import re
from collections.abc import Container

from awkwardly.mail.addresses import first_name
from awkwardly.replies.courtesies import Sent
from awkwardly.replies.phrasings import Words, plain_words

# A sentence runs over a line break only where the line was wrapped: the next starts in lower case.
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\w)|\n(?=[a-z]))++[.!?]*+(?: ?[:;]-?[)D](?!\w))?")
_CLAUSE_END = re.compile(r",| - | ?-- ?|[–—]")
_LAST_WORD = re.compile(r"(.*[^, ]),? ([^\W\d_]+)([.!]*)")


def opening(reply: Sent, seeds: Container[Words], stock: frozenset[str]) -> str:
    """The first sentence without the correspondent's name; of "Will do, once signed", the stock part."""
    name = first_name(reply.to).lower()
    text = (reply.core or reply.sign_off)[:200]
    if name and text[: len(name) + 1].lower() in (f"{name},", f"{name}\n"):
        text = text[len(name) + 1 :].lstrip()
        text = text[:1].upper() + text[1:]
    if not (found := _SENTENCE.match(text)):
        return ""
    text = " ".join(found[0].split()).strip(" ,;:-–—")
    last = _LAST_WORD.fullmatch(text)
    if last and (
        last[2].lower() == name
        or (last[2].istitle() and last[2].lower() not in stock and plain_words(last[1]) in seeds)
    ):
        text = last[1] + last[3]
    clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    if clause != text and plain_words(clause) in seeds and not stock.issuperset(plain_words(text)):
        text = clause
    return text + "." if text[:1].isupper() and text[-1].isalpha() and not text.endswith(":D") else text
