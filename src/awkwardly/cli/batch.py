"""`batch`."""

import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from awkwardly.cli.options import Json
from awkwardly.cli.show import counted, print_json
from awkwardly.errors import MailboxError

if TYPE_CHECKING:
    from awkwardly.batch import Result, Summary


class Task(StrEnum):
    LEARN = "learn"
    EVALUATE = "evaluate"


def batch(
    task: Annotated[Task, typer.Argument(metavar="learn|evaluate", help="`evaluate` learns first.")],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Holds one mailbox for each owner.")],
    homes: Annotated[Path, typer.Option("--out", metavar="DIR", help="Gets one home for each mailbox.")],
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Mailboxes at a time. [default: one a core]")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, not in local processes.")
    ] = None,
    json: Json = False,
) -> None:
    """Learn or evaluate many mailboxes, each in a home of its own. Run it again to resume or catch up."""
    from awkwardly.batch import cluster, find_jobs, processes, run, summarise
    from awkwardly.mail.text import one_line

    start = time.perf_counter()
    found = find_jobs(folder, homes, evaluate=task is Task.EVALUATE)
    results = []
    for result in run(found, cluster(scheduler, jobs) if scheduler else processes(jobs)):
        results.append(result)
        print(one_line(f"{len(results)}/{len(found)} {result.mailbox}: {_outcome(result)}"), file=sys.stderr)
        if json:
            print_json([result])
            sys.stdout.flush()
    summary = summarise(results)
    if not json:
        _show(summary, time.perf_counter() - start)
    if summary.failed:
        raise MailboxError(
            f"{len(summary.failed):,} of {summary.mailboxes:,} mailboxes failed; mend them and run this again"
        )


def _outcome(result: "Result") -> str:
    if result.error:
        return f"failed: {result.error}"
    read = counted(result.new, "new message") if result.new else "nothing new"
    if not result.evaluation:
        return read
    auc = result.evaluation["reply_auc"]
    return f"{read}, {'too little history to evaluate' if auc is None else f'reply AUC {auc:.3f}'}"


def _show(summary: "Summary", seconds: float) -> None:
    from awkwardly.cli.rows import show_facts

    facts = [
        ("Mailboxes", f"{summary.mailboxes - len(summary.failed):,} done, {len(summary.failed):,} failed"),
        ("Read", f"{counted(summary.new, 'new message')} in {seconds:,.1f} s"),
        ("Received", f"{summary.received:,}, of which {summary.replied:,} were answered"),
        ("Sent", f"{summary.sent:,}"),
    ]
    if summary.evaluated or summary.too_thin:
        facts.append(
            ("Evaluated", f"{summary.evaluated:,}; {summary.too_thin:,} more had too little history")
        )
    facts += [("Mean", f"{mean:.3f}  {name}") for name, mean in summary.means.items()]
    show_facts([*facts, *(("Failed", f"{each.mailbox}: {each.error}") for each in summary.failed)])
