"""The report's two models, at sizes that two cores can train."""

from dataclasses import dataclass

from awkwardly.errors import InputError
from awkwardly.lab.training import Schedule

MOST_WORDS = 100_000
STORAGE = ("float32", "float16", "int8")


@dataclass(frozen=True, slots=True)
class Preset:
    attention: bool
    vocabulary: int
    dropout: float
    schedule: Schedule
    hidden: int = 256
    word_size: int = 256  # of the built-in vectors; a file of vectors brings its own
    # The share of messages hidden in training, from which the model learns what is said to just anything.
    blank: float = 0.0
    persona: bool = False
    contexts: int = 20_000  # messages kept with the model, among which similar inputs are found
    context_uses: int = 1  # how often training must hold a message for it to be kept
    storage: str = "float16"

    def __post_init__(self) -> None:
        limits = {
            "vocabulary": (1, MOST_WORDS),
            "hidden": (2, 4096),
            "dropout": (0, 0.9),
            "blank": (0, 0.9),
            "contexts": (0, 1_000_000),
        }
        for name, (least, most) in limits.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise InputError(f"{name} is {value}: give a number from {least} to {most}")
        if self.hidden % 2:
            raise InputError(f"hidden is {self.hidden}: give an even number, half for each direction")
        if self.storage not in STORAGE:
            raise InputError(f"storage is {self.storage!r}: use {', '.join(STORAGE)}")
        if self.persona and not self.attention:
            raise InputError("the baseline has no persona: use the preset seq2seq-attention")


_SCHEDULE = Schedule(
    epochs=8,
    seconds=7000,
    batch_size=256,
    rate=0.003,
    final_rate=0.0001,
    warmup=0.03,
    weight_decay=0.05,
    clip=1.0,
)
PRESETS = {
    "seq2seq": Preset(attention=False, vocabulary=6000, dropout=0.5, schedule=_SCHEDULE),
    "seq2seq-attention": Preset(attention=True, vocabulary=8000, dropout=0.2, schedule=_SCHEDULE, blank=0.08),
}
