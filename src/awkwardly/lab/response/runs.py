"""Finished runs: their figures and held-out predictions, and ensembles of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from awkwardly.errors import InputError
from awkwardly.lab import plots
from awkwardly.lab.tables import markdown_table
from awkwardly.mail.text import one_line
from awkwardly.research import folder as folders
from awkwardly.research import metrics
from awkwardly.research.classifier import ENSEMBLE, ensemble_evidence, member_folder
from awkwardly.research.inputs import Ids
from awkwardly.research.layers import Floats
from awkwardly.research.tokens import Vocabulary

PREDICTIONS = "predictions.safetensors"
_PARTS = ("development", "test")


class Held(NamedTuple):
    """A part that was held out of training."""

    examples: Ids
    truth: Ids
    chances: Floats  # [N, classes]


@dataclass(frozen=True, slots=True)
class Run:
    folder: Path
    preset: str
    labels: list[str]
    training: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        epochs = self.training["history"].get("epochs")
        described: dict[str, Any] = {
            "run": str(self.folder),
            "preset": self.preset,
            "split": self.training["split"],
        }
        described["labels"] = self.labels
        return described | {"epochs": epochs[-1]["epoch"] if epochs else None} | dict(self.training["test"])


def figures(truth: Ids, chances: Floats) -> dict[str, Any]:
    """AUC is each class's against the rest, weighted by its size like the other figures."""
    classes = chances.shape[1]
    matrix = metrics.confusion(truth, chances.argmax(1), classes)
    areas = [metrics.auc(truth == number, chances[:, number]) for number in range(classes)]
    auc = float(np.average([area or 0 for area in areas], weights=matrix.sum(1)))
    return asdict(metrics.weighted_scores(matrix)) | {
        "auc": None if areas == [None] * classes else auc,
        "auc_by_label": areas,
        "loss": metrics.log_loss(truth, chances),
        "confusion": matrix.tolist(),
    }


def save_run(model: folders.Model, development: Held, test: Held, out: Path) -> Run:
    parts = dict(zip(_PARTS, (development, test), strict=True))
    training = dict(model.training) | {
        name: figures(held.truth, held.chances) for name, held in parts.items()
    }
    arrays = {
        f"{name}.{field}": np.ascontiguousarray(array)
        for name, held in parts.items()
        for field, array in held._asdict().items()
    }
    folders.save_model(replace(model, training=training), out)
    folders.write_atomically(out / PREDICTIONS, safetensors.numpy.save(arrays))
    labels = model.settings["labels"]
    plots.plot_confusions({model.preset: training["test"]["confusion"]}, labels, out / "confusion.png")
    (out / "losses.png").unlink(missing_ok=True)  # an earlier run's
    if training["history"]:
        plots.plot_losses({model.preset: training["history"]}, out / "losses.png")
    return Run(out, model.preset, labels, training)


def read_run(name_or_dir: str | Path) -> Run:
    folder = folders.find_model(name_or_dir)
    manifest = folders.read_manifest(folder, "classifier")
    try:
        run = Run(Path(name_or_dir), manifest["preset"], manifest["settings"]["labels"], manifest["training"])
        run.summary()
    except (KeyError, TypeError) as error:
        raise folders.damaged(folder / folders.MANIFEST) from error
    return run


def read_held(run: Run, part: str) -> Held:
    try:
        arrays = safetensors.numpy.load_file(run.folder / PREDICTIONS)
        return Held(*(arrays[f"{part}.{field}"] for field in Held._fields))
    except (OSError, SafetensorError, KeyError) as error:
        raise folders.damaged(run.folder / PREDICTIONS) from error


def at_share(run: Run, label: str, share: float) -> Run:
    """The run's test figures if that label had that share of the data.

    Test examples are dropped at random until it has, and the chances follow by Bayes' rule.
    """
    if label not in run.labels or not 0 < share < 1:
        raise InputError(f"give --share one of {', '.join(run.labels)}, and then a number between 0 and 1")
    _, truth, chances = read_held(run, "test")
    number = run.labels.index(label)
    if not 0 < (present := np.mean(truth == number)) < 1:
        raise InputError(f"all or none of the test part of {run.folder} is {label!r}: leave out --share")
    factors = np.where(np.arange(len(run.labels)) == number, share / present, (1 - share) / (1 - present))
    kept = np.random.default_rng(0).random(len(truth)) < (factors / factors.max())[truth]
    shifted = chances[kept] * factors
    test = figures(truth[kept], shifted / shifted.sum(1, keepdims=True))
    return replace(run, training=run.training | {"test": test})


def combine(runs: Sequence[Run], out: Path) -> Run:
    """An ensemble, whose weights for its members' log-chances are fitted on the development part."""
    from awkwardly.lab.response.baselines import fit_linear

    first = runs[0]
    for run in runs:
        if run.preset == ENSEMBLE or run.folder.resolve() == out.resolve():
            raise InputError(f"{run.folder} is an ensemble, or is --out: give single runs and a new folder")
        if run.training["held_out"] != first.training["held_out"]:
            raise InputError(
                f"{run.folder} and {first.folder} differ in data or split: train them on the same"
            )
    development, test = ([read_held(run, part) for run in runs] for part in _PARTS)
    if len(np.unique(development[0].truth)) < len(first.labels):
        raise InputError(
            f"a label is missing from the development part of {first.folder}: train on more data"
        )
    members = [folders.load_model(run.folder, "classifier") for run in runs]
    evidence = [ensemble_evidence([held.chances for held in part]) for part in (development, test)]
    blend, weights = fit_linear(evidence[0], development[0].truth, l2=1)
    held = [
        p[0]._replace(chances=blend.predict_proba(e))
        for p, e in zip((development, test), evidence, strict=True)
    ]
    folders.prepare_folder(out)
    for number, member in enumerate(members):
        folders.save_model(member, member_folder(out, number))
    training = {name: first.training[name] for name in ("split", "examples", "held_out")}
    training["history"] = {}
    settings = {"labels": first.labels, "members": len(runs)}
    model = folders.Model("classifier", ENSEMBLE, settings, Vocabulary(()), weights, training)
    return save_run(model, held[0], held[1], out)


def table(runs: Sequence[Run]) -> str:
    """The test figures, a run a row."""
    rows = [["run", "preset", "split", "epochs", "accuracy", "precision", "recall", "F1", "AUC"]]
    for each in (run.summary() for run in runs):
        names = [one_line(each[name]) for name in ("run", "preset", "split")]
        shares = [f"{100 * each[name]:.1f}" for name in ("accuracy", "precision", "recall", "f1")]
        epochs = "" if each["epochs"] is None else f"{each['epochs']:.3g}"
        rows.append([*names, epochs, *shares, "" if each["auc"] is None else f"{each['auc']:.3f}"])
    return markdown_table(rows)
