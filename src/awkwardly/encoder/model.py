"""An encoder's folder, loaded: a tokenizer, the int8 graph that reads its pieces, and the heads on top."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from awkwardly.encoder.heads import Heads, tagged_spans
from awkwardly.encoder.passage import Passage
from awkwardly.encoder.runtime import open_session
from awkwardly.encoder.windows import MOST_WINDOWS, OUTSIDE, Splitter
from awkwardly.errors import ModelError

FORMAT = 2
STARTER = Path(__file__).parents[1] / "starter" / "encoder"
MULTILINGUAL = STARTER.with_name("encoder-multilingual")
SETTINGS, GRAPH, WEIGHTS, TOKENIZER = "encoder.json", "graph.onnx", "weights.safetensors", "tokenizer.json"
_REMEDY = "install Awkwardly again, or train one with `awkwardly lab encoder train`"

Floats = NDArray[np.float32]


class Scores(NamedTuple):
    message: Floats  # as `Heads` lays them out
    sentences: Floats  # (sentences, SENTENCE_FLAGS) log-odds; far below zero for one that was left unread
    weights: Floats  # how much each sentence counted for the message's scores
    options: list[tuple[int, int, int]]  # where choices are named: a sentence's number, a start and an end


class Encoder:
    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        try:
            settings = json.loads((folder / SETTINGS).read_text("utf-8"))
            if settings["format"] != FORMAT:
                raise ValueError(f"its format is {settings['format']}, and this version reads {FORMAT}")
            self.heads = Heads(settings["acts"], settings["embedding_size"])
            self._weights = load_file(folder / WEIGHTS)
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._splitter = Splitter(self._tokenizer, *settings["first_and_last_piece"])
        except Exception as error:  # these libraries share no narrower class
            cause = " ".join(str(error).split())
            raise ModelError(f"cannot load the encoder in {folder}: {cause}; {_REMEDY}") from error
        self._session = open_session(folder / GRAPH)

    def run(self, passage: Passage, most_windows: int = MOST_WINDOWS) -> Scores:
        """The same sums as `lab.encoder.network.Network` does for a batch."""
        table = self._weights
        windows = self._splitter.windows(passage, most_windows)
        by_window = []
        for window in windows:
            vectors = table["vectors"][window.ids] * table["scales"][window.ids]
            who = table["names"][window.name] + table["roles"][passage.role]
            inputs = {"vectors": vectors[None], "parts": window.part[None], "who": who[None]}
            by_window.append(self._session.run(None, inputs)[0][0])
        states = np.concatenate(by_window)  # (pieces, width)
        numbers = np.concatenate([window.sentence for window in windows])

        # The pieces outside the sentences are pooled as one more sentence, the first.
        read = np.array(sorted(set(numbers.tolist())))  # np.unique would take 5 ms to import numpy.ma
        members = (numbers == read[:, None]).astype(np.float32)  # (sentences read, pieces)
        counts = members.sum(1)
        means = members @ states / counts[:, None]
        weights = counts * np.exp(self._linear("attention", means)[:, 0].clip(-20, 20))
        weights /= weights.sum()
        scores = self._linear("scores", weights @ means)
        scores[self.heads.flags] += self._linear("strongest", means).max(0)

        by_sentence = np.full((len(passage.sentences), len(table["sentences.bias"])), -20, np.float32)
        by_sentence[read[1:]] = self._linear("sentences", means[1:])
        sentence_weights = np.zeros(len(passage.sentences), np.float32)
        sentence_weights[read[1:]] = weights[1:] / counts[1:]

        tags = self._linear("tags", states).argmax(1) * (numbers != OUTSIDE)
        places = np.concatenate([np.column_stack([window.start, window.end]) for window in windows])
        options = [
            (number, *span)
            for number in sorted(set(numbers[tags > 0].tolist()))
            for span in tagged_spans(
                tags[numbers == number].tolist(),
                places[numbers == number].tolist(),
                passage.sentences[number],
            )
        ]
        return Scores(scores, by_sentence, sentence_weights, options)

    def _linear(self, head: str, values: Floats) -> Floats:
        result: Floats = values @ self._weights[f"{head}.weight"].T + self._weights[f"{head}.bias"]
        return result

    def knows(self, word: str) -> bool:
        """Whether a lower-case word is common enough to be a piece of its own."""
        return self._tokenizer.token_to_id(word) is not None

    def word_pieces(self) -> tuple[list[str], Floats]:
        """The word pieces, and a row of the embedding table for each."""
        numbers = self._tokenizer.get_vocab()
        return sorted(numbers, key=numbers.__getitem__), self._weights["vectors"] * self._weights["scales"]
