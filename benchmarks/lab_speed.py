"""Training speed on the CPU: batches of similar length beside the same models padded to 300 tokens.

    python benchmarks/lab_speed.py [EXAMPLES] [--threads 2] [--examples 3200] [--cpu-time]

EXAMPLES is a file that `awkwardly lab data` wrote. Without it the texts are random, with lengths like Enron's.
Each figure is a whole epoch of the lab's own loop: batching, padding, forward, backward and Adam.
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from awkwardly.lab.response.examples import Reader
from awkwardly.lab.response.neural import build_network, pad
from awkwardly.lab.response.presets import PRESETS
from awkwardly.lab.tables import markdown_table
from awkwardly.lab.training import train
from awkwardly.research.tokens import Vocabulary, tokenize

LIMIT, WORDS = 300, 10_003
REPORT = {"lstm-attention": "15", "cnn": "18", "lstm": "15"}
random = np.random.default_rng(0)


def text_lengths(path, count):
    if path is None:
        return random.lognormal(np.log(119), 1.2, count).astype(int).clip(1, LIMIT)
    examples = list(Reader().examples([path]))
    return [min(len(tokenize(examples[n].text)), LIMIT) for n in random.integers(len(examples), size=count)]


def examples_a_second(preset, texts, padded, clock):
    vectors = random.normal(0, 0.5, (WORDS, preset.design.vector_size)).astype(np.float32)
    network = build_network(preset.design, Vocabulary(()), vectors, 2)
    truth = torch.from_numpy(random.integers(2, size=len(texts)))
    schedule = replace(preset.schedule, epochs=1, similar_lengths=not padded)

    def loss(batch):
        codes = pad([texts[n] for n in batch], LIMIT if padded else 0)
        return torch.nn.functional.cross_entropy(network(codes), truth[batch])

    lengths = [len(text) for text in texts]
    train(network, loss, lengths[: len(lengths) // 10], schedule)  # warm-up
    started = clock()
    train(network, loss, lengths, schedule)
    return len(texts) / (clock() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, metavar="EXAMPLES")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--examples", type=int, default=3200)
    parser.add_argument("--cpu-time", action="store_true", help="on a busy machine, with --threads 1")
    given = parser.parse_args()
    clock = time.process_time if given.cpu_time else time.perf_counter
    torch.set_num_threads(given.threads)
    lengths = text_lengths(given.data, given.examples)
    texts = [np.c_[random.integers(1, WORDS, n), random.integers(5, size=n)] for n in lengths]
    load = os.getloadavg()[0]
    rows = [["examples a second", "similar lengths", "padded to 300", "the report"]]
    for name, reported in REPORT.items():
        speeds = [examples_a_second(PRESETS[name], texts, padded, clock) for padded in (False, True)]
        rows.append([name, *(f"{speed:,.0f}" for speed in speeds), reported])
    print(markdown_table(rows))
    print(f"{given.threads} threads, mean length {np.mean(lengths):.0f}, load before the run {load:.1f}")


if __name__ == "__main__":
    main()
