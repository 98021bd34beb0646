"""`awkwardly lab`: train and compare models. Everything heavy is imported inside the commands."""

import json
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli import lab_dialogue, lab_encoder, lab_triage, show
from awkwardly.cli.options import Json, read_input
from awkwardly.errors import InputError, MissingExtraError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from awkwardly.lab.response.corpus import Example
    from awkwardly.lab.response.runs import Run

app = typer.Typer(help="Train and compare models (needs the extra 'lab').", no_args_is_help=True)
DIALOGUE_PRESETS = ("seq2seq", "seq2seq-attention")


class Labels(StrEnum):
    sent = "sent"
    verbatim = "verbatim"
    markers = "markers"
    first_quote = "first-quote"


class Split(StrEnum):
    random = "random"
    unshared = "unshared"
    mailbox = "mailbox"


Data = Annotated[
    list[Path],
    typer.Argument(help="JSON Lines, CSV or TSV with `text` and `label` (seq2seq: `turns`), or mail."),
]
Out = Annotated[Path, typer.Option(help="The folder to write to.", file_okay=False)]
Runs = Annotated[list[str], typer.Argument(help="Folders made by `lab train`.")]
LabelsOption = Annotated[
    Labels, typer.Option(help="For mail: what was truly answered, or the report's labels from quote markers.")
]
Classes = Annotated[
    int | None,
    typer.Option(min=2, max=3, help="2: action, none (default for mail). 3: reply, forward, none."),
]
PeopleOnly = Annotated[bool, typer.Option("--people-only", help="Leave out machine-made mail.")]


@app.callback()
def _require_extra(context: typer.Context) -> None:
    missing = not all(map(find_spec, ("torch", "sklearn", "matplotlib")))
    if missing and context.invoked_subcommand != "attention":
        raise MissingExtraError(f"awkwardly lab {context.invoked_subcommand}", "lab")


@app.command()
def train(
    preset: Annotated[
        str,
        typer.Argument(
            help="logistic, forest, lstm, cnn, lstm-attention, han, tfidf, tfidf-layout, "
            "lstm-attention-tuned, cnn-tuned, transformer, seq2seq or seq2seq-attention."
        ),
    ],
    data: Data,
    out: Out,
    epochs: Annotated[int | None, typer.Option(min=1, help="At most this many passes over the data.")] = None,
    vectors: Annotated[
        Path | None, typer.Option(help="A GloVe text file. By default, the starter encoder's vectors.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset.")
    ] = None,
    split: Annotated[
        Split | None, typer.Option(help="By default, no text is shared between the parts.")
    ] = None,
    labels: LabelsOption = Labels.sent,
    classes: Classes = None,
    people_only: PeopleOnly = False,
    as_json: Json = False,
) -> None:
    """Train a preset and test it. After a kill, the same command goes on from its checkpoint."""
    if vectors and not vectors.is_file():
        raise InputError(f"--vectors {vectors} is not a file: check the path")
    if preset in DIALOGUE_PRESETS:
        if split or classes or people_only or as_json or labels is not Labels.sent:
            raise InputError(
                f"{preset} takes no --split, --labels, --classes, --people-only or --json: drop it"
            )
        lab_dialogue.train_dialogue(preset, data, out, epochs, vectors, settings or [])
        return

    from awkwardly.lab.overrides import override
    from awkwardly.lab.response.corpus import build_corpus, usual_split
    from awkwardly.lab.response.experiment import run_experiment
    from awkwardly.lab.response.presets import PRESETS
    from awkwardly.research.folder import prepare_folder

    if preset not in PRESETS:
        raise InputError(f"no preset {preset!r}: give one of {', '.join([*PRESETS, *DIALOGUE_PRESETS])}")
    chosen = override(PRESETS[preset], [*(settings or []), *([f"epochs={epochs}"] if epochs else [])])
    prepare_folder(out)
    corpus = build_corpus(_examples(data, labels, classes, people_only), chosen.design.max_tokens)
    kind = split.value if split else usual_split(corpus)
    typer.echo(f"training {preset} on the split {kind!r}", err=True)
    _show([run_experiment(preset, chosen, corpus, kind, out, vectors)], as_json)


