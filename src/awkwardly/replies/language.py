"""Whether a message is in English. Word counts settle 99 in 100, and a slow identifier the rest."""

import re
from pathlib import Path
from threading import Lock

from awkwardly.encoder.reading import starter_encoder
from awkwardly.encoder.wordlists import WORD, word_lists

_LISTS = Path(__file__).with_name("languages.toml")
_SAMPLE = 1000  # characters
_LAST_LATIN = "\u024f"
_VIETNAMESE = range(0x1E00, 0x1F00)
_NOT_PROSE = re.compile(r"\S*[@/\\_=\d]\S*")
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")  # "sooo"
# Log-odds by which the identifier must prefer another language: on a few words it guesses wildly.
_MARGIN = 12
_lock = Lock()


def is_english(text: str) -> bool:
    """Text with nothing to go by, such as a name or a number, counts as English."""
    tokens = text[:_SAMPLE].replace("’", "'").split()
    words = WORD.findall(
        " ".join(token for token in tokens if not _NOT_PROSE.fullmatch(token[:40]) or not token.isascii())
    )
    lists, encoder = word_lists(_LISTS), starter_encoder()
    english = foreign = unknown = 0.0
    for place, word in enumerate(words):
        lower = _DRAWN_OUT.sub(r"\1", word.lower())
        # Capitals within a sentence mark names and acronyms, which belong to no language.
        weight = 0.3 if place and lower != word else 1.0
        if lower in lists["particles"] and not all(map(str.islower, words[place + 1 : place + 3])):
            continue  # "de la Cruz"
        if lower[0] > _LAST_LATIN and ord(lower[0]) not in _VIETNAMESE:
            foreign += max(len(word) / 3, 1)  # some scripts have no spaces
        elif lower in lists["foreign"]:
            foreign += weight
        elif lower in lists["chat"] or encoder.knows(
            lower.partition("'")[0].removesuffix("n" * ("n't" in lower))
        ):
            english += weight * (0.5 if len(lower) < 3 else 1)
        else:
            unknown += weight
    if foreign > english:
        return False
    if english >= 1.5 * (2 * foreign + unknown) or (not foreign and unknown < 3 and text.isascii()):
        return True
    return _identified_as_english(" ".join(words))


def _identified_as_english(text: str) -> bool:
    with _lock:
        import py3langid

        ranking = py3langid.rank(text)
    return bool(ranking[0][1] - dict(ranking)["en"] < _MARGIN)
