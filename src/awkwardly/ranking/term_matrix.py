"""Many messages' terms as one sparse matrix whose rows have length 1."""

from collections.abc import Sequence

import numpy as np

from awkwardly.ranking.features import Floats, Terms


class TermMatrix:
    def __init__(self, rows: Sequence[Terms]) -> None:
        self.sizes = np.array([len(row) for row in rows])  # never 0: every message has its sender's terms
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.columns = np.concatenate(rows).astype(np.intp)
        self.scale = (self.sizes**-0.5).astype(np.float32)

    def times(self, weights: Floats) -> Floats:
        sums: Floats = np.add.reduceat(weights.take(self.columns), self.starts, dtype=np.float32) * self.scale
        return sums

    def transposed_times(self, values: Floats, width: int) -> Floats:
        sums = np.zeros(width, np.float32)
        np.add.at(sums, self.columns, np.repeat(values.astype(np.float32) * self.scale, self.sizes))
        return sums
