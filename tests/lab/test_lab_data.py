import gzip
import json

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the extra 'lab'")

from typer.testing import CliRunner

from awkwardly.cli import lab
from awkwardly.errors import InputError, MissingExtraError
from awkwardly.lab.response.corpus import Example
from awkwardly.lab.response.examples import Reader
from awkwardly.lab.response.markers import label_by_marker
from awkwardly.lab.vectors import word_vectors
from awkwardly.mail.message import Message
from awkwardly.research.tokens import Vocabulary

EXPECTED = [Example("Café, at noon?\nDana", "1"), Example('"Sale" today', "0")]
CSV = 'text,label\n"Café, at noon?\nDana",1\n"""Sale"" today",0\n'
ROWS = [{"text": example.text, "label": float(example.label)} for example in EXPECTED]
FILES = {
    "plain.csv": CSV.encode(),
    "excel.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "titled.csv": 'Mail;\n;\nLabel; TEXT\n1;"Café, at noon?\nDana"\n;\n0;"""Sale"" today"\n'.encode(),
    "unicode.txt": 'text\tlabel\r\n"Café, at noon?\nDana"\t1\r\n"""Sale"" today"\t0\r\n'.encode("utf-16"),
    "bare.tsv": 'text\tlabel\n"Sale" today\t0\n'.encode(),  # noqa: UP012
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)).encode(),
    "array.json": json.dumps(ROWS, indent=1).encode(),
}
OUTLOOK = (
    "-----Original Message-----\nFrom: Kim Lee\nSent: Monday, May 7, 2001 9:00 AM\nTo: Dana\nSubject: Gas\n\n"
)
NOTES = (
    "---------- Forwarded by Dana Roe/HOU/EX on 05/07/2001 09:00 \nAM ----------\n\n\n"
    "Kim Lee\n05/06/2001 08:00 AM\nTo: Dana Roe/HOU/EX@EX\ncc:  \nSubject: Gas\n\n"
)


def read(path, **options):
    return list(Reader(**options).examples([path]))


def invoke(*arguments):
    return CliRunner().invoke(lab.app, [str(each) for each in arguments], catch_exceptions=False)


@pytest.mark.parametrize("name", FILES)
def test_files_read_the_same_however_they_were_saved(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read(tmp_path / name) == (EXPECTED[1:] if name == "bare.tsv" else EXPECTED)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", b"text,label\nfine,1\nwell, no,0\n", r"a\.csv, row 3: more than 2 cells"),
        ("a.csv", b'text,label\nfine,1\n"open,0\nmore,1\n', "row 3: a quotation mark"),
        ("a.csv", b"text,label\nfine,\n", "row 2: the label is empty"),
        ("a.csv", b"text,label\ncaf\xe9,1\n", "line 2: not UTF-8"),
        ("a.csv", b"body,label\nfine,1\n", "no header row with text and label"),
        ("a.jsonl", b'{"text": "a", "label": 1}\n{"text": "b"}', "row 2: no 'label'"),
        ("a.jsonl", b'{"text": "a", "label": 1}\n{"text": ', "row 2: not a JSON object"),
        ("a.jsonl", b'{"text": ["a"], "label": 1}', "row 1: 'text' holds a list"),
        ("a.csv.gz", b"not packed", "cannot read"),
    ],
)
def test_bad_data_is_named_with_its_row(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("subject", "body", "label"),
    [
        ("Gas", "Any news?", "none"),
        ("RE: Gas", f"Yes.\n\n{OUTLOOK}Any news?", "reply"),
        ("FW: Gas", f"{OUTLOOK}Any news?", "forward"),
        ("Gas", f"{NOTES}{OUTLOOK}Any news?", "forward"),
        ("Re: Gas", "Yes.\n\nOn Mon, 7 May 2001, Kim <kim@example.com> wrote:\n> Any news?", "reply"),
    ],
)
def test_the_reports_labels_leave_no_trace_of_the_marker(subject, body, label):
    assert label_by_marker(Message(body, subject=subject), "markers") == ("Any news?", label)


