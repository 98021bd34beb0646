"""The rules that stand over the encoder, tested on readings whose chances are set by hand."""

from dataclasses import replace
from datetime import date

import pytest

from awkwardly.encoder.reading import read
from awkwardly.mail.message import Message
from awkwardly.records import Sentence
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.suggest import suggest

TEXT = "Could you send it?"
CALM = dict.fromkeys(("machine", "cold", "stakes", "sensitive", "grief", "shared", "urgent"), 0.0)
ASKS = (Sentence(TEXT),)


def shown(*arguments, **chances):
    return [each.intent for each in suggested(*arguments, **chances)]


def suggested(fitting, list_address="", bystander=False, post=TEXT, replies=None, **chances):
    """`fitting` gives the chances of intents, one for each act."""
    replies, message = replies or load_reply_set(), Message(post, post, list_address=list_address)
    reading = read(Message(TEXT, TEXT))
    acts = dict.fromkeys(reading.sensible, 0.0) | {replies[name].act: each for name, each in fitting.items()}
    total = sum(acts.values())
    set_by_hand = {
        "sensible": acts,
        "likely": {act: each / total for act, each in acts.items()},
        "intents": {name: 1.0 if name in fitting else 0.001 for name in reading.intents},
        "fits": 1.0,
        "needs": 1.0,
        "asks": ASKS,
    }
    reading = replace(reading, **CALM | set_by_hand | chances)
    return suggest(message, reading, replies, bystander=bystander)


@pytest.mark.parametrize("yes", ["correct", "go_ahead", "will_do", "sounds_good", "yes_please"])
def test_where_a_yes_would_cost_something_a_holding_reply_leads(yes):
    assert shown({yes: 0.95}) == [yes]
    assert shown({yes: 0.95}, stakes=0.9) == ["will_check", yes]


def test_a_hint_of_a_cost_is_enough_only_where_putting_the_answer_off_is_natural():
    assert shown({"go_ahead": 0.95, "will_think": 0.8}, stakes=0.05)[0] == "will_think"
    assert shown({"go_ahead": 0.95, "will_think": 0.55}, stakes=0.05)[0] == "go_ahead"


def test_news_of_a_price_that_asks_nothing_is_only_acknowledged():
    assert shown({"thanks_update": 0.95}, stakes=0.9, asks=()) == ["thanks_update"]
    assert shown({"thanks_update": 0.95}, stakes=0.9)[0] == "will_check"
    assert shown({"sounds_good": 0.95}, stakes=0.9, asks=())[0] == "will_check"


@pytest.mark.parametrize("intent", ["approved", "paid", "already_sent", "on_my_way"])
def test_a_commitment_or_a_deed_never_leads(intent):
    assert shown({intent: 0.95})[1:] == [intent]


@pytest.mark.parametrize("intent", ["will_pay", "will_sign"])
def test_a_look_comes_before_a_promise_to_pay_or_sign(intent):
    assert shown({intent: 0.95}) == ["will_review", intent]


def test_a_promise_leads_in_place_of_a_deed():
    assert shown({"already_sent": 0.95, "will_send": 0.5}) == ["will_send", "already_sent"]


def test_a_fact_that_could_be_checked_does_not_lead():
    assert shown({"correct": 0.95, "not_yet": 0.9, "will_check": 0.5}) == ["will_check", "correct", "not_yet"]


def test_grave_news_of_the_owners_family_gets_its_request_answered():
    fitting = {"sorry_to_hear": 0.9, "will_call": 0.9}
    assert shown(fitting, sensitive=0.9, shared=0.9) == ["quick_call"]
    assert shown(fitting, sensitive=0.9, shared=0.9, asks=()) == []


def test_the_writers_own_loss_gets_sympathy_that_passes_over_no_request():
    loss = {"sensitive": 0.9, "grief": 0.9}
    assert [each.text for each in suggested({"condolences": 0.9}, **loss, asks=())] == [
        "I'm so sorry for your loss. I'm thinking of you.",
        "I'm so sorry for your loss.",
    ]
    assert shown({"condolences": 0.9, "go_ahead": 0.9}, **loss) == ["go_ahead", "condolences"]
    assert shown({"condolences": 0.9}, **loss) == []


def test_sympathy_needs_a_sure_sorrow():
    assert shown({"sorry_to_hear": 0.9}, sensitive=0.3, grief=0.9, asks=()) == []
    assert shown({"sorry_to_hear": 0.9}, sensitive=0.9, grief=0.6, asks=()) == []


def test_someone_who_needs_help_gets_no_stock_sympathy():
    sorrow = {"sensitive": 0.9, "grief": 0.9, "asks": (), "urgent": 0.0}
    assert shown({"sorry_to_hear": 0.9}, **sorrow)
    assert shown({"sorry_to_hear": 0.9}, **sorrow | {"urgent": 0.8}) == []
    assert shown({"sorry_to_hear": 0.9}, **sorrow, text="Since she died I have felt suicidal.") == []


