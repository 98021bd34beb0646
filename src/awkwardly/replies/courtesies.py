"""How the owner greets each correspondent, and signs off to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from awkwardly.mail.addresses import canonical, first_name
from awkwardly.mail.message import NOBODY, Address, Message
from awkwardly.mail.signoff import split_courtesies
from awkwardly.mail.words import words
from awkwardly.replies.letters import POLITE, Manner
from awkwardly.replies.phrasings import load_phrasings, plain_words, written_words

RECENT = 9  # letters to one person that show the owner's present habit
_NAME = "\0"  # stands for the correspondent's first name; no message text holds it
_LONGEST = 120
_GREETINGS = words("greetings")


@dataclass(frozen=True, slots=True)
class Sent:
    """One of the owner's replies, in its parts."""

    greeting: str
    core: str
    sign_off: str
    to: Address  # NOBODY where it went to several people

    @classmethod
    def of(cls, reply: Message) -> "Sent":
        return cls(*split_courtesies(reply.text), reply.to[0] if len(reply.to) == 1 else NOBODY)


@dataclass(frozen=True, slots=True)
class Courtesies:
    """Each is "" where the owner usually writes none."""

    greeting: str = ""  # for anyone else
    sign_off: str = ""
    by_address: Mapping[str, list[str]] = field(default_factory=dict)  # a greeting and a sign-off

    def around(self, text: str, to: Address, nameless: str = "") -> str:
        """`nameless` is the greeting to give where the usual one needs a name that is not known."""
        greeting, sign_off = self.by_address.get(canonical(to.email), (self.greeting, self.sign_off))
        if name := first_name(to):
            greeting = greeting.replace(_NAME, name)
        elif _NAME in greeting:  # "Hi" can stand without a name, but "Dear" cannot.
            greeting = greeting.replace(f" {_NAME}", "")
            greeting = greeting if set(plain_words(greeting)) & load_phrasings().bare_greetings else nameless
        closing, _, signature = sign_off.partition("\n")
        if plain_words(closing) == plain_words(text):  # not "Cheers!" and then "Cheers,"
            sign_off = signature.strip()
        return "\n\n".join(part for part in (greeting, text, sign_off) if part)

    def or_stock(self, manner: Manner, owner: Address) -> "Courtesies":
        """With the language's own greeting for strangers, and its sign-off unless the owner has one."""
        name = owner.name if manner.form == POLITE else first_name(owner)
        closing = manner.phrase("sign_off")
        sign_off = self.sign_off or (closing and f"{closing}\n{name}".strip())
        return Courtesies(manner.phrase("greeting").replace("{name}", _NAME), sign_off, self.by_address)


def learn_courtesies(sent: Iterable[Sent], *, greet_strangers: bool = True) -> Courtesies:
    """From replies that come newest first. Outside English, a greeting often has a gender, and fits no stranger."""
    letters: dict[str, list[Sent]] = defaultdict(list)
    for reply in sent:
        if reply.to.email and len(recent := letters[canonical(reply.to.email)]) < RECENT:
            recent.append(reply)
    habits = {
        address: (_usual(map(_greeting, recent)), _usual(reply.sign_off for reply in recent))
        for address, recent in letters.items()
    }
    # Each correspondent has one vote, so that "Love, Sam" to one person never becomes the habit for all.
    sign_off = _shared([habit[1] for habit in habits.values()])
    if not greet_strangers:
        return Courtesies("", sign_off, {address: list(habit) for address, habit in habits.items()})
    greeting = _shared([_for_anyone(habit[0]) for habit in habits.values()])
    own = {address: list(habit) for address, habit in habits.items() if habit != (greeting, sign_off)}
    return Courtesies(greeting, sign_off, own)


def _greeting(reply: Sent) -> str:
    if reply.greeting and (name := first_name(reply.to)):
        return re.sub(
            r"[\w'’-]+", lambda word: _NAME if word[0].title() == name.title() else word[0], reply.greeting
        )
    return reply.greeting


def _for_anyone(greeting: str) -> str:
    """A greeting without what belongs to one person, such as a nickname or a title."""
    first, *rest = greeting.strip(",.!:- ").split() or [""]
    if first.lower() not in _GREETINGS:
        return greeting if first in ("", _NAME) and not rest else f"{_NAME},"
    return greeting if rest in ([], [_NAME], ["there"]) else f"{first} {_NAME},"


def _usual(courtesies: Iterable[str]) -> str:
    """The commonest, and of equals the newest. Those tied to a time, such as "Good morning", are left out."""
    lasting = Counter(text for text in courtesies if _lasts(text))
    if 2 * lasting[""] > lasting.total():
        return ""
    return max(filter(None, lasting), key=lasting.__getitem__, default="")


def _lasts(courtesy: str) -> bool:
    first_line = written_words(courtesy.partition("\n")[0].lower())
    return len(courtesy) <= _LONGEST and load_phrasings().passing.isdisjoint(first_line)


def _shared(habits: list[str]) -> str:
    usual = _usual(habits)
    return usual if habits.count(usual) > 1 or (_NAME in usual and len(habits) == 1) else ""
