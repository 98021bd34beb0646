"""Up to three replies to a message that the encoder has read."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion, Suggestions
from awkwardly.replies.options import is_action, offered, times_in
from awkwardly.replies.reply_set import Intent, Polarity, ReplySet
from awkwardly.replies.selection import MOST, Thresholds, choose_acts
from awkwardly.replies.silence import NOTHING_FITS, reason_for_silence
from awkwardly.replies.slots import Details, register_of
from awkwardly.traits import is_no_joke, is_sensitive

if TYPE_CHECKING:
    from awkwardly.replies.voice import Voice

_OFFERS_CHOICE = 0.15
_LIKE_EXAMPLE = 0.72  # cosine between a message and one of an intent's `answers`
_ALL_PURPOSE = 1.3  # where intents are close, the plainest is the least likely to be wrong
# The same reply with a detail from the message, which is better wherever the detail is to be had.
_DETAILED = {"yes": "yes_echo", "no": "no_echo", "you_too": "happy_holiday"}
_CHOOSING = ("pick_time", "pick_option", "either_is_fine")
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
    if is_sensitive(reading):
        # The owner's voice is left out, since their everyday "Bummer!" is no answer to a death.
        replies = _Wording(message, reading, reply_set, None).sympathy()
    else:
        wording = _Wording(message, reading, reply_set, voice)
        replies = wording.choices() or wording.by_act(thresholds)
        if own_reply := wording.by_example():
            replies = wording.beside(own_reply, replies, thresholds)
    distinct = {reply.text.rstrip(".!").lower(): reply for reply in reversed(replies)}.values()
    shown = tuple(reply for reply in dict.fromkeys(replies) if reply in distinct)[:MOST]
    return Suggestions(shown, None if shown else NOTHING_FITS)


class _Wording:
    """Turns intents into text for one message."""

    def __init__(self, message: Message, reading: Reading, reply_set: ReplySet, voice: Voice | None) -> None:
        self.reading, self.reply_set, self.voice = reading, reply_set, voice
        self.register = register_of(message)
        chance = sum(map(self.chance, _CHOOSING))
        options = offered(reading, chance) if chance >= _OFFERS_CHOICE else ()
        self.details = Details(reading, self.register == "formal", options)
        # A reply must not contradict the message's attachments. Plain text has none to be missing.
        self.untrue = {"cannot_open"} if not message.attachments else {"attachment_missing"}
        if not message.sender.email:
            self.untrue.add("attachment_missing")

    def chance(self, name: str) -> float:
        """The chance that an intent would make sense."""
        return self.reading.sensible[self.reply_set[name].act] * self.reading.intents[name]

    def by_act(self, thresholds: Thresholds) -> list[Suggestion]:
        acts = [act for act, chance in self.reading.sensible.items() if chance >= thresholds.least]
        if "amused" in acts and is_no_joke(self.reading):
            acts.remove("amused")
        best = {act: reply for act in acts if (reply := self.best(act))}
        lifts = {act: self.lift(reply.intent) for act, reply in best.items()}
        noes = {act for act, reply in best.items() if self.polarity(reply) == "no"}
        return [best[act] for act in choose_acts(self.reading, lifts, thresholds, noes)]

    def choices(self) -> list[Suggestion]:
        """One reply for each option that the message offers, and a way to say neither."""
        if not (options := self.details.options):
            return []
        pick = "pick_time" if all(map(times_in, options)) else max(_PICKS, key=self.chance)
        if any(map(is_action, options)):
            pick = "pick_option"
        picks = [self.say(self.reply_set[pick], option) for option in options]
        return [*filter(None, [*picks, self.say(self.reply_set[_PICKS[pick]])])] if all(picks) else []

    def sympathy(self) -> list[Suggestion]:
        """Condolences only where a death is the likeliest reading, and no "Get well soon!" on grave news."""
        bereaved = self.reading.intents["condolences"] >= 0.4
        names = ("condolences" if bereaved else "sorry_to_hear", "thinking_of_you")
        if self.reading.intents["get_well"] >= 0.5:
            names = ("get_well", "sorry_to_hear")
        return [*filter(None, (self.say(self.reply_set[name]) for name in names))]

    def by_example(self) -> Suggestion | None:
        """The owner's own intent whose examples are most like this message, if any is."""
        likeness = {
            intent.name: max(float(_read(text).embedding @ self.reading.embedding) for text in intent.answers)
            for intent in self.reply_set.with_examples
        }
        name = max(likeness, key=likeness.__getitem__, default=None)
        return self.say(self.reply_set[name]) if name and likeness[name] >= _LIKE_EXAMPLE else None

    def beside(self, own: Suggestion, others: list[Suggestion], thresholds: Thresholds) -> list[Suggestion]:
        """The owner's own reply comes first, unless it is a no. If it is a yes, a no follows where one makes sense."""
        if self.polarity(own) == "no":
            return [*[each for each in others if self.polarity(each) != "no"][:1], own, *others]
        if self.polarity(own) != "yes":
            return [own, *others]
        sensible = self.reading.sensible
        acts = sorted(
            (act for act in sensible if sensible[act] >= thresholds.refusal), key=lambda act: -sensible[act]
        )
        replies = filter(None, [*others, *map(self.best, acts)])
        return [own, *[each for each in replies if self.polarity(each) == "no"][:1], *others]

    def polarity(self, reply: Suggestion) -> Polarity:
        return self.reply_set[reply.intent].polarity

    def best(self, act: str) -> Suggestion | None:
        return next(filter(None, map(self.say, self.ranked(act))), None)

    def ranked(self, act: str) -> list[Intent]:
        """An act's best intents, best first, up to the first that would be untrue of this message."""
        intents = self.reply_set.acts[act]
        chances = {
            each.name: self.reading.intents.get(each.name, 0) * self.lift(each.name) for each in intents
        }
        chances[intents[0].name] *= _ALL_PURPOSE
        for plain, detailed in _DETAILED.items():
            if plain in chances:
                chances[detailed] += chances[plain]
        least = max(chances.values()) / 4
        close = [each for each in intents if chances[each.name] >= least]
        close.sort(key=lambda each: -chances[each.name])
        return list(takewhile(lambda each: each.name not in self.untrue, close))

    def lift(self, name: str) -> float:
        return math.exp(self.voice.lift(name)) if self.voice else 1.0

    def say(self, intent: Intent, option: str = "") -> Suggestion | None:
        text = self.details.fill(intent.wordings[self.register], option)
        if not text or intent.hidden:
            return None
        # A detail from the message, or a wording from the owner's own file, outranks their habit.
        if self.voice and not intent.customised and text in intent.texts:
            text = self.voice.wording(intent.name) or text
        return Suggestion(text, intent.act, intent.name)


@lru_cache(maxsize=1024)
def _read(example: str) -> Reading:
    return read(Message(example, example))
