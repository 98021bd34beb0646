"""The models that are no networks: scikit-learn fits them, and their weights are exported as arrays."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from awkwardly.lab.response.corpus import Corpus
from awkwardly.lab.vectors import Vectors
from awkwardly.research import inputs
from awkwardly.research.design import Design
from awkwardly.research.folder import Weights
from awkwardly.research.inputs import Ids
from awkwardly.research.layers import Floats, one_against_rest

_PASSES = 50  # texts that occur under two labels keep the solver busy long after its predictions have settled


@dataclass(frozen=True, slots=True)
class Fitted:
    weights: Weights
    chances: Callable[[Ids], Floats]  # for example numbers, from the model as it was trained
    history: dict[str, Any] = field(default_factory=dict)


def fit_linear(features: Floats, truth: Ids, l2: float) -> tuple[Any, Weights]:
    """Logistic regression, and its weights as a softmax layer."""
    model = LogisticRegression(C=1 / l2, max_iter=1000).fit(features, truth)
    weight, bias = model.coef_, model.intercept_
    if len(weight) == 1:  # two classes share one row: the log-odds of the second
        weight, bias = np.vstack([0 * weight, weight]), np.r_[0, bias]
    return model, {"output.weight": weight.astype(np.float32), "output.bias": bias.astype(np.float32)}


def fit_on_means(
    design: Design, corpus: Corpus, train: Ids, texts: list[Ids], vectors: Vectors, seed: int
) -> Fitted:
    """Logistic regression or a random forest, on each text's mean word vector."""
    means = np.stack([inputs.mean_vector(vectors, codes) for codes in texts])[corpus.text]
    if design.method == "logistic":
        model, weights = fit_linear(means[train], corpus.label[train], design.l2)
    else:
        features = min(design.split_features, means.shape[1])
        model = RandomForestClassifier(design.trees, max_features=features, random_state=seed, n_jobs=-1)
        weights = _forest_weights(model.fit(means[train], corpus.label[train]))
    return Fitted({"vectors": vectors, **weights}, lambda examples: model.predict_proba(means[examples]))


def _forest_weights(forest: Any) -> dict[str, NDArray[Any]]:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for root, tree in zip(roots, trees, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
    return {
        "roots": roots,
        "children": np.vstack(children).astype(np.int32),
        "features": np.hstack([tree.feature for tree in trees]).clip(0).astype(np.int32),
        "thresholds": np.hstack([tree.threshold for tree in trees]),
        "shares": np.vstack([tree.value[:, 0] for tree in trees]).astype(np.float32),
    }


def fit_tfidf(design: Design, corpus: Corpus, train: Ids, seed: int) -> Fitted:
    """Logistic regression on TF-IDF of hashed n-grams."""
    hashes = corpus.encoded(inputs.hash_codes(corpus.tokens, design), design)
    found, counts = zip(*(inputs.ngram_counts(text, design.ngrams) for text in hashes), strict=True)
    starts = np.cumsum([0, *map(len, found)])
    matrix = csr_matrix((np.concatenate(counts), np.concatenate(found), starts))
    pairs, copies = np.unique(np.c_[corpus.text[train], corpus.label[train]], axis=0, return_counts=True)
    spread = np.bincount(matrix[pairs[:, 0]].indices)
    grams = np.flatnonzero(spread >= min(2, spread.max()))  # an n-gram of one text alone tells of no other
    idf = (1 + np.log((1 + len(pairs)) / (1 + spread[grams]))).astype(np.float32)
    matrix = matrix[:, grams]
    matrix.data *= idf[matrix.indices]
    matrix = normalize(matrix, copy=False)
    # The dual solver is ten times faster on millions of features. It takes one class against the rest.
    solver = LogisticRegression(
        C=1 / design.l2, solver="liblinear", dual=True, tol=0.1, max_iter=_PASSES, random_state=seed
    )
    rows, classes = matrix[pairs[:, 0]], len(corpus.labels)
    fits = (solver.fit(rows, pairs[:, 1] == number, copies) for number in range(classes == 2, classes))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        table = np.array([np.r_[fit.coef_[0], fit.intercept_] for fit in fits], np.float32)
    table = np.vstack([-table, table]) if classes == 2 else table
    weight, bias = table[:, :-1], table[:, -1]
    weights = {"grams": grams.astype(np.int32), "idf": idf, "output.weight": weight, "output.bias": bias}
    return Fitted(weights, lambda examples: one_against_rest(matrix[corpus.text[examples]] @ weight.T + bias))
