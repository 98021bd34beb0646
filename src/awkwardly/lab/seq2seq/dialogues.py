"""(message, reply) pairs from dialogue files or from mail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from awkwardly.errors import InputError
from awkwardly.lab.datafiles import JSON_SUFFIXES, TABLE_SUFFIXES, Row, read_rows, read_text, suffix_of

_SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, ".txt")
_HEADER = re.compile(
    r"message|reply|context|response|input|output|question|answer|prompt|source|target", re.I
)
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True, slots=True)
class Dialogue:
    turns: Sequence[str]
    speakers: Sequence[str] = ("", "")  # they take turns; "" is nobody in particular
    profiles: Sequence[Sequence[str]] = ((), ())  # what each speaker says of themselves

    def pairs(self) -> Iterator[tuple[str, str, str]]:
        """Each message, its reply and who gave it."""
        for place, (message, reply) in enumerate(pairwise(self.turns), 1):
            yield message, reply, self.speakers[place % len(self.speakers)]


def read_dialogues(path: Path) -> list[Dialogue]:
    """From JSON Lines, CSV, TSV, alternating lines (.txt), a folder of the first three, or a mailbox."""
    inside = sorted(path.glob("*")) if path.is_dir() else []
    if files := [file for file in inside if suffix_of(file) in (*JSON_SUFFIXES[:2], *TABLE_SUFFIXES)]:
        return [dialogue for file in files for dialogue in read_dialogues(file)]
    if inside or suffix_of(path) not in _SUFFIXES:
        from awkwardly.lab.seq2seq.mail import mail_dialogues

        dialogues = mail_dialogues(path)
    elif suffix_of(path) in JSON_SUFFIXES:
        dialogues = [_dialogue(row) for row in read_rows(path, ("turns",))]
    else:
        dialogues = _table(path) if suffix_of(path) in TABLE_SUFFIXES else _alternating(path)
    if not any(len(dialogue.turns) > 1 for dialogue in dialogues):
        raise InputError(f"{path} has no message with a reply: give dialogues, or mail with its sent folder")
    return dialogues


def _dialogue(row: Row) -> Dialogue:
    turns = _texts(row, "turns")
    if row.values.get("speakers"):
        return Dialogue(turns, _texts(row, "speakers"))
    # Persona-Chat names nobody: a profile is its speaker, called by its sentences.
    profiles = [_texts(row, "persona"), _texts(row, "partner_persona")]
    if row.values.get("persona_speaker", 1) == 1:
        profiles.reverse()
    return Dialogue(turns, [" ".join(sorted(profile)) for profile in profiles], profiles)


def _texts(row: Row, name: str) -> list[str]:
    texts = row.values.get(name) or []
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise row.error(f'{name!r} must be a list of texts, such as ["Lunch?", "Sure."]')
    return texts


def _table(path: Path) -> list[Dialogue]:
    rows = read_rows(path, ("message", "reply"), header_optional=True)
    dialogues = [
        Dialogue((row.values["message"], row.values["reply"]), ("", row.values.get("speaker", "").strip()))
        for row in rows
    ]
    has_header = dialogues and all(_HEADER.fullmatch(cell.strip()) for cell in dialogues[0].turns)
    return dialogues[1:] if has_header else dialogues


def _alternating(path: Path) -> list[Dialogue]:
    """A message, its reply, the next message and so on. Blank lines may stand between pairs."""
    dialogues: list[Dialogue] = []
    for block in filter(None, _BLANK_LINES.split(read_text(path).strip())):
        lines = block.split("\n")
        if len(lines) % 2:
            raise InputError(
                f"{path}: the lines from {lines[0][:40]!r} to {lines[-1][:40]!r} are an odd number; "
                "give each message one line, and its reply the next"
            )
        dialogues += map(Dialogue, zip(lines[::2], lines[1::2], strict=True))
    return dialogues
