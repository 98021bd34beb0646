"""Labelled texts, from a file of them or from mail."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args
from unicodedata import normalize

from awkwardly.encoder.reading import read
from awkwardly.errors import MessageError
from awkwardly.lab.datafiles import JSON_SUFFIXES, TABLE_SUFFIXES, Row, read_rows, suffix_of
from awkwardly.lab.outcomes import known_fates, linked, mailboxes_in
from awkwardly.lab.response.corpus import Example
from awkwardly.lab.response.markers import Rule, label_by_marker
from awkwardly.mail.message import Message
from awkwardly.mail.parse import parse_message
from awkwardly.mail.text import one_line, printable
from awkwardly.mailboxes.maildir import is_maildir
from awkwardly.mailboxes.opening import open_source
from awkwardly.mailboxes.roles import role_of_path
from awkwardly.mailboxes.source import Arrived, Filing, Role, Skipped
from awkwardly.records import Action
from awkwardly.research.classifier import text_of
from awkwardly.store import contents


@dataclass(slots=True)
class Reader:
    labels: Rule | Literal["sent"] = "sent"
    classes: int | None = None  # of actions, 2 or 3; by default mail has 2, and a file's labels stay
    people_only: bool = False
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    # "Yes", "yes" and "yes." are one label, spelled as it first was.
    _spellings: dict[str, str] = field(default_factory=lambda: {name: name for name in get_args(Action)})

    def examples(self, paths: Sequence[Path]) -> Iterator[Example]:
        for path in paths:
            is_table = suffix_of(path) in (*JSON_SUFFIXES, *TABLE_SUFFIXES, ".txt") and not path.is_dir()
            if is_table:
                found = self._from_file(path)
            elif self.labels == "sent":
                found = self._from_sent(path)
            else:
                found = self._from_markers(path, self.labels, several=len(paths) > 1)
            merged = (self.classes or (3 if is_table else 2)) == 2
            for text, label, mailbox in found:
                if merged and label in ("reply", "forward"):
                    label = "action"
                if text.strip():
                    yield Example(text, label, mailbox)
                else:
                    self.left_out["no text"] += 1

    def _from_file(self, path: Path) -> Iterator[Example]:
        for row in read_rows(path, ("text", "label")):
            if not (label := one_line(_cell(row, "label"))):
                raise row.error("the label is empty; fill it in or remove the row")
            text = printable(_cell(row, "text"))
            if self._keeps(Message(text, text)):
                label = self._spellings.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)
                yield Example(text, label, _cell(row, "mailbox").strip())

    def _from_markers(self, path: Path, rule: Rule, several: bool) -> Iterator[Example]:
        for change in open_source(path).changes(_NothingSeen()):
            if isinstance(change, Skipped):
                self.left_out[change.reason] += 1
            if not isinstance(change, Arrived):
                continue
            try:
                message = parse_message(change.raw)
            except MessageError:
                self.left_out["unreadable" if change.raw else "spam or draft"] += 1
                continue
            if not (labelled := label_by_marker(message, rule)):
                self.left_out["no header block after the marker"] += 1
            elif self._keeps(replace(message, text=labelled[0])):
                yield Example(*labelled, str(path) if several else change.folder.partition("/")[0])

    def _from_sent(self, path: Path) -> Iterator[Example]:
        for mailbox in filter(Path.is_dir, mailboxes_in(path)) if _holds_mailboxes(path) else [path]:
            with linked(mailbox) as (sql, account):
                for row, fate in known_fates(sql, account).items():
                    if self._keeps(message := contents.load(sql, row)):
                        yield Example(text_of(message).strip(), fate.action, mailbox.name)

    def _keeps(self, message: Message) -> bool:
        if self.people_only and is_machine_made(message):
            self.left_out["machine-made"] += 1
            return False
        return True


def is_machine_made(message: Message) -> bool:
    """By its headers or, as old corpora have lost those, by the starter encoder's reading of it."""
    return bool(message.machine) or read(message).machine > 0.5


def _holds_mailboxes(path: Path) -> bool:
    """Whether each folder in it is one owner's mail, not one of an owner's folders."""
    if not path.is_dir() or is_maildir(path):
        return False
    folders = [each.name for each in path.iterdir() if each.is_dir()]
    return bool(folders) and all(role_of_path([name]) is Role.OTHER for name in folders)


def _cell(row: Row, column: str) -> str:
    value = row.values.get(column)
    if isinstance(value, list | dict):
        raise row.error(f"{column!r} holds a list or an object; give one text")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


class _NothingSeen:
    def cursors(self) -> Mapping[str, str]:
        return {}

    def copies(self, folder: str) -> Mapping[str, Filing]:
        return {}
