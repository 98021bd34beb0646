import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the extra 'lab'")

from awkwardly.errors import InputError, ModelError  # noqa: E402
from awkwardly.lab.outcomes import is_held_out  # noqa: E402
from awkwardly.lab.overrides import override  # noqa: E402
from awkwardly.lab.response.corpus import Example, build_corpus, split_corpus  # noqa: E402
from awkwardly.lab.response.experiment import run_experiment  # noqa: E402
from awkwardly.lab.response.neural import build_network, pad  # noqa: E402
from awkwardly.lab.response.presets import PRESETS  # noqa: E402
from awkwardly.lab.response.runs import combine, read_held  # noqa: E402
from awkwardly.research.attention import attention_page  # noqa: E402
from awkwardly.research.classifier import load_classifier  # noqa: E402
from awkwardly.research.tokens import Vocabulary  # noqa: E402

CUES = {"reply": "please", "forward": "fyi", "none": "unsubscribe"}
FILLER = ["the", "report", "is", "on", "Friday", "GAS", "12", ".", "?", "\n", "we", "met"]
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
def trained(tmp_path_factory):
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
            runs[name, labels] = run_experiment(
                name, override(PRESETS[name], SMALL), corpus, "random", out, vectors
            )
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


@pytest.mark.parametrize("name", ["lstm-attention", "han", "lstm-attention-tuned"])
def test_attention_has_a_share_for_each_word(trained, name):
    prediction = load_classifier(trained(name).folder).predict("We met.\n\n<b>  Please")
    assert [word for word, _ in prediction.attention] == ["We", "met", ".", "<", "b", ">", "Please"]
    assert sum(share for _, share in prediction.attention) == pytest.approx(1)
    assert ">&lt;</span>" in attention_page(prediction)


def test_an_ensemble_runs_as_it_was_scored(trained, tmp_path):
    assert_export_matches(combine([trained("tfidf"), trained("han"), trained("forest")], tmp_path / "all"))
    with pytest.raises(InputError, match="differ in data or split"):
        combine([trained("tfidf"), trained("tfidf", ("reply", "none"))], tmp_path / "mixed")


def test_a_model_runs_without_the_lab(trained):
    script = (
        "import sys; from awkwardly.research.classifier import load_classifier;"
        "print([load_classifier(folder).predict('the report please').label for folder in sys.argv[1:]],"
        "{'torch', 'sklearn', 'scipy', 'nltk'} & set(sys.modules))"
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
    ],
)
def test_a_bad_setting_is_named(change, problem):
    with pytest.raises(InputError, match=problem):
        override(PRESETS["lstm"], [change])
