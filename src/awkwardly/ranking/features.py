"""What triage sees of a message. Training, replay and live use all come through `observe`."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from awkwardly.mail.message import Address, Message
from awkwardly.ranking.habits import NAMES as HABITS
from awkwardly.ranking.message_features import Form, Reader, form
from awkwardly.store.envelope import Envelope

Floats = NDArray[np.float32]
Terms = NDArray[np.uint32]

NAMES = (*HABITS, *Form._fields)
WORD_SPACE = 2**18
TERM_SPACE = WORD_SPACE + 2**16  # the rest stands for people, whom only the personal layer may weigh
HEAD_CHARACTERS, TAIL_CHARACTERS = 700, 300  # of a long text, the start and the end say what it wants
WORD = re.compile(r"[^\W\d_]+|[?!$]")
_ASCII_SPACES = bytes(code if code > 127 or WORD.match(chr(code)) else ord(" ") for code in range(256))
_ANYONE = Address("reader@invalid")


class Observation(NamedTuple):
    features: Floats  # the values of NAMES
    terms: Terms  # hashed words and pairs of words, sorted

    @classmethod
    def from_bytes(cls, features: bytes, terms: bytes) -> "Observation":
        return cls(np.frombuffer(features, np.float32), np.frombuffer(terms, np.uint32))


def addressed(message: Message, owner: tuple[Address, ...]) -> tuple[Message, Reader]:
    """Plain text is taken as written to the owner. If the owner is unknown, the first recipient stands in."""
    owner = owner or message.to[:1] or (_ANYONE,)
    if not (message.sender.email or message.to):
        message = replace(message, to=owner[:1])
    return message, Reader.of(owner)


def observe(message: Message, head: Envelope, habits: Sequence[float], reader: Reader) -> Observation:
    """`habits` are the features that `Habits` gives for it."""
    text = message.text
    if len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        text = f"{text[:HEAD_CHARACTERS]} {text[-TAIL_CHARACTERS:]}"
    words = reader.as_anyone(_words(text))
    features = array("f", habits)
    features.extend(form(message, head, words, reader))
    return Observation(np.frombuffer(features, np.float32), _terms(words, message, head))


def word_terms(words: list[bytes]) -> tuple[Terms, Terms]:
    """The term of each word, and of each word with the one before it."""
    hashes = np.frombuffer(array("I", [0, *map(crc32, words)]), np.uint32)
    return hashes[1:] % WORD_SPACE, (hashes[:-1] * 1_000_003 + hashes[1:]) % WORD_SPACE


def _words(text: str) -> list[bytes]:
    """What WORD finds, in lower case. Splitting is quicker, and is enough for ASCII."""
    spaced = text.lower().encode().translate(_ASCII_SPACES)
    for mark in (b"?", b"!", b"$"):
        spaced = spaced.replace(mark, b" %b " % mark)
    if spaced.isascii():
        return spaced.split()
    return [
        word
        for piece in spaced.split()
        for word in ((piece,) if piece.isascii() else map(str.encode, WORD.findall(piece.decode())))
    ]


def _terms(words: list[bytes], message: Message, head: Envelope) -> Terms:
    marks = [crc32(word, 1) % WORD_SPACE for word in _words(message.subject[:200])]
    for person in (head.sender, head.sender.rpartition("@")[2], head.named):
        marks.append(WORD_SPACE + crc32(person.encode()) % (TERM_SPACE - WORD_SPACE))
    terms = np.concatenate([*word_terms(words), np.array(marks, np.uint32)])
    terms.sort()
    first = np.ones(len(terms), bool)
    np.not_equal(terms[1:], terms[:-1], out=first[1:])
    return terms[first]


class TermMatrix:
    def __init__(self, rows: Sequence[Terms]) -> None:
        self.sizes = np.array([len(row) for row in rows])  # never 0: every message has its sender's terms
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.columns = np.concatenate(rows).astype(np.intp)
        self.scale = (self.sizes**-0.5).astype(np.float32)

    def times(self, weights: Floats) -> Floats:
        sums: Floats = np.add.reduceat(weights.take(self.columns), self.starts, dtype=np.float32) * self.scale
        return sums

    def transposed_times(self, values: Floats, width: int) -> Floats:
        sums = np.zeros(width, np.float32)
        np.add.at(sums, self.columns, np.repeat(values.astype(np.float32) * self.scale, self.sizes))
        return sums
