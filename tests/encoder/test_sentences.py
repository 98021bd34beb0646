import pytest

from awkwardly.encoder.sentences import LONGEST, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Amari lands at 3 p.m. on Friday.", "Can you meet her?"],
        ["It costs 3.50, e.g. for J. Doe.", "OK?"],
        ["We need 12.", "Do you have them?"],
        ["Passt dir der 3. Mai?", "Sag Bescheid."],
        ['She said "no."', "What now?"],
    ],
)
def test_only_a_sentence_end_divides(expected):
    assert sentences(" ".join(expected)) == expected


def test_scripts_without_spaces_are_divided():
    assert sentences("資料を送ります。明日でいいですか？") == ["資料を送ります。", "明日でいいですか？"]


def test_wrapped_lines_are_joined_and_list_items_are_not():
    text = "Hi Ana\nCould you look through the two drafts that I left with\n"
    text += "Ben before we meet:\n- the lease\n- the plan\n\n----"
    assert sentences(text) == [
        "Hi Ana",
        "Could you look through the two drafts that I left with Ben before we meet:",
        "- the lease",
        "- the plan",
    ]


@pytest.mark.parametrize("text", ["and so on " * 500, "x" * 5000])
def test_an_endless_sentence_is_cut_and_loses_nothing(text):
    found = sentences(text)
    assert max(map(len, found)) <= LONGEST
    assert "".join(found).replace(" ", "") == text.replace(" ", "")
