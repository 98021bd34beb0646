"""Fitting a network to examples, and running it over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from awkwardly.encoder.heads import BEGINS, CONTINUES, OUTSIDE, Heads, tagged_spans
from awkwardly.encoder.model import MOST_PIECES
from awkwardly.lab.encoder.examples import Example, Spans
from awkwardly.lab.encoder.network import Network
from awkwardly.lab.training import Batch, Schedule, batches, best_device, train

_UNTAGGED = -100  # what cross_entropy ignores
_CHUNK = 20_000  # examples tokenised at a time


@dataclass(frozen=True, slots=True)
class Weights:
    """Of the parts of the loss. The likely act has 1."""

    flags: float = 1.5
    sensible: float = 0.4
    intents: float = 0.6
    options: float = 0.5
    embedding: float = 4.0


class Pieces:
    """Examples as one network's word pieces, on its device."""

    def __init__(self, network: Network, examples: Sequence[Example]) -> None:
        tokenizer = network.tokenizer.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_PIECES)
        shape = (len(examples), MOST_PIECES)
        ids = np.full(shape, network.tokenizer.pad_token_id, np.int32)
        parts, tags = np.zeros(shape, np.int8), np.full(shape, _UNTAGGED, np.int8)
        self.offsets = np.zeros((*shape, 2), np.int16)  # in the example's text; empty for other pieces
        self.lengths = np.zeros(len(examples), np.int64)
        for first in range(0, len(examples), _CHUNK):
            texts = [(e.text, e.context) if e.context else e.text for e in examples[first : first + _CHUNK]]
            for row, pieces in enumerate(tokenizer.encode_batch(texts), first):
                length = self.lengths[row] = len(pieces)
                own = slice(1, 1 + pieces.sequence_ids.count(0))
                ids[row, :length], parts[row, own.stop + 1 : length] = pieces.ids, 1
                if offsets := pieces.offsets[own]:
                    self.offsets[row, own] = offsets
                if (spans := examples[row].options) is not None:
                    tags[row, own] = _tags(self.offsets[row, own], spans)
        arrays = (ids, parts, tags, self.lengths)
        self.ids, self.parts, self.tags, self._lengths = (
            torch.from_numpy(a).to(best_device()) for a in arrays
        )

    def inputs(self, batch: Batch) -> tuple[Tensor, tuple[Tensor, Tensor, Tensor]]:
        """The batch's row numbers on the device, and the network's arguments."""
        rows, width = (
            torch.from_numpy(batch).to(self.ids.device, non_blocking=True),
            int(self.lengths[batch].max()),
        )
        mask = torch.arange(width, device=rows.device) < self._lengths[rows, None]
        return rows, (self.ids[rows, :width].long(), self.parts[rows, :width].long(), mask.long())


def _tags(offsets: NDArray[np.int16], spans: Spans) -> NDArray[np.int8]:
    tags = np.full(len(offsets), OUTSIDE, np.int8)
    for start, end in spans:
        within = np.flatnonzero((offsets[:, 1] > start) & (offsets[:, 0] < end))
        tags[within], tags[within[:1]] = CONTINUES, BEGINS
    return tags


def fit(
    network: Network, examples: Sequence[Example], targets: NDArray[np.float16], schedule: Schedule
) -> None:
    # cuDNN's attention compiles itself anew for each batch length.
    torch.backends.cuda.enable_cudnn_sdp(False)
    device, heads, weights = best_device(), network.heads, Weights()
    pieces, wanted = Pieces(network, examples), torch.from_numpy(targets).to(device)
    membership = functional.one_hot(torch.from_numpy(heads.act_of_intent)).float().to(device)
    network.to(device)

    def loss(batch: Batch) -> Tensor:
        rows, inputs = pieces.inputs(batch)
        scores, tags = network(*inputs)
        with torch.autocast(device.type, enabled=False):
            right_tags = pieces.tags[rows, : tags.shape[1]].long()
            tagging = functional.cross_entropy(tags.flatten(0, 1), right_tags.flatten(), reduction="sum")
            total = (
                _loss(scores, wanted[rows].float(), heads, membership, weights) + weights.options * tagging
            )
        return total / len(batch)

    train(network, loss, pieces.lengths, schedule)


def _loss(scores: Tensor, wanted: Tensor, heads: Heads, membership: Tensor, weights: Weights) -> Tensor:
    """`membership` has a row for each intent, with a 1 under its act."""
    known, wanted = ~wanted.isnan(), wanted.nan_to_num()
    binary = functional.binary_cross_entropy_with_logits(scores, wanted, known.float(), reduction="none")
    likely = scores[:, heads.likely].log_softmax(1)
    intents = scores[:, heads.intents].clamp(-30, 30)
    intents = intents - (intents.exp() @ membership).log() @ membership.T  # a softmax within each act
    embedding = functional.normalize(scores[:, heads.embedding])
    return (
        weights.flags * binary[:, heads.flags].sum()
        + weights.sensible * binary[:, heads.sensible].sum()
        - (wanted[:, heads.likely] * likely).sum()
        - weights.intents * (wanted[:, heads.intents] * intents).sum()
        - weights.embedding * (wanted[:, heads.embedding] * embedding).sum()
    )


@torch.no_grad()
def predict(
    network: Network, examples: Sequence[Example], pooled: bool = False
) -> tuple[Tensor, list[Spans]]:
    """Each example's scores, or with `pooled` its mean state, and the options found in it."""
    torch.backends.cuda.enable_cudnn_sdp(False)
    device, pieces = best_device(), Pieces(network, examples)
    network.to(device).eval()
    size = network.body.config.hidden_size if pooled else network.heads.size
    found, tags = torch.zeros(len(examples), size, device=device), torch.zeros_like(pieces.tags)
    for batch in batches(pieces.lengths, 1024 if device.type == "cuda" else 64):
        rows, inputs = pieces.inputs(batch)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16()):
            values, by_piece = network.pooled(*inputs) if pooled else network(*inputs)
        found[rows] = values.float()
        if not pooled:
            tags[rows, : by_piece.shape[1]] = by_piece.argmax(-1).to(tags.dtype)
    own = pieces.offsets[..., 1] > pieces.offsets[..., 0]
    marked = tags.cpu().numpy() * own
    spans: list[Spans] = [()] * len(examples)
    for row in np.flatnonzero(marked.any(1)).tolist():
        offsets = pieces.offsets[row, own[row]].tolist()
        spans[row] = tagged_spans(marked[row, own[row]].tolist(), offsets, examples[row].text)
    return found.cpu(), spans


def has_bf16() -> bool:
    return torch.cuda.is_available() or bool(torch.cpu._is_avx512_bf16_supported())
