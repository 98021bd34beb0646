"""Three LSTM layers on each side, with additive attention (Bahdanau et al. 2015) and pretrained vectors.

The decoder's first layer asks, and the layers above it read what attention finds (Wu et al. 2016). So
training runs each layer over a whole reply at once. A speaker's vector enters every step (Li et al. 2016).

Shapes: B batch, S message tokens, T reply tokens, E word vector size, H hidden size, V vocabulary.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from awkwardly.research.tokens import NIL_ID


class Attention(nn.Module):
    def __init__(self, vectors: Tensor, speakers: Tensor | None, hidden: int, dropout: float) -> None:
        """`vectors` [V, E] and `speakers` [speakers, E] are where the two tables start."""
        super().__init__()
        size, half = vectors.shape[1], hidden // 2
        self.words_known = len(vectors)
        self.words = nn.Parameter(vectors)  # the encoder, the decoder and the output share it
        self.speakers = None if speakers is None else nn.Parameter(speakers)
        persona = 0 if speakers is None else size
        self.encoder = nn.ModuleList(
            nn.LSTM(width, half, batch_first=True, bidirectional=True) for width in (size, hidden, hidden)
        )
        self.decoder = nn.ModuleList(
            nn.LSTM(width, hidden, batch_first=True)
            for width in (size + hidden + persona, 2 * hidden, 2 * hidden)
        )
        self.key = nn.Linear(hidden, half)
        self.query = nn.Linear(hidden, half, bias=False)
        self.energy = nn.Linear(half, 1, bias=False)
        self.output = nn.Linear(2 * hidden + persona, size)
        self.bias = nn.Parameter(torch.zeros(len(vectors)))
        self.dropout = nn.Dropout(dropout)

    def forward(self, messages: Tensor, lengths: Tensor, replies: Tensor, speakers: Tensor) -> Tensor:
        """What `logits` needs to give the word after each of `replies` [B, T]."""
        real = messages != NIL_ID  # [B, S]
        memory = self._encode(messages, lengths)  # [B, S, H]
        steps = replies.shape[1]
        gist = (memory.sum(1) / real.sum(1, keepdim=True))[:, None].expand(-1, steps, -1)  # [B, T, H]
        persona = [] if self.speakers is None else [self.speakers[speakers, None].expand(-1, steps, -1)]
        states, _ = self.decoder[0](self.dropout(torch.cat([self._vectors(replies), gist, *persona], -1)))
        energies = self.energy(torch.tanh(self.query(states)[:, :, None] + self.key(memory)[:, None]))
        weights = energies[..., 0].masked_fill(~real[:, None], -torch.inf).softmax(-1)  # [B, T, S]
        found = weights @ memory  # [B, T, H]
        for layer in self.decoder[1:]:
            states = states + layer(self.dropout(torch.cat([states, found], -1)))[0]
        features: Tensor = self.output(self.dropout(torch.cat([states, found, *persona], -1)))  # [B, T, E]
        return features

    def logits(self, features: Tensor) -> Tensor:
        return nn.functional.linear(features / 4, self.words, self.bias)  # [..., V]; /4 starts them small

    def _vectors(self, tokens: Tensor) -> Tensor:
        return nn.functional.embedding(tokens, self.words)

    def _encode(self, messages: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(self._vectors(messages), lengths, True, enforce_sorted=False)
        for depth, layer in enumerate(self.encoder):
            states = layer(packed._replace(data=self.dropout(packed.data)))[0].data
            packed = packed._replace(data=packed.data + states if depth else states)
        return pad_packed_sequence(packed, True, total_length=messages.shape[1])[0]
