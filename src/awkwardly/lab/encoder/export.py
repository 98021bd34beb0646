"""A trained BERT-shaped network as an encoder folder.

The graph is written in ONNX Runtime's fused operators, so that nothing is left to optimise at start-up.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save

from awkwardly.encoder.model import FORMAT, GRAPH, MOST_PIECES, SETTINGS, VECTORS, VOCABULARY
from awkwardly.lab.encoder.network import Network

# Without VNNI, x86 sums pairs of uint8 by int8 products in 16 bits. Seven-bit weights cannot overflow that:
# https://onnxruntime.ai/docs/performance/model-optimizations/quantization.html
WEIGHT_LIMIT = 63
_FUSED = "com.microsoft"

Array = NDArray[Any]


def export(network: Network, folder: Path, training: dict[str, Any]) -> None:
    weights = {name: tensor.float().cpu().numpy() for name, tensor in network.state_dict().items()}
    for name in ("scores.weight", "scores.bias"):
        weights[name] = weights[name] * network.gain
    heads, config = network.heads, network.body.config
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(_model(weights, config), folder / GRAPH)
    vectors, scales = _quantised(weights["body.embeddings.word_embeddings.weight"], 127)
    (folder / VECTORS).write_bytes(save({"vectors": vectors, "scales": scales}))
    pieces = network.tokenizer.convert_ids_to_tokens(list(range(len(vectors))))
    (folder / VOCABULARY).write_text("\n".join(pieces) + "\n", "utf-8", newline="\n")
    settings = {"format": FORMAT, "embedding_size": heads.embedding_size, "acts": heads.acts}
    (folder / SETTINGS).write_text(json.dumps(settings | {"training": training}, indent=1) + "\n", "utf-8")


def _quantised(matrix: Array, limit: int) -> tuple[Array, Array]:
    """Whole numbers, and the scale of each row."""
    scales = np.abs(matrix).max(1, keepdims=True).clip(1e-8) / limit
    return (matrix / scales).round().astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, weights: dict[str, Array], epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, output: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, values: str, *layers: str, output: str = "") -> str:
        """The named linear layers side by side, in int8."""
        matrix, bias = (
            np.concatenate([self.weights[f"{n}.{kind}"] for n in layers]) for kind in ("weight", "bias")
        )
        whole, scales = _quantised(matrix, WEIGHT_LIMIT)
        inputs = (values, whole.T, scales[:, 0], "", bias)
        return self.add("DynamicQuantizeMatMul", *inputs, output=output, domain=_FUSED)

    def exact_linear(self, values: str, layer: str, output: str = "") -> str:
        product = self.add("MatMul", values, self.weights[f"{layer}.weight"].T)
        return self.add("Add", product, self.weights[f"{layer}.bias"], output=output)

    def normalised_sum(self, values: str, skipped: str, layer: str) -> str:
        inputs = (values, skipped, self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"])
        return self.add("SkipLayerNormalization", *inputs, epsilon=self.epsilon, domain=_FUSED)

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def _model(weights: dict[str, Array], config: Any) -> onnx.ModelProto:
    graph = _Graph(weights, config.layer_norm_eps)
    length = graph.add("Shape", "parts", start=1)
    places = weights["body.embeddings.position_embeddings.weight"][:MOST_PIECES]
    parts = graph.add("Gather", weights["body.embeddings.token_type_embeddings.weight"], "parts")
    added = graph.add("Add", parts, graph.add("Slice", places, np.zeros(1, np.int64), length))
    states = graph.normalised_sum("vectors", added, "body.embeddings.LayerNorm")  # (1, pieces, width)
    for number in range(config.num_hidden_layers):
        states = _layer(graph, states, f"body.encoder.layer.{number}", config.num_attention_heads)
    graph.exact_linear(graph.add("ReduceMean", states, axes=[1], keepdims=0), "scores", output="scores")
    graph.add("ArgMax", graph.exact_linear(states, "tags"), axis=-1, keepdims=0, output="tags")
    tensor = helper.make_tensor_value_info
    inputs = [
        tensor("vectors", TensorProto.FLOAT, [1, "pieces", config.hidden_size]),
        tensor("parts", TensorProto.INT64, [1, "pieces"]),
    ]
    outputs = [
        tensor("scores", TensorProto.FLOAT, [1, None]),
        tensor("tags", TensorProto.INT64, [1, "pieces"]),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )


def _layer(graph: _Graph, states: str, name: str, heads: int) -> str:
    projected = [graph.linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
    attended = graph.add("MultiHeadAttention", *projected, num_heads=heads, domain=_FUSED)
    attended = graph.linear(attended, f"{name}.attention.output.dense")
    states = graph.normalised_sum(attended, states, f"{name}.attention.output.LayerNorm")
    inner = graph.add("Gelu", graph.linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
    return graph.normalised_sum(
        graph.linear(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm"
    )
