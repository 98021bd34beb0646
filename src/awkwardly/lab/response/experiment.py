"""One run: fit a preset on a split of a corpus, score it, and save the model with its figures."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from awkwardly.errors import InputError, ModelError
from awkwardly.lab.response.baselines import Fitted, fit_on_means, fit_tfidf
from awkwardly.lab.response.corpus import Corpus, Split, SplitKind, split_corpus
from awkwardly.lab.response.networks.transformer import pretrained_transformer
from awkwardly.lab.response.neural import build_network, fit_network
from awkwardly.lab.response.presets import Preset
from awkwardly.lab.response.runs import Held, Run, save_run
from awkwardly.lab.training import CHECKPOINT
from awkwardly.lab.vectors import word_vectors
from awkwardly.research.classifier import Classifier
from awkwardly.research.folder import Model, prepare_folder
from awkwardly.research.inputs import word_codes
from awkwardly.research.tokens import Vocabulary

_CHECKED = 50  # test examples on which the export must agree with the trained model
_TOLERANCE = 0.02  # a GPU multiplies in TF32, with three digits


def run_experiment(
    name: str, preset: Preset, corpus: Corpus, kind: SplitKind, out: Path, vectors: Path | None = None
) -> Run:
    is_pretrained = preset.design.method == "transformer"
    if is_pretrained and vectors:
        raise InputError("a transformer takes its vectors from its base: leave out --vectors")
    prepare_folder(out)
    split = split_corpus(corpus, kind, preset.split_seed)
    vocabulary, fitted = _fit(preset, corpus, split, vectors, out / CHECKPOINT)
    development, test = (Held(part, corpus.label[part], fitted.chances(part)) for part in split[1:])
    training: dict[str, Any] = {
        "split": kind,
        "examples": {part: len(examples) for part, examples in split._asdict().items()},
        "held_out": corpus.digest(np.r_[split.development, split.test]),
        "vectors": vectors.name if vectors else None,
        "schedule": asdict(preset.schedule) if fitted.history else None,
        "history": fitted.history,
    }
    if is_pretrained:
        training |= {"base": preset.base, "most_layers": preset.layers}
    settings = {"labels": corpus.labels, "design": asdict(preset.design)}
    model = Model("classifier", name, settings, vocabulary, fitted.weights, training)
    training["export_difference"] = difference = _export_difference(Classifier(model), corpus, test)
    run = save_run(model, development, test, out)
    if difference > _TOLERANCE:
        raise ModelError(
            f"{out} predicts up to {difference:.3f} away from the trained model: report this fault"
        )
    (out / CHECKPOINT).unlink(missing_ok=True)
    return run


def _fit(
    preset: Preset, corpus: Corpus, split: Split, source: Path | None, checkpoint: Path
) -> tuple[Vocabulary, Fitted]:
    design, seed = preset.design, preset.schedule.seed
    if design.method == "tfidf":
        return Vocabulary(()), fit_tfidf(design, corpus, split.train, seed)
    vocabulary = corpus.vocabulary(split.train, design)
    texts = corpus.encoded(word_codes(corpus.tokens, vocabulary), design)
    classes = len(corpus.labels)
    torch.manual_seed(seed)
    if design.method == "transformer":
        transformer = pretrained_transformer(design, preset.base, preset.layers, vocabulary, classes, seed)
        fitted = fit_network(transformer, preset, corpus, split, texts, checkpoint)
        return vocabulary, replace(fitted, weights=transformer.exported(fitted.weights))
    vectors = word_vectors(vocabulary, source, design.vector_size, seed)
    if design.method in ("logistic", "forest"):
        return vocabulary, fit_on_means(design, corpus, split.train, texts, vectors, seed)
    network = build_network(design, vocabulary, vectors, classes)
    return vocabulary, fit_network(network, preset, corpus, split, texts, checkpoint)


def _export_difference(classifier: Classifier, corpus: Corpus, test: Held) -> float:
    places = np.unique(np.linspace(0, len(test.examples) - 1, _CHECKED).astype(int))
    texts = ([corpus.tokens[n] for n in corpus.texts[text]] for text in corpus.text[test.examples[places]])
    exported = [list(classifier.predict_tokens(tokens).chances.values()) for tokens in texts]
    return float(np.abs(exported - test.chances[places]).max())
