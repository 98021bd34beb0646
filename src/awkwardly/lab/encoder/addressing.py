"""Messages to several readers, put together from labelled sentences, that differ only in who is asked.

Real mail has too few of them to teach that the name decides, whatever is asked and wherever it stands.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random

from awkwardly.encoder.passage import Names, Passage, Role
from awkwardly.lab.encoder.examples import Example

_IN_SENTENCE = (
    "{name}, {ask}",
    "{name}, {ask}",
    "{name} - {ask}",
    "{name}: {ask}",
    "@{name} {ask}",
    "{name} {ask}",
)
_GREETINGS = ("Hi {name},", "{name},", "Hello {name}", "Dear {name},", "Thanks {name}.", "Hey {name}")
_TO_ALL = ("Hi all,", "Hi both,", "Team,", "Morning everyone,", "")
_CAPITALISED = re.compile(r"(?<!^)\b[A-Z][a-z]")
_PLAIN_ASK = re.compile(r"(?!I\b)[^,]{16}.*\?|(?:Please|Can|Could|Would|Let me) .*")  # with no name before it
_NOTHING = {"asks": 0.0, "promises": 0.0}


def addressed_examples(known: Sequence[Example], count: int) -> Iterator[Example]:
    random = Random(0)
    everyday = [each for each in known if each.passage.role == Role.ALONE and each.flags.get("machine") == 0]
    labelled = [
        pair for each in everyday for pair in zip(each.passage.sentences, each.sentences, strict=False)
    ]
    nameless = [
        (text, flags) for text, flags in labelled if 20 < len(text) < 140 and not _CAPITALISED.search(text)
    ]
    asks = [text for text, flags in nameless if flags.get("asks") and _PLAIN_ASK.fullmatch(text)]
    news = [text for text, flags in nameless if not any(flags.values()) and "you" not in text.lower()]
    people = sorted({name.title() for each in known for name in each.passage.names.owner if len(name) > 2})
    for _ in range(count):
        owner, *others = random.sample(people, 3)
        role = random.choice((Role.AMONG_FEW, Role.AMONG_FEW, Role.AMONG_FEW, Role.COPIED, Role.ON_LIST))
        greeted = random.choice((owner, others[0], "", "", ""))
        lines = [
            (random.choice(_GREETINGS).format(name=greeted) if greeted else random.choice(_TO_ALL), _NOTHING)
        ]
        asked = random.sample((owner, *others), random.choice((1, 2, 2, 3)))
        if greeted:  # an ask without a name is for whoever is greeted
            asked = [greeted, *(name for name in asked[1:] if name != greeted)]
        for name in asked:
            lines += [(text, _NOTHING) for text in random.sample(news, random.choice((0, 0, 1, 2)))]
            ask = random.choice(asks)
            lines.append(
                (
                    ask if name == greeted else _named(ask, name, random),
                    {"asks": 1.0, "for_owner": float(name == owner)},
                )
            )
        sentences, flags = zip(*(line for line in lines if line[0]), strict=True)
        # On a list, the headers seldom name the other readers.
        names = Names(
            frozenset([owner.lower()]), frozenset(() if role == Role.ON_LIST else map(str.lower, others))
        )
        yield Example(Passage(sentences, "", role, names), {"needs": float(owner in asked)}, flags)


def _named(ask: str, name: str, random: Random) -> str:
    if ask.endswith("?") and random.random() < 0.2:
        return f"{ask[:-1]}, {name}?"
    return random.choice(_IN_SENTENCE).format(name=name, ask=ask[0].lower() + ask[1:])
