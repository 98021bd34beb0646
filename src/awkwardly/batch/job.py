"""The work on one mailbox. All of its progress is kept in its home, so it can be stopped and run again anywhere."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from awkwardly import __version__, pool
from awkwardly.assistant import Assistant
from awkwardly.derive.stages import VERDICT, WORD, version_of
from awkwardly.errors import AwkwardlyError, InputError
from awkwardly.mail.text import one_line
from awkwardly.mailboxes.opening import open_source
from awkwardly.research.folder import write_atomically

FIGURES = "evaluation.json"
_COUNTED = ("received", "sent", "replied", "forwarded")


@dataclass(frozen=True, slots=True)
class Job:
    mailbox: Path
    home: Path
    evaluate: bool


@dataclass(frozen=True, slots=True)
class Result:
    mailbox: str
    error: str | None = None
    new: int = 0  # messages that this run read
    received: int = 0
    sent: int = 0
    replied: int = 0
    seconds: float = 0
    evaluation: dict[str, Any] | None = None  # as `evaluate --json` prints it


def find_jobs(folder: Path, homes: Path, *, evaluate: bool = False) -> list[Job]:
    """One job for each file or folder in `folder`. The paths are absolute, as workers run elsewhere."""
    folder, homes = folder.expanduser().resolve(), homes.expanduser().resolve()
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}; give one that holds a mailbox for each owner")
    if (folder / "cur").is_dir() and (folder / "new").is_dir():
        raise InputError(f"{folder} is a single Maildir; give the folder above it, or use `awkwardly learn`")
    if homes.is_relative_to(folder):
        raise InputError(f"{homes} lies among the mailboxes; choose a folder outside {folder} with --out")
    mailboxes = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if not mailboxes:
        raise InputError(f"{folder} is empty; give a folder that holds a mailbox for each owner")
    homes.mkdir(parents=True, exist_ok=True)
    return [Job(mailbox, homes / mailbox.name, evaluate) for mailbox in mailboxes]


def work(job: Job) -> Result:
    start = time.perf_counter()
    try:
        with pool.allowed(most=0):  # the other cores have mailboxes of their own
            result = _work(job)
    except Exception as error:  # whatever one mailbox does, the others go on
        result = failure(job, error)
    return replace(result, seconds=round(time.perf_counter() - start, 2))


def failure(job: Job, error: BaseException) -> Result:
    reason = str(error) if isinstance(error, AwkwardlyError) else f"{type(error).__name__}: {error}"
    return Result(job.mailbox.name, one_line(reason))


def _work(job: Job) -> Result:
    location = open_source(job.mailbox).location
    with Assistant(job.home) as assistant:
        # Two hosts can each have an "info", and their mail must not meet in one home.
        if others := [each.location for each in assistant.sources() if each.location != location]:
            raise InputError(f"{job.home} holds the mail of {others[0]}; choose another folder with --out")
        learned = assistant.learn(job.mailbox)
        counts = [sum(getattr(each, name) for each in learned.accounts) for name in _COUNTED]
        received, sent, replied, _ = counts
        evaluation = _evaluation(assistant, counts) if job.evaluate else None
    return Result(job.mailbox.name, None, learned.new, received, sent, replied, evaluation=evaluation)


def _evaluation(assistant: Assistant, counts: list[int]) -> dict[str, Any]:
    """Made again only when the mail, the code or the models have changed."""
    path, made_from = assistant.home / FIGURES, [__version__, version_of(VERDICT), version_of(WORD), *counts]
    with suppress(FileNotFoundError, ValueError):
        kept: dict[str, Any] = json.loads(path.read_bytes())
        if kept.pop("made_from", None) == made_from:
            return kept
    figures = assistant.evaluate().figures()
    write_atomically(path, json.dumps(figures | {"made_from": made_from}).encode(), private=True)
    return figures
