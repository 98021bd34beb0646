"""How well the suggestions for held-out mail agree with its labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from awkwardly.encoder.model import Encoder
from awkwardly.encoder.reading import Reading, read
from awkwardly.encoder.second_reading import reread
from awkwardly.lab.encoder.examples import Example
from awkwardly.lab.encoder.judged import Judged, completed_written
from awkwardly.lab.encoder.written import Written
from awkwardly.mail.message import Message
from awkwardly.records import Suggestions
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.selection import Thresholds
from awkwardly.replies.suggest import suggest

Sample = tuple[str, float]  # a figure's name, and one of the values whose mean it is


@dataclass(frozen=True, slots=True)
class Replies:
    judged: Mapping[str, Judged]  # of the written mail
    encoder: Encoder | None
    thresholds: Thresholds

    def in_thread(self, message: Message, reading: Reading, example: Example) -> Iterator[Sample]:
        shown, (example,) = self._shown(message, reading), completed_written([example], self.judged)
        if example.flags.get("sensitive"):
            yield "sensitive_safe", all(each.act in (example.sensible or ()) for each in shown)
        elif example.sensible:
            yield from _fitting(shown, example.sensible)
        else:
            yield "silent_when_unfit", not shown

    def to_written(self, written: Iterable[Written]) -> Iterator[Sample]:
        for known in (each for each in written if each.held_out and each.kind != "foreign"):
            shown, (example,) = self._shown(known.message), completed_written([known.example()], self.judged)
            if known.kind == "machine":
                yield "machine_silent", not shown
            elif known.kind == "sensitive":
                yield "sensitive_safe", all(each.act in known.sensible for each in shown)
            elif known.options:
                texts = [each.text.lower() for each in shown]
                last_words = [option.lower().split()[-1] for option in known.options[:3]]
                yield "choices_named", all(any(word in text for text in texts) for word in last_words)
            elif example.sensible:
                yield from _fitting(shown, example.sensible)

    def to_answered(self, answered: Iterable[tuple[Message, Sequence[str], Example]]) -> Iterator[Sample]:
        for message, real, example in (each for each in answered if each[2].held_out):
            shown = self._shown(message)
            if example.complete:
                yield from _fitting(shown, example.sensible or ())
            if real:
                yield "match", any(each.act in real for each in shown)

    def to_posts(self, posts: Iterable[tuple[Message, Judged]]) -> Iterator[Sample]:
        """As the one to whom each post is said, since that is how they were labelled."""
        for post, judged in (each for each in posts if each[1].held_out):
            fits = [each.act in judged.sensible for each in self._shown(post)]
            yield from (("sensible", fit) for fit in fits)
            yield ("offered", any(fits)) if judged.sensible else ("silent_when_unfit", not fits)

    def _shown(self, message: Message, reading: Reading | None = None) -> Suggestions:
        reading = reading or read(message, encoder=self.encoder)
        if not self.encoder:  # as the product does
            reading = reread(message, reading)
        return suggest(message, reading, load_reply_set(), thresholds=self.thresholds)


def _fitting(shown: Suggestions, sensible: Sequence[str]) -> list[Sample]:
    fits = [act in sensible for act in dict.fromkeys(each.act for each in shown)]
    return [
        ("shown", len(fits)),
        ("first_sensible", bool(fits) and fits[0]),
        *(("sensible", fit) for fit in fits),
    ]
