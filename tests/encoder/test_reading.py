import json
import shutil
from datetime import date

import numpy as np
import pytest
from tokenizers import Tokenizer

from awkwardly.encoder.heads import BEGINS, CONTINUES, NO_OPTION, tagged_spans
from awkwardly.encoder.model import GRAPH, MULTILINGUAL, SETTINGS, STARTER, TOKENIZER, Encoder
from awkwardly.encoder.passage import Names, Passage, passage_of
from awkwardly.encoder.reading import GIST, effect_on, read, starter_encoder
from awkwardly.encoder.windows import OWNERS_NAME, WINDOW, Splitter, _names_in
from awkwardly.errors import ModelError
from awkwardly.mail.message import Address, Message
from awkwardly.mail.parse import to_message
from awkwardly.records import Sentence

SAM = (Address("sam@example.com", "Sam Reed"),)
FILLER = "The garden has done well this year and the beans were early. " * 30


def mail(text, to="Sam Reed <sam@example.com>", sender="Ada Lowe <ada@example.org>", headers=""):
    head = f"From: {sender}\nTo: {to}\nDate: Wed, 11 Nov 2026 23:30:00 -0800\nSubject: Allotment\n{headers}"
    return to_message(f"{head}Content-Type: text/plain; charset=utf-8\n\n{text}\n".encode())


def test_a_handle_that_begins_with_the_owners_name_is_theirs():
    names = Names(owner=frozenset({"sam"}))
    assert list(_names_in("Ready, @samr?", names)) == [(8, 11, OWNERS_NAME)]
    assert not list(_names_in("Write to ivo@samples.example", names))


def test_a_request_is_found_wherever_it_is_buried():
    reading = read(mail(f"Hi Sam,\n\n{FILLER}Could you send me the lease? {FILLER}\n\nBest,\nAda"), SAM)
    assert reading.asks == (Sentence("Could you send me the lease?"),)
    assert "Could you send me the lease?" in reading.text
    assert len(reading.text) <= GIST


def test_a_request_to_another_reader_is_told_apart():
    text = "Sam, can you book the room? Priya, please send the slides to the printer."
    message = mail(text, to="Sam Reed <sam@example.com>, Priya Rao <priya@example.com>")
    for owner, word in ((SAM, "room"), ((Address("priya@example.com"),), "slides")):
        reading = read(message, owner)
        assert [word in each.text for each in reading.asks] == [True]
        assert [word in each.text for each in reading.asks_of_others] == [False]


def test_a_deadline_counts_from_the_writers_own_day_and_may_follow_its_request():
    (ask,) = read(mail("Can you send me the signed form? I need it by tomorrow."), SAM).asks
    assert ask == Sentence("Can you send me the signed form?", date(2026, 11, 12))


def test_the_owners_own_mail_has_asks_and_promises():
    text = "Which size do you want? I'll send you the quote on Friday."
    reading = read(mail(text, to="ada@example.org", sender="sam@example.com"), SAM)
    assert reading.asks == (Sentence("Which size do you want?"),)
    assert reading.promises == (Sentence("I'll send you the quote on Friday.", date(2026, 11, 13)),)


def test_a_notice_wants_an_act_but_no_reply():
    text = "Ada Lowe has sent you a document. Please review and sign it by November 20."
    reading = read(mail(text, sender="Inkline <no-reply@inkline.example>"), SAM)
    assert (reading.notice > 0.5, reading.needs, reading.asks[0].due) == (True, 0, date(2026, 11, 20))


@pytest.mark.parametrize(
    ("text", "writer", "effect"),
    [
        ("Here it is, attached.", "sam", "settles"),
        ("I'll send it tomorrow.", "sam", "defers"),
        ("Never mind, I found it.", "ada", "withdraws"),
        ("Any news on this?", "ada", "leaves"),
    ],
)
def test_what_a_later_message_does_to_a_request(text, writer, effect):
    asked = mail("Could you send me the lease?")
    later = mail(text, sender="sam@example.com" if writer == "sam" else "ada@example.org")
    assert getattr(effect_on(asked.text, asked, later), effect) > 0.5


def test_another_language_is_read_by_the_other_encoder():
    reading = read(
        mail("Hallo Sam,\n\nder Garten blüht. Kannst du mir bis Freitag den Vertrag schicken?"), SAM
    )
    assert reading.language == "de"
    assert [each.text for each in reading.asks] == ["Kannst du mir bis Freitag den Vertrag schicken?"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🙂",
        "The beans were early. " * 250_000,
        "and then " * 50_000,
        "12:00:01 INFO pool[3] job=77 ok\n" * 9000,
    ],
    ids=["empty", "emoji", "huge", "endless", "log"],
)
def test_odd_text_asks_and_promises_nothing(text):
    reading = read(Message(text, text))
    assert (reading.asks, reading.promises, reading.needs < 0.5) == ((), (), True)


def test_every_sentence_lies_in_one_window():
    splitter = Splitter(Tokenizer.from_file(str(STARTER / TOKENIZER)), 0, 0)
    found = ("Hi Sam,", *(f"{'word ' * length}." for length in (3, 200, 60, 70, 1, 90, 40)))
    windows = splitter.windows(Passage(found, "subject " * 30))
    assert max(len(each.ids) for each in windows) <= WINDOW
    numbers = [number for each in windows for number in sorted(set(each.sentence) - {-1})]
    assert numbers == list(range(len(found)))


def test_a_chat_is_read_with_the_turn_before():
    assert passage_of(to_message(["Lunch?", "Sure, when?"]))[:2] == (("Sure, when?",), "Lunch?")


@pytest.mark.parametrize("marked", [[1, 4], [0, 6], [2, 5]])
def test_an_option_is_made_of_whole_numbers(marked):
    text = "$1,200 or v2.5"
    pieces = [(0, 2), (2, 3), (3, 6), (7, 9), (10, 12), (12, 13), (13, 14)]
    tags = [int(place in marked) for place in range(len(pieces))]
    assert [text[start:end] for start, end in tagged_spans(tags, pieces, text)] == ["$1,200", "v2.5"]


def test_an_option_is_made_of_whole_words():
    offsets = [(0, 3), (3, 6), (7, 9), (10, 13), (14, 17)]
    tags = [BEGINS, NO_OPTION, NO_OPTION, BEGINS, CONTINUES]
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


def test_the_shipped_folders_are_within_their_size():
    assert sum(path.stat().st_size for path in (*STARTER.iterdir(), *MULTILINGUAL.iterdir())) <= 65_000_000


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


@pytest.mark.parametrize("mark", ["{}.", "{})", "-"])
def test_a_list_of_questions_is_read_whole_however_it_is_marked(mark):
    things = ("desks", "keys", "chairs", "lamps", "phones", "shelves", "doors", "lifts", "sinks", "rugs")
    asks = [f"{mark.format(number)} How many {each} are there?" for number, each in enumerate(things, 1)]
    reading = read(to_message("Hi Sam,\n\n" + "\n".join(asks)))
    assert {each.text for each in reading.asks} == set(asks)
