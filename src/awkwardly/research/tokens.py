"""Text to tokens and back, and the numbers by which a model knows its words.

The tokens are NLTK's (Penn Treebank), found by one pattern, so that a model runs without NLTK. Unlike NLTK,
it leaves quotation marks as they are and parts every full stop from the word before it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

_CLITIC = r"(?i:n't|'(?:s|m|d|re|ve|ll))\b"
_TOKEN = re.compile(
    rf"""
      [^\W\d_]+?(?=[nN]'[tT]\b)                      # "do" of "don't"
    | (?<=\w){_CLITIC}
    | \w+(?:(?:[-./]|(?<=\d)[,:](?=\d)|(?!{_CLITIC})')\w+)*   # e-mail, enron.com, 1,000, 10:30, o'clock
    | \.{{2,}} | -{{2,}}
    | \S
    """,
    re.VERBOSE,
)
_AROUND_TOKEN = re.compile(f"({_TOKEN.pattern})", re.VERBOSE)
_LONGEST_TOKEN = 50  # characters, on average: bounds the work on a huge text
_NUMBER = re.compile(r"\d[\d.,:/-]*")
_NO_SPACE = re.compile(rf" (?=[.,!?;:%)\]]|{_CLITIC})|(?<=[(\[$#@]) ")

# No token can look like these: the tokenizer parts "<" from the word after it.
NIL, UNK, NUM = "<nil>", "<unk>", "<num>"
NIL_ID, UNK_ID, NUM_ID = 0, 1, 2


class Casing(IntEnum):
    NONE = 0  # padding, numbers and punctuation
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4


def tokenize(text: str) -> list[str]:
    """The tokens of a text, in their own casing."""
    return _TOKEN.findall(text.replace("’", "'"))


def tokenize_with_layout(text: str, limit: int) -> list[str]:
    """The first `limit` tokens, with layout tokens between them.

    These stand for each gap other than one space, for each line's end and rough length, and for the
    spacing at the very end of the text.
    """
    tokens: list[str] = []
    blank = 0
    for line in text.strip()[: limit * _LONGEST_TOKEN].replace("’", "'").splitlines():
        parts = _AROUND_TOKEN.split(line, limit)  # gap, token, gap, ..., the rest
        limit -= len(parts) // 2
        blank = 0 if len(parts) > 1 else blank + 1
        if blank > 3:
            continue
        parts[::2] = ["" if gap == " " else gap[:3] for gap in parts[::2]]
        if not limit:
            tokens += filter(None, parts[:-1])
            break
        tokens += filter(None, parts)
        tokens.append("\n" + " " * line.endswith(" ") + str(min((len(line) + 9) // 10, 10)))
    return [*tokens, "\n$" + text[len(text.rstrip()) :][:6]] if tokens else []


def is_layout(token: str) -> bool:
    return token[0].isspace()


def detokenize(tokens: Iterable[str]) -> str:
    """Tokens as running text."""
    return _NO_SPACE.sub("", " ".join(tokens))


def is_number(token: str) -> bool:
    return _NUMBER.fullmatch(token) is not None


def casing(token: str) -> Casing:
    if token.islower():
        return Casing.LOWER
    if token.istitle():
        return Casing.TITLE
    if token.isupper():
        return Casing.UPPER
    return Casing.NONE if token.lower() == token else Casing.MIXED


def normalize(token: str) -> str:
    """A token as a vocabulary lists it."""
    return NUM if is_number(token) else token.lower()


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(words)
        self.ids = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def from_counts(cls, counts: Mapping[str, int], size: int, reserved: Sequence[str] = ()) -> "Vocabulary":
        """NIL, UNK, NUM, the `reserved` words, and then the `size` commonest of the counted tokens."""
        fixed = (NIL, UNK, NUM, *reserved)
        totals: Counter[str] = Counter()
        for token, count in counts.items():
            totals[normalize(token)] += count
        seen = (word for word, count in totals.items() if count and word not in fixed)
        return cls([*fixed, *sorted(seen, key=lambda word: (-totals[word], word))[:size]])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.ids.get(normalize(token), UNK_ID) for token in tokens]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[number] for number in ids]
