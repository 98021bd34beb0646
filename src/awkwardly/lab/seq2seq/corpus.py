"""Dialogues as tokens, in training, development and test parts."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from awkwardly.errors import InputError
from awkwardly.lab.seq2seq.dialogues import Dialogue
from awkwardly.research.generated.text import MOST_WRITTEN, message_tokens, reply_tokens

HELD_OUT = 0.05  # of the pairs, for development and again for testing
MOST_HELD_OUT = 5000
FEWEST_TO_SPLIT = 200


class Pair(NamedTuple):
    message: Sequence[str]
    reply: Sequence[str]
    speaker: str = ""
    text: str = ""  # the message as it was written

    @property
    def key(self) -> str:
        return " ".join((*self.message, "\n", *self.reply)).lower()


@dataclass(frozen=True, slots=True)
class Corpus:
    train: list[Pair]
    development: list[Pair]
    test: list[Pair]
    profiles: Mapping[str, Sequence[str]]  # by speaker
    repeats: int  # held-out pairs that were dropped because training has them too

    def counts(self) -> Counter[str]:
        return Counter(token for pair in self.train for side in pair[:2] for token in side)


def split_corpus(dialogues: Sequence[Dialogue]) -> Corpus:
    """Whole dialogues go to one part. The split depends on the data alone, so models can be compared."""
    groups = [pairs for dialogue in dialogues if (pairs := _pairs(dialogue))]
    if not groups:
        raise InputError(
            f"no reply starts with a sentence of at most {MOST_WRITTEN} tokens: give other dialogues"
        )
    random.Random(0).shuffle(groups)
    total = sum(map(len, groups))
    size = min(HELD_OUT * total, MOST_HELD_OUT) if total >= FEWEST_TO_SPLIT else 0
    train: list[Pair] = []
    held_out: tuple[list[Pair], list[Pair]] = ([], [])
    for pairs in groups:
        next((part for part in held_out if len(part) + len(pairs) <= size), train).extend(pairs)
    seen = {pair.key for pair in train}
    development, test = ([pair for pair in part if pair.key not in seen] for part in held_out)
    profiles = {
        speaker: profile
        for dialogue in dialogues
        for speaker, profile in zip(dialogue.speakers, dialogue.profiles, strict=False)
        if profile
    }
    return Corpus(train, development, test, profiles, total - len(train) - len(development) - len(test))


def _pairs(dialogue: Dialogue) -> list[Pair]:
    pairs = (
        Pair(message_tokens(message), reply_tokens(reply), speaker, message)
        for message, reply, speaker in dialogue.pairs()
    )
    return [pair for pair in pairs if pair.message and pair.reply]
