"""The words that weigh most in the chance of an answer."""

from awkwardly.mail.message import Address, Message
from awkwardly.ranking.features import HEAD_CHARACTERS, TAIL_CHARACTERS, WORD, addressed, word_terms
from awkwardly.ranking.personal import Personal
from awkwardly.ranking.starter import Starter
from awkwardly.records import Highlight

MOST_WORDS = 8
LEAST_SHARE = 0.35  # of the heaviest word's weight


def highlights(
    message: Message, owner: tuple[Address, ...], starter: Starter, personal: Personal
) -> list[Highlight]:
    """In the order of the text. A pair's weight is shared between its two words."""
    text = message.text
    tail = max(len(text) - TAIL_CHARACTERS, HEAD_CHARACTERS)
    found = [each for each in WORD.finditer(text) if each.end() <= HEAD_CHARACTERS or each.start() >= tail]
    if not found:
        return []
    singles, pairs = word_terms([each[0].lower() for each in found], addressed(message, owner)[1])
    alone, paired = (
        starter.weights["terms"][0, terms] + personal.term_weights(terms)[0] for terms in (singles, pairs)
    )
    weights = alone + paired / 2
    weights[:-1] += paired[1:] / 2
    heaviest = float(abs(weights).max())
    places = [
        place
        for place in (-abs(weights)).argsort()[:MOST_WORDS]
        if abs(weights[place]) > LEAST_SHARE * heaviest
    ]
    return [Highlight(*found[place].span(), float(weights[place]) / heaviest) for place in sorted(places)]
