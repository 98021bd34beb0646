"""A text classifier from the lab, run without torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from awkwardly.mail.message import Message
from awkwardly.models.design import Design
from awkwardly.models.folder import Model, damaged, find_model, load_model
from awkwardly.models.forward import forward
from awkwardly.models.inputs import is_read, stored_tokens
from awkwardly.models.layers import Floats, softmax
from awkwardly.models.tokens import is_layout
from awkwardly.models.vocabulary import UNK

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
        chances, shares = forward(self.model, self._design, tokens)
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
