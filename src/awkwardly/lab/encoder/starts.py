"""Where training starts: an encoder folder of any released format, or a pretrained BERT."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from awkwardly.encoder.heads import Heads
from awkwardly.encoder.model import FORMAT, GRAPH, SETTINGS, TOKENIZER, WEIGHTS
from awkwardly.encoder.windows import WINDOW, Splitter
from awkwardly.errors import ModelError
from awkwardly.lab.encoder.network import ADDED, GAIN, Network, Shape

Weights = dict[str, NDArray[Any]]

# A layer's parts in the order in which a graph uses them, with their names in Hugging Face's BERT.
_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}
_FORMAT_1_FLAGS = 6  # the first of today's


class Trainee(NamedTuple):
    network: Network
    tokenizer: Any
    first_and_last_piece: tuple[int, int]

    @property
    def splitter(self) -> Splitter:
        return Splitter(self.tokenizer, *self.first_and_last_piece)


def from_folder(folder: Path) -> Trainee:
    """The weights as the folder has rounded them. Heads that its format lacks start untrained."""
    try:
        settings = json.loads((folder / SETTINGS).read_text("utf-8"))
        if settings["format"] > FORMAT:
            raise ValueError(f"its format is {settings['format']}, and this version reads up to {FORMAT}")
        heads, graph = Heads(settings["acts"], settings["embedding_size"]), onnx.load(folder / GRAPH).graph
        constants = iter(numpy_helper.to_array(each) for each in graph.initializer)
        attention = [node for node in graph.node if node.op_type == "MultiHeadAttention"]
        weights = _body(constants, len(attention))
        if settings["format"] == 1:
            table, tokenizer = (
                load_file(folder / "pieces.safetensors"),
                _word_pieces(folder / "vocabulary.txt"),
            )
            ends = (tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]"))
            table |= _format_1_heads(constants, heads)
        else:
            table, tokenizer = load_file(folder / WEIGHTS), Tokenizer.from_file(str(folder / TOKENIZER))
            ends = tuple(settings["first_and_last_piece"])
            table |= {f"{name}.weight": table.pop(name) for name in ("names", "roles")}
    except Exception as error:  # these libraries share no narrower class
        raise ModelError(f"cannot load the encoder in {folder}: {error}; give an encoder's folder") from error
    weights["vectors.weight"] = table["vectors"] * table["scales"]
    weights |= {name: array / GAIN for name, array in table.items() if name.partition(".")[0] in ADDED}
    shape = _shape(weights, len(attention), attention[0].attribute[0].i)
    shape = replace(shape, frozen=settings.get("shape", {}).get("frozen", 0))
    return Trainee(_network(shape, heads, weights), tokenizer, ends)


def from_pretrained(name: str, heads: Heads, frozen: int) -> Trainee:
    """`name` is a Hugging Face model's name or folder."""
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # it would list the pretraining heads, which are not wanted
    try:
        tokenizer, body = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise ModelError(f"cannot load {name}: {cause}; give a Hugging Face name or folder") from error
    if body.config.model_type != "bert":
        raise ModelError(f"{name} is a {body.config.model_type} model: give one of the type bert")
    theirs = {key: tensor.float().numpy() for key, tensor in body.state_dict().items()}
    layers = body.config.num_hidden_layers
    renamed = {"norm": "embeddings.LayerNorm"} | {
        f"layers.{number}.{part}": f"encoder.layer.{number}.{their_part}"
        for number in range(layers)
        for part, their_part in _PARTS.items()
    }
    weights = {
        f"{ours}.{kind}": theirs[f"{their}.{kind}"]
        for ours, their in renamed.items()
        for kind in ("weight", "bias")
    }
    weights["vectors.weight"] = theirs["embeddings.word_embeddings.weight"]
    weights["places.weight"] = theirs["embeddings.position_embeddings.weight"][:WINDOW]
    weights["parts.weight"] = theirs["embeddings.token_type_embeddings.weight"]
    network = _network(
        replace(_shape(weights, layers, body.config.num_attention_heads), frozen=frozen), heads, weights
    )
    with torch.no_grad():  # the embedding starts as the pretrained model's own: the mean of the pieces
        network.scores.weight[heads.embedding] = torch.eye(heads.embedding_size, network.shape.width) / GAIN
    pieces = tokenizer.backend_tokenizer
    pieces.no_padding()
    pieces.no_truncation()
    return Trainee(network, pieces, (tokenizer.cls_token_id, tokenizer.sep_token_id))


def with_intents(trainee: Trainee, acts: Mapping[str, Sequence[str]]) -> Trainee:
    """With a score for each of these intents. A new one starts as a less likely copy of its act's first."""
    old, weights = trainee.network.heads, trainee.network.state_dict()
    new = Heads({act: acts[act] for act in old.acts}, old.embedding_size)
    like = [
        name if name in old.acts[act] else old.acts[act][0]
        for act, names in new.acts.items()
        for name in names
    ]
    intents = [old.intents.start + old.intent_names.index(name) for name in like]
    rows = [*range(old.intents.start), *intents, *range(old.intents.stop, old.size)]
    weights |= {name: weights[name][rows] for name in ("scores.weight", "scores.bias")}
    weights["scores.bias"][new.intents] -= torch.tensor(np.not_equal(like, new.intent_names)) * 3 / GAIN
    arrays = {name: tensor.numpy() for name, tensor in weights.items()}
    return trainee._replace(network=_network(trainee.network.shape, new, arrays))


def _body(constants: Iterator[NDArray[Any]], layers: int) -> Weights:
    """Every format has these first among its graph's constants, in this order."""
    names = ("parts.weight", "places.weight", "start of the places", "norm.weight", "norm.bias")
    weights = dict(zip(names, constants, strict=False))
    del weights["start of the places"]
    for name in (f"layers.{number}.{part}" for number in range(layers) for part in _PARTS):
        weights[f"{name}.weight"] = (
            next(constants) if "norm" in name else (next(constants) * next(constants)).T
        )
        weights[f"{name}.bias"] = next(constants)
    return weights


def _format_1_heads(constants: Iterator[NDArray[Any]], heads: Heads) -> Weights:
    """Format 1 has them in its graph, with fewer flags and no effects."""
    matrix, bias, tag_matrix, tag_bias = constants
    places = np.r_[:_FORMAT_1_FLAGS, heads.sensible.start : heads.intents.stop, heads.embedding]
    scores, biases = np.zeros((heads.size, len(matrix)), np.float32), np.full(heads.size, -2, np.float32)
    scores[places], biases[places] = matrix.T, bias
    return {
        "scores.weight": scores,
        "scores.bias": biases,
        "tags.weight": tag_matrix.T,
        "tags.bias": tag_bias,
    }


def _word_pieces(vocabulary: Path) -> Any:
    tokenizer = Tokenizer(models.WordPiece.from_file(str(vocabulary)))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def _shape(weights: Weights, layers: int, attention_heads: int) -> Shape:
    pieces, width = weights["vectors.weight"].shape
    return Shape(pieces, layers, width, len(weights["layers.0.widen.bias"]), attention_heads)


def _network(shape: Shape, heads: Heads, weights: Weights) -> Network:
    network = Network(shape, heads)
    network.load_state_dict(
        network.state_dict() | {name: torch.tensor(array) for name, array in weights.items()}
    )
    return network
