"""Gradient-boosted trees: grown by LightGBM, run by ONNX Runtime, which the encoder needs anyway."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import onnx
from numpy.typing import NDArray

from awkwardly.ranking.features import Floats

_COMMON = {"objective": "binary", "verbose": -1, "seed": 0, "deterministic": True, "force_col_wise": True}


def grow(
    rows: Floats, labels: NDArray[np.bool_], weights: Floats, settings: dict[str, Any]
) -> lightgbm.Booster:
    data = lightgbm.Dataset(rows, labels, weight=weights, params={"max_bin": 63, "verbose": -1})
    return lightgbm.train(_COMMON | settings, data)


def export(boosters: Sequence[lightgbm.Booster], path: Path) -> None:
    """One graph from `rows` to a column of raw scores for each booster."""
    nodes: list[tuple[int, int, str, int, float, int, int]] = []
    leaves: list[tuple[int, int, int, float]] = []
    trees = [
        (column, tree["tree_structure"])
        for column, booster in enumerate(boosters)
        for tree in booster.dump_model()["tree_info"]
    ]
    for number, (column, root) in enumerate(trees):
        queue = [root]
        for place, node in enumerate(queue):  # the queue grows as it is read
            if "leaf_value" in node:
                nodes.append((number, place, "LEAF", 0, 0.0, 0, 0))
                leaves.append((number, place, column, float(node["leaf_value"])))
            else:
                bound = _at_most(node["threshold"])
                nodes.append(
                    (number, place, "BRANCH_LEQ", node["split_feature"], bound, len(queue), len(queue) + 1)
                )
                queue += node["left_child"], node["right_child"]
    node_fields = ("treeids", "nodeids", "modes", "featureids", "values", "truenodeids", "falsenodeids")
    attributes: dict[str, Any] = {
        f"nodes_{name}": values for name, values in zip(node_fields, zip(*nodes, strict=True), strict=True)
    }
    leaf_fields = ("treeids", "nodeids", "ids", "weights")
    attributes |= {
        f"target_{name}": values for name, values in zip(leaf_fields, zip(*leaves, strict=True), strict=True)
    }
    make, real = onnx.helper, onnx.TensorProto.FLOAT
    graph = make.make_graph(
        [
            make.make_node(
                "TreeEnsembleRegressor",
                ["rows"],
                ["scores"],
                domain="ai.onnx.ml",
                n_targets=len(boosters),
                **attributes,
            )
        ],
        "trees",
        [make.make_tensor_value_info("rows", real, [None, boosters[0].num_feature()])],
        [make.make_tensor_value_info("scores", real, [None, len(boosters)])],
    )
    opsets = [make.make_opsetid("ai.onnx.ml", 3), make.make_opsetid("", 17)]
    onnx.save(make.make_model(graph, opset_imports=opsets, ir_version=8), path)


def _at_most(threshold: float) -> float:
    """The largest 32-bit number on the same side, since LightGBM's thresholds lie just above real values."""
    near = np.float32(threshold)
    return float(near if float(near) <= threshold else np.nextafter(near, np.float32(-np.inf)))
