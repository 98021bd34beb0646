"""Convolutions over a static and a tuned channel of word vectors, with max over time (Kim 2014)."""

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
        padding = codes[:, None, :length, 0] == NIL_ID  # [B, 1, T]
        x = torch.cat([self.embed(codes), self.static[codes[..., 0]]], -1).transpose(1, 2).contiguous()
        found = torch.cat([convolve(x)[..., :length] for convolve in self.convolutions], 1)  # [B, F, T]
        peaks = found.masked_fill(padding, -torch.inf).max(2).values.relu()
        logits: Tensor = self.output(dropout(peaks, self.drop, self.training))
        return logits
