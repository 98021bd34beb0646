"""Evaluations as one HTML page that needs no other file and no script."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from awkwardly import __version__
from awkwardly.errors import InputError, ModelError
from awkwardly.evaluation import charts
from awkwardly.evaluation.figures import OURS
from awkwardly.evaluation.records import Evaluation
from awkwardly.evaluation.summary import findings
from awkwardly.research.folder import write_atomically

_MARK = b'<meta name="generator" content="Awkwardly'


def report_page(evaluations: Sequence[Evaluation]) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
        "fixed": "{:.2f}".format,
        "day": lambda date: f"{date.astimezone():%d %b %Y}".lstrip("0"),
    }
    return templates.get_template("report.html").render(
        evaluations=evaluations, findings=findings, charts=charts, ours=OURS, version=__version__
    )


def check_place(path: Path) -> None:
    """A report replaces an earlier report, and nothing else."""
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; choose another place for the report with --out")
    if path.exists() and not _is_report(path):
        raise InputError(f"{path} exists and is no report; choose another file name with --out")


def write_report(evaluations: Sequence[Evaluation], path: Path) -> None:
    """The page quotes mail, so its owner alone may read it."""
    check_place(path)
    try:
        write_atomically(path, report_page(evaluations).encode(errors="replace"), private=True)
    except ModelError as error:
        raise InputError(f"{error} with --out") from error


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(500)
    return not start or _MARK in start
