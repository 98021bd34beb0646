"""The one training loop. A task brings its network, a loss for a batch of example numbers, and a score."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from torch import Tensor, nn

from awkwardly.errors import InputError
from awkwardly.lab.checkpoints import Checkpoint, copy_weights

_LOG_SECONDS = 30

CHECKPOINT = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 60.0
_POOL = (
    50  # batches that are sorted by length together: enough to spare padding, too few to fix their members
)
_CURVE_POINTS = 20  # of the training loss, in each epoch

Batch = NDArray[np.intp]


@contextmanager
def progress_bar() -> Iterator[Callable[[float, float, str, bool], None]]:
    """Gives `show(share done, seconds spent, note, whether the line stays)`."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    task = bar.add_task("", total=1)
    logged = time.monotonic()

    def show(done: float, seconds: float, note: str, stays: bool) -> None:
        nonlocal logged
        done = min(done, 1)
        line = f"{done:4.0%} {note}, {timedelta(seconds=round(seconds * (1 - done) / done))} left"
        bar.update(task, completed=done, description=line)
        if stays or (not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS):
            console.print(line)
            logged = time.monotonic()

    if console.is_terminal:
        with bar:
            yield show
    else:
        yield show


@dataclass(frozen=True, slots=True)
class Schedule:
    epochs: int = 15
    batch_size: int = 32
    rate: float = 0.001
    final_rate: float | None = None  # the rate falls linearly to this; None keeps it level
    warmup: float = 0.0  # the share of the run over which it first rises from zero
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0  # decoupled (AdamW), on matrices only
    clip: float | None = None  # the greatest norm of the gradient
    patience: int | None = None  # stop after this many epochs without a better score
    seconds: float | None = None  # a time limit; the rate then reaches its final value by that time
    similar_lengths: bool = True
    bf16: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "rate", "clip", "patience", "seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}: give a number above 0")
        for name in ("final_rate", "weight_decay", "seed"):
            if not 0 <= (value := getattr(self, name) or 0) < 2**32:
                raise InputError(f"{name} is {value}: give a number from 0 to 2^32")
        if len(self.betas) != 2 or not all(0 <= share < 1 for share in (self.warmup, *self.betas)):
            raise InputError(f"warmup is {self.warmup} and the two betas {self.betas}: keep each in [0, 1)")

    def rate_at(self, done: float) -> float:
        """The rate when this share of the run is done."""
        if done < self.warmup:
            return self.rate * done / self.warmup
        final = self.rate if self.final_rate is None else self.final_rate
        return self.rate + (final - self.rate) * (min(done, 1) - self.warmup) / (1 - self.warmup)


@dataclass(slots=True)
class History:
    """How far a run has come. `dataclasses.asdict` makes it fit for JSON."""

    steps: int = 0
    seconds: float = 0.0
    losses: list[list[float]] = field(default_factory=list)  # pairs of epochs done and mean training loss
    epochs: list[dict[str, float]] = field(default_factory=list)  # "epoch", and its development figures
    best: int = 0  # the place in `epochs` of the weights that were kept
    stopped: str = ""  # by "epochs", "patience" or "time"


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def batches(lengths: ArrayLike, size: int, random: np.random.Generator | None = None) -> list[Batch]:
    """Example numbers in batches of similar length: shuffled if `random` is given, else shortest first."""
    lengths = np.asarray(lengths)
    order = random.permutation(len(lengths)) if random else np.arange(len(lengths))
    pools = _cut(order, size * _POOL) if random else [order]
    found = [batch for pool in pools for batch in _cut(pool[lengths[pool].argsort(kind="stable")], size)]
    return [found[place] for place in random.permutation(len(found))] if random else found


def _cut(order: Batch, size: int) -> list[Batch]:
    return [order[start : start + size] for start in range(0, len(order), size)]


