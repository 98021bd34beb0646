"""Where each answer stands in the encoder's one vector of scores. Training and reading share this."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of a message. `Reading` says what each means.
FLAGS = (
    "needs", "machine", "sensitive", "grief", "answered", "forwarded",
    "notice", "cold", "scam", "urgent", "chaser", "stakes", "shared", "fits", "formal",
)  # fmt: skip
# Of a sentence: it asks; if so, it asks the owner; it promises; it says by when.
SENTENCE_FLAGS = ("asks", "for_owner", "promises", "due")
# Of a message that is read against an earlier ask or promise: what it does to that.
EFFECTS = ("leaves", "settles", "defers", "withdraws")
NO_OPTION, BEGINS, CONTINUES = range(3)  # a word piece's part in naming an option
_UNSPACED_SCRIPTS = "\u2e80"  # Chinese and Japanese begin here
_NUMBER = re.compile(
    r"[$£€¥]?(?<![a-z0-9])(?:[a-z]+_|[a-z])?\d+(?:[.,:/]\d+)*[a-z%]*", re.I
)  # as in $1,200, v2.1, 9:30am, 12/21 and IMG_204


class Heads:
    def __init__(self, acts: Mapping[str, Sequence[str]], embedding_size: int) -> None:
        """`acts` gives the names of each act's intents."""
        self.acts = {act: tuple(intents) for act, intents in acts.items()}
        self.intent_names = tuple(name for intents in acts.values() for name in intents)
        self.act_of_intent = np.repeat(np.arange(len(acts)), [len(intents) for intents in acts.values()])
        sizes = (len(FLAGS), len(acts), len(acts), len(self.intent_names), len(EFFECTS), embedding_size)
        parts = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.flags, self.sensible, self.likely, self.intents, self.effects, self.embedding = parts
        self.size = sum(sizes)
        self.embedding_size = embedding_size
        self._first_intents = np.flatnonzero(np.diff(self.act_of_intent, prepend=-1))

    def probabilities(self, scores: NDArray[Any]) -> NDArray[np.float32]:
        """All heads but the embedding, along the last axis."""
        odds: NDArray[np.float32] = np.exp(scores[..., : self.effects.stop].clip(-40, 40), dtype=np.float32)
        binary, likely, intents = (
            odds[..., : self.sensible.stop],
            odds[..., self.likely],
            odds[..., self.intents],
        )
        binary /= 1 + binary
        likely /= likely.sum(-1, keepdims=True)
        intents /= np.add.reduceat(intents, self._first_intents, axis=-1)[..., self.act_of_intent]
        odds[..., self.effects] /= odds[..., self.effects].sum(-1, keepdims=True)
        return odds


def tagged_spans(tags: Sequence[int], offsets: Sequence[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """The stretches of `text` that the tags of its word pieces mark as options."""
    spans: list[tuple[int, int]] = []
    inside = False
    for tag, (start, end) in zip(tags, offsets, strict=True):
        pair = text[max(start - 1, 0) : start + 1]
        within_word = start > 0 and pair.isalnum() and pair < _UNSPACED_SCRIPTS
        if inside and (within_word or tag == CONTINUES):
            spans[-1] = (spans[-1][0], end)
        elif inside := (tag != NO_OPTION and not within_word):
            spans.append((start, end))
    return _with_whole_numbers(spans, text)


def _with_whole_numbers(spans: Sequence[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """A part of a number would name another amount."""
    numbers = [each.span() for each in _NUMBER.finditer(text)]
    whole: list[tuple[int, int]] = []
    for start, end in spans:
        touched = [(start, end), *(each for each in numbers if each[0] < end and each[1] > start)]
        first, last = min(each[0] for each in touched), max(each[1] for each in touched)
        if whole and first < whole[-1][1]:
            first = whole.pop()[0]
        whole.append((first, last))
    return whole
