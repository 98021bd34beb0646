"""A text classifier from the lab, run in NumPy and, for a transformer's layers, on ONNX Runtime.

The lab checks every export against the model that it trained.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from awkwardly.encoder.runtime import open_session
from awkwardly.encoder.windows import WINDOW
from awkwardly.mail.message import Message
from awkwardly.research import inputs
from awkwardly.research.design import Design
from awkwardly.research.folder import Model, Weights, damaged, find_model, load_model
from awkwardly.research.inputs import Ids, is_read, stored_tokens
from awkwardly.research.layers import Floats, linear, lstm_cell, one_against_rest, sigmoid, softmax
from awkwardly.research.tokens import UNK, is_layout

ENSEMBLE = "ensemble"


@dataclass(frozen=True, slots=True)
class Prediction:
    chances: dict[str, float]
    attention: tuple[tuple[str, float], ...] = ()  # the words in order, with shares that sum to 1

    @property
    def label(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)


class Classifier:
    """One model, or an ensemble of `members`. It is safe to share between threads."""

    def __init__(self, model: Model, members: tuple["Classifier", ...] = ()) -> None:
        self.model = model
        self.labels = tuple(model.settings["labels"])
        self._members = members
        self._design = None if members else Design(**model.settings["design"])
        self._session = open_session(model.weights["graph"].tobytes()) if "graph" in model.weights else None

    def predict(self, text: str) -> Prediction:
        if self._design:
            return self.predict_tokens(stored_tokens(text, self._design.max_tokens))
        each = [member.predict(text) for member in self._members]
        evidence = ensemble_evidence([np.array([list(one.chances.values())]) for one in each])
        chances = softmax(
            evidence[0] @ self.model.weights["output.weight"].T + self.model.weights["output.bias"]
        )
        return Prediction(self._labelled(chances), next((one.attention for one in each if one.attention), ()))

    def predict_tokens(self, stored: list[str]) -> Prediction:
        """For a single model, from the tokens that `stored_tokens` gives."""
        assert self._design
        tokens = [token for token in stored if is_read(token, self._design)]
        chances, shares = forward(self.model, self._design, tokens, self._session)
        return Prediction(self._labelled(chances), () if shares is None else _word_shares(tokens, shares))

    def _labelled(self, chances: Floats) -> dict[str, float]:
        return dict(zip(self.labels, chances.tolist(), strict=True))


def text_of(message: Message) -> str:
    """What a classifier reads of a message: the sender's own words or, in a bare forward, all of it."""
    return message.text or message.body


def _word_shares(tokens: list[str], shares: Floats) -> tuple[tuple[str, float], ...]:
    """The share of a gap or a line's end goes to the word before it."""
    words = [token for token in tokens if not is_layout(token)]
    totals = np.bincount(np.cumsum([not is_layout(token) for token in tokens]) - 1, shares)
    return () if words == [UNK] else tuple(zip(words, totals.tolist(), strict=True))


def ensemble_evidence(chances: list[NDArray[Any]]) -> Floats:
    """[N, members × classes]: what an ensemble weighs. The floor keeps a forest's zeros from deciding."""
    evidence: Floats = np.log(np.hstack(chances).clip(1e-4))
    return evidence


def load_classifier(name_or_dir: str | Path) -> Classifier:
    """A folder made by `awkwardly lab train`, or the shipped model of that name."""
    folder = find_model(name_or_dir)
    model = load_model(folder, "classifier")
    try:
        count = model.settings["members"] if model.preset == ENSEMBLE else 0
        classifier = Classifier(model, tuple(load_classifier(member_folder(folder, n)) for n in range(count)))
        classifier.predict("")  # settings that do not fit the weights show now, not on somebody's mail
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(folder) from error
    return classifier


def member_folder(ensemble: Path, number: int) -> Path:
    return ensemble / f"member-{number + 1}"


class Output(NamedTuple):
    chances: Floats  # [classes]
    attention: Floats | None = None  # [T], summing to 1


def forward(model: Model, design: Design, tokens: list[str], session: Any = None) -> Output:
    weights = model.weights
    if design.method == "tfidf":
        return _tfidf(weights, inputs.hash_codes(tokens, design), design)
    codes = inputs.word_codes(tokens, model.vocabulary)
    if design.method in ("logistic", "forest"):
        mean = inputs.mean_vector(weights["vectors"], codes)
        return _forest(weights, mean) if design.method == "forest" else _output(weights, mean)
    if design.method == "transformer":
        return _transformer(weights, codes, session)
    x = np.hstack([weights["embed.words.weight"][codes[:, 0]], weights["embed.casings.weight"][codes[:, 1]]])
    if design.method == "cnn":
        return _cnn(weights, np.hstack([x, weights["static"][codes[:, 0]]]), design)
    if design.method == "han":
        places = inputs.places_in_sentences(codes[None, :, 0], inputs.full_stops(model.vocabulary))[0]
        return _han(weights, np.split(x, np.flatnonzero(places == 0)[1:]))
    for layer in range(len(design.hidden)):
        x = _recurrent(weights, f"layers.{layer}", x)
    if design.attention:
        return _output(weights, *_attend(weights, "attend", x))
    return _output(weights, np.hstack([x[-1, : design.hidden[-1]], x[0, design.hidden[-1] :]]))


