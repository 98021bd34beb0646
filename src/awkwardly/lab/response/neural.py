"""Train one of the networks on a corpus."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from awkwardly.lab.checkpoints import copy_weights
from awkwardly.lab.response.baselines import Fitted
from awkwardly.lab.response.corpus import Corpus, Split
from awkwardly.lab.response.networks.cnn import Cnn
from awkwardly.lab.response.networks.han import Han
from awkwardly.lab.response.networks.lstm import Lstm
from awkwardly.lab.response.presets import Preset
from awkwardly.lab.training import Batch, batches, best_device, train
from awkwardly.lab.vectors import Vectors
from awkwardly.research import metrics
from awkwardly.research.design import Design
from awkwardly.research.inputs import Ids, full_stops
from awkwardly.research.layers import Floats
from awkwardly.research.tokens import Vocabulary

_LENGTH_STEP = 8  # the kernels are planned anew for each shape, so there should be few


def build_network(design: Design, vocabulary: Vocabulary, vectors: Vectors, classes: int) -> nn.Module:
    table = torch.from_numpy(vectors)
    if design.method == "han":
        return Han(design, table, classes, full_stops(vocabulary))
    return (Cnn if design.method == "cnn" else Lstm)(design, table, classes)


def pad(texts: Sequence[Ids], length: int = 0) -> Tensor:
    """[B, T, 2], filled with NIL to at least that length."""
    longest = -(-max(map(len, texts)) // _LENGTH_STEP) * _LENGTH_STEP
    codes = np.zeros((len(texts), length if length >= max(map(len, texts)) else longest, 2), np.int64)
    for row, text in zip(codes, texts, strict=True):
        row[: len(text)] = text
    return torch.from_numpy(codes)


@torch.no_grad()
def network_chances(network: nn.Module, texts: Sequence[Ids], batch_size: int) -> Floats:
    groups = batches([len(text) for text in texts], batch_size)
    logits = torch.cat([network(pad([texts[n] for n in batch])) for batch in groups])
    chances: Floats = logits.softmax(1).cpu().numpy()[np.concatenate(groups).argsort()]
    return chances


def fit_network(
    network: nn.Module, preset: Preset, corpus: Corpus, split: Split, texts: list[Ids], checkpoint: Path
) -> Fitted:
    device = best_device()
    network.to(device)
    pairs, copies = np.c_[corpus.text[split.train], corpus.label[split.train]], np.ones_like(split.train)
    if preset.merge_copies:
        pairs, copies = np.unique(pairs, axis=0, return_counts=True)
    rows, truth = [texts[n] for n in pairs[:, 0]], pairs[:, 1]
    counts_for = (copies / copies.mean()).astype(np.float32)

    def loss(batch: Batch) -> Tensor:
        wanted, weight = (
            torch.from_numpy(each[batch]).to(device, non_blocking=True) for each in (truth, counts_for)
        )
        logits = network(pad([rows[n] for n in batch]))
        return (nn.functional.cross_entropy(logits, wanted, reduction="none") * weight).mean()

    def chances(examples: Ids) -> Floats:
        distinct, place = np.unique(corpus.text[examples], return_inverse=True)
        return network_chances(network, [texts[n] for n in distinct], preset.schedule.batch_size)[place]

    def evaluate() -> dict[str, float]:
        given, right = chances(split.development), corpus.label[split.development]
        f1 = metrics.weighted_scores(metrics.confusion(right, given.argmax(1), len(corpus.labels))).f1
        loss = metrics.log_loss(right, given)
        score = f1 - 1e-6 * loss if preset.keep == "f1" else -loss  # on little data, epochs often tie in F1
        return {"score": score, "f1": f1, "loss": loss}

    # The first weights tell one file of vectors from another.
    first = round(float(next(network.parameters()).detach().double().sum().cpu()), 2)
    identity = preset.design, preset.keep, corpus.digest(split.train), first
    history = train(
        network, loss, [len(row) for row in rows], preset.schedule, evaluate, checkpoint, identity
    )
    weights = {name: tensor.numpy() for name, tensor in copy_weights(network).items()}
    return Fitted(weights, chances, asdict(history) | {"device": device.type})
