"""What the encoder makes of a whole message, and of what a later message does to an ask or a promise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.addressee import is_to_others
from awkwardly.encoder.heads import FLAGS
from awkwardly.encoder.language import ENGLISH, language_of_message
from awkwardly.encoder.model import MULTILINGUAL, STARTER, Encoder, Scores
from awkwardly.encoder.owed import asks_and_promises, asks_owner_by_name
from awkwardly.encoder.passage import Passage, following, passage_of, with_subject
from awkwardly.encoder.windows import MOST_WINDOWS
from awkwardly.mail.message import Address, Machine, Message
from awkwardly.records import Sentence

GIST = 380  # characters
_NOTICE_WINDOWS, _EFFECT_WINDOWS = 2, 3  # a notice says near its start what it wants, and so does an answer
_ASKED_BY_NAME = 0.6  # the least chance of `needs`
_SUBJECT_ASKS = 0.8  # the chance of `needs`; a heading is easily taken for an order
_MAY_BE_NOTICE = (Machine.BULK, Machine.NO_REPLY)

_lock = Lock()
_loaded: dict[bool, Encoder] = {}


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """Every number but the embedding's is a probability. `awkwardly.traits` has the thresholds on them."""

    needs: (
        float  # a person awaits an answer or a deliverable from the owner; in the owner's mail, from others
    )
    machine: float  # no person wrote it to this reader
    notice: float  # it is automated, and wants an act other than a reply: sign, pay, approve, review
    cold: float  # it is an unsolicited pitch
    scam: float  # by its words alone
    urgent: float  # waiting some hours would cost something
    chaser: float  # it repeats a request that had no answer
    stakes: float  # a yes would cost something: money, terms, access
    sensitive: float  # a stock reply could hurt
    grief: float  # if sensitive: it is the writer's own loss or illness, so sympathy fits
    shared: float  # if sensitive: it is grave news of the owner's own family, so sympathy does not
    fits: float  # some stock reply fits
    formal: float  # in a language that has two, the writer uses the polite form of address
    answered: float  # from the text alone: a typical reader replies
    forwarded: float
    asks: tuple[Sentence, ...]  # of the owner, or in the owner's mail of its readers; the main one first
    asks_of_others: tuple[Sentence, ...]
    promises: tuple[Sentence, ...]
    likely: Mapping[str, float]  # by act, summing to 1: a short reply would perform it
    sensible: Mapping[str, float]  # by act: it would fit
    intents: Mapping[str, float]  # by intent, summing to 1 within each act: it is the act's best form
    options: tuple[tuple[int, int], ...]  # where `text` names the choices that it offers
    embedding: NDArray[np.float32]  # of unit length
    text: str  # its gist: the sentences that counted most, in their order
    language: str  # ISO 639-1


class Effect(NamedTuple):
    """The chances of what a later message does to one ask or promise. They sum to 1."""

    leaves: float  # it stays open
    settles: float  # it is answered, delivered or declined
    defers: float
    withdraws: float


# How often mail is answered and forwarded, where nothing is known of its text.
USUALLY_ANSWERED, USUALLY_FORWARDED = 0.08, 0.05
_BY_MACHINE = {"needs": 0.0, "machine": 1.0, "answered": USUALLY_ANSWERED, "forwarded": USUALLY_FORWARDED}
# Automatic replies and delivery reports ask nothing, so their text is not worth the time.
UNREAD = Reading(
    **dict.fromkeys(FLAGS, 0.0) | _BY_MACHINE,
    asks=(),
    asks_of_others=(),
    promises=(),
    likely={},
    sensible={},
    intents={},
    options=(),
    embedding=np.zeros(0, np.float32),
    text="",
    language=ENGLISH,
)


def starter_encoder(language: str = ENGLISH) -> Encoder:
    """The shipped encoder for a language, loaded on first use."""
    with _lock:
        if (english := language == ENGLISH) not in _loaded:
            _loaded[english] = Encoder(STARTER if english else MULTILINGUAL)
        return _loaded[english]


