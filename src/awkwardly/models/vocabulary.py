"""The words that a model knows, and their numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from awkwardly.models.tokens import is_number

# No token can look like these: the tokenizer parts "<" from the word after it.
NIL, UNK, NUM = "<nil>", "<unk>", "<num>"
NIL_ID, UNK_ID, NUM_ID = 0, 1, 2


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
