"""Whether a message with several readers speaks only to others, so that the owner must not answer in their place."""

import re
from collections.abc import Iterable, Set
from pathlib import Path

from awkwardly.encoder.passage import Passage, Role
from awkwardly.encoder.wordlists import WORD, word_lists

_GREETING_WORDS = 4
_WORDS = Path(__file__).with_suffix(".toml")
# A name that calls its bearer: "Thanks, Priya!", "And Priya, could you", "@priya", "Thank you Priya".
_CALLING = re.compile(
    r"(?:^(?:and |also )?|, )(\w+)(?= ?(?:[,:;!?.–—-]|$))|(?:@|^(?:thanks|thank you|cheers) )(\w+)", re.I
)
_ENDS_GREETING = re.compile(r"(\w+) ?(?:[,:!–—]|- |$)")


def is_to_others(passage: Passage, asks: Iterable[str] = ()) -> bool:
    """`asks` are the sentences that the encoder takes to ask something of the owner."""
    if passage.role not in (Role.AMONG_FEW, Role.AMONG_MANY, Role.COPIED) or not passage.sentences:
        return False
    opening, names = passage.sentences[0], passage.names
    words = WORD.findall(opening.lower())
    telling = [*words[: 2 * _GREETING_WORDS], *WORD.findall(" ".join(asks).lower())]
    if not (names.owner | word_lists(_WORDS)["everybody"]).isdisjoint(telling):
        return False
    if any(_calls(sentence, names.owner - names.writer) for sentence in passage.sentences):
        return False
    greeted = _ENDS_GREETING.search(opening)
    if greeted and greeted[1].lower() in words[:_GREETING_WORDS]:
        # Where the owner is only copied, it need not be a name that the headers give: "Dear Accounts,".
        is_salutation = greeted.end() == len(opening) and opening.endswith((",", ":")) and greeted.start() > 0
        if greeted[1].lower() in names.others or (
            passage.role == Role.COPIED and is_salutation and greeted[1][0].isupper()
        ):
            return True
    return _calls(opening, names.others)


def _calls(sentence: str, names: Set[str]) -> bool:
    return any("".join(found).lower() in names for found in _CALLING.findall(sentence))