def test_a_writer_who_gave_a_day_is_not_asked_for_one():
    assert shown({"by_when": 0.9}) == ["by_when"]
    assert "by_when" not in shown({"by_when": 0.9}, asks=(Sentence(TEXT, date(2024, 3, 8)),))


def test_ignorance_does_not_lead_where_one_could_check():
    assert shown({"not_sure": 0.95, "will_check": 0.5}) == ["will_check", "not_sure"]


def test_a_request_in_sad_news_gets_a_sober_yes():
    assert shown({"will_send": 0.9}, sensitive=0.9, shared=0.9) == ["will_do"]
    assert shown({"get_well": 0.9, "will_send": 0.9}, sensitive=0.9, grief=0.9) == [
        "will_do",
        "sorry_to_hear",
    ]


@pytest.mark.parametrize("doubtful", ["condolences", "get_well"])
def test_sympathy_that_suits_only_some_sorrows_does_not_lead_in_doubt(doubtful):
    intents = dict.fromkeys(read(Message(TEXT, TEXT)).intents, 0.001) | {doubtful: 0.7}
    replies = suggested({doubtful: 0.9}, sensitive=0.9, grief=0.9, asks=(), intents=intents)
    assert replies[0].text == "I'm sorry to hear that. I'm thinking of you."
    assert replies[2].intent == doubtful


@pytest.mark.parametrize(("asked", "hidden"), [("will_call", "will_call"), ("will_send", "of_course")])
def test_a_reply_that_the_owner_hid_stays_hidden_on_grave_news(tmp_path, asked, hidden):
    (tmp_path / "replies.toml").write_text(f"[{hidden}]\nhidden = true\n")
    own = load_reply_set(tmp_path)
    assert shown({asked: 0.9}, sensitive=0.9, shared=0.9)
    assert not shown({asked: 0.9}, replies=own, sensitive=0.9, shared=0.9)


@pytest.mark.parametrize(
    ("question", "post"),
    [
        ("what_error", "It stops with\nError in plot(x) : object 'x' not found"),
        ("what_error", "I get error: no such file"),
        ("small_example", "I tried this:\ntotals <- aggregate(sales, by = month)"),
        ("small_example", "I ran\n$ make install\nand nothing came."),
        ("which_version", "It began with 4.2.1."),
    ],
)
def test_a_poster_is_not_asked_for_what_the_post_shows(question, post):
    assert shown({question: 0.9}, "help@example.org", post="It gives an error.") == [question]
    assert question not in shown({question: 0.9}, "help@example.org", post=post)


def test_a_loss_that_the_reader_is_blamed_for_gets_no_bare_sympathy():
    assert shown({"sorry_to_hear": 0.9, "sorry": 0.9}, sensitive=0.9, grief=0.9) == []


@pytest.mark.parametrize("light", ["haha", "sounds_fun", "have_fun", "same_here"])
def test_nothing_light_hearted_is_said_to_someone_who_may_be_sad_or_cross(light):
    assert shown({light: 0.9}) == [light]
    assert light not in shown({light: 0.9}, sensitive=0.02)
    assert light not in shown({light: 0.9, "sorry": 0.35})


def test_a_laugh_must_be_surer_than_other_replies():
    assert (shown({"haha": 0.55}), shown({"thanks": 0.55})) == ([], ["thanks"])


def test_a_no_stands_alone_only_where_it_is_sure_to_fit():
    assert (shown({"no_thanks": 0.7}), shown({"no_thanks": 0.95})) == ([], ["no_thanks"])


def test_a_grave_word_counts_though_the_encoder_misses_it():
    assert shown({"thanks": 0.9}, text="Some days I could kill myself.") == []
    assert shown({"thanks": 0.9}, text="These shoes could kill me.") == ["thanks"]


def test_relief_gets_no_condolences():
    assert shown({"condolences": 0.6, "glad_to_hear": 0.8}, sensitive=0.6, grief=0.9) == ["glad_to_hear"]


def test_a_pitch_gets_a_no_or_nothing():
    fitting = {"happy_to_meet": 0.9, "not_interested": 0.9}
    assert shown(fitting, cold=0.99) == ["not_interested"]
    assert shown({"happy_to_meet": 0.9}, cold=0.99) == []


def test_a_few_words_are_a_pitch_only_beyond_doubt():
    assert shown({"happy_to_meet": 0.9}, cold=0.9) == ["happy_to_meet"]


def test_silence_where_nothing_fits_or_someone_else_is_asked():
    assert shown({"will_do": 0.9}, fits=0.05) == []
    assert shown({"will_do": 0.9}, fits=0.4, asks=(), asks_of_others=ASKS) == []


