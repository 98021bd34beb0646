"""A trained seq2seq model, ready to find similar messages and to write replies."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from awkwardly.errors import InputError
from awkwardly.research.folder import Model
from awkwardly.research.generated.networks import Attention, Baseline, Ids, Network, restored
from awkwardly.research.generated.search import Found, beam_search, scores
from awkwardly.research.generated.text import END_ID, START_ID, STOPS, as_text, message_tokens
from awkwardly.research.layers import Floats
from awkwardly.research.tokens import NIL_ID, NUM_ID, UNK_ID

GUIDANCE = 0.3  # on development pairs, more gave replies that only echo the message
WIDTH = 6


class Writer:
    def __init__(self, model: Model, speaker: str | None = None) -> None:
        """A persona model speaks as `speaker` (a name or a number), or as the one it heard most."""
        self.vocabulary = model.vocabulary
        self.weights = restored(model.weights)
        self.network: Network = (Attention if model.settings["attention"] else Baseline)(self.weights)
        self.speakers: list[str] = model.settings["speakers"]
        self.speaker = min(len(self.speakers), 1) if speaker is None else self._number(speaker)
        # A speaker's vector already makes replies specific; guided too, they only recite the profile.
        self.guidance = GUIDANCE if model.settings["knows_blank"] and not self.speaker else 0.0
        self._stops = [self.vocabulary.ids[stop] for stop in sorted(STOPS) if stop in self.vocabulary.ids]

    def read(self, text: str) -> tuple[int, ...]:
        return (*self.vocabulary.encode(message_tokens(text)), END_ID)

    def text(self, tokens: Sequence[int]) -> str:
        words, capitals = self.vocabulary.words, self.weights["capitals"]
        return as_text([words[n].capitalize() if capitals[n] else words[n] for n in tokens if n != END_ID])

    def write(self, messages: Sequence[Sequence[int]], ban_unknown: bool = True) -> list[list[Found]]:
        """Each message's replies, best first."""
        return beam_search(
            self.network,
            messages,
            width=WIDTH,
            banned=[NIL_ID, START_ID, NUM_ID, *[UNK_ID] * ban_unknown],
            stops=self._stops,
            guidance=self.guidance,
            speaker=self.speaker,
        )

    def judge(self, message: Sequence[int], replies: Sequence[Sequence[int]]) -> list[Found]:
        """Replies to other messages, scored as replies to this one."""
        fits = scores(self.network, message, replies, self.guidance, self.speaker).tolist()
        return [Found(tuple(reply), fit) for reply, fit in zip(replies, fits, strict=True)]

    def similar(self, message: Sequence[int], count: int) -> list[tuple[int, ...]]:
        """The known messages nearest to this one by the cosine of mean word vectors, without itself."""
        contexts = self.weights["contexts"]
        if not count or not len(contexts):
            return []
        nearness = self._context_vectors @ self.vectors(np.array([message]))[0]
        nearest = (tuple(filter(None, contexts[row].tolist())) for row in np.argsort(-nearness)[: count + 1])
        return [context for context in nearest if context != tuple(message)][:count]

    def vectors(self, texts: Ids) -> Floats:
        """The mean word vector of each padded text, at unit length."""
        table = self.weights["similarity"]
        sums = np.zeros((len(texts), table.shape[1]), np.float32)
        for words in texts.T:
            sums[words > END_ID] += table[words[words > END_ID]]
        means: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        return means

    @cached_property
    def _context_vectors(self) -> Floats:
        return self.vectors(self.weights["contexts"])

    def _number(self, speaker: str) -> int:
        if speaker in self.speakers:
            return self.speakers.index(speaker) + 1
        if speaker.isdecimal() and int(speaker) <= len(self.speakers):
            return int(speaker)
        remedy = "give one that model.json lists" if self.speakers else "train it with --set persona=true"
        raise InputError(f"the model has no speaker {speaker!r}: {remedy}")
