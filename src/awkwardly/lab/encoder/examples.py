"""One training example, and its labels as the arrays that the loss compares with."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.heads import EFFECTS, FLAGS, SENTENCE_FLAGS, Heads
from awkwardly.encoder.passage import Passage

Spans = Sequence[tuple[int, int, int]]  # each a sentence's number, a start and an end
_HELD_OUT = 8  # one text in this many
# A list of intents names the best few, so an act that it leaves out counts as unfit only part of the time.
_UNLISTED_DOUBT = 0.6


@dataclass(frozen=True, slots=True)
class Example:
    """A passage, and whatever is known about it."""

    passage: Passage
    flags: Mapping[str, float] = field(default_factory=dict)
    sentences: Sequence[Mapping[str, float]] = ()  # the SENTENCE_FLAGS that are known, of each sentence
    likely: Mapping[str, float] = field(default_factory=dict)  # by act; their sum is the weight of the label
    sensible: Sequence[str] | None = None
    intents: Sequence[str] = ()  # likeliest first
    options: Spans | None = None  # where the sentences name them
    complete: bool = False  # whether every act was judged, so that those left out of `sensible` are unfit
    effect: str = ""  # one of EFFECTS, where the context is an earlier ask or promise
    trust: float = 0.5  # the weight of its acts against the teacher's
    taught: bool = True  # whether the teacher's acts count at all
    language: str = "en"
    held_out: bool = False


def is_held_out(text: str) -> bool:
    """By the text, so that its copies all fall on one side."""
    return zlib.crc32("".join(filter(str.isalpha, text.lower()))[:60].encode()) % _HELD_OUT == 0


def option_spans(sentences: Sequence[str], options: Sequence[str]) -> Spans | None:
    """Where the options stand closest together; None if the sentences lack one."""
    places = [
        [
            (number, *found.span())
            for number, sentence in enumerate(sentences)
            for found in re.finditer(rf"(?<![a-z0-9]){re.escape(option)}(?![a-z0-9])", sentence, re.I)
        ][:4]
        for option in options[:5]
    ]
    if not places:
        return ()
    choices = map(sorted, product(*places))
    return min(
        choices, key=lambda spans: (spans[-1][0] - spans[0][0], spans[-1][2] - spans[0][1]), default=None
    )


def message_targets(example: Example, heads: Heads, random: np.random.Generator) -> NDArray[np.float32]:
    """Laid out as the scores are. What is unknown is NaN, or has no weight."""
    row = np.zeros(heads.size, np.float32)
    row[: heads.sensible.stop] = np.nan
    acts = list(heads.acts)
    for flag, value in example.flags.items():
        row[heads.flags][FLAGS.index(flag)] = value
    if example.sensible is not None:
        row[heads.sensible] = 0
        if not example.complete and not example.flags.get("sensitive"):
            row[heads.sensible][random.random(len(acts)) < _UNLISTED_DOUBT] = np.nan
        row[heads.sensible][[acts.index(act) for act in example.sensible]] = 1
    for act, weight in example.likely.items():
        row[heads.likely][acts.index(act)] = weight
    by_act: dict[int, list[int]] = {}
    for place in map(heads.intent_names.index, example.intents):
        by_act.setdefault(heads.act_of_intent[place], []).append(place)
    for places in by_act.values():
        weights = 0.4 ** np.arange(len(places))
        row[heads.intents][places] = weights / weights.sum()
    if example.effect:
        row[heads.effects][EFFECTS.index(example.effect)] = 1
    return row


def sentence_targets(example: Example) -> NDArray[np.float32]:
    """A row for each sentence, and a last one, all unknown, for the pieces outside the sentences."""
    rows = np.full((len(example.passage.sentences) + 1, len(SENTENCE_FLAGS)), np.nan, np.float32)
    for row, known in zip(rows, example.sentences, strict=False):
        row[:] = [known.get(flag, np.nan) for flag in SENTENCE_FLAGS]
    return rows
