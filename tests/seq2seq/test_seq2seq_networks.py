from itertools import pairwise

import numpy as np
import pytest
import torch

from awkwardly.lab.seq2seq import examples
from awkwardly.lab.seq2seq.attention import Attention
from awkwardly.lab.seq2seq.baseline import Baseline
from awkwardly.lab.seq2seq.corpus import Pair
from awkwardly.lab.seq2seq.examples import Examples
from awkwardly.research.generated import load_generator, networks
from awkwardly.research.generated.search import beam_search, scores
from awkwardly.research.generated.text import END, END_ID, START, START_ID
from awkwardly.research.tokens import UNK_ID, Vocabulary

VOCABULARY = Vocabulary.from_counts(dict.fromkeys(".abcdefg", 1), 8, reserved=(START, END))
STOP = VOCABULARY.ids["."]
PAIRS = [Pair("ab", "cdefg.", "kit"), Pair("gfedcba", "a."), Pair("c", "bb.", "kit")]
EXAMPLES = Examples(PAIRS, VOCABULARY, {"kit": 1})
ALL = np.arange(len(PAIRS))


@pytest.fixture(params=["baseline", "attention", "persona"])
def network(request):
    torch.manual_seed(0)
    if request.param == "baseline":
        return Baseline(len(VOCABULARY), 8, 0.5).eval()
    speakers = torch.randn(2, 6) if request.param == "persona" else None
    return Attention(torch.randn(len(VOCABULARY), 6), speakers, 8, 0.5).eval()


def exported(network, storage="float32"):
    tables = {name: each.detach().numpy() for name, each in network.named_parameters() if each.requires_grad}
    kind = networks.Baseline if isinstance(network, Baseline) else networks.Attention
    return kind(networks.restored(networks.stored(tables, storage)))


def test_each_network_learns_a_toy_task(toy_model, toy):
    writer = load_generator(toy_model).writer
    found = writer.write([writer.read(message) for message, _ in toy])
    assert [writer.text(replies[0].tokens) for replies in found] == [reply for _, reply in toy]


def test_padding_changes_no_output(network):
    alone = torch.cat([EXAMPLES.losses(network, ALL[[place]]) for place in ALL])
    torch.testing.assert_close(EXAMPLES.losses(network, ALL), alone)


def test_padding_changes_no_decoding(network):
    messages = [[*VOCABULARY.encode(pair.message), END_ID] for pair in PAIRS]
    options = {"width": 12, "banned": [0, 1, 2, START_ID], "stops": [STOP], "guidance": 0.3}
    together = beam_search(exported(network), messages, **options)
    assert any(together)
    for message, replies in zip(messages, together, strict=True):
        (alone,) = beam_search(exported(network), [message], **options)
        assert [each.tokens for each in alone] == [each.tokens for each in replies]


@pytest.mark.parametrize(("storage", "tolerance"), [("float32", 1e-5), ("float16", 2e-3), ("int8", 2e-2)])
def test_the_export_gives_the_same_likelihoods(network, storage, tolerance):
    for place, pair in enumerate(PAIRS):
        message, reply = [*VOCABULARY.encode(pair.message), END_ID], VOCABULARY.encode(pair.reply)
        (score,) = scores(exported(network, storage), message, [reply], speaker=int(bool(pair.speaker)))
        assert score == pytest.approx(-EXAMPLES.losses(network, ALL[[place]]).mean().item(), abs=tolerance)


def test_the_export_decodes_the_same(network):
    message = VOCABULARY.encode("abc")
    (replies,) = beam_search(
        exported(network), [[*message, END_ID]], width=12, banned=[0, START_ID], stops=[STOP]
    )
    in_torch = Examples([Pair("abc", VOCABULARY.decode(each.tokens)) for each in replies], VOCABULARY, {})
    likelihoods = [
        -in_torch.losses(network, np.array([place])).mean().item() for place in range(len(replies))
    ]
    assert replies
    assert [each.score for each in replies] == pytest.approx(likelihoods, abs=1e-5)


def test_beam_search_emits_no_unk_and_never_loops(network):
    with torch.no_grad():
        bias = network.output.bias if isinstance(network, Baseline) else network.bias
        bias[[UNK_ID, VOCABULARY.ids["a"], VOCABULARY.ids["b"], STOP]] = torch.tensor([20.0, 9, 9, 5])

    def search(*banned):
        return beam_search(
            exported(network), [[7, END_ID]], width=8, banned=[0, START_ID, *banned], stops=[STOP]
        )[0]

    assert UNK_ID in search()[0].tokens
    assert search(UNK_ID)
    for tokens, _ in search(UNK_ID):
        assert UNK_ID not in tokens and tokens[-1] == STOP
        assert len(set(pairwise(tokens))) == len(tokens) - 1


def test_logits_made_in_parts_give_the_same_gradient(network, monkeypatch):
    def gradient():
        return torch.autograd.grad(EXAMPLES.losses(network, ALL).mean(), network.output.weight)

    whole = gradient()
    monkeypatch.setitem(examples._MOST_LOGITS, "cpu", 3 * len(VOCABULARY))
    torch.testing.assert_close(gradient(), whole)


def test_perplexity_is_a_mean_over_examples(network):
    means = [EXAMPLES.losses(network, ALL[[place]]).mean().item() for place in ALL]
    assert EXAMPLES.perplexity(network) == pytest.approx(np.exp(np.mean(means)), rel=1e-5)


def test_each_speaker_gives_their_own_answer(train_toy):
    questions = ["Where do you live?", "Which town is home?"]
    homes = {"ana": "I live in Leeds.", "kit": "I live in Perth."}
    rows = [
        {"turns": [asked, home], "speakers": ["", name]}
        for asked in questions
        for name, home in homes.items()
    ]
    model = train_toy("seq2seq-attention", rows * 25, "persona=true", epochs=4)
    for name, home in homes.items():
        writer = load_generator(model, name).writer
        assert {writer.text(each[0].tokens) for each in writer.write(list(map(writer.read, questions)))} == {
            home
        }
