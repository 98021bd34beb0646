import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra 'lab'")

from awkwardly.encoder.model import STARTER  # noqa: E402
from awkwardly.encoder.reading import starter_encoder  # noqa: E402
from awkwardly.errors import InputError, ModelError  # noqa: E402
from awkwardly.lab.encoder.starts import from_folder  # noqa: E402
from awkwardly.lab.outcomes import is_held_out  # noqa: E402
from awkwardly.lab.overrides import override  # noqa: E402
from awkwardly.lab.response.corpus import Example, build_corpus, split_corpus  # noqa: E402
from awkwardly.lab.response.experiment import run_experiment  # noqa: E402
from awkwardly.lab.response.networks.transformer import pretrained_transformer  # noqa: E402
from awkwardly.lab.response.neural import build_network, pad  # noqa: E402
from awkwardly.lab.response.presets import PRESETS  # noqa: E402
from awkwardly.lab.response.runs import at_share, combine, read_held  # noqa: E402
from awkwardly.research.attention import attention_page  # noqa: E402
from awkwardly.research.classifier import load_classifier  # noqa: E402
from awkwardly.research.tokens import Vocabulary  # noqa: E402

CUES = {"reply": "please", "forward": "fyi", "none": "unsubscribe"}
FILLER = ["the", "report", "is", "on", "Friday", "GAS", "12", ".", "?", "\n", "we", "met"]
LONG = " ".join(FILLER * 14)  # with its layout, two of a transformer's windows
SMALL = ["hidden=12,10", "filters=8", "epochs=6", "batch_size=16", "rate=0.02"]
NETWORKS = [name for name, preset in PRESETS.items() if preset.design.method in ("lstm", "cnn", "han")]


def toy(count=300, labels=tuple(CUES)):
    """One word in each text tells its label."""
    draw = random.Random(0)
    for number in range(count):
        words = draw.choices(FILLER, k=draw.randint(1, 7))
        label = labels[number % len(labels)]
        words.insert(draw.randint(0, len(words)), CUES[label])
        yield Example(" ".join(words), label, f"box{number % 10}")


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    """An untrained BERT of two thin layers, so that nothing is downloaded."""
    import transformers

    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "please", "fyi", "un", "##subscribe", "the"]
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory, bert):
    folder = tmp_path_factory.mktemp("runs")
    words = [*CUES.values(), *(word.lower() for word in FILLER if word.strip())]
    rows = np.eye(len(words)) * np.where(np.arange(len(words)) < 3, 4, 1)
    vectors = folder / "vectors.txt"
    vectors.write_text(
        "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, rows, strict=True))
    )
    runs = {}

    def run(name, labels=tuple(CUES)):
        if (name, labels) not in runs:
            corpus, out = build_corpus(toy(labels=labels), 300), folder / f"{name}-{len(labels)}"
            preset = override(PRESETS[name], [*SMALL, f"base={bert}"])
            given = None if name == "transformer" else vectors
            runs[name, labels] = run_experiment(name, preset, corpus, "random", out, given)
        return runs[name, labels]

    return run


def assert_export_matches(run, labels=tuple(CUES)):
    texts, held = [example.text for example in toy(labels=labels)], read_held(run, "test")
    classifier = load_classifier(run.folder)
    exported = [list(classifier.predict(texts[n]).chances.values()) for n in held.examples]
    np.testing.assert_allclose(exported, held.chances, atol=2e-3 if torch.cuda.is_available() else 1e-5)


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_learns_a_toy_task_and_its_export_matches(trained, name):
    run = trained(name)
    assert run.summary()["f1"] > 0.95
    assert_export_matches(run)
    assert not list(run.folder.glob("checkpoint*"))


@pytest.mark.parametrize("name", ["logistic", "tfidf", "forest"])
def test_two_classes_export_too(trained, name):
    assert_export_matches(trained(name, ("reply", "none")), ("reply", "none"))


