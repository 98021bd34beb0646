"""The lab's two seq2seq networks in NumPy, a step at a time. lab/seq2seq has them in PyTorch.

Shapes: N messages, K replies to each, S message tokens, E word vector size, H hidden size, V vocabulary.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from awkwardly.research.folder import Weights
from awkwardly.research.layers import Floats, linear, lstm_cell, softmax
from awkwardly.research.tokens import NIL_ID

Ids = NDArray[np.integer]
_SCALE = ".scale"


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int32]:
    table = np.full((len(rows), max(map(len, rows), default=0)), NIL_ID, np.int32)
    for number, row in enumerate(rows):
        table[number, : len(row)] = row
    return table


def stored(tables: Mapping[str, NDArray[np.float32]], storage: str) -> dict[str, NDArray[Any]]:
    """Weights as float32, as float16, or as int8 with a scale for each row."""
    packed: dict[str, NDArray[Any]] = {}
    for name, table in tables.items():
        if storage == "int8" and table.ndim == 2:
            packed[name + _SCALE] = scale = np.abs(table).max(axis=1, keepdims=True).clip(1e-12) / 127
            packed[name] = np.rint(table / scale).astype(np.int8)
        else:
            packed[name] = table.astype(storage if table.ndim == 2 else np.float32)
    return packed


def restored(weights: Weights) -> dict[str, NDArray[Any]]:
    return {
        name: table * weights[name + _SCALE]
        if name + _SCALE in weights
        else table.astype(np.float32 if table.dtype.kind == "f" else table.dtype)
        for name, table in weights.items()
    }


@dataclass(frozen=True, slots=True)
class State:
    layers: tuple[tuple[Floats, Floats], ...]  # each decoder layer's state and cell [N, K, H]
    read: tuple[Floats, ...] = ()  # what was made of the messages, [N, ...]

    def following(self, parents: Ids) -> "State":
        """The states that the next K replies to each message [N, K] grow from."""
        rows = np.arange(len(parents))[:, None]
        return replace(
            self, layers=tuple((state[rows, parents], cell[rows, parents]) for state, cell in self.layers)
        )


class Network(Protocol):
    def encode(self, messages: Ids, speakers: Ids) -> State:
        """The state before the first word of one reply (K = 1) to each of `messages` [N, S]."""

    def step(self, state: State, tokens: Ids) -> tuple[Floats, State]:
        """The logits [N, K, V] of the word after `tokens` [N, K]."""


@dataclass(frozen=True, slots=True)
class Baseline:
    weights: Weights

    def encode(self, messages: Ids, speakers: Ids) -> State:
        gates = self.weights["encoder.gates.weight"][messages]
        _, state, cell = _run(self.weights, "encoder.lstm", "l0", gates, messages != NIL_ID)
        return State(((state[:, None], cell[:, None]),))

    def step(self, state: State, tokens: Ids) -> tuple[Floats, State]:
        layer = _step(
            self.weights, "decoder.lstm", "l0", self.weights["decoder.gates.weight"][tokens], *state.layers[0]
        )
        return _times(layer[0], self.weights["output.weight"]) + self.weights["output.bias"], State((layer,))


@dataclass(frozen=True, slots=True)
class Attention:
    weights: Weights

    def encode(self, messages: Ids, speakers: Ids) -> State:
        weights, real = self.weights, messages != NIL_ID
        memory = weights["words"][messages]
        for depth in range(3):
            name, halves = f"encoder.{depth}", []
            for direction, order in (("l0", 1), ("l0_reverse", -1)):
                gates = _times(memory, weights[f"{name}.weight_ih_{direction}"])
                halves.append(
                    _run(weights, name, direction, gates[:, ::order], real[:, ::order])[0][:, ::order]
                )
            memory = np.concatenate(halves, -1) + (memory if depth else 0)
        memory *= real[..., None]  # [N, S, H]
        gist = memory.sum(1, keepdims=True) / real.sum(1, dtype=np.float32)[:, None, None]
        persona = weights["speakers"][speakers, None] if "speakers" in weights else gist[..., :0]
        mask = np.where(real, np.float32(0), -np.inf)[:, None]
        zeros = np.zeros_like(gist)
        return State(((zeros, zeros),) * 3, (memory, linear(weights, "key", memory), mask, gist, persona))

    def step(self, state: State, tokens: Ids) -> tuple[Floats, State]:
        weights = self.weights
        memory, keys, mask, gist, persona = state.read
        gist, persona = (np.repeat(each, tokens.shape[1], axis=1) for each in (gist, persona))
        layers = [self._layer(0, state, weights["words"][tokens], gist, persona)]
        states = layers[0][0]  # [N, K, H]
        energies = (
            np.tanh(linear(weights, "query", states)[:, :, None] + keys[:, None])
            @ weights["energy.weight"][0]
        )
        found = softmax(energies + mask) @ memory  # [N, K, H]
        for depth in (1, 2):
            layers.append(self._layer(depth, state, states, found))
            states = states + layers[-1][0]
        features = (
            _times(np.concatenate([states, found, persona], -1), weights["output.weight"])
            + weights["output.bias"]
        )
        return _times(features / 4, weights["words"]) + weights["bias"], replace(state, layers=tuple(layers))

    def _layer(self, depth: int, state: State, *inputs: Floats) -> tuple[Floats, Floats]:
        gates = _times(np.concatenate(inputs, -1), self.weights[f"decoder.{depth}.weight_ih_l0"])
        return _step(self.weights, f"decoder.{depth}", "l0", gates, *state.layers[depth])


def _times(x: Floats, matrix: Floats) -> Floats:
    """One product for all rows: NumPy would make one for each message."""
    return (x.reshape(-1, x.shape[-1]) @ matrix.T).reshape(*x.shape[:-1], -1)


def _step(
    weights: Weights, name: str, layer: str, gates: Floats, state: Floats, cell: Floats
) -> tuple[Floats, Floats]:
    bias = weights[f"{name}.bias_ih_{layer}"] + weights[f"{name}.bias_hh_{layer}"]
    return lstm_cell(gates + _times(state, weights[f"{name}.weight_hh_{layer}"]) + bias, cell)


def _run(
    weights: Weights, name: str, layer: str, gates: Floats, real: NDArray[np.bool_]
) -> tuple[Floats, Floats, Floats]:
    """An LSTM over input gates [N, S, 4H], passing over padding: all states, the last, and the last cell."""
    state: Floats = np.zeros((len(gates), gates.shape[2] // 4), np.float32)
    cell, states = state, []
    for place in range(gates.shape[1]):
        stepped = _step(weights, name, layer, gates[:, place], state, cell)
        state, cell = (
            np.where(real[:, place, None], new, old) for new, old in zip(stepped, (state, cell), strict=True)
        )
        states.append(state)
    return np.stack(states, 1), state, cell
