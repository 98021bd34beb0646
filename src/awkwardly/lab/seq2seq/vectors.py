"""Word vectors that have seen no mail, for the shipped model: the starter encoder's were tuned on some."""

import gzip
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer

from awkwardly.errors import ModelError
from awkwardly.research.folder import write_atomically

SIZE = 256


def write_vectors(transformer: str, out: Path) -> int:
    """A transformer's input vectors of whole words, on their principal axes, in GloVe's format."""
    try:
        ids = AutoTokenizer.from_pretrained(transformer).get_vocab()
        table = AutoModel.from_pretrained(transformer).get_input_embeddings().weight.detach().numpy()
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot load {transformer!r}: give a model's folder, or its Hugging Face name"
        ) from error
    words = sorted(word for word in ids if word.isascii() and (word.isalpha() or len(word) == 1))
    vectors = PCA(SIZE, svd_solver="covariance_eigh").fit_transform(table[[ids[word] for word in words]])
    rows = np.round(vectors.astype(float) * 0.5 / vectors.std(), 2).tolist()  # GloVe's spread
    content = "".join(
        f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, rows, strict=True)
    ).encode()
    write_atomically(out, gzip.compress(content, 6) if out.suffix == ".gz" else content)
    return len(words)
