import json

import pytest

pytest.importorskip("torch")

from awkwardly.cli.lab_dialogue import train_dialogue

COLOURS = ["red", "green", "blue", "black"]
TOY = [
    (f"Is the {thing} {colour}?", f"{colour.title()}, yes.") for colour in COLOURS for thing in ("car", "hat")
]
TOY += [("Thanks for the lift!", "No problem."), ("I passed my test.", "Well done!")]
SMALL = ["hidden=32", "word_size=32", "dropout=0", "rate=0.015", "storage=float32"]


@pytest.fixture(scope="session")
def toy():
    return TOY


@pytest.fixture(scope="session")
def train_toy(tmp_path_factory):
    def train(preset, rows, *settings, epochs=6):
        folder = tmp_path_factory.mktemp(preset)
        (folder / "toy.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        train_dialogue(preset, [folder / "toy.jsonl"], folder / "model", epochs, None, [*SMALL, *settings])
        return folder / "model"

    return train


@pytest.fixture(scope="session", params=["seq2seq", "seq2seq-attention"])
def toy_model(request, train_toy):
    return train_toy(request.param, [{"turns": pair} for pair in TOY] * 14)
