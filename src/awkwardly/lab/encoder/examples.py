"""One training example, and many of them as the arrays that the loss compares with."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.heads import FLAGS, Heads

Spans = Sequence[tuple[int, int]]
_HELD_OUT = 8  # one text in this many
# A list of intents names the best few, so an act that it leaves out counts as unfit only part of the time.
_UNLISTED_DOUBT = 0.3


@dataclass(frozen=True, slots=True)
class Example:
    """An excerpt, and whatever is known about it."""

    text: str
    context: str = ""
    kind: str = ""  # the corpus's kinds, or the outside source
    flags: Mapping[str, float] = field(default_factory=dict)
    likely: Mapping[str, float] = field(default_factory=dict)  # by act; their sum is the weight of the label
    sensible: Sequence[str] | None = None
    intents: Sequence[str] = ()  # likeliest first
    options: Spans | None = None  # where the text names them
    reply: str = ""  # what was really answered
    held_out: bool = False


def is_held_out(text: str) -> bool:
    """By the text, so that its copies all fall on one side."""
    return zlib.crc32("".join(filter(str.isalpha, text.lower()))[:60].encode()) % _HELD_OUT == 0


def option_spans(text: str, options: Sequence[str]) -> Spans | None:
    """Where the options stand closest together; None if the text lacks one."""
    places = [
        [found.span() for found in re.finditer(rf"(?<!\w){re.escape(option)}(?!\w)", text, re.I)][:4]
        for option in options
    ]
    if not places:
        return ()
    return min(map(sorted, product(*places)), key=lambda spans: spans[-1][1] - spans[0][0], default=None)


def targets(examples: Sequence[Example], heads: Heads) -> NDArray[np.float16]:
    """A row for each example, laid out as the scores are. What is unknown is NaN, or has no weight."""
    rows = np.zeros((len(examples), heads.size), np.float16)
    rows[:, : heads.sensible.stop] = np.nan
    random = np.random.default_rng(0)
    acts = {act: place for place, act in enumerate(heads.acts)}
    intents = {name: place for place, name in enumerate(heads.intent_names)}
    for row, example in zip(rows, examples, strict=True):
        for flag, value in example.flags.items():
            row[heads.flags][FLAGS.index(flag)] = value
        if example.sensible is not None:
            row[heads.sensible] = 0
            if example.intents:
                row[heads.sensible][random.random(len(acts)) < _UNLISTED_DOUBT] = np.nan
            row[heads.sensible][[acts[act] for act in example.sensible]] = 1
        for act, weight in example.likely.items():
            row[heads.likely][acts[act]] = weight
        by_act: dict[int, list[int]] = {}
        for name in example.intents:
            by_act.setdefault(heads.act_of_intent[intents[name]], []).append(intents[name])
        for places in by_act.values():
            weights = 0.4 ** np.arange(len(places))
            row[heads.intents][places] = weights / weights.sum()
    return rows