def read(
    message: Message,
    owner: Sequence[Address] = (),
    language: str | None = None,
    encoder: Encoder | None = None,
    *,
    once: bool = False,
) -> Reading:
    """Read a message as its `owner` would. Any number of threads may call this at once.

    Unless `once`, a text that asks nothing is read again with its subject, where the request may stand.
    """
    if message.machine and message.machine not in _MAY_BE_NOTICE:
        return UNREAD
    passage = passage_of(message, owner)
    language = language or language_of_message(message)
    windows = _NOTICE_WINDOWS if message.machine else MOST_WINDOWS
    how = (day_of(message), language, encoder or starter_encoder(language), windows)
    reading = _read(passage, *how)
    if not (once or reading.asks) and (whole := with_subject(passage, message)):
        second = _read(whole, *how)
        reading = second if second.needs >= _SUBJECT_ASKS and second.asks else reading
    return replace(reading, **_BY_MACHINE, promises=()) if message.machine else reading  # type: ignore[arg-type]


def effect_on(item: str, earlier: Message, later: Message, language: str = ENGLISH) -> Effect:
    """`item` is an ask or a promise in `earlier`. Give English as the language only if both are in English."""
    encoder = starter_encoder(language)
    scores = encoder.run(following(item, earlier, later), _EFFECT_WINDOWS).message
    return Effect(*encoder.heads.probabilities(scores)[encoder.heads.effects].tolist())


def day_of(message: Message) -> date:
    """On the writer's own calendar, from which their "tomorrow" counts. Text with no date was written today."""
    if message.date is None or not 0 <= message.date < 2**33:
        return date.today()
    return (datetime.fromtimestamp(message.date, UTC) + timedelta(minutes=message.utc_offset)).date()


@lru_cache(maxsize=16)  # triage and suggest, called in turn, share one pass
def _read(passage: Passage, day: date, language: str, encoder: Encoder, windows: int) -> Reading:
    scores, heads = encoder.run(passage, windows), encoder.heads
    chances = heads.probabilities(scores.message).tolist()
    flags = dict(zip(FLAGS, chances[heads.flags], strict=True))
    if not passage.sentences:
        flags["needs"] = 0.0  # The encoder knows no emoji, and would only guess.
    elif asks_owner_by_name(passage, scores.sentences):
        flags["needs"] = max(flags["needs"], _ASKED_BY_NAME)
    asks, asks_of_others, promises = asks_and_promises(passage, scores.sentences, flags, day, language)
    if is_to_others(passage, (each.text for each in asks)):
        flags["fits"] = 0.0
    text, options = _gist(passage.sentences, scores)
    embedding = scores.message[heads.embedding]
    return Reading(
        **flags,
        asks=asks,
        asks_of_others=asks_of_others,
        promises=promises,
        likely=dict(zip(heads.acts, chances[heads.likely], strict=True)),
        sensible=dict(zip(heads.acts, chances[heads.sensible], strict=True)),
        intents=dict(zip(heads.intent_names, chances[heads.intents], strict=True)),
        options=options,
        embedding=embedding / np.linalg.norm(embedding),
        text=text,
        language=language,
    )


def _gist(sentences: Sequence[str], scores: Scores) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Sentences that name options come first, then those that ask, then those that the encoder weighed most."""
    offering = {number for number, _, _ in scores.options}
    asking = (scores.sentences[:, 0] > 0).tolist()
    by_worth = sorted(
        range(len(sentences)),
        key=lambda each: (each not in offering, not asking[each], -scores.weights[each]),
    )
    room, kept = GIST, []
    for number in by_worth:
        if len(sentences[number]) <= room:
            room -= len(sentences[number]) + 1
            kept.append(number)
    text, starts = "", {}
    for number in sorted(kept):
        starts[number] = len(text)
        text += sentences[number] + " "
    options = [
        (starts[each] + start, starts[each] + end) for each, start, end in scores.options if each in starts
    ]
    return text.rstrip(), tuple((start + (text[start] == " "), end) for start, end in options)
