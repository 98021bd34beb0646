"""What a reply takes from the message: its tone, and details.

A doubtful detail is left out, and a plainer wording is used.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from awkwardly.encoder.reading import Reading
from awkwardly.encoder.sentences import sentences
from awkwardly.encoder.wordlists import terms, word_lists
from awkwardly.mail.message import Message
from awkwardly.replies.english.options import from_the_other_side, is_action, proposed_time, times_in
from awkwardly.replies.english.yes_no import DETAILS, echo, is_plural
from awkwardly.replies.reply_set import Register
from awkwardly.replies.slots import Slots

_LONGEST_THING = 3  # words
_OBJECT = re.compile(
    r"\b([a-z-]+) (?:(?:me|us|over|through|across|along|back) ){0,2}"
    r"(?=(the|your|my|our|an?|those|these|them)\b((?: [\w'-]+){0,5}))",
    re.I,
)

_ENDS = 300  # characters at each end, where the greeting, the request and the sign-off stand
_FIRST_EMOJI = "\u2600"


class Details(Slots):
    """The slots of one message, each worked out when a wording first needs it."""

    def __init__(self, reading: Reading, formal: bool, options: Sequence[str] = ()) -> None:
        kind = "pick_time" if all(map(times_in, options)) else None
        super().__init__(options, "pick_option" if any(map(is_action, options)) else kind)
        self._reading, self._formal = reading, formal

    def _value(self, slot: str, option: str) -> str:
        match slot:
            case "option":
                return option
            case "action":
                return option[0].lower() + option[1:] if is_action(option) else ""
            case "neither" if len(self.options) > 2:
                return "none of those"
            case "neither":
                return "neither" if self.options or " or " in self._reading.text else ""
            case "when":
                times = {proposed_time(sentence) for sentence in self._questions} - {None}
                return str(times.pop()) if len(times) == 1 else ""
            case "holiday":
                text = self._reading.text.lower()
                greetings = [each for each in word_lists(DETAILS)["holidays"] if each.lower() in text]
                return min(greetings, key=lambda each: (text.index(each.lower()), -len(each)), default="")
            case "echo" | "echo_no":
                found = echo(self._questions[0], self._formal) if len(self._questions) == 1 else None
                return found[slot == "echo_no"] if found else ""
            case _:
                return self._object[slot == "it"]

    @cached_property
    def _questions(self) -> list[str]:
        found = sentences(self._reading.text)
        # In chat the question mark is often left off.
        return [sentence for sentence in found if "?" in sentence] or (found if len(found) == 1 else [])

    @cached_property
    def _asking(self) -> list[str]:
        return [each.text for each in self._reading.asks] or self._questions or sentences(self._reading.text)

    @cached_property
    def _object(self) -> tuple[str, str]:
        """The thing to be sent, if it is plain, and the pronoun for the thing that the message is about."""
        lists = word_lists(DETAILS)
        for found in (each for sentence in self._asking for each in _OBJECT.finditer(sentence)):
            verb, determiner, following = found[1].lower(), found[2].lower(), found[3].split()
            if verb not in lists["sending"] and verb not in lists["handling"]:
                continue
            name: list[str] = []
            for word in following:
                if word.lower() in lists["function_words"] or (name and word.endswith(("ed", "ly", "day"))):
                    break
                name.append(word)
            plural = determiner in ("those", "these", "them") or (bool(name) and is_plural(name[-1].lower()))
            named = (
                verb in lists["sending"]
                and determiner != "them"
                and 0 < len(name) <= _LONGEST_THING
                and following[len(name) : len(name) + 1] not in (["of"], ["and"], ["or"], ["one"])
            )
            thing = from_the_other_side(" ".join([determiner, *name])) if named else ""
            return thing, "them" if plural else "it"
        return "", "it"


def register_of(message: Message) -> Register:
    text = (
        message.text if len(message.text) <= 2 * _ENDS else f"{message.text[:_ENDS]} {message.text[-_ENDS:]}"
    )
    lists, words = word_lists(DETAILS), terms(text)
    marks = (text.islower(), "!!" in text, ":)" in text, max(text, default="") >= _FIRST_EMOJI)
    casual = len(words & lists["casual"]) + sum(marks)
    formal = len(words & lists["formal"]) + text.startswith("Dear ") - ("!" in text)
    if casual > max(formal, 0):
        return "casual"
    return "formal" if formal - casual >= 2 else "neutral"
