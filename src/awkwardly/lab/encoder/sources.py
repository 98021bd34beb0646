"""All the labelled text that there is, by the names that a recipe uses, and mixtures of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random

from awkwardly.encoder.passage import Role
from awkwardly.errors import InputError
from awkwardly.lab.encoder import real
from awkwardly.lab.encoder.addressing import addressed_examples
from awkwardly.lab.encoder.examples import Example, is_held_out
from awkwardly.lab.encoder.judged import Judged, completed_written, list_example, list_posts, read_judged
from awkwardly.lab.encoder.labelled import Thread, effect_examples, message_examples
from awkwardly.lab.encoder.lines import line_examples
from awkwardly.lab.encoder.threads import read_follow_ups, read_threads
from awkwardly.lab.encoder.written import read_written
from awkwardly.mail.message import Message

REAL = {
    "enron-1": "enron/sentences-1.jsonl",
    "enron-2": "enron/sentences-2.jsonl",
    "lists": "lists/sentences.jsonl",
}
THREADED = (*REAL, "threads", "foreign")
NAMES = (
    *THREADED,
    *(f"{name}-effects" for name in THREADED),
    "follow-ups",
    "foreign-follow-ups",
    "plain-follow-ups",
    "answers-follow-ups",
    "addressing",
    "lines",
    "close-calls",
    "everyday",
    "messages",
    "answered",
    "list-replies",
    "parakweet",
)
_ADDRESSED = 3000  # examples


class Sources:
    def __init__(self, data: Path, corpus: Path) -> None:
        """`data` has the outside corpora, and `corpus` the project's own text and labels."""
        self._data, self.corpus = data, corpus

    def examples(self, name: str) -> list[Example]:
        if name not in NAMES:
            raise InputError(f"there is no source {name!r}: give one of {', '.join(NAMES)}")
        if name == "messages":
            return completed_written((each.example() for each in read_written(self.corpus)), self.judged)
        if name == "answered":
            return [example for _, _, example in self.answered()]
        if name == "list-replies":
            return [list_example(*each) for each in self.list_posts()]
        if name.endswith("follow-ups"):
            family = name.removesuffix("follow-ups").rstrip("-") or "english"
            return list(read_follow_ups(self.corpus / "follow-ups", family))
        if name in ("addressing", "lines"):
            known = [each for each in self.examples("threads") if not each.held_out]
            if name == "lines":
                return list(line_examples(self.corpus / "lines", known))
            return list(addressed_examples(known, _ADDRESSED))
        if name in ("close-calls", "everyday"):
            return list(_fully_judged(self.corpus / name, holds_out=name == "everyday"))
        if name == "parakweet":
            return list(real.parakweet_examples(self._data))
        make = effect_examples if name.endswith("-effects") else message_examples
        examples = [each for thread in self.threads(name.removesuffix("-effects")) for each in make(thread)]
        return completed_written(examples, self.judged) if name == "threads" else examples

    def answered(self) -> Iterator[tuple[Message, tuple[str, ...], Example]]:
        labels = real.read_reply_labels(self._data, self.corpus)
        return real.answered(labels, read_judged(self.corpus, "enron"), self._messages)

    def list_posts(self) -> Iterator[tuple[Message, Judged]]:
        return list_posts(read_judged(self.corpus, "lists"), self._messages)

    def threads(self, name: str) -> list[Thread]:
        if name in REAL:
            return list(real.labelled_threads(real.read_labels([self.corpus / REAL[name]]), self._messages))
        return [each for each in self._written_threads if (each.language == "en") == (name == "threads")]

    @cached_property
    def judged(self) -> dict[str, Judged]:
        """Of the written mail."""
        return read_judged(self.corpus, "written")

    @cached_property
    def _written_threads(self) -> list[Thread]:
        return read_threads(self.corpus / "threads")

    @cached_property
    def _messages(self) -> dict[str, Message]:
        rows = real.read_labels(filter(Path.exists, (self.corpus / file for file in REAL.values())))
        ids = {message["id"] for row in rows for message in row["messages"]}
        ids.update(read_judged(self.corpus, "enron"), read_judged(self.corpus, "lists"))
        return real.find_messages(self._data, ids | real.read_reply_labels(self._data, self.corpus).keys())


def _fully_judged(folder: Path, holds_out: bool) -> Iterator[Example]:
    """Single messages whose intents name every act that fits."""
    for thread in read_threads(folder):
        for each in message_examples(thread):
            held_out = holds_out and is_held_out(" ".join(each.passage.sentences))
            yield replace(each, sensible=each.sensible or (), complete=True, trust=1.0, held_out=held_out)


def mixture(sources: Sources, passes: Mapping[str, float], seed: int) -> list[Example]:
    """So many passes over each source: 0.5 is a random half. From the second on, the examples are varied."""
    random, mixed = Random(seed), []
    for name, count in passes.items():
        known = [each for each in sources.examples(name) if not each.held_out]
        fillers = list(_fillers(known))
        order = random.sample(known, len(known))
        for number in range(round(count * len(known))):
            example = order[number % len(known)]
            mixed.append(example if number < len(known) else _varied(example, fillers, random))
    return mixed


def _fillers(examples: Sequence[Example]) -> Iterator[tuple[str, str]]:
    """Sentences from the middle of everyday mail that asks and promises nothing, with their language."""
    for each in examples:
        if each.flags.get("machine") == 0 and not any(each.flags.get(name) for name in _TELLING):
            inner = list(zip(each.passage.sentences, each.sentences, strict=False))[2:-2]
            yield from (
                (each.language, text) for text, known in inner if len(text) > 30 and not any(known.values())
            )


_TELLING = ("needs", "sensitive", "urgent", "cold", "scam")


def _varied(example: Example, fillers: Sequence[tuple[str, str]], random: Random) -> Example:
    """The same message with less to go by, or with more around it, so that its labels still hold."""
    passage, known = example.passage, list(example.sentences)
    found = list(passage.sentences)
    if not example.effect and random.random() < 0.3:
        passage = passage._replace(context="")
    if passage.role == Role.ALONE and random.random() < 0.3:  # the owner's name is often unknown
        passage = passage._replace(names=passage.names._replace(owner=frozenset()))
    if random.random() < 0.15:
        found = [sentence.lower().rstrip(".") or sentence for sentence in found]
    everyday = example.flags.get("machine") == 0 and not example.flags.get("cold")
    if everyday and known and fillers and not example.options and random.random() < 0.2:
        place = random.choice((min(1, len(found) - 1), max(len(found) - 1, 1)))
        drawn = random.choices(fillers, k=random.randint(2, 8))
        added = [text for language, text in drawn if language == example.language]
        found[place:place] = added
        known[place:place] = [{"asks": 0.0, "promises": 0.0, "due": 0.0}] * len(added)
    return replace(example, passage=passage._replace(sentences=tuple(found)), sentences=known)
