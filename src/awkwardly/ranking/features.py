"""What triage sees of a message. Training, replay and live use all come through `observe`."""

import re
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from awkwardly.history.counters import Counters
from awkwardly.history.envelope import Envelope
from awkwardly.mail.message import Address, Message
from awkwardly.ranking import habits
from awkwardly.ranking.form import Form, Reader, form
from awkwardly.ranking.habits import Habits

Floats = NDArray[np.float32]
Terms = NDArray[np.uint32]

NAMES = (*habits.NAMES, *Form._fields)
WORD_SPACE = 2**18
TERM_SPACE = WORD_SPACE + 2**16  # the rest stands for people, whom only the personal layer may weigh
HEAD_CHARACTERS, TAIL_CHARACTERS = 700, 300  # of a long text, the start and the end say what it wants
WORD = re.compile(r"[^\W\d_]+|[?!$]")
_ME = crc32(b"<me>")
_ANYONE = Address("reader@invalid")


class Observation(NamedTuple):
    features: Floats  # the values of NAMES
    terms: Terms  # hashed words and pairs of words, sorted

    @classmethod
    def from_bytes(cls, features: bytes, terms: bytes) -> "Observation":
        return cls(np.frombuffer(features, np.float32), np.frombuffer(terms, np.uint32))


def addressed(message: Message, owner: tuple[Address, ...]) -> tuple[Message, Reader]:
    """Plain text is taken as written to the owner, and an unknown owner for the first recipient."""
    owner = owner or message.to[:1] or (_ANYONE,)
    if not (message.sender.email or message.to):
        message = replace(message, to=owner[:1])
    return message, Reader.of(owner)


def observe(
    message: Message, head: Envelope, parent: Envelope | None, past: Habits[Counters], reader: Reader
) -> Observation:
    text = message.text
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        text = f"{text[:HEAD_CHARACTERS]} {text[-TAIL_CHARACTERS:]}"
    words = WORD.findall(text.lower())
    features = np.array([*past.features(head, parent), *form(message, head, words, reader)], np.float32)
    return Observation(features, _terms(words, message, head, reader))


def word_terms(words: list[str], reader: Reader) -> tuple[Terms, Terms]:
    """The term of each word, and of each word with the one before it. The owner's name is the same for everyone."""
    mine = reader.first_names
    hashes = np.array([0, *[_ME if word in mine else crc32(word.encode()) for word in words]], np.uint32)
    return hashes[1:] % WORD_SPACE, (hashes[:-1] * 1_000_003 + hashes[1:]) % WORD_SPACE


def _terms(words: list[str], message: Message, head: Envelope, reader: Reader) -> Terms:
    marks = [crc32(word.encode(), 1) % WORD_SPACE for word in WORD.findall(message.subject[:200].lower())]
    for person in (head.sender, head.sender.rpartition("@")[2], head.named):
        marks.append(WORD_SPACE + crc32(person.encode()) % (TERM_SPACE - WORD_SPACE))
    terms = np.concatenate([*word_terms(words, reader), np.array(marks, np.uint32)])
    terms.sort()
    return np.append(terms[0], terms[1:][terms[1:] != terms[:-1]])
