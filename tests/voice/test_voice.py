import pytest

from awkwardly.mail.message import Address, Message
from awkwardly.records import Suggestion
from awkwardly.replies.phrasings import load_phrasings, plain_words, seeds_of
from awkwardly.replies.reply_set import load_reply_set
from awkwardly.replies.voice import Voice, learn_voice

DANA = Address("dana@example.com", "Dana Reyes")
LEE = Address("lee@example.org", "Lee Okafor")
MUM = Address("home@example.net", "Ruth Rivera")
STRANGER = Address("kit@example.net", "Kit Moss")


def voice_of(*texts, times=3, to=DANA):
    return learn_voice([Message(text=text, to=(to,)) for text in texts] * times, load_reply_set())


def letters(*pairs):
    return learn_voice([Message(text=text, to=(to,)) for to, text in pairs], load_reply_set())


def offered(voice):
    return {intent.name: text for intent in load_reply_set() if (text := voice.wording(intent.name))}


@pytest.mark.parametrize(
    ("written", "intent", "wording"),
    [
        ("Cheers!", "thanks", "Cheers!"),
        ("Cheers!", "thanks_update", "Cheers!"),
        ("Hi Dana,\n\nCheers!\n\nBest,\nSam", "thanks", "Cheers!"),
        ("Many thanks, Dana! The figures for March are in the folder.", "thanks", "Many thanks!"),
        ("Ta Priya!", "thanks", "Ta!"),
        ("Wilco, once the lease is signed.", "will_do", "Wilco."),
        ("Approved.", "approved", "Approved."),
        ("Congratulations!", "congrats", "Congratulations!"),
        ("Righto, will do.", "will_do", "Righto, will do."),
        ("yep", "yes", "yep"),
        ("That sounds great to me.", "sounds_good", "That sounds great to me."),
        ("Sorry, won’t be able to make it.", "cannot_make_it", "Sorry, won’t be able to make it."),
        ("No problem", "no_problem", "No problem."),
    ],
)
def test_a_habit_becomes_the_wording(written, intent, wording):
    assert voice_of(written).wording(intent) == wording


@pytest.mark.parametrize(
    "written",
    [
        "Thanks for the forecast.",
        "Thanks for nothing.",
        "Thanks to Priya for this.",
        "Will do by Friday.",
        "Tuesday works for me.",
        "Done in ticket 4411.",
        "Not approved.",
        "Approved?",
        "That doesn't sound good.",
        "Sounds good if the price holds.",
        "Sounds good, but not yet.",
        "Oh no!",
        "Yes and no.",
        "Danke dir!",
        "Ja, das passt.",
        "",
        "👍",
    ],
)
def test_what_would_not_fit_everywhere_is_never_offered(written):
    assert offered(voice_of(written, times=9)) == {}


def test_no_problem_is_not_a_no():
    acts = {load_reply_set()[intent].act for intent in offered(voice_of("No problem.", "No worries!"))}
    assert acts == {"welcome"}


def test_whoever_says_what_they_thank_for_keeps_doing_so():
    voice = voice_of("Cheers!", "Thanks for the forecast.", "Thank you for the new slides.")
    assert (voice.wording("thanks"), voice.wording("thanks_update")) == ("Cheers!", None)


def test_mixed_stock_wordings_are_left_to_the_register():
    assert voice_of("Thank you.", "Thanks!").wording("thanks") is None


def test_one_use_is_no_habit():
    assert offered(voice_of("Cheers!", times=1)) == {}


def test_the_commonest_wording_wins():
    assert voice_of("Ta!", "Cheers!", "cheers", "Cheers!").wording("thanks") == "Cheers!"


def test_every_phrasing_is_given_an_act_that_lists_it():
    reply_set = load_reply_set()
    acts = {}
    for intent in reply_set:
        for words in seeds_of(intent):
            acts.setdefault(words, set()).add(intent.act)
    texts = [text for group in load_phrasings().by_intent.values() for text in group]
    for part in (texts[::2], texts[1::2]):
        for cluster in voice_of(*part).clusters():
            for wording in cluster.wordings:
                assert not wording.reusable or cluster.act in acts[plain_words(wording.text)], wording


def test_a_stand_in_keeps_its_act():
    reply_set = load_reply_set()
    assert set(load_phrasings().by_intent) <= set(reply_set.intents)
    for broader, narrower in load_phrasings().stands_in.items():
        assert {reply_set[name].act for name in narrower} == {reply_set[broader].act}


def test_a_new_intent_is_discovered_and_names_are_left_out():
    voice = voice_of("merged upstream", "merged upstream already", "Priya.", "Ask Priya about it.", "Cheers!")
    found = {
        (cluster.act, cluster.discovered): [each.text for each in cluster.wordings]
        for cluster in voice.clusters()
    }
    assert found == {
        ("other", True): ["merged upstream", "merged upstream already"],
        ("thanks", False): ["Cheers!"],
    }


def test_the_unreadable_is_dropped():
    assert voice_of("organizational considerations necessitate additional deliberation").clusters() == ()


def test_choices_raise_a_wording_and_its_intent():
    voice = voice_of("Cheers!")
    chosen = voice.choosing([Suggestion("Thank you.", "thanks", "thanks")] * 2)
    assert (voice.wording("thanks"), chosen.wording("thanks")) == ("Cheers!", "Thank you.")
    assert 0 == voice.lift("thanks") == chosen.lift("yes") < chosen.lift("thanks") < 1


def test_a_chosen_detail_is_not_offered_again():
    voice = Voice().choosing([Suggestion("Tuesday works for me.", "attend", "works_for_me")] * 5)
    assert voice.wording("works_for_me") is None
    assert voice.lift("works_for_me") > 0


def test_each_correspondent_gets_their_own_greeting_and_sign_off():
    voice = letters(
        *[(MUM, "Hi Mum,\n\nI will bring the soup.\n\nLove,\nSammy")] * 20,
        (DANA, "Hello Dana,\n\nThe report is ready.\n\nBest,\nSam"),
        (LEE, "Hello Lee,\n\nThe room is booked.\n\nBest,\nSam"),
    )
    assert voice.letter("Will do.", MUM) == "Hi Mum,\n\nWill do.\n\nLove,\nSammy"
    assert voice.letter("Will do.", STRANGER) == "Hello Kit,\n\nWill do.\n\nBest,\nSam"
    assert voice.letter("Will do.", Address("x1@example.com")) == "Hello,\n\nWill do.\n\nBest,\nSam"


def test_one_persons_courtesies_never_reach_another():
    voice = letters(*[(MUM, "Hi Mum,\n\nI will bring the soup.\n\nLove,\nSammy")] * 5)
    assert voice.letter("Will do.", STRANGER) == "Hi Kit,\n\nWill do."


def test_a_greeting_of_the_hour_is_not_kept_and_thanks_is_not_said_twice():
    voice = letters(*[(DANA, "Good morning Dana,\n\nThe report is ready.\n\nCheers,\nSam")] * 3)
    assert voice.letter("Cheers!", DANA) == "Cheers!\n\nSam"


def test_an_unknown_owner_has_no_voice():
    assert Voice().letter("Will do.", DANA) == "Will do."
    assert learn_voice([], load_reply_set()) == Voice()


def test_json_keeps_everything():
    voice = voice_of("Hi Dana,\n\nCheers!\n\nBest,\nSam", "merged upstream").choosing(
        [Suggestion("Yep!", "yes", "yes")]
    )
    again = Voice.from_json(voice.to_json())
    assert again == voice
    assert again.letter("Done.", DANA) == "Hi Dana,\n\nDone.\n\nBest,\nSam"