@pytest.mark.parametrize("name", [*NETWORKS, "both-ways"])
def test_padding_and_neighbours_change_no_output(name):
    design = PRESETS[name].design if name in PRESETS else replace(PRESETS["lstm"].design, bidirectional=True)
    numbers = np.random.default_rng(0)
    vectors = numbers.normal(size=(6, 5)).astype(np.float32) * (np.arange(6) > 0)[:, None]
    network = build_network(design, Vocabulary(["<nil>", "<unk>", "<num>", ".", "a", "b"]), vectors, 2).eval()
    texts = [numbers.integers(1, 5, (length, 2)) for length in (1, 8, 37, 70)]
    alone = torch.cat([network(torch.from_numpy(text[None])) for text in texts])
    torch.testing.assert_close(network(pad(texts, 300)), alone)


def test_the_cnn_has_the_outputs_and_gradients_of_plain_convolutions():
    numbers = np.random.default_rng(0)
    vectors = numbers.normal(size=(500, 5)).astype(np.float32) * (np.arange(500) > 0)[:, None]
    network = build_network(PRESETS["cnn"].design, Vocabulary(()), vectors, 2).eval()
    texts = [np.c_[numbers.integers(1, 500, n), numbers.integers(1, 5, n)] for n in (1, 8, 37)]

    def plain(text):
        codes = pad([text], len(text) + network.overhang)
        x = torch.cat([network.embed(codes), network.static[codes[..., 0]]], -1).transpose(1, 2)
        peaks = [convolve(x)[..., : len(text)].amax(2) for convolve in network.convolutions]
        return network.output(torch.cat(peaks, 1).relu())

    both = network(pad(texts)), torch.cat([plain(text) for text in texts])
    torch.testing.assert_close(*both)
    weights = list(network.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), weights) for each in both))


@pytest.mark.parametrize("name", ["lstm-attention", "han", "lstm-attention-tuned", "transformer"])
def test_attention_has_a_share_for_each_word(trained, name):
    prediction = load_classifier(trained(name).folder).predict("We met.\n\n<b>  Please")
    assert [word for word, _ in prediction.attention] == ["We", "met", ".", "<", "b", ">", "Please"]
    assert sum(share for _, share in prediction.attention) == pytest.approx(1)
    assert ">&lt;</span>" in attention_page(prediction)


def test_a_transformer_reads_the_spacing_at_the_end_of_a_long_text(bert, tmp_path):
    examples = [Example(LONG + ending, label) for ending, label in (("", "own"), (" \n\n", "quoted"))]
    preset = override(PRESETS["transformer"], [f"base={bert}", "epochs=40", "rate=0.01", "patience=none"])
    corpus = build_corpus([*examples * 20, Example("Short.", "own")], 300)
    run = run_experiment("transformer", preset, corpus, "random", tmp_path)
    assert [load_classifier(tmp_path).predict(text).label for text, _, _ in examples] == ["own", "quoted"]
    assert run.training["export_difference"] < (2e-3 if torch.cuda.is_available() else 1e-5)
    assert run.training["history"]["steps"] == 40  # the copies were merged into one batch


def test_a_transformer_starts_from_its_base_and_ignores_padding():
    design, vocabulary = PRESETS["transformer"].design, Vocabulary(["<nil>", "<unk>", "<num>", "gas", "\n3"])
    network = pretrained_transformer(design, "starter", 1, vocabulary, 2, seed=0).eval()
    pieces, table = starter_encoder().word_pieces()
    np.testing.assert_allclose(network.words.weight[3].detach(), table[pieces.index("gas")])
    assert not np.allclose(network.words.weight[4].detach(), table[pieces.index("3")])
    (layer,) = network.layers
    torch.testing.assert_close(layer.state_dict(), from_folder(STARTER).network.layers[0].state_dict())
    texts = [np.random.default_rng(0).integers(1, 5, (length, 2)) for length in (1, 128, 129, 270)]
    alone = torch.cat([network(torch.from_numpy(text[None])) for text in texts])
    torch.testing.assert_close(network(pad(texts, 400)), alone)


def test_a_transformer_refuses_vectors_and_a_base_of_another_kind(bert, tmp_path):
    import transformers

    corpus, other = build_corpus(toy(), 300), shutil.copytree(bert, tmp_path / "other")
    config = transformers.DistilBertConfig(vocab_size=10, dim=8, n_layers=1, n_heads=1, hidden_dim=8)
    transformers.DistilBertModel(config).save_pretrained(other)
    preset = replace(PRESETS["transformer"], base=str(other))
    with pytest.raises(InputError, match="leave out --vectors"):
        run_experiment("transformer", preset, corpus, "random", tmp_path / "run", tmp_path / "glove.txt")
    with pytest.raises(ModelError, match="is a distilbert model"):
        run_experiment("transformer", preset, corpus, "random", tmp_path / "run")


