"""Labelled texts as token numbers, and their split into training, development and test parts."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from awkwardly.errors import InputError
from awkwardly.lab.outcomes import is_held_out
from awkwardly.research.design import Design
from awkwardly.research.inputs import Ids, is_read, stored_tokens
from awkwardly.research.tokens import Vocabulary, is_layout, normalize

SplitKind = Literal["random", "unshared", "mailbox"]
MOST_LABELS = 100


class Example(NamedTuple):
    text: str
    label: str
    mailbox: str = ""


class Split(NamedTuple):
    """Example numbers."""

    train: Ids
    development: Ids
    test: Ids


@dataclass(frozen=True, slots=True)
class Corpus:
    tokens: list[str]  # the distinct ones
    texts: list[Ids]  # the distinct ones, as places in `tokens`
    labels: list[str]
    mailboxes: list[str]
    text: Ids  # for each example, its places in the three lists above
    label: Ids
    mailbox: Ids

    def encoded(self, codes: Ids, design: Design) -> list[Ids]:
        """Each distinct text as that design reads it, given a code for each distinct token."""
        read = np.array([is_read(token, design) for token in self.tokens])
        return [codes[text[read[text]]] for text in self.texts]

    def vocabulary(self, examples: Ids, design: Design) -> Vocabulary:
        counts = np.bincount(np.concatenate([self.texts[n] for n in self.text[examples]]))
        seen = zip(self.tokens, counts.tolist(), strict=False)
        return Vocabulary.from_counts(
            {t: count for t, count in seen if is_read(t, design)}, design.vocabulary
        )

    def wordings(self) -> Ids:
        """For each example, a number shared by those that differ only in casing, spacing or their numbers."""
        forms = _numbering()
        words = np.array(
            [-1 if is_layout(token) else forms[normalize(token)] for token in self.tokens], np.int32
        )
        wordings: dict[bytes, int] = {}
        each = (words[text] for text in self.texts)
        return np.array([wordings.setdefault(w[w >= 0].tobytes(), len(wordings)) for w in each])[self.text]

    def digest(self, examples: Ids) -> str:
        """Equal for the same examples, however far their texts were cut."""
        openings = np.array([text[0] for text in self.texts])[self.text[examples]]
        described = repr((self.labels, examples.tolist(), [self.tokens[n] for n in openings]))
        return hashlib.sha256(described.encode() + self.label[examples].tobytes()).hexdigest()[:16]


def _numbering() -> defaultdict[str, int]:
    numbers: defaultdict[str, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    return numbers


def distinct_labels(names: Sequence[str]) -> list[str]:
    labels = sorted(set(names))
    if not 2 <= len(labels) <= MOST_LABELS:
        shown = ", ".join(repr(label[:20]) for label in labels[:3])
        raise InputError(
            f"the {len(names)} examples have {len(labels)} distinct label(s), such as {shown}: "
            f"give examples of 2 to {MOST_LABELS} labels"
        )
    return labels


def build_corpus(examples: Iterable[Example], max_tokens: int) -> Corpus:
    tokens, mailboxes = _numbering(), _numbering()
    places: dict[bytes, int] = {}
    texts: list[Ids] = []
    rows, names = [], []
    for text, label, mailbox in examples:
        place = places.setdefault(hashlib.sha1(text.encode(errors="replace")).digest(), len(texts))
        if place == len(texts):
            texts.append(np.asarray(array("i", map(tokens.__getitem__, stored_tokens(text, max_tokens)))))
        rows.append((place, mailboxes[mailbox]))
        names.append(label)
    labels = distinct_labels(names)
    numbers = {label: number for number, label in enumerate(labels)}
    text_of, mailbox_of = np.array(rows).T
    label_of = np.array([numbers[name] for name in names], np.int64)
    return Corpus(list(tokens), texts, labels, list(mailboxes), text_of, label_of, mailbox_of)


def usual_split(corpus: Corpus) -> SplitKind:
    """No shared text, unless the texts are so few that a tenth of them would measure nothing."""
    return "unshared" if corpus.wordings().max() >= 100 else "random"


def split_corpus(corpus: Corpus, kind: SplitKind, seed: int = 0) -> Split:
    """80, 10 and 10 per cent of the examples (the report's split) or of the wordings.

    By mailbox, the test part is the two in five that the product's triage holds out too, so that they compare.
    """
    if kind == "unshared":
        groups, unit = corpus.wordings(), "distinct texts"
    elif kind == "mailbox":
        groups, unit = corpus.mailbox, "mailboxes"
    else:
        groups, unit = np.arange(len(corpus.label)), "examples"
    count = int(groups.max()) + 1
    if count < 3:
        raise InputError(
            f"the split {kind!r} needs at least 3 {unit}, not {count}: give more, or another --split"
        )
    tenth = max(round(count / 10), 1)
    tests, ranks = tenth, np.random.default_rng(seed).permutation(count)
    if kind == "mailbox":
        held = np.array([is_held_out(name) for name in corpus.mailboxes])
        tests = int(held.sum().clip(1, count // 2))
        ranks = np.lexsort((ranks[np.argsort(np.argsort(corpus.mailboxes))], ~held)).argsort()
    part = np.digitize(ranks[groups], [tests, tests + tenth])
    split = Split(np.flatnonzero(part == 2), np.flatnonzero(part == 1), np.flatnonzero(part == 0))
    for missing in np.setdiff1d(corpus.label, corpus.label[split.train]):
        raise InputError(
            f"the label {corpus.labels[missing]!r} is too rare to reach the training part: "
            "check its spelling, or give more examples of it"
        )
    return split
