"""Data files as people save them: JSON Lines, CSV and TSV, plain or compressed."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import webencodings

from awkwardly.errors import InputError

_DELIMITERS = "\t;,|"
_TITLE_ROWS = 20  # how far down a header may stand
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    number: int
    values: dict[str, Any]  # by lower-case column name

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, row {self.number}: {problem}")


def _open_zip(path: Path, mode: str) -> IO[bytes]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not (name.endswith("/") or "__MACOSX/" in name)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files: unpack it, and give the one that you want")
        return archive.open(names[0])


_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def suffix_of(path: Path) -> str:
    """The suffix that tells the format: ".csv" for "mail.CSV.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file's bytes, unpacked if its name says that it is compressed."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error, BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}; check the path and the file") from error


def read_text(path: Path) -> str:
    """A file's text, with "\\n" line ends."""
    with opened(path) as stream:
        content = stream.read()
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")  # a byte order mark overrides UTF-8
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error
    return io.StringIO(text, newline=None).read()


def read_rows(path: Path, columns: Sequence[str], header_optional: bool = False) -> Iterator[Row]:
    """The rows of a JSON Lines, CSV or TSV file. Each has at least these columns; empty rows are left out.

    With `header_optional`, a table with no such header is taken to hold just these columns, in order.
    """
    text = read_text(path)
    suffix = suffix_of(path)
    is_json = suffix in JSON_SUFFIXES or (suffix not in TABLE_SUFFIXES and text.lstrip().startswith("{"))
    for row in _json_rows(path, text) if is_json else _table_rows(path, text, columns, header_optional):
        for column in columns:
            if row.values.get(column) is None:
                raise row.error(f"no {column!r}; each row needs {' and '.join(columns)}")
        yield row


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _json_rows(path: Path, text: str) -> Iterator[Row]:
    array = _json(text) if text.lstrip().startswith("[") else None
    lines = ((number, _json(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    for number, values in lines if array is None else enumerate(array, 1):
        if not isinstance(values, dict):
            raise Row(path, number, {}).error("not a JSON object; write one whole object on each line")
        yield Row(path, number, {name.strip().lower(): value for name, value in values.items()})


def _cells(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # In TSV that no spreadsheet wrote, a quotation mark is a character like any other.
    if delimiter == "\t" and not _quotes_are_paired(text):
        return csv.reader(io.StringIO(text), delimiter=delimiter, quoting=csv.QUOTE_NONE)
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _quotes_are_paired(tsv: str) -> bool:
    try:
        return sum(1 for _ in csv.reader(io.StringIO(tsv), delimiter="\t", strict=True)) > 0
    except csv.Error:
        return False


def _find_header(text: str, columns: Sequence[str]) -> tuple[str, int, list[str]] | None:
    """The delimiter, the header's row number and its names."""
    for delimiter in _DELIMITERS:
        for number, cells in enumerate(islice(_cells(text[:100_000], delimiter), _TITLE_ROWS), 1):
            names = [cell.strip().lower() for cell in cells]
            if set(columns) <= set(names):
                return delimiter, number, names
    return None


def _assume_header(text: str, columns: Sequence[str]) -> tuple[str, int, list[str]]:
    def rows_that_fit(delimiter: str) -> int:
        return sum(len(cells) == len(columns) for cells in islice(_cells(text[:100_000], delimiter), 200))

    return max(_DELIMITERS, key=rows_that_fit), 0, list(columns)


def _table_rows(path: Path, text: str, columns: Sequence[str], header_optional: bool) -> Iterator[Row]:
    header = _find_header(text, columns) or (_assume_header(text, columns) if header_optional else None)
    if header is None:
        raise InputError(f"{path} has no header row with {' and '.join(columns)}: add one, or use JSON Lines")
    delimiter, number, names = header
    for column in columns:
        if names.count(column) > 1:
            raise Row(path, number, {}).error(f"two columns are called {column!r}; rename one")
    while not names[-1]:
        names.pop()
    rest = islice(_cells(text, delimiter, strict=True), number, None)
    try:
        for cells in rest:
            number += 1
            row = Row(path, number, dict(zip(names, cells, strict=False)))
            if "".join(cells[len(names) :]).strip():
                raise row.error(f"more than {len(names)} cells; put text that holds {delimiter!r} in quotes")
            if "".join(cells).strip() and [cell.strip().lower() for cell in cells] != names:
                yield row
    except csv.Error as error:
        problem = f"a quotation mark is unpaired ({error}); double those inside a quoted cell"
        raise Row(path, number + 1, {}).error(problem) from error
