"""`evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Account, Home, Json, open_assistant
from awkwardly.cli.show import counted, err, out, print_json

if TYPE_CHECKING:
    from awkwardly.evaluation import Evaluation

REPORT = Path("awkwardly-report.html")


def evaluate(
    report: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help=f"The HTML report. [default: {REPORT}; none with --json]"),
    ] = None,
    json: Json = False,
    home: Home = None,
    account: Account = None,
) -> None:
    """Replay your history, and report how well it would have done. Nothing is learned or changed."""
    from awkwardly.evaluation.report import check_place, write_report

    if report := report or (None if json else REPORT):
        check_place(report)
    with open_assistant(home, account) as assistant:
        names = assistant.accounts()
    evaluations = [_evaluate(home, name) for name in names] or [_evaluate(home, account)]
    if json:
        print_json(each.figures() for each in evaluations)
    else:
        for each in evaluations:
            _show(each, named=len(evaluations) > 1)
    if report and not all(each.too_thin for each in evaluations):
        write_report(evaluations, report)
        print(
            f"The report, with charts and the worst misses: {report}", file=sys.stderr if json else sys.stdout
        )


def _evaluate(home: Path | None, account: str | None) -> "Evaluation":
    from rich.progress import Progress

    with (
        open_assistant(home, account) as assistant,
        Progress(console=err(), transient=True, disable=not sys.stderr.isatty()) as bar,
    ):
        task = bar.add_task("Replaying your mail", total=None)
        return assistant.evaluate(lambda done, total: bar.update(task, completed=done, total=total))


def _show(found: "Evaluation", named: bool) -> None:
    from awkwardly.cli.rows import day
    from awkwardly.evaluation.summary import findings

    if named:
        out().rule(found.account, style="dim", align="left")
    headline, *rest = findings(found)
    out().print(headline, style="bold" if rest else None)
    if found.first and found.last:
        out().print(
            f"From {counted(found.judged, 'message')}, {day(found.first)} to {day(found.last)};"
            f" you answered {found.answered:,}.",
            style="dim",
        )
        out().print("\n" + "\n\n".join(rest) + "\n")
