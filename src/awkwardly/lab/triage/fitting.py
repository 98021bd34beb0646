"""The starter's three stages. Each learns from what the stage before says of mailboxes that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from awkwardly.lab.triage.examples import Mailbox
from awkwardly.lab.triage.trees import grow
from awkwardly.ranking.features import TERM_SPACE, WORD_SPACE, Floats, TermMatrix
from awkwardly.ranking.logistic import fit_logistic
from awkwardly.ranking.starter import logit

FOLDS = 4
WORD_SPREAD = 1.0
_RANDOM_CUTS = {"extra_trees": True, "learning_rate": 0.04, "lambda_l2": 20, "feature_fraction": 0.2}
TREES: tuple[dict[str, Any], ...] = (
    _RANDOM_CUTS | {"num_iterations": 500, "num_leaves": 32, "min_data_in_leaf": 40},  # for a reply
    _RANDOM_CUTS | {"num_iterations": 250, "num_leaves": 16, "min_data_in_leaf": 100, "extra_trees": False},
)


def folds(mailboxes: Sequence[Mailbox]) -> list[tuple[list[Mailbox], list[Mailbox]]]:
    """Pairs of mailboxes to learn from and mailboxes to predict, of even size."""
    sizes: Counter[str] = Counter()
    for each in mailboxes:
        sizes[each.family] += len(each.fates)
    fold_of = {family: place % FOLDS for place, (family, _) in enumerate(sizes.most_common())}
    return [
        (
            [each for each in mailboxes if fold_of[each.family] != fold],
            [each for each in mailboxes if fold_of[each.family] == fold],
        )
        for fold in range(FOLDS)
    ]


def weight_of(mailbox: Mailbox) -> float:
    """Of each of its messages: a large mailbox is still only one person."""
    return float(min((1000 / len(mailbox.fates)) ** 0.4, 1.5))


def fit_words(mailboxes: Sequence[Mailbox]) -> Floats:
    """[2, TERM_SPACE]. Each mailbox starts from its own rates, so that words cannot stand in for owners."""
    terms = TermMatrix([seen.terms for mailbox in mailboxes for seen in mailbox.seen])
    labels = np.concatenate([mailbox.labels for mailbox in mailboxes]).astype(np.float32)
    sizes = [len(mailbox.fates) for mailbox in mailboxes]
    offsets = np.repeat(
        [logit((each.labels.sum(0) + 1) / (len(each.fates) + 10)) for each in mailboxes], sizes, axis=0
    )
    weights = np.repeat([weight_of(mailbox) for mailbox in mailboxes], sizes).astype(np.float32)
    spread = np.repeat(np.array([1, WORD_SPREAD, 0], np.float32), (1, WORD_SPACE, TERM_SPACE - WORD_SPACE))
    level = np.ones((len(labels), 1), np.float32)
    return np.stack(
        [fit_logistic(level, terms, offsets[:, k], labels[:, k], weights, spread)[1:] for k in (0, 1)]
    )


def fit_trees(
    mailboxes: Sequence[Mailbox], wording: dict[str, Floats], settings: Sequence[dict[str, Any]] = TREES
) -> list[lightgbm.Booster]:
    rows, labels, weights = [], [], []
    for mailbox in mailboxes:
        cold = list(mailbox.cold)
        features = np.vstack([mailbox.features, [seen.features for seen in mailbox.cold.values()]])
        places = [*range(len(mailbox.fates)), *cold]
        rows.append(np.hstack([features, wording[mailbox.name][places]]))
        labels.append(mailbox.labels[places])
        weights.append(np.full(len(places), weight_of(mailbox), np.float32))
    table, truth = np.vstack(rows), np.vstack(labels)
    return [grow(table, truth[:, k], np.concatenate(weights), each) for k, each in enumerate(settings)]


def fit_cues(mailboxes: Sequence[Mailbox], inputs: dict[str, Floats]) -> Floats:
    """[inputs, 2], from each mailbox's latest mail. So few weights need few mailboxes; trees here did no better."""
    table = np.vstack([inputs[mailbox.name] for mailbox in mailboxes])
    weights = np.concatenate([np.full(len(inputs[each.name]), weight_of(each)) for each in mailboxes])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    labels = np.vstack([mailbox.labels[mailbox.latest] for mailbox in mailboxes])
    return np.column_stack([model.fit(table, truth, weights).coef_[0] for truth in labels.T]).astype(
        np.float32
    )


def scores(boosters: Sequence[lightgbm.Booster], rows: Floats) -> Floats:
    columns: list[NDArray[Any]] = [np.asarray(booster.predict(rows, raw_score=True)) for booster in boosters]
    return np.stack(columns, axis=1).astype(np.float32)
