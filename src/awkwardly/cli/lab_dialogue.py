"""The lab's commands for replies: seq2seq models, intents and syllables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Json
from awkwardly.cli.show import print_json
from awkwardly.records import as_json

if TYPE_CHECKING:
    from awkwardly.lab.seq2seq.corpus import Corpus
    from awkwardly.mail.message import Message
    from awkwardly.research.generated.pipeline import Steps

app = typer.Typer()
dialogue = typer.Typer(help="Measure seq2seq models, and prepare their data.", no_args_is_help=True)
app.add_typer(dialogue, name="dialogue")

OutFile = Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")]


def train_dialogue(
    preset: str, data: list[Path], out: Path, epochs: int | None, vectors: Path | None, overrides: list[str]
) -> None:
    from awkwardly.lab.overrides import override
    from awkwardly.lab.seq2seq.fit import fit
    from awkwardly.lab.seq2seq.plots import plot_run
    from awkwardly.lab.seq2seq.presets import PRESETS
    from awkwardly.research.folder import prepare_folder

    chosen = override(PRESETS[preset], [*overrides, *([f"epochs={epochs}"] if epochs else [])])
    prepare_folder(out)
    corpus = _corpus(data)
    model = fit(preset, chosen, corpus, out, vectors, lambda line: typer.echo(line, err=True))
    plot_run(model, corpus, out)
    if (perplexity := model.training["perplexity"]) is None:
        typer.echo(f"Saved in {out}. There is no test perplexity: the data has too few distinct pairs.")
    else:
        typer.echo(f"Saved in {out}. Test perplexity: {perplexity:.2f}")


def show_steps(model: str, message: "Message", json: bool) -> None:
    from awkwardly.research.generated import load_generator

    _show_steps(load_generator(model).explain(message), json)


@dialogue.command()
def reply(
    model: Annotated[str, typer.Argument(help="A model's folder, or seq2seq for the shipped one.")],
    text: str,
    speaker: Annotated[
        str | None, typer.Option(help="For a persona model: a speaker's name or number.")
    ] = None,
    kmeans: Annotated[int | None, typer.Option(min=1, metavar="K", help="Use k-means, not EXPANDER.")] = None,
    json: Json = False,
) -> None:
    """Run the pipeline on a text, with no silence rules, and show what each step gave."""
    from awkwardly.lab.seq2seq.clustering import by_kmeans
    from awkwardly.replies.reply_set import load_reply_set
    from awkwardly.research.generated import load_generator
    from awkwardly.research.generated.pipeline import by_expander, run_pipeline

    writer = load_generator(model, speaker).writer
    cluster = by_kmeans(writer, kmeans) if kmeans else by_expander
    _show_steps(run_pipeline(writer, text, load_reply_set(), cluster=cluster), json)


@dialogue.command()
def compare(
    data: Annotated[
        list[Path], typer.Argument(help="The data that the models were trained on, in that order.")
    ],
    model: Annotated[list[str], typer.Option(help="A model's folder. Repeat it for each.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write to.")],
    json: Json = False,
) -> None:
    """Answer 100 test inputs with each model and pipeline step, and write a file in which to judge them."""
    from awkwardly.lab.seq2seq.comparison import write_comparison

    write_comparison(_corpus(data), model, out)
    score(out, json)


@dialogue.command()
def score(
    out: Annotated[Path, typer.Argument(help="A folder made by `compare`.")], json: Json = False
) -> None:
    """Show perplexity, unique replies (URP), and meaningful replies (MRP) from the judgement file."""
    from awkwardly.lab.seq2seq.comparison import JUDGEMENTS, read_figures

    figures = read_figures(out)
    _show(figures, json)
    if any(each.mrp is None for each in figures):
        typer.echo(f"For MRP, write yes or no on each row of {out / JUDGEMENTS}, then run `score`.", err=True)


@dialogue.command()
def persona(
    models: Annotated[list[str], typer.Argument(help="Models' folders.")], json: Json = False
) -> None:
    """Show how often rewordings of a personal question get the same answer."""
    from awkwardly.lab.seq2seq.persona import consistency

    _show([consistency(model) for model in models], json)


@dialogue.command()
def chat(corpus: Annotated[Path, typer.Argument(help="The project's corpus folder.")], out: OutFile) -> None:
    """Write the project's labelled chat lines, with the wordings of their intents, as dialogues."""
    from awkwardly.lab.seq2seq.chat import written_chat
    from awkwardly.research.folder import write_atomically

    lines = [json.dumps({"turns": each.turns}) + "\n" for each in written_chat(corpus)]
    write_atomically(out, "".join(lines).encode())
    typer.echo(f"{len(lines):,} pairs in {out}")


@dialogue.command()
def vectors(
    transformer: Annotated[str, typer.Argument(help="A model's folder, or its Hugging Face name.")],
    out: OutFile,
) -> None:
    """Write a transformer's word vectors as a file for `lab train --vectors`."""
    from awkwardly.lab.seq2seq.vectors import write_vectors

    typer.echo(f"{write_vectors(transformer, out):,} words in {out}")


@app.command()
def intents(
    replies: Annotated[Path, typer.Argument(help="JSON Lines with `mailbox`, `reply` and its `real` acts.")],
    vectors: Annotated[Path | None, typer.Option(help="A GloVe text file, for k-means.")] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Search for the best μ first.")] = False,
    json: Json = False,
) -> None:
    """Measure how often EXPANDER, and k-means beside it, finds the act of a real reply."""
    from awkwardly.lab.intents import compare

    accuracies, settings = compare(replies, vectors, tune)
    typer.echo(f"μ1 {settings.seed}, μ2 {settings.neighbours}, μ3 {settings.uniform}", err=True)
    _show(accuracies, json)


@app.command()
def syllables(cmudict: Annotated[Path, typer.Argument(help="The file cmudict.dict.")], out: OutFile) -> None:
    """Make the starter's syllables/exceptions.txt."""
    from awkwardly.lab.syllables import read_cmudict, write_exceptions

    typer.echo(f"{write_exceptions(read_cmudict(cmudict), out):,} words in {out}")


def _corpus(data: list[Path]) -> "Corpus":
    from awkwardly.lab.seq2seq.corpus import split_corpus
    from awkwardly.lab.seq2seq.dialogues import read_dialogues

    return split_corpus([each for path in data for each in read_dialogues(path)])


def _show(records: Sequence[object], json: bool) -> None:
    from awkwardly.lab.tables import markdown_table

    if json:
        print_json(records)
        return
    rows = [as_json(record) for record in records]
    cells = (
        [f"{v:.2f}" if isinstance(v, float) else "" if v is None else str(v) for v in row.values()]
        for row in rows
    )
    typer.echo(markdown_table([list(rows[0]), *cells]))


def _show_steps(steps: "Steps", json: bool) -> None:
    from awkwardly.mail.text import one_line

    if json:
        print_json([steps])
        return
    sections = {
        "Read": [steps.read],
        "Similar inputs": steps.similar,
        "Generated pool": [f"{each.score:6.2f}  {each.text}" for each in steps.pool],
        "Dropped as hard to read": steps.unreadable,
        "Clusters": [f"{group.label}: {' | '.join(group.replies)}" for group in steps.clusters],
        "Top replies": [each.text for each in steps.shown],
    }
    for title, lines in sections.items():
        typer.secho(title, bold=True)
        typer.echo("".join(f"  {one_line(line)}\n" for line in lines or ["(none)"]))
