"""Logistic regression on top of given log-odds, over dense inputs and terms. NumPy alone keeps the install small."""

import numpy as np

from awkwardly.models.layers import sigmoid
from awkwardly.ranking.features import Floats
from awkwardly.ranking.term_matrix import TermMatrix

NEWTON_STEPS, CONJUGATE_STEPS = 4, 10


def fit_logistic(
    dense: Floats, terms: TermMatrix, offset: Floats, labels: Floats, weights: Floats, spread: Floats
) -> Floats:
    """The most likely coefficients, the dense ones first, given a normal prior with this `spread` for each.

    Newton's method with conjugate gradients (Lin, Weng and Keerthi 2008), in units of the prior's spread.
    """
    split = dense.shape[1]

    def forward(vector: Floats) -> Floats:
        scaled = vector * spread
        return dense @ scaled[:split] + terms.times(scaled[split:])

    def backward(values: Floats) -> Floats:
        return np.concatenate([values @ dense, terms.transposed_times(values, len(spread) - split)]) * spread

    def loss(scores: Floats, vector: Floats) -> float:
        return float(weights @ (np.logaddexp(0, scores) - labels * scores) + vector @ vector / 2)

    solution, scores = np.zeros_like(spread), offset
    for _ in range(NEWTON_STEPS):
        chances = sigmoid(scores)
        curvature = weights * chances * (1 - chances)
        residual = backward(weights * (labels - chances)) - solution
        step, direction, size = np.zeros_like(solution), residual.copy(), residual @ residual
        enough = size * 1e-2
        for _ in range(CONJUGATE_STEPS):
            if size <= enough:
                break
            bent = backward(curvature * forward(direction)) + direction
            length = size / (direction @ bent)
            step += length * direction
            residual -= length * bent
            size, before = residual @ residual, size
            direction = residual + size / before * direction
        moved, start = forward(step), loss(scores, solution)
        share = next((s for s in (1, 0.5, 0.25, 0.1) if loss(scores + s * moved, solution + s * step) < start), 0)
        solution, scores = solution + share * step, scores + share * moved
    return solution * spread
