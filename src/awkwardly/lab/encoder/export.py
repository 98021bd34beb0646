"""A trained network as an encoder folder.

The graph is written in ONNX Runtime's fused operators, so that nothing is left to optimise at start-up.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save

from awkwardly.encoder.model import FORMAT, GRAPH, SETTINGS, TOKENIZER, WEIGHTS
from awkwardly.lab.encoder.network import ADDED, EPSILON, GAIN, Shape
from awkwardly.lab.encoder.starts import Trainee

# Without VNNI, x86 sums pairs of uint8 by int8 products in 16 bits. Seven-bit weights cannot overflow that:
# https://onnxruntime.ai/docs/performance/model-optimizations/quantization.html
WEIGHT_LIMIT = 63
_FUSED = "com.microsoft"

Array = NDArray[Any]


def export(trainee: Trainee, folder: Path, training: dict[str, Any]) -> None:
    network = trainee.network
    weights = {name: tensor.float().cpu().numpy() for name, tensor in network.state_dict().items()}
    added = {name: GAIN * array for name, array in weights.items() if name.partition(".")[0] in ADDED}
    added |= {name: added.pop(f"{name}.weight") for name in ("names", "roles")}
    vectors, scales = _quantised(weights["vectors.weight"], 127)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(layers_graph(weights, network.shape), folder / GRAPH)
    (folder / WEIGHTS).write_bytes(save({"vectors": vectors, "scales": scales, **added}))
    trainee.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings = {
        "format": FORMAT,
        "shape": asdict(network.shape),
        "first_and_last_piece": trainee.first_and_last_piece,
        "embedding_size": network.heads.embedding_size,
        "training": training,
        "acts": network.heads.acts,
    }
    (folder / SETTINGS).write_text(json.dumps(settings, indent=1) + "\n", "utf-8")


def _quantised(matrix: Array, limit: int) -> tuple[Array, Array]:
    """Whole numbers, and the scale of each row."""
    scales = np.abs(matrix).max(1, keepdims=True).clip(1e-8) / limit
    return (matrix / scales).round().astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, weights: dict[str, Array], rounded: bool) -> None:
        self.weights, self.rounded = weights, rounded
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, values: str, layer: str) -> str:
        if not self.rounded:
            product = self.add("MatMul", values, self.weights[f"{layer}.weight"].T)
            return self.add("Add", product, self.weights[f"{layer}.bias"])
        whole, scales = _quantised(self.weights[f"{layer}.weight"], WEIGHT_LIMIT)
        inputs = (values, whole.T, scales[:, 0], "", self.weights[f"{layer}.bias"])
        return self.add("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def normalised_sum(self, values: str, skipped: str, layer: str) -> str:
        """The fused SkipLayerNormalization would make the whole graph half as slow again (ONNX Runtime 1.32)."""
        total = self.add("Add", values, skipped)
        weight, bias = self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]
        return self.add("LayerNormalization", total, weight, bias, epsilon=EPSILON)

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def layers_graph(weights: dict[str, Array], shape: Shape, rounded: bool = True) -> onnx.ModelProto:
    """From the vectors of one window to its last states. `rounded` stores the matrices as whole numbers."""
    graph = _Graph(weights, rounded)
    length = graph.add("Shape", "parts", start=1)
    parts = graph.add("Gather", weights["parts.weight"], "parts")
    added = graph.add(
        "Add", parts, graph.add("Slice", weights["places.weight"], np.zeros(1, np.int64), length)
    )
    states = graph.normalised_sum("vectors", added, "norm")  # (1, pieces, width)
    for number in range(shape.layers):
        if number == shape.frozen:
            states = graph.add("Add", states, "who")
        states = _layer(graph, states, f"layers.{number}", shape.attention_heads)
    tensor, by_piece = helper.make_tensor_value_info, (1, "pieces", shape.width)
    inputs = [
        tensor("vectors", TensorProto.FLOAT, by_piece),
        tensor("parts", TensorProto.INT32, [1, "pieces"]),
        tensor("who", TensorProto.FLOAT, by_piece),
    ]
    outputs = [tensor(states, TensorProto.FLOAT, by_piece)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )


def _layer(graph: _Graph, states: str, name: str, heads: int) -> str:
    projected = [graph.linear(states, f"{name}.{part}") for part in ("query", "key", "value")]
    attended = graph.add("MultiHeadAttention", *projected, num_heads=heads, domain=_FUSED)
    states = graph.normalised_sum(graph.linear(attended, f"{name}.mix"), states, f"{name}.first_norm")
    inner = graph.add("Gelu", graph.linear(states, f"{name}.widen"), domain=_FUSED)
    return graph.normalised_sum(graph.linear(inner, f"{name}.narrow"), states, f"{name}.second_norm")
