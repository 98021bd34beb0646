"""The words that weigh most in the chance of an answer."""

from dataclasses import replace

from awkwardly.mail.message import Address, Message
from awkwardly.ranking.features import HEAD_CHARACTERS, TAIL_CHARACTERS, WORD, addressed, word_terms
from awkwardly.ranking.personal import Personal
from awkwardly.ranking.starter import Starter
from awkwardly.records import Highlight

_JOINING = ("", " ", "'", "’", "-")
MOST_PHRASES = 5
LEAST_SHARE = 0.04  # of the heaviest word's weight


def highlights(
    message: Message, owner: tuple[Address, ...], starter: Starter, personal: Personal
) -> list[Highlight]:
    """Runs of words that pull the same way, in the order of the text."""
    text = message.text
    tail = max(len(text) - TAIL_CHARACTERS, HEAD_CHARACTERS)
    found = [each for each in WORD.finditer(text) if each.end() <= HEAD_CHARACTERS or each.start() >= tail]
    if not found:
        return []
    reader = addressed(message, owner)[1]
    singles, pairs = word_terms(reader.as_anyone([each[0].lower().encode() for each in found]))
    alone, paired = (
        starter.weights["terms"][0, terms] + personal.term_weights(terms)[0] for terms in (singles, pairs)
    )
    weights = alone + paired / 2  # a pair's weight is shared between its two words
    weights[:-1] += paired[1:] / 2
    least = LEAST_SHARE * abs(weights).max()
    phrases: list[Highlight] = []
    for word, weight in zip(found, weights.tolist(), strict=True):
        if abs(weight) <= least:
            continue
        last = phrases[-1] if phrases else None
        if last and last.weight * weight > 0 and text[last.end : word.start()] in _JOINING:
            phrases[-1] = Highlight(last.start, word.end(), last.weight + weight)
        else:
            phrases.append(Highlight(*word.span(), weight))
    heaviest = sorted(phrases, key=lambda each: -abs(each.weight))[:MOST_PHRASES]
    shown = [each for each in phrases if each in heaviest and abs(each.weight) >= abs(heaviest[0].weight) / 4]
    return [replace(each, weight=each.weight / abs(heaviest[0].weight)) for each in shown]