def train(
    network: nn.Module,
    loss: Callable[[Batch], Tensor],
    lengths: ArrayLike,
    schedule: Schedule,
    evaluate: Callable[[], Mapping[str, float]] | None = None,
    checkpoint: Path | None = None,
    identity: object = "",
) -> History:
    """Train, and leave the network in evaluation mode with the weights of its best epoch.

    Call `torch.manual_seed` before building the network, and move it to `best_device()`. `lengths` has each
    training example's length. `evaluate` gives figures on the development set, among them "score", of which
    more is better; without it the last weights are kept. A run goes on from `checkpoint` if that exists and
    the schedule, lengths, shapes and `repr(identity)` are the same. Delete it once the model is saved.
    """
    lengths = np.asarray(lengths, np.int64)
    if not len(lengths):
        raise InputError("there is no example to train on: give more data")
    torch.manual_seed(schedule.seed)
    device = next(network.parameters()).device
    optimizer = _optimizer(network, schedule)
    digest = _digest(network, lengths, schedule, identity)
    store = Checkpoint(checkpoint, digest, network, optimizer, device) if checkpoint else None
    position, best = store.restore() if store and store.path.exists() else ({}, {})
    history = History(**position)
    per_epoch = math.ceil(len(lengths) / schedule.batch_size)
    saved = time.monotonic()
    started = saved - history.seconds
    recent: list[Tensor] = []  # left on the device, since reading a loss makes a GPU wait

    def done(steps: float) -> float:
        return max(steps / (per_epoch * schedule.epochs), history.seconds / (schedule.seconds or math.inf))

    with progress_bar() as show:
        while not history.stopped:
            network.train()
            epoch, first = divmod(history.steps, per_epoch)
            for place, batch in enumerate(_epoch(lengths, schedule, epoch)[first:], first + 1):
                with torch.autocast(device.type, torch.bfloat16, enabled=schedule.bf16):
                    value = loss(batch)
                _step(network, optimizer, value, schedule.rate_at(done(history.steps + 0.5)), schedule.clip)
                recent.append(value.detach())
                history.steps += 1
                history.seconds = time.monotonic() - started
                last = place == per_epoch or done(0) >= 1
                if last or place % math.ceil(per_epoch / _CURVE_POINTS) == 0:
                    history.losses.append([round(history.steps / per_epoch, 3), _mean_loss(recent)])
                    recent.clear()
                note = f", loss {history.losses[-1][1]:.3f}" if history.losses else ""
                show(
                    done(history.steps), history.seconds, f"epoch {epoch + 1}/{schedule.epochs}{note}", False
                )
                if last:
                    break
                if store and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    store.save(asdict(history), best)
                    saved = time.monotonic()
            network.eval()
            with torch.no_grad():
                figures = {name: float(value) for name, value in (evaluate() if evaluate else {}).items()}
            history.epochs.append({"epoch": round(history.steps / per_epoch, 3), **figures})
            if not best or not figures or figures["score"] > history.epochs[history.best]["score"]:
                history.best, best = len(history.epochs) - 1, copy_weights(network)
            history.stopped = _reason_to_stop(history, schedule, per_epoch)
            note = "".join(f", {name} {value:.4g}" for name, value in figures.items())
            show(done(history.steps), history.seconds, f"epoch {epoch + 1}/{schedule.epochs}{note}", True)
            if store:
                store.save(asdict(history), best)
    network.load_state_dict(best)
    network.eval()
    return history


def _epoch(lengths: NDArray[np.int64], schedule: Schedule, epoch: int) -> list[Batch]:
    random = np.random.default_rng([schedule.seed, epoch])
    return batches(lengths if schedule.similar_lengths else lengths * 0, schedule.batch_size, random)


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in trained if weight.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [weight for weight in trained if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, schedule.rate, schedule.betas, fused=True)


def _step(
    network: nn.Module, optimizer: torch.optim.Optimizer, loss: Tensor, rate: float, clip: float | None
) -> None:
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    if clip:
        nn.utils.clip_grad_norm_(network.parameters(), clip)
    for group in optimizer.param_groups:
        group["lr"] = rate
    optimizer.step()


def _mean_loss(losses: list[Tensor]) -> float:
    mean = torch.stack(losses).float().mean().item()
    if not math.isfinite(mean):
        raise InputError(f"the training loss became {mean}: lower the rate, or clip the gradient")
    return round(mean, 4)


def _reason_to_stop(history: History, schedule: Schedule, per_epoch: int) -> str:
    if history.steps >= schedule.epochs * per_epoch:
        return "epochs"
    if history.seconds >= (schedule.seconds or math.inf):
        return "time"
    return "patience" if len(history.epochs) - 1 - history.best >= (schedule.patience or math.inf) else ""


def _digest(network: nn.Module, lengths: NDArray[np.int64], schedule: Schedule, identity: object) -> str:
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    described = repr((shapes, replace(schedule, seconds=None), identity))
    return hashlib.sha256(described.encode() + lengths.tobytes()).hexdigest()
