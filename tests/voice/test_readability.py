import pytest

from awkwardly.lab.syllables import read_cmudict
from awkwardly.replies.readability import is_readable, reading_ease, syllables


@pytest.mark.parametrize(
    ("text", "ease"), [("Approved.", 37), ("Congratulations!", -217), ("I can. We go.", 120)]
)
def test_the_formula(text, ease):
    assert round(reading_ease(text)) == ease


@pytest.mark.parametrize(
    "text", ["Approved.", "Congratulations!", "Thanks for the information.", "I will send it to you."]
)
def test_short_and_plain_replies_are_kept(text):
    assert is_readable(text)


@pytest.mark.parametrize(
    "text", ["", "...", "Organizational considerations necessitate additional deliberation."]
)
def test_the_rest_is_not(text):
    assert not is_readable(text)


def test_syllables_of_known_and_unknown_words():
    assert [syllables(word) for word in ("Idea", "business", "didn't", "blorpify")] == [3, 2, 2, 3]


def test_every_word_of_cmudict_has_its_count(data):
    counts = read_cmudict(data / "cmudict" / "cmudict.dict")
    assert len(counts) > 100_000
    assert [word for word, count in counts.items() if syllables(word) != count] == []
