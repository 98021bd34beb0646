"""The one recipe from which both encoders come: a start, and steps that each learn from a mixture of sources."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch

from awkwardly.encoder.model import SETTINGS, Encoder
from awkwardly.lab.encoder.export import export
from awkwardly.lab.encoder.fitting import fit, lessons_of
from awkwardly.lab.encoder.sources import Sources, mixture
from awkwardly.lab.encoder.starts import Trainee, from_folder, from_pretrained, with_intents
from awkwardly.lab.encoder.vocabulary import keep_common_pieces
from awkwardly.lab.training import CHECKPOINT, Schedule
from awkwardly.replies.reply_set import load_reply_set

LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "pl", "ru", "ja", "zh")


@dataclass(frozen=True, slots=True)
class Recipe:
    base: str = ""  # a Hugging Face name or folder; with none, training starts from the teacher's weights
    frozen: int = 0  # of the base's layers
    pieces: int | None = None  # of the base's word pieces to keep; None keeps all
    rate: float = 3e-4
    batch: int = 32
    share: float = 1.0  # multiplies the passes over every source
    bf16: bool = False  # three times as fast on a CPU that has bfloat16, and far slower on one that lacks it
    seed: int = 0


class Step(NamedTuple):
    passes: Mapping[str, float]  # over each source
    pace: float = 1.0  # multiplies the recipe's rate
    kept: float = 0.0  # the share of the step before in the resulting weights, which softens this one's bias


_SCHEDULE = Schedule(epochs=1, final_rate=0.0, warmup=0.05, weight_decay=0.01, clip=1.0)
# Real office mail comes first, and present-day mail last, since that is what users get.
_ENGLISH = (
    Step({"enron-1": 2, "enron-2": 2.5, "enron-1-effects": 1.5, "enron-2-effects": 1.5, "answered": 2,
          "list-replies": 0.7, "parakweet": 1, "messages": 1}),
    Step({"threads": 4, "threads-effects": 4, "follow-ups": 3, "addressing": 1, "lists": 2, "lists-effects": 1,
          "enron-1": 1.2, "enron-2": 1.5, "enron-1-effects": 1, "enron-2-effects": 1, "answered": 1.2,
          "list-replies": 1, "messages": 1.5, "parakweet": 0.3}),
    Step({"lines": 1.3, "threads": 1.2, "threads-effects": 1, "follow-ups": 1, "plain-follow-ups": 2.5,
          "addressing": 0.3, "lists": 0.6, "enron-1": 1, "enron-2": 1, "enron-1-effects": 0.5,
          "answered": 1.3, "list-replies": 1, "messages": 1, "close-calls": 3}, pace=0.6, kept=0.5),
    Step({"everyday": 3, "answers-follow-ups": 3, "close-calls": 2, "lines": 0.8, "threads": 1.2,
          "threads-effects": 0.8, "follow-ups": 0.6, "plain-follow-ups": 1, "addressing": 0.3, "lists": 0.8,
          "enron-1": 1, "enron-2": 1.2, "enron-1-effects": 0.5, "answered": 1.3, "list-replies": 0.8,
          "messages": 1}, pace=0.6, kept=0.35),
)  # fmt: skip
_MULTILINGUAL = (
    Step({"messages": 1.5, "parakweet": 0.5, "enron-1": 0.6, "enron-1-effects": 0.4, "answered": 0.5}),
    Step({"foreign": 4, "foreign-effects": 3, "foreign-follow-ups": 2, "threads": 2, "threads-effects": 1.5,
          "follow-ups": 1, "addressing": 0.4, "enron-1": 0.2, "lists": 0.1, "list-replies": 0.1,
          "messages": 0.6, "close-calls": 1.5}),
)  # fmt: skip
PRESETS = {
    "english": (Recipe(), _ENGLISH),
    "multilingual": (
        Recipe("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 6, 54_000, rate=2e-4),
        _MULTILINGUAL,
    ),
}


def train_encoder(
    sources: Sources, teacher: Path, out: Path, work: Path, recipe: Recipe, steps: Sequence[Step]
) -> None:
    """Write an encoder folder to `out`. A run that was cut short goes on from what it left in `work`."""
    acts = {act: [each.name for each in intents] for act, intents in load_reply_set().acts.items()}
    export(with_intents(from_folder(teacher), acts), work / "teacher", {})
    folders = [work / f"step-{number}" for number in range(1, len(steps) + 1)]
    for number, (folder, (passes, pace, kept)) in enumerate(zip(folders, steps, strict=True), 1):
        if (folder / SETTINGS).exists():
            continue
        torch.manual_seed(recipe.seed)
        trainee = from_folder(folders[number - 2]) if number > 1 else _start(recipe, work / "teacher")
        scaled = {name: recipe.share * count for name, count in passes.items()}
        lessons = lessons_of(
            mixture(sources, scaled, recipe.seed + number), trainee, Encoder(work / "teacher")
        )
        schedule = replace(
            _SCHEDULE, batch_size=recipe.batch, rate=pace * recipe.rate, bf16=recipe.bf16, seed=recipe.seed
        )
        fit(trainee, lessons, schedule, work / CHECKPOINT)
        if kept:
            _blend(trainee, from_folder(folders[number - 2]), kept)
        export(trainee, folder, asdict(recipe) | {"steps": steps[:number]})
        (work / CHECKPOINT).unlink()
    export(from_folder(folders[-1]), out, asdict(recipe) | {"steps": steps})


def _blend(trainee: Trainee, earlier: Trainee, share: float) -> None:
    weights = trainee.network.cpu().state_dict()
    trainee.network.load_state_dict(
        {name: weights[name].lerp(each, share) for name, each in earlier.network.state_dict().items()}
    )


def _start(recipe: Recipe, teacher: Path) -> Trainee:
    trainee = from_folder(teacher)
    if recipe.base:
        trainee = from_pretrained(recipe.base, trainee.network.heads, recipe.frozen)
    return keep_common_pieces(trainee, LANGUAGES, recipe.pieces) if recipe.pieces else trainee
