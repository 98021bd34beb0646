"""Messages for which every act was judged (corpus/README.md). Other labels name only the best few replies."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from awkwardly.encoder.passage import passage_of
from awkwardly.lab.datafiles import read_rows
from awkwardly.lab.encoder.examples import Example
from awkwardly.lab.encoder.labelled import acts_of, ranked, received_flags
from awkwardly.lab.encoder.written import intents_of
from awkwardly.mail.message import Message

_LIST = "list@example.org"  # some archives drop the headers that name the list


@dataclass(frozen=True, slots=True)
class Judged:
    intents: tuple[str, ...]  # the best first
    sensible: tuple[str, ...]  # all the acts that fit, the likeliest first
    real: tuple[str, ...]  # the acts of the reply that was sent
    labels: frozenset[str]
    held_out: bool


def read_judged(corpus: Path, name: str) -> dict[str, Judged]:
    """By Message-ID, or for written mail by `text_id`."""
    return {
        row.values["id"]: Judged(
            intents := intents_of(row),
            tuple(dict.fromkeys([*acts_of(intents), *row.values.get("sensible", ())])),
            tuple(row.values.get("real", ())),
            frozenset(row.values.get("labels", ())),
            bool(row.values.get("held_out")),
        )
        for path in (corpus / "replies").glob(f"{name}.jsonl")
        for row in read_rows(path, ("id",))
    }


def text_id(sentences: Sequence[str]) -> str:
    return f"{zlib.crc32(''.join(filter(str.isalnum, ''.join(sentences))).encode()):08x}"


def completed(example: Example, judged: Judged | None) -> Example:
    """An act fits if either of the two labellers took it."""
    if judged is None:
        return example
    sensible = tuple(dict.fromkeys([*judged.sensible, *(example.sensible or ())]))
    first, second = ranked(judged.sensible), example.likely or ranked(judged.sensible)
    return replace(
        example,
        flags={**example.flags, "fits": float(bool(sensible))},
        likely={act: (first.get(act, 0) + second.get(act, 0)) / 2 for act in first.keys() | second.keys()},
        sensible=sensible,
        intents=tuple(dict.fromkeys([*judged.intents, *example.intents])),
        complete=True,
    )


def completed_written(examples: Iterable[Example], judged: Mapping[str, Judged]) -> list[Example]:
    return [completed(each, judged.get(text_id(each.passage.sentences))) for each in examples]


def list_posts(
    judged: Mapping[str, Judged], messages: Mapping[str, Message]
) -> Iterator[tuple[Message, Judged]]:
    for id, known in judged.items():
        if id in messages:
            yield replace(messages[id], list_address=_LIST), known


def list_example(post: Message, judged: Judged) -> Example:
    bare = Example(passage_of(post), judged_flags(judged), trust=1.0, held_out=judged.held_out)
    return completed(bare, judged)


def judged_flags(judged: Judged) -> dict[str, float]:
    return received_flags(judged.labels) | {"machine": float("auto" in judged.labels)}
