"""Examples from real mail. The project holds only its labels; the text comes from the outside corpora."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from awkwardly.encoder.passage import Passage, passage_of
from awkwardly.errors import InputError, MessageError
from awkwardly.lab.datafiles import read_rows, read_text
from awkwardly.lab.encoder.examples import Example, is_held_out
from awkwardly.lab.encoder.judged import Judged, completed, judged_flags
from awkwardly.lab.encoder.labelled import Labelled, Thread, acts_of
from awkwardly.lab.encoder.written import intents_of
from awkwardly.lab.triage.lists import posts_in
from awkwardly.mail.message import Address, Message
from awkwardly.mail.parse import parse_message
from awkwardly.replies.reply_set import load_reply_set

_MESSAGE_ID = re.compile(rb"(?im)^Message-ID:\s*<([^>]*)>")
_MAY_OFFER_CHOICE = re.compile(r"\bor\b|\bwhich\b", re.I)
_HEADER_BYTES = 30_000
_LABELLED_LENGTH, _LABELLED_SENTENCES = 1400, 24  # the labels cover so much of a message's start


def find_messages(data: Path, ids: set[str]) -> dict[str, Message]:
    """From Enron's mailboxes and the mailing lists."""
    paths = [path for path in sorted((data / "maildir").rglob("*")) if path.is_file()]
    if not paths:
        raise InputError(f"{data / 'maildir'} has no mail: unpack the Enron corpus there")
    lists = (
        post.partition(b"\n")[2] for path in sorted(data.glob("lists/*.mbox")) for post in posts_in(path)
    )
    found = {}
    for source in (map(Path.read_bytes, paths), lists):
        for raw in source:
            if (header := _MESSAGE_ID.search(raw, 0, _HEADER_BYTES)) and (
                id := header[1].decode("latin-1")
            ) in ids:
                try:
                    found[id] = parse_message(raw)
                except MessageError:
                    continue
    return found


def digest(sentence: str) -> str:
    """Names a sentence without giving its words, and stays the same if its end is cut elsewhere."""
    return f"{zlib.crc32(''.join(filter(str.isalnum, sentence.lower()))[:24].encode()):08x}"


def labelled_part(message: Message) -> tuple[str, ...]:
    found, length = [], 0
    for sentence in passage_of(message).sentences[:_LABELLED_SENTENCES]:
        if (length := length + len(sentence)) > _LABELLED_LENGTH:
            break
        found.append(sentence)
    return tuple(found)


def read_labels(paths: Iterable[Path]) -> list[dict[str, Any]]:
    return [row.values for path in paths for row in read_rows(path, ("mailbox", "owner", "messages"))]


def labelled_threads(rows: Iterable[dict[str, Any]], messages: dict[str, Message]) -> Iterator[Thread]:
    """A thread is left out if its text is missing, or no longer has a sentence that is labelled."""
    for row in rows:
        try:
            first = _labelled(row["messages"][0], messages, None)
            later = [_labelled(labels, messages, first) for labels in row["messages"][1:]]
        except (KeyError, ValueError):
            continue
        owner = tuple(Address(*each) for each in row["owner"])
        yield Thread(owner, (first, *later), held_out=bool(row.get("held_out")))


def _labelled(labels: dict[str, Any], messages: dict[str, Message], parent: Labelled | None) -> Labelled:
    message = messages[labels["id"]]
    if "list" in labels:  # some archives drop the headers that name the list
        message = replace(message, list_address=labels["list"])
    found = labelled_part(message)
    marks = [""] * len(found)
    for sentence, letters in labels.get("marks", {}).items():
        marks[list(map(digest, found)).index(sentence)] = letters
    earlier = list(map(digest, parent.sentences)) if parent else []
    return Labelled(
        message,
        found,
        tuple(marks),
        labels.get("kind", "person"),
        frozenset(labels.get("labels", ())),
        tuple(labels["intents"]) if "intents" in labels else None,
        None if _MAY_OFFER_CHOICE.search(" ".join(found)) else (),
        {(0, earlier.index(sentence)): effect for sentence, effect in labels.get("effects", {}).items()},
    )


def read_reply_labels(data: Path, corpus: Path) -> dict[str, dict[str, Any]]:
    """By the Message-ID of a reply in Enron's mail: its acts, and those that would have fitted."""
    rows = read_rows(data / "enron-acts.jsonl.xz", ("sent_id",))
    labels = {row.values["sent_id"].strip("<>"): row.values for row in rows}
    for row in read_rows(corpus / "enron" / "intents.jsonl", ("sent_id", "real")):
        known = labels.setdefault(row.values["sent_id"].strip("<>"), row.values | {"sensible": ()})
        known["intents"] = intents_of(row)
    return labels


def answered(
    labels: dict[str, dict[str, Any]], judged: Mapping[str, Judged], messages: dict[str, Message]
) -> Iterator[tuple[Message, tuple[str, ...], Example]]:
    """What each labelled reply quotes, with the reply's acts."""
    reply_set = load_reply_set()
    for id in labels | dict(judged):
        if not (reply := messages.get(id)) or not (quote := reply.quote) or not quote.text.strip():
            continue
        known, second = labels.get(id, {"real": (), "sensible": ()}), judged.get(id)
        asked = Message(text=quote.text, subject=reply.subject, sender=quote.sender, to=(reply.sender,))
        passage = passage_of(asked)._replace(sentences=labelled_part(asked))
        text, intents = " ".join(passage.sentences), known.get("intents", ())
        named = (reply_set[name].act if name in reply_set else name for name in known["real"])
        real = (*sorted(reply_set.acts.keys() & named), *(second.real if second else ()))
        sensible = sorted({*known["sensible"], *acts_of(intents), *real})
        likely = {act: real.count(act) / len(real) for act in real}
        example = Example(
            passage,
            {"machine": 0.0, "fits": float(bool(sensible)), **(judged_flags(second) if second else {})},
            likely=likely,
            sensible=sensible,
            intents=intents,
            options=None if _MAY_OFFER_CHOICE.search(text) else (),
            trust=0.5,  # one real reply says no more about a text than the teacher does
            held_out=is_held_out(text),
        )
        yield asked, real, replace(completed(example, second), likely=likely)


def parakweet_examples(data: Path) -> Iterator[Example]:
    """Enron's sentences that people at Parakweet Labs labelled as asking for action or not."""
    for line in read_text(data / "parakweet-train.txt.xz").splitlines():
        answer, _, sentence = line.partition("\t")
        # Their "yes" takes in closing formulas, which are no asks here, so it counts for a little less.
        known = {"asks": 0.85 if answer == "Yes" else 0.0}
        yield Example(
            Passage((" ".join(sentence.split()),)), sentences=[known], held_out=is_held_out(sentence)
        )
