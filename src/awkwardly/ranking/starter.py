"""The model that ships: trained on many mailboxes, and the same for everyone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from awkwardly.encoder.reading import Reading
from awkwardly.encoder.runtime import open_session
from awkwardly.errors import ModelError
from awkwardly.ranking.features import NAMES, Floats, TermMatrix, Terms
from awkwardly.starter import FOLDER

FORMAT = 1
SHIPPED = FOLDER / "triage"
MANIFEST, WEIGHTS, TREES = "model.json", "weights.safetensors", "trees.onnx"
# The training mail is older than the headers that mark machine mail, so their weight is set, not learned.
MACHINE_LOG_ODDS = -2.5
_MACHINE = NAMES.index("machine")


class Cues(NamedTuple):
    """What the encoder read in a message. It runs on mail that is being judged, never in bulk."""

    needs: float
    machine: float
    sensitive: float
    answered: float
    forwarded: float
    fits: float

    @classmethod
    def of(cls, reading: Reading) -> "Cues":
        return cls(*(getattr(reading, name) for name in cls._fields))


# `sensitive` gets no weight, because the office mail used in training would teach that sad news goes unanswered.
_WEIGHED_CUES = [place for place, name in enumerate(Cues._fields) if name != "sensitive"]


def logit(chances: Any) -> Floats:
    clipped = np.clip(np.asarray(chances, np.float32), 1e-4, 1 - 1e-4)
    odds: Floats = np.log(clipped / (1 - clipped))
    return odds


def squash(features: Floats) -> Floats:
    return np.sign(features) * np.log1p(np.abs(features))


def wording_of(weights: Floats, terms: Sequence[Terms]) -> Floats:
    matrix = TermMatrix(terms)
    return np.stack([matrix.times(column) for column in weights], axis=1)


def cue_inputs(prior: Floats, cues: Floats) -> Floats:
    return np.column_stack([np.ones(len(cues), np.float32), prior, logit(cues[:, _WEIGHED_CUES])])


@dataclass(frozen=True)
class Starter:
    """Every method takes a row a message, and gives two columns of log-odds: reply and forward."""

    folder: Path

    @cached_property
    def version(self) -> str:
        manifest = json.loads((self.folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT or manifest["features"] != list(NAMES):
            raise ModelError(f"{self.folder} was trained for another version of Awkwardly; install it again")
        return str(manifest["version"])

    @cached_property
    def weights(self) -> dict[str, Floats]:
        """`terms`, `cues`; of each feature its `typical` value, and the `centre` and `spread` of its squashed one."""
        return load_file(self.folder / WEIGHTS)

    def wording(self, terms: Sequence[Terms]) -> Floats:
        return wording_of(self.weights["terms"], terms)

    def prior(self, features: Floats, wording: Floats) -> Floats:
        scores: Floats = self.trees.run(None, {"rows": np.hstack([features, wording])})[0]
        return scores + features[:, _MACHINE, None] * np.float32(MACHINE_LOG_ODDS)

    def cue_shift(self, prior: Floats, cues: Floats) -> Floats:
        return cue_inputs(prior, cues) @ self.weights["cues"] - prior

    def standardised(self, features: Floats) -> Floats:
        return np.clip((squash(features) - self.weights["centre"]) / self.weights["spread"], -3, 3)

    @cached_property
    def trees(self) -> Any:
        return open_session(self.folder / TREES)


@cache
def shipped_starter() -> Starter:
    return Starter(SHIPPED)
