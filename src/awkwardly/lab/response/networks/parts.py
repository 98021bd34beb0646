"""What the networks share."""

import warnings

import torch
from torch import Tensor, nn

from awkwardly.research.tokens import NIL_ID, Casing


class Embed(nn.Module):
    """A word's tuned vector, joined to a learned vector for its casing. NIL is zero."""

    def __init__(self, vectors: Tensor, casing_size: int) -> None:
        super().__init__()
        self.words = nn.Embedding(len(vectors), vectors.shape[1], padding_idx=NIL_ID, _weight=vectors.clone())
        self.casings = nn.Embedding(len(Casing), casing_size, padding_idx=Casing.NONE)
        self.casings.weight.data *= 0.3
        self.size = vectors.shape[1] + casing_size

    def forward(self, codes: Tensor) -> Tensor:  # [B, T, 2] -> [B, T, D]
        return torch.cat([self.words(codes[..., 0]), self.casings(codes[..., 1])], -1)


class Recurrent(nn.Module):
    """One LSTM or GRU layer on padded rows, with dropout on its input and on its previous state.

    Dropping a unit of the previous state is the same as dropping that column of the recurrent weights, so the
    fused kernel still does the work. A batch shares one such mask at all steps (Gal and Ghahramani 2016).
    """

    def __init__(
        self,
        cell: type[nn.LSTM | nn.GRU],
        given: int,
        size: int,
        both_ways: bool,
        drop: float,
        drop_state: float,
    ) -> None:
        super().__init__()
        self.ways = nn.ModuleList(cell(given, size) for _ in range(1 + both_ways))
        self.size = size * len(self.ways)
        self.drop, self.drop_state = drop, drop_state

    def forward(self, x: Tensor, real: Tensor) -> Tensor:  # [B, T, D], [B, T] -> [B, T, H]
        x = dropout(x, self.drop, self.training)
        states = self._run(self.ways[0], x)
        if len(self.ways) == 1:
            return states
        # Each row is reversed within its own length, so that padding still comes last and changes nothing.
        # Packed sequences would do the same, but they take the slow kernels.
        places = torch.arange(x.shape[1], device=x.device)
        mirror = ((real.sum(1, keepdim=True) - 1 - places) % x.shape[1])[..., None]
        backwards = self._run(self.ways[1], x.gather(1, mirror.expand_as(x)))
        return torch.cat([states, backwards.gather(1, mirror.expand_as(backwards))], -1)

    def _run(self, way: nn.Module, x: Tensor) -> Tensor:
        weights: list[Tensor] = list(way.parameters())  # of the input, of the previous state, two biases
        start = x.new_zeros(1, len(x), weights[1].shape[1])
        if self.training and self.drop_state:
            weights[1] = weights[1] * dropout(torch.ones_like(weights[1][0]), self.drop_state, True)
        # Biases, one layer, no dropout of its own, training or not, one way, batch first.
        rest = (weights, True, 1, 0.0, self.training, False, True)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous")
            if isinstance(way, nn.LSTM):
                return torch.lstm(x, (start, start), *rest)[0]
            return torch.gru(x, start, *rest)[0]


class Attend(nn.Module):
    """u_t = tanh(W h_t + b), α = softmax(u_t · u), s = Σ α_t h_t (Yang et al. 2016)."""

    def __init__(self, given: int, size: int) -> None:
        super().__init__()
        self.project = nn.Linear(given, size)
        self.context = nn.Linear(size, 1, bias=False)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:  # [B, T, H], [B, T] -> [B, H]
        scores: Tensor = self.context(self.project(states).tanh())
        return (scores.masked_fill(~real[..., None], -torch.inf).softmax(1) * states).sum(1)


def dropout(x: Tensor, share: float, training: bool) -> Tensor:
    """As torch's own, whose Bernoulli draws are several times slower on a CPU than uniform ones."""
    return x * torch.rand_like(x).ge_(share).div_(1 - share) if training and share else x
