"""Plots, as small PNG files."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from awkwardly.research.folder import write_atomically


def literal(text: str) -> str:
    """For Matplotlib, which would read a label such as "$5_$9" as a formula."""
    return text.replace("$", r"\$")


@contextmanager
def panels(path: Path, count: int) -> Iterator[list[Axes]]:
    """Axes side by side, saved on leaving."""
    sheet = Figure(figsize=(4.6 * count + 0.6, 3.6), dpi=90, layout="constrained")
    yield list(sheet.subplots(1, count, squeeze=False)[0])
    sheet.savefig(image := io.BytesIO(), format="png")
    write_atomically(path, image.getvalue())


@contextmanager
def figure(path: Path) -> Iterator[Axes]:
    with panels(path, 1) as (axes,):
        yield axes


def plot_losses(histories: Mapping[str, Mapping[str, Any]], path: Path) -> None:
    """Each run's training loss and development score, from `asdict` of its History."""
    with panels(path, 2) as (losses, scores):
        for name, history in histories.items():
            (line,) = losses.plot(*zip(*history["losses"], strict=True), label=literal(name), linewidth=1)
            points = [(epoch["epoch"], epoch["score"]) for epoch in history["epochs"] if "score" in epoch]
            if points:
                scores.plot(*zip(*points, strict=True), marker=".", color=line.get_color())
        losses.set(xlabel="epoch", title="training loss")
        scores.set(xlabel="epoch", title="development score")
        losses.legend(fontsize="x-small")


def plot_confusions(matrices: Mapping[str, ArrayLike], labels: Sequence[str], path: Path) -> None:
    with panels(path, len(matrices)) as each:
        for axes, (name, matrix) in zip(each, matrices.items(), strict=True):
            counts = np.asarray(matrix)
            shares = counts / counts.sum(1, keepdims=True).clip(1)
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1.6)
            for (row, column), count in np.ndenumerate(counts):
                axes.text(column, row, f"{count:,}", ha="center", va="center")
            axes.set_xticks(range(len(labels)), map(literal, labels))
            axes.set_yticks(range(len(labels)), map(literal, labels))
            axes.set(xlabel="predicted", ylabel="true", title=name)
