"""The report's models with the report's settings, and tuned ones."""

from dataclasses import dataclass, replace
from typing import Literal

from awkwardly.errors import InputError
from awkwardly.lab.training import Schedule
from awkwardly.research.design import Design

_REPORT = Schedule(epochs=15, batch_size=32, rate=0.01, final_rate=0.001, betas=(0.9, 0.99), patience=3)
_TUNED = replace(_REPORT, epochs=6, batch_size=128, rate=0.004, final_rate=0.0, warmup=0.03, clip=1.0)


@dataclass(frozen=True, slots=True)
class Preset:
    design: Design
    schedule: Schedule = _REPORT
    keep: Literal["f1", "loss"] = "f1"  # the development figure that picks the epoch to keep
    split_seed: int = 0  # apart from the schedule's seed, so that runs with different seeds can be combined
    merge_copies: bool = False  # an epoch reads equal examples once, and weighs them by their number
    base: str = "google/bert_uncased_L-2_H-128_A-2"  # the BERT that a transformer starts from
    layers: int = 12  # the most of its layers that are kept

    def __post_init__(self) -> None:
        if self.keep not in ("f1", "loss"):
            raise InputError(f"keep is {self.keep!r}: give f1 or loss")
        if self.split_seed < 0:
            raise InputError(f"split_seed is {self.split_seed}: give a number from 0 up")
        if self.layers < 1:
            raise InputError(f"layers is {self.layers}: give a number above 0")


_ATTENTION = Design("lstm", hidden=(50, 50), attention=100)
_TUNED_ATTENTION = replace(
    _ATTENTION,
    vocabulary=50_000,
    layout=True,
    hidden=(128,),
    bidirectional=True,
    dropout=0.1,
    state_dropout=0,
)
PRESETS = {
    "logistic": Preset(Design("logistic")),
    "forest": Preset(Design("forest")),
    "lstm": Preset(Design("lstm", hidden=(100, 80))),
    "cnn": Preset(Design("cnn", dropout=0.5)),
    "lstm-attention": Preset(_ATTENTION),
    "han": Preset(
        Design("han", bidirectional=True, attention=100, dropout=0.2, state_dropout=0),
        replace(_TUNED, batch_size=64),  # the sizes and the batch of Yang et al.
    ),
    "lstm-attention-tuned": Preset(_TUNED_ATTENTION, _TUNED),
    "cnn-tuned": Preset(
        Design("cnn", vocabulary=50_000, layout=True, dropout=0.3), replace(_TUNED, rate=0.002)
    ),
    "transformer": Preset(
        Design("transformer", vocabulary=50_000, layout=True, attention=100, dropout=0),
        replace(_TUNED, epochs=3, batch_size=64, rate=0.001),
        merge_copies=True,
    ),
    "tfidf": Preset(Design("tfidf", l2=0.1)),
    "tfidf-layout": Preset(Design("tfidf", layout=True, ngrams=3, l2=0.03)),
}
