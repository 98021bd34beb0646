"""A second opinion on whether an English message is sensitive, since a breezy reply to it is the worst mistake.

The multilingual encoder has three times the layers, and makes other mistakes. It is too slow for all mail, so it reads
only what replies are wanted for, and only where the English one has any suspicion.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import GIST, Reading, read, starter_encoder
from awkwardly.mail.message import Address, Message

_SUSPICION = 0.02  # From this chance of `sensitive` up, the second encoder is asked.
_NEAR_CERTAIN = 1e-6
_ANY_OTHER_LANGUAGE = "mul"  # ISO 639


def reread(message: Message, reading: Reading, owner: Sequence[Address] = ()) -> Reading:
    """The reading to go by for replies: the same one or, on suspicion, one with the two encoders' chances averaged."""
    if reading.language != ENGLISH or message.machine or reading.sensitive < _SUSPICION:
        return reading
    # The sentences that counted most give as good an opinion, in one window. The subject may be among them.
    if not len(reading.text) <= len(message.text) <= GIST:
        message = replace(message, text=reading.text)
    second = read(message, owner, ENGLISH, starter_encoder(_ANY_OTHER_LANGUAGE), once=True)
    return replace(
        reading,
        sensitive=_mean(reading.sensitive, second.sensitive),
        grief=_mean(reading.grief, second.grief),
        shared=_mean(reading.shared, second.shared),
        sensible={act: _mean(chance, second.sensible[act]) for act, chance in reading.sensible.items()},
    )


def _mean(first: float, second: float) -> float:
    """Of their log-odds, so that the surer one counts for more."""
    yes, no = math.sqrt(first * second), math.sqrt((1 - first) * (1 - second))
    return yes / max(yes + no, _NEAR_CERTAIN)