def test_merged_copies_keep_their_weight(tmp_path):
    corpus = build_corpus([Example("Same words", label) for label in ["yes"] * 80 + ["no"] * 20], 300)
    changes = ["merge_copies=true", "filters=4", "dropout=0", "epochs=60", "patience=none", "keep=loss"]
    run_experiment("cnn", override(PRESETS["cnn"], changes), corpus, "random", tmp_path)
    assert load_classifier(tmp_path).predict("Same words").chances["yes"] == pytest.approx(0.8, abs=0.12)


def test_an_ensemble_runs_as_it_was_scored(trained, tmp_path):
    members = [trained(name) for name in ("tfidf", "han", "forest", "transformer")]
    assert_export_matches(combine(members, tmp_path / "all"))
    with pytest.raises(InputError, match="differ in data or split"):
        combine([trained("tfidf"), trained("tfidf", ("reply", "none"))], tmp_path / "mixed")


def test_a_run_is_scored_at_another_share_of_a_label(tmp_path):
    same = [Example("Same words", "no" if number % 4 else "yes") for number in range(4000)]
    run = run_experiment("forest", PRESETS["forest"], build_corpus(same, 10), "random", tmp_path)
    assert run.summary()["accuracy"] == pytest.approx(0.75, abs=0.06)
    # Only the share tells the labels apart, so "yes" becomes the better guess.
    assert at_share(run, "yes", 0.65).summary()["accuracy"] == pytest.approx(0.65, abs=0.08)
    for label, share in (("maybe", 0.5), ("yes", 38), ("yes", float("nan"))):
        with pytest.raises(InputError, match="one of no, yes"):
            at_share(run, label, share)


def test_a_model_runs_without_the_lab(trained):
    script = (
        "import sys; from awkwardly.research.classifier import load_classifier;"
        "print([load_classifier(folder).predict('the report please').label for folder in sys.argv[1:]],"
        "{'torch', 'transformers', 'onnx', 'sklearn', 'scipy', 'nltk'} & set(sys.modules))"
    )
    folders = [trained(name).folder for name in PRESETS]
    printed = subprocess.check_output([sys.executable, "-c", script, *folders], text=True)
    assert printed.strip() == f"{['reply'] * len(PRESETS)} set()"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"format": 99}, "upgrade"),
        ({"kind": "seq2seq"}, "needs a classifier"),
        ({"crc32": {"vocabulary.json": 0}}, "damaged"),
        ({"settings": {"labels": ["a"], "design": {"method": "cnn"}}}, "damaged"),
    ],
)
def test_a_wrong_folder_is_refused(trained, tmp_path, change, problem):
    for file in trained("lstm").folder.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    manifest = tmp_path / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=problem):
        load_classifier(tmp_path)


def test_the_unshared_split_keeps_twins_together():
    twins = [Example(f"{e.text.upper()}  \n".replace("12", "7"), e.label) for e in toy()]
    corpus = build_corpus([*toy(), *twins], 300)
    for part in split_corpus(corpus, "unshared"):
        assert set(part[part < 300]) == set(part[part >= 300] - 300) != set()


def test_the_mailbox_split_keeps_mailboxes_whole():
    corpus = build_corpus(toy(), 300)
    parts = [{corpus.mailboxes[n] for n in corpus.mailbox[part]} for part in split_corpus(corpus, "mailbox")]
    assert sum(map(len, parts)) == 10
    assert parts[2] == set(filter(is_held_out, corpus.mailboxes))
    assert [len(part) for part in split_corpus(corpus, "random")] == [240, 30, 30]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("speed=2", "one of method"),
        ("rate=fast", "a number"),
        ("dropout=1", "below 1"),
        ("hidden=0", "above 0"),
        ("layers=0", "above 0"),
    ],
)
def test_a_bad_setting_is_named(change, problem):
    with pytest.raises(InputError, match=problem):
        override(PRESETS["lstm"], [change])
