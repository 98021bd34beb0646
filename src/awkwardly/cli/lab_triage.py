"""`awkwardly lab triage`: train the starter's triage model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from awkwardly.cli.show import print_json

app = typer.Typer()


@app.command()
def triage(
    corpus: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder with one mailbox an owner.")
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")],
    lists: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Also mailing lists, with their owners.tsv."),
    ] = None,
    stores: Annotated[
        Path | None, typer.Option(help="Keep the mailboxes here once read, for the next run.")
    ] = None,
    chances: Annotated[
        Path | None, typer.Option(help="Also write each held-out message's chances here.")
    ] = None,
) -> None:
    """Train the starter's triage model, and print each stage's figures on held-out mailboxes."""
    from awkwardly.lab.triage.recipe import train_triage

    print_json(
        [train_triage(corpus, lists, out, stores, chances, lambda step: print(f"{step}…", file=sys.stderr))]
    )
