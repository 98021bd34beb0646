import re

import pytest

from awkwardly import Assistant
from awkwardly.encoder.reading import read, starter_encoder
from awkwardly.errors import InputError
from awkwardly.mail.parse import to_message
from awkwardly.replies.reply_set import REGISTERS, load_reply_set
from awkwardly.replies.selection import REFUSALS
from awkwardly.replies.suggest import suggest


def owners(tmp_path, content):
    (tmp_path / "replies.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_reply_set(tmp_path)


def texts(text, reply_set):
    message = to_message(text)
    return [reply.text for reply in suggest(message, read(message), reply_set)]


def test_every_intent_is_worded_in_three_registers():
    reply_set = load_reply_set()
    assert len(reply_set) >= 100
    assert len(reply_set.acts) == 30
    for intent in reply_set:
        assert all(re.search(r"[.!?]$", text) for each in REGISTERS for text in intent.wordings[each])


def test_the_encoder_scores_exactly_the_starter_intents():
    acts = {act: tuple(each.name for each in intents) for act, intents in load_reply_set().acts.items()}
    assert starter_encoder().heads.acts == acts


def test_acts_that_selection_pairs_are_marked_yes_and_no():
    acts = load_reply_set().acts
    for yes, noes in REFUSALS.items():
        assert acts[yes][0].polarity == "yes"
        assert {acts[no][0].polarity for no in noes} == {"no"}


def test_one_wording_replaces_all_registers_and_leaves_the_starter_alone(tmp_path):
    mine = owners(tmp_path, '[doing_well]\nneutral = "Grand, yourself?"')
    assert texts("hey how are you doing", mine)[0] == "Grand, yourself?"
    assert "Grand, yourself?" not in load_reply_set()["doing_well"].texts


def test_a_hidden_intent_is_never_shown(tmp_path):
    message = "I passed my driving test!"
    assert "Congratulations!" in texts(message, load_reply_set())
    assert "Congratulations!" not in texts(message, owners(tmp_path, "[congrats]\nhidden = true"))


def test_a_new_intent_is_offered_for_messages_like_its_examples(tmp_path):
    mine = owners(
        tmp_path,
        '[office_hours]\nact = "other"\nneutral = "See my web page."\nanswers = ["When are your office hours?"]',
    )
    assert texts("Hi, what are your office hours this term?", mine)[0] == "See my web page."
    assert "See my web page." not in texts("When is your flight?", mine)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    mine = owners(tmp_path, '[thanks]\r\nneutral = "Merci, chéri!"\r\n'.encode(encoding))
    assert mine["thanks"].texts == ("Merci, chéri!",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[thanks\n", "not valid TOML"),
        ('[thanks]\nneutral = "é"'.encode("cp1252"), "save it as UTF-8"),
        ('thanks = "Ta"', "must be a table"),
        ('[thanks]\nnuetral = "Ta"', "unknown setting 'nuetral'"),
        ("[thanks]\nneutral = 3", "give a text in quotes"),
        ('[thanks]\nneutral = "Ta, {name}"', "unknown slot {name}"),
        ('[thanks]\nact = "no"', "cannot change"),
        ('[thanks]\npolarity = "maybe"', "polarity is 'maybe'"),
        ('[thanks]\nhidden = "yes"', "true or false"),
        ('[mine]\nneutral = "Ta"', "needs an act"),
        ('[mine]\nact = "thanks"', "needs a wording"),
        ('[mine]\nact = "thanks"\nneutral = "Ta"', "needs examples"),
    ],
)
def test_a_faulty_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as error:
        owners(tmp_path, content)
    assert "replies.toml" in str(error.value)


@pytest.mark.parametrize(
    ("polarity", "place", "beside_a_no"), [("neither", 0, False), ("yes", 0, True), ("no", 1, False)]
)
def test_polarity_keeps_a_no_from_the_first_place_and_puts_one_beside_a_yes(
    home, polarity, place, beside_a_no
):
    text = "Could you review my draft by Friday?"
    home.mkdir()
    (home / "replies.toml").write_text(
        f'[mine]\nact = "other"\nneutral = "My own."\npolarity = "{polarity}"\nanswers = ["{text}"]\n'
    )
    with Assistant() as assistant:
        replies = assistant.suggest(text)
    assert replies[place].text == "My own."
    assert (load_reply_set(home)[replies[1].intent].polarity == "no") == (beside_a_no or polarity == "no")
