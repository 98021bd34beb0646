"""The hierarchical attention network (Yang et al. 2016): two-way GRUs over words, then over sentences."""

import numpy as np
import torch
from torch import Tensor, nn

from awkwardly.lab.response.networks.parts import Attend, Embed, Recurrent
from awkwardly.research.design import Design
from awkwardly.research.inputs import Ids, places_in_sentences
from awkwardly.research.tokens import NIL_ID


class Han(nn.Module):
    def __init__(self, design: Design, vectors: Tensor, classes: int, stops: Ids) -> None:
        super().__init__()
        rest = design.bidirectional, design.dropout, design.state_dropout
        self.stops = stops
        self.embed = Embed(vectors, design.casing_size)
        self.words = Recurrent(nn.GRU, self.embed.size, design.hidden[0], *rest)
        self.attend_words = Attend(self.words.size, design.attention)
        self.sentences = Recurrent(nn.GRU, self.words.size, design.hidden[1], *rest)
        self.attend_sentences = Attend(self.sentences.size, design.attention)
        self.output = nn.Linear(self.sentences.size, classes)

    def forward(self, codes: Tensor) -> Tensor:
        device = self.output.weight.device
        words, rows = (torch.from_numpy(part).to(device, non_blocking=True) for part in self._regroup(codes))
        real = words[..., 0] != NIL_ID  # [S, L]
        sentences = self.attend_words(self.words(self.embed(words), real), real)  # [S, H]
        states = self.sentences(nn.functional.embedding(rows.clamp(min=0), sentences), rows >= 0)  # [B, N, H]
        logits: Tensor = self.output(self.attend_sentences(states, rows >= 0))
        return logits

    def _regroup(self, batch: Tensor) -> tuple[Ids, Ids]:
        """All sentences of the batch [S, L, 2], and those of each text by number [B, N], padded with -1."""
        codes = batch.numpy()
        places = places_in_sentences(codes[..., 0], self.stops)
        counts = (places == 0).sum(1)
        real = places >= 0
        words = np.zeros((counts.sum(), places.max() + 1, 2), codes.dtype)
        words[np.cumsum(places[real] == 0) - 1, places[real]] = codes[real]
        rows = np.full((len(codes), counts.max()), -1)
        rows[np.arange(counts.max()) < counts[:, None]] = np.arange(counts.sum())
        return words, rows
