"""Word vectors for a vocabulary: from a GloVe text file, or projected from the starter encoder's."""

import codecs
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer

from awkwardly.errors import InputError
from awkwardly.lab.datafiles import opened
from awkwardly.research.tokens import NIL_ID, Vocabulary

Vectors = NDArray[np.float32]
_SPREAD = 0.5  # about the standard deviation of GloVe's values, for which the reports chose their rates


def word_vectors(vocabulary: Vocabulary, path: Path | None, size: int, seed: int = 0) -> Vectors:
    """A row for each word: zero for NIL, and random for a word that the source lacks.

    A file decides the size of its vectors. Without a file they have `size` values.
    """
    known = read_glove(path, vocabulary) if path else _projected(vocabulary, size)
    return filled_table(vocabulary, known, seed)


def filled_table(vocabulary: Vocabulary, known: dict[int, Vectors], seed: int) -> Vectors:
    found = np.stack(list(known.values()))
    table = np.random.default_rng(seed).normal(0, found.std() / 2, (len(vocabulary), found.shape[1]))
    table[list(known)] = found
    table[NIL_ID] = 0
    return table.astype(np.float32)


def read_glove(path: Path, vocabulary: Vocabulary) -> dict[int, Vectors]:
    """The vectors of the vocabulary's words, by number. Only their lines are parsed, for speed."""
    wanted = {word.encode(errors="replace"): number for word, number in vocabulary.ids.items()}
    known: dict[int, Vectors] = {}
    size = 0
    with opened(path) as stream:
        for row, line in enumerate(stream, 1):
            parts = line.removeprefix(codecs.BOM_UTF8).split(None, 1)
            if len(parts) < 2 or (row == 1 and parts[0].isdigit() and parts[1].strip().isdigit()):
                continue  # an empty line, or word2vec's counts of words and values
            size = size or len(parts[1].split())
            number = wanted.get(parts[0])
            if number is None or number in known or len(values := parts[1].split()) > size:
                continue  # glove.840B has entries with spaces, such as ". . ."
            try:
                known[number] = np.array(values, np.float32).reshape(size)
                np.asarray_chkfinite(known[number])
            except ValueError as error:
                raise InputError(
                    f"{path}, line {row}: not a word and {size} numbers; mend or remove it"
                ) from error
    if not known:
        raise InputError(f"{path} has a vector for no word of the data: give a GloVe text file, in UTF-8")
    return known


def _projected(vocabulary: Vocabulary, size: int) -> dict[int, Vectors]:
    """Each word's mean over its word pieces, on the principal axes of all pieces."""
    from awkwardly.encoder.reading import starter_encoder

    names, table = starter_encoder().word_pieces()
    if not 0 < size <= table.shape[1]:
        raise InputError(
            f"the built-in vectors have 1 to {table.shape[1]} values, not {size}: give --vectors"
        )
    table = table - table.mean(0)
    _, axes = np.linalg.eigh(table.T @ table)
    table = table @ axes[:, ::-1][:, :size]
    table *= _SPREAD / table.std()
    tokenizer = Tokenizer(WordPiece({name: number for number, name in enumerate(names)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = BertPreTokenizer()
    return piece_means(vocabulary, tokenizer, table)


def piece_means(vocabulary: Vocabulary, tokenizer: Tokenizer, table: Vectors) -> dict[int, Vectors]:
    """By its number, each word's mean over the table's rows for its word pieces."""
    pieces = tokenizer.encode_batch(list(vocabulary.words), add_special_tokens=False)
    return {number: table[word.ids].mean(0) for number, word in enumerate(pieces) if word.ids}
