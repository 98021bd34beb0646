"""A trained model on disk: a manifest that describes it, its weights and its vocabulary."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from awkwardly import starter
from awkwardly.errors import ModelError
from awkwardly.research.tokens import Vocabulary

FORMAT = 1
MANIFEST, WEIGHTS, VOCABULARY = "model.json", "weights.safetensors", "vocabulary.json"
SHIPPED = Path(starter.__file__).parent

Kind = Literal["classifier", "seq2seq"]
Weights = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Model:
    kind: Kind
    preset: str
    settings: Mapping[str, Any]  # what running it needs
    vocabulary: Vocabulary
    weights: Weights
    training: Mapping[str, Any] = field(default_factory=dict)  # how it was made, and how well it did


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    """A kill leaves the old file or the new one, never a part. What holds mail is `private` to its owner."""
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        partial.touch(0o600 if private else 0o666)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}; choose another folder") from error


def prepare_folder(folder: Path) -> None:
    """Fail before hours of training, not after them, if the folder cannot be written.

    A new folder is its owner's alone, since a vocabulary learned from mail holds names.
    """
    is_new = not folder.exists()
    write_atomically(probe := folder / ".writable", b"")
    probe.unlink()
    if is_new:
        folder.chmod(0o700)


def save_model(model: Model, folder: Path) -> None:
    files = {
        WEIGHTS: safetensors.numpy.save({name: np.ascontiguousarray(w) for name, w in model.weights.items()}),
        VOCABULARY: json.dumps(model.vocabulary.words, separators=(",", ":")).encode(),
    }
    manifest = {
        "format": FORMAT,
        "kind": model.kind,
        "preset": model.preset,
        "settings": model.settings,
        "crc32": {name: zlib.crc32(content) for name, content in files.items()},
        "training": model.training,
    }
    for name, content in (files | {MANIFEST: json.dumps(manifest, indent=1).encode() + b"\n"}).items():
        write_atomically(folder / name, content)


def find_model(name_or_dir: str | Path) -> Path:
    """The folder of that path, or else of the shipped model of that name."""
    if (Path(name_or_dir) / MANIFEST).is_file():
        return Path(name_or_dir)
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{VOCABULARY}"))
    if str(name_or_dir) in shipped:
        return SHIPPED / name_or_dir
    raise ModelError(
        f"no model at {str(name_or_dir)!r}: give a folder made by 'awkwardly lab train'"
        + (f", or one of {', '.join(shipped)}" if shipped else "")
    )


def read_manifest(folder: Path, kind: Kind | None = None) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"{folder} has model format {manifest['format']}, and this version reads up to {FORMAT}: "
                "upgrade Awkwardly"
            )
        if kind not in (None, manifest["kind"]):
            raise ModelError(f"{folder} holds a {manifest['kind']} model: this job needs a {kind} model")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder / MANIFEST) from error
    return manifest


def load_model(name_or_dir: str | Path, kind: Kind) -> Model:
    folder = find_model(name_or_dir)
    manifest = read_manifest(folder, kind)

    def checked(name: str) -> bytes:
        path = folder / name
        if path.is_file() and zlib.crc32(content := path.read_bytes()) == manifest["crc32"][name]:
            return content
        raise damaged(path)

    try:
        vocabulary = Vocabulary(json.loads(checked(VOCABULARY)))
        weights = safetensors.numpy.load(checked(WEIGHTS))
        return Model(
            kind, manifest["preset"], manifest["settings"], vocabulary, weights, manifest["training"]
        )
    except (OSError, KeyError, TypeError) as error:
        raise damaged(folder) from error


def damaged(path: str | Path) -> ModelError:
    return ModelError(
        f"{path} is missing, unreadable or damaged: copy the model's folder again, or retrain it"
    )