def _output(weights: Weights, summary: Floats, attention: Floats | None = None) -> Output:
    return Output(softmax(linear(weights, "output", summary)), attention)


def _tfidf(weights: Weights, hashes: Ids, design: Design) -> Output:
    grams, counts = inputs.ngram_counts(hashes, design.ngrams)
    places = np.searchsorted(weights["grams"], grams).clip(max=len(weights["grams"]) - 1)
    values = counts * weights["idf"][places] * (weights["grams"][places] == grams)
    values /= np.linalg.norm(values) or 1
    return Output(one_against_rest(weights["output.weight"][:, places] @ values + weights["output.bias"]))


def _forest(weights: Weights, mean: Floats) -> Output:
    nodes = weights["roots"]  # all trees are walked together; a leaf leads to itself
    while True:
        right = mean[weights["features"][nodes]] > weights["thresholds"][nodes]
        children = weights["children"][nodes, right.astype(np.intp)]
        if (children == nodes).all():
            return Output(weights["shares"][nodes].mean(0))
        nodes = children


def _cnn(weights: Weights, x: Floats, design: Design) -> Output:
    peaks = []
    for number, width in enumerate(design.widths):
        windows = sliding_window_view(np.pad(x, ((0, width - 1), (0, 0))), width, axis=0)  # [T, D, width]
        found = np.tensordot(windows, weights[f"convolutions.{number}.weight"], ((1, 2), (1, 2)))
        peaks.append(found.max(0) + weights[f"convolutions.{number}.bias"])
    return _output(weights, np.hstack(peaks).clip(0))


def _han(weights: Weights, sentences: list[Floats]) -> Output:
    read = [_attend(weights, "attend_words", _recurrent(weights, "words", x)) for x in sentences]
    states = _recurrent(weights, "sentences", np.stack([summary for summary, _ in read]))
    summary, shares = _attend(weights, "attend_sentences", states)
    return _output(
        weights, summary, np.hstack([s * words for s, (_, words) in zip(shares, read, strict=True)])
    )


def _transformer(weights: Weights, codes: Ids, session: Any) -> Output:
    by_window = []
    for start in range(0, len(codes), WINDOW):
        words, casings = codes[None, start : start + WINDOW].transpose(2, 0, 1)  # [1, T] each
        given = {
            "vectors": weights["words.weight"][words],
            "parts": np.full_like(words, start > 0),
            "who": weights["casings.weight"][casings],  # the graph adds this below its first layer
        }
        by_window.append(session.run(None, given)[0][0])
    return _output(weights, *_attend(weights, "attend", np.vstack(by_window)))


def _attend(weights: Weights, name: str, states: Floats) -> tuple[Floats, Floats]:
    keys = np.tanh(linear(weights, f"{name}.project", states))
    shares = softmax(linear(weights, f"{name}.context", keys)[:, 0])
    return shares @ states, shares


def _recurrent(weights: Weights, name: str, x: Floats) -> Floats:
    """[T, D] to [T, H], or to [T, 2H] if the layer also reads backwards."""
    states = _one_way(weights, f"{name}.ways.0", x)
    if f"{name}.ways.1.weight_ih_l0" not in weights:
        return states
    return np.hstack([states, _one_way(weights, f"{name}.ways.1", x[::-1])[::-1]])


def _one_way(weights: Weights, name: str, x: Floats) -> Floats:
    driven = x @ weights[f"{name}.weight_ih_l0"].T + weights[f"{name}.bias_ih_l0"]
    recurrent, bias = weights[f"{name}.weight_hh_l0"], weights[f"{name}.bias_hh_l0"]
    gates, size = recurrent.shape
    states: Floats = np.empty((len(x), size), np.float32)
    state: Floats = np.zeros(size, np.float32)
    cell = state
    for place, given in enumerate(driven):
        carried = recurrent @ state + bias
        if gates == 4 * size:
            state, cell = lstm_cell(given + carried, cell)
        else:  # a GRU (Cho et al. 2014)
            reset, update = sigmoid(given[: 2 * size] + carried[: 2 * size]).reshape(2, size)
            state = update * state + (1 - update) * np.tanh(given[2 * size :] + reset * carried[2 * size :])
        states[place] = state
    return states
