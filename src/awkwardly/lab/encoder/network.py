"""The encoder in PyTorch: BERT's layers (Devlin et al. 2019), and heads on its sentences and on the whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from awkwardly.encoder.heads import FLAGS, NO_OPTION, SENTENCE_FLAGS, Heads
from awkwardly.encoder.passage import Role
from awkwardly.encoder.windows import WINDOW, WRITERS_NAME, Window

EPSILON = 1e-12
# The outputs of all that pretraining did not make are multiplied by this. Under Adam that multiplies its
# learning rate, which must be far above the pretrained layers'.
GAIN = 8.0
ADDED = ("names", "roles", "attention", "scores", "strongest", "sentences", "tags")


@dataclass(frozen=True, slots=True)
class Shape:
    pieces: int
    layers: int
    width: int
    inner: int  # the width of the feed-forward layers
    attention_heads: int
    frozen: int = (
        0  # so many of the lowest layers stay as pretraining left them, which spares most of their time
    )


class Batch(NamedTuple):
    """The word pieces of several passages, end to end, so that no sum is spent on padding."""

    ids: Tensor  # (pieces,)
    parts: Tensor
    names: Tensor
    roles: Tensor
    filled: Tensor  # (windows, longest window): where the pieces stand when each window is a row
    group: Tensor  # (pieces,): the sentence of each; a passage's other pieces are one more, its first
    passage: Tensor  # (groups,): the passage of each
    number: Tensor  # (groups,): the sentence's number in its passage, or OUTSIDE

    @classmethod
    def of(cls, passages: Sequence[tuple[Sequence[Window], Role]], device: torch.device) -> "Batch":
        windows = [window for each, _ in passages for window in each]
        ids, sentence, names, _, _, parts = (np.concatenate(column) for column in zip(*windows, strict=True))
        sizes = [sum(len(window.ids) for window in each) for each, _ in passages]
        pairs = np.column_stack([np.repeat(np.arange(len(passages)), sizes), sentence])
        groups, group = np.unique(pairs, axis=0, return_inverse=True)
        lengths = np.array([len(window.ids) for window in windows])
        roles = np.repeat([role for _, role in passages], sizes)
        filled = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]).to(device)

        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array.astype(np.int64)).to(device)

        by_piece = (tensor(ids), tensor(parts), tensor(names), tensor(roles))
        return cls(*by_piece, filled, tensor(group), tensor(groups[:, 0]), tensor(groups[:, 1]))


class Outputs(NamedTuple):
    message: Tensor  # (passages, Heads.size)
    sentences: Tensor  # (groups, SENTENCE_FLAGS)
    tags: Tensor  # (pieces, 3)


class Layer(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = shape.attention_heads, nn.Dropout(dropout)
        self.query, self.key, self.value, self.mix = (nn.Linear(shape.width, shape.width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(shape.width, shape.inner), nn.Linear(shape.inner, shape.width)
        self.first_norm, self.second_norm = (nn.LayerNorm(shape.width, EPSILON) for _ in range(2))

    def forward(self, states: Tensor, filled: Tensor) -> Tensor:
        rows = (filled.flatten().cumsum(0) - 1).clamp(min=0)  # a gap repeats a piece, which the mask hides
        query, key, value = (
            part(states).index_select(0, rows).view(*filled.shape, self.heads, -1).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )  # (windows, heads, longest window, width / heads)
        # Written out, since PyTorch's fused attention is three times slower in bfloat16 on a CPU.
        likeness = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
        attended = likeness.masked_fill(~filled[:, None, None], -1e4).softmax(-1) @ value
        attended = attended.transpose(1, 2).reshape(filled.numel(), -1)
        attended = attended.index_select(0, filled.flatten().nonzero()[:, 0])  # (pieces, width)
        states = self.first_norm(states + self.mix(attended))
        result: Tensor = self.second_norm(
            states + self.dropout(self.narrow(functional.gelu(self.widen(states))))
        )
        return result


class Network(nn.Module):
    def __init__(self, shape: Shape, heads: Heads, dropout: float = 0.1) -> None:
        """The added heads start out so that a passage of one window is scored by the mean of its pieces."""
        super().__init__()
        self.shape, self.heads, self.dropout = shape, heads, nn.Dropout(dropout)
        self.vectors = nn.Embedding(shape.pieces, shape.width).requires_grad_(False)
        self.places, self.parts = nn.Embedding(WINDOW, shape.width), nn.Embedding(2, shape.width)
        self.names, self.roles = (
            nn.Embedding(WRITERS_NAME + 1, shape.width),
            nn.Embedding(len(Role), shape.width),
        )
        self.norm = nn.LayerNorm(shape.width, EPSILON)
        self.layers = nn.ModuleList(
            Layer(shape, dropout * (number >= shape.frozen)) for number in range(shape.layers)
        )
        self.attention = nn.Linear(shape.width, 1)
        self.scores = nn.Linear(shape.width, heads.size)
        self.strongest = nn.Linear(shape.width, len(FLAGS))  # one sentence can make a whole message urgent
        self.sentences = nn.Linear(shape.width, len(SENTENCE_FLAGS))
        self.tags = nn.Linear(shape.width, 3)
        with torch.no_grad():
            for name in ADDED:
                for weight in self.get_submodule(name).parameters():
                    weight.zero_()
            self.scores.bias[: heads.sensible.stop] = self.sentences.bias[:] = (
                -2 / GAIN
            )  # most answers are no
            self.tags.bias[NO_OPTION] = 3 / GAIN
        if shape.frozen:
            for module in (self.places, self.parts, self.norm, self.layers[: shape.frozen]):
                module.requires_grad_(False)

    def forward(self, batch: Batch) -> Outputs:
        states = self.vectors(batch.ids) + self.places(batch.filled.nonzero()[:, 1]) + self.parts(batch.parts)
        states = self.dropout(self.norm(states))  # (pieces, width)
        # Who is who enters below the first layer that learns.
        told = GAIN * (self.names(batch.names) + self.roles(batch.roles))
        for number, layer in enumerate(self.layers):
            states = layer(states + told if number == self.shape.frozen else states, batch.filled)
        # The heads are cheap, and need the precision.
        with torch.autocast(states.device.type, enabled=False):
            return self._judge(states, batch)

    def _judge(self, states: Tensor, batch: Batch) -> Outputs:
        groups, passages = len(batch.passage), int(batch.passage[-1]) + 1
        counts = torch.bincount(batch.group, minlength=groups)[:, None]
        means = states.new_zeros(groups, self.shape.width).index_add(0, batch.group, states) / counts
        members = functional.one_hot(batch.passage, passages).T.bool()  # (passages, groups)
        weights = members * (counts * (GAIN * self.attention(means)).clamp(-20, 20).exp()).T
        scores = GAIN * self.scores(weights / weights.sum(1, keepdim=True) @ means)
        strongest = torch.where(members[..., None], GAIN * self.strongest(means), -torch.inf).amax(1)
        scores = scores + functional.pad(strongest, (0, self.heads.size - len(FLAGS)))
        return Outputs(scores, GAIN * self.sentences(means), GAIN * self.tags(states))