def test_a_label_is_one_however_it_was_typed(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na,Reply\nb,reply.\nc,Spam\nd, SPAM\n")
    assert [example.label for example in read(tmp_path / "a.csv")] == ["reply", "reply", "Spam", "Spam"]


def test_older_quotes_lose_their_marker_or_go_whole():
    message = Message(f"Yes.\n{OUTLOOK}Any news?\n{OUTLOOK}Sent today.")
    text, _ = label_by_marker(message, "markers")
    assert text.endswith("Sent today.")
    assert "Original" not in text
    assert label_by_marker(message, "verbatim") == (f"Any news?\n{OUTLOOK}Sent today.", "reply")
    assert label_by_marker(message, "first-quote") == ("Any news?\n", "reply")


def test_mail_is_labelled_from_sent_or_by_markers(tmp_path):
    def write(folder, number, sender, to, extra, body):
        path = tmp_path / "mail" / "dana" / folder / f"{number}.eml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"From: {sender}@example.com\nTo: {to}@example.com\nSubject: Topic {number}\n{extra}"
            f"Date: {number} May 2001 09:00:00 +0000\nMessage-ID: <{folder}{number}@example.com>\n\n{body}\n"
        )

    write("inbox", 2, "kim", "dana", "", "Any news?")
    write("inbox", 3, "lee", "dana", "", "The lift is mended.")
    write("inbox", 4, "shop", "dana", "Precedence: bulk\nList-Unsubscribe: <https://example.com>\n", "Sale")
    write("sent", 2, "dana", "kim", "In-Reply-To: <inbox2@example.com>\n", f"Yes.\n\n{OUTLOOK}Any news?")
    for day in (1, *range(3, 25)):
        write("sent", day, "dana", "pat", "", f"Note {day}")
    expected = {Example("Any news?", "action", "dana"), Example("The lift is mended.", "none", "dana")}
    assert set(read(tmp_path / "mail", people_only=True)) == expected
    assert set(read(tmp_path / "mail" / "dana")) == expected | {Example("Sale", "none", "dana")}
    assert Example("Any news?\n", "reply", "dana") in read(tmp_path / "mail", labels="markers", classes=3)


def test_vectors_come_from_a_file_or_the_starter(tmp_path):
    vocabulary = Vocabulary.from_counts({"monday": 3, "tuesday": 2, "invoice": 1}, 9)
    (path := tmp_path / "vectors.txt.gz").write_bytes(gzip.compress(b"2 2\r\nmonday 1 2\r\nother 3 4\r\n"))
    table = word_vectors(vocabulary, path, 50)
    assert table[[0, 3]].tolist() == [[0, 0], [1, 2]]
    monday, tuesday, invoice = word_vectors(vocabulary, None, 20)[3:]
    assert monday.shape == (20,)
    assert np.linalg.norm(monday - tuesday) < np.linalg.norm(monday - invoice)
    path.write_bytes(gzip.compress(b"other 3 4\nmonday 1 x\n"))
    with pytest.raises(InputError, match="line 2: not a word and 2 numbers"):
        word_vectors(vocabulary, path, 50)


def test_the_commands_from_a_file_to_a_page_of_attention(tmp_path):
    rows = [
        f"{text} {n},{label}"
        for n in range(60)
        for text, label in (("Please call", "reply"), ("Sale", "none"))
    ]
    (tmp_path / "mail.csv").write_text("\n".join(["text,label", *rows]))
    counts = json.loads(invoke("data", tmp_path / "mail.csv", "--out", tmp_path / "data").stdout)
    assert counts["labels"] == {"none": 60, "reply": 60}
    run = tmp_path / "run"
    invoke("train", "lstm-attention", tmp_path / "data/examples.jsonl", "--out", run, "--epochs", 4)
    compared = json.loads(invoke("compare", run, "--json", "--plot", tmp_path / "curves.png").stdout)
    assert run.stat().st_mode & 0o77 == (tmp_path / "data/examples.jsonl").stat().st_mode & 0o77 == 0
    assert (compared["epochs"], compared["f1"]) == (4, 1)
    assert json.loads(invoke("compare", run, "--json", "--share", "reply", 0.6).stdout)["f1"] == 1
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    shown = invoke("attention", run, "--text", "Please call", "--html", tmp_path / "page.html").stdout
    assert shown.startswith("reply ")
    assert ">Please</span>" in (tmp_path / "page.html").read_text()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(lab, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"pip install '\.\[lab\]'"):
        invoke("train", "lstm", "mail.csv", "--out", "run")
