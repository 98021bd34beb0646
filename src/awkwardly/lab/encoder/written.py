"""The single messages written for the project (corpus/README.md), which are labelled as wholes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from awkwardly.encoder.passage import passage_of
from awkwardly.errors import InputError
from awkwardly.lab.datafiles import Row, read_rows
from awkwardly.lab.encoder.examples import Example, is_held_out, option_spans
from awkwardly.lab.encoder.labelled import acts_of, ranked
from awkwardly.mail.message import Message, Quote
from awkwardly.replies.reply_set import load_reply_set


@dataclass(frozen=True, slots=True)
class Written:
    kind: str
    body: str
    subject: str
    previous: str
    needs_reply: bool | None
    intents: tuple[str, ...]
    sensible: tuple[str, ...]
    options: tuple[str, ...]
    held_out: bool

    @property
    def message(self) -> Message:
        return Message(self.body, self.body, Quote(self.previous) if self.previous else None, self.subject)

    def example(self) -> Example:
        passage = passage_of(self.message)
        flags = {"needs": 0.5 if self.needs_reply is None else float(self.needs_reply)}
        if self.kind == "foreign":
            return Example(passage, flags, language="", held_out=self.held_out)
        flags |= {"machine": float(self.kind == "machine"), "sensitive": float(self.kind == "sensitive")}
        if self.kind == "sensitive" and "sympathy" not in self.sensible:
            flags["grief"] = 0.0  # where sympathy fits, it is not said whose grief it is
        if self.kind != "machine":
            flags |= {"notice": 0.0, "scam": 0.0}
        if self.kind in ("fyi", "social", "chat"):
            flags |= {"cold": 0.0, "stakes": 0.0}
        if self.sensible:
            flags["fits"] = 1.0
        spans = option_spans(passage.sentences, self.options)
        return Example(
            passage,
            flags,
            self._sentence_flags(len(passage.sentences)),
            ranked(self.sensible),
            self.sensible or None,
            self.intents,
            None if self.kind == "choice" and not self.options else spans,
            trust=0.35,
            held_out=self.held_out,
        )

    def _sentence_flags(self, count: int) -> list[Mapping[str, float]]:
        """The little that follows from the label of the whole."""
        if self.needs_reply is False and self.kind in ("social", "chat"):
            return [{"asks": 0.0}] * count
        if self.needs_reply and count == 1 and (self.kind in ("ask", "choice") or self.body.endswith("?")):
            return [{"asks": 1.0, "for_owner": 1.0}]
        return []


def read_written(corpus: Path) -> list[Written]:
    paths = sorted((corpus / "messages").glob("*.jsonl"))
    if not paths:
        raise InputError(f"{corpus} has no messages/*.jsonl: give the project's corpus folder")
    return [_written(row) for path in paths for row in read_rows(path, ("kind", "body"))]


def intents_of(row: Row) -> tuple[str, ...]:
    names = tuple(row.values.get("intents") or ())
    if unknown := [name for name in names if name not in load_reply_set()]:
        raise row.error(f"unknown intent {unknown[0]!r}; use those of starter/languages/en/replies.toml")
    return names


def _written(row: Row) -> Written:
    get, intents = row.values.get, intents_of(row)
    return Written(
        row.values["kind"],
        row.values["body"],
        get("subject") or "",
        get("previous") or "",
        get("needs_reply"),
        intents,
        tuple(dict.fromkeys([*acts_of(intents), *(get("sensible") or ())])),
        tuple(get("options") or ()),
        is_held_out(row.values["body"]),
    )
