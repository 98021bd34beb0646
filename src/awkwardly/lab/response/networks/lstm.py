"""Stacked LSTMs, summed up by their last state or by attention."""

import torch
from torch import Tensor, nn

from awkwardly.lab.response.networks.parts import Attend, Embed, Recurrent
from awkwardly.research.design import Design
from awkwardly.research.tokens import NIL_ID


class Lstm(nn.Module):
    def __init__(self, design: Design, vectors: Tensor, classes: int) -> None:
        super().__init__()
        self.embed = Embed(vectors, design.casing_size)
        self.layers = nn.ModuleList()
        given = self.embed.size
        for size in design.hidden:
            layer = Recurrent(
                nn.LSTM, given, size, design.bidirectional, design.dropout, design.state_dropout
            )
            self.layers.append(layer)
            given = layer.size
        self.one_way = design.hidden[-1]
        self.attend = Attend(given, design.attention) if design.attention else None
        self.output = nn.Linear(given, classes)

    def forward(self, codes: Tensor) -> Tensor:
        codes = codes.to(self.output.weight.device, non_blocking=True)
        real = codes[..., 0] != NIL_ID  # [B, T]
        states = self.embed(codes)
        for layer in self.layers:
            states = layer(states, real)  # [B, T, H]
        if self.attend:
            summary = self.attend(states, real)
        else:
            last = states[torch.arange(len(states), device=states.device), real.sum(1) - 1]
            summary = torch.cat([last[:, : self.one_way], states[:, 0, self.one_way :]], 1)
        logits: Tensor = self.output(summary)
        return logits
