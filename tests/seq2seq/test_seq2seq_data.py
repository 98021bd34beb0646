import json
from email.message import EmailMessage

import pytest

from awkwardly.errors import InputError
from awkwardly.lab.seq2seq.corpus import split_corpus
from awkwardly.lab.seq2seq.dialogues import Dialogue, read_dialogues
from awkwardly.research.generated.text import as_text, message_tokens, reply_tokens

PAIRS = [("Lunch, or coffee?", "Café, please."), ("Ready?", "Not yet.")]
FILES = {
    "a.jsonl": "".join(json.dumps({"turns": pair}) + "\n" for pair in PAIRS),
    "a.txt": "Lunch, or coffee?\nCafé, please.\n\nReady?\nNot yet.\n",
    "a.tsv": "Lunch, or coffee?\tCafé, please.\nReady?\tNot yet.\n",
    "a.csv": '"Lunch, or coffee?","Café, please."\nReady?,Not yet.\n',
    "header.csv": 'Reply,Message\n"Café, please.","Lunch, or coffee?"\nNot yet.,Ready?\n',
    "semicolons.csv": "input;response\nLunch, or coffee?;Café, please.\nReady?;Not yet.\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pairs(tmp_path, name, encoding):
    (tmp_path / name).write_text(FILES[name], encoding, newline="\r\n")
    assert [pair[:2] for each in read_dialogues(tmp_path / name) for pair in each.pairs()] == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.txt", "one\ntwo\nthree\n", "odd number"),
        ("a.jsonl", '{"turns": "Hi"}\n', "row 1: 'turns' must be a list"),
        ("a.jsonl", '{"text": "Hi"}\n', "no 'turns'"),
        ("a.jsonl", '{"turns": ["Hi"]}\n', "no message with a reply"),
        ("a.csv", "", "no message with a reply"),
    ],
)
def test_bad_data_names_its_fault(tmp_path, name, content, problem):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=problem):
        read_dialogues(tmp_path / name)


def test_mail_gives_the_owners_replies(tmp_path):
    def save(folder, number, sender, to, body, **headers):
        message = EmailMessage()
        date = f"Mon, 2 Mar 2026 1{number}:00:00 +0000"
        for name, value in {
            "From": sender,
            "To": to,
            "Date": date,
            "Message-ID": f"<{number}@example.com>",
            **headers,
        }.items():
            message[name.replace("_", "-")] = value
        message.set_content(body)
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / f"{number}.eml").write_bytes(message.as_bytes())

    me, dana = "sam@example.com", "dana@example.org"
    save("Inbox", 1, dana, me, "Is the room booked?", Subject="Room")
    save(
        "Sent",
        2,
        me,
        dana,
        "Hi Dana,\n\nYes, it is\nbooked.\n\nBest,\nSam",
        Subject="Re: Room",
        In_Reply_To="<1@example.com>",
    )
    save("Sent", 3, me, dana, "Count me in.\n\nOn Monday, Dana wrote:\n> Lunch today?", Subject="Re: Lunch")
    pairs = {pair for each in read_dialogues(tmp_path) for pair in each.pairs()}
    assert pairs == {
        ("Is the room booked?", "Yes, it is booked.", "me"),
        ("Lunch today?", "Count me in.", "me"),
    }


def test_a_profile_belongs_to_its_speaker(tmp_path):
    row = {"turns": ["Hi", "I fish.", "I knit."], "persona": ["i fish."], "partner_persona": ["i knit."]}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    assert [pair[2] for pair in read_dialogues(tmp_path / "a.jsonl")[0].pairs()] == ["i fish.", "i knit."]


def test_no_test_pair_is_in_training():
    dialogues = [Dialogue((f"word{n}?", "Yes.")) for n in range(300)] + [
        Dialogue(("HI", "Hello.")),
        Dialogue(("hi", "hello")),
    ] * 150
    corpus = split_corpus(dialogues)
    assert corpus.test and corpus.repeats
    assert not {pair.key for pair in corpus.train} & {pair.key for pair in corpus.test + corpus.development}


def test_a_reply_is_cut_at_a_sentence():
    assert as_text(reply_tokens("im good!!! :)\nand you? " + "word " * 20)) == "I'm good! And you?"
    assert reply_tokens("word " * 20) == []
    assert message_tokens("word " * 10**6 + "I ’ m here?")[-4:] == ["I", "'m", "here", "?"]


def test_it_warns_of_many_unknown_words(train_toy, toy, capsys):
    model = train_toy("seq2seq", [{"turns": pair} for pair in toy], "vocabulary=5", epochs=1)
    assert "warning: over 5% UNK" in capsys.readouterr().err
    assert (model / "word-frequencies.png").read_bytes().startswith(b"\x89PNG")
