"""Fitting a network to examples, with an earlier encoder as the teacher of what their labels leave open."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from awkwardly.encoder.heads import BEGINS, CONTINUES, FLAGS, NO_OPTION, Heads
from awkwardly.encoder.model import Encoder
from awkwardly.encoder.passage import Passage, Role
from awkwardly.encoder.windows import OUTSIDE, Window
from awkwardly.lab.encoder.examples import Example, Spans, message_targets, sentence_targets
from awkwardly.lab.encoder.network import Batch, Outputs
from awkwardly.lab.encoder.starts import Trainee
from awkwardly.lab.training import Schedule, best_device, train

_UNTAGGED = -100  # what cross_entropy ignores
_MOST_WINDOWS = 4
_TAUGHT_LENGTH = 380  # characters; the teacher was trained on excerpts of this length
_TAUGHT_FLAGS = [FLAGS.index(name) for name in ("answered", "forwarded")]
_TAUGHT_SENSIBLE = 0.15  # the most that the teacher counts against a label of `sensible`
# The weights of the parts of the loss. The likely act has 1.
_FLAGS, _SENTENCES, _EFFECTS, _SENSIBLE, _INTENTS, _OPTIONS, _EMBEDDING = 2.0, 2.5, 4.0, 0.5, 0.5, 0.5, 3.0


class Lesson(NamedTuple):
    windows: list[Window]
    role: Role
    message: NDArray[np.float32]
    sentences: NDArray[np.float32]
    tags: NDArray[np.int64]


def lessons_of(examples: Sequence[Example], trainee: Trainee, teacher: Encoder) -> list[Lesson]:
    splitter, heads, random = trainee.splitter, trainee.network.heads, np.random.default_rng(0)
    opinions: dict[Passage, NDArray[np.float32]] = {}
    lessons = []
    for example in examples:
        passage, wanted = example.passage, message_targets(example, heads, random)
        if example.language == "en" and passage.role < Role.WRITER and example.flags and example.taught:
            if (excerpt := _excerpt(example)) not in opinions:
                opinions[excerpt] = teacher.run(excerpt, 1).message
            _add_opinion(wanted, opinions[excerpt], example, heads)
        windows = splitter.windows(passage, 2 if example.effect else _MOST_WINDOWS)
        tags = np.concatenate([_tags(window, example.options) for window in windows])
        lessons.append(Lesson(windows, passage.role, wanted, sentence_targets(example), tags))
    return lessons


def _excerpt(example: Example) -> Passage:
    """The sentences that ask, and as many of the first as there is room for."""
    found = example.passage.sentences
    asking = [place for place, known in enumerate(example.sentences) if known.get("asks")]
    room = _TAUGHT_LENGTH
    kept: set[int] = set()
    for place in (*asking, *range(len(found))):
        if place not in kept and (len(found[place]) <= room or not kept):
            room -= len(found[place])
            kept.add(place)
    return Passage(tuple(found[place] for place in sorted(kept)), example.passage.context)


def _add_opinion(
    wanted: NDArray[np.float32], scores: NDArray[np.float32], example: Example, heads: Heads
) -> None:
    """Moves the labels towards the teacher's probabilities, and fills in those that are missing."""
    taught = heads.probabilities(scores)
    taught[heads.intents] *= taught[heads.sensible][heads.act_of_intent]
    wanted[_TAUGHT_FLAGS] = taught[_TAUGHT_FLAGS]
    wanted[heads.embedding] = scores[heads.embedding] / np.linalg.norm(scores[heads.embedding])
    trust = 0 if example.sensible is None else example.trust
    # The teacher learned from lists of the best few acts, so it finds too few of them sensible.
    wanted[heads.sensible] += min(_TAUGHT_SENSIBLE, 1 - trust) * (
        taught[heads.sensible] - wanted[heads.sensible]
    )
    for head in (heads.likely, heads.intents):
        wanted[head] = trust * wanted[head] + (1 - trust) * taught[head]


def _tags(window: Window, spans: Spans | None) -> NDArray[np.int64]:
    tags = np.where((window.sentence == OUTSIDE) | (spans is None), _UNTAGGED, NO_OPTION)
    for number, start, end in spans or ():
        within = np.flatnonzero((window.sentence == number) & (window.end > start) & (window.start < end))
        tags[within], tags[within[:1]] = CONTINUES, BEGINS
    return tags


def fit(trainee: Trainee, lessons: Sequence[Lesson], schedule: Schedule, checkpoint: Path | None) -> None:
    device, network = best_device(), trainee.network
    network.to(device)

    def loss(numbers: NDArray[np.intp]) -> Tensor:
        chosen = [lessons[number] for number in numbers]
        batch = Batch.of([(each.windows, each.role) for each in chosen], device)
        groups = zip(batch.passage.tolist(), batch.number.tolist(), strict=True)
        message, sentences, tags = (
            torch.from_numpy(array).to(device)
            for array in (
                np.stack([each.message for each in chosen]),
                np.stack([chosen[passage].sentences[number] for passage, number in groups]),
                np.concatenate([each.tags for each in chosen]),
            )
        )
        given = network(batch)
        with torch.autocast(device.type, enabled=False):
            return _loss(given, Outputs(message, sentences, tags), network.heads) / len(chosen)

    # Batches are made of similar lengths. The jitter mixes kinds of text whose lengths differ a little.
    lengths = np.array([max(len(window.ids) for window in each.windows) for each in lessons])
    jitter = np.random.default_rng(0).integers(0, 24, len(lessons))
    train(network, loss, lengths + jitter, schedule, checkpoint=checkpoint)


def _loss(given: Outputs, wanted: Outputs, heads: Heads) -> Tensor:
    scores, targets = given.message, wanted.message.nan_to_num()
    binary = _binary_loss(scores, wanted.message)
    membership = functional.one_hot(torch.from_numpy(heads.act_of_intent)).to(scores)  # (intents, acts)
    intents = scores[:, heads.intents].clamp(-30, 30)
    intents = intents - (intents.exp() @ membership).log() @ membership.T  # a softmax within each act
    return (
        _FLAGS * binary[:, heads.flags].sum()
        + _SENTENCES * _binary_loss(given.sentences, wanted.sentences).sum()
        - _EFFECTS * (targets[:, heads.effects] * scores[:, heads.effects].log_softmax(1)).sum()
        + _SENSIBLE * binary[:, heads.sensible].sum()
        - (targets[:, heads.likely] * scores[:, heads.likely].log_softmax(1)).sum()
        - _INTENTS * (targets[:, heads.intents] * intents).sum()
        + _OPTIONS * functional.cross_entropy(given.tags, wanted.tags, reduction="sum")
        - _EMBEDDING * (targets[:, heads.embedding] * functional.normalize(scores[:, heads.embedding])).sum()
    )


def _binary_loss(scores: Tensor, wanted: Tensor) -> Tensor:
    known = (~wanted.isnan()).float()
    return functional.binary_cross_entropy_with_logits(scores, wanted.nan_to_num(), known, reduction="none")
