from dataclasses import replace

import pytest

from awkwardly.encoder.reading import read
from awkwardly.encoder.second_reading import reread
from awkwardly.mail.message import Machine, Message

GRAVE = "My father died last night, and the funeral is on Friday."
HARMLESS = "Could you send me the slides by Friday?"


def with_first_opinion(text, sensitive, **fields):
    message = Message(text, text, **fields)
    return message, replace(read(message), sensitive=sensitive)


@pytest.mark.parametrize(("text", "is_sensitive"), [(GRAVE, True), (HARMLESS, False)])
def test_the_second_encoder_settles_a_doubt_either_way(text, is_sensitive):
    message, first = with_first_opinion(text, 0.2)
    second = reread(message, first)
    assert second.sensitive > 0.5 if is_sensitive else second.sensitive < 0.1
    assert (second.asks, second.needs, second.stakes) == (first.asks, first.needs, first.stakes)


@pytest.mark.parametrize(
    ("text", "sensitive", "machine"),
    [
        (GRAVE, 0.001, None),
        (GRAVE, 0.2, Machine.BULK),
        ("Mein Vater ist gestern Nacht gestorben.", 0.2, None),
    ],
)
def test_other_mail_is_read_only_once(text, sensitive, machine):
    message, first = with_first_opinion(text, sensitive, machine=machine)
    assert reread(message, first) is first
