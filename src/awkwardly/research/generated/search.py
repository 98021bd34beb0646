"""Beam search over many messages at once, and the likelihood of given replies.

Left to itself a seq2seq model answers everything with "I don't know." So a word's score is its
log-likelihood less `guidance` times its log-likelihood after an empty message (Li et al. 2016).

Shapes: N messages, K replies to each, V vocabulary.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from awkwardly.research.generated.networks import Ids, Network, State, padded
from awkwardly.research.generated.text import END_ID, MOST_WRITTEN, START_ID
from awkwardly.research.layers import Floats

_CHOICES = 5  # each reply grows only by its likeliest words, so guidance cannot buy a senseless one
_COMMON = 50  # tokens are numbered by frequency, and up to here they are marks and function words


class Found(NamedTuple):
    tokens: tuple[int, ...]
    score: float  # for each token, END included


def beam_search(
    network: Network,
    messages: Sequence[Sequence[int]],
    *,
    width: int,
    banned: Sequence[int],
    stops: Sequence[int],
    guidance: float = 0.0,
    speaker: int = 0,
) -> list[list[Found]]:
    """Each message's replies, best first. All end with one of `stops`; none repeats a pair of tokens."""
    count, copies = len(messages), 2 if guidance else 1
    state = _start(network, messages, speaker, guidance)
    rows = np.arange(count)[:, None]
    written: Ids = np.full((count, 1, 1), START_ID)  # [N, K, length]
    totals: Floats = np.zeros((count, 1))
    found: list[list[Found]] = [[] for _ in messages]
    for length in range(1, MOST_WRITTEN + 2):
        logits, state = network.step(state, np.tile(written[..., -1], (copies, 1)))
        logs = _log_softmax(logits)
        own, anyway = logs[:count], logs[-count:]  # [N, K, V]
        ends = totals + own[..., END_ID] - guidance * anyway[..., END_ID]
        for row, place in np.argwhere(np.isin(written[..., -1], stops) & np.isfinite(totals)):
            found[row].append(
                Found(tuple(written[row, place, 1:].tolist()), float(ends[row, place]) / length)
            )
        allowed = own.copy()
        allowed[..., [*banned, END_ID]] = -np.inf
        _forbid_loops(allowed, written)
        if length == 1:
            allowed[..., stops] = -np.inf
        choices = min(width if length == 1 else _CHOICES, allowed.shape[-1])
        words = np.argpartition(allowed, -choices)[..., -choices:]  # [N, K, choices]
        gains = np.take_along_axis(allowed, words, -1) - guidance * np.take_along_axis(anyway, words, -1)
        grown = (totals[..., None] + gains).reshape(count, -1)
        best = np.argsort(-grown, kind="stable")[:, :width]
        totals, parents = grown[rows, best], best // choices
        written = np.concatenate([written[rows, parents], words.reshape(count, -1)[rows, best, None]], -1)
        state = state.following(np.tile(parents, (copies, 1)))
        if min(map(len, found)) >= 2 * width:
            break
    return [sorted(replies, key=lambda reply: -reply.score)[:width] for replies in found]


def scores(
    network: Network,
    message: Sequence[int],
    replies: Sequence[Sequence[int]],
    guidance: float = 0.0,
    speaker: int = 0,
) -> Floats:
    """What `beam_search` would make of each of `replies` to one message."""
    order = np.argsort([-len(reply) for reply in replies], kind="stable")  # so that those that end drop off
    tokens = padded([[START_ID, *replies[place], END_ID] for place in order])
    lengths = np.array([len(replies[place]) + 1 for place in order])
    copies = 2 if guidance else 1
    state = _start(network, [message], speaker, guidance)
    totals = np.zeros(len(replies))
    for place in range(tokens.shape[1] - 1):
        going = np.flatnonzero(lengths > place)
        state = state.following(np.tile(going if place else 0 * going, (copies, 1)))
        logits, state = network.step(state, np.tile(tokens[going, place], (copies, 1)))
        logs = _log_softmax(logits)[:, going, tokens[going, place + 1]]
        totals[going] += logs[0] - guidance * logs[-1]
    means: Floats = totals / lengths
    return means[np.argsort(order)]


def _start(network: Network, messages: Sequence[Sequence[int]], speaker: int, guidance: float) -> State:
    """With guidance, an empty message from nobody follows for each real one."""
    blanks = [[END_ID]] * len(messages) if guidance else []
    return network.encode(
        padded([*messages, *blanks]), np.array([speaker] * len(messages) + [0] * len(blanks))
    )


def _log_softmax(logits: Floats) -> Floats:
    logits -= logits.max(-1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(-1, keepdims=True))
    return logits


def _forbid_loops(logs: Floats, written: Ids) -> None:
    """No token follows itself, or follows another for the second time, and only a common one recurs."""
    np.put_along_axis(logs, np.where(written > _COMMON, written, START_ID), -np.inf, -1)
    np.put_along_axis(logs, written[..., -1:], -np.inf, -1)
    rows, places, earlier = np.nonzero(written[..., :-1] == written[..., -1:])
    logs[rows, places, written[rows, places, earlier + 1]] = -np.inf
