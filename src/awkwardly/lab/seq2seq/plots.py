"""The pictures that go with a trained model."""

from collections import Counter
from pathlib import Path

from awkwardly.lab.plots import figure, plot_losses
from awkwardly.lab.seq2seq.corpus import Corpus
from awkwardly.research.folder import Model
from awkwardly.research.tokens import normalize


def plot_run(model: Model, corpus: Corpus, out: Path) -> None:
    plot_losses({model.preset: model.training["history"]}, out / "losses.png")
    counts: Counter[str] = Counter()
    for token, count in corpus.counts().items():
        counts[normalize(token)] += count
    with figure(out / "word-frequencies.png") as axes:
        axes.loglog(range(1, len(counts) + 1), sorted(counts.values(), reverse=True))
        label = f"vocabulary: {model.training['unk_share']:.1%} UNK"
        axes.axvline(len(model.vocabulary), color="grey", linestyle=":", label=label)
        axes.set(xlabel="rank", ylabel="uses", title="word frequencies")
        axes.legend()
