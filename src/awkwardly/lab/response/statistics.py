"""What a corpus holds: its class shares and lengths, as the report plots them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from awkwardly.lab.plots import literal, panels
from awkwardly.lab.response.corpus import Example, distinct_labels
from awkwardly.research.folder import write_atomically
from awkwardly.research.tokens import tokenize

EXAMPLES, PLOT = "examples.jsonl", "statistics.png"


def describe(examples: Sequence[Example], out: Path) -> dict[str, Any]:
    """Write the examples and their plots to a folder, and return their figures."""
    length_of = {text: len(tokenize(text)) for text in {example.text for example in examples}}
    lengths = np.array([length_of[example.text] for example in examples])
    labels = distinct_labels(names := [example.label for example in examples])
    _, label, counts = np.unique(names, return_inverse=True, return_counts=True)
    with panels(out / PLOT, 2) as (shares, sizes):
        shares.bar_label(
            shares.bar(list(map(literal, labels)), counts),
            [f"{count / len(examples):.0%}" for count in counts],
        )
        shares.set(title="examples of each class", ylim=(0, 1.1 * counts.max()))
        bins = np.geomspace(1, lengths.max() + 1, 30)
        for number, name in enumerate(labels):
            sizes.hist(lengths[label == number], bins.tolist(), histtype="step", label=literal(name))
        sizes.set(xscale="log", xlabel="tokens", title="lengths")
        sizes.legend(fontsize="small")
    lines = "".join(json.dumps(example._asdict()) + "\n" for example in examples)
    write_atomically(out / EXAMPLES, lines.encode(), private=True)
    return {
        "examples": len(examples),
        "distinct_texts": len(length_of),
        "mailboxes": len({example.mailbox for example in examples}),
        "median_tokens": float(np.median(lengths)),
        "labels": dict(zip(labels, counts.tolist(), strict=True)),
    }
