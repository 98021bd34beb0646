"""Tokens to the numbers that a classifier reads. Training and prediction both come through here."""

import re
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from awkwardly.research.design import Design
from awkwardly.research.layers import Floats
from awkwardly.research.tokens import NIL_ID, UNK, Vocabulary, casing, is_layout, tokenize_with_layout

Ids = NDArray[np.integer[Any]]
LONGEST_SENTENCE = 30  # longer ones, mostly tables and lists of names, are cut into parts
_DIGIT = re.compile(r"\d")
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing (Knuth)


def stored_tokens(text: str, max_tokens: int) -> list[str]:
    """All that any design may read of a text. An empty text reads as one unknown word."""
    return tokenize_with_layout(text, max_tokens) or [UNK]


def is_read(token: str, design: Design) -> bool:
    return design.layout or not is_layout(token)


def word_codes(tokens: Sequence[str], vocabulary: Vocabulary) -> Ids:
    """[T, 2]: each token's word and its casing."""
    return np.array([vocabulary.encode(tokens), [casing(token) for token in tokens]], np.int32).T


def hash_codes(tokens: Sequence[str], design: Design) -> Ids:
    """[T]: a hash of each token, which needs no vocabulary. With layout, casing and digit patterns count."""
    forms = (_DIGIT.sub("0", token) if design.layout else token.lower() for token in tokens)
    return np.array([zlib.crc32(form.encode(errors="replace")) for form in forms], np.uint64)


def ngram_counts(hashes: Ids, longest: int) -> tuple[Ids, Floats]:
    """The hashes of a text's n-grams, in order of size, and 1 + log of how often each occurs."""
    grams: list[NDArray[Any]] = [hashes * _MIXER]
    for start in range(1, longest):
        grams.append((grams[-1][:-1] + hashes[start:]) * _MIXER)
    found, counts = np.unique((np.concatenate(grams) >> np.uint64(40)).astype(np.int32), return_counts=True)
    return found, 1 + np.log(counts, dtype=np.float32)


def mean_vector(vectors: Floats, codes: Ids) -> Floats:
    mean: Floats = vectors[codes[:, 0]].mean(0)
    return mean


def full_stops(vocabulary: Vocabulary) -> Ids:
    return np.array([vocabulary.ids[stop] for stop in (".", "!", "?") if stop in vocabulary.ids], np.int32)


def places_in_sentences(words: Ids, stops: Ids) -> Ids:
    """[B, T]: each word's place in its sentence, from 0; for padding, -1."""
    places = np.arange(words.shape[1])
    after_stop = np.roll(np.isin(words, stops), 1, axis=1)
    starts = np.maximum.accumulate(np.where(after_stop, places, 0), axis=1)
    return np.where(words == NIL_ID, -1, (places - starts) % LONGEST_SENTENCE)
