import json
import lzma

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from awkwardly.encoder.excerpt import Excerpt  # noqa: E402
from awkwardly.encoder.model import Encoder  # noqa: E402
from awkwardly.encoder.reading import read  # noqa: E402
from awkwardly.lab.encoder.examples import Example, option_spans  # noqa: E402
from awkwardly.lab.encoder.export import export  # noqa: E402
from awkwardly.lab.encoder.fitting import predict  # noqa: E402
from awkwardly.lab.encoder.network import Network  # noqa: E402
from awkwardly.lab.encoder.outside import _labelled  # noqa: E402
from awkwardly.lab.encoder.recipe import Recipe, starter_heads, train_encoder  # noqa: E402
from awkwardly.lab.encoder.written import Variations, read_written  # noqa: E402
from awkwardly.mail.parse import to_message  # noqa: E402

THINGS = ["report", "file", "photo", "form", "list", "plan", "deck", "map"]
REPLY = (
    "Message-ID: <{0}@example.com>\nFrom: sam@example.com\nSubject: RE: {0}\n\nWill do.\n\n"
    "-----Original Message-----\nFrom: Ada\nSent: Monday\nSubject: {0}\n\nplease send the {0}\n"
)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """An untrained BERT of two thin layers, so that nothing is downloaded."""
    folder = tmp_path_factory.mktemp("base")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "please", "send", "the", "thanks", "for", *THINGS]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=384,
        num_hidden_layers=2,
        num_attention_heads=12,
        intermediate_size=64,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    path.write_bytes(lzma.compress(content) if path.suffix == ".xz" else content)


def test_the_exported_graph_agrees_with_the_network(base, tmp_path):
    network = Network(base, starter_heads())
    network.narrow(32)
    export(network, tmp_path, {})
    for part in (Excerpt("please send the file", "report"), Excerpt("thanks")):
        expected = predict(network, [Example(*part)])[0][0].numpy()
        assert np.abs(Encoder(tmp_path).run(part)[0] - expected).max() < 0.05


def test_the_recipe_learns_a_toy_corpus(base, tmp_path):
    kinds = [("please send the", True, "will_send"), ("thanks for the", False, "youre_welcome")]
    write_lines(
        tmp_path / "corpus/messages/toy.jsonl",
        [
            {"kind": "ask", "body": f"{start} {thing}", "needs_reply": asks, "intents": [intent]}
            for start, asks, intent in kinds
            for thing in THINGS
        ],
    )
    (tmp_path / "maildir").mkdir()
    for thing in THINGS:
        (tmp_path / "maildir" / thing).write_text(REPLY.format(thing))
    labels = [
        {"sent_id": f"<{thing}@example.com>", "real": ["will_do"], "sensible": ["will_do"]}
        for thing in THINGS[:4]
    ]
    write_lines(tmp_path / "enron-acts.jsonl.xz", labels)
    for name in ("chitchat", "personachat"):
        write_lines(tmp_path / f"dialogues/{name}.jsonl.xz", [{"turns": ["thanks", "please send"]}])
    recipe = Recipe(base, (0,), 32, (base,), 1e-3, 8, passes=8, remixes=8, epochs=3, rate=1e-3, batch=16)
    train_encoder(tmp_path, tmp_path / "corpus", tmp_path / "out", recipe)
    asking, thanking = (read(to_message(f"{kind[0]} map"), Encoder(tmp_path / "out")) for kind in kinds)
    assert asking.asks > 0.5 > thanking.asks
    assert max(asking.likely, key=asking.likely.get) == "will_do"
    assert max(thanking.likely, key=thanking.likely.get) == "welcome"


def test_options_are_marked_where_they_stand_together():
    assert option_spans("Monday was busy. Monday or Friday?", ["Monday", "Friday"]) == [(17, 23), (27, 33)]
    assert option_spans("Monday?", ["Monday", "Friday"]) is None


def test_the_corpus_is_well_formed_and_variations_keep_their_options(pytestconfig):
    written = read_written(pytestconfig.rootpath / "corpus")
    variations = Variations(written, 0)
    choices = [variations.of(each) for each in written if each.options]
    assert len(choices) > 100
    assert all(option_spans(f"{each.subject} {each.body}", each.options) for each in written if each.options)
    assert np.mean([bool(option_spans(each.body, each.options)) for each in choices]) > 0.95


def test_a_real_reply_is_labelled_by_acts_or_by_intents():
    labels = {"real": ["sounds_good", "i_agree", "thanks", "other"], "sensible": ["agree"]}
    assert _labelled(Example("Shall we?"), labels).likely == {"agree": 0.5, "thanks": 0.5}
