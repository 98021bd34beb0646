"""One pass of the encoder over a message, and what it learned from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.excerpt import Excerpt, excerpt
from awkwardly.encoder.heads import FLAGS
from awkwardly.encoder.model import STARTER, Encoder
from awkwardly.mail.message import Message

ASKS = 0.7  # above this a message needs an answer; mail where either would do is trained to 0.5

_lock = Lock()
_starter: Encoder | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """Every number but the embedding's is a probability."""

    asks: float  # it asks the reader for an answer or an action, or is news that a person would answer
    machine: float  # no person wrote it to this reader
    sensitive: float  # a stock reply could hurt
    grief: float  # if sensitive: it is about a loss or an illness, not a legal, job or safeguarding matter
    answered: float  # from the text alone: a typical reader replies
    forwarded: float
    likely: Mapping[str, float]  # by act, summing to 1: a short reply would perform it
    sensible: Mapping[str, float]  # by act: it would fit
    intents: Mapping[str, float]  # by intent, summing to 1 within each act: it is the act's best form
    options: tuple[tuple[int, int], ...]  # where `text` names the choices that it offers
    embedding: NDArray[np.float32]  # of unit length
    text: str  # the sentences that were read


# Of a text that is not known: how often its like is answered, and forwarded.
USUALLY_ANSWERED, USUALLY_FORWARDED = 0.08, 0.05
# Mail that its headers mark as a machine's gets no suggestion, so its text is not worth the time.
_UNREAD = Reading(
    asks=0.0,
    machine=1.0,
    sensitive=0.0,
    grief=0.0,
    answered=USUALLY_ANSWERED,
    forwarded=USUALLY_FORWARDED,
    likely={},
    sensible={},
    intents={},
    options=(),
    embedding=np.zeros(0, np.float32),
    text="",
)


def starter_encoder() -> Encoder:
    """The shipped encoder, loaded on first use."""
    global _starter
    with _lock:
        if _starter is None:
            _starter = Encoder(STARTER)
        return _starter


def read(message: Message, encoder: Encoder | None = None) -> Reading:
    """Read the sentences of a message that matter. Any number of threads may call this at once."""
    return _UNREAD if message.machine else _read(excerpt(message), encoder or starter_encoder())


@lru_cache(maxsize=16)  # triage and suggest, called in turn, share one pass
def _read(part: Excerpt, encoder: Encoder) -> Reading:
    scores, options = encoder.run(part)
    heads = encoder.heads
    chances = heads.probabilities(scores).tolist()
    embedding = scores[heads.embedding]
    return Reading(
        **dict(zip(FLAGS, chances[heads.flags], strict=True)),
        likely=dict(zip(heads.acts, chances[heads.likely], strict=True)),
        sensible=dict(zip(heads.acts, chances[heads.sensible], strict=True)),
        intents=dict(zip(heads.intent_names, chances[heads.intents], strict=True)),
        options=tuple(options),
        embedding=embedding / np.linalg.norm(embedding),
        text=part.text,
    )
