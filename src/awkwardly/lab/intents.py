"""How often EXPANDER, and k-means beside it, gives a real reply one of its labelled acts."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from awkwardly.errors import InputError
from awkwardly.lab.datafiles import read_rows
from awkwardly.lab.kmeans import kmeans
from awkwardly.lab.vectors import word_vectors
from awkwardly.replies.expander import DEFAULTS, Settings, expand
from awkwardly.replies.phrasings import Words, labelled_seeds, plain_words, rewords
from awkwardly.replies.reply_set import ReplySet, load_reply_set
from awkwardly.research.tokens import UNK_ID, Vocabulary

# Only the ratios of the μ matter, so μ1 stays 1. A larger μ3 would leave every reply unlabelled.
_GRID = tuple(product((0.01, 0.1, 1.0), (0.0001, 0.001, 0.01)))


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    acts: tuple[str, ...]  # none: it performs no act of the reply set


@dataclass(frozen=True, slots=True)
class Accuracy:
    method: str
    replies: int
    accuracy: float


def compare(path: Path, vectors: Path | None, tune: bool = False) -> tuple[list[Accuracy], Settings]:
    """Figures on half of the mailboxes. With `tune`, the settings are the best on the other half."""
    tuning, test = _halves(path)
    reply_set = load_reply_set()
    seeds = labelled_seeds(reply_set)
    stock = [(plain_words(text), intent.name) for intent in reply_set for text in intent.texts]
    settings = DEFAULTS
    if tune:
        grid = [replace(DEFAULTS, neighbours=mu2, uniform=mu3) for mu2, mu3 in _GRID]
        settings = max(
            grid, key=lambda each: _score("", tuning, _expander(tuning, seeds, each), reply_set).accuracy
        )
    intents = _expander(test, seeds, settings)
    offered = [
        (reply, name)
        for reply, name in zip(test, intents, strict=True)
        if rewords(reply.text, reply_set[name])
    ]
    acts = len(reply_set.acts)
    return [
        _score("always thanks", test, ["thanks"] * len(test), reply_set),
        _score(f"k-means, k = {acts}", test, _kmeans(test, seeds, acts, vectors), reply_set),
        _score(
            f"k-means, k = {len(reply_set)}", test, _kmeans(test, seeds, len(reply_set), vectors), reply_set
        ),
        _score("EXPANDER, reply set alone as seeds", test, _expander(test, stock, settings), reply_set),
        _score("EXPANDER", test, intents, reply_set),
        _score(
            "EXPANDER, fit to offer", [each[0] for each in offered], [each[1] for each in offered], reply_set
        ),
    ], settings


def _halves(path: Path) -> tuple[list[Reply], list[Reply]]:
    halves: tuple[list[Reply], list[Reply]] = ([], [])
    for row in read_rows(path, ("mailbox", "reply", "real")):
        if not isinstance(acts := row.values["real"], list):
            raise row.error("'real' must be a list of acts")
        half = zlib.crc32(str(row.values["mailbox"]).encode()) % 2
        halves[half].append(Reply(str(row.values["reply"]), tuple(acts)))
    if not all(halves):
        raise InputError(f"{path} has too few mailboxes to tune on some and test on others: give more")
    return halves


def _expander(replies: Sequence[Reply], seeds: list[tuple[Words, str]], settings: Settings) -> list[str]:
    labelling = expand([plain_words(reply.text) for reply in replies], seeds, settings)
    return [labelling.labels[top] for top in labelling.scores.argmax(axis=1)]


def _kmeans(
    replies: Sequence[Reply], seeds: list[tuple[Words, str]], k: int, vectors: Path | None
) -> list[str]:
    """Replies and seeds are clustered together; a cluster takes its commonest seed's intent."""
    texts = [plain_words(reply.text) for reply in replies] + [words for words, _ in seeds]
    counts = Counter(word for words in texts for word in words)
    vocabulary = Vocabulary.from_counts(counts, len(counts))
    table = word_vectors(vocabulary, vectors, 50)
    points = np.stack([table[vocabulary.encode(words) or [UNK_ID]].mean(axis=0) for words in texts])
    clustering = kmeans(points, k)
    seed_points, seed_clusters = points[len(replies) :], clustering.members[len(replies) :]
    names = []
    for cluster, central in enumerate(clustering.central):
        votes = Counter(seeds[seed][1] for seed in np.flatnonzero(seed_clusters == cluster))
        nearest = seeds[np.linalg.norm(seed_points - points[central], axis=1).argmin()][1]
        names.append(max(votes, key=votes.__getitem__, default=nearest))
    return [names[cluster] for cluster in clustering.members[: len(replies)]]


def _score(method: str, replies: Sequence[Reply], intents: Sequence[str], reply_set: ReplySet) -> Accuracy:
    right = [
        reply_set[name].act in reply.acts for reply, name in zip(replies, intents, strict=True) if reply.acts
    ]
    return Accuracy(method, len(right), sum(right) / max(len(right), 1))
