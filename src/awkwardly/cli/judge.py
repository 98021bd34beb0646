"""`triage` and `suggest`: one message or text."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, Json, Me, open_assistant, read_input
from awkwardly.cli.show import out, percent, print_json
from awkwardly.errors import InputError
from awkwardly.records import as_json

if TYPE_CHECKING:
    from awkwardly.mail.message import Message

File = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="A message or a text; - is standard input.")
]
Turns = Annotated[
    list[str] | None,
    typer.Option("--text", metavar="TEXT", help="The text itself. Repeat it for chat turns."),
]
Model = Annotated[str | None, typer.Option(metavar="NAME|DIR", help="Use a model from `awkwardly lab`.")]


def triage(
    file: File = None,
    text: Turns = None,
    model: Model = None,
    me: Me = None,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Say whether one message or text needs an answer and why, what it asks, and what it promises."""
    message = _message(file, text)
    if model is not None:
        _classify(model, message, json)
        return
    with open_assistant(home, account, me) as assistant:
        verdict = assistant.triage(message)
    if json:
        print_json([verdict])
        return
    typer.secho("Needs an answer" if verdict.needs_reply else "Needs no answer", bold=True)
    print(f"Chance that you reply: {percent(verdict.reply)}; that you forward it: {percent(verdict.forward)}")
    for warning in verdict.warnings:
        typer.secho(f"Warning: {warning}", fg="red", bold=True)
    for reason in verdict.reasons:
        print(f"- {reason}")
    for label, sentences in (("Asks", verdict.asks), ("Promises", verdict.promises)):
        for each in sentences:
            print(
                f"{label}: {each.text}"
                + (f" (due {each.due:%a} {each.due.day} {each.due:%b %Y})" if each.due else "")
            )


def suggest(
    file: File = None,
    text: Turns = None,
    model: Model = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="With --model, show what each step gave.")
    ] = False,
    me: Me = None,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Offer up to three replies to one message or text."""
    if explain and model is None:
        raise InputError("--explain shows the steps of a generating model; add --model seq2seq")
    from awkwardly.replies.silence import WARNED

    message = _message(file, text)
    with open_assistant(home, account, me) as assistant:
        suggestions = assistant.suggest(message, model=model)
        warnings = assistant.triage(message).warnings if suggestions.silent_because == WARNED else ()
    if model is not None and explain:
        from awkwardly.cli.lab_dialogue import show_steps

        show_steps(model, message, json)
    if json:
        print_json([suggestions])
    else:
        from awkwardly.cli.rows import show_suggestions

        show_suggestions(suggestions, warnings)


def _classify(model: str, message: "Message", json: bool) -> None:
    from awkwardly.research.attention import attention_text, chances_line
    from awkwardly.research.classifier import load_classifier, text_of

    prediction = load_classifier(model).predict(text_of(message))
    if json:
        print_json([{"label": prediction.label} | as_json(prediction)])
        return
    out().print(chances_line(prediction))
    if prediction.attention:
        out().print(attention_text(prediction))


def _message(file: Path | None, turns: list[str] | None) -> "Message":
    from awkwardly.mail.parse import to_message

    if file is not None and turns:
        raise InputError("give either a file or --text, not both")
    if turns:
        return to_message(turns[0] if len(turns) == 1 else turns)
    if file is None and sys.stdin.isatty():
        raise InputError('give a message: a file, - for standard input, or --text "Lunch on Friday?"')
    return to_message(read_input(file or Path("-")))
