import json
import lzma
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from awkwardly.encoder.model import STARTER, Encoder  # noqa: E402
from awkwardly.encoder.passage import Names, Passage, Role  # noqa: E402
from awkwardly.encoder.reading import read, starter_encoder  # noqa: E402
from awkwardly.errors import InputError  # noqa: E402
from awkwardly.lab.encoder import real  # noqa: E402
from awkwardly.lab.encoder.evaluation import open_encoder  # noqa: E402
from awkwardly.lab.encoder.examples import message_targets, option_spans  # noqa: E402
from awkwardly.lab.encoder.export import export  # noqa: E402
from awkwardly.lab.encoder.judged import read_judged, text_id  # noqa: E402
from awkwardly.lab.encoder.labelled import effect_examples, message_examples  # noqa: E402
from awkwardly.lab.encoder.lines import line_examples  # noqa: E402
from awkwardly.lab.encoder.network import Batch  # noqa: E402
from awkwardly.lab.encoder.recipe import Recipe, Step, train_encoder  # noqa: E402
from awkwardly.lab.encoder.sources import Sources  # noqa: E402
from awkwardly.lab.encoder.starts import from_folder, from_pretrained, with_intents  # noqa: E402
from awkwardly.lab.encoder.threads import read_follow_ups, read_threads  # noqa: E402
from awkwardly.lab.encoder.written import read_written  # noqa: E402
from awkwardly.mail.parse import to_message  # noqa: E402

CORPUS = Path(__file__).parents[2] / "corpus"
THINGS = ["report", "file", "photo", "form", "list", "plan", "deck", "map"]
THREAD = """=== Ida Falk
--- Omar Reis > me, Lu Chen | Stall
person needs | will_send will_check
Hello both. {A1 Ida, can you send the plan?} I need it {D by Friday}. {O2 Lu, book the van.}
--- Lu Chen > Omar Reis, me
person | thanks | settles 2
Booked.
--- me > Omar Reis
person | | defers 1
{P3 I'll send it tonight.}
"""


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
        hidden_size=48,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=64,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def outputs(trainee, passages):
    batch = Batch.of([(trainee.splitter.windows(each), each.role) for each in passages], torch.device("cpu"))
    with torch.no_grad():
        return trainee.network.eval()(batch)


def test_the_layers_compute_what_the_pretrained_model_does(base):
    heads = starter_encoder().heads
    pieces = transformers.AutoTokenizer.from_pretrained(base)(
        "please send the map", "plan", return_tensors="pt"
    )
    expected = transformers.AutoModel.from_pretrained(base)(**pieces).last_hidden_state.mean(1)[0]
    passages = [Passage(("please send the map",), "plan"), Passage(("thanks for the file",) * 3)]
    embedding = outputs(from_pretrained(base, heads, 0), passages).message[0, heads.embedding]
    assert torch.allclose(embedding[:48], expected, atol=1e-5)


@pytest.mark.parametrize("frozen", [0, 1])
def test_the_exported_folder_agrees_with_the_network_and_opens_again(base, tmp_path, frozen):
    trainee = from_pretrained(base, starter_encoder().heads, frozen)
    for weight in trainee.network.parameters():
        weight.data += 0.01 * torch.randn_like(weight)
    export(trainee, tmp_path, {})
    named = Passage(("Map, please send the file",) * 40, "report", Role.COPIED, Names(frozenset(["map"])))
    for passage in (named, Passage(("thanks",))):
        expected, scores = outputs(trainee, [passage]), Encoder(tmp_path).run(passage)
        assert np.allclose(scores.message, expected.message[0], atol=0.05)
        assert np.allclose(scores.sentences, expected.sentences[1:], atol=0.05)
        assert torch.allclose(outputs(from_folder(tmp_path), [passage]).message, expected.message, atol=0.05)


def test_a_folder_of_format_1_opens_and_gives_what_it_gave():
    folder = Path(__file__).parent / "format-1"
    then = json.loads((folder / "scores.json").read_text())
    reading = read(to_message("please send the map"), encoder=open_encoder(folder))
    assert reading.needs == pytest.approx(then["asks"], abs=0.01)
    assert reading.sensible == pytest.approx(then["sensible"], abs=0.01)
    assert reading.embedding.tolist() == pytest.approx(then["embedding"], abs=0.01)


def test_the_recipe_learns_which_sentence_asks(base, tmp_path):
    texts = [
        f"{{A1 please send the {one}.}}\n\nthanks for the {other}." for one in THINGS[:7] for other in THINGS
    ]
    texts += ["\n\n".join(reversed(text.split("\n\n"))) for text in texts]
    threads = [f"=== Ida\n--- Omar > me\nperson needs | will_send\n{text}\n" for text in texts]
    threads += [
        f"=== Ida\n--- Omar > me\nperson | welcome\nthanks for the {thing}.\n" for thing in THINGS * 8
    ]
    write(tmp_path / "threads" / "toy-01.txt", "".join(threads).replace("| welcome", "| no_problem"))
    recipe, steps = Recipe(base, rate=3e-3, batch=16), (Step({"threads": 5}), Step({"threads": 3}))
    train_encoder(Sources(tmp_path, tmp_path), STARTER, tmp_path / "out", tmp_path / "work", recipe, steps)
    encoder = Encoder(tmp_path / "out")
    asking = read(to_message("thanks for the file.\n\nplease send the map."), language="en", encoder=encoder)
    assert [each.text for each in asking.asks] == ["please send the map."]
    assert not read(to_message("thanks for the map."), language="en", encoder=encoder).asks


