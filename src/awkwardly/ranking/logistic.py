"""Logistic regression on top of given log-odds, over dense inputs and terms. NumPy alone keeps the install small."""

import numpy as np

from awkwardly.ranking.features import Floats, TermMatrix
from awkwardly.research.layers import sigmoid, softmax

NEWTON_STEPS, CONJUGATE_STEPS = 4, 10
FACTORS, FACTOR_SPREAD = (0.5, 1.0, 2.0, 4.0, 8.0), 1.0  # candidates, and the log-normal prior over them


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
        chances = sigmoid(scores).astype(np.float32)
        curvature = (weights * chances * (1 - chances)).astype(np.float32)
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
        share = next(
            (s for s in (1, 0.5, 0.25, 0.1) if loss(scores + s * moved, solution + s * step) < start), 0
        )
        solution, scores = solution + share * step, scores + share * moved
    return solution * spread


def likeliest_spread(
    dense: Floats, offset: Floats, labels: Floats, weights: Floats, spread: Floats, free: int
) -> float:
    """The factor on the spread of the columns from `free` on that the labels themselves support.

    It is a mean over FACTORS, weighed by Laplace's approximation of the evidence (MacKay 1992).
    """
    fixed = dense[:, :free] * spread[:free]
    solution = np.zeros(free, np.float32)
    for _ in range(NEWTON_STEPS):
        chances = sigmoid(offset + fixed @ solution)
        curvature = weights * chances * (1 - chances)
        gradient = (weights * (labels - chances)) @ fixed - solution
        solution += np.clip(np.linalg.solve((fixed.T * curvature) @ fixed + np.eye(free), gradient), -2, 2)
    scores = fixed @ solution
    chances = sigmoid(offset + scores)
    curvature = weights * chances * (1 - chances)
    hessian = ((dense.T * curvature) @ dense).astype(np.float64)
    pull = (weights * (labels - chances) + curvature * scores) @ dense
    evidence = []
    for factor in FACTORS:
        scale = np.concatenate([spread[:free], factor * spread[free:]])
        precision = hessian * np.outer(scale, scale) + np.eye(len(scale))
        fit = (pull * scale) @ np.linalg.solve(precision, pull * scale)
        evidence.append((fit - np.linalg.slogdet(precision)[1] - (np.log(factor) / FACTOR_SPREAD) ** 2) / 2)
    return float(np.exp(softmax(np.array(evidence)) @ np.log(FACTORS)))
