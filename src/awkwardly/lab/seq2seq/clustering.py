"""The report's baseline for choosing replies that differ."""

from collections.abc import Sequence

import numpy as np

from awkwardly.lab.kmeans import kmeans
from awkwardly.replies.reply_set import ReplySet
from awkwardly.research.generated.networks import padded
from awkwardly.research.generated.pipeline import Clusterer, Group
from awkwardly.research.generated.writer import Writer


def by_kmeans(writer: Writer, k: int) -> Clusterer:
    """K-means on mean word vectors; the reply nearest a centroid stands for its cluster."""

    def cluster(replies: Sequence[str], _: ReplySet) -> list[Group]:
        found = kmeans(writer.vectors(padded([writer.read(reply) for reply in replies])), k)
        rows = (
            dict.fromkeys([central, *np.flatnonzero(found.members == number)])
            for number, central in enumerate(found.central)
        )
        return [Group(f"cluster {n}", tuple(replies[row] for row in each)) for n, each in enumerate(rows, 1)]

    return cluster
