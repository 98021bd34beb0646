"""A passage as word pieces, in windows that are short enough for the network. Training and reading share this."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.passage import Names, Passage, Role

WINDOW = 128  # word pieces
MOST_WINDOWS = 12
LONGEST_SENTENCE = 72  # word pieces; the middle of a longer one is left out
_SUBJECT, _ITEM, _GREETING = 16, 40, 6  # the most word pieces of each kind of context
_GREETING_LENGTH = 30  # characters
OUTSIDE = -1  # in place of a sentence's number, for the context and the marks that begin and end a window
NO_NAME, OWNERS_NAME, OTHERS_NAME, WRITERS_NAME = range(4)

# Each is replaced by as many characters, so that a piece's place in the sentence stays true.
_ITEM_NUMBER = re.compile(r"\A\(?\d{1,2}[.)](?= \D[^?]*\?)")
_LINK = re.compile(r"(?:https?://|www\.)[^\s>)]*[^\s>).,?!]")
_RULE = re.compile(r"([^\w\s]|_)\1{3,}")
_QUOTE_MARKS = str.maketrans("’‘“”？؟", "''\"\"??")

# A piece's id, its sentence's number, whose name it is part of, and its start and end in the sentence.
Piece = tuple[int, int, int, int, int]


class Window(NamedTuple):
    """Each array has a number for each word piece."""

    ids: NDArray[np.int32]
    sentence: NDArray[np.int32]
    name: NDArray[np.int32]
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    part: NDArray[np.int32]  # 0 for the text, 1 for its context


class Splitter:
    def __init__(self, tokenizer: Any, first: int, last: int) -> None:
        """`first` and `last` are the ids of the pieces that begin and end a text."""
        self._tokenizer = tokenizer
        self._first: Piece = (first, OUTSIDE, NO_NAME, 0, 0)
        self._last: Piece = (last, OUTSIDE, NO_NAME, 0, 0)

    def windows(self, passage: Passage, most: int = MOST_WINDOWS) -> list[Window]:
        """At least one. Of more than `most`, those just before the last two are left out."""
        room = _ITEM if passage.role >= Role.SAID_IT else _SUBJECT
        context = self._pieces(passage.context, OUTSIDE, passage.names)[:room]
        found = [
            self._pieces(sentence, number, passage.names) for number, sentence in enumerate(passage.sentences)
        ]
        # Later windows repeat the greeting, which says to whom the whole message speaks.
        greeted = found and len(passage.sentences[0]) <= _GREETING_LENGTH
        greeting = (
            [(id, OUTSIDE, name, 0, 0) for id, _, name, _, _ in found[0][:_GREETING]] if greeted else []
        )
        texts = list(_filled(found, WINDOW - len(context) - 3, greeting))
        if len(texts) > most:
            texts = texts[: most - min(2, most - 1)] + texts[len(texts) - min(2, most - 1) :]
        return [self._window(text, context) for text in texts]

    def _pieces(self, text: str, number: int, names: Names) -> list[Piece]:
        encoded = self._tokenizer.encode(_plain(text), add_special_tokens=False)
        pieces = [
            (id, number, NO_NAME, start, end)
            for id, (start, end) in zip(encoded.ids, encoded.offsets, strict=True)
        ]
        for left, right, whose in _names_in(text, names):
            pieces = [
                (id, number, whose if start < right and end > left else name, start, end)
                for id, _, name, start, end in pieces
            ]
        half = LONGEST_SENTENCE // 2
        return pieces if len(pieces) <= LONGEST_SENTENCE else pieces[:half] + pieces[-half:]

    def _window(self, text: list[Piece], context: list[Piece]) -> Window:
        pieces = [self._first, *text, self._last, *context, *[self._last] * bool(context)]
        part = (np.arange(len(pieces)) >= len(text) + 2).astype(np.int32)
        ids, sentence, name, start, end = np.array(pieces, np.int32).T
        return Window(ids, sentence, name, start, end, part)


def _filled(sentences: list[list[Piece]], room: int, greeting: list[Piece]) -> Iterator[list[Piece]]:
    """Whole sentences, shared about evenly among as few windows as will hold them."""
    left = sum(map(len, sentences))
    share = left / max(-(-left // room), 1)
    text: list[Piece] = []
    for pieces in sentences:
        fits, is_rest = len(text) + len(pieces) <= room, len(text) + left <= room
        if text and not is_rest and (not fits or len(text) >= share):
            yield text
            text = list(greeting)
        text += pieces
        left -= len(pieces)
    yield text


def _plain(text: str) -> str:
    if not text.isascii():
        text = text.translate(_QUOTE_MARKS)
    # The encoder takes "3. Who pays?" for a heading or a step, and "- Who pays?" for a question.
    text = _ITEM_NUMBER.sub(lambda number: "-".ljust(len(number[0])), text)
    text = _LINK.sub(lambda link: "link".ljust(len(link[0])), text)
    return _RULE.sub(lambda rule: rule[1].ljust(len(rule[0])), text)


def _names_in(text: str, names: Names) -> Iterator[tuple[int, int, int]]:
    """A word in lower case is taken for a name only where it opens the sentence: "mark, can you"."""
    lower = text.lower()
    for whose, known in (
        (WRITERS_NAME, names.writer),
        (OTHERS_NAME, names.others),
        (OWNERS_NAME, names.owner),
    ):
        for name in known:
            start = lower.find(name)
            while start >= 0:
                end = start + len(name)
                unspaced = not name[0].islower()  # Chinese and Japanese
                whole = not (lower[start - 1 : start].isalpha() or lower[end : end + 1].isalpha())
                is_handle = lower[max(start - 2, 0) : start].lstrip() == "@"  # "@danao", on a forge or a chat
                if unspaced or is_handle or (whole and (start < 7 or not text[start : start + 1].islower())):
                    yield start, end, whose
                start = lower.find(name, end)