@app.command("data")
def describe_data(
    data: Data,
    out: Out,
    labels: LabelsOption = Labels.sent,
    classes: Classes = None,
    people_only: PeopleOnly = False,
) -> None:
    """Label mail once for many runs: write examples.jsonl, plot classes and lengths, print the counts."""
    from awkwardly.lab.response.statistics import EXAMPLES, describe

    if (out / EXAMPLES).resolve() in [path.resolve() for path in data]:
        raise InputError(f"{out / EXAMPLES} would be written over while it is the input: give another --out")
    typer.echo(json.dumps(describe(_examples(data, labels, classes, people_only), out)))


@app.command()
def compare(
    runs: Runs,
    plot: Annotated[Path | None, typer.Option(help="Draw their curves in this PNG file.")] = None,
    share: Annotated[
        tuple[str, float] | None,
        typer.Option(metavar="LABEL SHARE", help="Score as if this label had this share of the data."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the test figures of runs in one table."""
    from awkwardly.lab.plots import plot_losses
    from awkwardly.lab.response.runs import at_share, read_run

    read = [read_run(run) for run in runs]
    _show([at_share(run, *share) for run in read] if share else read, as_json)
    if plot:
        histories = {str(run.folder): run.training["history"] for run in read if run.training["history"]}
        if not histories:
            raise InputError("none of these runs is a network, so there is no curve: leave out --plot")
        plot_losses(histories, plot)


@app.command()
def combine(runs: Runs, out: Out, as_json: Json = False) -> None:
    """Make one model out of runs on the same data and split."""
    from awkwardly.lab.response import runs as finished

    _show([finished.combine([finished.read_run(run) for run in runs], out)], as_json)


@app.command()
def attention(
    model: Annotated[str, typer.Argument(help="A model's folder, or lstm-attention for the shipped one.")],
    file: Annotated[Path | None, typer.Argument(help="A message or a text; - is standard input.")] = None,
    text: Annotated[str | None, typer.Option(help="The text itself.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write it as a page.", dir_okay=False)] = None,
) -> None:
    """Show which words of a message a model attends to."""
    from awkwardly.mail.parse import to_message
    from awkwardly.research.attention import attention_page, attention_text, chances_line
    from awkwardly.research.classifier import load_classifier, text_of
    from awkwardly.research.folder import write_atomically

    if (file is None) == (text is None):
        raise InputError("give one message: a file, - for standard input, or --text")
    words = text_of(to_message(read_input(file) if file else text or ""))
    if not words.strip():
        raise InputError("the message has no text: give one with words in it")
    prediction = load_classifier(model).predict(words)
    if not prediction.attention:
        raise InputError(
            f"{model} has no attention: give a model of the preset lstm-attention, han or transformer"
        )
    typer.echo(chances_line(prediction))
    show.out().print(attention_text(prediction))
    heaviest = sorted(prediction.attention, key=lambda pair: -pair[1])[:5]
    typer.echo("Most attention: " + "  ".join(f"{word} {share:.0%}" for word, share in heaviest))
    if html:
        write_atomically(html, attention_page(prediction).encode(), private=True)


def _examples(data: list[Path], labels: Labels, classes: int | None, people_only: bool) -> list["Example"]:
    from awkwardly.lab.response.examples import Reader
    from awkwardly.mail.text import one_line

    reader = Reader(labels.value, classes, people_only)
    examples = []
    with show.err().status("reading") as status:
        for example in reader.examples(data):
            examples.append(example)
            if len(examples) % 1000 == 0:
                status.update(f"reading: {len(examples):,} examples")
    left_out = "".join(f"; {count:,} left out: {reason}" for reason, count in reader.left_out.items())
    if not examples:
        raise InputError(
            f"{data[0]} gave no example{one_line(left_out)}: give rows of text and label, or mail with its "
            "sent folder (without one, try --labels markers)"
        )
    typer.echo(one_line(f"{len(examples):,} examples{left_out}"), err=True)
    return examples


def _show(runs: "Sequence[Run]", as_json: bool) -> None:
    from awkwardly.lab.response.runs import table

    if as_json:
        show.print_json(run.summary() for run in runs)
    else:
        typer.echo(table(runs))


for commands in (lab_dialogue, lab_encoder, lab_triage):
    app.add_typer(commands.app)
