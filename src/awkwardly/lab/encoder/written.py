"""The messages written for the project (corpus/README.md), and variations on them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from awkwardly.encoder.excerpt import excerpt, sentences
from awkwardly.errors import InputError
from awkwardly.lab.datafiles import Row, read_rows
from awkwardly.lab.encoder.examples import Example, is_held_out, option_spans
from awkwardly.mail.message import Message, Quote
from awkwardly.mail.signoff import split_courtesies
from awkwardly.replies.reply_set import load_reply_set

_RANKED_WEIGHT = 0.7  # of a writer's ranking, against a reply that was really sent
_ADDRESSES_READER = re.compile(r"\?|\b(?:you|your|please|let|sorry|thanks?)\b", re.I)
_CONTENT_WORD = re.compile(r"\b[a-z]{5,}\b")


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
        text, context = excerpt(self.message)
        flags = {"asks": 0.5 if self.needs_reply is None else float(self.needs_reply)}
        if self.kind == "foreign":
            return Example(text, context, self.kind, flags, held_out=self.held_out)
        flags |= {"machine": float(self.kind == "machine"), "sensitive": float(self.kind == "sensitive")}
        if self.kind == "sensitive":
            flags["grief"] = float("sympathy" in self.sensible)
        ranks = {act: 0.55**rank for rank, act in enumerate(self.sensible)}
        likely = {act: _RANKED_WEIGHT * weight / sum(ranks.values()) for act, weight in ranks.items()}
        spans = None if self.kind == "choice" and not self.options else option_spans(text, self.options)
        sensible = self.sensible or None
        return Example(
            text, context, self.kind, flags, likely, sensible, self.intents, spans, "", self.held_out
        )


def read_written(corpus: Path) -> list[Written]:
    paths = sorted((corpus / "messages").glob("*.jsonl"))
    if not paths:
        raise InputError(f"{corpus} has no messages/*.jsonl: give the project's corpus folder")
    return [_written(row) for path in paths for row in read_rows(path, ("kind", "body"))]


def intents_of(row: Row) -> tuple[str, ...]:
    names = tuple(row.values.get("intents") or ())
    if unknown := [name for name in names if name not in load_reply_set()]:
        raise row.error(f"unknown intent {unknown[0]!r}; use those of starter/replies.toml")
    return names


def _written(row: Row) -> Written:
    get, intents = row.values.get, intents_of(row)
    acts = [*(load_reply_set()[name].act for name in intents), *(get("sensible") or ())]
    return Written(
        row.values["kind"],
        row.values["body"],
        get("subject") or "",
        get("previous") or "",
        get("needs_reply"),
        intents,
        tuple(dict.fromkeys(acts)),
        tuple(get("options") or ()),
        is_held_out(row.values["body"]),
    )


class Variations:
    """New messages put together from the parts of written ones."""

    def __init__(self, written: Sequence[Written], seed: int) -> None:
        self._random = Random(seed)
        self._written = written
        parts = [split_courtesies(each.body) for each in written if each.kind not in ("machine", "foreign")]
        self._greetings = [greeting for greeting, _, _ in parts if greeting] or [""]
        self._signoffs = [signoff for _, _, signoff in parts if signoff] or [""]
        self._filler = [
            sentence
            for each in written
            if each.kind in ("ask", "fyi") and len(each.body) > 400
            for sentence in sentences(split_courtesies(each.body)[1])
            if sentence.endswith(".") and not _ADDRESSES_READER.search(sentence)
        ] or [""]
        self._words = [word for _, core, _ in parts for word in _CONTENT_WORD.findall(core)] or [""]
        self._choices: dict[tuple[tuple[str, ...], int], list[Written]] = {}
        for each in written:
            self._choices.setdefault((each.intents[:1], len(each.options)), []).append(each)

    def of(self, written: Written) -> Written:
        """The same message in other dress, so that its labels still hold."""
        chance = self._random.random
        if written.options and chance() < 0.7:
            written = self._other_options(written)
        greeting, core, signoff = split_courtesies(written.body)
        if written.kind in ("ask", "choice", "fyi", "sensitive") and len(core) < 300 and chance() < 0.3:
            before, after = (self._random.choices(self._filler, k=self._random.randint(0, n)) for n in (3, 2))
            core = f"{' '.join(before)}\n\n{core}\n\n{' '.join(after)}".strip()
        elif chance() < 0.2:
            core = core.rstrip(".!?" if written.kind == "chat" and len(core.split()) > 4 else ".!")
        if written.kind not in ("machine", "foreign") and len(core) > 25:
            dressed = 0.15 if written.kind == "chat" else 0.5
            greeting = self._random.choice(self._greetings) if chance() < dressed else ""
            signoff = self._random.choice(self._signoffs) if chance() < dressed else ""
        subject = written.subject if chance() < 0.65 else ""
        return replace(written, body=f"{greeting}\n\n{core}\n\n{signoff}".strip(), subject=subject)

    def remixes(self, count: int) -> Iterator[Example]:
        """Parts of messages, spliced and with words swapped, for a teacher to label."""
        random = self._random
        for _ in range(count):
            first, second = (self.of(random.choice(self._written)) for _ in range(2))
            body = self._stretch(first.body)
            if random.random() < 0.3:
                body = " ".join(random.sample([body, self._stretch(second.body)], 2))
            body = _CONTENT_WORD.sub(
                lambda word: random.choice(self._words) if random.random() < 0.15 else word[0], body
            )
            yield Example(*excerpt(replace(first, body=body).message), "remix")

    def _stretch(self, body: str) -> str:
        found = sentences(body)
        if len(found) < 2 or self._random.random() < 0.4:
            return body
        start = self._random.randrange(len(found))
        return " ".join(found[start : start + self._random.randint(1, 3)])

    def _other_options(self, written: Written) -> Written:
        spans = option_spans(written.body, written.options)
        if not spans:
            return written
        options = self._random.choice(self._choices[written.intents[:1], len(written.options)]).options
        body = written.body
        for (start, end), option in reversed(list(zip(spans, options, strict=True))):
            body = body[:start] + option + body[end:]
        return replace(written, body=body, options=options)
