"""`awkwardly lab encoder`: train the encoder that suggestions rest on, and measure it."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
encoder = typer.Typer(help="Train and measure the encoder behind suggestions.", no_args_is_help=True)
app.add_typer(encoder, name="encoder")

Data = Annotated[Path, typer.Option(envvar="AWKWARDLY_DATA", help="The folder of outside corpora.")]
Corpus = Annotated[Path, typer.Option(help="The project's own training text.")]
Stores = Annotated[Path | None, typer.Option(help="A folder that keeps the linked mailboxes between runs.")]


@encoder.command()
def train(
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    data: Data,
    corpus: Corpus = Path("corpus"),
    stores: Stores = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a part of the recipe.")
    ] = None,
) -> None:
    """Fine-tune the teachers and distil them into an encoder folder."""
    from awkwardly.lab.encoder.recipe import Recipe, train_encoder
    from awkwardly.lab.overrides import override

    train_encoder(data, corpus, out, override(Recipe(), overrides or []), stores)


@encoder.command()
def evaluate(
    data: Data,
    folder: Annotated[Path | None, typer.Argument(help="An encoder folder; else the shipped one.")] = None,
    corpus: Corpus = Path("corpus"),
    stores: Stores = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a threshold of selection.")
    ] = None,
) -> None:
    """Print the figures on the messages that training holds out, as JSON."""
    from awkwardly.encoder.model import STARTER, Encoder
    from awkwardly.lab.encoder.evaluation import figures, read_held_out
    from awkwardly.lab.encoder.outside import gather
    from awkwardly.lab.encoder.written import read_written
    from awkwardly.lab.overrides import override
    from awkwardly.replies.selection import Thresholds

    thresholds = override(Thresholds(), overrides or [])
    cases = read_held_out(Encoder(folder or STARTER), read_written(corpus), gather(data, corpus, stores))
    print(json.dumps(figures(cases, thresholds)))
