"""The threads written for the project, from their marked-up text (corpus/README.md)."""

import re
from collections.abc import Iterator
from pathlib import Path

from awkwardly.encoder.heads import EFFECTS
from awkwardly.encoder.passage import Passage, Role
from awkwardly.encoder.sentences import sentences
from awkwardly.errors import InputError
from awkwardly.lab.datafiles import read_text
from awkwardly.lab.encoder.examples import Example, is_held_out
from awkwardly.lab.encoder.labelled import DUE, KINDS, LABELS, Labelled, Thread
from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import load_reply_set

_MARK = re.compile(r"\{([AOPDC])(\d*) |\}")
_HEADER = re.compile(r"(?P<sender>[^>]*)>(?P<to>.*?)(?: cc (?P<cc>.*?))?(?:\|(?P<subject>.*))?")
_LANGUAGE = re.compile(r"([a-z]{2})-\d+")
_LIST = "list"
_WRITERS = {"same": Role.SAID_IT, "them": Role.WAS_TOLD_IT, "other": Role.BYSTANDER}

Item = tuple[int, int]  # the number of a message in its thread, and of a sentence in that message


def read_threads(folder: Path) -> list[Thread]:
    """Those under `held-out` are never trained on."""
    return [thread for path in sorted(folder.rglob("*.txt")) for thread in _threads_in(path)]


def _threads_in(path: Path) -> Iterator[Thread]:
    named = _LANGUAGE.fullmatch(path.stem)
    for number, text in enumerate(re.split(r"(?m)^=== ", read_text(path))[1:], 1):
        name, *parts = re.split(r"(?m)^--- ", text)
        owner = _person(name)
        messages: list[Labelled] = []
        items: dict[str, Item] = {}
        try:
            for part in parts:
                messages.append(_message(part, owner, messages, items))
        except ValueError as error:
            raise InputError(
                f"{path}, thread {number} ({owner.name}): {error}; see corpus/README.md"
            ) from error
        yield Thread((owner,), tuple(messages), named[1] if named else "en", path.parent.name == "held-out")


def _message(text: str, owner: Address, earlier: list[Labelled], items: dict[str, Item]) -> Labelled:
    """Adds the message's own asks and promises to `items`."""
    header, label_line, marked = f"{text}\n\n".split("\n", 2)
    (kind, *labels), intents, outcomes = (part.split() for part in f"{label_line}||".split("|")[:3])
    if unknown := {kind, *labels} - {*KINDS, *LABELS} or [
        name for name in intents if name not in load_reply_set()
    ]:
        raise ValueError(f"unknown label {min(unknown)!r}")
    effects = dict(_effects(outcomes, items))
    body, spans = _unmarked(marked.strip())
    found = sentences(body)
    marks = [""] * len(found)
    for letter, label, start, end in spans:
        if letter != "C" and (place := _sentence_at(body, found, start, end, letter)) is not None:
            marks[place] += letter
            items[label] = (len(earlier), place)
    message = _addressed(header, body, owner, earlier[-1].message.subject if earlier else "")
    options = tuple(body[start:end] for letter, _, start, end in spans if letter == "C")
    known_intents = None if message.sender == owner else tuple(intents)
    return Labelled(
        message, tuple(found), tuple(marks), kind, frozenset(labels), known_intents, options, effects
    )


def _effects(words: list[str], items: dict[str, Item]) -> Iterator[tuple[Item, str]]:
    effect = ""
    for word in (word.strip(",") for word in words):
        if word in EFFECTS:
            effect = word
        elif effect and word in items:
            yield items[word], effect
        else:
            raise ValueError(f"{word!r} is no outcome and no earlier mark")


def _unmarked(marked: str) -> tuple[str, list[tuple[str, str, int, int]]]:
    """The text, and each mark's letter, number, start and end."""
    text, begun, spans, position = "", [], [], 0
    for mark in _MARK.finditer(marked):
        text, position = text + marked[position : mark.start()], mark.end()
        if mark[1]:
            begun.append((mark[1], mark[2], len(text)))
        elif begun:
            spans.append((*begun.pop(), len(text)))
    if begun:
        raise ValueError("a mark is not closed")
    return text + marked[position:], spans


def _sentence_at(body: str, found: list[str], start: int, end: int, letter: str) -> int | None:
    """Of the sentences that a mark touches: the last question, or else the one with most of the mark."""
    first, last = (sum(map(str.isalnum, body[:place])) for place in (start, end))
    shares, position = [], 0
    for sentence in found:
        length = sum(map(str.isalnum, sentence))
        shared = min(last, position + length) - max(first, position)
        shares.append((shared > 0 and letter != DUE and sentence.endswith(("?", "？")), shared))
        position += length
    return max(range(len(found)), key=shares.__getitem__, default=None)


def _addressed(header: str, body: str, owner: Address, subject: str) -> Message:
    if not (found := _HEADER.fullmatch(header)):
        raise ValueError(f"{header!r} is not 'From > To'")

    def people(names: str | None) -> tuple[Address, ...]:
        listed = filter(None, map(str.strip, (names or "").split(",")))
        return tuple(owner if name == "me" else _person(name) for name in listed)

    to = people(found["to"])
    return Message(
        body,
        body,
        subject=subject if found["subject"] is None else found["subject"].strip(),
        sender=people(found["sender"])[0],
        to=to,
        cc=people(found["cc"]),
        list_address=_person(_LIST).email if _person(_LIST) in to else "",
    )


def _person(name: str) -> Address:
    return Address(".".join(re.findall(r"\w+", name.lower())) + "@example.org", name.strip())


def read_follow_ups(folder: Path, prefix: str) -> Iterator[Example]:
    """Each is one of several later messages that could follow the same ask or promise."""
    for path in sorted(folder.glob(f"{prefix}-*.txt")):
        item = ""
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if line.startswith("# "):
                item = line[2:].strip()
            elif line.strip():
                writer, effect, text = (*line.split(maxsplit=2), "", "")[:3]
                if writer not in _WRITERS or effect not in EFFECTS:
                    raise InputError(f"{path}, line {number}: not 'WRITER EFFECT text'; see corpus/README.md")
                passage = Passage(tuple(sentences(text)), item, _WRITERS[writer])
                yield Example(passage, effect=effect, held_out=is_held_out(item))
