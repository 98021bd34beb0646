"""Every system's replies to the same test inputs, a file in which to judge them, and their figures."""

import csv
import io
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import awkwardly
from awkwardly.encoder.reading import read
from awkwardly.errors import InputError
from awkwardly.lab.datafiles import read_rows
from awkwardly.lab.seq2seq.clustering import by_kmeans
from awkwardly.lab.seq2seq.corpus import Corpus
from awkwardly.mail.message import Message
from awkwardly.mail.text import one_line
from awkwardly.replies.phrasings import written_words
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.selection import MOST
from awkwardly.research.folder import load_model, write_atomically
from awkwardly.research.generated.pipeline import by_expander, run_pipeline
from awkwardly.research.generated.writer import Writer

INPUTS = 100
REPLIES, JUDGEMENTS = "replies.jsonl", "judgements.csv"
TWINS = 0.7  # cosine of two replies' embeddings
_VERDICTS = {
    "y": True,
    "yes": True,
    "1": True,
    "true": True,
    "n": False,
    "no": False,
    "0": False,
    "false": False,
}

System = Callable[[str], list[str]]


@dataclass(frozen=True, slots=True)
class Figures:
    """Shares of the inputs. Silence counts against each of them."""

    system: str
    perplexity: float | None
    urp: float  # distinct first replies
    mrp: float | None  # first replies judged grammatical and meaningful; None until all are judged
    three_intents: float  # three replies, to which EXPANDER gives three labels
    no_twins: float  # three replies, of which the encoder finds no two alike


def write_comparison(corpus: Corpus, models: Sequence[str], out: Path) -> None:
    if (out / JUDGEMENTS).exists():
        raise InputError(f"{out / JUDGEMENTS} exists and may hold judgements: give another --out")
    texts = list(dict.fromkeys(pair.text for pair in corpus.test))
    if not texts:
        raise InputError("the data leaves no test pair that training lacks: give more dialogues")
    inputs = random.Random(0).sample(texts, min(INPUTS, len(texts)))
    rows = [
        {"system": name, "perplexity": perplexity, "message": text, "replies": system(text)}
        for name, perplexity, system in _systems(models)
        for text in inputs
    ]
    write_atomically(out / REPLIES, "".join(json.dumps(row) + "\n" for row in rows).encode())
    sheet = io.StringIO()
    table = csv.writer(sheet)
    table.writerow(["id", "message", "reply", "meaningful"])
    table.writerows([n, _cell(message), _cell(reply), ""] for (message, reply), n in _numbered(rows).items())
    write_atomically(out / JUDGEMENTS, sheet.getvalue().encode("utf-8-sig"))


def read_figures(out: Path) -> list[Figures]:
    rows = [row.values for row in read_rows(out / REPLIES, ("system", "message", "replies"))]
    numbers, verdicts = _numbered(rows), _verdicts(out / JUDGEMENTS)
    systems = defaultdict(list)
    for row in rows:
        systems[row["system"]].append(row)
    figures = []
    for name, own in systems.items():
        firsts = [(row["message"], row["replies"][0]) for row in own if row["replies"]]
        judged = [verdicts.get(str(numbers[first])) for first in firsts]
        figures.append(
            Figures(
                name,
                own[0].get("perplexity"),
                len({tuple(written_words(reply.lower())) for _, reply in firsts}) / len(own),
                None if None in judged else judged.count(True) / len(own),
                fmean(_has_three_intents(row["replies"]) for row in own),
                fmean(_has_no_twins(row["replies"]) for row in own),
            )
        )
    return figures


def _systems(models: Sequence[str]) -> Iterator[tuple[str, float | None, System]]:
    """The first model with attention shows what each step adds; a later one runs the whole pipeline."""
    stepped = False
    for name in models:
        model = load_model(name, "seq2seq")
        writer, perplexity = Writer(model), model.training["perplexity"]
        systems = {"whole pipeline": _pipeline(writer)}
        if not model.settings["attention"]:
            systems = {"UNK allowed": _beam(writer, ban_unknown=False), "UNK banned": _beam(writer)}
        elif not stepped:
            unguided, stepped = Writer(model), True
            unguided.guidance = 0
            systems = {
                "beam search": _beam(unguided),
                "+ guidance": _beam(writer),
                "+ similar inputs": _pipeline(writer, readable=False, cluster=None),
                "+ readability": _pipeline(writer, cluster=None),
                "+ k-means": _pipeline(writer, cluster=by_kmeans(writer, MOST)),
                "+ EXPANDER instead": _pipeline(writer),
            }
        yield from ((f"{name}: {step}", perplexity, system) for step, system in systems.items())
    yield "default suggester", None, lambda text: [reply.text for reply in awkwardly.suggest(text)]


def _beam(writer: Writer, ban_unknown: bool = True) -> System:
    return lambda text: [
        writer.text(each.tokens) for each in writer.write([writer.read(text)], ban_unknown)[0][:MOST]
    ]


def _pipeline(writer: Writer, **steps: Any) -> System:
    return lambda text: [reply.text for reply in run_pipeline(writer, text, load_reply_set(), **steps).shown]


def _numbered(rows: Sequence[dict[str, Any]]) -> dict[tuple[str, str], int]:
    """Each distinct first reply, beside the others to its message, in an order that hides who wrote it."""
    firsts = sorted({(row["message"], row["replies"][0]) for row in rows if row["replies"]})
    random.Random(0).shuffle(firsts)
    return {first: number for number, first in enumerate(sorted(firsts, key=lambda first: first[0]), 1)}


def _cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = one_line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _verdicts(path: Path) -> dict[str, bool]:
    verdicts = {}
    for row in read_rows(path, ("id", "meaningful")):
        if verdict := row.values["meaningful"].strip().lower():
            if verdict not in _VERDICTS:
                raise row.error(f"meaningful is {verdict!r}: write yes or no")
            verdicts[row.values["id"].strip()] = _VERDICTS[verdict]
    return verdicts


def _has_three_intents(replies: Sequence[str]) -> bool:
    return len(replies) == MOST and len(by_expander(replies, load_reply_set())) == MOST


def _has_no_twins(replies: Sequence[str]) -> bool:
    meanings = [read(Message(text=reply)).embedding for reply in replies]
    return len(replies) == MOST and all(one @ other < TWINS for one, other in combinations(meanings, 2))
