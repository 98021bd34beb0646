"""Text in the form in which it is indexed and looked for. After a change here, a migration must empty the index."""

import re
import unicodedata
from functools import cache
from itertools import accumulate

TOKENIZER = "porter unicode61"  # as in format-2.sql
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u3099\u309a\u00ad]")  # and the soft hyphen
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Thai, Lao, Myanmar, Khmer, Korean, Japanese and Chinese do not put a space after each word.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"


def fold(text: str) -> str:
    """Without accents. Each character of an unspaced script is a word, so any run of them is found as a phrase."""
    return text if text.isascii() else _NOT_ASCII.sub(lambda found: _folded(found[0]), text)


def origins(text: str) -> list[int]:
    """For each character of a text, the place in `fold(text)` just after what it became."""
    return list(accumulate(len(_folded(character)) for character in text))


@cache
def _folded(character: str) -> str:
    if unicodedata.category(character) in (
        "Co",
        "Cs",
    ):  # The index keeps private characters for its own marks.
        return " "
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", character).casefold()).translate(_STROKED)
    return f" {plain} " if re.match(_UNSPACED, plain) else plain
