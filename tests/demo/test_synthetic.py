import runpy
from collections import Counter
from pathlib import Path

import pytest

from awkwardly import Assistant
from awkwardly.mail.parse import parse_message

synthetic = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "synthetic.py"))
END = 1_750_000_000


def made(size, shape="ordinary", seed=0):
    return synthetic["messages"](size, shape, seed, END)


def parsed(size, shape):
    return [parse_message(raw) for _, raw in made(size, shape)]


def test_a_seed_decides_the_mail():
    assert list(made(50)) == list(made(50)) != list(made(50, seed=1))


def test_both_formats_are_learned_whole_and_alike(tmp_path):
    outcomes = []
    for write in ("write_mbox", "write_maildir"):
        with Assistant(tmp_path / f"{write}.home") as assistant:
            learned = assistant.learn(synthetic[write](tmp_path / write, made(150)))
            assert (learned.new, learned.skipped) == (150, {})
            assert learned.accounts[0].owner == ("robin@work.example",) and learned.accounts[0].replied > 5
            outcomes.append(assistant.outcomes())
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("shape", "shared"),
    [
        ("one-thread", lambda message: (*message.references, message.message_id)[0]),
        ("equal-subjects", lambda message: message.subject.removeprefix("Re: ")),
        ("one-sender", lambda message: frozenset((message.sender, *message.to))),
    ],
)
def test_a_shape_holds_for_every_message(shape, shared):
    assert list(Counter(map(shared, parsed(60, shape))).values()) == [60]


def test_many_recipients():
    assert [len(message.cc) for message in parsed(2, "many-recipients")] == [5000, 5000]
