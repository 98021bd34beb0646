"""What the encoders, and the thresholds and selection on top of them, make of the text that was held out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from awkwardly.encoder.heads import EFFECTS, FLAGS
from awkwardly.encoder.model import Encoder
from awkwardly.encoder.reading import Reading, read, starter_encoder
from awkwardly.lab.encoder.export import export
from awkwardly.lab.encoder.labelled import (
    ASK,
    DUE,
    PROMISE,
    Labelled,
    Thread,
    effect_examples,
    message_examples,
)
from awkwardly.lab.encoder.reply_figures import Replies, Sample
from awkwardly.lab.encoder.sources import THREADED, Sources
from awkwardly.lab.encoder.starts import from_folder
from awkwardly.lab.encoder.written import read_written
from awkwardly.mail.message import Machine
from awkwardly.records import Sentence
from awkwardly.replies.selection import Thresholds
from awkwardly.research.metrics import auc

_LEAST_POSITIVES = 10  # for a head's AUC to be given


def open_encoder(folder: Path) -> Encoder:
    """A folder of any released format. One of format 1 has no trained heads for sentences."""
    with TemporaryDirectory() as scratch:
        export(from_folder(folder), Path(scratch), {})
        return Encoder(Path(scratch))


def figures(sources: Sources, encoder: Encoder | None, thresholds: Thresholds) -> dict[str, dict[str, float]]:
    """By kind of text. The names follow those of the benchmark. With no `encoder`, the shipped ones read."""
    groups: dict[str, list[Thread]] = defaultdict(list)
    for name in THREADED:
        groups[name.partition("-")[0]] += [each for each in sources.threads(name) if each.held_out]
    replies = Replies(sources.judged, encoder, thresholds)
    found = {name: _thread_figures(threads, replies) for name, threads in groups.items()}
    return found | {
        "messages": _means(replies.to_written(read_written(sources.corpus))),
        "answered": _means(replies.to_answered(sources.answered())),
        "list-replies": _means(replies.to_posts(sources.list_posts())),
    }


def _thread_figures(threads: Sequence[Thread], replies: Replies) -> dict[str, float]:
    encoder = replies.encoder
    samples: list[Sample] = []
    flags: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for thread in threads:
        for known, example in zip(thread.messages, message_examples(thread), strict=True):
            # The labels of real mail cover only the start of a long text.
            message = replace(known.message, text="\n\n".join(known.sentences), machine=Machine.NO)
            reading = read(message, thread.owner, thread.language, encoder)
            samples += _sentences(
                known, reading, is_own="machine" not in example.flags and known.kind == "person"
            )
            if known.intents is not None and not message.list_address:
                samples += replies.in_thread(message, reading, example)
            for name in FLAGS:
                if example.flags.get(name) in (0, 1):
                    flags[name].append((example.flags[name], getattr(reading, name)))
        samples += _effects(thread, encoder or starter_encoder(thread.language))
    for name, pairs in flags.items():
        truth, chances = zip(*pairs, strict=True)
        if sum(truth) >= _LEAST_POSITIVES and (area := auc(truth, chances)):
            samples.append((f"{name}_auc", area))
    return _means(samples)


def _means(samples: Iterable[Sample]) -> dict[str, float]:
    by_name = defaultdict(list)
    for name, value in samples:
        by_name[name].append(value)
    return {name: round(fmean(values), 3) for name, values in sorted(by_name.items())}


def _decision(name: str, real: bool, claimed: bool) -> Iterator[Sample]:
    if claimed:
        yield f"{name}_precision", real
    if real:
        yield f"{name}_recall", claimed


def _sentences(known: Labelled, reading: Reading, is_own: bool) -> Iterator[Sample]:
    if known.kind in ("cold", "scam") or "maybe" in known.labels:
        return

    def compared(name: str, letter: str, found: Sequence[Sentence]) -> Iterator[Sample]:
        for sentence, marks in zip(known.sentences, known.marks, strict=True):
            yield from _decision(name, letter in marks, any(each.text == sentence for each in found))

    yield from compared("promise", PROMISE, reading.promises)
    if is_own:
        yield from _decision("waits", "needs" in known.labels, bool(reading.asks))
    else:
        yield from compared("ask", ASK, reading.asks)
    if any(known.marks):
        dated = any(each.due for each in (*reading.asks, *reading.asks_of_others, *reading.promises))
        yield from _decision("dated", any(DUE in marks for marks in known.marks), dated)


def _effects(thread: Thread, encoder: Encoder) -> Iterator[Sample]:
    for example in effect_examples(thread):
        effect = EFFECTS[encoder.run(example.passage).message[encoder.heads.effects].argmax()]
        for name in EFFECTS[1:]:
            yield from _decision(name, example.effect == name, effect == name)
