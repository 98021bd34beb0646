"""EXPANDER (Ravi and Diao 2016), as Smart Reply uses it to give replies their intents (Kannan et al. 2016).

The graph has a node for each reply and for each n-gram and skip-gram up to length 3, and an edge where a
reply has the feature. Labels spread along the edges from a few seed replies for each intent.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from awkwardly.replies.phrasings import Words

Scores = NDArray[np.float32]
Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Settings:
    """The defaults are the best of `awkwardly lab intents --tune`."""

    seed: float = 1.0  # μ1: how firmly a seed keeps its label
    neighbours: float = 0.01  # μ2: the pull of a node's neighbours
    uniform: float = 0.01  # μ3: the pull towards no label
    rounds: int = 5
    labelled: float = 0.015  # a reply whose top score is lower has no label yet


DEFAULTS = Settings()


@dataclass(frozen=True, slots=True)
class Labelling:
    """Each reply's score for each label. The seeds' labels come first, then the discovered ones."""

    labels: tuple[str, ...]
    scores: Scores  # (replies, labels), less the uniform part that all labels have
    founders: tuple[int, ...] = ()  # for each discovered label, the reply that seeded it


def features(words: Words) -> set[Words]:
    """N-grams and skip-grams up to length 3. The ends count as words, which tells "No" from "No problem"."""
    marked = ("^", *words, "$")
    found: set[Words] = {(word,) for word in words}
    found.update(pairwise(marked))
    found.update(zip(marked, marked[1:], marked[2:], strict=False))
    found.update((first, "*", last) for first, last in zip(marked, marked[2:], strict=False))
    found.discard(("^", "*", "$"))
    return found


def expand(
    replies: Sequence[Words],
    seeds: Sequence[tuple[Words, str]],
    settings: Settings = DEFAULTS,
    *,
    discoveries: int = 0,
    new_intents: int = 10,
    founding: int | None = None,
) -> Labelling:
    """Spread the labels of `seeds` to `replies`.

    Each of the `discoveries` then makes seeds of the first replies that are still unlabelled, up to
    `new_intents` with no word pair in common, and spreads again. So put the commonest replies first;
    `founding` is how many of them may become seeds.
    """
    labels = list(dict.fromkeys(label for _, label in seeds))
    if not replies:
        return Labelling(tuple(labels), np.zeros((0, len(labels)), np.float32))
    column = {label: number for number, label in enumerate(labels)}
    graph = _Graph(replies, [words for words, _ in seeds])
    seeded = {node: column[seeds[seed][1]] for seed, node in graph.seed_nodes.items()}
    founders: list[int] = []
    scores = graph.spread(seeded, len(labels), settings)
    for _ in range(discoveries):
        unlabelled = np.flatnonzero(scores[:founding].max(axis=1) < settings.labelled).tolist()
        found = _unlike_each_other(
            [reply for reply in unlabelled if reply not in seeded], replies, new_intents
        )
        if not found:
            break
        for reply in found:
            seeded[reply] = len(labels)
            labels.append("_".join(replies[reply]))
        founders += found
        scores = graph.spread(seeded, len(labels), settings)
    return Labelling(tuple(labels), scores, tuple(founders))


def _unlike_each_other(candidates: list[int], replies: Sequence[Words], most: int) -> list[int]:
    chosen: list[int] = []
    taken: set[Words] = set()
    for reply in candidates:
        pairs = {pair for pair in features(replies[reply]) if len(pair) == 2 and not {"^", "$"} & set(pair)}
        if len(chosen) < most and not pairs & taken:
            chosen.append(reply)
            taken |= pairs
    return chosen


class _Graph:
    """The replies' features, and the seeds that have any of them. The replies are the first text nodes."""

    def __init__(self, replies: Sequence[Words], seeds: Sequence[Words]) -> None:
        held = [sorted(features(words)) for words in replies]
        wanted = {feature for row in held for feature in row}
        sizes = [len(row) for row in held]
        self.replies = len(replies)
        self.seed_nodes: dict[int, int] = {}
        for seed, own in enumerate(map(features, seeds)):
            if shared := own & wanted:
                self.seed_nodes[seed] = len(held)
                held.append(sorted(shared))
                sizes.append(len(own))
        degrees = Counter(feature for row in held for feature in row)
        number = {feature: position for position, feature in enumerate(degrees)}
        texts = np.repeat(np.arange(len(held)), [len(row) for row in held])
        grams = np.array([number[feature] for row in held for feature in row], np.intp)
        # A feature that many texts have, or one of a long text's many, says little: so it weighs less.
        weights = 1 / np.sqrt(np.array(list(degrees.values()))[grams] * np.array(sizes)[texts])
        self.to_grams = _Edges(grams, texts, weights, len(number))
        self.to_texts = _Edges(texts, grams, weights, len(held))

    def spread(self, seeded: dict[int, int], labels: int, settings: Settings) -> Scores:
        """Y_v ← (μ1·s_v·seed_v + μ2·Σ w_vu·Y_u + μ3·uniform) / (μ1·s_v + μ2·Σ w_vu + μ3)."""
        nodes, columns = list(seeded), list(seeded.values())
        uniform = settings.uniform / max(labels, 1)
        gram_total = settings.neighbours * self.to_grams.totals + settings.uniform
        text_total = settings.neighbours * self.to_texts.totals + settings.uniform
        text_total[nodes] += settings.seed
        texts = np.zeros((len(text_total), labels), np.float32)
        texts[nodes, columns] = 1
        for _ in range(settings.rounds):
            grams = settings.neighbours * self.to_grams.sum(texts) + uniform
            grams /= gram_total
            texts = settings.neighbours * self.to_texts.sum(grams) + uniform
            texts[nodes, columns] += settings.seed
            texts /= text_total
        scores: Scores = texts[: self.replies] - texts[: self.replies].min(axis=1, keepdims=True)
        return scores


class _Edges:
    """A sparse matrix product in NumPy alone: nodes of one degree share one dense batched product."""

    def __init__(self, targets: Indices, sources: Indices, weights: NDArray[np.float64], size: int) -> None:
        self.totals = np.bincount(targets, weights, size).astype(np.float32)[:, None]
        degrees = np.bincount(targets, minlength=size)
        order = np.argsort(targets, kind="stable")
        starts = degrees.cumsum() - degrees
        self.batches: list[tuple[Indices, Indices, Scores]] = []
        for degree in set(degrees.tolist()) - {0}:
            nodes = np.flatnonzero(degrees == degree)
            edges = order[starts[nodes, None] + np.arange(degree)]  # (nodes, degree)
            self.batches.append((nodes, sources[edges], weights[edges].astype(np.float32)))

    def sum(self, values: Scores) -> Scores:
        sums = np.zeros((len(self.totals), values.shape[1]), np.float32)
        for nodes, sources, weights in self.batches:
            sums[nodes] = np.einsum("nd,ndl->nl", weights, values[sources])
        return sums
