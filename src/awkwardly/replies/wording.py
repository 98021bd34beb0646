"""The intents that fit one message, put into words."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from awkwardly.encoder.language import ENGLISH
from awkwardly.encoder.reading import Reading, read
from awkwardly.mail.message import Message
from awkwardly.records import Suggestion
from awkwardly.replies.english.options import offered
from awkwardly.replies.english.premises import bears_out
from awkwardly.replies.english.slots import Details, register_of
from awkwardly.replies.letters import Manner
from awkwardly.replies.occasion import phrases_for
from awkwardly.replies.reply_set import REGISTER_OF_FORM, Intent, Polarity, ReplySet
from awkwardly.replies.selection import Thresholds, choose_acts
from awkwardly.replies.slots import Slots, choices_in
from awkwardly.traits import is_no_joke, is_sensitive, is_shared_sorrow, may_ask

if TYPE_CHECKING:
    from awkwardly.replies.voice import Voice

_OFFERS_CHOICE = 0.15
_LIKE_EXAMPLE = 0.72  # cosine between a message and one of an intent's `answers`
_ALL_PURPOSE = 1.3  # where intents are close, the plainest is the least likely to be wrong
# The same reply with a detail from the message, which is better wherever the detail is to be had.
_DETAILED = {"yes": "yes_echo", "no": "no_echo", "you_too": "happy_holiday"}
_CHOOSING = ("pick_time", "pick_option", "either_is_fine")
# They are meant for one person, or promise what a list does not carry.
_NOT_ON_A_LIST = {
    "call_me", "quick_call", "will_call", "here_to_talk", "here_it_is", "already_sent", "will_send",
    "wrong_person", "wrong_recipient", "not_sure", "no_idea", "cannot_help", "cannot_do", "whats_up",
    "attachment_missing", "send_details", "can_i_help", "whats_it_about", "what_happened",
}  # fmt: skip
_LIGHT_HEARTED = {"haha", "thats_funny", "sounds_fun", "have_fun", "love_it", "same_here"}
_PICKS = {"pick_time": "neither_time", "pick_option": "neither_option"}


class Wording:
    """Turns intents into text for one message."""

    def __init__(
        self, message: Message, reading: Reading, reply_set: ReplySet, manner: Manner, voice: Voice | None
    ) -> None:
        self.reading, self.reply_set, self.voice, self.manner = reading, reply_set, voice, manner
        self._text, self._phrases = f"{message.subject}\n{message.text}", phrases_for(reading)
        self.has_material = bool(message.attachments or message.list_address)  # more than its text to review
        chance = sum(map(self.chance, _CHOOSING))
        offers_choice = chance >= _OFFERS_CHOICE and may_ask(message, reading)
        self.details: Slots
        self.unfitting: set[str] = set()
        if manner.language == ENGLISH:
            self.register = register_of(message)
            options = offered(reading, chance) if offers_choice else ()
            self.details = Details(reading, self.register == "formal", options)
        else:
            self.register = REGISTER_OF_FORM[manner.form]
            self.details = choices_in(reading, manner.language) if offers_choice else Slots()
            if not self.details.options:  # In English, the slot {neither} sees to this.
                self.unfitting.update(_PICKS.values())
        if message.list_address:
            self.unfitting |= _NOT_ON_A_LIST
        if any(each.due for each in reading.asks):
            self.unfitting.add("by_when")
        if is_no_joke(reading):
            self.unfitting |= _LIGHT_HEARTED
            if manner.language == ENGLISH and self.register == "casual":
                self.register = "neutral"
        if not is_sensitive(reading):
            self.unfitting.add("condolences")
        # A reply must not contradict the message's attachments. Plain text has none to be missing.
        self.untrue = {"cannot_open"} if not message.attachments else {"attachment_missing"}
        if not message.sender.email:
            self.untrue.add("attachment_missing")

    def chance(self, name: str) -> float:
        """The chance that an intent would make sense."""
        return self.reading.sensible[self.reply_set[name].act] * self.reading.intents[name]

    def by_act(self, thresholds: Thresholds) -> list[Suggestion]:
        acts = [act for act, chance in self.reading.sensible.items() if chance >= thresholds.least]
        if "sympathy" in acts and is_shared_sorrow(self.reading):
            acts.remove("sympathy")
        if "amused" in acts and self.reading.sensible["amused"] < thresholds.laugh:
            acts.remove("amused")
        best = {act: reply for act in acts if (reply := self.best(act))}
        lifts = {act: self.lift(reply.intent) for act, reply in best.items()}
        noes = {act for act, reply in best.items() if self.polarity(reply) == "no"}
        return [best[act] for act in choose_acts(self.reading, lifts, thresholds, noes)]

    def choices(self) -> list[Suggestion]:
        """One reply for each option that the message offers, and a way to say neither."""
        if not (options := self.details.options):
            return []
        pick = self.details.kind or max(_PICKS, key=self.chance)
        picks = [self.say(self.reply_set[pick], option) for option in options]
        return [*filter(None, [*picks, self.say(self.reply_set[_PICKS[pick]])])] if all(picks) else []

    def holding(self) -> Suggestion | None:
        """A reply that puts the answer off."""
        return self.best("will_check") or self.say(self.reply_set["will_check"])

    def by_example(self) -> Suggestion | None:
        """The owner's own intent whose examples are most like this message, if any is."""
        likeness = {
            intent.name: max(
                float(example_reading(text, self.reading.language).embedding @ self.reading.embedding)
                for text in intent.answers
            )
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
            if plain in chances and self.reply_set[detailed].wordings[self.register]:
                chances[detailed] += chances[plain]
            elif plain in chances:
                chances[plain] += chances[detailed]
        # The all-purpose intent stands in for those that have no wording here, or that the message does not bear out.
        for each in intents[1:]:
            share = chances[each.name] / 2
            if share > chances[intents[0].name] and not (
                each.wordings[self.register] and self.is_founded(each.name)
            ):
                chances[intents[0].name] = share
        least = max(chances.values()) / 4
        close = [each for each in intents if chances[each.name] >= least]
        close.sort(key=lambda each: -chances[each.name])
        return list(takewhile(lambda each: each.name not in self.untrue, close))

    def lift(self, name: str) -> float:
        return math.exp(self.voice.lift(name)) if self.voice else 1.0

    def is_founded(self, name: str) -> bool:
        return self.manner.language != ENGLISH or bears_out(self._text, name)

    def say(self, intent: Intent, option: str = "", phrase: str = "") -> Suggestion | None:
        """`phrase` is the key of a text in letters.toml that would suit better than the intent's own."""
        text = self.details.fill(intent.wordings[self.register], option)
        if not text or intent.hidden or intent.name in self.unfitting or not self.is_founded(intent.name):
            return None
        # English has one form of address, so its letters.toml has a table for each register instead.
        manner = Manner(ENGLISH, self.register) if self.manner.language == ENGLISH else self.manner
        # A wording from the owner's own file, the occasion and a detail from the message each outrank their habit.
        if not intent.customised and (apt := manner.phrase(phrase or self._phrases.get(intent.name, ""))):
            text = apt
        elif self.voice and not intent.customised and text in intent.texts:
            text = self.voice.wording(intent.name) or text
        return Suggestion(text, intent.act, intent.name)


@lru_cache(maxsize=1024)
def example_reading(example: str, language: str) -> Reading:
    return read(Message(example, example), language=language)
