"""A pretrained transformer with the encoder's heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from awkwardly.encoder.heads import OUTSIDE, Heads
from awkwardly.errors import ModelError


class Network(nn.Module):
    def __init__(self, base: str, heads: Heads, gain: float = 1.0, dropout: float = 0.1) -> None:
        """`base` is a Hugging Face model's name or folder.

        The heads' outputs are multiplied by `gain`. Under Adam that multiplies their learning rate, which
        must be far above the pretrained body's.
        """
        super().__init__()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(base)
            self.body = AutoModel.from_pretrained(
                base,
                add_pooling_layer=False,
                dtype=torch.float32,
                hidden_dropout_prob=dropout,
                attention_probs_dropout_prob=dropout,
            )
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise ModelError(f"cannot load {base}: {cause}; give a Hugging Face name or folder") from error
        self.heads, self.gain = heads, gain
        self.scores = nn.Linear(self.body.config.hidden_size, heads.size)
        self.tags = nn.Linear(self.body.config.hidden_size, 3)
        with torch.no_grad():
            self.scores.bias[: heads.sensible.stop] = -2  # most answers are no
            self.tags.bias[OUTSIDE] = 3
            for weight in (*self.scores.parameters(), *self.tags.parameters()):
                weight.div_(gain)

    def forward(self, ids: Tensor, parts: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        pooled, states = self.pooled(ids, parts, mask)
        scores, tags = self.scores(pooled), self.tags(states)  # (batch, scores), (batch, pieces, 3)
        return self.gain * scores.float(), self.gain * tags.float()

    def pooled(self, ids: Tensor, parts: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        extra = {"token_type_ids": parts} if getattr(self.body.config, "type_vocab_size", 1) > 1 else {}
        states = self.body(ids, attention_mask=mask, **extra).last_hidden_state  # (batch, pieces, width)
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), states

    def keep_layers(self, layers: Sequence[int]) -> None:
        stack = self.body.encoder
        stack.layer = nn.ModuleList(stack.layer[place] for place in layers)
        self.body.config.num_hidden_layers = len(layers)

    def narrow(self, width: int) -> None:
        """Keep the `width` feed-forward units of each layer that have the largest weights in and out."""
        for layer in self.body.encoder.layer:
            into, out = layer.intermediate.dense, layer.output.dense
            kept = (into.weight.norm(dim=1) * out.weight.norm(dim=0)).topk(width).indices
            into.weight, into.bias = nn.Parameter(into.weight[kept]), nn.Parameter(into.bias[kept])
            out.weight = nn.Parameter(out.weight[:, kept])
        self.body.config.intermediate_size = width
