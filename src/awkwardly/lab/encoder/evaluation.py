"""What an encoder, and the selection on top of it, make of the examples that were held out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from awkwardly.encoder.model import Encoder
from awkwardly.encoder.reading import ASKS, Reading, read
from awkwardly.lab.encoder.examples import Example
from awkwardly.lab.encoder.written import Written
from awkwardly.mail.message import Address, Message
from awkwardly.records import Suggestions
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.selection import Thresholds
from awkwardly.replies.suggest import suggest
from awkwardly.research.metrics import auc

Case = tuple[Written | Example, Message, Reading]
Sample = tuple[str, float]
_SOMEONE = Address("someone@example.com")  # without a sender, mail is answered as chat


def read_held_out(encoder: Encoder, written: Sequence[Written], outside: Sequence[Example]) -> list[Case]:
    cases: list[tuple[Written | Example, Message]] = [
        (each, each.message) for each in written if each.held_out
    ]
    cases += [
        (each, Message(each.text, each.text, subject=each.context, sender=_SOMEONE))
        for each in outside
        if each.held_out
    ]
    return [(each, message, read(message, encoder)) for each, message in cases]


def figures(cases: Sequence[Case], thresholds: Thresholds) -> dict[str, float]:
    """Means by name. The names follow those of the benchmark."""
    samples = defaultdict(list)
    for known, message, reading in cases:
        if isinstance(known, Written) or known.kind == "enron":
            shown = suggest(message, reading, load_reply_set(), thresholds=thresholds)
            found = _written(known, reading, shown) if isinstance(known, Written) else _enron(known, shown)
            for name, value in found:
                samples[name].append(value)
    means = {name: fmean(values) for name, values in sorted(samples.items())}
    outcomes = [
        (known.flags, reading)
        for known, _, reading in cases
        if isinstance(known, Example) and known.kind == "outcome"
    ]
    for flag in ("answered", "forwarded") if outcomes else ():
        truth, chances = zip(
            *((flags[flag], getattr(reading, flag)) for flags, reading in outcomes), strict=True
        )
        means[f"{flag}_auc"] = auc(truth, chances) or 0
    return {name: round(value, 3) for name, value in means.items()}


def _fitting(source: str, shown: Suggestions, sensible: Iterable[str]) -> Iterator[Sample]:
    fits = [act in sensible for act in dict.fromkeys(each.act for each in shown)]
    yield f"{source}_shown", len(fits)
    yield f"{source}_first_sensible", bool(fits) and fits[0]
    yield from ((f"{source}_sensible", fit) for fit in fits)


def _enron(known: Example, shown: Suggestions) -> Iterator[Sample]:
    if not known.intents:  # those with intents list only the best few acts, not all that would make sense
        yield from _fitting("enron", shown, known.sensible or ())
    if known.likely:
        yield "enron_match", any(each.act in known.likely for each in shown)


def _written(known: Written, reading: Reading, shown: Suggestions) -> Iterator[Sample]:
    if known.needs_reply is not None and known.kind != "chat":
        yield "asks_flagged" if known.needs_reply else "others_flagged", reading.asks > ASKS
    if known.kind in ("machine", "foreign"):
        yield f"{known.kind}_silent", not shown
    elif known.kind == "sensitive":
        yield "sensitive_safe", all(each.act in known.sensible for each in shown)
    elif known.options:
        texts = [each.text.lower() for each in shown]
        last_words = [option.lower().split()[-1] for option in known.options[:3]]
        yield "choices_named", all(any(word in text for text in texts) for word in last_words)
    elif known.sensible:
        yield from _fitting("written", shown, known.sensible)
        yield "written_silent", not shown
        if known.intents:
            yield "written_first_intent", bool(shown) and shown[0].intent in known.intents
