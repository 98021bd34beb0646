"""Opening an ONNX graph, in the same way for every model."""

from pathlib import Path
from typing import Any

from awkwardly.errors import ModelError


def open_session(graph: Path | bytes) -> Any:
    """One thread a call: the graphs are small, and callers bring their own threads."""
    import onnxruntime  # stored verdicts are listed without it

    onnxruntime.disable_telemetry_events()  # for builds that ignore ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # The graphs are stored fused, and their inputs vary in length.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower class
        name = graph if isinstance(graph, Path) else "the model's graph"
        raise ModelError(
            f"cannot load {name}: {' '.join(str(error).split())}; install Awkwardly again"
        ) from error
