"""What the model makes up becomes a marked gap."""

import pytest
from invented import Mail

from awkwardly.writing.gaps import Known

GIVEN = [
    "yes, at 3, but not before Thursday",
    "Is invoice INV-2041 for $1,200.00 due on Friday, 8 March 2024? Call (555) 010-2345 or write to Ana@example.org.",
    "We are two at 12 Harbour Road; see https://www.example.org/Plan/v2.",
]


@pytest.mark.parametrize(
    "text",
    [
        "Thursday at 3 pm works, or 15:00, or three o'clock.",
        "I will pay the 1200 for INV-2041 on March 8th, or on the 8th, or on Friday, so in March.",
        "I have 555-010-2345 and ana@example.org, and the 2 of you are on Harbour Road.",
        "See example.org/Plan/v2, or (https://example.org).",
        "One of us may come, i.e. Jan. No one sat there.",
        "\n1. Thursday",
    ],
)
def test_what_was_given_stays_however_it_is_written(text):
    assert Known(GIVEN, ["en"]).with_gaps(text) == (text, [])


@pytest.mark.parametrize(
    ("text", "checked"),
    [
        (
            "It is $120, or 12.50, or 200, or five.",
            "It is $[number?], or [number?], or [number?], or [number?].",
        ),
        ("Come at 3:30 or 4pm with INV-2042.", "Come at [number?] or [number?] with [number?]."),
        ("Call 555-010-2346 or +1 555 2345 010.", "Call [number?] or [number?]."),
        ("Monday, tomorrow or next week.", "[date?], [date?] or [date?]."),
        ("On 12 March, on 3/12 or in April.", "On [date?], on [date?] or in [date?]."),
        ("On Thursday, 8 March.", "On [date?]."),
        ("See Example.Com, EXAMPLE.INFO/a or bücher.example.", "See [link?], [link?] or [link?]."),
        ("Ask na@example.org at 12 Mill Lane.", "Ask [address?] at [address?]."),
        ("See https://example.org/plan or example.org/Plan/v2?x=3.", "See [link?] or [link?]."),
        (
            "See [this](http://example.org.example.net/3) or www.example.com.",
            "See [this]([link?]) or [link?].",
        ),
    ],
)
def test_what_was_not_given_becomes_a_gap(text, checked):
    found, gaps = Known(GIVEN, ["en"]).with_gaps(text)
    assert found == checked and len(gaps) == checked.count("?]")


def test_a_day_is_known_in_any_language():
    german, japanese = Known(GIVEN, ["de", "en"]), Known(GIVEN, ["ja", "en"])
    assert german.with_gaps("Donnerstag, nicht Montag, 1.200 Euro, Lindenstraße 12.")[0] == (
        "Donnerstag, nicht [date?], 1.200 Euro, [address?]."
    )
    assert (
        japanese.with_gaps("木曜日か月曜日に１２００円か９００円。")[0]
        == "木曜日か[date?]に１２００円か[number?]円。"
    )


@pytest.mark.parametrize("piece", [1, 4, 1000])
def test_no_piece_of_the_stream_shows_what_was_made_up(assistant, server, piece):
    server.piece = piece
    server.reply = (
        "It costs 4\u200b50 dollars. Come on Jan. 17 to 9 Mill Lane! See example.net/x. Thursday is fine."
    )
    writing = assistant.write(Mail("What does it cost? I have 4 or 50.").raw, "Thursday is fine")
    assert list(writing) == [
        "It costs [number?] dollars.",
        " Come on [date?] to [address?]!",
        " See [link?]. Thursday is fine.",
    ]
    assert writing.written().gaps == ("number", "date", "address", "link")
