import json
import shutil

import numpy as np
import pytest

from awkwardly.encoder.excerpt import BUDGET, excerpt
from awkwardly.encoder.heads import BEGINS, CONTINUES, OUTSIDE, tagged_spans
from awkwardly.encoder.model import GRAPH, SETTINGS, STARTER, Encoder
from awkwardly.encoder.reading import read, starter_encoder
from awkwardly.errors import ModelError
from awkwardly.mail.message import Message
from awkwardly.mail.parse import to_message


def test_the_excerpt_keeps_the_question_and_what_it_refers_to():
    filler = "The garden has done well this year and the beans were early. " * 15
    text = f"Hi Sam,\n\n{filler}The lease runs out in May. Shall we renew it? {filler}\n\nBest,\nAda"
    part = excerpt(Message(text=text, subject="Re: Allotment"))
    assert "The lease runs out in May. Shall we renew it?" in part.text
    assert len(part.text) <= BUDGET
    assert part.context == "allotment"


def test_a_chat_is_read_with_the_turn_before():
    assert excerpt(to_message(["Lunch?", "Sure, when?"])) == ("Sure, when?", "Lunch?")


def test_an_option_is_made_of_whole_words():
    offsets = [(0, 3), (3, 6), (7, 9), (10, 13), (14, 17)]
    tags = [BEGINS, OUTSIDE, OUTSIDE, BEGINS, CONTINUES]
    assert tagged_spans(tags, offsets, "quinoa or red dal") == [(0, 6), (10, 17)]


def test_a_reading_holds_probabilities():
    reading = read(to_message("Could you sign this by Friday?"))
    assert sum(reading.likely.values()) == pytest.approx(1)
    for intents in starter_encoder().heads.acts.values():
        assert sum(reading.intents[name] for name in intents) == pytest.approx(1)
    assert np.linalg.norm(reading.embedding) == pytest.approx(1)


def test_the_embedding_follows_meaning_and_not_only_the_act():
    texts = ("What's your mailing address?", "Which postal address should I use?", "What's your shoe size?")
    first, same, other = (read(to_message(text)).embedding for text in texts)
    assert first @ same > first @ other + 0.2


def test_the_shipped_folder_is_within_its_size():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 24_000_000


def test_a_newer_or_damaged_folder_is_refused(tmp_path):
    folder = shutil.copytree(STARTER, tmp_path / "encoder")
    (folder / GRAPH).write_bytes(b"not a graph")
    with pytest.raises(ModelError, match="install Awkwardly again"):
        Encoder(folder)
    (folder / SETTINGS).write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="its format is 99"):
        Encoder(folder)


def test_no_int8_weight_can_overflow_a_cpu_without_vnni():
    onnx = pytest.importorskip("onnx")
    arrays = map(onnx.numpy_helper.to_array, onnx.load(STARTER / GRAPH).graph.initializer)
    largest = max(int(np.abs(array).max()) for array in arrays if array.dtype == np.int8)
    assert 2 * 255 * largest < 2**15
