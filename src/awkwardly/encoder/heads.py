"""Where each answer stands in the encoder's one vector of scores. Training and reading share this."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

FLAGS = ("asks", "machine", "sensitive", "grief", "answered", "forwarded")
OUTSIDE, BEGINS, CONTINUES = range(3)  # a word piece's part in naming an option


class Heads:
    def __init__(self, acts: Mapping[str, Sequence[str]], embedding_size: int) -> None:
        """`acts` gives the names of each act's intents."""
        self.acts = {act: tuple(intents) for act, intents in acts.items()}
        self.intent_names = tuple(name for intents in acts.values() for name in intents)
        self.act_of_intent = np.repeat(np.arange(len(acts)), [len(intents) for intents in acts.values()])
        sizes = (len(FLAGS), len(acts), len(acts), len(self.intent_names), embedding_size)
        parts = [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
        self.flags, self.sensible, self.likely, self.intents, self.embedding = parts
        self.size = sum(sizes)
        self.embedding_size = embedding_size
        self._first_intents = np.flatnonzero(np.diff(self.act_of_intent, prepend=-1))

    def probabilities(self, scores: NDArray[Any]) -> NDArray[np.float32]:
        """All heads but the embedding, along the last axis."""
        odds: NDArray[np.float32] = np.exp(scores[..., : self.intents.stop].clip(-40, 40), dtype=np.float32)
        binary, likely, intents = (
            odds[..., : self.sensible.stop],
            odds[..., self.likely],
            odds[..., self.intents],
        )
        binary /= 1 + binary
        likely /= likely.sum(-1, keepdims=True)
        intents /= np.add.reduceat(intents, self._first_intents, axis=-1)[..., self.act_of_intent]
        return odds


def tagged_spans(tags: Sequence[int], offsets: Sequence[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """The stretches of `text` that the tags of its word pieces mark as options."""
    spans: list[tuple[int, int]] = []
    inside = False
    for tag, (start, end) in zip(tags, offsets, strict=True):
        within_word = start > 0 and text[start - 1 : start + 1].isalnum()
        if inside and (within_word or tag == CONTINUES):
            spans[-1] = (spans[-1][0], end)
        elif inside := (tag != OUTSIDE and not within_word):
            spans.append((start, end))
    return spans
