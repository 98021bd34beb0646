"""The sentences of a message that matter, so that a long one is read as quickly as a short one."""

import re
from pathlib import Path
from typing import NamedTuple

from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.message import Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.subjects import split_subject

BUDGET = 380  # characters: about 85 word pieces
_CONTEXT = 70
_HEAD, _TAIL = 4000, 1500  # of a very long text; requests stand near its start or its end
_LONGEST_SENTENCE = 260
_CUES = Path(__file__).with_name("cues.toml")
_LINK = re.compile(r"(?:https?://|www\.)[^\s>)]*[^\s>).,?!]")
_RULE = re.compile(r"([^\w\s])\1{3,}|_{4,}")
# A line break inside a paragraph is only wrapping, unless a list item follows.
_BREAK = re.compile(r"(?<=[.?!。？！])(?<![ap]\.m\.)(?<!\b[DM]r\.)(?<!\bMs\.)\s+|\n[ \t]*(?:\n|(?=[-*•] ))")
_QUOTE_MARKS = str.maketrans("’‘“”？؟", "''\"\"??")


class Excerpt(NamedTuple):
    text: str
    context: str = ""  # the subject, or in a chat the turn before


def excerpt(message: Message) -> Excerpt:
    kind, subject = split_subject(message.subject)
    context = subject[:_CONTEXT]
    if not message.subject and message.quote and not message.quote.forwarded:
        context = " ".join(message.quote.text[-_CONTEXT:].split())
    if text := _essence(message.text):
        return Excerpt(text, context)
    # With no words of its own, a message says what such mail says when it does have some.
    if kind == "forward" or (message.quote and message.quote.forwarded):
        return Excerpt("FYI, see below.", context)
    if message.attachments:
        return Excerpt("See attached.", context)
    return Excerpt("" if kind else _essence(message.subject))


def has_cue(text: str, kind: str) -> bool:
    """Whether a text has one of that list's words in cues.toml."""
    return not terms(text).isdisjoint(word_lists(_CUES)[kind])


def sentences(text: str) -> list[str]:
    return [sentence for part in _BREAK.split(text) if (sentence := " ".join(part.split()))]


def _essence(text: str) -> str:
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}\n\n{text[-_TAIL:]}"
    if not text.isascii():
        text = text.translate(_QUOTE_MARKS)
    text = _RULE.sub(r"\1", _LINK.sub("link", text))
    if len(whole := " ".join(text.split())) <= BUDGET // 2:
        return whole
    greeting, core, _ = split_courtesies(text)
    found = [_shortened(sentence) for sentence in sentences(core)]
    worth = _worth(found)
    room, kept = BUDGET - len(greeting), []
    for place in sorted(range(len(found)), key=lambda place: -worth[place]):
        if worth[place] > 0 and len(found[place]) <= room:
            room -= len(found[place]) + 1
            kept.append(place)
    return " ".join([*greeting.split(), *(found[place] for place in sorted(kept))])


def _shortened(sentence: str) -> str:
    if len(sentence) <= _LONGEST_SENTENCE:
        return sentence
    half = _LONGEST_SENTENCE // 2
    return f"{sentence[:half].rsplit(' ', 1)[0]} {sentence[-half:].split(' ', 1)[-1]}"


def _worth(found: list[str]) -> list[float]:
    """How much each sentence is likely to tell; nothing, for a footer."""
    cues = word_lists(_CUES)
    worth = [0.0] * len(found)
    found_terms = [terms(sentence) for sentence in found]
    choosing = any(words & cues["choosing"] for words in found_terms)
    for place, (sentence, words) in enumerate(zip(found, found_terms, strict=True)):
        if len(words & cues["boilerplate"]) >= 2 and place:
            continue
        asking = 3 * ("?" in sentence) + min(len(words & cues["requests"]), 2) * 1.25
        telling = max(
            weight * (not words.isdisjoint(cues[kind]))
            for kind, weight in (("sensitive", 2.5), ("machine", 1.0), ("news", 1.0))
        )
        worth[place] = asking + telling + 2 / (1 + place) + 0.3 * ("you" in words or "your" in words)
        worth[place] += 2 * (choosing and not words.isdisjoint(cues["alternatives"]))
        if asking >= 2.5 and place and worth[place - 1]:
            worth[place - 1] += 1.2  # what "it" and "which" in the question refer to
    return worth
