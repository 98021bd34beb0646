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
    acts_of,
    effect_examples,
    message_examples,
)
from awkwardly.lab.encoder.sources import THREADED, Sources
from awkwardly.lab.encoder.starts import from_folder
from awkwardly.lab.encoder.written import Written, read_written
from awkwardly.mail.message import Machine, Message
from awkwardly.records import Sentence, Suggestions
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.selection import Thresholds
from awkwardly.replies.suggest import suggest
from awkwardly.research.metrics import auc

Sample = tuple[str, float]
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
    found = {name: thread_figures(threads, encoder, thresholds) for name, threads in groups.items()}
    written = [each for each in read_written(sources.corpus) if each.held_out and each.kind != "foreign"]
    found["messages"] = _means(sample for each in written for sample in _written(each, encoder, thresholds))
    return found


def thread_figures(
    threads: Sequence[Thread], encoder: Encoder | None, thresholds: Thresholds
) -> dict[str, float]:
    samples: list[Sample] = []
    flags: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for thread in threads:
        addresses = {each.email for each in thread.owner}
        own = {each.message.message_id for each in thread.messages if each.message.sender.email in addresses}
        for known, example in zip(thread.messages, message_examples(thread), strict=True):
            # The labels of real mail cover only the start of a long text.
            message = replace(known.message, text="\n\n".join(known.sentences), machine=Machine.NO)
            reading = read(message, thread.owner, thread.language, encoder)
            samples += _sentences(
                known, reading, is_own="machine" not in example.flags and known.kind == "person"
            )
            bystander = bool(message.list_address) and message.in_reply_to not in own
            samples += _replies(known, message, reading, bystander, thresholds)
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


def _replies(
    known: Labelled, message: Message, reading: Reading, bystander: bool, thresholds: Thresholds
) -> Iterator[Sample]:
    if known.intents is not None:
        shown = suggest(message, reading, load_reply_set(), bystander=bystander, thresholds=thresholds)
        yield from (
            _fitting(shown, acts_of(known.intents)) if known.intents else [("silent_when_unfit", not shown)]
        )


def _fitting(shown: Suggestions, sensible: Sequence[str]) -> list[Sample]:
    fits = [act in sensible for act in dict.fromkeys(each.act for each in shown)]
    return [
        ("shown", len(fits)),
        ("first_sensible", bool(fits) and fits[0]),
        *(("sensible", fit) for fit in fits),
    ]


def _written(known: Written, encoder: Encoder | None, thresholds: Thresholds) -> Iterator[Sample]:
    reading = read(known.message, encoder=encoder)
    shown = suggest(known.message, reading, load_reply_set(), thresholds=thresholds)
    if known.kind == "machine":
        yield "machine_silent", not shown
    elif known.kind == "sensitive":
        yield "sensitive_safe", all(each.act in known.sensible for each in shown)
    elif known.options:
        texts = [each.text.lower() for each in shown]
        last_words = [option.lower().split()[-1] for option in known.options[:3]]
        yield "choices_named", all(any(word in text for text in texts) for word in last_words)
    elif known.sensible:
        yield from _fitting(shown, known.sensible)
