"""A thread whose sentences and messages are labelled (corpus/README.md), and the examples that it gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from awkwardly.encoder.passage import Passage, Role, following, passage_of
from awkwardly.lab.encoder.examples import Example, option_spans
from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import load_reply_set

KINDS = ("person", "notice", "auto", "cold", "scam")
LABELS = ("needs", "maybe", "urgent", "chaser", "stakes", "grief", "grave", "delicate", "formal", "familiar")
ASK, OTHERS_ASK, PROMISE, DUE = "AOPD"
_RANKED_WEIGHT = 0.7  # of a writer's ranking, against a reply that was really sent


@dataclass(frozen=True, slots=True)
class Labelled:
    message: Message
    sentences: tuple[str, ...]
    marks: tuple[str, ...]  # for each sentence, the letters that apply to it
    kind: str = "person"
    labels: frozenset[str] = frozenset()
    intents: tuple[str, ...] | None = None  # None where they were not labelled; empty where none fits
    options: tuple[str, ...] | None = None
    # What it does to earlier asks and promises, by the number of their message and sentence.
    effects: Mapping[tuple[int, int], str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Thread:
    owner: tuple[Address, ...]
    messages: tuple[Labelled, ...]
    language: str = "en"
    held_out: bool = False


def message_examples(thread: Thread) -> Iterator[Example]:
    for each in thread.messages:
        passage = passage_of(each.message, thread.owner)._replace(sentences=each.sentences)
        received = passage.role != Role.WRITER
        acts = acts_of(each.intents or ())
        yield Example(
            passage,
            _flags(each, received),
            [_sentence_flags(marks, each.kind, received) for marks in each.marks],
            ranked(acts),
            acts if acts and received else None,
            each.intents or (),
            None if each.options is None else option_spans(each.sentences, each.options),
            trust=1.0 if passage.role == Role.ON_LIST else 0.6,
            language=thread.language,
            held_out=thread.held_out,
        )


def effect_examples(thread: Thread) -> Iterator[Example]:
    """Each message against each ask and promise that was still open when it came."""
    open_items: list[tuple[int, int]] = []
    for number, later in enumerate(thread.messages):
        for item in list(open_items):
            earlier, effect = thread.messages[item[0]], later.effects.get(item, "leaves")
            passage: Passage = following(earlier.sentences[item[1]], earlier.message, later.message)
            passage = passage._replace(sentences=later.sentences)
            yield Example(passage, effect=effect, language=thread.language, held_out=thread.held_out)
            if effect in ("settles", "withdraws"):
                open_items.remove(item)
        open_items += [(number, place) for place, marks in enumerate(later.marks) if set(marks) - {DUE}]


def acts_of(intents: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(load_reply_set()[name].act for name in intents))


def ranked(acts: Sequence[str]) -> dict[str, float]:
    """How likely each act is, where all that is known is their order."""
    weights = [0.55**rank for rank in range(len(acts))]
    return {act: _RANKED_WEIGHT * weight / sum(weights) for act, weight in zip(acts, weights, strict=True)}


def _flags(each: Labelled, received: bool) -> dict[str, float]:
    labels = each.labels
    flags = {"needs": 1.0 if "needs" in labels else 0.5 if "maybe" in labels else 0.0}
    flags |= {name: float(name in labels) for name in ("urgent", "chaser")}
    if not received:
        return flags
    flags |= {name: float(each.kind == name) for name in ("notice", "cold", "scam")}
    flags |= {"machine": float(each.kind in ("notice", "auto")), **received_flags(labels)}
    if each.kind == "scam":  # these look like requests, and the other heads must not be what hides them
        del flags["needs"], flags["machine"], flags["stakes"]
    if each.intents is not None and each.kind == "person":
        flags["fits"] = float(bool(each.intents))
    if not labels.isdisjoint(("formal", "familiar")):
        flags["formal"] = float("formal" in labels)
    return flags


def received_flags(labels: frozenset[str]) -> dict[str, float]:
    """What a careless reply to a received message would risk."""
    flags = {"stakes": float("stakes" in labels), "sensitive": 0.0}
    if not labels.isdisjoint(("grief", "grave", "delicate")):
        flags |= {"sensitive": 1.0, "grief": float("grief" in labels), "shared": float("grave" in labels)}
    return flags


def _sentence_flags(marks: str, kind: str, received: bool) -> dict[str, float]:
    if kind in ("cold", "scam"):
        return {}  # their sentences are not marked
    asks = ASK in marks or OTHERS_ASK in marks
    flags = {"asks": float(asks), "promises": float(PROMISE in marks), "due": float(DUE in marks)}
    return flags | ({"for_owner": float(ASK in marks)} if asks and received else {})
