"""The baseline for intents: k-means on mean word vectors, and a k-d tree for the text nearest a centroid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from sklearn.cluster import KMeans


@dataclass(frozen=True, slots=True)
class Clustering:
    members: NDArray[np.intp]  # each point's cluster
    central: NDArray[np.intp]  # each cluster's point nearest the centroid


def kmeans(points: NDArray[np.float32], k: int, seed: int = 0) -> Clustering:
    """At most `k` clusters: fewer where there are fewer distinct points."""
    k = min(k, len(np.unique(points, axis=0)))
    fitted = KMeans(k, n_init=3, random_state=seed).fit(points)
    return Clustering(fitted.labels_, KDTree(points).query(fitted.cluster_centers_)[1])
