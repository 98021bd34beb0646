"""From dialogues to a model folder."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from awkwardly.lab.seq2seq.attention import Attention
from awkwardly.lab.seq2seq.baseline import Baseline
from awkwardly.lab.seq2seq.corpus import Corpus, Pair
from awkwardly.lab.seq2seq.examples import Examples, Network
from awkwardly.lab.seq2seq.presets import Preset
from awkwardly.lab.training import CHECKPOINT, best_device, train
from awkwardly.lab.vectors import Vectors, word_vectors
from awkwardly.research.folder import Model, save_model
from awkwardly.research.generated.networks import padded, stored
from awkwardly.research.generated.text import END, END_ID, START, reply_tokens
from awkwardly.research.tokens import NUM_ID, UNK_ID, Vocabulary, normalize

MOST_UNKNOWN = 0.05
_SIMILARITY_SIZE = 64  # of the built-in vectors by which similar inputs are found
_LONGEST_CONTEXT = 14
_FEWEST_BATCHES = 25  # in an epoch, so that a small corpus still gets enough steps


def fit(
    name: str, preset: Preset, corpus: Corpus, out: Path, vectors: Path | None, say: Callable[[str], None]
) -> Model:
    """Train, save in `out`, and return the model. A run that was killed goes on from its checkpoint."""
    counts = corpus.counts()
    vocabulary = Vocabulary.from_counts(counts, preset.vocabulary, reserved=(START, END))
    uses = np.bincount(vocabulary.encode(counts), list(counts.values()), len(vocabulary))
    unknown = float(uses[UNK_ID] / uses.sum())
    say(
        f"{len(corpus.train):,} training pairs and {len(corpus.test):,} test pairs; "
        f"{len(vocabulary):,} words, which leave {unknown:.1%} of the tokens UNK"
    )
    if unknown > MOST_UNKNOWN:
        say(f"warning: over {MOST_UNKNOWN:.0%} UNK makes dull replies; raise it with --set vocabulary=N")
    pairs, speakers = _with_speakers(corpus) if preset.persona else (corpus.train, {})
    torch.manual_seed(preset.schedule.seed)
    network = _network(preset, vocabulary, uses, vectors, corpus.profiles, speakers).to(best_device())
    similarity = word_vectors(vocabulary, vectors, _SIMILARITY_SIZE)
    training, development, test = (
        Examples(part, vocabulary, speakers) for part in (pairs, corpus.development, corpus.test)
    )

    def evaluate() -> dict[str, float]:
        perplexity = development.perplexity(network)
        return {"score": -perplexity, "perplexity": perplexity}

    batch_size = min(preset.schedule.batch_size, max(len(pairs) // _FEWEST_BATCHES, 4))
    history = train(
        network,
        lambda batch: training.losses(network, batch, preset.blank).mean(),
        training.lengths,
        replace(preset.schedule, batch_size=batch_size),
        evaluate if corpus.development else None,
        out / CHECKPOINT,
        (replace(preset, schedule=replace(preset.schedule, seconds=None)), vocabulary.words),
    )
    tables = {
        key: weight.detach().cpu().numpy()
        for key, weight in network.named_parameters()
        if weight.requires_grad
    }
    model = Model(
        "seq2seq",
        name,
        {"attention": preset.attention, "knows_blank": preset.blank > 0, "speakers": list(speakers)},
        vocabulary,
        stored(tables | {"similarity": similarity}, preset.storage)
        | {
            "contexts": _contexts(corpus.train, vocabulary, preset),
            "capitals": _capitals(corpus.train, vocabulary),
        },
        {
            "preset": asdict(preset),
            "pairs": {part: len(getattr(corpus, part)) for part in ("train", "development", "test")},
            "repeats_dropped": corpus.repeats,
            "unk_share": unknown,
            "perplexity": test.perplexity(network) if corpus.test else None,
            "device": best_device().type,
            "history": asdict(history),
        },
    )
    save_model(model, out)
    (out / CHECKPOINT).unlink(missing_ok=True)
    return model


def _with_speakers(corpus: Corpus) -> tuple[list[Pair], dict[str, int]]:
    """Speakers by number, the most heard first; 0 is nobody. Their profiles are things that they say, too."""
    heard = Counter(pair.speaker for pair in corpus.train if pair.speaker)
    profiles = [
        Pair((), tokens, speaker)
        for speaker in heard
        for sentence in corpus.profiles.get(speaker, ())
        if (tokens := reply_tokens(sentence))
    ]
    return corpus.train + profiles, {
        speaker: number for number, (speaker, _) in enumerate(heard.most_common(), 1)
    }


def _network(
    preset: Preset,
    vocabulary: Vocabulary,
    uses: NDArray[Any],
    vectors: Path | None,
    profiles: Mapping[str, Sequence[str]],
    speakers: Mapping[str, int],
) -> Network:
    if not preset.attention:
        return Baseline(len(vocabulary), preset.hidden, preset.dropout)
    table = word_vectors(vocabulary, vectors, preset.word_size)
    personas = torch.from_numpy(_personas(table, vocabulary, uses, profiles, speakers)) if speakers else None
    return Attention(torch.from_numpy(table), personas, preset.hidden, preset.dropout)


def _personas(
    table: Vectors,
    vocabulary: Vocabulary,
    uses: NDArray[Any],
    profiles: Mapping[str, Sequence[str]],
    speakers: Mapping[str, int],
) -> Vectors:
    """A few replies cannot teach a vector, so it starts from the rare words of the speaker's profile."""
    personas = np.random.default_rng(0).normal(size=(len(speakers) + 1, table.shape[1]))
    rarity = 1 / (1 + 2000 * uses / uses.sum())  # smooth inverse frequency (Arora et al. 2017)
    for speaker, number in speakers.items():
        if words := vocabulary.encode(
            token for text in profiles.get(speaker, ()) for token in reply_tokens(text)
        ):
            personas[number] = rarity[words] @ table[words]
    personas *= table.std() / personas.std(axis=1, keepdims=True)
    personas[0] = 0
    return personas.astype(np.float32)


def _contexts(pairs: Sequence[Pair], vocabulary: Vocabulary, preset: Preset) -> NDArray[Any]:
    """The commonest short messages whose words are all known."""
    messages = Counter(
        tuple(vocabulary.encode(pair.message)) for pair in pairs if len(pair.message) <= _LONGEST_CONTEXT
    )
    kept = [
        [*message, END_ID]
        for message, uses in messages.most_common()
        if uses >= preset.context_uses and UNK_ID not in message and NUM_ID not in message
    ]
    return padded(kept[: preset.contexts]).astype(np.min_scalar_type(len(vocabulary)))


def _capitals(pairs: Sequence[Pair], vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Which words mostly have a capital inside a sentence. Text all in lower case has no say."""
    votes: Counter[str] = Counter()
    for reply in (pair.reply for pair in pairs if pair.reply[0].istitle()):
        for previous, token in pairwise(reply):
            if previous.isalnum() or previous == ",":
                votes[normalize(token)] += 1 if token.istitle() else -1
    return np.array([votes[word] > 0 for word in vocabulary.words])