def test_a_written_thread_gives_labels_by_sentence_and_by_open_item(tmp_path):
    write(tmp_path / "a.txt", THREAD)
    (thread,) = read_threads(tmp_path)
    assert thread.messages[0].marks == ("", "A", "D", "O")
    first, _, own = message_examples(thread)
    assert [each.get("for_owner") for each in first.sentences] == [None, 1, None, 0]
    assert (first.passage.role, own.passage.role) == (Role.AMONG_FEW, Role.WRITER)
    effects = [(each.passage.context[:3], each.effect) for each in effect_examples(thread)]
    assert effects == [("Ida", "leaves"), ("Lu,", "settles"), ("Ida", "defers")]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("needs", "neds", "unknown label 'neds'"),
        ("settles 2", "settles 7", "no earlier mark"),
        ("van.}", "van.", "not closed"),
    ],
)
def test_a_fault_in_a_thread_is_named(tmp_path, right, wrong, cause):
    write(tmp_path / "a.txt", THREAD.replace(right, wrong))
    with pytest.raises(InputError, match=f"thread 1 .Ida Falk.*{cause}"):
        read_threads(tmp_path)


def test_labels_without_text_find_their_sentences(tmp_path):
    mail = "Message-ID: <1@example.com>\nFrom: omar@example.com\nTo: ida@example.com\n\nHello. Is it ready?\n"
    write(tmp_path / "maildir" / "ida" / "inbox" / "1.", mail)
    (tmp_path / "enron-acts.jsonl.xz").write_bytes(lzma.compress(b""))
    rows = [
        {
            "owner": [["ida@example.com", "Ida"]],
            "messages": [{"id": "1@example.com", "marks": {real.digest(text): "A"}}],
        }
        for text in ("Is it  ready?", "A sentence that the parser no longer gives.")
    ]
    (thread,) = real.labelled_threads(rows, real.find_messages(tmp_path, {"1@example.com"}))
    assert thread.messages[0].marks == ("", "A")


def test_options_are_found_where_they_stand_together():
    assert option_spans(["Tea is out.", "So, tea or rum?"], ["tea", "rum"]) == [(1, 4, 7), (1, 11, 14)]
    assert option_spans(["Tea?"], ["tea", "rum"]) is None


def test_only_a_message_whose_every_act_was_judged_teaches_that_all_others_are_unfit(tmp_path):
    write(tmp_path / "threads" / "a.txt", THREAD)
    heads, random = starter_encoder().heads, np.random.default_rng(0)

    def targets():
        example = Sources(tmp_path, tmp_path).examples("threads")[0]
        return example, dict(
            zip(heads.acts, message_targets(example, heads, random)[heads.sensible], strict=True)
        )

    example, before = targets()
    assert before["will_do"] == 1 and np.isnan(list(before.values())).any()
    row = {"id": text_id(example.passage.sentences), "intents": ["will_send"], "sensible": ["done"]}
    write(tmp_path / "replies" / "written.jsonl", json.dumps(row))
    assert {act for act, each in targets()[1].items() if each != 0} == {"will_do", "will_check", "done"}


def test_a_new_intent_starts_below_its_acts_first_and_changes_no_other_score(base):
    heads = starter_encoder().heads
    trainee, passages = from_pretrained(base, heads, 0), [Passage(("please send the map",))]
    torch.nn.init.normal_(trainee.network.scores.weight, std=0.01)
    before = outputs(trainee, passages).message[0]
    wider = with_intents(trainee, dict(heads.acts) | {"thanks": [*heads.acts["thanks"], "ta"]})
    after, names = outputs(wider, passages).message[0].tolist(), wider.network.heads.intent_names
    new = after.pop(heads.intents.start + names.index("ta"))
    assert after == pytest.approx(before.tolist(), abs=1e-5)
    assert new < after[heads.intents.start + names.index("thanks")] - 2


def test_the_corpus_is_well_formed():
    for name in ("enron", "lists", "written"):
        acts = {act for each in read_judged(CORPUS, name).values() for act in each.sensible + each.real}
        assert {"thanks", "will_check"} <= acts <= set(starter_encoder().heads.acts)
    assert len(read_written(CORPUS)) > 10_000
    assert sum(each.held_out for each in read_threads(CORPUS / "threads")) > 500
    assert len(read_threads(CORPUS / "close-calls")) > 1500
    assert len(read_threads(CORPUS / "everyday")) > 3000
    assert len(list(read_follow_ups(CORPUS / "follow-ups", "*"))) > 5000


def test_a_line_stands_alone_and_inside_harmless_mail_only(tmp_path):
    write(
        tmp_path / "threads" / "one.txt",
        THREAD.replace("--- me >", "--- Lu Chen > me\nperson\nIt is blue.\n--- me >"),
    )
    write(tmp_path / "lines" / "one.txt", "grief My aunt has died.\n")
    (thread,) = read_threads(tmp_path / "threads")
    alone, *inside = line_examples(tmp_path / "lines", list(message_examples(thread)))
    assert alone.passage.sentences == ("My aunt has died.",) and alone.flags["grief"] == 1
    assert inside and all(each.passage.sentences[1:] == alone.passage.sentences for each in inside)
    write(tmp_path / "lines" / "one.txt", "sad My aunt has died.\n")
    with pytest.raises(InputError, match="line 1: unknown label 'sad'"):
        list(line_examples(tmp_path / "lines", list(message_examples(thread))))
