from datetime import UTC, datetime

import pytest

from awkwardly.encoder.reading import read
from awkwardly.mail.exchange import Exchange
from awkwardly.mail.message import Address, Message
from awkwardly.records import PastAnswer
from awkwardly.replies import answered
from awkwardly.replies.answered import answered_before

ASKED = "What's your mailing address?"


def pair(asked=ASKED, answer="12 Mill Lane, Leeds", date=86400):
    reply = Message(text=f"Hi Dana,\n\n{answer}\n\nBest,\nSam", to=(Address("dana@example.com"),), date=date)
    return Exchange(Message(text=asked, message_id="old@example.com"), reply)


def find(text, *pairs, **fields):
    message = Message(text=text, **fields)
    return next(iter(answered_before(message, read(message), pairs or [pair()])), None)


@pytest.mark.parametrize(
    "text",
    [
        ASKED,
        "Could you send me your postal address?",
        "What address should I mail it to?",
        "Hi Sam,\n\nThe cards came back from the printer. Can I get your mailing address?\n\nThanks,\nLee",
    ],
)
def test_a_rewording_gets_the_answer_with_its_date_and_recipient(text):
    assert find(text) == PastAnswer(
        "12 Mill Lane, Leeds", datetime(1970, 1, 2, tzinfo=UTC), "dana@example.com"
    )


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        (ASKED, "What's your email address?"),
        (ASKED, "What's Lee's mailing address?"),
        (ASKED, "Can you update my mailing address?"),
        (ASKED, "Can you add me to your mailing list?"),
        (ASKED, ""),
        ("Can you approve invoice 4411?", "Can you approve invoice 5120?"),
        ("Are you free for lunch on Tuesday?", "Are you free for lunch on Friday?"),
        ("When is the board meeting?", "Where is the board meeting?"),
        ("The roof is leaking. Any thoughts on this?", "Sales doubled. Any thoughts on this?"),
        ("Thoughts?", "Thoughts?"),
    ],
)
def test_another_question_does_not(earlier, text):
    assert find(text, pair(earlier)) is None


def test_the_newest_answer_wins():
    assert find(ASKED, pair(), pair(answer="3 New Road", date=10**9)).text == "3 New Road"


def test_news_of_a_change_wins_over_a_closer_question():
    old = pair("What's your day rate?", "My day rate is £450.")
    new = pair("What's your day rate for next year, roughly?", "I now charge £550.", 10**9)
    assert find("What's your day rate?", old, new).text == "I now charge £550."


def test_a_message_is_not_its_own_precedent():
    assert find(ASKED, message_id="old@example.com") is None


def test_a_foreign_question_needs_the_same_words():
    earlier = pair("Wie lautet deine neue Postanschrift?", "Mühlweg 12")
    assert find("Wie lautet deine neue Postanschrift?", earlier).text == "Mühlweg 12"
    assert find("Wie lautet deine neue Telefonnummer?", earlier) is None


def test_the_encoder_is_spared_when_the_words_decide(monkeypatch):
    monkeypatch.delattr(answered, "read")
    assert find(ASKED)
    assert find("Is the projector in the small room fixed?") is None


def test_a_reply_that_put_the_answer_off_does_not_hide_an_older_answer():
    later = pair(answer="Let me check and get back to you.", date=10**9)
    assert find(ASKED, pair(), later).text == "12 Mill Lane, Leeds"


@pytest.mark.parametrize(
    "news",
    [
        "No, I'm in court that week about the custody of the children.",
        "No, my father is dying and I am staying at the hospice.",
        "No, I start therapy that week.",
    ],
)
def test_private_news_is_repeated_only_to_the_one_who_was_told(news):
    asked = "Are you teaching the evening class?"
    assert find(asked, pair(asked, "No, Priya takes that class."), sender=Address("lee@example.com"))
    assert find(asked, pair(asked, news), sender=Address("lee@example.com")) is None
    assert find(asked, pair(asked, news), sender=Address("dana@example.com")).text == news
