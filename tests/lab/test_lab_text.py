"""The parts of a model that the plain install runs."""

from collections import Counter

import numpy as np
import pytest

from awkwardly.research import metrics
from awkwardly.research.classifier import load_classifier
from awkwardly.research.folder import find_model
from awkwardly.research.inputs import places_in_sentences
from awkwardly.research.tokens import (
    Casing,
    Vocabulary,
    casing,
    detokenize,
    is_layout,
    tokenize,
    tokenize_with_layout,
)

SENTENCES = [
    "I don't think we'll make it by 10:30, can't you?",
    "Dana's e-mail (see example.com) says $1,000.50 and/or 5%...",
    "They're in O'Hare -- WON'T be long!",
]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_tokens_are_nltks(sentence):
    nltk = pytest.importorskip("nltk", reason="needs NLTK, the reference")
    assert tokenize(sentence) == nltk.word_tokenize(sentence, preserve_line=True)


@pytest.mark.parametrize("sentence", SENTENCES)
def test_tokens_join_up_again(sentence):
    assert detokenize(tokenize(sentence)) == sentence


def test_layout_tokens_stand_between_the_same_words():
    text = "Hi Dana, \n\n\tit’s   done.\nSee you"
    tokens = tokenize_with_layout(text, 8)
    assert tokens == [
        "Hi",
        "Dana",
        ",",
        "\n 1",
        "\n0",
        "\t",
        "it",
        "'s",
        "   ",
        "done",
        ".",
        "\n2",
        "See",
        "\n$",
    ]
    assert [token for token in tokens if not is_layout(token)] == tokenize(text)[:8]


def test_the_vocabulary_keeps_the_commonest_words():
    vocabulary = Vocabulary.from_counts(Counter(["The", "the", "12", "gas", "oil", "oil", "oil"]), 2)
    read = vocabulary.decode(vocabulary.encode(["OIL", "the", "gas", "3.5"]))
    assert read == ["oil", "the", "<unk>", "<num>"]
    assert [casing(word) for word in ("12", "gas", "Gas", "GAS", "iGas")] == list(Casing)


def test_sentences_start_after_a_stop_or_when_too_long():
    assert places_in_sentences(np.array([[5, 9, 5, 5, 0]]), np.array([9])).tolist() == [[0, 1, 0, 1, -1]]
    assert places_in_sentences(np.full((1, 32), 5), np.array([9]))[0, -3:].tolist() == [29, 0, 1]


def test_the_shipped_model_is_small_and_tells_a_question_from_a_newsletter():
    assert sum(file.stat().st_size for file in find_model("lstm-attention").iterdir()) < 3_000_000
    predict = load_classifier("lstm-attention").predict
    question, letter = predict("Could you sign this by Friday?"), predict("Click here to unsubscribe.")
    assert question.chances["reply"] > 5 * letter.chances["reply"]
    assert max(question.attention, key=lambda pair: pair[1])[0] in ("Could", "you", "?")
    assert predict(" ").attention == ()


def test_figures_are_scikit_learns():
    reference = pytest.importorskip("sklearn.metrics", reason="needs the extra 'lab'")
    numbers = np.random.default_rng(0)
    truth, predicted = numbers.integers(0, 3, 500), numbers.integers(0, 2, 500)
    scores = metrics.weighted_scores(metrics.confusion(truth, predicted, 3))
    expected = reference.precision_recall_fscore_support(
        truth, predicted, average="weighted", zero_division=0
    )
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx(expected[:3])
    yes = truth == 1
    tied = (numbers.random(500) + yes / 4).round(1)
    assert metrics.auc(yes, tied) == pytest.approx(reference.roc_auc_score(yes, tied))
    assert metrics.average_precision(yes, tied) == pytest.approx(reference.average_precision_score(yes, tied))


def test_figures_that_do_not_exist_are_none():
    assert (
        metrics.auc([], []) is metrics.auc([1, 1], [0.2, 0.3]) is metrics.average_precision([0], [1]) is None
    )


def test_calibration():
    truth, chances = [0, 0, 1, 0], [0.0, 0.0, 1.0, 1.0]
    assert [(each.observed, each.count) for each in metrics.calibration(truth, chances)] == [(0, 2), (0.5, 2)]
    assert metrics.calibration_error(truth, chances) == 0.25
