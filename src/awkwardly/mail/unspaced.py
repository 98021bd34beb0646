"""Japanese and Chinese have no spaces, so their texts are searched and compared by pairs of characters."""

import re
from itertools import pairwise

UNSPACED = re.compile("[ぁ-ヿ一-鿿]+")


def in_pairs(text: str) -> str:
    """The text with each run of such characters written as its overlapping pairs."""
    return UNSPACED.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0])))} ", text)
