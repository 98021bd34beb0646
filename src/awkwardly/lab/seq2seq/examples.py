"""Pairs as padded numbers, and a network's loss on them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.utils.checkpoint import checkpoint

from awkwardly.lab.seq2seq.attention import Attention
from awkwardly.lab.seq2seq.baseline import Baseline
from awkwardly.lab.seq2seq.corpus import Pair
from awkwardly.lab.training import Batch, batches
from awkwardly.research.generated.networks import padded
from awkwardly.research.generated.text import END_ID, START_ID
from awkwardly.research.tokens import NIL_ID, Vocabulary

Network = Baseline | Attention
_MOST_LOGITS = {"cpu": 2**25, "cuda": 2**28}  # held at once, whatever the vocabulary


class Examples:
    def __init__(self, pairs: Sequence[Pair], vocabulary: Vocabulary, speakers: Mapping[str, int]) -> None:
        self.messages = padded([[*vocabulary.encode(pair.message), END_ID] for pair in pairs])
        self.replies = padded([[START_ID, *vocabulary.encode(pair.reply), END_ID] for pair in pairs])
        self.speakers = np.array([speakers.get(pair.speaker, 0) for pair in pairs], np.int64)
        self.lengths = np.count_nonzero(self.messages, axis=1) + np.count_nonzero(self.replies, axis=1)

    def losses(self, network: Network, batch: Batch, blank: float = 0.0) -> Tensor:
        """Minus the log-likelihood of each reply token in turn. `blank` is the share of messages to hide."""
        messages, replies = self.messages[batch], self.replies[batch]
        if blank:
            hidden = (torch.rand(len(batch)) < blank).numpy()
            messages[hidden] = NIL_ID
            messages[hidden, 0] = END_ID
        lengths = np.count_nonzero(messages, axis=1)
        replies = replies[:, : np.count_nonzero(replies, axis=1).max()]
        places = np.flatnonzero(replies[:, 1:])
        device = next(network.parameters()).device
        sources, previous, speakers, real, targets = (
            torch.from_numpy(array).to(device, torch.long)
            for array in (
                messages[:, : lengths.max()],
                replies[:, :-1],
                self.speakers[batch],
                places,
                replies[:, 1:].ravel()[places],
            )
        )
        features = network(sources, torch.from_numpy(lengths), previous, speakers).flatten(0, 1)[real]

        def loss(some: Tensor, wanted: Tensor) -> Tensor:
            return cross_entropy(network.logits(some), wanted, reduction="none")

        rows = _MOST_LOGITS[device.type] // network.words_known
        if len(targets) <= rows:
            return loss(features, targets)
        # A large vocabulary's logits are made a part at a time, and again for the gradient, to spare memory.
        parts = zip(torch.split(features, rows), torch.split(targets, rows), strict=True)
        return torch.cat([checkpoint(loss, *part, use_reentrant=False) for part in parts])

    @torch.no_grad()
    def perplexity(self, network: Network) -> float:
        """The report's: exp of minus the mean, over examples, of a reply's log-likelihood per token."""
        total = 0.0
        for batch in batches(self.lengths, 256):
            tokens = np.count_nonzero(self.replies[batch], axis=1) - 1
            total += float(self.losses(network, batch).cpu().numpy() @ np.repeat(1 / tokens, tokens))
        return math.exp(total / len(self.lengths))
