"""An encoder's folder, loaded: word pieces and their vectors, and the int8 graph that reads them."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.excerpt import Excerpt
from awkwardly.encoder.heads import Heads, tagged_spans
from awkwardly.encoder.runtime import open_session
from awkwardly.errors import ModelError

FORMAT = 1
STARTER = Path(__file__).parents[1] / "starter" / "encoder"
SETTINGS, GRAPH, VECTORS, VOCABULARY = "encoder.json", "graph.onnx", "pieces.safetensors", "vocabulary.txt"
MOST_PIECES = 128
_REMEDY = "install Awkwardly again, or train one with `awkwardly lab encoder train`"


class Encoder:
    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

        try:
            settings = json.loads((folder / SETTINGS).read_text("utf-8"))
            if settings["format"] != FORMAT:
                raise ValueError(f"its format is {settings['format']}, and this version reads {FORMAT}")
            self.heads = Heads(settings["acts"], settings["embedding_size"])
            table = load_file(folder / VECTORS)
            self._vectors, self._scales = table["vectors"], table["scales"]
            self._tokenizer = Tokenizer(models.WordPiece.from_file(str(folder / VOCABULARY)))
        except Exception as error:  # these libraries share no narrower class
            cause = " ".join(str(error).split())
            raise ModelError(f"cannot load the encoder in {folder}: {cause}; {_REMEDY}") from error
        self._session = open_session(folder / GRAPH)
        self._tokenizer.normalizer = normalizers.BertNormalizer()
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        end, start = ((name, self._tokenizer.token_to_id(name) or 0) for name in ("[SEP]", "[CLS]"))
        self._tokenizer.post_processor = processors.BertProcessing(end, start)
        self._tokenizer.enable_truncation(MOST_PIECES)

    def run(self, excerpt: Excerpt) -> tuple[NDArray[np.float32], list[tuple[int, int]]]:
        """The scores that `heads` lays out, and where the text names the options that it offers."""
        pieces = self._tokenizer.encode(excerpt.text, excerpt.context or None)
        ids, parts = np.array(pieces.ids), pieces.type_ids
        inputs = {"vectors": (self._vectors[ids] * self._scales[ids])[None], "parts": np.array([parts])}
        scores, tags = self._session.run(None, inputs)
        own = slice(1, parts.count(0) - 1)
        if not tags[0, own].any():
            return scores[0], []
        return scores[0], tagged_spans(tags[0, own].tolist(), pieces.offsets[own], excerpt.text)

    def knows(self, word: str) -> bool:
        """Whether a lower-case word is common enough in English to be a piece of its own."""
        return self._tokenizer.token_to_id(word) is not None

    def word_pieces(self) -> tuple[list[str], NDArray[np.float32]]:
        """The word pieces, and a row of the embedding table for each."""
        numbers = self._tokenizer.get_vocab()
        return sorted(numbers, key=numbers.__getitem__), self._vectors * self._scales
