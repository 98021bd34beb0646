"""Examples from outside data: Enron's mail with the replies that it got, and unlabelled chat."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from awkwardly.encoder.excerpt import excerpt
from awkwardly.errors import InputError, MessageError
from awkwardly.lab import outcomes
from awkwardly.lab.datafiles import read_rows
from awkwardly.lab.encoder.examples import Example, is_held_out
from awkwardly.lab.encoder.written import intents_of
from awkwardly.mail.message import Message, Quote
from awkwardly.mail.parse import parse_message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.replies.reply_set import load_reply_set

_DIALOGUES = ("chitchat", "personachat")  # the two whose licences allow a shipped model
_LONGEST_REPLY = 70  # words; no suggestion stands in for a longer one
_REPLY_SUBJECT = re.compile(rb"\A(?:.+\n){1,400}?Subject: +re:", re.I)
_MAY_OFFER_CHOICE = re.compile(r"\bor\b|\bwhich\b", re.I)


def gather(data: Path, corpus: Path, stores: Path | None = None) -> list[Example]:
    """Each text once, with the best labels that it has. `stores` keeps the linked mailboxes between runs."""
    found = [*_pairs(data, corpus), *_outcomes(data / "maildir", stores), *_chat(data)]
    distinct: dict[tuple[str, bool], Example] = {}
    for example in sorted(found, key=lambda example: example.sensible is None):
        if example.text:
            distinct.setdefault((example.text.lower(), example.kind == "outcome"), example)
    return list(distinct.values())


def _pairs(data: Path, corpus: Path) -> Iterator[Example]:
    """What each reply in Enron's mailboxes quotes."""
    labels = {
        row.values["sent_id"]: row.values for row in read_rows(data / "enron-acts.jsonl.xz", ("sent_id",))
    }
    for path in sorted((corpus / "enron").glob("*.jsonl")):
        for row in read_rows(path, ("sent_id", "real")):
            known = labels.setdefault(row.values["sent_id"], row.values | {"sensible": ()})
            known["intents"] = intents_of(row)
    for answer, quote in _replies(data / "maildir"):
        reply = " ".join(split_courtesies(answer.text)[1].split())
        known = labels.get(f"<{answer.message_id}>", {})
        if known or 0 < len(reply.split()) <= _LONGEST_REPLY:
            text, context = excerpt(Message(text=quote.text, subject=answer.subject))
            pair = Example(text, context, "pair", {"machine": 0.0}, reply=reply, held_out=is_held_out(text))
            yield _labelled(pair, known) if known else pair


def _labelled(example: Example, acts: dict[str, Any]) -> Example:
    reply_set, intents = load_reply_set(), acts.get("intents", ())
    named = (
        reply_set[name].act if name in reply_set else name for name in acts["real"]
    )  # an intent, or an act
    real = sorted(reply_set.acts.keys() & named)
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


def _replies(maildir: Path) -> Iterator[tuple[Message, Quote]]:
    paths = [path for path in sorted(maildir.rglob("*")) if path.is_file()]
    if not paths:
        raise InputError(f"{maildir} has no mail: unpack the Enron corpus there")
    for raw in filter(_REPLY_SUBJECT.search, map(Path.read_bytes, paths)):
        try:
            message = parse_message(raw)
        except MessageError:
            continue
        if message.quote and not message.quote.forwarded:
            yield message, message.quote


def _outcomes(maildir: Path, stores: Path | None) -> Iterator[Example]:
    """Received mail, but none from the mailboxes on which triage learns how far to trust these heads."""
    for mailbox, message, action in outcomes.outcomes(maildir, stores):
        if not outcomes.is_held_out(mailbox):
            text, context = excerpt(message)
            flags = {"answered": float(action == "reply"), "forwarded": float(action == "forward")}
            if action == "reply" or message.machine:
                flags["machine"] = float(action != "reply")
            yield Example(text, context, "outcome", flags, held_out=is_held_out(text))


def _chat(data: Path) -> Iterator[Example]:
    for name in _DIALOGUES:
        for row in read_rows(data / "dialogues" / f"{name}.jsonl.xz", ("turns",)):
            for number, (before, turn) in enumerate(pairwise(["", *row.values["turns"]])):
                message = Message(text=turn, quote=Quote(before) if number % 3 == 0 else None)
                yield Example(*excerpt(message), "dialogue")
