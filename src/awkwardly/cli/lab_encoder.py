"""`awkwardly lab encoder`: train the encoder that suggestions rest on, and measure it."""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from awkwardly.errors import InputError

app = typer.Typer()
encoder = typer.Typer(help="Train and measure the encoder behind suggestions.", no_args_is_help=True)
app.add_typer(encoder, name="encoder")

Data = Annotated[Path, typer.Option(envvar="AWKWARDLY_DATA", help="The folder of outside corpora.")]
Corpus = Annotated[Path, typer.Option(help="The project's own training text.")]


@encoder.command()
def train(
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    data: Data,
    preset: Annotated[str, typer.Argument(help="english or multilingual.")] = "english",
    teacher: Annotated[
        Path | None, typer.Option(help="An English encoder folder to learn from; else the shipped one.")
    ] = None,
    corpus: Corpus = Path("corpus"),
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a part of the recipe.")
    ] = None,
) -> None:
    """Train an encoder. A run that was cut short goes on from the folder OUT.work."""
    from awkwardly.encoder.model import STARTER
    from awkwardly.lab.encoder.recipe import PRESETS, train_encoder
    from awkwardly.lab.encoder.sources import Sources
    from awkwardly.lab.overrides import override

    if preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}: give {' or '.join(PRESETS)}")
    recipe, steps = PRESETS[preset]
    work = out.resolve().with_name(f"{out.resolve().name}.work")
    train_encoder(
        Sources(data, corpus), teacher or STARTER, out, work, override(recipe, overrides or []), steps
    )
    shutil.rmtree(work)


@encoder.command()
def evaluate(
    data: Data,
    folder: Annotated[Path | None, typer.Argument(help="An encoder folder; else the shipped ones.")] = None,
    corpus: Corpus = Path("corpus"),
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a threshold of selection.")
    ] = None,
) -> None:
    """Print the figures on the messages that training holds out, as JSON."""
    from awkwardly.lab.encoder.evaluation import figures, open_encoder
    from awkwardly.lab.encoder.sources import Sources
    from awkwardly.lab.overrides import override
    from awkwardly.replies.selection import Thresholds

    thresholds = override(Thresholds(), overrides or [])
    print(json.dumps(figures(Sources(data, corpus), open_encoder(folder) if folder else None, thresholds)))
