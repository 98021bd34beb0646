"""Examples from outside data: Enron's mail with the replies that it got, and chat that a teacher will label."""

import json
import lzma
import re
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from awkwardly.encoder.excerpt import excerpt
from awkwardly.errors import InputError, MessageError
from awkwardly.lab.datafiles import read_rows
from awkwardly.lab.encoder.examples import Example, is_held_out
from awkwardly.lab.encoder.written import intents_of
from awkwardly.mail.message import Message, Quote
from awkwardly.mail.parse import parse_message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.subjects import split_subject
from awkwardly.replies.reply_set import load_reply_set

_DIALOGUES = ("chitchat", "personachat")  # the two whose licences allow a shipped model
_LONGEST_REPLY = 40  # words; no suggestion stands in for a longer one
_MAY_OFFER_CHOICE = re.compile(r"\bor\b|\bwhich\b", re.I)


def gather(data: Path, corpus: Path, outcomes: Path | None) -> list[Example]:
    """Each text once, with the best labels that it has."""
    found = [*_pairs(data, corpus), *(_outcomes(outcomes) if outcomes else ()), *_chat(data)]
    distinct: dict[tuple[str, bool], Example] = {}
    for example in sorted(found, key=lambda example: example.sensible is None):
        if example.text:
            distinct.setdefault((example.text.lower(), example.kind == "outcome"), example)
    return list(distinct.values())


def save_examples(examples: list[Example], path: Path) -> None:
    lines = "".join(json.dumps(asdict(example)) + "\n" for example in examples)
    path.write_bytes(lzma.compress(lines.encode(), preset=2))


def load_examples(path: Path) -> list[Example]:
    return [Example(**row.values) for row in read_rows(path, ("text",))]


def _pairs(data: Path, corpus: Path) -> Iterator[Example]:
    """What each of Enron's sent replies quotes."""
    acts = {
        row.values["sent_id"]: row.values for row in read_rows(data / "enron-acts.jsonl.xz", ("sent_id",))
    }
    intents = {
        row.values["sent_id"]: intents_of(row)
        for path in sorted((corpus / "enron").glob("*.jsonl"))
        for row in read_rows(path, ("sent_id",))
    }
    real = {
        row.values["sent_id"]: row.values["real"]
        for path in sorted((corpus / "enron").glob("*.jsonl"))
        for row in read_rows(path, ("sent_id", "real"))
    }
    for sent in _sent_mail(data / "maildir"):
        key = f"<{sent.message_id}>"
        reply = " ".join(split_courtesies(sent.text)[1].split())
        if not sent.quote or not reply or split_subject(sent.subject)[0] != "reply":
            continue
        text, context = excerpt(Message(text=sent.quote.text, subject=sent.subject))
        example = Example(text, context, "pair", {"machine": 0.0}, reply=reply, held_out=is_held_out(text))
        if key in acts or key in intents:
            yield _labelled(
                example, acts.get(key, {"real": real.get(key), "sensible": ()}), intents.get(key, ())
            )
        elif len(reply.split()) <= _LONGEST_REPLY:
            yield example


def _labelled(example: Example, acts: dict[str, Any], intents: tuple[str, ...]) -> Example:
    reply_set = load_reply_set()
    real = [act for act in acts["real"] if act in reply_set.acts]
    sensible = sorted({*acts["sensible"], *(reply_set[name].act for name in intents)})
    plain = not _MAY_OFFER_CHOICE.search(example.text) or (
        bool(intents) and {"pick_time", "pick_option"}.isdisjoint(intents)
    )
    return replace(
        example,
        kind="enron",
        flags={"machine": 0.0} | ({} if "sympathy" in sensible or not sensible else {"sensitive": 0.0}),
        likely={act: 1 / len(real) for act in real},
        sensible=sensible,
        intents=intents,
        options=() if plain else None,
    )


def _sent_mail(maildir: Path) -> Iterator[Message]:
    paths = [path for path in sorted(maildir.glob("*/*sent*/*")) if path.is_file()]
    if not paths:
        raise InputError(f"{maildir} has no sent mail: unpack the Enron corpus there")
    for path in paths:
        try:
            yield parse_message(path.read_bytes())
        except MessageError:
            continue


def _outcomes(path: Path) -> Iterator[Example]:
    """Received mail. Only the training mailboxes give labels, since triage is fitted on the others."""
    for row in read_rows(path, ("subject", "text", "action", "split")):
        values = row.values
        if values["split"] == "train":
            text, context = excerpt(Message(text=values["text"], subject=values["subject"]))
            flags = {"answered": values["action"] == "reply", "forwarded": values["action"] == "forward"}
            yield Example(text, context, "outcome", flags, held_out=is_held_out(text))


def _chat(data: Path) -> Iterator[Example]:
    for name in _DIALOGUES:
        for row in read_rows(data / "dialogues" / f"{name}.jsonl.xz", ("turns",)):
            for number, (before, turn) in enumerate(pairwise(["", *row.values["turns"]])):
                message = Message(text=turn, quote=Quote(before) if number % 3 == 0 else None)
                yield Example(*excerpt(message), "dialogue")
