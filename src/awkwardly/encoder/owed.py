"""Which sentences of a message are its asks and its promises, and by when each is due."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.due import due_in
from awkwardly.encoder.passage import Passage, Role
from awkwardly.encoder.sentences import LIST_ITEM
from awkwardly.records import Sentence

MOST = 12  # of each kind
# Chosen on the labelled mail that training holds out. `awkwardly lab encoder evaluate` shows their effect.
ASKS, OWN_ASKS, PROMISES, DUE = 0.45, 0.4, 0.4, 0.3
_MAIN_ASK = 0.1  # enough for the best sentence of a message that, as a whole, wants something
_WANTS = 0.4
_SENTENCES_SHARE = 0.6  # of an ask's chance; the rest is the chance that its whole message wants something
_SURELY_ASKS = 3  # log-odds
_CALLED = re.compile(r"(?:(?:and|also),? )?@?([^\W\d_]+)(?:[,:]| [-–]) ", re.I)

Found = tuple[Sentence, ...]


def asks_and_promises(
    passage: Passage,
    log_odds: NDArray[np.float32],
    flags: Mapping[str, float],
    written: date,
    language: str,
) -> tuple[Found, Found, Found]:
    """The asks of the reader, those of other people, and the promises, each the surest first, then in order."""
    asking, for_owner, promising, dated = (1 / (1 + np.exp(-log_odds))).T
    sentences, is_own = passage.sentences, passage.role == Role.WRITER
    # With nobody else to read it, a request is the owner's, by whatever name it calls them.
    if is_own or (passage.role == Role.ALONE and not passage.names.others):
        for_owner = np.ones_like(asking)
    for_owner[_naming_owner(passage)] = 1
    wants = flags["needs"] if is_own else max(flags["needs"], flags["notice"], flags["cold"])
    of_reader = (asking * for_owner) ** _SENTENCES_SHARE * wants ** (1 - _SENTENCES_SHARE)
    asks = _surest(of_reader, ASKS) or (_surest(of_reader, _MAIN_ASK)[:1] if wants > _WANTS else [])
    if is_own and min(wants, of_reader.max(initial=0)) < OWN_ASKS:
        asks = []  # The owner's passing remarks and instructions often sound like asks, but await nothing.
    of_others = [each for each in _surest(asking * (1 - for_owner), ASKS) if each not in asks]
    if overlooked := [each for each in _rest_of_list(sentences, asks) if each not in of_others]:
        asks = [asks[0], *sorted(asks[1:] + overlooked)][:MOST]
    promises = _surest(promising, PROMISES)

    items = sorted({*asks, *of_others, *promises})
    days: dict[int, date] = {}
    for number in np.flatnonzero(dated > DUE).tolist() if items else ():
        # A day in a sentence of its own belongs to the nearest item, and rather to the one before it.
        item = min(items, key=lambda each: abs(each - number) + 0.5 * (each > number))
        if day := due_in(sentences[number], written, language):
            days[item] = day if item == number else min(day, days.get(item, day))

    def found(numbers: list[int]) -> Found:
        return tuple(Sentence(sentences[each], days.get(each)) for each in numbers)

    return found(asks), found(of_others), found(promises)


def asks_owner_by_name(passage: Passage, log_odds: NDArray[np.float32]) -> bool:
    """As in "Priya, please send the slides". Beside other people's asks, the encoder can take that for theirs."""
    return bool((log_odds[_naming_owner(passage), 0] > _SURELY_ASKS).any())


def _naming_owner(passage: Passage) -> list[int]:
    """The sentences that open by calling the owner, in a message that has other readers."""
    own = passage.names.owner - passage.names.others - passage.names.writer if passage.names.others else ()
    called = (_CALLED.match(sentence) for sentence in passage.sentences) if own else ()
    return [number for number, name in enumerate(called) if name and name[1].lower() in own]


def _rest_of_list(sentences: Sequence[str], asks: Sequence[int]) -> list[int]:
    """Where most items of an unbroken list ask something, the encoder has only overlooked the others."""
    rest: list[int] = []
    for is_list, run in groupby(range(len(sentences)), lambda each: bool(LIST_ITEM.match(sentences[each]))):
        items = list(run)
        others = [each for each in items if each not in asks]
        if is_list and len(items) - len(others) >= max(2, len(others)):
            rest += others
    return rest


def _surest(chances: NDArray[np.float32], least: float) -> list[int]:
    found = [each for each in np.argsort(-chances, kind="stable")[:MOST].tolist() if chances[each] > least]
    return found[:1] + sorted(found[1:])
