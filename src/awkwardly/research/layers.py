"""Neural network layers in NumPy, with the weights laid out as PyTorch has them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # Triage needs only `sigmoid` and `softmax`.
    from awkwardly.research.folder import Weights

Floats = NDArray[np.floating]


def sigmoid(x: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(0.5 * x)  # this form cannot overflow
    return squashed


def softmax(x: Floats) -> Floats:
    """Over the last axis."""
    powers: Floats = np.exp(x - x.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def one_against_rest(log_odds: Floats) -> Floats:
    """Chances that sum to 1 over the last axis, from each class's own log-odds."""
    return softmax(-np.logaddexp(0, -log_odds))


def linear(weights: "Weights", name: str, x: Floats) -> Floats:
    product: Floats = x @ weights[f"{name}.weight"].T
    return product + weights[f"{name}.bias"] if f"{name}.bias" in weights else product


def lstm_cell(gates: Floats, cell: Floats) -> tuple[Floats, Floats]:
    """The next state and cell [..., H], from the summed gate inputs [..., 4H]."""
    size = cell.shape[-1]
    opened = sigmoid(gates)
    cell = opened[..., size : 2 * size] * cell + opened[..., :size] * np.tanh(gates[..., 2 * size : 3 * size])
    return opened[..., 3 * size :] * np.tanh(cell), cell
