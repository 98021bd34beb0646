import pytest

from awkwardly.mail.message import Address, Message
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.voice import learn_voice


def voice_of(text):
    return learn_voice([Message(text=text, to=(Address("dana@example.org"),))] * 4, load_reply_set())


@pytest.mark.parametrize("text", ["On it!", "I'm on it.", "Consider it done!", "Looking into it.", "Deal!"])
def test_a_habit_that_claims_or_binds_more_than_its_intent_is_listed_but_not_offered(text):
    voice = voice_of(text)
    assert [(each.text, each.reusable) for cluster in voice.found for each in cluster.wordings] == [
        (text, False)
    ]
    assert not voice.uses


def test_a_habit_does_not_turn_taking_a_look_into_a_yes():
    voice = voice_of("Sure thing!")
    assert voice.wording("will_send") == "Sure thing!"
    assert voice.wording("will_review") is None


def test_a_plain_yes_is_not_taken_for_a_delivery():
    assert voice_of("Yes it is.").wording("here_it_is") is None
