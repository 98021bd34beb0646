"""Details that a reply takes from the message. A doubtful one is left out, and a plainer wording serves."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from awkwardly.encoder.excerpt import sentences
from awkwardly.encoder.reading import Reading
from awkwardly.encoder.wordlists import WORD, word_lists
from awkwardly.replies.echo import DETAILS, echo, is_plural
from awkwardly.replies.reply_set import SLOT
from awkwardly.replies.times import alternative_times, proposed_time

_LONGEST_OPTION, _LONGEST_THING = 7, 3  # words
_OTHER_SIDE = {"my": "your", "your": "my", "mine": "yours", "yours": "mine", "our": "your", "me": "you"}
_OBJECT = re.compile(
    r"\b([a-z-]+) (?:(?:me|us|over|through|across|along|back) ){0,2}"
    r"(?=(the|your|my|our|an?|those|these|them)\b((?: [\w'-]+){0,5}))",
    re.I,
)
_PLAIN_OPTION = re.compile(r"[\w$£€#][\w $£€#%&+:.,'/()–-]*")
_PREPOSITION = re.compile(r"^(?:on|at|by|via|for|with|either|or|to) ", re.I)


class Details:
    """The slots of one message, each worked out when a wording first needs it."""

    def __init__(self, reading: Reading, formal: bool) -> None:
        self._reading, self._formal = reading, formal

    def fill(self, wordings: Iterable[str], option: str = "") -> str | None:
        """The first wording whose slots can all be filled."""
        for wording in wordings:
            values = {slot: self._value(slot, option) for slot in SLOT.findall(wording)}
            if all(values.values()):
                return _filled(wording, values)
        return None

    @cached_property
    def options(self) -> tuple[str, ...]:
        """The choices offered, as the one who answers would say them; none unless there are several."""
        found = self._reading.options
        if len(found) < 2:
            found = next(filter(None, map(alternative_times, self._asking)), ())
        options = {option.lower(): option for option in map(_as_answered, found)}
        return (
            tuple(options.values())
            if len(options) > 1 and all(map(_names_something, options.values()))
            else ()
        )

    def _value(self, slot: str, option: str) -> str:
        match slot:
            case "option":
                return option
            case "action":
                verb, space, rest = option.partition(" ")
                return verb.lower() + space + rest if verb.lower() in word_lists(DETAILS)["verbs"] else ""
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
        return self._questions or sentences(self._reading.text)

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
                and following[len(name) : len(name) + 1] not in (["of"], ["and"], ["or"])
            )
            thing = _from_the_other_side(" ".join([determiner, *name])) if named else ""
            return thing, "them" if plural else "it"
        return "", "it"


def _as_answered(option: str) -> str:
    option = _PREPOSITION.sub("", option.strip(" ,.?!:;\"'"))
    if option.startswith(("The ", "A ", "An ")):
        option = option[0].lower() + option[1:]
    return _from_the_other_side(option)


def _from_the_other_side(phrase: str) -> str:
    return WORD.sub(lambda word: _OTHER_SIDE.get(word[0].lower(), word[0]), phrase)


def _names_something(option: str) -> bool:
    words = option.split()
    return (
        bool(_PLAIN_OPTION.fullmatch(option))
        and len(words) <= _LONGEST_OPTION
        and words[-1] not in word_lists(DETAILS)["unfinished"]
    )


def _filled(wording: str, values: Mapping[str, str]) -> str:
    text = SLOT.sub(lambda slot: values[slot[1]], wording).replace("..", ".")
    first_word = text.split(" ")[0]
    return text[0].upper() + text[1:] if wording[0] == "{" and first_word.islower() else text
