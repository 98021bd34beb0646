import csv

import pytest

from awkwardly.errors import InputError
from awkwardly.lab.seq2seq.clustering import by_kmeans
from awkwardly.lab.seq2seq.comparison import JUDGEMENTS, read_figures, write_comparison
from awkwardly.lab.seq2seq.corpus import Corpus, Pair
from awkwardly.lab.seq2seq.persona import consistency
from awkwardly.research.generated import load_generator

INPUTS = ["Is the car red?", "Is the hat red?", "I passed my test.", "=Thanks for the lift!"]
CORPUS = Corpus([], [], [Pair((), (), text=text) for text in INPUTS], {}, 0)


def test_figures_come_from_the_filled_in_file(toy_model, tmp_path):
    write_comparison(CORPUS, [str(toy_model)], tmp_path)
    first = read_figures(tmp_path)[0]
    assert (first.urp, first.mrp) == (0.75, None)

    header, *rows = csv.reader((tmp_path / JUDGEMENTS).read_text("utf-8-sig").splitlines())
    assert header == ["id", "message", "reply", "meaningful"]
    assert not any(row[1].startswith("=") for row in rows)
    with (tmp_path / JUDGEMENTS).open("w", newline="") as file:
        judged = [[*row[:3], "Yes" if "red" in row[1] else "no"] for row in reversed(rows)]
        csv.writer(file, delimiter=";").writerows([header, *judged])
    assert read_figures(tmp_path)[0].mrp == 0.5
    with pytest.raises(InputError, match="may hold judgements"):
        write_comparison(CORPUS, [str(toy_model)], tmp_path)


def test_kmeans_parts_unlike_replies():
    replies = ["I love pizza.", "I love pizza too.", "See you tomorrow.", "See you soon."]
    groups = by_kmeans(load_generator("seq2seq").writer, 2)(replies, None)
    assert {frozenset(group.replies) for group in groups} == {frozenset(replies[:2]), frozenset(replies[2:])}


def test_one_answer_to_everything_is_consistent(train_toy):
    model = train_toy(
        "seq2seq", [{"turns": [asked, "Bananas."]} for asked in ("Where?", "What?")] * 50, epochs=2
    )
    assert consistency(str(model)).same_answer == 1
