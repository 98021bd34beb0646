from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from awkwardly.encoder.due import due_in

WEDNESDAY = date(2026, 11, 11)


@pytest.mark.parametrize(
    ("sentence", "due"),
    [
        ("Can you send it by Friday?", "2026-11-13"),
        ("Call me tomorrow at 9.", "2026-11-12"),
        ("I need it by end of day.", "2026-11-11"),
        ("I need it by end of day Monday.", "2026-11-16"),
        ("Please sign by the 20th.", "2026-11-20"),
        ("The rent is due on the 1st.", "2026-12-01"),
        ("Are you free next Tuesday?", "2026-11-17"),
        ("Are you free Friday next week?", "2026-11-20"),
        ("How about Wednesday?", "2026-11-18"),
        ("Join us on Friday, December 4th at 3:30.", "2026-12-04"),
        ("Replies by 15 January, please.", "2027-01-15"),
        ("Comments by 11/16.", "2026-11-16"),
        ("Comments by 16/11.", "2026-11-16"),
        ("Comments by 3/12.", "2026-12-03"),
        ("The portal closes 2026-11-30.", "2026-11-30"),
        ("Pay within 14 days.", "2026-11-25"),
        ("You'll have it within three working days.", "2026-11-16"),
        ("Could you finish by the end of the week?", "2026-11-13"),
        ("We need it by the end of February.", "2027-02-28"),
        ("The day after tomorrow would do.", "2026-11-13"),
        ("As I said today, I need it by 5pm on Monday.", "2026-11-16"),
        ("Can we move it from Thursday to Friday?", "2026-11-13"),
        ("About last Friday: can you reply by Monday?", "2026-11-16"),
    ],
)
def test_a_stated_day_is_worked_out_from_the_day_of_writing(sentence, due):
    assert due_in(sentence, WEDNESDAY) == date.fromisoformat(due)


@pytest.mark.parametrize(
    "sentence",
    [
        "Please send it ASAP.",
        "Some time next week would be fine.",
        "Did you get my note of November 2?",
        "You may want to come to the 3rd floor.",
        "Is 31/31 a date?",
        "We sat in the sun.",
        "",
    ],
)
def test_no_day_is_made_up(sentence):
    assert due_in(sentence, WEDNESDAY) is None


def test_a_language_without_words_for_dates_gives_none():
    assert due_in("by Friday", WEDNESDAY, "xx") is None


@given(
    st.lists(
        st.sampled_from(
            ["by", "the", "31st", "29", "Feb", "0", "/", "99", "in", "days", "Friday", "next", " "]
        )
    ),
    st.dates(date(1970, 1, 1), date(2100, 1, 1)),
)
def test_no_day_lies_before_the_day_of_writing(words, written):
    for sentence in (" ".join(words), "".join(words)):
        assert (due_in(sentence, written) or written) >= written
