"""Up to three replies to a message that the encoder has read."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion, Suggestions
from awkwardly.replies.register import register_of
from awkwardly.replies.reply_set import Intent, ReplySet
from awkwardly.replies.selection import MOST, Thresholds, choose_acts
from awkwardly.replies.silence import NOTHING_FITS, SENSITIVE, reason_for_silence
from awkwardly.replies.slots import Details
from awkwardly.replies.times import is_time

if TYPE_CHECKING:
    from awkwardly.replies.voice import Voice

_OFFERS_CHOICE = 0.15
_LIKE_EXAMPLE = 0.72  # cosine between a message and one of an intent's `answers`
_ALL_PURPOSE = 1.3  # where intents are close, the plainest is the least likely to be wrong
_ECHOED = {"yes": "yes_echo", "no": "no_echo"}
_PICKS = {"pick_time": "neither_time", "pick_option": "neither_option"}


def suggest(
    message: Message,
    reading: Reading,
    reply_set: ReplySet,
    *,
    voice: Voice | None = None,
    own: bool = False,
    thresholds: Thresholds = Thresholds(),  # noqa: B008 (frozen)
) -> Suggestions:
    """`own` says that the owner wrote the message."""
    if reason := reason_for_silence(message, reading, own):
        return Suggestions(silent_because=reason)
    if reading.sensitive >= SENSITIVE:
        # The owner's everyday "Bummer!" is no answer to a death.
        replies = _Wording(message, reading, reply_set, None).sympathy()
    else:
        wording = _Wording(message, reading, reply_set, voice)
        replies = wording.by_example() + (wording.choices() or wording.by_act(thresholds))
    distinct = {reply.text.rstrip(".!").lower(): reply for reply in reversed(replies)}.values()
    shown = tuple(reply for reply in dict.fromkeys(replies) if reply in distinct)[:MOST]
    return Suggestions(shown, None if shown else NOTHING_FITS)


class _Wording:
    """Turns intents into text for one message."""

    def __init__(self, message: Message, reading: Reading, reply_set: ReplySet, voice: Voice | None) -> None:
        self.reading, self.reply_set, self.voice = reading, reply_set, voice
        self.register = register_of(message)
        self.details = Details(reading, self.register == "formal")

    def by_act(self, thresholds: Thresholds) -> list[Suggestion]:
        least = min(thresholds.first, thresholds.refusal)
        acts = [act for act, chance in self.reading.sensible.items() if chance >= least]
        best = {
            act: reply for act in acts if (reply := next(filter(None, map(self.say, self.ranked(act))), None))
        }
        lifts = {act: self.lift(reply.intent) for act, reply in best.items()}
        return [best[act] for act in choose_acts(self.reading, lifts, thresholds)]

    def choices(self) -> list[Suggestion]:
        """One reply for each option that the message offers, and a way to say neither."""
        reading = self.reading
        chances = {
            name: reading.sensible[self.reply_set[name].act] * reading.intents[name] for name in _PICKS
        }
        if sum(chances.values()) < _OFFERS_CHOICE or not (options := self.details.options):
            return []
        pick = "pick_time" if all(map(is_time, options)) else max(chances, key=chances.__getitem__)
        picks = [self.say(self.reply_set[pick], option) for option in options]
        return [*filter(None, [*picks, self.say(self.reply_set[_PICKS[pick]])])] if all(picks) else []

    def sympathy(self) -> list[Suggestion]:
        """Condolences only where a death is the likeliest reading, and no "Get well soon!" on grave news."""
        bereaved = self.reading.intents["condolences"] >= 0.4
        names = ("condolences" if bereaved else "sorry_to_hear", "thinking_of_you")
        if self.reading.intents["get_well"] >= 0.5:
            names = ("get_well", "sorry_to_hear")
        return [*filter(None, (self.say(self.reply_set[name]) for name in names))]

    def by_example(self) -> list[Suggestion]:
        """The owner's own intent whose examples are most like this message, if any is."""
        likeness = {
            intent.name: max(float(_read(text).embedding @ self.reading.embedding) for text in intent.answers)
            for intent in self.reply_set.with_examples
        }
        name = max(likeness, key=likeness.__getitem__, default=None)
        reply = self.say(self.reply_set[name]) if name and likeness[name] >= _LIKE_EXAMPLE else None
        return [reply] if reply else []

    def ranked(self, act: str) -> list[Intent]:
        """An act's intents that are not far behind the best one, best first."""
        intents = self.reply_set.acts[act]
        chances = {
            each.name: self.reading.intents.get(each.name, 0) * self.lift(each.name) for each in intents
        }
        chances[intents[0].name] *= _ALL_PURPOSE
        if echoed := _ECHOED.get(act):  # it falls back on the bare word by itself
            chances[echoed] += chances[act]
        least = min(max(chances.values()) / 5, chances[intents[0].name])
        return sorted(
            (each for each in intents if chances[each.name] >= least), key=lambda each: -chances[each.name]
        )

    def lift(self, name: str) -> float:
        return math.exp(self.voice.lift(name)) if self.voice else 1.0

    def say(self, intent: Intent, option: str = "") -> Suggestion | None:
        if intent.hidden or not (text := self.details.fill(intent.wordings[self.register], option)):
            return None
        # A detail from the message, or a wording from the owner's own file, outranks their habit.
        if self.voice and not intent.customised and text in intent.texts:
            text = self.voice.wording(intent.name) or text
        return Suggestion(text, intent.act, intent.name)


@lru_cache(maxsize=1024)
def _read(example: str) -> Reading:
    return read(Message(example, example))
