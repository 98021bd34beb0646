"""The text encoder and its heads, on ONNX Runtime."""
