"""Convolutions over a static and a tuned channel of word vectors, with max over time (Kim 2014)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from awkwardly.lab.response.networks.parts import Embed, dropout
from awkwardly.research.design import Design
from awkwardly.research.tokens import NIL_ID


class Cnn(nn.Module):
    static: Tensor

    def __init__(self, design: Design, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.embed = Embed(vectors, design.casing_size)
        self.register_buffer("static", vectors.clone())
        given = self.embed.size + vectors.shape[1]
        self.convolutions = nn.ModuleList(nn.Conv1d(given, design.filters, width) for width in design.widths)
        self.overhang = max(design.widths) - 1
        self.drop = design.dropout
        self.output = nn.Linear(design.filters * len(design.widths), classes)

    def forward(self, codes: Tensor) -> Tensor:
        length = codes.shape[1]
        # A window counts if it starts on a word. It may run on into NIL, whose vector is zero.
        codes = functional.pad(codes.to(self.static.device, non_blocking=True), (0, 0, 0, self.overhang))
        barred = torch.where(codes[:, :length, 0] == NIL_ID, -torch.inf, 0)  # [B, T]
        x = torch.cat([self.embed(codes), self.static[codes[..., 0]]], -1)  # [B, T + overhang, D]
        find = _SparsePeaks.apply if x.is_cpu else lambda *given: _peaks(*given)[0]
        peaks = torch.cat(
            [find(x, each.weight, barred) + each.get_parameter("bias") for each in self.convolutions], 1
        )
        logits: Tensor = self.output(dropout(peaks.relu(), self.drop, self.training))
        return logits


def _peaks(x: Tensor, filters: Tensor, barred: Tensor) -> tuple[Tensor, Tensor]:
    """[B, F] each: the greatest response of each filter [F, D, width] in each text, and where it starts."""
    length = barred.shape[1]
    # As images one row high with the channels last, for which both kernels are vectorised.
    image = x[:, None, : length + filters.shape[2] - 1].permute(0, 3, 1, 2)
    found = functional.conv2d(image, filters[:, :, None])  # [B, F, 1, T]
    found += barred[:, None, None].to(found.dtype)
    peaks, starts = functional.max_pool2d(found, (1, length), return_indices=True)
    return peaks.flatten(1), starts.flatten(1)


class _SparsePeaks(torch.autograd.Function):
    """Only the window of each peak has a gradient, so the backward pass skips all other windows."""

    @staticmethod
    def forward(context: Any, x: Tensor, filters: Tensor, barred: Tensor) -> Tensor:
        peaks, starts = _peaks(x, filters, barred)
        context.save_for_backward(x, filters, starts)
        return peaks.float()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        x, filters, starts = context.saved_tensors
        words, taps = x.flatten(0, 1), filters.transpose(1, 2).flatten(0, 1)  # [B * T, D], [F * width, D]
        text, kind = gradient.nonzero().T  # dropout and the ReLU leave fewer than half
        width = filters.shape[2]
        firsts = torch.stack([text * x.shape[1] + starts[text, kind], kind * width])
        pairs = (firsts[..., None] + torch.arange(width)).flatten(1)  # each word with the tap that read it
        shares = gradient[text, kind].repeat_interleave(width)
        read = torch.sparse_coo_tensor(pairs, shares, (len(words), len(taps)), check_invariants=False)
        return (read @ taps).view_as(x), (read.T @ words).unflatten(0, (-1, width)).transpose(1, 2), None
