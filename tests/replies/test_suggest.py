from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from awkwardly.encoder.language import language_of
from awkwardly.encoder.reading import read
from awkwardly.mail.message import Address, Machine, Message
from awkwardly.mail.parse import to_message
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.selection import Thresholds, choose_acts
from awkwardly.replies.suggest import suggest
from awkwardly.replies.voice import Voice

FILLER = "The move to the new floor went smoothly and most of the boxes have been unpacked. " * 12
FOOTER = "This email is confidential. If you are not the intended recipient, please notify the sender."


def replies(message, **options):
    message = to_message(message)
    return suggest(message, read(message), load_reply_set(), **options)


def texts(message, **options):
    return [reply.text for reply in replies(message, **options)]


def acts(message):
    return [reply.act for reply in replies(message)]


def test_each_day_offered_has_its_own_reply():
    assert texts("Shall we meet on Tuesday or Thursday?") == [
        "Tuesday works for me.",
        "Thursday works for me.",
        "Sorry, neither works for me.",
    ]


def test_each_thing_offered_has_its_own_reply():
    shown = texts("Which would you like for the kitchen, the oak worktop or the granite?")
    assert shown[:2] == ["Let's go with the oak worktop.", "Let's go with the granite."]


def test_an_or_that_offers_nothing_is_no_choice():
    assert "Let's go with" not in " ".join(texts("Draft attached. Let me know of any questions or comments."))


def test_a_rough_amount_is_no_choice():
    assert not any(
        each.intent.startswith("pick") for each in replies("It's a short ride or a mile or so on foot.")
    )


def test_the_answer_echoes_the_question():
    assert "Yes, it is." in texts("Is the side door locked?")
    assert "Yes, I did." in texts("Did you water the tomatoes?")


def test_birthday_wishes_are_thanked():
    shown = acts("Happy birthday, Sam! Hope it's a lovely one.")
    assert shown[0] == "thanks"
    assert "congrats" not in shown


def test_an_invitation_gets_a_no_beside_the_yes():
    shown = acts("We're having people round on Saturday evening. Can you come?")
    assert shown[0] == "attend"
    assert "cannot_attend" in shown
    assert len(set(shown)) == len(shown)


def test_a_request_is_found_in_long_mail():
    text = f"Hi Sam,\n\n{FILLER}\n\nCould you send me the floor plan?\n\n{FILLER}\n\n{FOOTER}"
    assert read(to_message(text)).needs > 0.5
    assert acts(text)[0] == "will_do"


def test_a_footer_asks_nothing():
    assert read(to_message(f"Hi all,\n\n{FILLER}\n\n{FOOTER}")).needs < 0.5


def test_the_owners_wording_is_preferred_but_not_on_a_death():
    voice = Voice(uses={"doing_well": {"Grand, you?": 5}, "condolences": {"Bummer!": 5}})
    assert texts("How are you?", voice=voice)[0] == "Grand, you?"
    assert texts("My mother died on Sunday.", voice=voice)[0].startswith("I'm so sorry for your loss.")


def test_grave_illness_gets_sympathy_but_no_condolences():
    shown = replies("I have been diagnosed with lung cancer and start chemotherapy next week.")
    assert {reply.act for reply in shown} == {"sympathy"}
    assert not any("loss" in reply.text for reply in shown)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("", "no words"),
        ("👍🎉", "no words"),
        ("هل أنت متفرغ غدا؟", "in its language"),
        ("Your parcel has been dispatched. Track it with the link below.", "automated"),
        (Message(text="Can you come?", machine=Machine.BULK), "newsletter"),
        ("Unless you pay within 14 days, my client will begin court proceedings against you.", "sensitive"),
        ("You are required to attend a disciplinary hearing on Monday.", "sensitive"),
        ("One of my pupils has bruises and says she is afraid to go home.", "sensitive"),
    ],
)
def test_silence_has_a_reason(message, reason):
    shown = replies(message)
    assert not shown
    assert reason in shown.silent_because


def test_nothing_is_suggested_for_the_owners_mail():
    assert replies("Can you come?", own=True).silent_because == "you wrote it"


def test_alarming_words_alone_do_not_silence():
    assert "sympathy" not in acts("My laptop battery died. Could I borrow your charger?")
    assert acts("My laptop battery died. Could I borrow your charger?")


def test_nobody_laughs_at_a_hint_of_grief():
    assert "amused" not in acts("RIP to the silliest hamster in the world")
    assert "amused" not in acts("Our dog had to be put down this morning.")