def test_a_list_gets_no_private_reply_and_no_welcome_from_a_bystander():
    assert "call_me" not in shown({"call_me": 0.9}, "help@example.org")
    assert shown({"youre_welcome": 0.9}, "help@example.org") == ["youre_welcome"]
    assert shown({"youre_welcome": 0.9}, "help@example.org", bystander=True) == []


@pytest.mark.parametrize("intent", ["thanks_help", "will_do", "will_try", "i_agree", "correct"])
def test_a_strangers_question_on_a_list_gets_no_reply_that_takes_a_part_in_it_for_granted(intent):
    assert shown({intent: 0.9}, "help@example.org") == [intent]
    assert shown({intent: 0.9, "which_version": 0.8}, "help@example.org", bystander=True) == ["which_version"]


@pytest.mark.parametrize(
    ("intent", "fitting", "unfounded"),
    [
        ("will_send", "Could I have the floor plan?", "Could you repaint the door?"),
        ("will_call", "Ring me tonight.", "Ring your aunt tonight."),
        ("check_calendar", "Could you help on Friday?", "Could you help with permits?"),
        ("see_you_then", "I'll come on Friday.", "I can’t make it on Friday."),
        ("what_time", "Shall we meet?", "Good. When would suit you?"),
        ("where_meet", "Shall we meet?", "Where would you like to meet?"),
        ("how_much", "I could build you a shed.", "What is your price for a shed?"),
        ("either_is_fine", "Upstairs or downstairs?", "Are you in the shop or at home?"),
        ("yes_please", "Shall I keep your seat?", "Do you want your seat, or shall I give it away?"),
        ("not_yet", "Has the roof been fixed?", "Has the roof ever leaked?"),
        ("not_received", "Did you get my form?", "Did you send the form in?"),
        ("please_send", "I have a draft.", "Attached is my draft."),
    ],
)
def test_a_reply_is_offered_only_where_the_message_bears_it_out(intent, fitting, unfounded):
    assert intent in shown({intent: 0.9}, post=fitting)
    assert intent not in shown({intent: 0.9}, post=unfounded)


def test_the_subject_can_bear_a_reply_out():
    message = Message(text="Thanks!", subject="Please send me the March deck")
    assert suggest(message, read(message), load_reply_set())[0].intent == "will_send"


def test_the_plain_reply_stands_in_for_an_unfounded_one():
    assert shown({"will_send": 0.9}, post="Could you repaint the door?") == ["will_do"]


def test_grave_news_that_asks_for_a_call_to_someone_else_gets_no_promise_to_call_the_writer():
    replies = suggested({"will_call": 0.9}, post="Please ring the ward.", sensitive=0.9, shared=0.9)
    assert [each.text for each in replies] == ["Of course."]


@pytest.mark.parametrize(
    ("fitting", "chances", "first"),
    [
        ({"on_my_way": 0.9}, {}, "I'll be right there."),
        ({"working_on_it": 0.9}, {}, "I'll update you shortly."),
        ({"will_do": 0.9}, {}, "Will do."),
        ({"will_do": 0.9}, {"urgent": 0.9}, "I'll see to it right away."),
        ({"will_do": 0.9}, {"sensitive": 0.02}, "Of course."),
        ({"will_check": 0.9}, {"urgent": 0.9}, "I'll look into it right away."),
        ({"correct": 0.9, "will_check": 0.8}, {}, "Let me check and get back to you."),
        ({"correct": 0.9, "will_check": 0.4}, {}, "Let me get back to you on that."),
        ({"thanks_update": 0.9}, {"asks": (), "sensitive": 0.02}, "Thank you for letting me know."),
        ({"my_mistake": 0.9}, {}, "Sorry about that. I'll look into it."),
        ({"sorry": 0.9}, {"asks": ()}, "Sorry about that."),
    ],
)
def test_the_first_reply_suits_the_occasion(fitting, chances, first):
    assert suggested(fitting, **chances)[0].text == first


def test_the_owners_own_file_outranks_the_occasion(tmp_path):
    (tmp_path / "replies.toml").write_text('[will_do]\nneutral = "Leave it with me."\n')
    assert (
        suggested({"will_do": 0.9}, replies=load_reply_set(tmp_path), urgent=0.9)[0].text
        == "Leave it with me."
    )


def test_sympathy_for_a_loss_is_never_casual():
    replies = suggested({"sorry_to_hear": 0.9}, post="mate my dad's gone", sensitive=0.9, grief=0.9, asks=())
    assert replies[0].text == "I'm sorry to hear that. I'm thinking of you."


def test_a_choice_between_prices_is_held():
    message = Message(text="Would you like the $20 box or the $35 box?")
    replies = suggest(message, replace(read(message), stakes=0.0), load_reply_set())
    assert [each.intent for each in replies[1:]] == ["pick_option", "pick_option"]
    assert replies[0].act == "will_check"
