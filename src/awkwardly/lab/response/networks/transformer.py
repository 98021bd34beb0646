"""A pretrained BERT (Devlin et al. 2019), fine-tuned to read a text in windows, with attention over them all.

It reads the lab's own tokens, since word pieces would lose casing and layout. A word starts as the mean of
its pieces' vectors.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from awkwardly.encoder.heads import Heads
from awkwardly.encoder.model import STARTER
from awkwardly.encoder.windows import WINDOW
from awkwardly.lab.encoder.export import layers_graph
from awkwardly.lab.encoder.network import Layer, Network
from awkwardly.lab.encoder.starts import from_folder, from_pretrained
from awkwardly.lab.response.networks.parts import Attend
from awkwardly.lab.vectors import Vectors, filled_table, piece_means
from awkwardly.research.design import Design
from awkwardly.research.folder import Weights
from awkwardly.research.tokens import NIL_ID, Casing, Vocabulary, is_layout


class Transformer(nn.Module):
    def __init__(self, design: Design, base: Network, layers: int, vectors: Vectors, classes: int) -> None:
        """It keeps at most that many of the base's layers, the lowest."""
        super().__init__()
        self.shape = shape = replace(base.shape, layers=min(layers, base.shape.layers), frozen=0)
        self.words = nn.Embedding.from_pretrained(torch.from_numpy(vectors), freeze=False)  # type: ignore[no-untyped-call]
        self.casings = nn.Embedding(len(Casing), shape.width, _weight=torch.zeros(len(Casing), shape.width))
        self.places, self.parts, self.norm = base.places, base.parts, base.norm
        self.layers = nn.ModuleList(Layer(shape, design.dropout) for _ in range(shape.layers))
        self.layers.load_state_dict(base.layers[: shape.layers].state_dict())
        self.attend = Attend(shape.width, design.attention)
        self.output = nn.Linear(shape.width, classes)

    def forward(self, codes: Tensor) -> Tensor:
        codes = codes.to(self.output.weight.device, non_blocking=True)
        real = codes[..., 0] != NIL_ID  # [B, T]
        words, casings = codes[real].T  # [N]: all the texts end to end, without padding
        places = real.nonzero()[:, 1]
        # BERT's two parts tell a text's first window from its later ones.
        states = self.words(words) + self.places(places % WINDOW) + self.parts((places >= WINDOW).long())
        states = self.norm(states) + self.casings(casings)  # [N, H]
        windows = _in_windows(real)
        for layer in self.layers:
            states = layer(states, windows)
        padded = states.new_zeros(*real.shape, self.shape.width).index_put((real,), states)  # [B, T, H]
        logits: Tensor = self.output(self.attend(padded, real))
        return logits

    def exported(self, weights: Weights) -> Weights:
        """The weights with BERT's own replaced by the bytes of an ONNX graph, which holds them."""
        graph = layers_graph(dict(weights), self.shape, rounded=False).SerializeToString()
        in_graph = ("places", "parts", "norm", "layers")
        rest = {name: array for name, array in weights.items() if not name.startswith(in_graph)}
        return rest | {"graph": np.frombuffer(graph, np.uint8)}


def _in_windows(real: Tensor) -> Tensor:
    """[B, T] to [windows, at most WINDOW], without the windows that hold only padding."""
    if real.shape[1] <= WINDOW:
        return real
    windows = nn.functional.pad(real, (0, -real.shape[1] % WINDOW)).view(-1, WINDOW)
    return windows[windows[:, 0]]


def pretrained_transformer(
    design: Design, base: str, layers: int, vocabulary: Vocabulary, classes: int, seed: int
) -> Transformer:
    """`base` is a BERT's Hugging Face name or folder, or "starter" for the starter encoder."""
    start = from_folder(STARTER) if base == "starter" else from_pretrained(base, Heads({}, 0), frozen=0)
    means = piece_means(vocabulary, start.tokenizer, start.network.vectors.weight.numpy())
    known = {number: mean for number, mean in means.items() if not is_layout(vocabulary.words[number])}
    return Transformer(design, start.network, layers, filled_table(vocabulary, known, seed), classes)