def test_an_attachment_that_is_there_is_not_called_missing():
    text = "Please sign the attached form."
    message = Message(text, text, sender=Address("ada@example.com"), attachments=("form.pdf",))
    assert "attachment_missing" not in [reply.intent for each in (message, text) for reply in replies(each)]


def test_a_holiday_greeting_is_returned():
    assert "Happy New Year to you too!" in texts("Happy new year, Sam! Hope it's a good one.")


def test_a_subject_alone_is_read():
    assert "attend" in acts(b"From: ada@example.com\nSubject: Lunch tomorrow?\n\n")


def test_a_bare_forward_is_not_answered_as_if_the_sender_had_asked():
    raw = (
        b"From: ada@example.com\nSubject: Fwd: Party\n\n---------- Forwarded message ---------\n"
        b"From: Bo <bo@example.org>\nSubject: Party\n\nCan you come on Friday?\n"
    )
    assert acts(raw)[0] == "thanks"


@pytest.mark.parametrize("unit", ["word ", "x", "? ", "\n", "http://", "a. ", "Monday or "])
def test_five_megabytes_are_cut_down_before_reading(unit):
    text = unit * (5_000_000 // len(unit)) + "\n\nCould you call me?"
    reading = read(Message(text, text))
    assert len(reading.text) < 500
    assert len(suggest(Message(text, text), reading, load_reply_set())) <= 3


def test_threads_agree():
    messages = [f"Can you send me invoice {number}?" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(texts, messages)) == list(map(texts, messages))


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "lol thx",
        "u up?",
        "Lunch?",
        "PTAL",
        "ciao!",
        "Ask José de la Cruz",
        "kubectl segfaults on argv",
        "9:30?",
    ],
)
def test_short_english_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    "text", ["merci", "¿vienes?", "Was ist los?", "Dank je wel", "Ehditkö soittaa huomenna?", "谢谢", "Да"]
)
def test_short_foreign_text_is_not(text):
    assert language_of(text) != "en"


def chosen(sensible, likely):
    reading = replace(read(to_message("x")), sensible=sensible, likely=likely)
    return choose_acts(reading, dict.fromkeys(sensible, 1.0), Thresholds())


def test_a_sensible_no_displaces_the_third_likeliest_act():
    sensible = {"attend": 0.9, "thanks": 0.8, "will_check": 0.8, "cannot_attend": 0.6}
    likely = {"attend": 0.5, "thanks": 0.3, "will_check": 0.15, "cannot_attend": 0.05}
    assert chosen(sensible, likely) == ["attend", "thanks", "cannot_attend"]


def test_a_likely_act_that_makes_no_sense_is_left_out():
    assert chosen({"thanks": 0.9, "done": 0.1}, {"thanks": 0.4, "done": 0.6}) == ["thanks"]
    assert chosen({"thanks": 0.1, "done": 0.1}, {"thanks": 0.4, "done": 0.6}) == []


def test_a_likely_act_needs_less_sense_than_one_that_nobody_sends():
    sensible = {"will_do": 0.95, "done": 0.55, "call": 0.7}
    assert chosen(sensible, {"will_do": 0.6, "done": 0.39, "call": 0.01}) == ["will_do", "done"]


def test_the_safest_act_leads_even_if_another_is_likelier():
    assert chosen({"done": 0.7, "will_do": 0.95}, {"done": 0.8, "will_do": 0.2}) == ["will_do", "done"]


def test_of_two_acts_about_as_safe_the_likelier_leads():
    assert chosen({"will_check": 0.97, "yes": 0.95}, {"will_check": 0.1, "yes": 0.9})[0] == "yes"


def test_a_no_leads_only_when_nothing_else_makes_sense():
    assert chosen({"no": 0.99, "yes": 0.7}, {"no": 0.8, "yes": 0.2}) == ["yes", "no"]
    assert chosen({"no": 0.99, "yes": 0.1}, {"no": 0.8, "yes": 0.2}) == ["no"]


def test_a_doubtful_no_is_not_forced_beside_a_yes():
    assert chosen({"attend": 0.9, "cannot_attend": 0.4}, {"attend": 0.99, "cannot_attend": 0.01}) == [
        "attend"
    ]


def test_a_no_brings_its_yes():
    sensible = {"thanks": 0.95, "call": 0.9, "not_interested": 0.9, "interested": 0.65}
    likely = {"thanks": 0.4, "call": 0.3, "not_interested": 0.29, "interested": 0.01}
    assert chosen(sensible, likely) == ["thanks", "interested", "not_interested"]
